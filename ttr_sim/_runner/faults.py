"""What an agent can do wrong, and the forfeit that follows."""

import traceback
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ttr_sim._core import calls
from ttr_sim._editions import tables_of
from ttr_sim._game import Game, states_of
from ttr_sim._runner.stopwatch import OutOfTime, too_slow
from ttr_sim._support.errors import IllegalActionError
from ttr_sim.agents._internal import ProgramError, WrongAnswersError, describe_failure

OUT_OF_MEMORY = "memory"  # a cause that the sandbox looks into
NEEDS_NEW_PROCESS = ("time", OUT_OF_MEMORY)  # causes after which the agent's process is not fit to go on


class Fault(Exception):
    """What a user's agent did wrong. Its game is still as it was when the agent was called."""

    def __init__(self, seat: int, cause: str, message: str, traceback: str = "") -> None:
        super().__init__(seat, cause, message, traceback)
        self.seat = seat
        self.cause = cause
        self.message = message
        self.traceback = traceback


class Failure(NamedTuple):
    """A job that an agent lost by failing, with the game and its generator as they were when it was called."""

    job: int
    seat: int
    cause: str
    message: str
    traceback: str
    position: dict[str, Any]
    rng_state: list[int]


def fault_for(seat: int, error: BaseException, time_limit: float) -> Fault:
    """Return the fault of an agent whose call raised."""
    if isinstance(error, OutOfTime):
        return Fault(seat, "time", too_slow(time_limit), _agents_traceback(error))
    if isinstance(error, ProgramError):
        return Fault(seat, error.cause, str(error))
    if isinstance(error, WrongAnswersError):
        return Fault(seat, "illegal_action", str(error))
    cause = OUT_OF_MEMORY if isinstance(error, MemoryError) else "error"
    return Fault(seat, cause, describe_failure(error), _agents_traceback(error))


def illegal_action(seat: int, error: IllegalActionError) -> Fault:
    """Return the fault of an agent whose answer was refused."""
    return Fault(seat, "illegal_action", str(error), "".join(traceback.format_exception_only(error)))


def forfeit(job: int, game: Game, fault: Fault, rng_state: list[int], scores: np.ndarray) -> Failure:
    """Score a game as it stands into `scores[job]`, as lost by the seat at fault."""
    calls.score_forfeit(states_of(game), tables_of(game.edition), fault.seat, scores[job:])
    return Failure(job, fault.seat, fault.cause, fault.message, fault.traceback, game.position(), rng_state)


def _agents_traceback(error: BaseException) -> str:
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [
        frame for frame in report.stack if Path(frame.filename).parent != Path(__file__).parent
    ]
    return "".join(report.format())
