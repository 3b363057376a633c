"""How near a seat is to each destination of its tickets."""

from collections.abc import Sequence
from itertools import product
from operator import itemgetter
from typing import Any

import numpy as np

from ttr_sim._editions import identity, is_race_edition
from ttr_sim._game import Game, borrowed_routes, states_of, ticket_standings
from ttr_sim._viewer.shortest_paths import Goal, ShortestPaths
from ttr_sim.boards import Board, Ticket
from ttr_sim.render._internal import Pieces

MOST_CHOICES = 4096  # of a loan for every station; past it, each station weighs only its first few routes
RESCUES_TRIED = 8  # choices of loans, for a ticket that the usual choice leaves out of reach
HOPELESS = 1e4  # trains


def _goals(board: Board, ticket: Ticket) -> list[Goal]:
    """List, for each destination, the cities at which its way may start and end."""
    countries = board.countries

    def cities(place: str) -> list[int]:
        return [board.cities.index(city) for city in countries.get(place, [place])]

    return [Goal(cities(ticket.a), cities(place)) for place, _ in ticket.destinations]


def _loan_options(game: Game, pieces: Pieces, seat: int, lent: Sequence[int]) -> list[list[int]]:
    """List the rivals' routes at each of the seat's stations that has any, with those that are `lent` first."""
    board = game.edition.board
    rivals = sorted((index for index, owner in pieces.owners.items() if owner != seat), key=lent.count)[::-1]
    cities = [board.cities[city] for city, owner in pieces.stations.items() if owner == seat]
    if not cities or is_race_edition(game.edition):
        return []
    most = round(MOST_CHOICES ** (1 / len(cities)))
    options = [[index for index in rivals if city in board.routes[index][:2]][:most] for city in cities]
    return [routes for routes in options if routes]


def _lent_now(game: Game, pieces: Pieces, seat: int) -> list[int]:
    loans = {identity(route) for route in borrowed_routes(states_of(game), game.edition, seat)}
    return [index for index in pieces.owners if identity(game.edition.board.routes[index]) in loans]


def _merit(needs: np.ndarray, ticket: Ticket, trains: int) -> np.ndarray:
    """Rate each choice of loans: above all that the ticket stays within reach, and then that it is near."""
    nearest = np.minimum(needs.min(axis=1), HOPELESS)
    return HOPELESS**2 * ticket.points * (nearest <= trains) - nearest


class _Plan:
    """The ways of one seat's tickets, which share one choice of loans, since a station lends one route to all.

    Of the choices that keep what is done, the usual one is that which suits the held tickets best.
    """

    def __init__(
        self, game: Game, pieces: Pieces, seat: int, held: Sequence[int], offered: Sequence[int]
    ) -> None:
        board, rules = game.edition.board, game.edition.rules
        self._held = len(held)
        self._trains = int(states_of(game)["trains"][0, seat])
        may_build = not (game.over or is_race_edition(game.edition))
        self._unbuilt = rules["stations"] - list(pieces.stations.values()).count(seat) if may_build else 0
        self._paths = ShortestPaths(board, pieces, seat)
        lent = _lent_now(game, pieces, seat)
        options = _loan_options(game, pieces, seat, lent)
        self._choices = list(product(*options))
        tickets = [board.tickets[number] for number in (*held, *offered)]
        self._goals = [_goals(board, ticket) for ticket in tickets]
        self._needs = self._paths.needs(self._goals, options)  # for each ticket, (choices, goals)
        self._merits = [_merit(*each, self._trains) for each in zip(self._needs, tickets, strict=True)]
        shared = np.zeros(len(self._choices))
        for place, now in enumerate(self._paths.needs(self._goals[: len(held)], [[index] for index in lent])):
            undone = (self._needs[place][:, now[0] == 0] > 0).any(axis=1) & bool(options)
            shared += np.where(undone, -np.inf, self._merits[place])
        self._suitable = np.flatnonzero(shared == shared.max())

    def ways(self, place: int) -> list[dict[str, Any]]:
        """Find a way to each destination of a held ticket or, after those, an offered one."""
        usual = self._suitable[0 if place < self._held else self._merits[place][self._suitable].argmax()]
        return [
            {"contested": False, "new_stations": 0} | self._way(place, goal, needs, usual)
            for goal, needs in zip(self._goals[place], self._needs[place].T, strict=True)
        ]

    def _way(self, place: int, goal: Goal, needs: np.ndarray, usual: int) -> dict[str, Any]:
        loans = self._choices[usual]
        if needs[usual] <= self._trains:
            return self._paths.way(goal, loans)
        if way := self._with_other_loans(place, goal, needs, usual):
            return way
        if more := self._paths.new_loans(goal, loans, self._unbuilt, self._trains):
            return self._paths.way(goal, loans + more) | {"new_stations": len(more)}
        if needs.min() <= self._trains:
            return self._paths.way(goal, self._choices[needs.argmin()]) | {"contested": True}
        return self._paths.way(goal, loans)

    def _with_other_loans(
        self, place: int, goal: Goal, needs: np.ndarray, usual: int
    ) -> dict[str, Any] | None:
        """Find a way that takes over a station, with the routes that its present tickets would then need."""
        served = []  # each other ticket's dearest goal that is joined, or else its nearest within reach
        for other in set(range(self._held)) - {place}:
            by_goal = self._needs[other][usual]
            leading = len(by_goal) - 1 - int(by_goal[::-1].argmin())
            if by_goal[leading] <= self._trains:
                served.append((self._goals[other][leading], self._needs[other][:, leading]))
        table = np.array([needs, *(by_choice for _, by_choice in served)])
        possible = np.flatnonzero((table <= self._trains).all(axis=0))
        ways = []
        for choice in possible[table[:, possible].sum(axis=0).argsort(kind="stable")][:RESCUES_TRIED]:
            displaced = [each for each, by_choice in served if by_choice[choice] > by_choice[usual]]
            ways.append(self._paths.joint_way(goal, displaced, self._choices[choice]))
        return min(
            (way for way in ways if way["needs"] <= self._trains), key=itemgetter("needs"), default=None
        )


def ticket_progress(
    game: Game, pieces: Pieces, seat: int, held: Sequence[int], offered: Sequence[int]
) -> list[dict[str, Any]]:
    """Give each held and then each offered ticket the cheapest way to each destination, as `ShortestPaths.way`.

    A way may count on `new_stations`. It is `contested` if it takes a loan that another ticket cannot do without.
    A held ticket also has its `points` if the game ended now, and whether it is on the Grand Tour.
    """
    plan = _Plan(game, pieces, seat, held, offered)
    entries = [{"id": number, "ways": plan.ways(place)} for place, number in enumerate((*held, *offered))]
    touring = bool(game.edition.rules["grand_tour_points"])
    standings = ticket_standings(states_of(game), game.edition, seat)
    for entry, (points, toured) in zip(entries, standings, strict=False):
        entry |= {"points": points, "tour": toured and touring}
    return entries
