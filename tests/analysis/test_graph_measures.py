"""Graph measures, against values worked out on paper."""

import numpy as np
import pytest

import ttr_sim as ttr
from ttr_sim import analysis

# A square with sides of 2, whose side A-B is double, and a spur from C.
SQUARE = [("A", "B", 2, "red"), ("A", "B", 2, "blue"), ("B", "C", 2, "red"), ("C", "D", 2), ("D", "A", 2)]
BOARD = ttr.Board(
    [*SQUARE, ("C", "E", 3, "green")], [("A", "C", 4), ("A", "E", 7), ("B", "D", 4), ("A", "B", 2)]
)
EDITION = ttr.edition("usa", BOARD, opening_tickets=1, opening_keep=1)


def test_routes():
    table = analysis.route_graph(EDITION)
    assert table["detour"].tolist() == [4, 4, 4, 4, 4, np.inf]
    assert table["resistance"].tolist() == pytest.approx([1.5] * 5 + [3])  # 2 beside 6
    assert table["tickets"].tolist() == [2.5, 2.5, 1.5, 1.5, 1.5, 1]
    assert table.loc["C-E green", "betweenness"] == 4 / 10


def test_a_bare_board_needs_no_tickets_to_deal():
    for measure in (analysis.route_graph, analysis.ticket_graph, analysis.color_demand):
        assert measure(BOARD).equals(measure(EDITION))
    sketch = ttr.Board(BOARD.routes)
    assert analysis.route_graph(sketch)["tickets"].tolist() == [0] * 6
    assert analysis.ticket_graph(sketch).empty


def test_twins_are_in_parallel_only_if_both_may_be_used():
    assert analysis.route_graph(EDITION, 4).loc["A-B red", "resistance"] == pytest.approx(6 / 7)  # 1 beside 6


def test_tickets():
    table = analysis.ticket_graph(EDITION)
    assert table["trains"].tolist() == [4, 7, 4, 2]
    assert table["claims"].tolist() == [2, 3, 2, 1]
    assert table["resistance"].tolist() == pytest.approx([2, 5, 2, 1.5])
    assert table["detour"].tolist() == [0, np.inf, 0, 4]


def test_colours():
    table = analysis.color_demand(EDITION)
    assert table.loc[["red", "blue", "green", "black"], "demand"].tolist() == [4 / 9, 2 / 9, 3 / 9, 0]
    assert table.loc[["red", "blue", "green"], "ticket_demand"].tolist() == [5.5 / 11, 2.5 / 11, 3 / 11]
    assert (table["supply"] == 1 / 8).all()


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_board_in_two_parts():
    board = ttr.Board([*BOARD.routes, ("X", "Y", 1)], [*BOARD.tickets, ("X", "Y", 1)])
    edition = ttr.edition(EDITION, board)
    assert analysis.ticket_graph(edition).loc["X-Y", "resistance"] == pytest.approx(1)
    assert analysis.route_graph(edition).loc["X-Y gray", "detour"] == np.inf
