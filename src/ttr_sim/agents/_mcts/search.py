"""Runs a search from Python, a slice at a time, so that it can watch the clock and hear Ctrl-C."""

import json
import math
import time
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

import numpy as np

from ttr_sim._edition import Edition
from ttr_sim._game import View
from ttr_sim.agents._beliefs.belief import blank_belief, form
from ttr_sim.agents._beliefs.records import PLANS, STYLES
from ttr_sim.agents._compiled import new_seat
from ttr_sim.agents._mcts import rollouts as kernels
from ttr_sim.agents._mcts.records import MAX_WIDTH, NODE, SEARCH, SETTINGS, TRAITS
from ttr_sim.agents._seat import PLANNING

WEIGHTS_FILE = Path(__file__).with_name("weights.json")  # written by experiments/fit_priors.py
MAX_ROLLOUTS = 10_000_000
MAX_NODES = 1 << 20  # 24 MiB
ROLLOUTS_PER_CANDIDATE, FEW_CANDIDATES = 7, 3  # a small budget narrows the search
SLICE_SECONDS = 0.02
RACE_MARGIN_UNIT = 12.0  # in a race, a ticket's lead counts as so many points


@dataclass(frozen=True)
class Settings:
    """How a search goes about it. experiments/search_ideas.py changes one at a time."""

    width: int = 16  # candidates at the root
    depth: int = 2  # of the seat's own turns
    inner_width: int = 3
    widen_after: int = 16  # visits, before a node has children
    saturation: float = 50.0  # a margin counts for at most this
    win_bonus: float = 10.0
    prior_weight: float = 30.0  # in summed value, for each unit of log odds
    loyalty: float = 4.0  # log odds added for the planner's move: errors from noise add up over a game
    exploration: float = 5.0
    shared_worlds: bool = True
    blocking: bool = True
    halving: bool = True
    infer_tickets: bool = True
    infer_styles: bool = True


@cache
def _trait_weights(race: bool) -> list[float]:
    stored = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))["race" if race else "points"]
    return [stored[trait] for trait in TRAITS]


def _affordable_width(rollouts: int) -> int:
    return max(1, rollouts // ROLLOUTS_PER_CANDIDATE, min(rollouts // 2, FEW_CANDIDATES))


class Searcher:
    """The memory for searches of one edition, one after another."""

    def __init__(self, edition: Edition, settings: Settings, rollouts: int) -> None:
        self.edition, self.settings = edition, settings
        self.beliefs = blank_belief(edition)
        self.beliefs["weights"] *= settings.infer_tickets
        self.nodes = np.empty(min(MAX_WIDTH + rollouts, MAX_NODES), NODE)
        self.records = np.zeros(1, SEARCH)
        self.record = record = self.records[0]
        values = asdict(settings) | {"margin_unit": RACE_MARGIN_UNIT if edition._is_race else 1.0}
        record["settings"] = tuple(values[name] for name in SETTINGS.names or ())
        record["weights"], record["seats"] = _trait_weights(edition._is_race), new_seat(PLANNING, edition)
        self._slice = 1  # worlds for one call; it has no bearing on the result

    def begin(self, view: View, seed: int, most_candidates: int = MAX_WIDTH) -> np.ndarray:
        """Start a search, and return its candidate actions."""
        form(self.beliefs, view)
        if not self.settings.infer_styles:
            self.beliefs["styles"] = np.arange(len(STYLES)) == PLANS
        self.record["settings"]["width"] = min(self.settings.width, most_candidates)
        kernels.begin_search(self.edition._tables, self.beliefs, self.records, self.nodes, seed)
        return self.record["root"]["actions"][: self.record["root"]["count"]]

    def play(self, worlds: float, until: float = math.inf) -> None:
        """Play the living candidates through so many worlds, or until a time on the monotonic clock."""
        while worlds > 0 and (start := time.monotonic()) < until:
            count = int(min(worlds, self._slice))
            kernels.search_worlds(self.edition._tables, self.beliefs, self.records, self.nodes, count)
            worlds -= count
            now = time.monotonic()
            fitting = count * min(SLICE_SECONDS, (until - now) / 2) / max(now - start, 1e-6)
            self._slice = max(1, min(2 * self._slice, int(max(0.0, fitting))))

    def ranking(self) -> np.ndarray:
        """The living candidates, best first. They have had the same worlds, so their sums compare."""
        alive = self.record["alive"].nonzero()[0]
        merit = self.record["tallies"]["value"] + self.settings.prior_weight * self.record["root"]["priors"]
        return alive[(-merit[alive]).argsort(kind="stable")]

    def best_action(self, view: View, seed: int, rollouts: int | None, seconds: float | None) -> int:
        """Sequential halving: each round has an equal share of the budget, and drops the worse half."""
        end = math.inf if seconds is None else time.monotonic() + seconds
        actions = self.begin(view, seed, MAX_WIDTH if rollouts is None else _affordable_width(rollouts))
        living, rounds = len(actions), math.ceil(math.log2(len(actions)))
        for rounds_left in range(rounds if self.settings.halving else min(rounds, 1), 0, -1):
            if rollouts is None:
                self.play(math.inf, end - (end - time.monotonic()) * (1 - 1 / rounds_left))
            else:
                worlds = rollouts // (living * rounds_left) or min(1, rollouts // living)
                self.play(worlds)
                rollouts -= worlds * living
            living = math.ceil(living / 2)
            self.record["alive"][self.ranking()[living:]] = False
        return int(actions[self.ranking()[0]])
