"""The records of a search. It lives wholly in them, so Python can run it a slice at a time."""

from typing import Annotated, Any, TypeAlias

from ttr_sim._core.layout import MAX_ACTIONS
from ttr_sim._jit import array_of, layout, record_of, with_values
from ttr_sim._support.constants import MAX_ROUTES, MAX_SEATS
from ttr_sim.agents._seat import SEAT

MAX_WIDTH = 32
MAX_DEPTH = 6

# What speaks for or against a move.
TRAITS = (
    *("planners_choice", "planners_claim"),
    *("blind", "pick", "pick_value", "pick_needed", "pick_pile", "pick_locomotive"),
    *("planned", "planned_urgency", "planned_harm"),
    *("unplanned", "unplanned_points", "unplanned_length", "unplanned_harm", "extends", "other_way"),
    *("cost_saved", "trains_saved", "routes_saved", "points_rescued", "path_gain", "trains_tight"),
    *("cards_lost", "pile_lost", "locomotives_paid"),
    *("blocks", "ends_game", "ends_unfinished", "last_turn_gain"),
    *("tickets", "tickets_plan_left", "tickets_time", "tickets_network"),
    *("station", "planned_station", "keep_shortfall", "keep_count", "pay_harm"),
)
# How the game stands, which decides how much each trait counts.
CIRCUMSTANCES = (
    *("always", "late", "final_round", "second_card", "crowded", "scarce_locomotives"),
    *("trains", "rivals_trains", "rivals_time", "hand"),
    *("plan_trains", "plan_done", "plan_paid_for", "cards_missing", "spare_trains"),
)
MEAN, SPREAD = range(2)  # of a prior


TRAIT_VALUES = with_values(layout(*[(name, "f8") for name in TRAITS]), "f8")
CIRCUMSTANCE_VALUES = with_values(layout(*[(name, "f8") for name in CIRCUMSTANCES]), "f8")

# What a move is thought to be worth, in points: a normal distribution.
GUESS = layout(("mean", "f8"), ("spread", "f8"))

CANDIDATE = layout(
    ("action", "i8"),
    ("alive", "?"),
    ("prior", GUESS),
    ("estimate", GUESS),  # the prior and the rollouts together
    ("latest", "f8"),  # its value in the latest world
    *[(name, "f8") for name in ("value", "margin", "margin_squared", "win", "win_squared")],  # sums
)

# The tree is open-loop: a node stands for a sequence of the searching seat's own turns, whatever the others do.
NODE = layout(
    *[(name, "i4") for name in ("action", "first_child", "sibling", "visits", "trials")],
    ("gain", "f4"),  # over the planner's move, summed over the trials
    *[(name, "f4") for name in ("prior_mean", "prior_spread")],
)

SETTINGS = layout(
    *[(name, "i8") for name in ("width", "depth", "widen_after", "damage_worlds")],
    *[(name, "f8") for name in ("margin_unit", "saturation", "win_bonus", "optimism", "usual_noise")],
    # For the network's evaluator.
    ("horizon", "i8"),
    *[(name, "f8") for name in ("unit", "prior_spread")],
    ("shared_worlds", "?"),
)

# How a rollout's estimates become a margin and a chance of winning; see leaves.py.
LEAF_WEIGHTS = layout(
    *[(name, "f8") for name in ("own", "best_rival", "rivals", "offset", "last_doubt", "doubt", "edge")]
)

SEARCH = layout(
    ("settings", SETTINGS),
    ("weights", "f8", (2, len(CIRCUMSTANCES), len(TRAITS))),  # for MEAN and SPREAD
    ("leaf_weights", LEAF_WEIGHTS, MAX_SEATS + 1),  # by the number of players
    ("priors", "f8", MAX_ACTIONS),  # a network's, in points
    ("seats", SEAT, MAX_SEATS),  # who plays in the rollouts
    ("damage", "f8", MAX_ROUTES),  # the points that rivals are expected to lose with a route
    ("candidates", CANDIDATE, MAX_WIDTH),  # candidate n is node n
    *[(name, "i8") for name in ("count", "seed", "worlds", "rollouts", "node_count")],
    *[(name, "f8") for name in ("noise_sum", "noise_count")],
)

Traits: TypeAlias = Annotated[Any, record_of(TRAIT_VALUES)]
Circumstances: TypeAlias = Annotated[Any, record_of(CIRCUMSTANCE_VALUES)]
Node: TypeAlias = Annotated[Any, record_of(NODE)]
Nodes: TypeAlias = Annotated[Any, array_of(NODE)]
Search: TypeAlias = Annotated[Any, record_of(SEARCH)]
Searches: TypeAlias = Annotated[Any, array_of(SEARCH)]
