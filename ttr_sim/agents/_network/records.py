"""The records of a seat that the network plays, and of one decision's working."""

from typing import Annotated, Any, TypeAlias

from ttr_sim._core.layout import COUNTS, KINDS, ROUTE_SET, ROUTE_WORDS
from ttr_sim._jit import BLOCK, layout, record_of
from ttr_sim._support.constants import MAX_CITIES, MAX_ROUTES, MAX_SEATS, MAX_TICKETS
from ttr_sim.agents._network.inputs import MAX_OPTIONS, OPTION, PILE, RULE_FEATURES, SITUATION
from ttr_sim.agents._planner.budget import BUDGET
from ttr_sim.agents._planner.plan import VALUES

MAX_WIDTH_OF_LAYER, MAX_RANK = 1024, 512
HEADS = 2 * MAX_RANK + BLOCK

# What losing a route would cost the rivals, and the mover. `trains` counts quarters.
CUT = layout(*[(name, "u1") for name in ("points", "trains", "gap", "own_points", "own_trains")])
CONTEST = layout(
    ("chance", "u1", (MAX_SEATS, MAX_TICKETS)),  # that a seat holds a ticket which it can still finish
    ("use", "i2", MAX_ROUTES),  # the sum of those chances, over rivals' tickets whose cheapest way it lies on
    ("measured", "i8", ROUTE_WORDS),  # the routes whose `cuts` are known
    *[
        (name, "f4", MAX_SEATS) for name in ("joined", "unfinished", "lost", "trains_needed")
    ],  # expected of tickets
    *[(name, "i2", MAX_SEATS) for name in ("next_path", "longest", "gap_start", "gap_goal")],
    *[(name, "i2") for name in ("rivals_path", "rivals_next_path", "most_use")],
    ("knows_own", "?"),
)

# A cache: it follows from the board and the seat's own tickets alone, so keeping it never changes a move.
SURVEY = layout(
    ("key", "i8"),  # 0 while there is nothing in it
    ("planned", "i8", ROUTE_WORDS),  # the plan's routes, with their twins
    ("rivals_reach", "i1", MAX_CITIES),  # how many rivals have a route there
    ("reach", "i2", MAX_CITIES),  # the longest path from there, once the plan is built
    ("part", "i1", MAX_CITIES),  # its label then
    ("danger", "u1", MAX_ROUTES),  # how well it would serve the tickets that rivals seem to hold
    ("gap", "u1", MAX_ROUTES),  # how short a gap in a rival's network it lies in
    *[
        (name, "i2", MAX_SEATS)
        for name in ("measured", "path", "parts", "gap_trains", "to_go", "likely_points")
    ],
    ("bonus", "i4", MAX_SEATS),  # a rival's leaves out what is secret
    *[(name, "i4") for name in ("planned_path", "planned_bonus", "route_points", "secured", "joined")],
    *[
        (name, "i4") for name in ("exposed", "contested")
    ],  # planned routes: without a twin, and beside a rival
    *[(name, "i1", KINDS) for name in ("longest", "extending")],  # open and unplanned, by colour
    ("open", "i2", COUNTS),  # by length
    ("contest", CONTEST),  # blanked for each survey, unlike the next three
    ("paths_from", "i2", (MAX_SEATS, MAX_CITIES)),  # each seat's longest path from each city
    ("ticket_trains", "u1", (MAX_SEATS, MAX_TICKETS)),  # what each seat needs for each ticket
    ("cuts", CUT, MAX_ROUTES),
)

NETWORK_STATE = layout(
    ("address", "i8"),  # of the weights in this process
    *[(name, "i8") for name in ("size", "width", "rank")],
    ("temperature", "f8"),
    ("unit", "f8"),  # points; about a third of a good score
    ("rules", RULE_FEATURES),
    ("unskilled", "?"),  # in training, the seat is a bot whose moves the network only watches
    ("contests", "?"),  # the network reads the inputs about cuts and the endgame, which version 2 lacks
    ("survey", SURVEY),
)

SCRATCH = layout(
    ("choice", "i8"),  # the planner's
    ("budget", BUDGET),
    ("keeps", VALUES),
    ("claimable", ROUTE_SET),
    ("quick", "i8", ROUTE_WORDS),  # the routes of the quick plan
    ("quick_needs", "i8", KINDS),
    ("saving", "i2", MAX_ROUTES),  # what having the route would take off the quick plan's cost
    ("regret", "i2", MAX_ROUTES),  # what going by it adds to some ticket's
    ("piles", PILE, KINDS),
)

EVALUATION = layout(
    ("situation", SITUATION),
    ("options", OPTION, MAX_OPTIONS),
    ("count", "i8"),
    ("actions", "i8", MAX_OPTIONS),
    ("logits", "f4", MAX_OPTIONS),
    ("heads", "f4", HEADS),  # the layer that each action is rated by
    ("base", "f8"),  # the points that the seat has already; the network estimates the rest
    *[(name, "f8") for name in ("score", "margin")],  # expected at the end, in points
)

Contest: TypeAlias = Annotated[Any, record_of(CONTEST)]
Survey: TypeAlias = Annotated[Any, record_of(SURVEY)]
NetworkState: TypeAlias = Annotated[Any, record_of(NETWORK_STATE)]
Scratch: TypeAlias = Annotated[Any, record_of(SCRATCH)]
Evaluation: TypeAlias = Annotated[Any, record_of(EVALUATION)]
