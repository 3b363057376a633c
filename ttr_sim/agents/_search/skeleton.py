"""What every search does: it proposes candidates, and tries each living one in the same sampled worlds.

An evaluator supplies the three kernels that differ. Each evaluator has entries of its own, so that only the one in use
is compiled.
"""

import math
from collections.abc import Callable
from typing import Annotated, Any, TypeAlias

from ttr_sim._core.kernels import derive, margin_of, score_game
from ttr_sim._core.layout import SCORE, STATE, Rules, RulesArray, State
from ttr_sim._jit import copy_record, entry, inline, kernel, layout, local, record_of
from ttr_sim._support.constants import MAX_SEATS
from ttr_sim.agents._beliefs.records import Beliefs, BeliefState
from ttr_sim.agents._network.records import SURVEY
from ttr_sim.agents._planner.records import PLAN
from ttr_sim.agents._search.estimates import WORLD_VALUES, record_world, update_estimates
from ttr_sim.agents._search.records import MAX_WIDTH, Nodes, Search, Searches

# A sampled game, and what each seat has worked out about it.
WORLD = layout(("game", STATE), ("plans", PLAN, MAX_SEATS), ("surveys", SURVEY, MAX_SEATS), ("seed", "i8"))
World: TypeAlias = Annotated[Any, record_of(WORLD)]


@inline
def outcome(game: State, rules: Rules, seat: int) -> tuple[float, float]:
    """Return a seat's lead over its best rival, and its share of the win."""
    score = local(SCORE)
    score_game(game, rules, score)
    return float(margin_of(score, game.players, seat)), score.win[seat]


@inline
def value_of(search: Search, margin: float, win: float) -> float:
    """Return the margin, flattened where it is decisive, and a bonus to win."""
    settings = search.settings
    flattened = settings.saturation * math.tanh(margin * settings.margin_unit / settings.saturation)
    return flattened + settings.win_bonus * win


@inline
def note_outcome_of(search: Search, place: int, margin: float, win: float) -> float:
    """Add one world's outcome to a candidate's sums, and return its value."""
    candidate = search.candidates[place]
    candidate.margin += margin
    candidate.margin_squared += margin**2
    candidate.win += win
    candidate.win_squared += win**2
    return value_of(search, margin, win)


@inline
def world_seed(search: Search, later: int, place: int) -> int:
    """Return the seed of a world so many after the search's next, for its candidate in some place if they are not
    shared.
    """
    return derive(search.seed, (search.worlds + later) * MAX_WIDTH + place)


def search_entries(
    begin: Callable[..., None], set_world: Callable[..., None], try_candidate: Callable[..., float]
) -> tuple[Any, Any]:
    """Return the entries that begin a search and carry it on."""

    @kernel
    def search_world(rules: Rules, belief: BeliefState, search: Search, nodes: Nodes) -> None:
        """Try each living candidate in the same world."""
        world = local(WORLD)
        values = local(WORLD_VALUES)
        played = 0
        for place in range(search.count):
            if search.candidates[place].alive:
                if played == 0 or not search.settings.shared_worlds:
                    seed = world_seed(search, 0, played)
                    set_world(rules, belief, search, seed, world)
                values.of_candidate[place] = try_candidate(world, rules, search, nodes, place)
                played += 1
        record_world(search, values)
        update_estimates(search)

    @entry
    def begin_search(
        rules: RulesArray, beliefs: Beliefs, searches: Searches, nodes: Nodes, seed: int
    ) -> None:
        search = searches[0]
        search.seed = seed
        search.worlds = search.rollouts = search.node_count = 0
        search.noise_sum = search.noise_count = 0.0
        begin(rules[0], beliefs[0], search, nodes)
        for place in range(search.count):
            copy_record(search.candidates[place].estimate, search.candidates[place].prior)

    @entry
    def search_worlds(
        rules: RulesArray, beliefs: Beliefs, searches: Searches, nodes: Nodes, worlds: int, budget: int
    ) -> bool:
        """Search so many more worlds. False once another could take the rollouts so far past a budget."""
        search = searches[0]
        living = 0
        for place in range(search.count):
            living += search.candidates[place].alive
        for _ in range(worlds):
            may_fork = search.settings.depth > 1 and search.worlds + 1 >= search.settings.widen_after
            if search.rollouts + living * (1 + may_fork) > budget:
                return False
            search_world(rules[0], beliefs[0], search, nodes)
        return True

    return begin_search, search_worlds
