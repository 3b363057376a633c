"""Asks a teacher what it would have played."""

from contextlib import nullcontext
from functools import partial
from typing import Any

import numpy as np

from ttr_sim._editions import actions_of
from ttr_sim._game import Views
from ttr_sim._runner import call_agent
from ttr_sim._support.errors import AgentError, IllegalActionError
from ttr_sim._training.playing import SHARED_AGENTS
from ttr_sim.agents._internal import checked_actions, checked_evaluation, is_batched, is_first_policy


def teachers_probabilities(teacher: Any, views: Views, rng: np.random.Generator) -> np.ndarray:
    """Find its probability of every action in some of one seat's views of one game, in the order of play.

    A teacher that can neither `improve` nor `evaluate` gives all its weight to its move.
    """
    try:
        if hasattr(teacher, "improve"):
            with SHARED_AGENTS if is_batched(teacher) else nullcontext():
                return teacher.improve(views, rng)[0]
        if hasattr(teacher, "evaluate") and not is_first_policy(teacher):
            with SHARED_AGENTS:
                return checked_evaluation(teacher.evaluate(views), views.action_mask())[0]
        actions = _moves_of(teacher, views, rng)
        for view, action in zip(views, actions, strict=True):
            view.sample(rng).step(action)  # which says why it is illegal
    except IllegalActionError as error:
        raise AgentError(f"the teacher {teacher!r} broke a rule: {error}") from None
    return np.arange(views.edition.action_count) == actions[:, None]


def _moves_of(teacher: Any, views: Views, rng: np.random.Generator) -> np.ndarray:
    call = partial(call_agent, teacher)
    if is_batched(teacher):
        with SHARED_AGENTS:
            call("reset")
            return checked_actions(call("act_batch", views, rng.spawn(len(views))), len(views), views.edition)
    call("reset")
    return np.array([actions_of(views.edition).number(call("act", view, rng)) for view in views])
