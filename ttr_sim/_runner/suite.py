"""The checks that every agent should pass, built in or not.

    assert not [finding for finding in run_suite("planner", edition("europe"), players=3) if finding.problem]

The agent first plays some games against built-in bots. Each further check has it play them again in another
way, and compares its moves. An agent with a time budget, such as `mcts:seconds=1`, cannot pass those.
"""

import pickle
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from typing import Any, NamedTuple

import cloudpickle
import numpy as np

from ttr_sim._editions import Edition
from ttr_sim._game import Game, Games, Result, View, Views, deal_seeds, states_of, to_word
from ttr_sim._runner.entrants import enter
from ttr_sim._runner.examining import examine
from ttr_sim._runner.jobs import JOB
from ttr_sim._runner.referee import Referee
from ttr_sim._runner.stopwatch import HANG_SECONDS
from ttr_sim._runner.table import call_agent
from ttr_sim._support.errors import AgentError
from ttr_sim.agents._internal import acting_method, checked_actions, describe_failure, neighbours_of

RIVALS = ("planner", "random", "hoarder")  # they take turns, so the agent meets good play and odd play
OTHER_VIEWS = 3
FIRST, LAST, ALL = slice(0, 1), slice(-1, None), slice(None)  # of the games


class Finding(NamedTuple):
    """A check's promise, and how the agent broke it, if it did."""

    check: str
    problem: str | None = None
    position: dict[str, Any] | None = None


class _InPython:
    """Asks the agent from Python, even if a kernel could stand in for it."""

    def __init__(self, agent: Any) -> None:
        self.agent = agent

    def reset(self) -> None:
        call_agent(self.agent, "reset")

    def finish(self, view: View, result: Result) -> None:
        call_agent(self.agent, "finish", view, result)

    def act(self, view: View, rng: np.random.Generator) -> Any:
        return call_agent(self.agent, "act", view, rng)


class _Resampled(_InPython):
    """Shows the agent views of games in which all that it cannot see was dealt afresh."""

    def act(self, view: View, rng: np.random.Generator) -> Any:
        return super().act(view.sample(np.random.default_rng(0)).view(view.seat), rng)


class _Pickled(_InPython):
    def reset(self) -> None:
        try:
            with neighbours_of(acting_method(self.agent)):
                self.agent = pickle.loads(cloudpickle.dumps(self.agent))
        except Exception as error:
            advice = "it can enter a league as a spec, class or factory, but not as an object"
            raise AgentError(f"{describe_failure(error)}; {advice}") from None
        super().reset()


class _InBatch(_InPython):
    """Asks the agent by `act_batch` even if it has `act`, with each view after those of some other games."""

    def act(self, view: View, rng: np.random.Generator) -> Any:
        states = states_of(view.sample_many(np.random.default_rng(0), OTHER_VIEWS + 1))
        states[:OTHER_VIEWS] = states_of(Games(view.edition, count=OTHER_VIEWS, players=view.players, seed=0))
        rngs = [*map(np.random.default_rng, range(OTHER_VIEWS)), rng]
        answer = call_agent(
            self.agent, "act_batch", Views(states, np.arange(len(states)), view.edition), rngs
        )
        return checked_actions(answer, len(states), view.edition)[-1]


# The agent enters once for each of these, so each is built apart from the others.
_COPIES: dict[str, Callable[[Any], Any] | None] = {
    "reused": _InPython,
    "new": _InPython,
    "late": _InPython,
    "resampled": _Resampled,
    "pickled": _Pickled,
    "compiled": None,
    "batched": _InBatch,
}
_FORGET = "clear its memory in `reset`, or a league's results will depend on the workers"
# For each check, the copies that play, in which games, and what to say if they play otherwise.
_CHECKS = {
    "plays legal moves": ({"reused": ALL}, ""),
    "same seed, same play": ({"new": ALL}, "take all randomness from `rng`, and none from the clock"),
    "unmoved by earlier games": ({"reused": FIRST, "late": LAST}, _FORGET),
    "unmoved by what it cannot see": (
        {"resampled": ALL},
        "only cards and tickets that it cannot see were changed",
    ),
    "can be pickled": ({"pickled": FIRST}, "this time it had been pickled"),
    "the same game compiled and in Python": ({"compiled": ALL}, "this time a kernel stood in for it"),
    "the same moves in a batch": ({"batched": ALL}, "this time `act_batch` was asked, about other games too"),
}


def _job(number: int, seed: int, players: int, copy: str) -> np.ndarray:
    """Make game `number`, in which a copy of the agent has the next seat in turn."""
    lineup = [(number + after) % len(RIVALS) for after in range(players - 1)]
    job = np.zeros(1, JOB)
    job["seed"] = job["key"] = seed
    job["lineup"][0, :players] = np.roll([len(RIVALS) + list(_COPIES).index(copy), *lineup], number)
    return job


def _findings(
    referee: Referee, edition: Edition, players: int, seeds: list[int], absent: set[str]
) -> Iterator[Finding]:
    first_moves: dict[int, list[int]] = {}

    def fault_in(check: str, copy: str, number: int) -> Finding | None:
        played = referee.play(edition, players, _job(number, seeds[number], players, copy), keep_moves=True)
        for failure in played.failures:
            problem = f"in game {number}: {failure.message}\n{failure.traceback}"
            return Finding(check, problem.rstrip(), failure.position)
        game = Game(edition, players, seeds[number])
        moves = played.moves.tolist()
        for first, now in zip(first_moves.setdefault(number, moves), moves, strict=True):
            if first != now:
                change = f"it played {game.describe(first)!r} the first time, and now {game.describe(now)!r}"
                return Finding(check, f"in game {number} {change}; {_CHECKS[check][1]}", game.position())
            game.step(now)
        return None

    for check, (copies, _) in _CHECKS.items():
        if absent & copies.keys():
            continue
        games = [(copy, number) for copy, which in copies.items() for number in range(len(seeds))[which]]
        yield next(filter(None, (fault_in(check, *game) for game in games)), Finding(check))


def run_suite(
    given: Any,
    edition: Edition,
    players: int = 2,
    games: int = 2,
    seed: int = 0,
    time_limit: float = HANG_SECONDS,
) -> list[Finding]:
    """Check a spec, class, factory or object. It plays `games` about four times over, from each seat in turn.

    The checks stop at the first failure, since each builds on those before it.
    """
    *rivals, entrant = examine(enter([*RIVALS, given]), edition)
    copies = [replace(entrant, wrap=wrap) for wrap in _COPIES.values()]
    seeds = deal_seeds(to_word(seed), range(games)).tolist()
    absent = {
        copy for copy, has in (("compiled", entrant.has_kernel), ("batched", entrant.batched)) if not has
    }
    findings = []
    with closing(Referee([*rivals, *copies], time_limit)) as referee:
        for finding in _findings(referee, edition, players, seeds, absent):
            findings.append(finding)
            if finding.problem:
                break
    return findings
