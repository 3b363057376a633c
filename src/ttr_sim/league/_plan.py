"""Everything that decides a league's games, apart from how many there are."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property

from ttr_sim._edition import Edition
from ttr_sim.league._entrants import Entrant
from ttr_sim.league._schedule import Schedule
from ttr_sim.league._sprt import Sprt

HANG_SECONDS = 60.0  # for a move, when no limit is given


@dataclass(frozen=True)
class Plan:
    entrants: tuple[Entrant, ...]
    edition: Edition
    schedule: Schedule
    seed: int
    move_time: float | None = None
    keep_moves: bool = False
    sprt: Sprt | None = None

    @cached_property
    def labels(self) -> tuple[str, ...]:
        return tuple(entrant.label for entrant in self.entrants)

    @property
    def players(self) -> int:
        return self.schedule.players

    @cached_property
    def identity(self) -> str:
        """Ties a stored part to the manifest that gives its rows their meaning."""
        facts = [self.seed, self.labels, self.schedule.tables, self.edition.name, self.keep_moves]
        return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:16]

    @property
    def time_limit(self) -> float:
        return HANG_SECONDS if self.move_time is None else self.move_time

    @property
    def too_slow(self) -> str:
        hint = "; --move-time sets another limit" if self.move_time is None else ""
        return f"it took over {self.time_limit:g} s to answer{hint}"
