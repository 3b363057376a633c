"""Distances and cheapest ways over a board, as kernels. The observations and the bots share them."""

from ttr_sim._paths.costs import (
    best_loan,
    cheapest_points,
    cheapest_way,
    price_for_trains,
    survey,
    ticket_cost,
    way_cost,
)
from ttr_sim._paths.distances import (
    BY_CITY,
    DISTANCES,
    FAR,
    Distances,
    add_shortcut,
    clear_distances,
    cost_between,
    fill_distances,
)
from ttr_sim._paths.tracing import PATH, Path, adopt_path, trace_path
