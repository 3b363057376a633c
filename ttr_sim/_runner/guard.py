"""Calling a worker's agents under guard: each call is timed and counted, and what goes wrong becomes a `Fault`."""

import gc
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ttr_sim._core.layout import NONE
from ttr_sim._editions import Edition, actions_of
from ttr_sim._jit import NANOSECONDS
from ttr_sim._runner.entrants import Entrant
from ttr_sim._runner.examining import first_agent
from ttr_sim._runner.faults import Fault, fault_for, illegal_action
from ttr_sim._runner.jobs import JobBuffer
from ttr_sim._runner.stopwatch import HANG_SECONDS, Stopwatch, too_slow
from ttr_sim._runner.table import call_agent
from ttr_sim._runner.usage import add_growth, has_usage, read_usage
from ttr_sim._support.errors import IllegalActionError
from ttr_sim.agents._internal import WrongAnswersError, checked_actions

UNREADABLE = -1  # in place of an answer that is no action


class Guard:
    """Builds a worker's agents, and is the only way into their code. Built-in bots are timed, but have no limit."""

    def __init__(self, entrants: Sequence[Entrant], buffer: JobBuffer, time_limit: float) -> None:
        self._entrants = entrants
        self._buffer = buffer
        self._time_limit = time_limit
        self.agents = list(map(first_agent, entrants))
        self._has_usage = list(map(has_usage, self.agents))
        self.stopwatch = Stopwatch(buffer)

    def is_trusted(self, entrant: int) -> bool:
        return self._entrants[entrant].built_in is not None

    def call(
        self,
        entrant: int,
        seat: int,
        name: str,
        *arguments: Any,
        moves: int = 0,
        read: Callable[[Any], Any] = lambda answer: answer,
    ) -> Any:
        """Call an agent's method.

        Args:
            moves: How many it is asked for. Several have the time of all together, up to a minute.
            read: Applied to the answer, under the same guard, since reading it may run the agent's code.

        Raises:
            Fault: If a user's agent raises or is late.
        """
        trusted, fields = self.is_trusted(entrant), self._buffer.fields
        limit = max(self._time_limit, min(moves * self._time_limit, HANG_SECONDS))
        fields["timed_moves"][0, entrant] += moves
        try:
            try:
                self.stopwatch.start(NONE if trusted else seat, limit)
                answer = read(self._call_counting(entrant, name, arguments))
            finally:
                seconds = self.stopwatch.stop()
                fields["nanoseconds"][0, entrant] += int(seconds * NANOSECONDS)
        except BaseException as error:
            if trusted:
                raise
            raise fault_for(seat, error, limit) from None
        if seconds > limit and not trusted:
            raise Fault(seat, "time", too_slow(limit))
        return answer

    def _call_counting(self, entrant: int, name: str, arguments: Sequence[Any]) -> Any:
        """Call an agent, and add what it used to the buffer, where that outlasts both the agent and its process."""
        agent = self.agents[entrant]
        if not self._has_usage[entrant]:
            return call_agent(agent, name, *arguments)
        before = read_usage(agent)
        try:
            return call_agent(agent, name, *arguments)
        finally:
            add_growth(self._buffer.usage[entrant], before, read_usage(agent))

    def rebuild(self, entrant: int) -> None:
        """Replace an agent that was cut off in the middle of a call. The old one lets go of its things first."""
        self.agents[entrant] = None
        gc.collect(1)
        self.agents[entrant] = self._entrants[entrant].build()


def read_action(answer: Any, seat: int, edition: Edition) -> int | Fault:
    """Return an answer as an action's number, which may yet be illegal, or else the fault that it is."""
    try:
        return actions_of(edition).number(answer)
    except IllegalActionError as error:
        return illegal_action(seat, error)


def read_actions(answer: Any, seats: np.ndarray, edition: Edition) -> tuple[np.ndarray, dict[int, Fault]]:
    """Return what `act_batch` returned, as numbers, and by place the fault of each item of a list that is no action.

    Raises:
        WrongAnswersError: If it is not an answer for each of the seats.
    """
    if not isinstance(answer, list | tuple):
        return checked_actions(answer, len(seats), edition), {}
    if len(answer) != len(seats):
        raise WrongAnswersError(
            f"act_batch must return an action for each view, so {len(seats)}, not {len(answer)}"
        )
    items = [read_action(item, seat, edition) for item, seat in zip(answer, seats.tolist(), strict=True)]
    faults = {place: item for place, item in enumerate(items) if isinstance(item, Fault)}
    return np.array([UNREADABLE if isinstance(item, Fault) else item for item in items], np.int64), faults
