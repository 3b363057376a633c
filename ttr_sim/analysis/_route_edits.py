"""The troubles of a board's routes, and for the worst few an edit that was tried."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ttr_sim._editions import Edition
from ttr_sim._editions import edition as find_edition
from ttr_sim._support.errors import InputError
from ttr_sim._support.intervals import Estimate
from ttr_sim.analysis._effects import change_links
from ttr_sim.analysis._experiment import CHECK_SERIES
from ttr_sim.analysis._frames import Link, by_link, link_name
from ttr_sim.analysis._graph import best_bypass
from ttr_sim.analysis._measured import Measured, whole_league
from ttr_sim.analysis._observed import Observed, count_league
from ttr_sim.analysis._stats import change_between, estimate_in, mean_of
from ttr_sim.analysis._study import Study, name_of, rehearse
from ttr_sim.analysis._trials import DENY
from ttr_sim.boards import Board, Route
from ttr_sim.boards._internal import edited

HARDLY_CLAIMED, BOTTLENECK, SHORT_COLOR = "hardly claimed", "bottleneck", "short colour"
RARE = 0.05  # of games
OVERUSED = 1.2  # times a colour's share of the cards
MOST_TRIED = {HARDLY_CLAIMED: 3, BOTTLENECK: 3, SHORT_COLOR: 2}
COLUMNS = ["trouble", "subject", "edit", "agents"]
COLUMNS += [f"{name}{end}" for name in ("before", "after") for end in ("", "_low", "_high")] + ["helps"]

Edit = tuple[str, Sequence[Route]]  # in words, and all the routes that it leaves


class Trouble(NamedTuple):
    kind: str
    subject: str
    edits: Sequence[Edit]
    gauge: Callable[[Study], Estimate]
    cure: int  # the sign of the change that is wanted


def rare_links(observed: Observed) -> pd.DataFrame:
    return observed._links[observed._links["claimed_high"] < RARE].sort_values("claimed", kind="stable")


def bottlenecks(denied: pd.DataFrame) -> pd.DataFrame:
    links = by_link(denied)
    return links[links["win_flagged"] & (links["win"] < 0)].sort_values("win", kind="stable")


def short_colors(observed: Observed) -> pd.DataFrame:
    colors = observed._colors
    return colors[colors["played_low"] > OVERUSED / len(colors)].sort_values(
        "played", ascending=False, kind="stable"
    )


def _watched(study: Study) -> Observed:
    return count_league(whole_league(study, 1))


def _claimed(link: Link, study: Study) -> Estimate:
    return estimate_in(_watched(study)._links.loc[[link]], "claimed")


def _played(color: str, study: Study) -> Estimate:
    return estimate_in(_watched(study)._colors.loc[[color]], "played")


def _denied(link: Link, study: Study) -> Estimate:
    return mean_of(change_links(study, DENY, [link], "an edit", CHECK_SERIES)["win"])


def _attractions(board: Board, link: Link) -> Iterator[Edit]:
    """Ways to make a link worth claiming: easier to pay for, better paid, or cheaper."""

    def changed(**changes: Any) -> list[Route]:
        return [route._replace(**changes) if set(route[:2]) == link else route for route in board.routes]

    tracks = [route for route in board.routes if set(route[:2]) == link]
    length = min(track.length for track in tracks)
    if any(track.color != "gray" for track in tracks):
        yield f"make {link_name(link)} gray", changed(color="gray")
    if length < max(route.length for route in board.routes):
        yield f"lengthen {link_name(link)} from {length} to {length + 1}", changed(length=length + 1)
    if length > 1:
        yield f"shorten {link_name(link)} from {length} to {length - 1}", changed(length=length - 1)


def _bypasses(edition: Edition, link: Link) -> Iterator[Edit]:
    if bypass := best_bypass(edition, link):
        words = f"add a gray route {link_name(frozenset(bypass[:2]))} of length {bypass[2]}"
        yield words, [*edition.board.routes, Route(*bypass)]


def _repaintings(measured: Measured, color: str) -> Iterator[Edit]:
    """Give the least used colour to the route whose use comes nearest to evening the two."""
    shares, seen = measured.observed._colors["played"], measured.observed.routes
    spaces = (seen["claimed"] * seen["length"])[seen["color"] != "gray"]
    own = spaces[seen["color"] == color] / spaces.sum()
    a, b = seen.loc[(own - (shares[color] - shares.min()) / 2).abs().idxmin(), ["a", "b"]]
    board = measured.study.edition.board
    routes = board.change_route(a, b, color, color=shares.idxmin()).routes
    yield f"turn the {color} route {link_name(frozenset((a, b)))} {shares.idxmin()}", routes


def _worst(kind: str, found: Sequence[pd.DataFrame]) -> list[Any]:
    """The first agents' worst, led by those that all the agents find."""
    return sorted(found[0].index, key=lambda each: not all(each in table.index for table in found))[
        : MOST_TRIED[kind]
    ]


def _troubles(measured: Sequence[Measured]) -> Iterator[Trouble]:
    edition = measured[0].study.edition
    for link in _worst(HARDLY_CLAIMED, [rare_links(each.observed) for each in measured]):
        yield Trouble(
            HARDLY_CLAIMED, link_name(link), [*_attractions(edition.board, link)], partial(_claimed, link), 1
        )
    confirmed = [by_link(each.routes_denied).query("win_high < 0") for each in measured[1:]]
    for link in _worst(BOTTLENECK, [bottlenecks(measured[0].routes_denied), *confirmed]):
        yield Trouble(BOTTLENECK, link_name(link), [*_bypasses(edition, link)], partial(_denied, link), 1)
    for color in _worst(SHORT_COLOR, [short_colors(each.observed) for each in measured]):
        yield Trouble(SHORT_COLOR, color, [*_repaintings(measured[0], color)], partial(_played, color), -1)


def _playable(studies: Sequence[Study], edits: Sequence[Edit]) -> dict[str, Edition]:
    """The edits that the rules allow, and that no agent is too tied to its board to play."""
    edition, editions = studies[0].edition, {}
    board = edition.board
    for words, routes in edits:
        with suppress(InputError):
            other = find_edition(edition, Board(routes, board.tickets, board.places, edited(board.name)))
            for study in studies:
                rehearse(study._with(other), "other routes")
            editions[words] = other
    return editions


def _tried(studies: Sequence[Study], trouble: Trouble) -> Iterator[list[Any]]:
    """A row for each table of agents, about the edit that does most under the first."""
    if not (editions := _playable(studies, trouble.edits)):
        return
    results = {words: trouble.gauge(studies[0]._with(edition)) for words, edition in editions.items()}
    words = max(results, key=lambda each: trouble.cure * results[each].value[0])
    for study in studies:
        before = trouble.gauge(study)
        after = results[words] if study is studies[0] else trouble.gauge(study._with(editions[words]))
        helps = bool((trouble.cure * np.array(change_between(before, after)) > 0).all())
        yield [trouble.kind, trouble.subject, words, name_of(study), *np.ravel([before, after]), helps]


def route_edits(measured: Sequence[Measured]) -> pd.DataFrame:
    studies = [each.study for each in measured]
    return pd.DataFrame(
        [row for trouble in _troubles(measured) for row in _tried(studies, trouble)], columns=COLUMNS
    )
