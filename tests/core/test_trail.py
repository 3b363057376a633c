import numpy as np

import ttr_sim as ttr
from ttr_sim._core.layout import RulesArray, States
from ttr_sim._core.trail import longest_by_trimming
from ttr_sim._jit.decorators import entry


@entry
def by_trimming(games: States, rules: RulesArray) -> int:
    best = 0
    for label in range(rules[0].city_count):
        best = longest_by_trimming(games[0], rules[0], 0, label, best)[0]
    return best


def test_trimming_agrees_with_walking_where_walking_is_quick():
    """Only huge networks reach the second search in play, and those are beyond brute force."""
    rng = np.random.default_rng(0)
    pairs = [(a, b) for a in range(10) for b in range(a)]
    routes = [ttr.Route(f"c{a}", f"c{b}", int(rng.integers(1, 7))) for a, b in pairs]
    edition = ttr.edition(
        "usa", ttr.Board(routes, [ttr.Ticket("c0", f"c{n}", 1) for n in range(1, 7)]), trains=99
    )
    for _ in range(500):
        held = [[*routes[n][:2], "gray"] for n in rng.choice(len(routes), rng.integers(1, 15), replace=False)]
        game = ttr.Game.from_position({"edition": edition, "players": [{"routes": held}, {}]})
        assert by_trimming(game._states, edition._tables) == game.result().longest_path[0]
