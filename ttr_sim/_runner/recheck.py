"""Checking that agents still play the games that were stored for them.

No hash sees all that a bot depends on: a program's libraries, a model on a server, a variable of the environment. So
before stored games are used, a sample of them is played again and compared.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ttr_sim._jit import NANOSECONDS
from ttr_sim._runner.runner import Runner
from ttr_sim._support.errors import InputError

SAMPLE_SIZES = (
    4,
    8,
    16,
    32,
    64,
)  # games for each agent: the first at any cost, and the next while there is time
THINKING_SECONDS = 2.0
FORFEITS_SAMPLED = 2
LATE = "time"  # the cause of a forfeit that a busy machine may bring about


class Outcomes(NamedTuple):
    """The outcomes of consecutive games.

    Attributes:
        start: The first one's number.
        rows: A row or a record for each game.
        forfeits: The cause of each forfeit, by its game's number.
    """

    start: int
    rows: np.ndarray
    forfeits: Mapping[int, str]

    def of(self, game: int) -> bytes | str:
        """Return a game's outcome, as a value to compare. A game that was lost on time may have stopped at any move."""
        if self.forfeits.get(game) == LATE:
            return LATE
        row = self.rows[game - self.start]
        return b"".join(row[name].tobytes() for name in row.dtype.names) if row.dtype.names else row.tobytes()


class _Sampled(NamedTuple):
    """A stored game, with its place in a random order, and the range of the games that it was stored with."""

    order: float
    game: int
    outcome: bytes | str
    stored_with: tuple[int, int]


def recheck_stored(
    runner: Runner, stored: Iterable[Outcomes], outcomes_of: Callable[[int, Any], Outcomes], place: Path
) -> None:
    """Play again some stored games of each agent that may have changed.

    Args:
        outcomes_of: Given a first game's number and what the workload's `play` returned, their outcomes.
        place: Where the games are stored.

    Raises:
        InputError: If one of them ends otherwise than it did.
    """
    agents = [number for number, entrant in enumerate(runner.entrants) if entrant.may_change]
    if not agents:
        return
    samples = _samples(runner, stored, agents)
    replayer = _Replayer(runner, outcomes_of)
    checked: set[int] = set()
    for first, last in pairwise((0, *SAMPLE_SIZES)):
        chosen = {
            each.game: each for sample in samples for each in sample[first:last] if each.game not in checked
        }
        checked.update(chosen)
        for sampled, now in zip(chosen.values(), replayer.alone(list(chosen)), strict=True):
            if now != sampled.outcome and (problem := replayer.problem_with(sampled, now, place)):
                raise InputError(problem)
        if replayer.seconds > THINKING_SECONDS:
            break


def _samples(runner: Runner, stored: Iterable[Outcomes], agents: Sequence[int]) -> list[list[_Sampled]]:
    """Return, for each agent, a random sample of its games.

    Some forfeits come first, since the bot may have been mended.

    A game that was lost on time is taken only if there is no other.
    """
    rng = np.random.default_rng(0)
    sizes = {"forfeited": FORFEITS_SAMPLED, "whole": SAMPLE_SIZES[-1], "late": 1}
    kept: list[dict[str, list[_Sampled]]] = [{kind: [] for kind in sizes} for _ in agents]
    for outcomes in stored:
        start, stop = outcomes.start, outcomes.start + len(outcomes.rows)
        order = rng.random(stop - start)
        shuffled = start + np.argsort(order)
        lineups = runner.workload.lineups(start, stop)[shuffled - start]
        forfeited = np.isin(shuffled, list(outcomes.forfeits))
        late = np.isin(shuffled, [game for game, cause in outcomes.forfeits.items() if cause == LATE])
        for agent, sample in zip(agents, kept, strict=True):
            seated = (lineups == agent).any(axis=1)
            for kind, is_of_kind in (("forfeited", forfeited & ~late), ("whole", ~forfeited), ("late", late)):
                games = shuffled[seated & is_of_kind][: sizes[kind]].tolist()
                more = [
                    _Sampled(order[game - start], game, outcomes.of(game), (start, stop)) for game in games
                ]
                sample[kind] = sorted(sample[kind] + more)[: sizes[kind]]
    return [(sample["forfeited"] + sample["whole"]) or sample["late"] for sample in kept]


class _Replayer:
    """Plays stored games again. `seconds` is how long the agents have thought about them."""

    def __init__(self, runner: Runner, outcomes_of: Callable[[int, Any], Outcomes]) -> None:
        self._runner = runner
        self._outcomes_of = outcomes_of
        self._batches: dict[tuple[int, int], Outcomes] = {}
        self.seconds = 0.0

    def _play(self, tasks: Sequence[tuple[int, int]]) -> list[Outcomes]:
        results = list(self._runner.play_tasks(tasks))
        self.seconds += sum(each.timings[0].sum() for each in results) / NANOSECONDS
        return [
            self._outcomes_of(start, each.result) for (start, _), each in zip(tasks, results, strict=True)
        ]

    def alone(self, games: Sequence[int]) -> list[bytes | str]:
        """Return the outcome of each game when it is played by itself."""
        return [each.of(each.start) for each in self._play([(game, game + 1) for game in games])]

    def _in_its_batch(self, sampled: _Sampled) -> bytes | str:
        """Play a game among those that it was first played with, on which a network's rounding may depend."""
        task = next(task for task in self._runner.tasks(*sampled.stored_with) if sampled.game < task[1])
        if task not in self._batches:
            (self._batches[task],) = self._play([task])
        return self._batches[task].of(sampled.game)

    def problem_with(self, sampled: _Sampled, now: bytes | str, place: Path) -> str | None:
        """Say why a game has just ended otherwise, unless that was a passing fault or the lack of its batch."""
        game = sampled.game
        seated = [self._runner.entrants[each] for each in self._runner.workload.lineups(game, game + 1)[0]]
        (again,) = self.alone([game])
        if again == sampled.outcome:
            return None
        trust = "--trust-stored, or trust_stored=True, goes on from the stored games unchecked"
        if again != now:
            names = " or ".join(repr(each.label) for each in seated if each.may_change or each.plays_to_time)
            return (
                f"the games in {place} cannot be checked, because {names} is not repeatable: game {game} ends "
                f"differently each time. If no agent has changed, {trust}"
            )
        if any(each.batched for each in seated) and self._in_its_batch(sampled) == sampled.outcome:
            return None
        names = " or ".join(repr(each.label) for each in seated if each.may_change)
        return (
            f"{names} no longer plays the games in {place}: game {game} now ends otherwise, so something that it "
            f"uses has changed. Choose another folder. If it is the same bot but not repeatable, {trust}"
        )
