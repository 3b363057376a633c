"""The tickets as cards to cut out, each with a small map."""

from collections.abc import Iterator

import numpy as np

from ttr_sim._editions import Edition, is_race_edition, long_offer
from ttr_sim.boards import Board, Ticket
from ttr_sim.render._layout import Layout
from ttr_sim.render._marks import WHITE, rectangle
from ttr_sim.render._prototype.pages import BLACK, MARGIN, PAPERS, Page
from ttr_sim.render._shapes import CIRCLE, Label, Mark, Shape, placed
from ttr_sim.render._style import RAIL

CARD = np.array([88.0, 63.0])  # a playing card, so that sleeves fit
EDGE = 4.0
TITLE = 12.0  # the height of the band with the names
SIDE = 26.0  # the width of the list of destinations, on a card that has several
FOOT = 14.0  # the width of the corner with the points


def card_pages(edition: Edition, layout: Layout, paper: str) -> Iterator[Page]:
    size = np.array(PAPERS[paper])
    grid = ((size - 2 * MARGIN) // CARD).astype(int)
    corners = [(size - grid * CARD) / 2 + CARD * (column, row) for row, column in np.ndindex(*grid[::-1])]
    tickets = edition.board.tickets
    for first in range(0, len(tickets), len(corners)):
        page = Page(PAPERS[paper])
        for ticket, corner in zip(tickets[first:], corners, strict=False):
            _add_card(page, edition, layout, ticket, corner)
        yield page


def _add_card(page: Page, edition: Edition, layout: Layout, ticket: Ticket, corner: np.ndarray) -> None:
    left, top = (corner + EDGE).tolist()
    right, bottom = (corner + CARD - EDGE).tolist()
    has_points = not is_race_edition(edition)
    page.draw([Shape([rectangle([*corner, *(corner + CARD)])], WHITE, BLACK, 0.2)])
    title = f"{ticket.a} to any of" if ticket.others else f"{ticket.a} – {ticket.b}"
    page.write(title, (left + right) / 2, top + 3, 13, bold=True, align="center", room=right - left)
    is_long = ticket.long and long_offer(edition)
    if is_long:
        page.write("LONG", right, top + TITLE - 2, 9, bold=True, align="right")
    if ticket.others:
        for place, (name, points) in enumerate(ticket.destinations):
            y = top + TITLE + 3 + 5.2 * place
            page.write(name, right - SIDE, y, 9, room=SIDE - 7.5 * has_points)
            page.write(str(points) * has_points, right, y, 11, bold=True, align="right", room=7)
    elif has_points:
        x, y = right - 6, bottom - 6
        page.draw([Shape([placed(CIRCLE, x, y, scale=6.5)], WHITE, BLACK, 0.6)])
        page.write(str(ticket.points), x, y, 19, bold=True, align="center", room=10)
    taken = SIDE + 2 if ticket.others else FOOT * bool(has_points or is_long)
    page.draw(
        _small_map(edition.board, layout, ticket, np.array([left, top + TITLE - 2, right - taken, bottom]))
    )


def _small_map(board: Board, layout: Layout, ticket: Ticket, box: np.ndarray) -> list[Mark]:
    """Draw the routes faintly, with a disc at the ticket's start and a ring at each place that completes it."""
    low, high = layout.cities.min(axis=0), layout.cities.max(axis=0)
    scale = ((box[2:] - box[:2] - 5) / np.maximum(high - low, 1)).min()
    spots = dict(
        zip(board.cities, (layout.cities - (low + high) / 2) * scale + (box[:2] + box[2:]) / 2, strict=True)
    )

    def line(a: str, b: str) -> np.ndarray:
        return np.array([spots[a], spots[b]])

    def nearest(goal: str) -> np.ndarray:
        lines = [line(a, b) for a, b, _ in board.ways(Ticket(ticket.a, goal, 1))]
        return min(lines, key=lambda ends: np.linalg.norm(ends[1] - ends[0]))

    tags = {board.cities[number]: country.tag for country in layout.countries for number in country.cities}
    starts = dict.fromkeys(start for start, _, _ in board.ways(ticket))
    goals = dict.fromkeys(goal for _, goal, _ in board.ways(ticket))
    return [
        Shape([line(route.a, route.b) for route in board.routes], None, RAIL, 0.2),
        Shape([CIRCLE[::3] * 0.5 + spot for spot in spots.values()], RAIL),
        Shape([nearest(goal) for goal, _ in ticket.destinations], None, BLACK, 0.5, (1.5, 1)),
        Shape([CIRCLE * 1.9 + spots[city] for city in goals], WHITE, BLACK, 0.5),
        Shape([CIRCLE * 2 + spots[city] for city in starts], BLACK),
        *(Label(tags[city], spots[city][0], spots[city][1], 2.3, BLACK) for city in goals if city in tags),
    ]
