"""The budget that every search has, and the `mcts` bot."""

import threading
from functools import lru_cache
from numbers import Real

import numpy as np

from ttr_sim._core import layout as core
from ttr_sim._game import View, seed_from, states_of
from ttr_sim._support.errors import AgentError, whole_number
from ttr_sim.agents._compiled import Planner, require_move
from ttr_sim.agents._protocol import Agent
from ttr_sim.agents._search.records import MAX_DEPTH, MAX_WIDTH
from ttr_sim.agents._search.search import MAX_NODES, MAX_ROLLOUTS, Searcher, Settings

DEFAULT_ROLLOUTS = 800
LEAST_SECONDS, MOST_SECONDS = 0.001, 3600.0
LEAST_SEARCH = 4  # with fewer rollouts for a decision, the planner or the network makes it

# A turn's budget goes mostly to its first decision. A choice of tickets has a budget of its own, and the
# planner settles payments, where a search gains nothing.
SHARES = {core.TURN: 0.88, core.SECOND_CARD: 0.12, core.OPENING: 1.0, core.KEEPING: 1.0}


class _OwnSearchers(threading.local):
    """Each thread's searchers. A search works in its searcher's memory, so threads must not share one."""

    def __init__(self) -> None:
        self.searcher = lru_cache(maxsize=8)(Searcher)


_THREAD = _OwnSearchers()


class SearchingAgent(Agent):
    """A budget for each turn, in rollouts or in seconds."""

    _settings: Settings

    def __init__(self, rollouts: int | None, seconds: float | None, usual_rollouts: int) -> None:
        if seconds is None:
            rollouts = usual_rollouts if rollouts is None else rollouts
            rollouts = whole_number(rollouts, "rollouts", 1, MAX_ROLLOUTS, AgentError)
        elif rollouts is not None:
            raise AgentError(f"give {type(self).__name__.lower()} either rollouts or seconds, not both")
        elif (
            isinstance(seconds, bool)
            or not isinstance(seconds, Real)
            or not LEAST_SECONDS <= seconds <= MOST_SECONDS
        ):
            raise AgentError(
                f"seconds must be a number from {LEAST_SECONDS} to {MOST_SECONDS:,.0f}, not {seconds!r}"
            )
        self._rollouts, self._seconds = rollouts, seconds

    def _budget(self) -> str:
        return f"seconds={self._seconds}" if self._seconds else f"rollouts={self._rollouts}"


class Mcts(SearchingAgent):
    """Information-set Monte Carlo tree search over a few candidate moves, with planners in the rollouts.

    It sees only its view, from which it infers the rivals' tickets and styles.

    Args:
        rollouts: Games played out for each turn. The same seed then gives the same moves.
        seconds: Time for each turn, in place of `rollouts`. This is not repeatable.
        width: How many moves it weighs.
        depth: How many of its own turns the tree spans.
    """

    def __init__(
        self,
        rollouts: int | None = None,
        seconds: float | None = None,
        width: int = Settings.width,
        depth: int = Settings.depth,
    ) -> None:
        super().__init__(rollouts, seconds, DEFAULT_ROLLOUTS)
        self._settings = Settings(
            width=whole_number(width, "width", 2, MAX_WIDTH, AgentError),
            depth=whole_number(depth, "depth", 1, MAX_DEPTH, AgentError),
        )

    def act(self, view: View, rng: np.random.Generator) -> int:
        require_move(view)
        legal = view.legal_actions()
        if len(legal) == 1:
            return legal[0]
        seed = seed_from(rng)
        share = SHARES.get(int(states_of(view)["phase"][0]), 0.0)
        searcher = _THREAD.searcher(view.edition, self._settings, self._rollouts or MAX_NODES)
        if self._seconds and share:
            return searcher.best_action(view, seed, seconds=share * self._seconds)
        rollouts = int(share * (self._rollouts or 0))
        if rollouts < LEAST_SEARCH:
            return Planner().act(view, rng)
        return searcher.best_action(view, seed, rollouts)

    def __repr__(self) -> str:
        return f"mcts:{self._budget()}"
