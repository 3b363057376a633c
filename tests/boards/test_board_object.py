import csv
import itertools
import json
import pickle
import tempfile
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from ttr_sim._support.errors import BoardError
from ttr_sim.boards import Board, City, Route, Ticket, load_board
from ttr_sim.boards._shipped import DATA, SHIPPED

FIXTURES = Path(__file__).parents[1] / "fixtures" / "boards"
FJORD = Board(
    [Route("Bø", "Ås", 2, "red", True), Route("Bø", "Nord-Vik", 3, locomotives=1)],
    [Ticket("Ås", "Nord-Vik", 5, True)],
    [City("Ås", 59.7, 10.8, "east"), City("Bø", 59.4, 9.1), City("Nord-Vik", coast="west")],
    name="fjord",
)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("usa", (36, 100, 309, 0, 0, 30, 349)),
        ("europe", (47, 101, 300, 18, 17, 46, 444)),
        ("nordic", (39, 81, 207, 10, 30, 46, 460)),
        ("first_journey", (19, 64, 133, 0, 0, 32, 32)),
        ("small", (10, 21, 58, 0, 0, 16, 97)),
    ],
)
def test_shipped_counts(name, expected):
    board = load_board(name)
    routes = board.routes_frame()[["length", "tunnel", "locomotives"]].sum()
    points = board.tickets_frame().points
    assert (len(board.cities), len(board.routes), *routes, len(points), points.sum()) == expected
    assert load_board(name) is board


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", SHIPPED)
def test_shipped_boards_survive_every_format(name, tmp_path):
    board = load_board(name)
    board.save(tmp_path)
    copies = [
        load_board(DATA / SHIPPED[name], DATA / name / "tickets.csv"),
        load_board(tmp_path),
        pickle.loads(pickle.dumps(board)),
        Board.from_dict(json.loads(json.dumps(board.to_dict()))),
    ]
    assert {board, *copies} == {board}


def test_a_board_is_rebuilt_from_the_attributes_that_its_arguments_are_named_after():
    board = Board(routes=FJORD.routes, tickets=FJORD.tickets, places=FJORD.places, name=FJORD.name)
    assert board.to_dict() == FJORD.to_dict()
    assert board.cities == ("Ås", "Bø", "Nord-Vik")


def test_small_tickets_are_worth_their_shortest_paths():
    board = load_board("small")
    distance = dict(nx.all_pairs_dijkstra_path_length(board.to_networkx()))
    assert [t.points for t in board.tickets] == [distance[t.a][t.b] for t in board.tickets]


def test_small_routes_do_not_cross():
    board = load_board("small")
    at = {city.name: complex(city.lon, city.lat) for city in board.places}

    def straddles(line, other):
        sides = [((at[end] - at[line.a]) / (at[line.b] - at[line.a])).imag for end in other[:2]]
        return sides[0] * sides[1] < 0

    apart = [(r, s) for r, s in itertools.combinations(board.routes, 2) if not {*r[:2]} & {*s[:2]}]
    assert not [(r, s) for r, s in apart if straddles(r, s) and straddles(s, r)]


def test_stored_formats_still_open(tmp_path):
    stored = json.loads((FIXTURES / "board_v1.json").read_text("utf-8"))
    assert FJORD.to_dict() == stored | {"version": 2}
    assert Board.from_dict(stored) == load_board(FIXTURES / "board_v1.json") == FJORD
    assert load_board(FIXTURES / "fjord") == FJORD
    FJORD.save(tmp_path)
    for file in (FIXTURES / "fjord").iterdir():
        assert (tmp_path / file.name).read_text("utf-8") == file.read_text("utf-8")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 3}, "version 3"),
        ({"extra": 1}, "check extra"),
        ({"routes": None}, "one item per route"),
        ({"routes": [{"a": "Bø"}]}, "route 1: a route is"),
        ({"name": 3}, "name must be text"),
    ],
)
def test_from_dict_checks(change, message):
    with pytest.raises(BoardError, match=message):
        Board.from_dict(FJORD.to_dict() | change)


def test_a_board_is_immutable_and_equal_whatever_its_name():
    assert Board(FJORD.routes, FJORD.tickets, FJORD.places, "other") == FJORD
    assert Board(FJORD.routes, (), FJORD.places) != FJORD
    with pytest.raises(AttributeError):
        FJORD.routes = ()


def test_numpy_values_become_plain():
    board = Board([("B", np.str_("A"), np.int64(2), "red", np.True_)])
    assert json.dumps(board.routes) == '[["B", "A", 2, "red", true, 0]]'
    assert board.cities == ("A", "B")


