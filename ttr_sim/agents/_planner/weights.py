"""The planner's tuned weights, a set for each kind of game and one for each mechanism.

experiments/bots/tune_planner.py writes them.
"""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ttr_sim._core.layout import GRAY
from ttr_sim._editions import Edition, is_race_edition, mechanisms_of, tables_of
from ttr_sim.agents._planner.records import COMMON_WEIGHTS, COST_UNIT, MECHANISM_WEIGHTS, WEIGHT_NAMES

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
LEAST_COST, GREATEST_COST = 0.5, 200.0
FEW_TRAINS = 25


def kind_of_game(edition: Edition) -> str:
    """Find which set of weights suits some rules. A game without any mechanism has one of the last four."""
    mechanisms = heeded_mechanisms(edition)
    scarce = not edition.rules["locomotives_wild"]
    if mechanisms and edition.rules["trains"] <= FEW_TRAINS:
        return "short_with_districts" if "districts" in mechanisms else "short"
    if "destinations" in mechanisms and scarce:
        return "borders"
    if "grand_tour" in mechanisms and not scarce and not edition.rules["stations"]:
        return "loops"
    if is_race_edition(edition):
        return "race"
    if scarce:
        return "scarce_locomotives"
    return "stations" if edition.rules["stations"] else "plain"


def heeded_mechanisms(edition: Edition) -> list[str]:
    return (
        []
        if is_race_edition(edition)
        else [name for name in mechanisms_of(edition) if name in MECHANISM_WEIGHTS]
    )


@cache
def _all_weights() -> dict[str, dict[str, float]]:
    return json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))


def shipped_weights(edition: Edition) -> dict[str, float]:
    stored = _all_weights()
    weights = dict.fromkeys(WEIGHT_NAMES, 0.0) | stored[kind_of_game(edition)]
    for mechanism in heeded_mechanisms(edition):
        weights |= stored[mechanism]
    return weights


def prepare_planner(planner: Any, edition: Edition, weights: Mapping[str, float]) -> None:
    """Fill a `PLANNER` record with weights, and with the cost that they give each route."""
    for name in WEIGHT_NAMES:
        planner["weights"][name] = weights[name]
    planner["has_extras"] = any(weights[name] for name in WEIGHT_NAMES if name not in COMMON_WEIGHTS)
    tables = tables_of(edition)[0]
    length = tables["length"].astype(float)
    single = (np.bitwise_count(tables["twins"].view(np.uint64)).sum(axis=1) == 1) & (tables["copies"] == 1)
    cost = (
        weights["per_route"]
        + weights["per_train"] * length
        - weights["per_point"] * tables["points"]
        + weights["per_colored_train"] * length * (tables["color"] != GRAY)
        + weights["per_ferry_symbol"] * tables["ferry"]
        + weights["per_tunnel"] * tables["tunnel"]
        + weights["per_single"] * single
    )
    planner["cost"] = np.rint(COST_UNIT * np.clip(cost, LEAST_COST, GREATEST_COST))
