"""Hints: what `champion` would do in a seat's place. It is given that seat's view and nothing else."""

from typing import Any

import numpy as np

from ttr_sim import agents
from ttr_sim._game import View
from ttr_sim._viewer.words import move_words

HINTS = 3
ROLLOUTS, PAYMENT_ROLLOUTS = 2400, 300
PAID_FOR = ("claim ", "station ")


def payment_for(view: View, action: str, seed: int) -> str | None:
    """Choose how to pay for a route or a station. Any other action has no payment."""
    if not action.startswith(PAID_FOR):
        return None
    world = view.sample(np.random.default_rng(seed))
    world.step(action)
    first, *others = world.legal_actions()
    if not others:
        return world.describe(first)
    return agents.advise(world, rollouts=PAYMENT_ROLLOUTS, seed=seed).moves[0].text


def hints_for(view: View, seed: int) -> list[dict[str, Any]]:
    """List the adviser's best few moves, best first. Sorting them by their figures would flatter the first."""
    hints = []
    for move in agents.advise(view, rollouts=ROLLOUTS, seed=seed).moves[:HINTS]:
        payment = payment_for(view, move.text, seed)
        hint = {"action": move.text, "payment": payment, "words": move_words(view, move.text, payment)}
        figures = {"wins": round(100 * move.win_chance), "error": int(np.ceil(100 * move.win_error))}
        hints.append(hint | figures | {"lead": round(move.margin, 1)})
    return hints
