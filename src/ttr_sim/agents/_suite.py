"""The checks that every agent should pass, built in or not.

    assert not [finding for finding in run_suite("planner", edition("europe"), players=3) if finding.problem]

The agent first plays some games against built-in bots. Each further check has it play them again in another
way, and compares its moves. An agent with a time budget, such as `mcts:seconds=1`, cannot pass those.
"""

import pickle
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import cloudpickle
import numpy as np

from ttr_sim._edition import Edition
from ttr_sim._errors import AgentError, IllegalActionError
from ttr_sim._game import Game, View
from ttr_sim._seeds import deal_seeds, to_word
from ttr_sim.agents._specs import as_agent, describe_failure, make
from ttr_sim.agents._table import Table, generator_for, is_compiled

RIVALS = ("planner", "random", "hoarder")  # they take turns, so the agent meets good play and odd play


class Finding(NamedTuple):
    """A check's promise, and how the agent broke it, if it did."""

    check: str
    problem: str | None = None
    position: dict[str, Any] | None = None


class _Failed(Exception):
    """Its arguments are the problem and the position."""


@dataclass
class _Trial:
    """One game, with the agent's moves from the first time it was played."""

    number: int
    start: Game
    key: int
    moves: list[int] = field(default_factory=list)
    end: dict[str, Any] | None = None

    @property
    def seat(self) -> int:
        return self.number % self.start.players

    def table(self, agent: Any) -> Table:
        seats = range(self.start.players)
        rivals = [make(RIVALS[(self.number + seat - self.seat - 1) % len(RIVALS)]) for seat in seats]
        return Table([agent if seat == self.seat else rivals[seat] for seat in seats], self.start.edition)

    def play(self, agent: Any, advice: str = "", show: Callable[[View], View] = lambda view: view) -> None:
        """Record the agent's moves, or if they are on record, require the same again."""
        game, table = self.start.copy(), self.table(None)
        table.start(game, self.key)
        rng, recording = generator_for(table.seats[self.seat]), self.end is None
        if hasattr(agent, "reset"):
            self._guarded(agent.reset, game)
        table.play_on(game)
        decision = 0
        while not game.over:
            before, view = game.copy(), show(game.view(self.seat))
            answer = self._guarded(agent.act, game, view, rng)
            try:
                game.step(action := game.edition._actions.number(answer))
            except IllegalActionError as error:
                raise _Failed(f"in game {self.number}: {error}", before.position()) from None
            if recording:
                self.moves.append(action)
            elif action != self.moves[decision]:
                first, second = (game.describe(each) for each in (self.moves[decision], action))
                change = f"in game {self.number} it played {first!r} the first time, and now {second!r}"
                raise _Failed(f"{change}; {advice}", before.position())
            decision += 1
            table.play_on(game)
        self.end = game.position()

    def _guarded(self, method: Callable[..., Any], game: Game, *args: Any) -> Any:
        try:
            return method(*args)
        except (Exception, SystemExit) as error:
            report = traceback.TracebackException.from_exception(error)
            del report.stack[0]  # this method
            lines = report.format()
            raise _Failed(f"in game {self.number}:\n{''.join(lines).rstrip()}", game.position()) from None


class _Suite:
    def __init__(self, given: Any, trials: list[_Trial]) -> None:
        self._given, self._trials = given, trials
        self._veteran = self._new()

    def _new(self) -> Any:
        is_object = hasattr(self._given, "act") and not isinstance(self._given, type)
        return _copy(self._given) if is_object else as_agent(self._given)

    def legal(self) -> None:
        for trial in self._trials:
            trial.play(self._veteran)

    def repeatable(self) -> None:
        agent = self._new()
        for trial in self._trials:
            trial.play(agent, "take all randomness from `rng`, and none from the clock")

    def forgetful(self) -> None:
        advice = "clear its memory in `reset`, or a league's results will depend on the workers"
        self._trials[0].play(self._veteran, advice)
        self._trials[-1].play(self._new(), advice)

    def blind(self) -> None:
        agent, rng = self._new(), np.random.default_rng(0)
        for trial in self._trials:
            advice = "only cards and tickets that it cannot see were changed"
            trial.play(agent, advice, lambda view: view.sample(rng).view(view.seat))

    def picklable(self) -> None:
        self._trials[0].play(_copy(self._new()), "this time it had been pickled")

    def compiled(self) -> None:
        for trial in self._trials:
            game, table = trial.start.copy(), trial.table(self._new())
            table.start(game, trial.key)
            table.play_on(game)
            if game.position() != trial.end:
                raise _Failed(f"game {trial.number} ends otherwise when compiled", trial.start.position())

    def checks(self) -> Iterator[tuple[str, Callable[[], None]]]:
        yield "plays legal moves", self.legal
        yield "same seed, same play", self.repeatable
        yield "unmoved by earlier games", self.forgetful
        yield "unmoved by what it cannot see", self.blind
        yield "can be pickled", self.picklable
        if is_compiled(self._veteran):
            yield "the same game compiled and in Python", self.compiled


def _copy(agent: Any) -> Any:
    try:
        return pickle.loads(cloudpickle.dumps(agent))
    except Exception as error:
        advice = "it can enter a league as a spec, class or factory, but not as an object"
        raise _Failed(f"{describe_failure(error)}; {advice}", None) from None


def run_suite(given: Any, edition: Edition, players: int = 2, games: int = 2, seed: int = 0) -> list[Finding]:
    """Check a spec, class, factory or object. It plays `games` about four times over, from each seat in turn.

    The checks stop at the first failure, since each builds on those before it.
    """
    seeds = deal_seeds(to_word(seed), np.arange(games)).tolist()
    trials = [_Trial(number, Game(edition, players, key), key) for number, key in enumerate(seeds)]
    try:
        suite = _Suite(given, trials)
    except _Failed as failure:
        raise AgentError(f"cannot copy {given!r}: {failure.args[0]}") from None
    findings: list[Finding] = []
    for name, check in suite.checks():
        try:
            check()
        except _Failed as failure:
            return [*findings, Finding(name, *failure.args)]
        findings.append(Finding(name))
    return findings
