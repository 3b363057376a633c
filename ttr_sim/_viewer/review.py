"""A seat's game in review: its chance of winning, and its clear mistakes.

Every figure comes from the rollouts of `champion`, in worlds that are sampled from the seat's view, so no later luck
is held against it. Each decision is set beside the network's likeliest moves, in rounds that keep the costliest.
Only the last round gives the figures, since those that chose a decision flatter it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ttr_sim import agents
from ttr_sim._editions import actions_of, is_race_edition
from ttr_sim._game import Game, View
from ttr_sim._viewer.hints import PAID_FOR
from ttr_sim._viewer.reasons import error_of_mean, why_better
from ttr_sim._viewer.words import sequence_words
from ttr_sim.agents._internal import (
    POINTS_IN_A_UNIT,
    corrected_chance,
    corrected_error,
    try_sequences,
    unit_of,
)

USUAL_DECISIONS = 120  # a game with more gets fewer worlds for each
CHART_WORLDS = 96
CANDIDATES, SIFTING_WORLDS = 7, 16
ROUNDS = ((16, 3, 64), (6, 1, 400))  # decisions, other moves for each, and worlds
SHOWN, REASON_WORLDS = 3, 200
WIN_POINTS = 25.0  # a mistake's cost is the lead that it loses, in points of the USA, and this for a lost win
CLEAR_COST = 8.0  # at the low end of its interval
PAYING = ("pay", "discard")  # the phases that belong to the decision to claim

Actions = tuple[int, ...]


@dataclass
class _Decision:
    """What the seat `played` after so many moves, and the `others` that it could have played, best first.

    The arrays have the latest round's worlds: what the first of the `others` gains there, and the played move's `wins`.
    """

    at: int
    view: View
    played: Actions
    others: list[Actions] = field(default_factory=list)
    chance: float = 0.0
    wins: np.ndarray = field(init=False)
    win_gains: np.ndarray = field(init=False)
    lead_gains: np.ndarray = field(init=False)
    costs: np.ndarray = field(init=False)

    def weigh(self, others: int, worlds: int, rng: np.random.Generator) -> None:
        """Set the played move beside its best few `others`, in fresh worlds."""
        margins, wins, _ = try_sequences(self.view, [self.played, *self.others[:others]], worlds, rng)
        lead_gains, win_gains = margins[1:] - margins[0], wins[1:] - wins[0]
        costs = lead_gains * POINTS_IN_A_UNIT / unit_of(self.view.edition) + WIN_POINTS * win_gains
        order = np.argsort(-costs.mean(axis=1), kind="stable")
        self.others, self.wins = [self.others[place] for place in order], wins[0]
        self.lead_gains, self.win_gains, self.costs = (
            each[order[0]] for each in (lead_gains, win_gains, costs)
        )

    @property
    def is_clear_mistake(self) -> bool:
        return self.costs.mean() - error_of_mean(self.costs) >= CLEAR_COST and self.win_gains.mean() > -0.005

    @property
    def lesson(self) -> tuple[int, ...]:
        """What a player would learn from it. A route that is missed on several turns is one lesson."""
        better = self.others[0][0]
        return (better,) if self.view.describe(better).startswith(PAID_FOR) else (better, self.played[0])


def _chance(view: View, wins: np.ndarray) -> float:
    return corrected_chance(view, float(np.clip(wins.mean(), 0, 1)), len(wins))


def _decisions_of(game: Game, moves: Sequence[str], seat: int) -> list[_Decision]:
    """Play the moves, and list the seat's decisions. A claim and its payment are one."""
    decisions: list[_Decision] = []
    last_phase = None
    for at, move in enumerate(moves):
        view, action = game.view(seat), actions_of(game.edition).number(move)
        if game.seat == seat and view.phase in PAYING and last_phase in ("turn", *PAYING):
            decisions[-1].played += (action,)
        elif game.seat == seat:
            decisions.append(_Decision(at, view, (action,)))
        last_phase = view.phase if game.seat == seat else None
        game.step(move)
    return [each for each in decisions if len(each.view.legal_actions()) > 1]


def _costliest(decisions: Sequence[_Decision], count: int) -> list[_Decision]:
    """Keep the costliest decision of each lesson, and so many of those."""
    lessons: dict[tuple[int, ...], _Decision] = {}
    for decision in sorted(decisions, key=lambda each: -each.costs.mean()):
        lessons.setdefault(decision.lesson, decision)
    return list(lessons.values())[:count]


