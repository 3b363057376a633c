"""What the network is told of an edition, before any card is dealt."""

from typing import Any

import numpy as np

from ttr_sim._core.layout import GRAY
from ttr_sim._editions import Edition, bonuses_of, is_race_edition, mechanisms_of, tables_of

LEAST_UNIT, UNITS_IN_A_SCORE = 4.0, 2.5
SHORT_ROUTE = 2


def unit_of(edition: Edition) -> float:
    """Return the points, or in a race the tickets, that the network counts as 1."""
    if is_race_edition(edition):
        return max(1.0, edition.rules["ticket_target"] / UNITS_IN_A_SCORE)
    tables = tables_of(edition)[0]
    by_routes = tables["points"].sum() / tables["length"].sum()
    by_tickets = tables["ticket_points"].sum() / _ticket_lengths(tables).sum()
    return max(LEAST_UNIT, float(edition.rules["trains"] * (by_routes + by_tickets)) / UNITS_IN_A_SCORE)


def _ticket_lengths(tables: Any) -> np.ndarray:
    count = tables["ticket_count"]
    return tables["distance"][tables["ticket_a"][:count], tables["ticket_b"][:count]].astype(int)


def _per_train(tables: Any, chosen: np.ndarray) -> float:
    return float(tables["points"][chosen].sum() / max(1, tables["length"][chosen].sum()))


def rule_features(edition: Edition) -> dict[str, float]:
    """Return the fields of `RULE_FEATURES`.

    The kernel turns `doubles_open` and `crowding` to suit the number of players.
    """
    rules = edition.rules
    tables = tables_of(edition)[0]
    unit = unit_of(edition)
    lengths = tables["length"].astype(int)
    paid = {bonus.name: np.max(rules[bonus.rule]) / unit for bonus in bonuses_of(edition)}
    return {
        "trains": rules["trains"] / 45,
        "cards": tables["cards"].sum() / 110,
        "colors": len(rules["colors"]) / 8,
        "locomotives": 5 * rules["locomotive_cards"] / tables["cards"].sum(),
        "face_up": rules["face_up_cards"] / 5,
        "locomotive_ends_turn": rules["face_up_locomotive_ends_turn"],
        "scarce_locomotives": not rules["locomotives_wild"],
        "doubles_open": 0.0,
        "tickets_drawn": (rules["tickets_drawn"] - rules["tickets_keep"]) / 2,
        "rejects_return": rules["rejects_return"],
        "tunnels": rules["tunnel_cards"] * tables["tunnel"].sum() / tables["route_count"],
        "ferries": 3 * tables["ferry"].sum() / tables["route_count"],
        "trades": tables["trade"].any(),
        "stations": tables["stations"] / 3,
        "short_points": _per_train(tables, lengths <= SHORT_ROUTE) * rules["trains"] / unit,
        "long_points": _per_train(tables, lengths >= lengths.max() - SHORT_ROUTE)
        * rules["trains"]
        / unit
        / 2,
        "mean_length": lengths.sum() / tables["route_count"] / 3,
        "gray_share": 2 * lengths[tables["color"] == GRAY].sum() / lengths.sum(),
        "crowding": rules["trains"] / lengths.sum(),
        "ticket_length": 3 * _ticket_lengths(tables).mean() / rules["trains"],
        "ticket_points": 4
        * tables["ticket_points"].sum()
        / tables["ticket_count"]
        / unit
        * (not is_race_edition(edition)),
        "race": is_race_edition(edition),
        "path_bonus": 3 * paid.get("longest_path", 0),
        "globetrotter": 3 * paid.get("globetrotter", 0),
        "tour": paid.get("grand_tour", 0),
        "attractions": 10 * paid.get("attractions", 0),
        "districts": 10 * paid.get("districts", 0),
        "destinations": "destinations" in mechanisms_of(edition),
    }
