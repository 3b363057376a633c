"""The searches over a network: `Search` for any evaluator, and `champion`, which is the same in compiled code."""

import os
import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from ttr_sim._core.layout import KEEPING, OVER, TURN
from ttr_sim._game import Game, Games, View, Views, seed_from, states_of
from ttr_sim._support.errors import AgentError, InputError, shown
from ttr_sim.agents._compiled import require_move
from ttr_sim.agents._evaluators import checked_evaluation, states_to_evaluate
from ttr_sim.agents._policy import Policy
from ttr_sim.agents._search.agent import LEAST_SEARCH, SearchingAgent
from ttr_sim.agents._search.by_function import Evaluate, play_together
from ttr_sim.agents._search.correction import margin_correction
from ttr_sim.agents._search.search import UNLIMITED, NetworkSettings, Searcher

USUAL_ROLLOUTS = 110
# Once a seat is down to the first share of its trains, the budget rises evenly, to so many times as much at the second.
LATE, LATEST, LATE_FACTOR = 0.5, 0.25, 3.0
SEARCHES_TOGETHER = 32


def share_of_budget(view: View) -> float:
    """Find how many times the usual budget a decision gets.

    A search gains by cutting routes off and in the race for the longest path. So it gets nothing while the board is
    empty, nor for a second card or a payment, and most near the end, where rollouts are short and end in true scores.
    """
    state = states_of(view)[0]
    to_come = state["trains"][: view.players].min() / view.edition.rules["trains"]
    if state["phase"] not in (TURN, KEEPING) or not state["route_count"].any():
        return 0.0
    return float(np.interp(to_come, (LATEST, LATE), (LATE_FACTOR, 1.0)))