class Review:
    """The review of one seat's decisions. `work` makes it in `total` short steps; then `summary` has it."""

    def __init__(self, start: Game, moves: Sequence[str], seat: int) -> None:
        self.seat, self._moves, self._game = seat, moves, start.copy()
        self._decisions = _decisions_of(self._game, moves, seat)
        self.total = len(self._decisions) + sum(count for count, *_ in ROUNDS) + SHOWN
        self._policy, self._rng = agents.make("policy"), np.random.default_rng(0)
        self._mistakes: list[dict[str, Any]] = []

    def work(self) -> Iterator[None]:
        share = min(1.0, USUAL_DECISIONS / max(1, len(self._decisions)))
        for decision in self._decisions:
            self._sift(decision, share)
            yield
        suspects = self._decisions
        for count, others, worlds in ROUNDS:
            suspects = _costliest(suspects, count)
            for decision in suspects:
                decision.weigh(others, worlds, self._rng)
                yield
            yield from [None] * (count - len(suspects))
        mistakes = _costliest([each for each in suspects if each.is_clear_mistake], SHOWN)
        for decision in mistakes:
            decision.chance = _chance(decision.view, decision.wins)  # from the same worlds as its figures
            self._mistakes.append(self._described(decision))
            yield
        yield from [None] * (SHOWN - len(mistakes))

    def _sift(self, decision: _Decision, share: float) -> None:
        """Find a decision's point of the chart, and take a first look at the other moves."""
        view, played = decision.view, decision.played
        chart_worlds, worlds = (max(4, round(share * each)) for each in (CHART_WORLDS, SIFTING_WORLDS))
        decision.chance = _chance(view, try_sequences(view, [played], chart_worlds, self._rng).wins[0])
        legal = np.array(view.legal_actions())
        likeliest = legal[np.argsort(-self._policy.evaluate(view)[0][0][legal], kind="stable")][:CANDIDATES]
        sequences = [
            self._paid_for(view, action) for action in dict.fromkeys([*likeliest.tolist(), played[0]])
        ]
        decision.others = [each for each in sequences if each != played]
        decision.weigh(len(sequences), worlds, self._rng)

    def _paid_for(self, view: View, action: int) -> Actions:
        """Add the payment that the network would make, if the action needs one."""
        world, actions = view.sample(self._rng), [action]
        world.step(action)
        while world.seat == self.seat and (paying := world.view(self.seat)).phase in PAYING:
            actions.append(int(self._policy.act(paying, self._rng)))
            world.step(actions[-1])
        return tuple(actions)

    def _described(self, decision: _Decision) -> dict[str, Any]:
        view, better = decision.view, decision.others[0]
        ends = try_sequences(view, [better, decision.played], REASON_WORLDS, self._rng, to_the_end=True).ends
        better_wins, lead = decision.wins + decision.win_gains, decision.lead_gains.mean()
        wins = round(100 * _chance(view, better_wins)) - round(100 * decision.chance)
        error = np.ceil(
            100
            * corrected_error(view, better_wins.mean(), error_of_mean(decision.win_gains), len(better_wins))
        )
        games = f"{wins} more of 100 games (± {error:.0f})" if wins > error else "about as often"
        unit = "tickets" if is_race_edition(view.edition) else "points"
        return {
            "at": decision.at,
            "played": sequence_words(view, decision.played),
            "better": sequence_words(view, better),
            "action": view.describe(better[0]),
            "wins": wins,
            "gain": f"You would win {games}, and end {abs(lead):.1f} {unit} {'worse' if lead < 0 else 'better'} off.",
            "why": why_better(view, view.describe(better[0]), *ends),
        }

    def summary(self) -> dict[str, Any]:
        """Give the `chances` after each decision and at the end, and the `costliest` mistakes. `at` counts moves."""
        chances = [{"at": each.at + 1, "wins": round(100 * each.chance)} for each in self._decisions]
        if self._game.over:
            winners = self._game.result().winners
            chances.append(
                {"at": len(self._moves), "wins": round(100 * (self.seat in winners) / len(winners))}
            )
        return {"seat": self.seat, "chances": chances, "costliest": self._mistakes}
