"""The replay page and the play page. Both show the drawing that `ttr_sim.render` makes."""

import base64
import gzip
import json
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, repeat
from pathlib import Path
from typing import Any

from ttr_sim._editions import Edition, bonuses_of
from ttr_sim._game import Game, rules_in_words
from ttr_sim._support import pages
from ttr_sim._support.errors import whole_number
from ttr_sim._viewer.frames import FrameRecorder
from ttr_sim._viewer.words import seat_names
from ttr_sim.boards import Board
from ttr_sim.render._internal import LAND, PAINTS, SEAT_COLORS, document, elements, layout_of, marks

REPLAY_BODY = b'</head>\n<body class="replay">\n<noscript>This page needs JavaScript.</noscript>'
HEAD_BYTES = 200_000  # far more than a page's title and styles
TITLES = {"usa": "USA", "nordic": "Nordic Countries"}


def _map(board: Board) -> str:
    """Draw the board as SVG, with empty layers for the page to fill."""
    layout = layout_of(board)
    routes = "".join(
        f'<g class="route" data-route="{index}">{elements(marks.open_route(route, track))}</g>'
        for index, (route, track) in enumerate(zip(board.routes, layout.tracks, strict=True))
    )
    cities = "".join(
        f'<g class="city" data-city="{number}">{elements(marks.city(board, layout, number))}</g>'
        for number in range(len(board.cities))
    )
    ground = elements(marks.land(layout) + marks.country_names(layout))
    body = (
        f'{ground}<g id="glows"></g><g id="routes">{routes}</g><g id="claims"></g>'
        f'<g id="arcs"></g><g id="cities">{cities}</g><g id="stations"></g>'
    )
    return document(layout.frame, body, 'id="map"' + f' style="background:{LAND}"' * layout.town)


def piece_drawings(board: Board, keys: Iterable[str]) -> dict[str, str]:
    """Draw as SVG the pieces that frames name."""
    layout = layout_of(board)
    drawings = {}
    for key in sorted(set(keys)):
        kind, place, seat = key.split()
        if kind == "station":
            drawn = marks.station(layout.cities[int(place)], int(seat))
        elif kind == "trains":
            drawn = marks.trains(layout.tracks[int(place)], int(seat))
        else:
            drawn = marks.closed_route(layout.tracks[int(place)])
        drawings[key] = elements(drawn)
    return drawings


def _title(edition: Edition) -> str:
    name = " ".join(TITLES.get(word, word.title()) for word in edition.name.split("_"))
    return name if edition.board.name == edition.name else f"{edition.board.name} ({name} rules)"


def _setup(edition: Edition, names: Sequence[str], viewer: int | None) -> dict[str, Any]:
    """Collect what stays the same through a game, for the page's scripts."""
    board = edition.board
    layout = layout_of(edition.board)
    return {
        "title": _title(edition),
        "rules": dict(edition.rules),
        "rulebook": dict(rules_in_words(edition, len(names))),
        "names": list(names),
        "full_names": seat_names(names),
        "viewer": viewer,
        "bonuses": [{"name": bonus.name, "title": bonus.title} for bonus in bonuses_of(edition)],
        "colors": SEAT_COLORS,
        "paints": {
            kind: {"fill": fill, "ink": ink, "symbol": elements(marks.symbol(kind, [(0, 0, 0)], 5))}
            for kind, (fill, ink) in PAINTS.items()
        },
        "cities": [
            {"name": city.name, "at": spot.round(1).tolist(), "coast": city.coast}
            | {"country": city.country, "attraction": city.attraction, "district": city.district}
            for city, spot in zip(board.places, layout.cities, strict=True)
        ],
        "routes": [
            route._asdict()
            | {
                "claim": edition.describe(edition.action_for(route)),
                "line": track.line[1:-1].round(1).tolist(),
            }
            for route, track in zip(board.routes, layout.tracks, strict=True)
        ],
        "tickets": [
            {"a": ticket.a, "long": ticket.long, "destinations": ticket.destinations}
            for ticket in board.tickets
        ],
    }


def is_replay_page(path: Path) -> bool:
    """Tell whether a file is a page that `replay_page` wrote, in this release or an earlier one."""
    with path.open("rb") as file:
        return REPLAY_BODY in file.read(HEAD_BYTES)


def _page(kind: str, edition: Edition, data: dict[str, Any]) -> str:
    """Fill the template. The data is compressed, because frames differ little from one to the next."""
    packed = gzip.compress(json.dumps(data, separators=(",", ":")).encode(), mtime=0)
    return pages.render(
        Path(__file__).with_name("web") / "page.html",
        title=f"{' v '.join(data['setup']['names'])} · {_title(edition)}",
        kind=kind,
        map=_map(edition.board),
        data=base64.b64encode(packed).decode(),
    )


def replay_page(
    start: Game,
    moves: Sequence[str],
    names: Sequence[str],
    *,
    forfeit: Mapping[str, Any] | None = None,
    seat: int | None = None,
    review: Mapping[str, Any] | None = None,
    places: Sequence[int | None] = (),
) -> str:
    """Write the HTML page of a recorded game. With `seat`, it holds only what that seat could see.

    `review` is a `Review.summary`, and `places` are as `FrameRecorder.step` takes them.
    """
    if seat is not None:
        seat = whole_number(seat, "seat", 0, len(names) - 1)
    recorder = FrameRecorder(start, seat)
    edition = recorder.edition
    frames = [recorder.frame()]
    for move, place in zip(moves, chain(places, repeat(None)), strict=False):
        recorder.step(move, place)
        frames.append(recorder.frame())
    if forfeit:
        frames[-1]["forfeit"] = {"seat": forfeit["seat"], "cause": forfeit["cause"]}
        if seat in (None, forfeit["seat"]):  # the message may show the agent's hand
            frames[-1]["forfeit"]["secret"] = {"message": forfeit["message"]}
    drawings = piece_drawings(edition.board, (key for frame in frames for key in frame["pieces"]))
    data = {"frames": frames, "events": recorder.events, "drawings": drawings, "review": review}
    return _page("replay", edition, {"setup": _setup(edition, names, seat), **data})


def play_page(edition: Edition, names: Sequence[str], seat: int) -> str:
    """Write the HTML page on which a person plays one seat. It asks the server for the game."""
    return _page("play", edition, {"setup": _setup(edition, names, seat)})
