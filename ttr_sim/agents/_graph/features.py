"""The features of the graph, as a record for each kind of row. docs/graph.md says what each means.

Stored weights depend on these records and on how they are filled, so a change needs a new `GRAPH_VERSION`.
"""

from typing import Annotated, Any, TypeAlias

import numpy as np

from ttr_sim._jit import array_of, layout, record_of, with_values
from ttr_sim._support.constants import MAX_SEATS
from ttr_sim.agents._network.inputs import INPUTS, OPTION, PILE, RIVAL, SITUATION, float_fields

GRAPH_VERSION = 1
_UNNAMED = ("", "public", "card")  # records whose names are left out of their features'


def _fields_of(record: np.dtype) -> list[tuple[str, np.dtype]]:
    return [(name, record[name]) for name in record.names or () if name != "values"]


def _row(*fields: tuple[Any, ...]) -> np.dtype:
    return with_values(layout(*fields), "f4")


# These two begin with what the shipped network reads.
GAME = _row(*_fields_of(SITUATION), *float_fields("to_move over points unit"))
ACTION = _row(*_fields_of(OPTION), *float_fields("shortlisted"))

# Seats are counted from the viewer's, in the order of play.
SEAT_ROW = _row(
    ("public", RIVAL),
    *float_fields(
        "to_move points",
        "shown secured plan_trains plan_points plan_lost plan_short plan_shared",
    ),
)
CARD = _row(("card", PILE), *float_fields("locomotive discards"), ("held_by", "f4", MAX_SEATS))
CITY = _row(
    *float_fields(
        "present open_exits reached trains_to_reach rivals_reach path_from_here ticket_ends",
        "own_station rival_station pending attraction district country coast",
    )
)
ROUTE = _row(
    *float_fields(
        "length present points gray tunnel ferry trade detour",
        "open twinned claimable cards_missing pending",
        "planned quick_planned saving nearness extends path_gain touches loops",
        "rival_ends danger gap rival_use rivals_plan",
    ),
    ("owned_by", "f4", MAX_SEATS),
)
TICKET = _row(
    *float_fields(
        "present points length long destinations joined trains_needed blocked offered gone rival_chance"
    ),
    ("held_by", "f4", MAX_SEATS),
)
ROWS = {
    "game": GAME,
    "seats": SEAT_ROW,
    "cards": CARD,
    "cities": CITY,
    "routes": ROUTE,
    "tickets": TICKET,
    "actions": ACTION,
}

GameRow: TypeAlias = Annotated[Any, record_of(GAME)]
ActionRow: TypeAlias = Annotated[Any, record_of(ACTION)]
SeatRow: TypeAlias = Annotated[Any, record_of(SEAT_ROW)]
RouteRow: TypeAlias = Annotated[Any, record_of(ROUTE)]
GameRows: TypeAlias = Annotated[Any, array_of(GAME)]
ActionRows: TypeAlias = Annotated[Any, array_of(ACTION)]
SeatRows: TypeAlias = Annotated[Any, array_of(SEAT_ROW)]
CardRows: TypeAlias = Annotated[Any, array_of(CARD)]
CityRows: TypeAlias = Annotated[Any, array_of(CITY)]
RouteRows: TypeAlias = Annotated[Any, array_of(ROUTE)]
TicketRows: TypeAlias = Annotated[Any, array_of(TICKET)]


def names_in(record: np.dtype, name: str = "") -> list[str]:
    """Name each number of a record, as in "length", "owned_by_1" and "rivals_0.trains"."""
    if record.subdtype:
        return [each for item in range(record.shape[0]) for each in names_in(record.base, f"{name}_{item}")]
    if not record.names:
        return [name]
    prefix = "" if name in _UNNAMED else f"{name}."
    return [each for field, part in _fields_of(record) for each in names_in(part, prefix + field)]


FEATURES = {key: tuple(names_in(record)) for key, record in ROWS.items()}
SITUATION_FEATURES, OPTION_FEATURES = INPUTS["first"], INPUTS["options"]


def graph_features() -> dict[str, tuple[str, ...]]:
    """Name the features along the last axis of each of the graph's arrays.

    >>> graph_features()["routes"][:3]
    ('length', 'present', 'points')
    """
    return dict(FEATURES)
