"""Why one move is better than another, from what differs in games that were played to the end after each."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ttr_sim._editions import is_race_edition
from ttr_sim._game import Games, View, states_of, ticket_standings
from ttr_sim._support.intervals import standard_errors
from ttr_sim._viewer.words import pair_words

MOST_REASONS = 2
LEAST_SHARE = 0.25  # of the largest reason's points
TELLING_CHANCE = 0.15  # the least change in a chance that is worth quoting


class _Reason(NamedTuple):
    """A part of the lead: what the better move gains on it in each world, and a sentence that says so."""

    gains: np.ndarray
    words: str


class _Endings:
    """The final scores of the games after one move, for a seat and for its best rival in each."""

    def __init__(self, games: Games, seat: int) -> None:
        self.games, self.seat, self.results = games, seat, games.results()
        others = np.where(np.arange(games.players) == seat, -np.inf, self.results.scores)
        self._rivals = others.argmax(axis=1)
        self.turns = states_of(games)["turn"]

    def own(self, figures: np.ndarray) -> np.ndarray:
        return figures[:, self.seat].astype(float)

    def rivals(self, figures: np.ndarray) -> np.ndarray:
        return figures[np.arange(len(figures)), self._rivals].astype(float)

    def tickets_done(self, count: int) -> np.ndarray:
        """Find how often each of the seat's first tickets is completed."""
        states, edition = states_of(self.games), self.games.edition
        standings = [
            ticket_standings(states[row : row + 1], edition, self.seat) for row in range(len(states))
        ]
        return np.mean([[points > 0 for points, _ in each[:count]] for each in standings], axis=0)


def error_of_mean(values: np.ndarray) -> float:
    """Compute half of the 95% interval of their mean."""
    return standard_errors() * values.std(ddof=1) / len(values) ** 0.5


def _amount(gains: np.ndarray) -> str:
    return f"{gains.mean():.1f}"


def _own_tickets(view: View, better: _Endings, played: _Endings) -> _Reason:
    gains = better.own(better.results.ticket_points) - played.own(played.results.ticket_points)
    if held := view.position()["players"][view.seat]["tickets"]:
        saved, lost = (each.tickets_done(len(held)) for each in (better, played))
        place = int((saved - lost).argmax())
        if saved[place] - lost[place] >= TELLING_CHANCE:
            name = pair_words([held[place]])
            return _Reason(
                gains, f"You would complete {name} in {saved[place]:.0%} of games, not {lost[place]:.0%}."
            )
    return _Reason(gains, f"Your tickets would score {_amount(gains)} points more.")


def _rivals_loss(view: View, is_claim: bool, better: _Endings, played: _Endings) -> Iterator[_Reason]:
    rival = "your rival" if view.players == 2 else "your best rival"
    tickets, routes = (
        played.rivals(getattr(played.results, part)) - better.rivals(getattr(better.results, part))
        for part in ("ticket_points", "route_points")
    )
    if (rounds := (played.turns - better.turns).mean() / view.players) >= 1:
        ending = f"The game would end {rounds:.1f} rounds sooner, and {rival} would score"
        yield _Reason(tickets + routes, f"{ending} {_amount(tickets + routes)} points less.")
        return
    cut = f"It cuts off {rival}, whose" if is_claim else f"{rival.capitalize()}'s"
    yield _Reason(tickets, f"{cut} tickets would score {_amount(tickets)} points less.")
    yield _Reason(routes, f"{rival.capitalize()}'s routes would score {_amount(routes)} points less.")


def _bonus(name: str, better: _Endings, played: _Endings) -> _Reason:
    own, rivals = zip(
        *(
            (each.own(each.results.bonuses[name]), each.rivals(each.results.bonuses[name]))
            for each in (better, played)
        ),
        strict=True,
    )
    gains = (own[0] - rivals[0]) - (own[1] - rivals[1])
    held, not_held = (np.mean(points > 0) for points in own)
    bonus = f"the {name.replace('_', ' ')} bonus"
    if held - not_held >= TELLING_CHANCE:
        return _Reason(gains, f"You would get {bonus} in {held:.0%} of games, not {not_held:.0%}.")
    return _Reason(gains, f"You would gain {_amount(gains)} points on {bonus}.")


def _parts(view: View, is_claim: bool, better: _Endings, played: _Endings) -> Iterator[_Reason]:
    if is_race_edition(view.edition):
        own = better.own(better.results.scores) - played.own(played.results.scores)
        rivals = played.rivals(played.results.scores) - better.rivals(better.results.scores)
        yield _Reason(own, f"You would complete {_amount(own)} more tickets.")
        yield _Reason(rivals, f"Your best rival would complete {_amount(rivals)} fewer tickets.")
        return
    routes = better.own(better.results.route_points) - played.own(played.results.route_points)
    yield _Reason(routes, f"Your routes would score {_amount(routes)} points more.")
    yield _own_tickets(view, better, played)
    yield from _rivals_loss(view, is_claim, better, played)
    yield from (_bonus(name, better, played) for name in better.results.bonuses)


def why_better(view: View, action: str, better: Games, played: Games) -> str:
    """Name the largest parts of the lead that an action gains beyond chance. The games pair up by their worlds."""
    parts = _parts(
        view, action.startswith("claim "), _Endings(better, view.seat), _Endings(played, view.seat)
    )
    clear = [part for part in parts if part.gains.mean() > error_of_mean(part.gains)]
    clear.sort(key=lambda part: -part.gains.mean())
    large = [part for part in clear if part.gains.mean() >= LEAST_SHARE * clear[0].gains.mean()]
    return " ".join(part.words for part in large[:MOST_REASONS])
