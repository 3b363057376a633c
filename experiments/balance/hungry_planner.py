"""A second ticket player for the balance studies: the planner, made eager for more tickets."""

import numpy as np

from ttr_sim import Edition
from ttr_sim.agents._compiled import Planner
from ttr_sim.agents._planner.weights import prepare_planner, shipped_weights

APPETITE = {
    "more_plan_left": 6.0,  # it draws tickets while so many trains of its plan are still to place,
    "more_spare_trains": 10.0,  # if it has so many to spare,
    "more_rival_trains": 8.0,  # and the end is so far off
    "per_point": 0.0,  # it does not go out of its way for long routes
    "per_train": 1.0,
    "per_route": 1.0,
    "crowding": 1.0,
}


class Hungry(Planner):
    """Takes short paths, and draws tickets again as soon as its own are nearly done."""

    def _seat(self, edition: Edition) -> np.ndarray:
        seat = super()._seat(edition)
        prepare_planner(seat["planner"][0], edition, shipped_weights(edition) | APPETITE)
        return seat
