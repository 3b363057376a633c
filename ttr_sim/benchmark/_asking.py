"""Asking an agent about single decisions through the runner, which has the workers and rules on forfeits.

The runner plays whole games. So each decision is the start of a game, which is then finished without the agent.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ttr_sim._editions import Edition
from ttr_sim._game import Game, Games, View, Views, deal_seeds, states_of, view_of
from ttr_sim._runner import JOB, MAX_SET_UP, Entrant, Referee, call_agent, enter
from ttr_sim.agents._internal import is_batched

FINISHER = "greedy"  # in the other seat


class Question(NamedTuple):
    """A decision of the suite. `seed` decides the agent's random stream."""

    table: str
    number: int
    position: dict[str, Any]
    seed: int


class _OnlyQuestions:
    """Hands an agent the views that are questions, and plays any legal move in the others."""

    def __init__(self, agent: Any, keys: frozenset[bytes]) -> None:
        self._agent, self._keys = agent, keys

    def reset(self) -> None:
        call_agent(self._agent, "reset")

    def usage(self) -> Any:
        return call_agent(self._agent, "usage")

    def act(self, view: View, rng: np.random.Generator) -> Any:
        return (
            call_agent(self._agent, "act", view, rng) if view.key() in self._keys else view.legal_actions()[0]
        )


class _OnlyQuestionsBatched(_OnlyQuestions):
    def act_batch(self, views: Views, rngs: Sequence[np.random.Generator]) -> Any:
        """Answer a batch. Every game starts with its question, so a batch is all questions or has none."""
        if views[0].key() in self._keys:
            return call_agent(self._agent, "act_batch", views, rngs)
        return views.action_mask().argmax(axis=1)


def _wrapped(keys: frozenset[bytes], agent: Any) -> _OnlyQuestions:
    return (_OnlyQuestionsBatched if is_batched(agent) else _OnlyQuestions)(agent, keys)


@dataclass(frozen=True)
class Questionnaire:
    """The runner's workload. An answer has the agent's `move`, and the `forfeit` if there was one."""

    edition: Edition
    questions: Sequence[Question]
    kernels = ()

    def entrants(self, examined: Entrant) -> list[Entrant]:
        """Return the agent and the finisher. A kernel is quick enough to finish its games itself."""
        if not examined.compiled:
            keys = frozenset(view_of(question.position).key() for question in self.questions)
            examined = replace(examined, wrap=partial(_wrapped, keys), has_kernel=False)
        return [examined, *enter([FINISHER])]

    def lineups(self, start: int, stop: int) -> np.ndarray:
        seats = np.array([question.position["seat"] for question in self.questions[start:stop]])
        return np.column_stack([seats, 1 - seats])

    def play(self, referee: Referee, start: int, stop: int) -> list[dict[str, Any]]:
        parts = range(start, stop, MAX_SET_UP)
        return [
            answer for first in parts for answer in self._ask(referee, first, min(first + MAX_SET_UP, stop))
        ]

    def _ask(self, referee: Referee, start: int, stop: int) -> list[dict[str, Any]]:
        questions = self.questions[start:stop]
        games = Games.from_games(Game.from_position(question.position) for question in questions)
        referee.states[: len(games)] = states_of(games)
        jobs = np.zeros(len(games), JOB)
        jobs["key"] = deal_seeds(0, [question.seed for question in questions])
        jobs["lineup"][:, : games.players] = self.lineups(start, stop)
        played = referee.play(self.edition, games.players, jobs, set_up=True, keep_moves=True)
        moves = np.split(played.moves, np.cumsum(played.move_counts)[:-1])
        answers: list[dict[str, Any]] = [{"move": str(each[0]) if len(each) else ""} for each in moves]
        for failure in played.failures:
            answers[failure.job] = {
                "move": "",
                "forfeit": {"cause": failure.cause, "message": failure.message},
            }
        return answers
