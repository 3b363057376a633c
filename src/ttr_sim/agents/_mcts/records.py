"""The records of a search. It lives wholly in them, so Python can run it a slice at a time."""

from typing import Annotated, Any, TypeAlias

import numpy as np

from ttr_sim._constants import MAX_ROUTES, MAX_SEATS
from ttr_sim._core.jit import array_of, record_of
from ttr_sim._core.layout import layout
from ttr_sim.agents._seat import SEAT

MAX_WIDTH = 32
MAX_DEPTH = 6

# What speaks for trying an action. The prior is a weighted sum of these.
TRAITS = (
    *("planners_choice", "planners_claim", "planners_tickets"),
    *("blind", "pick", "pick_value", "pick_needed", "pick_pile", "pick_locomotive", "draw_late"),
    *("planned", "planned_urgency", "planned_harm", "planned_late"),
    *("unplanned", "unplanned_points", "unplanned_length", "unplanned_harm", "unplanned_late"),
    *("extends", "breaks_plan", "blocks", "ends_game", "ends_unfinished", "last_turn_gain"),
    *("tickets", "tickets_plan_left", "tickets_time", "tickets_network"),
    *("station", "planned_station", "keep_shortfall", "keep_count", "pay_harm"),
)
TRAIT_VALUES = np.dtype(  # each under its name, and all of them as the array `values`
    {
        "names": [*TRAITS, "values"],
        "formats": ["f8"] * len(TRAITS) + [("f8", len(TRAITS))],
        "offsets": [*range(0, 8 * len(TRAITS), 8), 0],
    },
    align=True,
)

CANDIDATES = layout(("count", "i8"), ("actions", "i8", MAX_WIDTH), ("priors", "f8", MAX_WIDTH))

# The tree is open-loop: a node stands for a sequence of the searching seat's own turns, whatever the others do.
NODE = layout(
    *[(name, "i4") for name in ("action", "first_child", "sibling", "visits")],
    ("gain", "f8"),  # the sum of its rollouts' values, each less the mean of its world
)

TALLY = layout(
    *[(name, "f8") for name in ("rollouts", "value", "margin", "margin_squared", "win", "win_squared")]
)

SETTINGS = layout(
    *[(name, "i8") for name in ("width", "depth", "inner_width", "widen_after")],
    *[
        (name, "f8")
        for name in ("margin_unit", "saturation", "win_bonus", "prior_weight", "loyalty", "exploration")
    ],
    *[(name, "?") for name in ("shared_worlds", "blocking")],
)

SEARCH = layout(
    ("settings", SETTINGS),
    ("weights", "f8", len(TRAITS)),
    ("seats", SEAT, MAX_SEATS),  # who plays in the rollouts
    ("damage", "f8", MAX_ROUTES),  # the points that rivals are expected to lose with a route
    ("root", CANDIDATES),  # candidate n is node n
    ("alive", "i1", MAX_WIDTH),
    ("tallies", TALLY, MAX_WIDTH),
    ("seed", "i8"),
    ("worlds", "i8"),
    ("node_count", "i8"),
)

Traits: TypeAlias = Annotated[Any, record_of(TRAIT_VALUES)]
TraitRows: TypeAlias = Annotated[Any, array_of(TRAIT_VALUES)]
Candidates: TypeAlias = Annotated[Any, record_of(CANDIDATES)]
Nodes: TypeAlias = Annotated[Any, array_of(NODE)]
Search: TypeAlias = Annotated[Any, record_of(SEARCH)]
Searches: TypeAlias = Annotated[Any, array_of(SEARCH)]
