"""The costs of getting about the board for one seat."""

from ttr_sim._core.kernels import far_end, rivals_routes, ways_of, within_reach
from ttr_sim._core.layout import NONE, Rules, State
from ttr_sim._jit import inline, kernel
from ttr_sim._jit.bits import WORD, members
from ttr_sim._paths.distances import FAR, Distances, cost_between, fill_distances

LONGEST_SAVING = 30  # what rescuing a blocked ticket counts for


@inline
def way_cost(distances: Distances, rules: Rules, way: int) -> int:
    return cost_between(distances, rules.way_a[way], rules.way_b[way])


@inline
def cheapest_way(distances: Distances, rules: Rules, ticket: int) -> int:
    """Choose a ticket's cheapest way, and of equally cheap ones the dearest."""
    best = rules.first_way[ticket]
    for way in range(best + 1, rules.first_way[ticket + 1]):
        best = way if way_cost(distances, rules, way) < way_cost(distances, rules, best) else best
    return best


@inline
def ticket_cost(distances: Distances, rules: Rules, ticket: int) -> int:
    return way_cost(distances, rules, cheapest_way(distances, rules, ticket))


@inline
def cheapest_points(distances: Distances, rules: Rules, ticket: int) -> int:
    """Return what a ticket scores by its cheapest way."""
    return rules.way_points[cheapest_way(distances, rules, ticket)]


@inline
def cost_by_loan(distances: Distances, rules: Rules, ticket: int, city: int, other: int) -> int:
    """Return a ticket's cost by a free route between two cities."""
    least = FAR
    for way in ways_of(rules, ticket):
        a, b = rules.way_a[way], rules.way_b[way]
        least = min(least, cost_between(distances, a, city) + cost_between(distances, b, other))
        least = min(least, cost_between(distances, b, city) + cost_between(distances, a, other))
    return least


@kernel
def best_loan(game: State, rules: Rules, seat: int, distances: Distances, city: int) -> tuple[int, int]:
    """Return the rival's route at a city that takes most off the seat's tickets, or NONE, and how much."""
    best, most = NONE, 0
    for word in range(rules.words):
        for route in members(rivals_routes(game, seat, word) & rules.touching[city, word], word):
            other = far_end(rules, route, city)
            saving = 0
            for place in range(game.ticket_count[seat]):
                ticket = game.tickets[seat, place]
                by_loan = cost_by_loan(distances, rules, ticket, city, other)
                saving += min(LONGEST_SAVING, max(0, ticket_cost(distances, rules, ticket) - by_loan))
            if saving > most:
                best, most = route, saving
    return best, most


@inline
def price_for_trains(game: State, rules: Rules, seat: int, claim_cost: int, distances: Distances) -> None:
    for word in range(rules.words):
        reach = within_reach(game, rules, seat, word)
        for bit in range(WORD):
            route = word * WORD + bit
            distances.cost[route] = (rules.length[route] + claim_cost) | FAR * (~reach >> bit & 1)
        for route in members(game.owned[seat, word], word):
            distances.cost[route] = 0


@kernel
def survey(game: State, rules: Rules, seat: int, claim_cost: int, distances: Distances) -> None:
    """Fill the distances for a seat. An open route costs its length and `claim_cost`.

    Each of the seat's stations, in turn, borrows the route that saves most.
    """
    price_for_trains(game, rules, seat, claim_cost, distances)
    fill_distances(distances, rules)
    for station in range(game.station_count[seat]):
        route, _ = best_loan(game, rules, seat, distances, game.stations[seat, station])
        if route != NONE:
            distances.cost[route] = 0
            fill_distances(distances, rules)