class NetworkSearch(SearchingAgent):
    """What `Search` and `champion` share. They differ only in how the rollouts are played."""

    _settings: NetworkSettings
    _evaluate: Evaluate

    def _play(self, budgets: dict[Searcher, int]) -> None:
        """Carry on some searches of one table, each up to so many rollouts since it began."""
        play_together(self._evaluate, budgets)

    def _priors(self, views: Sequence[View]) -> tuple[np.ndarray, np.ndarray]:
        """Ask the evaluator about some views. It gets a world of each, so it has every method of `Games`."""
        worlds = Games.from_games([view.sample(0) for view in views])  # type: ignore[arg-type]
        mask = worlds.action_mask()
        return checked_evaluation(self._evaluate(worlds), mask)

    def improve(self, views: View | Views | Game | Games, rng: Any) -> tuple[np.ndarray, np.ndarray]:
        """Search, and return better probabilities for every action, and the margin that each is expected to end with.

        The likeliest action is the one that `act` takes. A legal action that was not searched gets the lowest margin of
        those that were, and an illegal one gets 0. A decision that is not searched keeps the evaluator's figures.

        Args:
            views: For one view or game, both arrays have the shape (actions,), and for a batch (games, actions).
                Only what the mover can see is used.
            rng: A NumPy generator, or for a batch one for each view.
        """
        states, edition = states_to_evaluate(views), views.edition
        rngs = rng if isinstance(rng, Sequence) else [rng] * len(states)
        if len(rngs) != len(states):
            raise InputError(
                f"improve takes one generator, or one for each of the {len(states)} views, not {len(rngs)}"
            )
        probabilities, margins = np.zeros((2, len(states), edition.action_count), np.float32)
        playing = np.flatnonzero(states["phase"] != OVER).tolist()
        for start in range(0, len(playing), SEARCHES_TOGETHER):
            rows = playing[start : start + SEARCHES_TOGETHER]
            seen = [View(states, row, edition, int(states["seat"][row])) for row in rows]
            probabilities[rows], margins[rows] = self._improve(seen, [rngs[row] for row in rows])
        return (probabilities[0], margins[0]) if isinstance(views, View | Game) else (probabilities, margins)

    def _improve(self, views: list[View], rngs: list[np.random.Generator]) -> tuple[np.ndarray, np.ndarray]:
        probabilities, values = self._priors(views)
        masks = np.array([view.action_mask() for view in views])
        margins, searchers, budgets = masks * values[:, None], {}, {}
        for row, view in enumerate(views):
            share = share_of_budget(view) * (masks[row].sum() > 1)
            rollouts = UNLIMITED if self._seconds and share else int(share * (self._rollouts or 0))
            if rollouts >= LEAST_SEARCH:
                searcher = searchers[row] = Searcher(view.edition, self._settings, 0)
                searcher.begin(view, seed_from(rngs[row]), rollouts, probabilities[row])
                budgets[searcher] = share * self._seconds if self._seconds else rollouts
        self._halve(budgets)
        for row, searcher in searchers.items():
            probabilities[row], margins[row] = searcher.improved()
            margins[row] += masks[row] * margin_correction(views[row])
        return probabilities, margins

    def _halve(self, budgets: dict[Searcher, Any]) -> None:
        """Take the searches through their rounds of halving together."""
        rounds = {searcher: searcher.halvings() for searcher in budgets}
        while stages := {searcher: stage for searcher in rounds if (stage := next(rounds[searcher], None))}:
            self._play({each: budgets[each] * done // total for each, (done, total) in stages.items()})

    def act(self, view: View, rng: np.random.Generator) -> int:
        require_move(view)
        return int(self.improve(view, rng)[0].argmax())


class Search(NetworkSearch):
    """The search of `champion`, over any evaluator. It asks about many sampled worlds (determinizations) at once.

    Args:
        evaluate: A function from a `Games` to the probability of each action, of shape (games, actions), and each
            mover's expected final margin in points, of shape (games,). `policy.evaluate` is one.
        rollouts: Play-outs for a turn in the middle of a game. The same seed gives the same moves.
    """

    def __init__(self, evaluate: Evaluate, rollouts: int | None = None) -> None:
        if not callable(evaluate):
            raise AgentError(f"Search takes a function such as agent.evaluate, not {shown(evaluate)}")
        super().__init__(rollouts, None, USUAL_ROLLOUTS)
        self._evaluate, self._settings = evaluate, NetworkSettings()
        owner = getattr(evaluate, "__self__", evaluate)
        self.__module__ = owner.__module__  # a league sends that along, if its workers cannot import it

    def act_batch(self, views: Views, rngs: Sequence[np.random.Generator]) -> np.ndarray:
        return self.improve(views, rngs)[0].argmax(axis=1)

    def __repr__(self) -> str:
        return f"<Search with {self._budget()}>"


class Champion(NetworkSearch):
    """A search over sampled worlds, in which the network of `policy` proposes moves, plays on and judges.

    Args:
        rollouts: Play-outs for a turn in the middle of a game. The same seed then gives the same moves.
        seconds: Time for such a turn, in place of `rollouts`. This is not repeatable.
        path: A checkpoint of `python -m ttr_sim.train`, in place of the shipped weights.
    """

    def __init__(
        self,
        rollouts: int | None = None,
        seconds: float | None = None,
        path: str | os.PathLike[str] | None = None,
    ) -> None:
        super().__init__(rollouts, seconds, USUAL_ROLLOUTS)
        policy = Policy(path)
        self._evaluate, self._path = policy.evaluate, path
        self._settings = NetworkSettings(weights=None if path is None else policy._network())

    def _play(self, budgets: dict[Searcher, int]) -> None:
        for searcher, budget in budgets.items():
            searcher.play(budget)

    def _halve(self, budgets: dict[Searcher, Any]) -> None:
        if not self._seconds:
            return super()._halve(budgets)
        for searcher, seconds in budgets.items():
            start = time.monotonic()
            for done, total in searcher.halvings():
                searcher.play(UNLIMITED, start + seconds * done / total)

    def __repr__(self) -> str:
        return f"champion:{self._budget()}" + ("" if self._path is None else f",path={self._path}")
