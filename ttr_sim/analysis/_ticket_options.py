"""Choosing the fewest ticket edits that are foreseen to even out a deck."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ttr_sim._editions import Edition, identity
from ttr_sim.analysis._edits import Edit, copies_of, point_responses, sensible_values
from ttr_sim.analysis._fitting import SLOPE_ERROR
from ttr_sim.analysis._luck import DeckLuck
from ttr_sim.analysis._needs import needs_of
from ttr_sim.analysis._prices import with_points
from ttr_sim.boards import Ticket

SMALLEST_LUCK = 0.018  # a change must gain as much as curing an advantage of this size would
# What a ticket with a new value and one with a new end count as, in changes, and the least that any edit does.
REPRICED, REPLACED, EDITED_AGAIN = 1.0, 3.0, 0.3
UNTOUCHED_SHARE = (
    0.3  # of the deck, at most, is first edited in one batch, so that those edits are refined first
)
NEW_TICKET_ERROR = 0.018  # of the luck that is foreseen for a new ticket


class Option(NamedTuple):
    """A ticket, and what it could become.

    Attributes:
        new: None stands for a fair replacement that is yet to be found.
        luck: The advantage that is foreseen for it under each table of agents.
        variance: That of the error in this foresight.
    """

    old: Ticket
    new: Ticket | None
    luck: np.ndarray
    variance: float

    def edit(self, edition: Edition) -> Edit:
        """Make the edit of the ticket and its copies."""
        copies = copies_of(edition, self.old)
        return Edit(copies, [self.new or self.old] * len(copies))


def priced_options(deck: DeckLuck, pairs: Iterable[tuple[Ticket, Ticket]]) -> Iterator[Option]:
    """Offer each sensible value of a ticket in a surveyed deck, in place of the old ticket that it is paired with."""
    responses = np.array([point_responses(survey) for survey in deck.surveys])
    lowest, highest = sensible_values(deck.surveys[0])
    for old, new in pairs:
        index = deck.tickets.index(new)
        for points in range(lowest[index], highest[index] + 1):
            shift = (points - new.points) * responses[:, index]
            variance = np.mean((SLOPE_ERROR * shift) ** 2) + (new != old) * NEW_TICKET_ERROR**2
            if (priced := with_points(new, points)) != old:
                yield Option(old, priced, deck.luck[:, index] + shift, float(variance))


def fair_replacement(ticket: Ticket, agents: int) -> Option:
    """Offer a replacement that is yet to be found."""
    return Option(ticket, None, np.zeros(agents), NEW_TICKET_ERROR**2)


def joined_edit(edition: Edition, options: Iterable[Option]) -> Edit:
    """Make one edit of several options."""
    edits = [option.edit(edition) for option in options]
    return Edit(
        [part for edit in edits for part in edit.removed], [part for edit in edits for part in edit.added]
    )


def _leaves_routes_needed(edition: Edition, options: Iterable[Option]) -> bool:
    """Tell whether no route loses its only use."""
    edited = joined_edit(edition, options).applied_to(edition)
    return set(needs_of(edited).unneeded) <= set(needs_of(edition).unneeded)


def _size_of_change(ticket: Ticket | None, given: Edition) -> float:
    """Count how far a ticket is from the designer's deck."""
    if ticket in given.board.tickets:
        return 0.0
    return REPRICED if ticket and ticket.label in [each.label for each in given.board.tickets] else REPLACED


def _unevenness(variances: np.ndarray, goals: np.ndarray) -> np.ndarray:
    """Average variances over the agents, so that those who are farther from their goal count for more."""
    return np.sqrt(np.mean((variances / goals**2) ** 2, axis=-1)) * np.mean(goals**2)


def choose_options(
    deck: DeckLuck, goals: np.ndarray, options: Sequence[Option], given: Edition
) -> list[Option]:
    """Take the option that gains most for a change, until the spread is foreseen to meet each of the agents' goals.

    Changes are counted from the edition that the designer has `given`.
    """
    if not options:
        return []
    edition, luck, kinds = deck.surveys[0].edition, deck.luck, list(map(identity, deck.tickets))
    # This much of the spread cannot be put down to any ticket, so no edit removes it.
    unexplained = np.maximum([survey.spread.value**2 for survey in deck.surveys] - luck.var(axis=1), 0)
    changes = np.array([[kind == identity(option.old) for kind in kinds] for option in options])
    new_luck = np.array([option.luck for option in options])[:, :, None]
    new_errors = np.array([option.variance for option in options])[:, None]
    sizes = np.array([_size_of_change(option.new, given) for option in options])
    spent = np.array([_size_of_change(option.old, given) for option in options])
    errors, chosen, touched = np.zeros(len(kinds)), dict[Ticket, Option](), 0
    while True:
        variances = luck.var(axis=1) + errors.mean() + unexplained
        if (variances <= goals**2).all():
            break
        lucks, all_errors = np.where(changes[:, None], new_luck, luck), np.where(changes, new_errors, errors)
        after = lucks.var(axis=2) + all_errors.mean(axis=1, keepdims=True) + unexplained
        costs = np.maximum(sizes - spent, EDITED_AGAIN)
        gains = len(kinds) * (_unevenness(variances, goals) - _unevenness(after, goals)) / costs
        gains[(spent == 0) & (touched >= UNTOUCHED_SHARE * len(kinds))] = 0
        best = int(gains.argmax())
        if gains[best] < SMALLEST_LUCK**2:
            break
        option = options[best]
        with_it = chosen | {option.old: option}
        if sizes[best] == REPLACED and not _leaves_routes_needed(edition, with_it.values()):
            sizes[best] = np.inf
            continue
        luck, errors, chosen = lucks[best], all_errors[best], with_it
        touched += spent[best] == 0
        spent[(changes == changes[best]).all(axis=1)] = sizes[best]
    return list(chosen.values())
