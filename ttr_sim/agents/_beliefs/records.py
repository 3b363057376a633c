"""The record of one seat's beliefs at one moment."""

from typing import Annotated, Any, TypeAlias

from ttr_sim._core.layout import STATE
from ttr_sim._jit import array_of, layout, record_of
from ttr_sim._support.constants import MAX_CITIES, MAX_SEATS, MAX_TICKETS
from ttr_sim.agents._planner.records import PLANNER

STYLES = ("planner", "hoarder", "greedy")
PLANS, HOARDS, GRABS = range(len(STYLES))

# Signs that a rival holds a ticket. The last two depend on its other tickets too.
CLUES = (
    *("points", "trains_saved", "trains_to_go", "to_go_late", "cost_to_go", "joined", "out_of_reach"),
    *("ends_reached", "loose_ends", "colors_picked", "long", "routes_explained", "track_shared"),
)
POINTS, SAVED, TO_GO, TO_GO_LATE, COST, JOINED, OUT_OF_REACH = range(7)
REACHED, LOOSE, PICKED, IS_LONG, EXPLAINED, SHARED = range(7, len(CLUES))

# The clues weigh differently for each kind of ticket.
HOLDINGS = ("planned_opening", "planned_later", "ignored")
PLANNED_OPENING, PLANNED_LATER, IGNORED = range(len(HOLDINGS))

ROUTES_READ = 32  # of a rival's routes, only the latest so many are clues

BELIEF = layout(
    ("seen", STATE),
    ("seat", "i8"),
    ("planner", PLANNER),  # stands in for any rival who plans
    ("weights", "f8", (len(HOLDINGS), len(CLUES))),
    ("styles", "f8", (MAX_SEATS, len(STYLES))),  # probabilities
    ("clues", "f4", (MAX_SEATS, MAX_TICKETS, len(CLUES))),
    ("log_odds", "f8", (MAX_SEATS, len(HOLDINGS), MAX_TICKETS)),  # from all the clues but the last two
    ("fit", "f4", (MAX_SEATS, MAX_TICKETS, ROUTES_READ)),  # 1 where a route lies on a shortest path
    ("aside", "i2", (MAX_TICKETS, MAX_CITIES)),  # trains from a city to a ticket's shortest paths
)
BeliefState: TypeAlias = Annotated[Any, record_of(BELIEF)]
Beliefs: TypeAlias = Annotated[Any, array_of(BELIEF)]
