"""The planner's records. Its weights are data, so tuning them needs no compiling."""

from typing import Annotated, Any, TypeAlias

from ttr_sim._core.layout import ROUTE_WORDS
from ttr_sim._jit import layout, record_of
from ttr_sim._support.constants import MAX_ROUTES, MAX_STATIONS

COMMON_WEIGHTS = (
    # A route's cost in a network, in points forgone.
    *("per_route", "per_train", "per_point", "per_colored_train", "per_ferry_symbol", "per_tunnel"),
    *("per_single", "per_station"),
    # Choosing tickets.
    *("ticket_worth", "give_up", "crowding", "overrun", "time_base", "time_per_rival_train", "time_per_card"),
    # Drawing more tickets, or swapping them in a race.
    *(
        "more_plan_left",
        "more_spare_trains",
        "more_rival_trains",
        "rival_card",
        "swap_cost",
        "swap_per_route",
    ),
    # Claiming a planned route.
    *(
        "claim",
        "claim_length",
        "claim_detour",
        "claim_contested",
        "claim_per_rival",
        "claim_hurry",
        "claim_late",
        "claim_missing",
        "hurry_trains",
    ),
    # Paying.
    *("pay_locomotive", "pay_needed", "pay_traded", "pay_pile", "pay_bare_tunnel"),
    # Spending spare trains.
    *("spare_claim", "spare_length", "spare_missing", "spare_extends", "spare_locomotive", "spare_reserve"),
    *("spare_hurry", "spare_hand", "spare_late", "spare_ends"),
    # Picking a face-up card, against 1 for a blind one.
    *(
        "pick_needed",
        "pick_per_missing",
        "pick_spare",
        "pick_locomotive",
        "pick_ferry",
        "pick_last",
        "pick_per_color",
        "pick_late",
    ),
)
# What it makes of the mechanisms that not every game has. At 0, it plays as if they were not there.
MECHANISM_WEIGHTS = {
    "destinations": ("destination_worth", "upgrade_worth"),
    "grand_tour": ("tour_worth", "tour_plan_left", "tour_reserve", "tour_per_ticket", "tour_claim"),
    "attractions": ("attraction_cost", "attraction_claim"),
    "districts": ("district_worth", "district_plan_left", "district_reserve", "district_claim"),
}
WEIGHT_NAMES = (*COMMON_WEIGHTS, *(name for names in MECHANISM_WEIGHTS.values() for name in names))
WEIGHTS = layout(*[(name, "f8") for name in WEIGHT_NAMES])

COST_UNIT = 8  # costs are whole eighths of a point
BLOCKED = 1 << 20


NETWORK = layout(
    ("routes", "i8", ROUTE_WORDS),  # still to claim
    ("borrowed", "i8", ROUTE_WORDS),
    ("tried", "i8", ROUTE_WORDS),  # on any path that was weighed; losing another route changes nothing
    *[(name, "i4") for name in ("trains", "cost", "tickets", "points", "lost_points")],
    ("station_count", "i4"),  # to build
    ("stations_used", "i4"),  # a bit for each built station that lends a route
    ("stations", "i1", MAX_STATIONS),
)

# A cache: it depends on the board and the seat's own tickets alone, so keeping it never changes a move.
PLAN = layout(
    ("network", NETWORK),
    ("needed", NETWORK),  # in a game with extras, the part of the network that the tickets need
    ("extending", "i8", ROUTE_WORDS),  # the routes at the network's loose ends
    ("signature", "i8"),
    ("valid", "?"),
)

PLANNER = layout(("plan", PLAN), ("weights", WEIGHTS), ("cost", "i4", MAX_ROUTES), ("has_extras", "?"))

Network: TypeAlias = Annotated[Any, record_of(NETWORK)]
PlannerState: TypeAlias = Annotated[Any, record_of(PLANNER)]
