"""Everything that decides a league's games, apart from how many there are."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property

from ttr_sim._editions import Edition
from ttr_sim._runner import HANG_SECONDS, Entrant
from ttr_sim.league._schedule import Schedule
from ttr_sim.league._sprt import Sprt


@dataclass(frozen=True)
class LeagueSettings:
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
