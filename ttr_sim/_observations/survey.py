"""The costs of getting about the board for one seat."""

from ttr_sim._core.kernels import far_end, rivals_routes, ways_of, within_reach
from ttr_sim._core.layout import NONE, Rules, State
from ttr_sim._jit import inline, kernel
from ttr_sim._jit.bits import WORD, members
from ttr_sim._observations.distances import Atlas, cost_between, fill_atlas
from ttr_sim._observations.features import FAR

LONGEST_SAVING = 30  # what rescuing a blocked ticket counts for


@inline
def way_cost(atlas: Atlas, rules: Rules, way: int) -> int:
    return cost_between(atlas, rules.way_a[way], rules.way_b[way])


@inline
def cheapest_way(atlas: Atlas, rules: Rules, ticket: int) -> int:
    """Of equally cheap ways, the dearest."""
    best = rules.first_way[ticket]
    for way in range(best + 1, rules.first_way[ticket + 1]):
        best = way if way_cost(atlas, rules, way) < way_cost(atlas, rules, best) else best
    return best


@inline
def ticket_cost(atlas: Atlas, rules: Rules, ticket: int) -> int:
    return way_cost(atlas, rules, cheapest_way(atlas, rules, ticket))


@inline
def cheapest_points(atlas: Atlas, rules: Rules, ticket: int) -> int:
    """What a ticket scores by its cheapest way."""
    return rules.way_points[cheapest_way(atlas, rules, ticket)]


@inline
def cost_by_loan(atlas: Atlas, rules: Rules, ticket: int, city: int, other: int) -> int:
    """A ticket's cost by a free route between two cities."""
    least = FAR
    for way in ways_of(rules, ticket):
        a, b = rules.way_a[way], rules.way_b[way]
        least = min(least, cost_between(atlas, a, city) + cost_between(atlas, b, other))
        least = min(least, cost_between(atlas, b, city) + cost_between(atlas, a, other))
    return least


@kernel
def best_loan(game: State, rules: Rules, seat: int, atlas: Atlas, city: int) -> tuple[int, int]:
    """The rival's route at a city that takes most off the seat's tickets, or NONE, and how much."""
    best, most = NONE, 0
    for word in range(rules.words):
        for route in members(rivals_routes(game, seat, word) & rules.touching[city, word], word):
            other = far_end(rules, route, city)
            saving = 0
            for place in range(game.ticket_count[seat]):
                ticket = game.tickets[seat, place]
                by_loan = cost_by_loan(atlas, rules, ticket, city, other)
                saving += min(LONGEST_SAVING, max(0, ticket_cost(atlas, rules, ticket) - by_loan))
            if saving > most:
                best, most = route, saving
    return best, most


@inline
def price_for_trains(game: State, rules: Rules, seat: int, claim_cost: int, atlas: Atlas) -> None:
    for word in range(rules.words):
        reach = within_reach(game, rules, seat, word)
        for bit in range(WORD):
            route = word * WORD + bit
            atlas.cost[route] = (rules.length[route] + claim_cost) | FAR * (~reach >> bit & 1)
        for route in members(game.owned[seat, word], word):
            atlas.cost[route] = 0


@kernel
def survey(game: State, rules: Rules, seat: int, claim_cost: int, atlas: Atlas) -> None:
    """Fill the atlas for a seat. An open route costs its length and `claim_cost`.

    Each of the seat's stations, in turn, borrows the route that saves most.
    """
    price_for_trains(game, rules, seat, claim_cost, atlas)
    fill_atlas(atlas, rules)
    for station in range(game.station_count[seat]):
        route, _ = best_loan(game, rules, seat, atlas, game.stations[seat, station])
        if route != NONE:
            atlas.cost[route] = 0
            fill_atlas(atlas, rules)
