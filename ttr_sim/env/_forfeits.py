"""Illegal actions: the rewards of a seat that forfeits by one, and the warning or error that the user gets."""

import warnings

import numpy as np

from ttr_sim._core.kernels import Bonus
from ttr_sim._editions import Edition, bonuses_of, is_race_edition, tables_of


class IgnoredMaskWarning(UserWarning):
    """An environment was given an illegal action, which forfeited the game."""


def warn_of_forfeit() -> None:
    warnings.warn(
        "the action mask was ignored: an illegal action forfeited the game. "
        "Choose among info['action_mask'] or action_masks(); strict=True raises instead",
        IgnoredMaskWarning,
        stacklevel=3,
    )


def forfeit_rewards(edition: Edition) -> tuple[int, int]:
    """Return a score and a margin that no game of an edition can fall below.

    The score is that of failing every ticket in the deck. For the margin, a rival has every route and every bonus,
    and each ticket counts against the seat once: failed by it, or completed by the rival.
    """
    tickets = edition.board.tickets
    if is_race_edition(edition):
        return 0, -len(tickets) - edition.rules["coast_to_coast"]
    tables = tables_of(edition)[0]
    route_points = int(np.dot(tables["points"].astype(int), tables["copies"]))
    bonus_points = sum(_most_from(bonus, edition) for bonus in bonuses_of(edition))
    ticket_points = sum(max(points for _, points in ticket.destinations) for ticket in tickets)
    return -sum(ticket.points for ticket in tickets), -(route_points + bonus_points + ticket_points)


def _most_from(bonus: Bonus, edition: Edition) -> int:
    """Bound what one seat can get from an end bonus."""
    points = edition.rules[bonus.rule]
    if not isinstance(points, int):
        return max(points)
    if bonus.column:
        return points * sum(getattr(city, bonus.column) or 0 for city in edition.board.places)
    return points * (edition.rules[bonus.needs] if bonus.needs else 1)
