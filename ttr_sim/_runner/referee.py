"""A worker's side of a run: it has jobs played, and rules on agents that fail."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ttr_sim._core.layout import NONE, STATE
from ttr_sim._editions import Edition
from ttr_sim._runner.batches import BatchResult
from ttr_sim._runner.child import Child, ChildDied
from ttr_sim._runner.entrants import Entrant
from ttr_sim._runner.faults import Failure, Fault, forfeit
from ttr_sim._runner.job_player import JobPlayer
from ttr_sim._runner.jobs import JobBuffer
from ttr_sim._runner.sandbox import ProcessFault, Sandbox
from ttr_sim._runner.shipping import FileBundle
from ttr_sim._runner.stopwatch import HANG_SECONDS
from ttr_sim._runner.usage import Usage, take_usage

LEAK_BYTES = 128 << 20
MOVE = np.dtype(np.int16)


@dataclass
class Played:
    """What came of some jobs. `scores` and `move_counts` last until the referee plays again.

    Attributes:
        moves: The actions of all the jobs end to end, if they are kept.
        failures: In the order of their jobs.
    """

    scores: np.ndarray
    move_counts: np.ndarray
    moves: np.ndarray
    failures: list[Failure]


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
        """Play at most `MAX_JOBS`: from their seeds, or if they are `set_up`, from `states`.

        Those that suit a batch are played side by side first, and then the rest one by one.
        """
        self._load(players, jobs, set_up)
        batch = self._play_together(edition)
        moves, failures = np.empty(0, MOVE), list(batch.failures)
        if not (stop_at_failure and failures):
            moves, more = self._play_one_by_one(edition, keep_moves, stop_at_failure)
            failures += more
        move_counts = self._buffer.jobs["move_count"][: len(jobs)]
        if batch.moves and keep_moves:
            moves = _with_batch_moves(moves, move_counts, batch)
        for job, own in batch.moves.items():
            move_counts[job] = len(own)
        failures.sort(key=lambda failure: failure.job)
        return Played(self._buffer.scores[: len(jobs)], move_counts, moves, failures)

    def _load(self, players: int, jobs: np.ndarray, set_up: bool) -> None:
        """Put the jobs in the buffer, with none begun."""
        as_bytes = self._buffer.jobs[: len(jobs)].view(np.uint8)  # NumPy copies records field by field
        as_bytes[:] = jobs.view(np.uint8)
        progress = self._buffer.progress
        progress["players"] = players
        progress["job_count"] = len(jobs)
        progress["set_up"] = set_up
        progress["job"] = 0
        progress["begun"] = False

    def _play_together(self, edition: Edition) -> BatchResult:
        """Play the jobs that suit a batch, and mark those that end as done."""
        if not self._has_batched or self._buffer.progress["job_count"] < 2:
            return BatchResult()
        batch = self._player.play_together(edition)
        self._buffer.jobs["done"][list(batch.moves)] = True
        return batch

    def _play_one_by_one(
        self, edition: Edition, keep_moves: bool, stop_at_failure: bool
    ) -> tuple[np.ndarray, list[Failure]]:
        """Play the jobs that are not done. Returns their moves, if those are kept, and their failures.

        A process that dies may have been harmed in an earlier game, so its job gets a second try in a new one.
        """
        progress = self._buffer.progress
        first_states = self._save_states()
        moves = bytearray()
        failures: list[Failure] = []
        retried = NONE
        while progress["job"] < progress["job_count"]:
            fault = self._play_on(edition, track_memory=progress["job"] == retried)
            if keep_moves:
                moves += progress["moves"][: progress["move_count"]].tobytes()
            if isinstance(fault, ProcessFault) and progress["job"] != retried:
                retried = self._restart_job(first_states)
                earlier_moves = self._buffer.jobs["move_count"][:retried].sum()
                del moves[earlier_moves * MOVE.itemsize :]
            elif fault is not None:
                failures.append(self._forfeit_job(self._culprit(fault), edition))
                if stop_at_failure:
                    break
        return np.frombuffer(moves, MOVE), failures

    def _save_states(self) -> bytes:
        """Return a copy of the games that were set up, if one might have to start again."""
        progress = self._buffer.progress
        if progress["set_up"] and isinstance(self._player, Sandbox):
            return self.states[: progress["job_count"]].tobytes()
        return b""

    def _play_on(self, edition: Edition, track_memory: bool) -> Fault | None:
        """Play until the jobs are done, the buffer is full of moves, or an agent fails."""
        if self._closed:
            raise InterruptedError("the run has ended")
        self._buffer.progress["move_count"] = 0
        self._buffer.progress["tracks_memory"] = track_memory
        try:
            self._player.play(edition)
        except Fault as fault:
            return fault
        return None

    def _restart_job(self, first_states: bytes) -> int:
        """Take back all the moves of the job in progress, and return its number."""
        progress = self._buffer.progress
        job = int(progress["job"])
        progress["begun"] = False
        progress["growth"] = 0
        progress["greatest_growth"] = 0
        self._buffer.jobs["move_count"][job] = 0
        if first_states:
            self.states[job] = np.frombuffer(first_states, STATE)[job]
        return job

    def _culprit(self, fault: Fault) -> Fault:
        """Return the fault to rule on.

        If a process died twice in one game, an agent that kept growing takes the blame.
        """
        progress = self._buffer.progress
        leaked = progress["growth"] - progress["greatest_growth"]
        leaker = int(leaked.argmax())
        if isinstance(fault, ProcessFault) and leaked[leaker] > LEAK_BYTES and leaker != fault.seat:
            leak = f"it took {progress['growth'][leaker] >> 20:,} MiB more memory during the game"
            return Fault(leaker, "crash", f"{leak}, and then {fault.message}")
        if fault.seat == NONE:
            raise ChildDied(f"a worker stopped twice through no agent's fault: {fault.message}")
        return fault

    def _forfeit_job(self, fault: Fault, edition: Edition) -> Failure:
        """Score the job in progress as it stands, and move on to the next."""
        buffer, progress = self._buffer, self._buffer.progress
        failure = forfeit(
            int(progress["job"]), buffer.game(edition), fault, progress["rng"].tolist(), buffer.scores
        )
        progress["job"] += 1
        progress["begun"] = False
        return failure

    def take_timings(self) -> np.ndarray:
        """Take two rows, by entrant, since the last time: nanoseconds of thought, and the moves that they were for."""
        progress = self._buffer.progress
        timings = np.array([progress["nanoseconds"], progress["timed_moves"]])[:, : self._entrant_count]
        progress["nanoseconds"] = progress["timed_moves"] = 0
        return timings

    def take_usage(self) -> Usage:
        """Return what the agents' own counts have grown by since the last time."""
        return take_usage(self._buffer.usage[: self._entrant_count])

    def close(self) -> None:
        self._closed = True
        self._player.close()


def _with_batch_moves(moves: np.ndarray, move_counts: np.ndarray, batch: BatchResult) -> np.ndarray:
    """Return the moves of all the jobs in order, given those of the jobs that were played one by one."""
    by_job = np.split(moves, np.cumsum(move_counts)[:-1])
    return np.concatenate([batch.moves.get(job, own) for job, own in enumerate(by_job)])
