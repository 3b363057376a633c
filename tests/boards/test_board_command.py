"""The board check: its summary, the decks that it makes, and the trains that it suggests."""

import re
from collections import Counter

import networkx as nx
import numpy as np
import pytest

import ttr_sim as ttr
from ttr_sim import league
from ttr_sim.board import main
from ttr_sim.boards import Board, load_board
from ttr_sim.boards._decks import with_new_deck

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def check(capsys):
    def check(*arguments, status=0):
        assert main(list(map(str, arguments))) == status
        said = capsys.readouterr()
        return said.err if status else said.out

    return check


@pytest.fixture
def sketch(tmp_path):
    load_board("small").routes_frame().to_csv(tmp_path / "map.csv", index=False)
    return tmp_path / "map.csv"


@pytest.mark.parametrize("name", ["usa", "nordic", "india"])
def test_a_made_deck_is_like_the_printed_one(name):
    printed = load_board(name)
    deck = with_new_deck(printed, len(printed.tickets)).tickets
    distance = dict(nx.all_pairs_dijkstra_path_length(printed.to_networkx()))
    assert [ticket.points for ticket in deck] == [distance[ticket.a][ticket.b] for ticket in deck]
    assert len({frozenset(ticket[:2]) for ticket in deck}) == len(printed.tickets)
    assert not any(printed.to_networkx().has_edge(ticket.a, ticket.b) for ticket in deck)
    uses = Counter(city for ticket in deck for city in ticket[:2])
    assert set(uses) == set(printed.cities) and max(uses.values()) <= 5
    made, real = (np.quantile([t.points for t in each], [0.1, 0.5, 0.9]) for each in (deck, printed.tickets))
    assert made == pytest.approx(real, rel=0.2)


def test_a_deck_follows_from_the_map_and_the_seed():
    board = load_board("switzerland")
    deck = with_new_deck(board, 20, seed=1).tickets
    assert with_new_deck(Board(board.routes[::-1], (), board.places[::-1]), 20, seed=1).tickets == deck
    assert with_new_deck(board, 20, seed=2).tickets != deck
    assert not {city.name for city in board.places if city.country} & {end for t in deck for end in t[:2]}


def test_a_sketch_becomes_an_edition_that_does_not_stall(check, sketch, tmp_path):
    assert "add --make-tickets 20" in check(sketch, "--edition", "usa", "--players", 2)
    command = (sketch, "--players", 3, "--out", tmp_path / "playable", "--make-tickets")
    trains, most = map(int, re.search(r"trains=(\d+) \(over (\d+)", check(*command, 12)).groups())
    saved = ttr.edition(tmp_path / "playable")
    assert (saved.rules["trains"], len(saved.board.tickets)) == (trains, 12)
    bots = ["planner", "hoarder", "greedy"]
    assert league.run(bots, edition=saved, players=3, games=600, seed=9).endings.get("stalemate", 0) < 6
    with pytest.warns(UserWarning, match="stalemate"):
        league.run(bots, edition=ttr.edition(saved, trains=most + 3), players=3, games=60)
    assert f"keep trains={trains}" in check(tmp_path / "playable", "--players", 3)
    assert "tickets.csv would be overwritten" in check(*command, 13, status=2)
    assert ttr.edition(tmp_path / "playable") == saved


def test_a_generated_board_is_saved_ready_to_play(check, tmp_path):
    command = ("--generate", 10, "--players", 2, "--out", tmp_path / "fresh", "--seed")
    assert "cities      10" in check(*command, 3)
    assert ttr.edition(tmp_path / "fresh") == ttr.random_edition(3, 10, max_players=2)
    assert "would be overwritten" in check(*command, 4, status=2)


def test_the_summary_says_what_scores_nothing(check):
    assert "districts   1 (2), 2 (4), 3 (3), 4 (4), 5 (4), by their places\n" in check(
        "london", "--players", 2
    )
    assert "9; they score nothing" in check("new_york", "--rule", "attraction_points=0", "--players", 2)
    swiss = check("switzerland", "--players", 2)
    assert "worth 313 to 414; 12 have several destinations" in swiss and "Österreich (3)" in swiss


def test_a_board_that_cannot_be_dealt_is_still_described(check, sketch, tmp_path):
    (tmp_path / "cards.txt").write_text("5," + ",".join(load_board("small").tickets[0][:2]))
    flags = ("--tickets", tmp_path / "cards.txt", "--columns", "cards.txt=points,a,b")
    assert re.search(r"1 \(0 long\), worth 5\n.*not tried, because too few tickets", check(sketch, *flags))
    assert "--make-tickets" in check(sketch, *flags, "--edition", "usa", status=2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["eurpoe"], "did you mean 'europe'"),
        (["small", "--make-tickets", 0], "from 1 to 128"),
        (["small", "--make-tickets", 46], "only 45 pairs"),
        ([], "one of the arguments PATH --generate is required"),
        (["small", "--generate", 20], "not allowed with argument PATH"),
        (["--generate", 7], "cities must be a whole number from 8 to 128, not 7"),
        (["--generate", 129], "cities must be a whole number from 8 to 128, not 129"),
        (["--generate", 20, "--seed", -1], "seed must be a whole number"),
        (["--generate", 10, "--players", 5], "5 players need at least 24 cities"),
        (["small", "--words", "piros"], "takes WORD=MEANING"),
        (["small", "--players", 4], "takes 2, 3 players"),
        (["small", "--columns", "a,b,length"], "takes TABLE=HEADINGS"),
    ],
)
def test_mistakes(check, arguments, message):
    assert message in check(*arguments, status=2)
