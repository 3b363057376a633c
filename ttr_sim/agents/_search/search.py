"""Runs a search from Python, a slice at a time, so that it can watch the clock and hear Ctrl-C."""

import json
import math
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar

import numpy as np

from ttr_sim._editions import Edition, is_race_edition, tables_of
from ttr_sim._game import View
from ttr_sim.agents._beliefs.belief import blank_belief, form
from ttr_sim.agents._beliefs.records import PLANS, STYLES
from ttr_sim.agents._compiled import new_seat
from ttr_sim.agents._network.rule_features import unit_of
from ttr_sim.agents._network.weights import Weights
from ttr_sim.agents._policy import network_seat, shipped_network
from ttr_sim.agents._search import by_network, by_planners
from ttr_sim.agents._search.estimates import keep_best
from ttr_sim.agents._search.leaves import leaf_weights
from ttr_sim.agents._search.records import MAX_WIDTH, NODE, SEARCH, SETTINGS, TRAITS
from ttr_sim.agents._seat import PLANNING

WEIGHTS_FILE = Path(__file__).with_name("weights.json")  # written by experiments/search/fit_priors.py
MAX_ROLLOUTS = 10_000_000
UNLIMITED = 1 << 62
NODES_PER_ROLLOUT = 4
MAX_NODES = 1 << 20  # 32 MiB
ROLLOUTS_PER_CANDIDATE, FEW_CANDIDATES = 7, 3  # a small budget narrows the search,
ROLLOUTS_PER_DAMAGE_WORLD, FEW_DAMAGE_WORLDS = 10, 3  # and looks less hard for routes to block
SLICE_SECONDS = 0.02
POINTS_IN_A_UNIT = 50.0  # the settings of a search by a network are in points of the USA
POINTS_A_LOGIT, LOWEST_LOGIT = 0.5, -16.0  # of a move's prior, against the likeliest
RACE_MARGIN_UNIT = 12.0  # in a race, a ticket's lead counts as so many points


@dataclass(frozen=True)
class Settings:
    """How a search goes about it. experiments/search/ideas.py changes one at a time."""

    width: int = 16  # candidates at the root
    depth: int = 2  # of the seat's own turns
    widen_after: int = 16  # visits, before a node has children
    damage_worlds: int = 32
    saturation: float = 50.0  # a margin counts for at most this
    win_bonus: float = 10.0
    optimism: float = 0.4  # spreads added to an estimate, in choosing what to look into
    shared_worlds: bool = True
    halving: bool = True
    priors: bool = True
    infer_tickets: bool = True
    infer_styles: bool = True

    rivals: ClassVar[str] = "planner"  # whose play the beliefs are fitted to
    usual_noise: ClassVar[float] = 18.0  # of a rollout, in points, until it has been measured

    def prepare(self, record: Any, edition: Edition) -> ModuleType:
        """Fill in what is the evaluator's own in a `SEARCH` record, and return the evaluator."""
        record["settings"]["margin_unit"] = RACE_MARGIN_UNIT if is_race_edition(edition) else 1.0
        record["weights"] = _prior_weights(is_race_edition(edition)) * self.priors
        record["seats"] = new_seat(PLANNING, edition)
        return by_planners


@dataclass(frozen=True)
class NetworkSettings(Settings):
    """The same for a search by the network. It has no tree."""

    weights: Weights | None = None  # or the shipped ones
    width: int = 8
    depth: int = 1
    saturation: float = 100.0
    win_bonus: float = 20.0
    horizon: int = 16  # turns of all seats
    prior_spread: float = 2.5

    rivals: ClassVar[str] = "policy"
    usual_noise: ClassVar[float] = 10.0

    def prepare(self, record: Any, edition: Edition) -> ModuleType:
        record["settings"]["unit"] = unit_of(edition)
        record["settings"]["margin_unit"] = POINTS_IN_A_UNIT / unit_of(edition)
        record["leaf_weights"] = leaf_weights()
        record["seats"] = network_seat(self.weights or shipped_network(), edition)
        return by_network


@cache
def _prior_weights(race: bool) -> np.ndarray:
    """Read the weights, by part of the prior, circumstance and trait."""
    stored = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))["race" if race else "points"]
    return np.array([[stored[part][trait] for trait in TRAITS] for part in ("mean", "spread")]).swapaxes(1, 2)