@pytest.mark.parametrize(
    ("routes", "tickets", "message"),
    [
        ([], [], "at least one route"),
        ([("A", "B", 0)], [], "from 1 to 9"),
        ([("A", "B", 2, "gren")], [], "did you mean 'green'"),
        ([("A", "A", 2)], [], "different cities"),
        ([("A", "B", 2, "red", "no")], [], "True or False"),
        ([("A", "B", 2, "red", False, 3)], [], "from 0 to 2"),
        ([("A", "B", 1)] * 4, [], "route 4: at most 3"),
        ([("A-B", "C", 1), ("A", "B-C", 1)], [], "claim A-B-C"),
        ([("Ås", "B", 1), ("as", "B", 1)], [], "differ in more than case"),
        ([("A\nB", "C", 1)], [], "unprintable"),
        ([("A", "B", 1), ("C", "D", 1)], [("A", "D", 3)], "ticket 1: no chain"),
        ([("Oslo", "B", 1)], [("Osloo", "B", 3)], "did you mean 'Oslo'"),
        ([("A", "B", 1)], [("A", "B", 1)] * 129, "at most 128 tickets"),
        ([(f"c{n}", f"c{n + 1}", 1) for n in range(128)], [], "at most 128 cities"),
        ([(f"c{n // 3}", f"c{n // 3 + 1}", 1) for n in range(257)], [], "at most 256 routes"),
    ],
)
def test_unplayable_boards_are_refused(routes, tickets, message):
    with pytest.raises(BoardError, match=message):
        Board(routes, tickets)


@pytest.mark.filterwarnings("error")
def test_a_board_at_the_limits_is_read(tmp_path):
    routes = [(f"c{n % 128}", f"c{(n + 1) % 128}", 9) for n in range(256)]
    board = Board(routes, [("c0", "c64", 999)] * 128)
    board.save(tmp_path)
    assert load_board(tmp_path) == board


def test_graph_and_frames():
    graph = load_board("usa").to_networkx()
    assert (graph.number_of_nodes(), graph.number_of_edges()) == (36, 100)
    assert FJORD.to_networkx().edges["Nord-Vik", "Bø", 1]["locomotives"] == 1
    assert Board(FJORD.routes_frame().itertuples(index=False)).routes == FJORD.routes
    assert list(Board(FJORD.routes).tickets_frame().columns) == ["a", "b", "points", "long"]


def test_edits_return_new_boards():
    twin = FJORD.add_route("as", "Bø", 2, "blue")
    assert twin.routes == (*FJORD.routes, Route("Ås", "Bø", 2, "blue"))
    assert twin.name == "fjord (edited)"
    assert twin.drop_route("Bø", "Ås", "blue") == twin.drop_route(twin.routes[2]) == FJORD
    assert twin.change_route("Bø", "Ås", "red", color="pink").routes[0] == Route("Bø", "Ås", 2, "pink", True)
    assert FJORD.change_ticket("Nord-Vik", "Ås", points=7).tickets == (Ticket("Ås", "Nord-Vik", 7, True),)
    assert FJORD.add_ticket("Ås", "Bø", 2).drop_ticket("Bø", "Ås") == FJORD
    assert FJORD.add_city("Å").add_route("Å", "Bø", 1).cities == (*FJORD.cities, "Å")


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda b: b.drop_route("Ås", "Bø"), "no chain"),
        (lambda b: b.drop_route("Ås", "Nord-Vik"), "has no route between"),
        (lambda b: b.add_route("Ås", "Bø", 2).drop_route("Ås", "Bø"), "more than one route"),
        (lambda b: b.add_route("Ås", "Nordvik", 2), "did you mean 'Nord-Vik'"),
        (lambda b: b.change_route("Ås", "Bø", colour="red"), "did you mean 'color'"),
        (lambda b: b.change_route("Ås", "Bø", length=10), "from 1 to 9"),
        (lambda b: b.drop_ticket("Ås"), "two cities"),
    ],
)
def test_bad_edits(edit, message):
    with pytest.raises(BoardError, match=message):
        edit(FJORD)


def test_saved_names_stay_text(tmp_path):
    risky = ["=1+1", "+A", "-B", "@C", "007", "1-2", "TRUE", "Mar 3", "#REF!", "'=x", "Total"]
    board = Board([(name, "'s-Hertogenbosch", 1) for name in risky], [("007", "Total", 2)])
    board.save(tmp_path)
    rows = list(csv.reader((tmp_path / "routes.csv").read_text("utf-8").splitlines()))[1:]
    assert [row[:2] for row in rows] == [[f"'{name}", "'s-Hertogenbosch"] for name in risky]
    assert load_board(tmp_path) == board


PIECES = [*"abxé1 ,;|\"'#=-./{[", "red", "city", "to", "total", "sep=", "none", "```"]
NAMES = st.lists(st.sampled_from(PIECES), min_size=1, max_size=5).map("".join)


@pytest.mark.filterwarnings("error")
@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(st.lists(NAMES.map(lambda name: " ".join(name.split())).filter(bool), min_size=2, max_size=4))
def test_any_names_round_trip(names):
    try:
        board = Board([(a, b, 1) for a, b in itertools.pairwise(names)], [(names[0], names[-1], 2)])
    except BoardError:
        assume(False)
    with tempfile.TemporaryDirectory() as folder:
        board.save(folder)
        assert load_board(folder) == board
