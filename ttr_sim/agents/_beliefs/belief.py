"""Beliefs, as users' bots see them."""

import json
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from ttr_sim._core.layout import STATE
from ttr_sim._editions import Edition, is_race_edition, tables_of
from ttr_sim._game import Game, Games, View, game_in, sampled_games, seed_from, states_of
from ttr_sim._jit import blank_records
from ttr_sim._support.errors import InputError, whole_number
from ttr_sim.agents._beliefs import sampling
from ttr_sim.agents._beliefs.records import BELIEF, CLUES, HOLDINGS, STYLES
from ttr_sim.agents._compiled import new_seat
from ttr_sim.agents._seat import PLANNING
from ttr_sim.boards import Ticket

WEIGHTS_FILE = Path(__file__).with_name("weights.json")  # written by experiments/search/fit_beliefs.py
TICKET_SAMPLES, SAMPLES_A_CALL = 2000, 20


@cache
def _clue_weights(rivals: str, race: bool) -> np.ndarray:
    stored = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))[rivals]["race" if race else "points"]
    return np.array([[stored[holding][clue] for clue in CLUES] for holding in HOLDINGS])


def blank_belief(edition: Edition, rivals: str = "planner") -> np.ndarray:
    """Return an array of one `BELIEF` record, which `form` fills for any view of this edition.

    Its clues are weighed as they were fitted to the play of `rivals`: "planner" or "policy".
    """
    beliefs = np.zeros(1, BELIEF)
    beliefs["planner"] = new_seat(PLANNING, edition)["planner"]
    beliefs["weights"] = _clue_weights(rivals, is_race_edition(edition))
    return beliefs


def form(beliefs: np.ndarray, view: View) -> None:
    beliefs["seat"] = view.seat
    sampling.form_first(states_of(view), tables_of(view.edition), beliefs)


class Belief:
    """What one seat can infer from its rivals' play. Get one from `belief`."""

    def __init__(self, view: View) -> None:
        if not isinstance(view, View):
            raise InputError(f"a belief takes a View, as in game.view(seat), not {view!r}")
        self._view = view
        self._record = blank_belief(view.edition)
        form(self._record, view)

    def sample(self, rng: np.random.Generator) -> Game:
        """Return a whole game like those of `View.sample`, in which rivals' tickets tend to explain their play."""
        states = blank_records(STATE, 1)
        self._deal(np.array([seed_from(rng)]), states)
        return game_in(states, self._view.edition)

    def sample_many(self, rng: np.random.Generator, count: int) -> Games:
        """Sample so many games like those of `sample`, as a batch."""
        return sampled_games(self._view, rng, count, self._deal)

    def _deal(self, seeds: np.ndarray, into: np.ndarray) -> None:
        sampling.sample_worlds(tables_of(self._view.edition), self._record, seeds, into)

    def tickets(self, seat: int) -> dict[Ticket, float]:
        """Return the chance that a seat holds each ticket, likeliest first, from 2,000 samples (±2 points at most)."""
        chances: dict[Ticket, float] = {}
        counts = self._holdings[whole_number(seat, "seat", 0, self._view.players - 1)]
        for ticket, count in zip(self._view.edition.board.tickets, counts.tolist(), strict=True):
            chances[ticket] = chances.get(ticket, 0.0) + count / TICKET_SAMPLES
        return dict(sorted(chances.items(), key=lambda item: -item[1]))

    def styles(self, seat: int) -> dict[str, float]:
        """Return the chance that a rival plays most like `planner`, `hoarder` or `greedy`."""
        if whole_number(seat, "seat", 0, self._view.players - 1) == self._view.seat:
            raise InputError(f"seat {seat} is the viewer; styles are inferred for its rivals")
        return dict(zip(STYLES, self._record["styles"][0, seat].tolist(), strict=True))

    @cached_property
    def _holdings(self) -> np.ndarray:
        edition = self._view.edition
        counts = np.zeros((self._view.players, len(edition.board.tickets)), np.int64)
        for seed in range(TICKET_SAMPLES // SAMPLES_A_CALL):
            sampling.count_holdings(tables_of(edition), self._record, seed, SAMPLES_A_CALL, counts)
        return counts


def belief(view: View) -> Belief:
    """Infer the rivals' tickets and styles from a view, and from nothing else."""
    return Belief(view)
