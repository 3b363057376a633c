"""Everything that decides a league's games, apart from how many there are."""

from dataclasses import dataclass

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

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(entrant.label for entrant in self.entrants)

    @property
    def players(self) -> int:
        return self.schedule.players

    @property
    def time_limit(self) -> float:
        return HANG_SECONDS if self.move_time is None else self.move_time

    @property
    def too_slow(self) -> str:
        hint = "; --move-time sets another limit" if self.move_time is None else ""
        return f"it took over {self.time_limit:g} s to answer{hint}"
