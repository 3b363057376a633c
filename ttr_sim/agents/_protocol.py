"""What an agent is."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from ttr_sim._editions import Edition, actions_of
from ttr_sim._game import View, Views, states_of
from ttr_sim._support.errors import IllegalActionError, shown

_ONLY_ROW = np.zeros(1, np.int64)


def acting_method(agent: Any) -> Any:
    """Return an agent's `act`, or else its `act_batch`, or None."""
    return getattr(agent, "act", None) or getattr(agent, "act_batch", None)


def is_batched(agent: Any) -> bool:
    return callable(getattr(agent, "act_batch", None))


class WrongAnswersError(IllegalActionError):
    """`act_batch` has returned, so no line of the agent's is to blame."""


def checked_actions(answer: Any, count: int, edition: Edition) -> np.ndarray:
    """Return what `act_batch` returned, as numbers. They may yet be illegal."""
    answer = answer.tolist() if hasattr(answer, "detach") else answer  # a tensor, on any device
    if isinstance(answer, list | tuple) and any(isinstance(each, str) for each in answer):
        answer = list(map(actions_of(edition).number, answer))
    try:
        actions = np.asarray(answer)
    except (ValueError, TypeError, RuntimeError):  # ragged, or no array at all
        actions = np.asarray(None)
    if actions.shape != (count,) or actions.dtype.kind not in "iu":
        found = f"{actions.dtype} of shape {actions.shape}" if actions.dtype != object else shown(answer)
        raise WrongAnswersError(
            f"act_batch must return a whole number or a text for each view, so shape ({count},), not {found}"
        )
    return actions.astype(np.int64)


def act_alone(agent: Any, view: View, rng: np.random.Generator) -> int:
    """Return a batched agent's action, from a batch of one."""
    views = Views(states_of(view), _ONLY_ROW, view.edition)
    return int(checked_actions(agent.act_batch(views, [rng]), 1, view.edition)[0])


class Agent(ABC):
    """A player. Subclassing is optional: any object with `act` will do, and `reset` may be left out.

    If it has a method `finish(view, result)`, that is called when a game ends, unless by a forfeit. A method
    `act_batch(views, rngs)`, beside `act` or in its place, is asked for an action in many games at once.
    """

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if hasattr(cls, "act_batch") and cls.act is Agent.act:
            cls.act = act_alone  # type: ignore[method-assign,assignment]

    def reset(self) -> None:  # noqa: B027
        """Get ready for a game. It is called before each."""

    @abstractmethod
    def act(self, view: View, rng: np.random.Generator) -> int | str:
        """Return one of `view.legal_actions()`, or its text. Take all randomness from `rng`."""