class Searcher:
    """The memory for searches of one edition, one after another."""

    def __init__(self, edition: Edition, settings: Settings, rollouts: int) -> None:
        self.edition, self.settings = edition, settings
        self.beliefs = blank_belief(edition, settings.rivals)
        self.beliefs["weights"] *= settings.infer_tickets
        self.nodes = np.empty(min(MAX_WIDTH + NODES_PER_ROLLOUT * rollouts, MAX_NODES), NODE)
        self.records = np.zeros(1, SEARCH)
        self.record = record = self.records[0]
        record["settings"] = tuple(getattr(settings, name, 0) for name in SETTINGS.names or ())
        self._evaluator = settings.prepare(record, edition)
        self.candidates = record["candidates"][:0]
        self._slice = 1  # worlds for one call; it has no bearing on the result

    def begin(self, view: View, seed: int, rollouts: int = UNLIMITED, probabilities: Any = None) -> None:
        """Start a search, with as many `candidates` as so many rollouts can tell apart.

        A search by a network needs its `probabilities` for the view.
        """
        if probabilities is not None:
            logits = np.log(
                np.maximum(probabilities / probabilities.max(), math.exp(LOWEST_LOGIT)), dtype=float
            )
            self.record["priors"][: len(logits)] = POINTS_A_LOGIT * logits
        self._view = view
        form(self.beliefs, view)
        if not self.settings.infer_styles:
            self.beliefs["styles"] = np.arange(len(STYLES)) == PLANS
        width = max(1, rollouts // ROLLOUTS_PER_CANDIDATE, min(rollouts // 2, FEW_CANDIDATES))
        damage_worlds = max(FEW_DAMAGE_WORLDS, rollouts // ROLLOUTS_PER_DAMAGE_WORLD)
        self.record["settings"]["width"] = min(self.settings.width, width)
        self.record["settings"]["damage_worlds"] = min(self.settings.damage_worlds, damage_worlds)
        self._evaluator.begin_search(tables_of(self.edition), self.beliefs, self.records, self.nodes, seed)
        self.candidates = self.record["candidates"][: self.record["count"]]
        self._margins = np.zeros(len(self.candidates))

    def play(self, budget: int, until: float = math.inf) -> None:
        """Search on, up to so many rollouts since `begin`, or until a time on the monotonic clock."""
        arrays = tables_of(self.edition), self.beliefs, self.records, self.nodes
        while (start := time.monotonic()) < until:
            if not self._evaluator.search_worlds(*arrays, self._slice, budget):
                return
            now = time.monotonic()
            fitting = self._slice * min(SLICE_SECONDS, (until - now) / 2) / max(now - start, 1e-6)
            self._slice = max(1, min(2 * self._slice, int(max(0.0, fitting))))

    def halvings(self) -> Iterator[tuple[int, int]]:
        """Run sequential halving: yield which round of how many is to be played, and then drop the worse half."""
        living = len(self.candidates)
        rounds = math.ceil(math.log2(living)) if self.settings.halving else 1
        for done in range(1, rounds + 1):
            yield done, rounds
            self._note_margins()
            living = math.ceil(living / 2)
            if done < rounds:
                keep_best(self.records, living, self.settings.optimism)

    def _note_margins(self) -> None:
        """Update each candidate's mean margin. One that has been dropped follows the luck of the living."""
        alive = self.candidates["alive"]
        means = self.candidates["margin"][alive] / max(1, self.record["worlds"])
        self._margins += (means - self._margins[alive]).mean()
        self._margins[alive] = means

    def best_action(self, view: View, seed: int, rollouts: int = UNLIMITED, seconds: float = math.inf) -> int:
        """Search by halving, with an equal share of the budget for each round."""
        start = time.monotonic()
        self.begin(view, seed, rollouts)
        for done, rounds in self.halvings():
            self.play(rollouts * done // rounds, start + seconds * done / rounds)
        return keep_best(self.records, MAX_WIDTH, 0.0)

    def improved(self) -> tuple[np.ndarray, np.ndarray]:
        """Turn the priors and the estimates into a probability and a margin for every action."""
        actions, count = self.candidates["action"], self.edition.action_count
        best = keep_best(self.records, MAX_WIDTH, 0.0)
        points = np.where(self._view.action_mask(), self.record["priors"][:count], -np.inf)
        points[actions] = self.candidates["estimate"]["mean"]
        points = np.minimum(
            points - points[best], -1e-3 * (np.arange(count) != best)
        )  # halving has the last word
        margins = np.full(count, self._margins.min())
        margins[actions] = self._margins
        weights = np.exp(points / POINTS_A_LOGIT)
        return weights / weights.sum(), margins * np.isfinite(points)
