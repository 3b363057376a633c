"""What an evaluator is: a function from some games to each mover's probabilities and expected margin."""

from typing import Any

import numpy as np

from ttr_sim._game import Game, Games, View, Views, states_of
from ttr_sim._support.errors import AgentError, InputError, shown
from ttr_sim.agents._compiled import require_move

STRAY_PROBABILITY = 1e-4  # so much on illegal actions is put down to rounding


def states_to_evaluate(games: Any) -> np.ndarray:
    """Check what `evaluate` was given, and return its `STATE` records."""
    if not isinstance(games, Games | Views | Game | View):
        raise InputError(f"evaluate takes a Games, Views, a Game or a View, not {shown(games)}")
    if isinstance(games, View):
        require_move(games)
    return states_of(games)


def checked_evaluation(answer: Any, mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Check what an evaluator returned for games with this action mask. Each row is made to sum to 1."""
    wanted = (
        f"an evaluator must return probabilities of shape {mask.shape} and margins of shape {mask.shape[:1]}"
    )
    try:
        parts = [
            np.asarray(each.detach().cpu() if hasattr(each, "detach") else each, np.float32)
            for each in answer
        ]
    except (TypeError, ValueError):
        raise AgentError(f"{wanted}, not {shown(answer)}") from None
    if [part.shape for part in parts] != [mask.shape, mask.shape[:1]]:
        raise AgentError(f"{wanted}, not {' and '.join(str(part.shape) for part in parts[:3])}")
    probabilities, margins = parts
    for name, array in (("probability", probabilities), ("margin", margins)):
        if not np.isfinite(array).all():
            raise AgentError(f"an evaluator returned a {name} that is NaN or infinite")
    if probabilities.min(initial=0) < 0:
        raise AgentError("an evaluator returned a probability below 0; apply a softmax to logits")
    legal = probabilities * mask
    totals = legal.sum(axis=1, keepdims=True)
    if (probabilities - legal).sum(axis=1).max(initial=0) > STRAY_PROBABILITY:
        raise AgentError(
            "an evaluator put weight on illegal actions; set it to 0 where action_mask() is False"
        )
    if (totals[mask.any(axis=1)] == 0).any():
        raise AgentError("an evaluator gave every legal action of a game a probability of 0")
    return legal / np.where(totals > 0, totals, 1), margins
