"""How near a seat is to each destination of its tickets."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np

from ttr_sim._editions import identity, is_race_edition
from ttr_sim._game import Game, borrowed_routes, states_of, ticket_standings
from ttr_sim._viewer.shortest_paths import Goal, ShortestPaths
from ttr_sim.boards import Board, Ticket
from ttr_sim.render._internal import Pieces

MOST_CHOICES = 4096  # of a loan for every station; past it, each station weighs only its first few routes
HOPELESS = 1e4  # trains


def _goals(board: Board, ticket: Ticket) -> list[Goal]:
    """For each destination, the cities at which its way may start and end."""
    countries = board.countries

    def cities(place: str) -> list[int]:
        return [board.cities.index(city) for city in countries.get(place, [place])]

    return [Goal(cities(ticket.a), cities(place)) for place, _ in ticket.destinations]


def _loan_options(game: Game, pieces: Pieces, seat: int, lent: Sequence[int]) -> list[list[int]]:
    """The rivals' routes at each of the seat's stations that has any, with those that are `lent` first."""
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
    """For each choice of loans: above all that the ticket stays within reach, and then that it is near."""
    nearest = np.minimum(needs.min(axis=1), HOPELESS)
    return HOPELESS**2 * ticket.points * (nearest <= trains) - nearest


def ticket_progress(
    game: Game, pieces: Pieces, seat: int, held: Sequence[int], offered: Sequence[int]
) -> list[dict[str, Any]]:
    """For each held and then each offered ticket, the cheapest way to each destination, as `ShortestPaths.way`.

    A station lends the same route to all tickets. So the ways share one choice of loans: of those that keep
    what is done, the one that suits the held tickets best. A way is `contested` if it takes another.
    A held ticket also has its `points` if the game ended now, and whether it is on the Grand Tour.
    """
    board = game.edition.board
    trains = int(states_of(game)["trains"][0, seat])
    paths = ShortestPaths(board, pieces, seat)
    lent = _lent_now(game, pieces, seat)
    options = _loan_options(game, pieces, seat, lent)
    choices = list(product(*options))
    tickets = [board.tickets[number] for number in (*held, *offered)]
    goals = [_goals(board, ticket) for ticket in tickets]
    needs = paths.needs(goals, options)
    merits = [_merit(table, ticket, trains) for table, ticket in zip(needs, tickets, strict=True)]
    shared = np.zeros(len(choices))
    for place, now in enumerate(paths.needs(goals[: len(held)], [[index] for index in lent])):
        undone = (needs[place][:, now[0] == 0] > 0).any(axis=1) & bool(options)
        shared += np.where(undone, -np.inf, merits[place])
    suitable = np.flatnonzero(shared == shared.max())

    def ways(place: int) -> list[dict[str, Any]]:
        usual = suitable[0 if place < len(held) else merits[place][suitable].argmax()]
        found = []
        for goal, by_choice in zip(goals[place], needs[place].T, strict=True):
            contested = bool(by_choice.min() <= trains < by_choice[usual])
            loans = choices[by_choice.argmin() if contested else usual]
            found.append(paths.way(goal, loans) | {"contested": contested})
        return found

    entries = [{"id": number, "ways": ways(place)} for place, number in enumerate((*held, *offered))]
    touring = bool(game.edition.rules["grand_tour_points"])
    for entry, (points, toured) in zip(
        entries, ticket_standings(states_of(game), game.edition, seat), strict=False
    ):
        entry |= {"points": points, "tour": toured and touring}
    return entries
