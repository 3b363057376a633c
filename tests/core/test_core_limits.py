import itertools
import os
import subprocess
import sys

import numpy as np
import pytest

import ttr_sim as ttr
from ttr_sim._core.layout import MAX_ACTIONS


def largest_board():
    """128 cities in a ring with chords: 256 routes of every length and kind, and 128 tickets."""
    colors = itertools.cycle(["gray", "red", "gray", "blue", "green"])
    pairs = (
        [(n, (n + 1) % 128) for n in range(128)] + [(n, (n + 11) % 128) for n in range(126)] + [(0, 1)] * 2
    )
    routes = [
        ttr.Route(f"c{a}", f"c{b}", 1 + n % 9, next(colors), n % 7 == 0, int(n % 11 == 0))
        for n, (a, b) in enumerate(pairs)
    ]
    return ttr.Board(routes, [ttr.Ticket(f"c{n}", f"c{(n + 23) % 128}", 5 + n % 20) for n in range(128)])


@pytest.mark.parametrize("bot", ["random", "greedy", "hoarder", "planner", "mcts:rollouts=6"])
def test_the_largest_board_and_rules_are_played_to_the_end(bot):
    most = {
        "cards_per_color": 50,
        "locomotive_cards": 100,
        "stations": 5,
        "opening_tickets": 8,
        "tickets_drawn": 8,
    }
    edition = ttr.edition("nordic", largest_board(), trains=120, max_players=5, tunnel_cards=9, **most)
    assert 900 < edition.action_count <= MAX_ACTIONS
    result = ttr.Game(edition, 5, seed=1).play_out([bot, "planner", "random", "planner", "hoarder"])
    assert result.ended_by == "trains"
    assert result.route_points[0] > 10


def test_a_network_too_tangled_to_score_is_marked_and_not_searched_for_ever():
    rng = np.random.default_rng(0)
    pairs = [(n, (n + 1) % 128) for n in range(128)] + rng.permutation(128).reshape(64, 2).tolist()
    routes = [ttr.Route(f"c{a}", f"c{b}", int(rng.integers(1, 10))) for a, b in pairs]
    edition = ttr.edition("usa", ttr.Board(routes, [ttr.Ticket("c0", f"c{n}", 1) for n in range(1, 7)]))
    held = list({frozenset(route[:2]): [route.a, route.b, "gray"] for route in routes}.values())
    game = ttr.Game.from_position({"edition": edition, "players": [{"routes": held, "trains": 0}, {}]})
    result = game.result()
    assert result.approximate
    assert 100 < result.longest_path[0] == game.result().longest_path[0]


def test_random_play_matches_an_independent_c_engine():
    """That engine averages 197.0 decisions and -70.0 points in two-player USA games."""
    games, rng, decisions = ttr.Games("usa", count=2000, seed=1), np.random.default_rng(1), 0
    while not games.over.all():
        decisions += np.count_nonzero(~games.over)
        counts = games.action_mask().cumsum(axis=1, dtype=np.int16)
        games.step((counts > rng.random((len(games), 1)) * counts[:, -1:]).argmax(axis=1))
    assert decisions / len(games) == pytest.approx(197.0, abs=1.5)
    assert games.results().scores.mean() == pytest.approx(-70.0, abs=2.5)


@pytest.mark.skipif(os.environ.get("NUMBA_BOUNDSCHECK") != "1", reason="for the run with bounds checking on")
def test_bounds_checking_is_really_on():
    code = "import ttr_sim as ttr; game = ttr.Game(); game._states['seat'] = 99; game.legal_actions()"
    assert "IndexError" in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr


@pytest.mark.parametrize(("hubs", "spokes", "longest"), [(3, 16, 34), (3, 17, 36), (3, 40, 82), (5, 14, 58)])
def test_spokes_round_a_few_hubs_are_scored(hubs, spokes, longest):
    """Each spoke has an odd number of routes, so all but the trail's two ends lose one."""
    routes = [ttr.Route(f"hub{hub}", f"c{city}", 1) for hub in range(hubs) for city in range(spokes)]
    board = ttr.Board(routes, [ttr.Ticket("c0", f"c{city}", 1) for city in range(1, 7)])
    held = [[route.a, route.b, "gray"] for route in routes]
    sketch = {"edition": ttr.edition("usa", board, trains=250), "players": [{"routes": held}, {}]}
    assert ttr.Game.from_position(sketch).result().longest_path[0] == longest
