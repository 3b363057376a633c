"""Boards with something planted in them, and users' bots, which the tests load from this file."""

from pathlib import Path

import ttr_sim as ttr

HELPERS = __file__
WHEEL = Path(__file__).parent.parent / "fixtures" / "boards" / "wheel"  # alike under an eighth of a turn
ROUGH = "ignore:too few games"


def study(edition="small", games=1000, **settings):
    return ttr.analysis.Study(edition, games=games, progress=False, **{"workers": 1, "seed": 5} | settings)


def two_islands():
    """Two well-linked islands. Tickets cross by the short bridge; the other way is far too long."""
    west, east = ["W1", "W2", "W3", "W4"], ["E1", "E2", "E3", "E4"]
    routes = [(side[a], side[b], 2) for side in (west, east) for a in range(4) for b in range(a)]
    routes += [("W1", "E1", 2, "gray"), ("W1", "E1", 2, "gray"), ("W4", "Far", 6), ("Far", "E4", 6)]
    tickets = [(a, b, 8) for a in west[1:] for b in east[1:]]
    return ttr.edition("small", ttr.Board(routes, tickets), trains=14, doubles_from_players=2)


class PlannerInPython:
    def __init__(self):
        self.planner = ttr.agents.make("planner")

    def act(self, view, rng):
        return self.planner.act(view, rng)


class Broken:
    def act(self, view, rng):
        raise KeyError("no such plan")
