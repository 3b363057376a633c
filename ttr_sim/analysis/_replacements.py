"""Tickets that could take the place of one that no sensible value makes fair."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from ttr_sim._editions import Edition
from ttr_sim._support.constants import MAX_TICKET_POINTS, MAX_TICKETS
from ttr_sim.analysis._edits import Edit, copies_of
from ttr_sim.analysis._luck import DeckLuck
from ttr_sim.analysis._needs import needs_of
from ttr_sim.analysis._prices import path_prices
from ttr_sim.boards import Ticket

WANTED_LENGTH = (
    0.85  # times the old ticket's trains, since a shorter one is done more, and so answers to its value
)

Candidates = Mapping[Ticket, Sequence[Ticket]]  # for each ticket to be replaced


def is_replaceable(edition: Edition, ticket: Ticket) -> bool:
    """Tell whether a ticket simply joins two cities, and so has an end that can move."""
    return not ticket.others and set(ticket[:2]) <= set(edition.board.cities)


def _moved_ends(edition: Edition, ticket: Ticket) -> list[Ticket]:
    """List the tickets that share one end with this one, at their path price, those of a like length first."""
    board, needs, prices = edition.board, needs_of(edition), path_prices(edition)
    # More tickets to a dead end would make its route a bottleneck.
    neighbours = Counter(city for link in needs.lengths for city in link)
    cities = [city.name for city in board.places if city.country is None and neighbours[city.name] > 1]
    uses = Counter(city for each in board.tickets for city in each[:2])
    # A city's only ticket stays with it.
    fixed = [end for end in ticket[:2] if uses[end] == 1] or ticket[:2]
    pairs = [(end, city) if end == ticket.a else (city, end) for end in fixed for city in cities]
    trains = {pair: needs.distance(*pair) for pair in pairs if frozenset(pair) not in needs.lengths}
    wanted, rate = WANTED_LENGTH * needs.distance(*ticket[:2]), prices.rate
    return [
        Ticket(*pair, int(np.clip(round(rate * trains[pair]), 1, MAX_TICKET_POINTS)), ticket.long)
        for pair in sorted(trains, key=lambda pair: abs(trains[pair] - wanted))
        if prices.trains.min() <= trains[pair] <= prices.trains.max()
    ]


def candidates_for(edition: Edition, tickets: Sequence[Ticket], most: int, given: Edition) -> Candidates:
    """Find at most so many candidates for each ticket, with none for two, and none in this deck or the `given` one."""
    taken = {frozenset(ticket[:2]) for ticket in (*edition.board.tickets, *given.board.tickets)}
    most = min(most, 1 + (MAX_TICKETS - len(edition.board.tickets)) // len(tickets))
    found = {}
    for ticket in tickets:
        found[ticket] = [new for new in _moved_ends(edition, ticket) if frozenset(new[:2]) not in taken][
            :most
        ]
        taken |= {frozenset(new[:2]) for new in found[ticket]}
    return {ticket: news for ticket, news in found.items() if news}


def trial_deck(edition: Edition, candidates: Candidates) -> Edit:
    """Put all the candidates into the deck at once, in place of the tickets that they stand for."""
    return Edit(
        [copy for ticket in candidates for copy in copies_of(edition, ticket)],
        [new for news in candidates.values() for new in news],
    )


def luck_beside(trial: DeckLuck, old: DeckLuck) -> DeckLuck:
    """Shift the luck in a trial deck, so that the tickets which stay have their old mean."""
    stays, stayed = (
        [each in old.tickets for each in trial.tickets],
        [each in trial.tickets for each in old.tickets],
    )
    if not any(stays):
        return trial
    shift = old.luck[: len(trial.luck), stayed].mean(axis=1) - trial.luck[:, stays].mean(axis=1)
    return trial._replace(luck=trial.luck + shift[:, None])


def fairest(candidates: Candidates, trial: DeckLuck, most: int) -> Candidates:
    """Keep the few candidates for each ticket whose luck in a trial deck is nearest to zero."""
    unfairness = dict(zip(trial.tickets, (trial.luck**2).sum(axis=0), strict=True))
    return {ticket: sorted(news, key=unfairness.__getitem__)[:most] for ticket, news in candidates.items()}
