"""Edits of a board, the designer's locks, and the edits that might mend each kind of fault."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ttr_sim._editions import Edition, identity
from ttr_sim._editions import edition as find_edition
from ttr_sim._support.errors import InputError, shown, suggestion
from ttr_sim.analysis._faults import (
    BOTTLENECK,
    ODD_POINTS,
    ODD_SHARE,
    OVERPRICED,
    RESPONSIVE,
    SCARCE_COLOR,
    UNDERPRICED,
    USELESS,
    Fault,
    color_spaces,
)
from ttr_sim.analysis._fitting import LEAST_RESPONSE
from ttr_sim.analysis._frames import Link, link_name
from ttr_sim.analysis._needs import needs_of
from ttr_sim.analysis._prices import SAFE_HIGHEST, SAFE_LOWEST, path_prices, points_of, with_points
from ttr_sim.analysis._survey import Survey
from ttr_sim.boards import Board, Route, Ticket
from ttr_sim.boards._internal import edited, fold

ALL_ROUTES, ALL_TICKETS = "routes", "tickets"
MOST_TRIES = 3  # for each fault
EVEN_ENOUGH = 1.2  # times a colour's share of the cards, once its routes are repainted
NEARLY_SHUNNED = 0.6  # times the deck's median rate of completion: such a ticket is shunned if it pays less

Part = Route | Ticket


class Edit(NamedTuple):
    """Routes or tickets to take off a board, and others to put on. As many as pair up keep their places."""

    removed: Sequence[Part] = ()
    added: Sequence[Part] = ()

    def __str__(self) -> str:
        phrases = [_replacement(*pair) for pair in zip(self.removed, self.added, strict=False)]
        phrases += [f"drop the {_named(part)}" for part in self.removed[len(self.added) :]]
        phrases += [_addition(part) for part in self.added[len(self.removed) :]]
        return "; ".join(dict.fromkeys(phrases))

    def applied_to(self, edition: Edition) -> Edition:
        """Make the edit. Raises InputError if the rules do not allow the board that results."""
        board = edition.board
        parts: list[Any] = [*board.routes, *board.tickets]
        for old, new in zip(self.removed, self.added, strict=False):
            parts[parts.index(old)] = new
        for old in self.removed[len(self.added) :]:
            parts.remove(old)
        parts += self.added[len(self.removed) :]
        routes, tickets = ([part for part in parts if isinstance(part, kind)] for kind in (Route, Ticket))
        return find_edition(edition, Board(routes, tickets, board.places, edited(board.name)))


def _named(part: Part) -> str:
    return f"ticket {part.label}" if isinstance(part, Ticket) else f"route {link_name(frozenset(part[:2]))}"


def _addition(part: Part) -> str:
    if isinstance(part, Ticket):
        return f"add a {_named(part)} worth {part.points}"
    return f"add a {part.color} {_named(part)} of length {part.length}"


def _replacement(old: Any, new: Any) -> str:
    if isinstance(old, Ticket) and identity(old[:2]) != identity(new[:2]):
        return f"replace the {_named(old)}, worth {old.points}, by {new.label}, worth {new.points}"
    if isinstance(old, Ticket):
        return f"{'raise' if new.points > old.points else 'lower'} the {_named(old)} from {old.points} to {new.points}"
    if new.length != old.length:
        verb = "lengthen" if new.length > old.length else "shorten"
        return f"{verb} the {_named(old)} from {old.length} to {new.length}"
    return f"turn the {old.color} {_named(old)} {new.color}"


def _spellings(part: Part) -> list[str]:
    if isinstance(part, Ticket) and part.others:
        return [part.label]
    return [f"{part.a}-{part.b}", f"{part.b}-{part.a}"]


class Locks:
    """The routes and tickets that must stay as they are."""

    def __init__(self, board: Board, names: str | Iterable[str] = ()) -> None:
        """Read the names of the locks.

        A name is two cities, as in `Denver-Omaha`, or is `routes` or `tickets` for all of those.
        """
        if not isinstance(names, Iterable):
            raise InputError(f"locks are a list of names, such as 'Denver-Omaha', not {shown(names)}")
        parts: list[Part] = [*board.routes, *board.tickets]
        known = [ALL_ROUTES, ALL_TICKETS, *(name for part in parts for name in _spellings(part))]
        self._names: set[str] = set()
        for name in [names] if isinstance(names, str) else names:
            if not isinstance(name, str) or fold(name) not in map(fold, known):
                raise InputError(
                    f"the lock {shown(name)} names no route or ticket{suggestion(name, known)}; give two cities, "
                    f"as in {known[2]!r}, or {ALL_ROUTES!r} or {ALL_TICKETS!r} for all of those"
                )
            self._names.add(fold(name))

    def allow(self, edit: Edit) -> bool:
        """Tell whether an edit leaves all that is locked alone. Locking all routes or tickets also forbids new ones."""
        names = [
            ALL_TICKETS if isinstance(part, Ticket) else ALL_ROUTES for part in (*edit.removed, *edit.added)
        ]
        names += [name for part in edit.removed for name in _spellings(part)]
        return self._names.isdisjoint(map(fold, names))


def copies_of(edition: Edition, ticket: Ticket) -> list[Ticket]:
    """List the deck's tickets that are identical to this one, itself among them."""
    return [each for each in edition.board.tickets if identity(each) == identity(ticket)]


