"""A worker's side of a run: it has jobs played, and rules on agents that fail."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ttr_sim._core import calls
from ttr_sim._core.layout import NONE, STATE
from ttr_sim._editions import Edition, tables_of
from ttr_sim._game import states_of
from ttr_sim._runner.child import Child, ChildDied
from ttr_sim._runner.entrants import Entrant
from ttr_sim._runner.job_player import Fault, JobPlayer
from ttr_sim._runner.jobs import JobBuffer
from ttr_sim._runner.sandbox import ProcessFault, Sandbox
from ttr_sim._runner.shipping import FileBundle
from ttr_sim._runner.stopwatch import HANG_SECONDS

LEAK_BYTES = 128 << 20


class Failure(NamedTuple):
    """A job that an agent lost by failing, with the game and its generator as they were when it was called."""

    job: int
    seat: int
    cause: str
    message: str
    traceback: str
    position: dict[str, Any]
    rng_state: list[int]


@dataclass
class Played:
    """What came of some jobs. `scores` and `move_counts` last until the referee plays again."""

    scores: np.ndarray
    move_counts: np.ndarray
    moves: np.ndarray = field(default_factory=lambda: np.empty(0, np.int16))  # end to end, if they are kept
    failures: list[Failure] = field(default_factory=list)


class Referee:
    """Plays one list of jobs at a time, in this thread if all the entrants suit that.

    Attributes:
        states: Room to set up `MAX_SET_UP` games in. Each is played where it is.
    """

    def __init__(
        self,
        entrants: Sequence[Entrant],
        time_limit: float = HANG_SECONDS,
        bundle: FileBundle | None = None,
        spare: Child | None = None,
    ) -> None:
        self._player: JobPlayer | Sandbox
        if all(entrant.suits_threads for entrant in entrants):
            self._player = JobPlayer(entrants, JobBuffer(), time_limit)
        else:
            self._player = Sandbox(entrants, time_limit, bundle, spare)
        self._buffer = self._player.buffer
        self._has_batched = any(entrant.batched for entrant in entrants)
        self._entrant_count = len(entrants)
        self._closed = False
        self.states = self._buffer.states

    def play(
        self,
        edition: Edition,
        players: int,
        jobs: np.ndarray,
        *,
        set_up: bool = False,
        keep_moves: bool = False,
        stop_at_failure: bool = False,
    ) -> Played:
        """Play at most `MAX_JOBS`: from their seeds, or if they are `set_up`, from `states`."""
        buffer, progress = self._buffer, self._buffer.progress
        buffer.jobs[: len(jobs)].view(np.uint8)[:] = jobs.view(
            np.uint8
        )  # NumPy copies records field by field
        progress["players"] = players
        progress["job_count"] = len(jobs)
        progress["set_up"] = set_up
        progress["job"] = progress["begun"] = 0
        played = Played(buffer.scores[: len(jobs)], buffer.jobs["move_count"][: len(jobs)])
        starts = buffer.states[: len(jobs)].tobytes() if set_up and isinstance(self._player, Sandbox) else b""
        together = self._player.play_together(edition) if self._has_batched and len(jobs) > 1 else []
        moves, retried = bytearray(), NONE
        while progress["job"] < len(jobs) and not (stop_at_failure and played.failures):
            if self._closed:
                raise InterruptedError("the run has ended")
            progress["move_count"] = 0
            progress["tracks_memory"] = progress["job"] == retried
            fault = self._try(edition)
            moves += progress["moves"][: progress["move_count"] * keep_moves].tobytes()
            if isinstance(fault, ProcessFault) and progress["job"] != retried:
                retried = self._start_again(starts)
                del moves[played.moves.itemsize * played.move_counts[:retried].sum() :]
            elif fault is not None:
                played.failures.append(self._rule_on(self._blamed(fault), edition))
        played.moves = np.frombuffer(moves, played.moves.dtype)
        if together:
            alone = np.split(played.moves, np.cumsum(played.move_counts)[:-1])
            played.move_counts += [len(each) for each in together]
            if keep_moves:
                played.moves = np.concatenate(
                    [each for pair in zip(alone, together, strict=True) for each in pair]
                )
        return played

    def _try(self, edition: Edition) -> Fault | None:
        try:
            self._player.play(edition)
        except Fault as fault:
            return fault
        return None

    def _start_again(self, starts: bytes) -> int:
        """Take back the job in progress, so that a new process plays it with nothing left from earlier ones."""
        buffer, progress = self._buffer, self._buffer.progress
        job = int(progress["job"])
        progress["begun"] = progress["growth"] = progress["greatest_growth"] = 0
        buffer.jobs["move_count"][job : job + 1] = 0
        if starts:
            buffer.states[job : job + 1] = np.frombuffer(starts, STATE)[job : job + 1]
        return job

    def _blamed(self, fault: Fault) -> Fault:
        """A process that collapses twice in one game is the fault of an agent that kept growing, if one did."""
        progress = self._buffer.progress
        leaked = progress["growth"] - progress["greatest_growth"]
        seat, _, message, _ = fault.args
        if isinstance(fault, ProcessFault) and leaked.max() > LEAK_BYTES and leaked.argmax() != seat:
            leak = f"it took {progress['growth'][leaked.argmax()] >> 20:,} MiB more memory during the game"
            return Fault(int(leaked.argmax()), "crash", f"{leak}, and then {message}")
        if seat == NONE:
            raise ChildDied(f"a worker stopped twice through no agent's fault: {message}")
        return fault

    def _rule_on(self, fault: Fault, edition: Edition) -> Failure:
        """Score the game as it stands, and move on to the next."""
        progress = self._buffer.progress
        game = self._buffer.game(edition)
        job = int(progress["job"])
        seat, cause, message, traceback = fault.args
        calls.score_forfeit(states_of(game), tables_of(edition), seat, self._buffer.scores[job:])
        progress["job"] += 1
        progress["begun"] = False
        return Failure(job, seat, cause, message, traceback, game.position(), progress["rng"].tolist())

    def take_timings(self) -> np.ndarray:
        """Two rows, by entrant, since the last time: nanoseconds of thought, and the moves that they were for."""
        progress = self._buffer.progress
        timings = np.array([progress["nanoseconds"], progress["timed_moves"]])[:, : self._entrant_count]
        progress["nanoseconds"] = progress["timed_moves"] = 0
        return timings

    def close(self) -> None:
        self._closed = True
        self._player.close()
