"""Fills in what only a seat itself knows: its cards, its tickets and its plan.

A view has them for the viewer alone. A critic's hidden graph has them for every seat.
"""

from ttr_sim._core.kernels import points_reached
from ttr_sim._core.layout import KINDS, LOCOMOTIVE, OPENING, Rules, State
from ttr_sim._jit import inline, kernel, local
from ttr_sim._jit.bits import members
from ttr_sim.agents._graph.features import CardRows, RouteRows, SeatRow, TicketRows
from ttr_sim.agents._network.records import NetworkState
from ttr_sim.agents._planner.budget import BUDGET, make_budget
from ttr_sim.agents._planner.plan import ticket_worth
from ttr_sim.agents._planner.records import PlannerState


@inline
def describe_hand(game: State, seat: int, later: int, rows: CardRows) -> None:
    """Describe a seat's hand. In a view, a rival's hand holds just the cards that it was seen to take."""
    for kind in range(KINDS):
        rows[kind].held_by[later] = game.hand[seat, kind] / 5


@inline
def describe_held_tickets(game: State, later: int, rows: TicketRows) -> None:
    """Mark the mover's tickets, and those that it is choosing among."""
    seat = game.seat
    for place in range(game.ticket_count[seat]):
        rows[game.tickets[seat, place]].held_by[later] = 1
    if game.phase != OPENING or game.ticket_count[seat] == 0:  # or else they are its rejects
        for place in range(game.offer_count[seat]):
            rows[game.offer[seat, place]].offered = 1
            rows[game.offer[seat, place]].held_by[later] = 0.5


@kernel
def describe_plan(
    game: State, rules: Rules, planner: PlannerState, policy: NetworkState, row: SeatRow
) -> None:
    """Sum up the mover's plan, which must be up to date."""
    network, budget = planner.plan.network, local(BUDGET)
    make_budget(game, rules, planner, budget)
    row.shown = 1
    for place in range(game.ticket_count[game.seat]):
        reached = points_reached(rules, game.network[game.seat], game.tickets[game.seat, place])
        row.secured += ticket_worth(rules, reached) * (reached > 0) / policy.unit
    row.plan_trains = network.trains / 16
    row.plan_points = 2 * network.points / policy.unit
    row.plan_lost = 3 * network.lost_points / policy.unit
    row.plan_short = max(0, budget.missing - budget.spare[LOCOMOTIVE]) / 8


@kernel
def describe_rivals_plan(rules: Rules, planner: PlannerState, row: SeatRow, routes: RouteRows) -> None:
    """Mark a rival's planned routes. Call it after `describe_routes`, whose result it reads."""
    for word in range(rules.words):
        for route in members(planner.plan.network.routes[word], word):
            routes[route].rivals_plan += 1
            row.plan_shared += routes[route].planned * rules.length[route] / 8
