"""A whole picture of a board, a game or a view, as layers of marks."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ttr_sim._editions import BoardSource, Edition, is_race_edition
from ttr_sim._game import Game, View, states_of
from ttr_sim._support.errors import InputError
from ttr_sim.boards import Board, load_board
from ttr_sim.render import _marks
from ttr_sim.render._layout import layout_of
from ttr_sim.render._pieces import pieces_in
from ttr_sim.render._shapes import Label, Mark, Shape, box, placed, text_width
from ttr_sim.render._style import COAST, INK, MUTED, PANEL, SEAT_COLORS

Subject = BoardSource | Edition | Game | View

FOOTER = 62.0
CARD_STEP = 37.0
SEAT_WIDTH = 270.0


class Scene(NamedTuple):
    """The marks that change in a game: `claims` lie under the board's cities, and `top` over them."""

    board: Board
    frame: np.ndarray
    claims: list[Mark]
    top: list[Mark]

    def marks(self) -> list[Mark]:
        ground, cities = fixed_marks(self.board)
        return ground + self.claims + cities + self.top


@lru_cache(maxsize=16)
def fixed_marks(board: Board) -> tuple[list[Mark], list[Mark]]:
    """Return the ground, and the cities."""
    layout = layout_of(board)
    return _marks.ground(board, layout), _marks.cities(board, layout)


def board_of(subject: Subject) -> Board:
    if isinstance(subject, Game | View):
        return subject.edition.board
    if isinstance(subject, Edition):
        return subject.board
    if isinstance(subject, Board | str) or hasattr(subject, "__fspath__"):
        return load_board(subject)
    raise InputError(f"cannot draw a {type(subject).__name__}; give a Board, an Edition, a Game or a View")


def scene_of(subject: Subject) -> Scene:
    board = board_of(subject)
    layout = layout_of(board)
    if not isinstance(subject, Game | View):
        return Scene(board, layout.frame, [], [])
    position = subject.position()
    pieces = pieces_in(position, subject.edition)
    top = _marks.stations(layout, pieces) + _footer(subject, position, layout.frame)
    return Scene(board, layout.frame + np.array([0, 0, 0, FOOTER]), _marks.claims(layout, pieces), top)


def visible_scores(table: Game | View, position: Mapping[str, Any]) -> list[int]:
    """Return the scores that everyone at the table can see: routes only or, in a race, tickets done."""
    if is_race_edition(table.edition):
        return [len(player["done"]) + player["coast_to_coast"] for player in position["players"]]
    return states_of(table)["route_points"][0, : table.players].tolist()


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _fitted(text: str, x: float, y: float, size: float, room: float, color: str) -> Label:
    return Label(text, x, y, size * min(1, room / text_width(text, size)), color, align=0)


def _footer(table: Game | View, position: Mapping[str, Any], frame: np.ndarray) -> list[Mark]:
    """Draw each seat's score and supplies, and the face-up cards."""
    left, _, right, top = frame
    y = top + FOOTER / 2
    marks: list[Mark] = [
        Shape([_marks.rectangle((left, top, right, top + FOOTER + 2))], PANEL),
        Shape([np.array([(left, top), (right, top)])], None, COAST, 1.5),
    ]
    result = table.result() if isinstance(table, Game) and table.over else None
    scores = result.scores if result else visible_scores(table, position)
    cards = table.edition.rules["face_up_cards"] * CARD_STEP
    width = min(SEAT_WIDTH, (right - left - cards - 24) / table.players)
    for seat, player in enumerate(position["players"]):
        x = left + 16 + seat * width
        score = f"{scores[seat]} done" if is_race_edition(table.edition) else counted(scores[seat], "point")
        if result and seat in result.winners:
            score += " · wins"
        elif not table.over and seat == position["seat"]:
            score += " · to move"
        supplies = (
            counted(player["trains"], "train"),
            counted(
                player["card_count"] if "card_count" in player else sum(player["cards"].values()), "card"
            ),
            counted(player["ticket_count"] if "ticket_count" in player else len(player["tickets"]), "ticket"),
        )
        marks += [
            Shape([placed(box(32, 32, 9), x + 16, y)], SEAT_COLORS[seat]),
            Label(str(seat), x + 16, y, 18, _marks.WHITE),
            _fitted(score, x + 41, y - 9, 16, width - 50, INK),
            _fitted(" · ".join(supplies), x + 41, y + 10, 12.5, width - 50, MUTED),
        ]
    for place, kind in enumerate(position["face_up"]):
        marks += _marks.card(kind, right - cards + 6 + place * CARD_STEP, y)
    return marks