def repricing(edition: Edition, ticket: Ticket, points: int | None) -> Edit:
    """Give a ticket and its copies a new value, or with None drop them."""
    copies = copies_of(edition, ticket)
    return Edit(copies, [] if points is None else [with_points(each, int(points)) for each in copies])


def point_responses(survey: Survey) -> np.ndarray:
    """Foresee the advantage that each ticket would gain by one more point.

    The point is won when the ticket is done and lost when it is failed, so one that is kept to be failed loses by it.
    """
    net = survey.net_completion
    return survey.point_value * np.where(net < -RESPONSIVE, -1, 1) * np.maximum(np.abs(net), LEAST_RESPONSE)


def sensible_values(survey: Survey) -> tuple[np.ndarray, np.ndarray]:
    """Return the lowest and the highest value of each ticket that would be no fault."""
    points, prices = points_of(survey.edition), path_prices(survey.edition, SAFE_LOWEST, SAFE_HIGHEST)
    near_usual = np.floor(prices.usual - np.maximum(ODD_POINTS, ODD_SHARE * prices.usual)) + 1
    is_shunned = survey.done.value < NEARLY_SHUNNED * np.median(survey.done.value)
    lowest = np.where(is_shunned, np.maximum(near_usual, 1), prices.lowest)
    is_unmoved = np.abs(survey.net_completion) < RESPONSIVE
    highest = np.where(is_unmoved, np.clip(points, prices.usual, prices.highest), prices.highest)
    return lowest.astype(int), highest


def _new_values(survey: Survey, ticket: Ticket) -> Iterator[Edit]:
    """Try the path price, then a value short of it that is foreseen to be fairer, and last drop the ticket."""
    edition, index = survey.edition, survey.edition.board.tickets.index(ticket)
    usual = path_prices(edition).usual[index]
    lowest, highest = (ends[index] for ends in sensible_values(survey))
    level = round(ticket.points - survey.advantage.value[index] / point_responses(survey)[index])
    fair = np.clip(np.clip(level, lowest, highest), min(ticket.points, usual), max(ticket.points, usual))
    for points in dict.fromkeys([usual, fair, None]):
        if points != ticket.points:
            yield repricing(edition, ticket, points)


def _new_tickets(edition: Edition, link: Link) -> Iterator[Edit]:
    """Offer tickets of the deck's usual length whose shortest path takes a link, at their path price."""
    board, needs, prices = edition.board, needs_of(edition), path_prices(edition)
    taken = {frozenset(ticket[:2]) for ticket in board.tickets} | set(needs.lengths)
    cities = [city.name for city in board.places if city.country is None]
    pairs = [
        (far, other)
        for far, near in (sorted(link), sorted(link, reverse=True))
        for other in cities
        if far in cities
        and frozenset((far, other)) not in taken
        and needs.lengths[link] + needs.distance(near, other) == needs.distance(far, other) < np.inf
    ]
    on_tickets = {city for ticket in board.tickets for city in ticket[:2]}
    usual, rate = np.median(prices.trains), prices.rate
    for pair in sorted(pairs, key=lambda pair: (pair[0] in on_tickets, abs(needs.distance(*pair) - usual))):
        yield Edit(added=[Ticket(*pair, max(1, round(rate * needs.distance(*pair))))])


def _route_uses(edition: Edition, link: Link) -> Iterator[Edit]:
    """Give a link a use: make it easier to pay for or better paid if tickets could take it, or else add a ticket."""
    needs = needs_of(edition)
    if link not in needs.unneeded:
        tracks = [route for route in edition.board.routes if set(route[:2]) == link]
        if colored := [track for track in tracks if track.color != "gray"]:
            yield Edit(colored, [track._replace(color="gray") for track in colored])
        length = needs.lengths[link]
        other = length - 1 if needs.detour(link) <= 0 and length > 1 else length + 1
        if other <= needs.longest:
            yield Edit(tracks, [track._replace(length=other) for track in tracks])
    yield from _new_tickets(edition, link)


def _repainting(edition: Edition, color: str, locks: Locks) -> Iterator[Edit]:
    """Give a colour's longest routes to the colours with least track, until it has about its share."""
    spaces, routes = color_spaces(edition), list(edition.board.routes)
    enough = EVEN_ENOUGH * sum(spaces.values()) / len(spaces)
    removed, added = list[Route](), list[Route]()
    for route in sorted(edition.board.routes, key=lambda route: -route.length):
        if spaces[color] > enough and route.color == color and locks.allow(Edit([route])):
            beside = {each.color for each in (*routes, *added) if set(each[:2]) == set(route[:2])}
            other = min(spaces, key=lambda each: (each in beside, spaces[each]))
            spaces[color] -= route.length
            spaces[other] += route.length
            removed.append(route)
            added.append(route._replace(color=other))
    if removed:
        yield Edit(removed, added)


def edits_for(fault: Fault, survey: Survey, locks: Locks) -> list[Edit]:
    """List the few edits that are likeliest to mend a fault, the best first. No single edit evens out a deck."""
    edition = survey.edition
    edits: Iterable[Edit] = ()
    subject: Any = fault.subject
    if fault.kind in (OVERPRICED, UNDERPRICED):
        edits = _new_values(survey, subject)
    elif fault.kind == BOTTLENECK:
        edits = (Edit(added=[route]) for route in needs_of(edition).bypasses(subject))
    elif fault.kind == USELESS:
        edits = _route_uses(edition, subject)
    elif fault.kind == SCARCE_COLOR:
        edits = _repainting(edition, subject, locks)
    return list(filter(locks.allow, edits))[:MOST_TRIES]
