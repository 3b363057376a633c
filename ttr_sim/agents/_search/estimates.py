"""What the candidates are worth, by Bayes' rule from their priors and their rollouts.

A rollout's value is the sum of its world's luck, its move's worth and noise. The living candidates have had
the same worlds, so the luck drops out when they are compared.
"""

import math
from typing import Annotated, Any, TypeAlias

from ttr_sim._jit import clear_record, copy_record, entry, inline, kernel, layout, record_of
from ttr_sim._jit.bits import members
from ttr_sim.agents._search.records import MAX_WIDTH, Search, Searches

USUAL_NOISE_COUNT = 4.0  # the guess at the noise counts as so many rollouts
LONGEST_PULL = 2.0  # in standard errors

WORLD_VALUES = layout(("of_candidate", "f8", MAX_WIDTH))
WorldValues: TypeAlias = Annotated[Any, record_of(WORLD_VALUES)]


@inline
def noise_variance(search: Search) -> float:
    return (search.noise_sum + USUAL_NOISE_COUNT * search.settings.usual_noise**2) / (
        search.noise_count + USUAL_NOISE_COUNT
    )


@inline
def combined(mean: float, spread: float, seen: float, variance: float) -> tuple[float, float]:
    """Return a normal prior after one observation with a known variance.

    In a position unlike those it was fitted to, a prior can be sure and wrong, so its pull is limited.
    """
    trust, reach = spread**2 / (spread**2 + variance), LONGEST_PULL * math.sqrt(variance)
    pull = max(-reach, min((1.0 - trust) * (mean - seen), reach))
    return seen + pull, spread * math.sqrt(1.0 - trust)


@kernel
def record_world(search: Search, values: WorldValues) -> None:
    """Add a world's values. From one world to the next, only noise changes the gaps between candidates."""
    living, total, squares = 0, 0.0, 0.0
    for place in range(search.count):
        candidate = search.candidates[place]
        value = values.of_candidate[place]
        if candidate.alive:
            change = value - candidate.latest
            living, total, squares = living + 1, total + change, squares + change**2
            candidate.latest = value
            candidate.value += value
    if search.worlds > 0:
        search.noise_sum += max(0.0, squares - total**2 / living) / 2
        search.noise_count += living - 1
    search.worlds += 1


@kernel
def update_estimates(search: Search) -> None:
    """Update each living candidate's estimate.

    The luck is the candidates' average surprise, in which the surest priors count most.
    """
    variance = noise_variance(search) / search.worlds
    luck, weight = 0.0, 0.0
    for place in range(search.count):
        candidate = search.candidates[place]
        if candidate.alive:
            precision = 1.0 / (candidate.prior.spread**2 + variance)
            luck += precision * (candidate.value / search.worlds - candidate.prior.mean)
            weight += precision
    for place in range(search.count):
        candidate = search.candidates[place]
        if candidate.alive:
            prior, estimate = candidate.prior, candidate.estimate
            seen = candidate.value / search.worlds - luck / weight
            estimate.mean, estimate.spread = combined(prior.mean, prior.spread, seen, variance)


@inline
def merit(search: Search, place: int, optimism: float) -> float:
    estimate = search.candidates[place].estimate
    return estimate.mean + optimism * estimate.spread


@entry
def keep_best(searches: Searches, count: int, optimism: float) -> int:
    """Drop all but so many of the living candidates, keeping the earlier of equals. Returns the best one's action."""
    search = searches[0]
    dropped = best = 0
    for place in range(search.count):
        ahead = 0
        for other in range(search.count):
            lead = merit(search, other, optimism) - merit(search, place, optimism)
            ahead += search.candidates[other].alive and (lead > 0 or (lead == 0 and other < place))
        dropped |= (ahead >= count) << place
        best = place if ahead == 0 and search.candidates[place].alive else best
    for place in members(dropped, 0):
        search.candidates[place].alive = False
    return search.candidates[best].action


@inline
def enter_candidate(search: Search, first_place: int, action: int, mean: float, spread: float) -> None:
    """Keep the candidates from a place on in order of promise."""
    candidates, place = search.candidates, search.count
    width, optimism = search.settings.width, search.settings.optimism
    search.count = min(width, place + 1)
    while place > first_place:
        ahead = candidates[place - 1]
        if ahead.prior.mean + optimism * ahead.prior.spread >= mean + optimism * spread:
            break
        if place < width:
            copy_record(candidates[place], ahead)
        place -= 1
    if place < width:
        candidate = candidates[place]
        clear_record(candidate)
        candidate.action = action
        candidate.alive = True
        candidate.prior.mean, candidate.prior.spread = mean, spread
