"""The reward, and generalised advantage estimation (Schulman et al., 2016) for games of several seats.

A network estimates a seat's final margin, and perhaps its final score, from that seat's view. Its score less its
rivals' latest is a second estimate of the margin, with insight into their hands: it rewards a claim that spoils a
ticket as soon as the rival has looked. It also rewards merely showing one's strength, so the two are blended.
"""

import math
from typing import Annotated, Any, TypeAlias

import numpy as np

from ttr_sim._jit import Ints, array_of, entry, inline, layout, local, record_of
from ttr_sim._support.constants import MAX_SEATS
from ttr_sim._training.batch import Arrays
from ttr_sim._training.settings import TrainingSettings
from ttr_sim.agents._internal import lead_of

WIN_SHARPNESS = 3.0  # a lead of a third of a unit is most of a win

# Scores and margins are in the edition's unit. The estimates at a payment are learnt, but not relied on.
_TARGETS = ("advantage", "margin_target", "score_target")
STEP = layout(("seat", "i8"), ("paying", "?"), *[(name, "f4") for name in ("margin", "score", *_TARGETS)])
ENDING = layout(("players", "i8"), ("margins", "f8", MAX_SEATS), ("scores", "f8", MAX_SEATS))
BY_SEAT = layout(*[(name, "f8", MAX_SEATS) for name in ("values", "margins", "scores")])
Steps: TypeAlias = Annotated[Any, array_of(STEP)]
Endings: TypeAlias = Annotated[Any, array_of(ENDING)]
BySeat: TypeAlias = Annotated[Any, record_of(BY_SEAT)]


@inline
def reward_of(seats: BySeat, players: int, seat: int, win_weight: float, insight: float) -> float:
    """Blend winning with the lead, which is far less noisy. Of estimates, it gives a position's value."""
    lead = seats.margins[seat]
    lead += insight * (lead_of(seats.scores, players, seat) - lead)
    return (1 - win_weight) * lead + win_weight * math.tanh(WIN_SHARPNESS * lead)


@entry
def estimate(
    steps: Steps, bounds: Ints, endings: Endings, gae_lambda: float, win_weight: float, insight: float
) -> None:
    """Fill in the targets, undiscounted. A game's steps lie between two `bounds`, in the order of play."""
    seats = local(BY_SEAT)
    for game in range(len(endings)):
        first, end, players = bounds[game], bounds[game + 1], endings[game].players
        for seat in range(players):
            seats.scores[seat] = steps[first].score if first < end else 0.0
            seats.margins[seat] = 0.0
        for place in range(first, end):
            step = steps[place]
            if not step.paying:
                seats.scores[step.seat] = step.score
                seats.margins[step.seat] = step.margin
            step.advantage = -reward_of(seats, players, step.seat, win_weight, insight)

        for seat in range(players):
            seats.scores[seat] = endings[game].scores[seat]
            seats.margins[seat] = endings[game].margins[seat]
        for seat in range(players):
            seats.values[seat] = reward_of(seats, players, seat, win_weight, insight)
        for place in range(end - 1, first - 1, -1):  # `seats` now holds each seat's lambda-returns
            step = steps[place]
            seat = step.seat
            step.advantage += seats.values[seat]
            step.margin_target = seats.margins[seat]
            step.score_target = seats.scores[seat]
            if not step.paying:
                seats.values[seat] -= (1 - gae_lambda) * step.advantage
                seats.margins[seat] += (1 - gae_lambda) * (step.margin - seats.margins[seat])
                seats.scores[seat] += (1 - gae_lambda) * (step.score - seats.scores[seat])


def targets_for(notes: Arrays, endings: np.ndarray, settings: TrainingSettings) -> Arrays:
    """Work out the advantage and the targets of each decision of some finished games."""
    order = np.argsort(notes["table"], kind="stable")
    steps = np.zeros(len(order), STEP)
    for name in ("seat", "paying", "margin", "score"):
        steps[name] = notes[name][order]
    bounds = np.searchsorted(notes["table"][order], np.arange(len(endings) + 1))
    estimate(steps, bounds, endings, settings.gae_lambda, settings.win_weight, settings.insight)
    return {name: steps[name][np.argsort(order)] for name in _TARGETS}
