"""A seat's game in review: its chance of winning, and the decisions that cost it most.

The adviser weighs every decision. Where it prefers another move, the two are played out in the same worlds,
in rounds that each keep the costlier half or so. Only the last round gives the figures, since those that chose
a decision flatter it. Every world is sampled from the seat's view, so no later luck is held against it.
"""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ttr_sim import agents
from ttr_sim._editions import is_race_edition
from ttr_sim._game import Game, View
from ttr_sim._viewer.hints import payment_for
from ttr_sim._viewer.words import move_words
from ttr_sim.agents._internal import glance

ROLLOUTS = 36_000  # for all of a seat's decisions together,
FEWEST, MOST = 180, 840  # within these limits for each,
SECONDS = 9.0  # and as many as fit in this much of the processor's time
WORLDS = 50  # for a move that the adviser did not weigh
ROUNDS = ((14, 30), (7, 80), (4, 300))  # decisions, and worlds for each
SHOWN = 3
RACE_TICKET = (
    12  # in choosing what to look into, a point of lead counts as 1% of winning, and a ticket as this
)
Z = 1.96


class _Value(NamedTuple):
    """A chance of winning in percent and a final lead, or the difference that a move makes to them."""

    wins: float
    lead: float


@dataclass
class _Alternative:
    """A decision, after so many moves, at which the adviser prefers another."""

    at: int
    view: View
    played: str
    better: str
    cost: _Value
    error: float = 0.0

    @property
    def weight(self) -> float:
        return self.cost.wins + self.cost.lead * (RACE_TICKET if is_race_edition(self.view.edition) else 1)


def _play_out(view: View, actions: Sequence[str], worlds: int, rng: np.random.Generator) -> np.ndarray:
    """Play each action to the end in sampled worlds (determinizations); shape (worlds, actions, `_Value`).

    As in the adviser's games, rivals keep to their likely styles.
    """
    beliefs = agents.belief(view)
    lineups = []
    for seat in range(view.players):
        styles = {"planner": 1.0} if seat == view.seat else beliefs.styles(seat)
        bots = [agents.make(name) for name in styles]
        chances = np.array([*styles.values()])
        lineups.append([bots[pick] for pick in rng.choice(len(bots), worlds, p=chances / chances.sum())])
    outcomes = np.empty((worlds, len(actions), 2))
    for number, lineup in enumerate(zip(*lineups, strict=True)):
        world = beliefs.sample(rng)
        for place, action in enumerate(actions):
            outcomes[number, place] = _outcome(world.copy(), action, lineup, view.seat)
    return outcomes


def _outcome(world: Game, action: str, lineup: Sequence[Any], seat: int) -> _Value:
    world.step(action)
    result = world.play_out(lineup)
    best_rival = max(score for rival, score in enumerate(result.scores) if rival != seat)
    return _Value(100 * (seat in result.winners) / len(result.winners), result.scores[seat] - best_rival)


class Review:
    """The review of one seat's decisions. `work` makes it in `total` short steps; then `summary` has it."""

    def __init__(self, start: Game, moves: Sequence[str], seat: int) -> None:
        self.seat = seat
        self._moves = moves
        self._game = start.copy()
        self._views: dict[int, View] = {}
        for at, move in enumerate(moves):
            if self._game.seat == seat and len(self._game.legal_actions()) > 1:
                self._views[at] = self._game.view(seat)
            self._game.step(move)
        self.total = len(self._views) + sum(count for count, _ in ROUNDS)
        self._rng = np.random.default_rng(0)
        self._chances: list[dict[str, int]] = []
        self._alternatives: list[_Alternative] = []

    def work(self) -> Iterator[None]:
        yield from self._weigh_all()
        for count, worlds in ROUNDS:
            self._alternatives = sorted(self._alternatives, key=lambda alternative: -alternative.weight)[
                :count
            ]
            for place in range(count):
                if place < len(self._alternatives):
                    self._compare(self._alternatives[place], worlds)
                yield

    def _weigh_all(self) -> Iterator[None]:
        """Weigh each decision, with fewer rollouts where they are slow. The first may compile, so is not timed."""
        rollouts = planned = min(max(ROLLOUTS // max(len(self._views), 1), FEWEST), MOST)
        played = spent = 0.0
        for done, (at, view) in enumerate(self._views.items()):
            if spent:
                affordable = played / spent * (SECONDS - spent) / (len(self._views) - done)
                rollouts = min(planned, max(FEWEST, int(affordable)))
            start = time.thread_time()
            self._weigh(at, view, rollouts)
            if done:
                played += rollouts
                spent += time.thread_time() - start
            yield

    def _weigh(self, at: int, view: View, rollouts: int) -> None:
        played = self._moves[at]
        candidates = glance(view, rollouts, at)
        values = {move.text: _Value(100 * move.win_chance, move.margin) for move in candidates}
        if played not in values:
            values[played] = _Value(*_play_out(view, [played], WORLDS, self._rng)[:, 0].mean(axis=0))
        self._chances.append({"at": at + 1, "wins": round(values[played].wins)})
        if (best := candidates[0].text) != played:
            cost = _Value(*np.subtract(values[best], values[played]))
            self._alternatives.append(_Alternative(at, view, played, best, cost))

    def _compare(self, alternative: _Alternative, worlds: int) -> None:
        outcomes = _play_out(alternative.view, [alternative.better, alternative.played], worlds, self._rng)
        gains = outcomes[:, 0] - outcomes[:, 1]
        alternative.cost = _Value(*gains.mean(axis=0).tolist())
        alternative.error = Z * gains[:, 0].std(ddof=1) / worlds**0.5

    def summary(self) -> dict[str, Any]:
        """Give the `chances` after each decision and at the end, and the `costliest` ones. `at` counts moves."""
        chances = list(self._chances)
        if self._game.over:
            winners = self._game.result().winners
            chances.append(
                {"at": len(self._moves), "wins": round(100 * (self.seat in winners) / len(winners))}
            )
        figures = [
            (round(alternative.cost.wins), round(alternative.cost.lead, 1), alternative)
            for alternative in self._alternatives
        ]
        costly = sorted((row for row in figures if row[:2] > (0, 0)), key=lambda row: row[:2], reverse=True)
        costliest = [self._described(*row) for row in costly[:SHOWN]]
        return {"seat": self.seat, "chances": chances, "costliest": costliest}

    def _described(self, wins: int, lead: float, alternative: _Alternative) -> dict[str, Any]:
        view = alternative.view
        unit = "tickets" if is_race_edition(view.edition) else "points"
        games = f"{wins} more of 100 games (± {np.ceil(alternative.error):.0f})" if wins else "as often"
        return {
            "at": alternative.at,
            "played": move_words(view, alternative.played),
            "better": move_words(
                view, alternative.better, payment_for(view, alternative.better, alternative.at)
            ),
            "action": alternative.better,
            "wins": wins,
            "gain": f"You would win {games}, and end {abs(lead)} {unit} {'worse' if lead < 0 else 'better'} off.",
        }
