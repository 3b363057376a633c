"""What the network reads: one situation, and a few numbers for each of the mover's options.

No input belongs to a route, a city, a ticket or a colour, so one set of weights serves every board. Points are
counted in the edition's own unit. Stored weights depend on these records and on how they are filled.
"""

from typing import Annotated, Any, TypeAlias

import numpy as np

from ttr_sim._core.layout import KINDS
from ttr_sim._jit import BLOCK, array_of, layout, record_of, with_values
from ttr_sim._support.constants import MAX_SEATS

MAX_OPTIONS = 24
TICKETS_SHOWN = 4
LARGEST_INPUT = 8.0  # so that strange rules cannot take the network far from where it was trained


def float_fields(*groups: str) -> list[tuple[str, str]]:
    return [(name, "f4") for group in groups for name in group.split()]


RULE_FEATURES = layout(
    *float_fields(
        "trains cards colors locomotives face_up locomotive_ends_turn scarce_locomotives doubles_open",
        "tickets_drawn rejects_return tunnels ferries trades stations short_points long_points",
        "mean_length gray_share crowding ticket_length ticket_points race",
        "path_bonus globetrotter tour attractions districts destinations",
    )
)
PROGRESS = layout(
    *float_fields(
        "opening first_pick second_card paying keeping owed pending_length pending_planned",
        "three_players four_players five_players final_round early unskilled",
        "supply few_cards tickets_left no_tickets time last_rounds rival_trains rival_may_end",
    ),
    *float_fields("open_1 open_2 open_3 open_4 open_5 open_6"),  # routes within reach, by length
)
OWN = layout(
    *float_fields(
        "trains trains_share last_trains hand paid_share stations tickets joined_tickets secured bonus lead",
        "path path_lead planned_path planned_path_lead ticket_lead parts to_target coast_to_coast",
    )
)
# The planner's network for the tickets, and a quick one that goes where the hand's colours do.
PLANS = layout(
    *float_fields(
        "done routes trains route_points points lost_points tickets stations extra_trains bonus",
        "missing colors_missing short paid_for spare_trains overrun turns turns_to_spare exposed contested",
        "quick_routes quick_trains quick_cost quick_short quick_lost useful_share",
        "prospect_free prospect_near prospect_middling prospect_far",
        "offer_points offer_lost offer_trains offer_cost",
    )
)
PILE = layout(
    *float_fields(
        "hand spare short quick_short face_up unseen rivals_hold nearly longest extending long_short"
    )
)
RIVAL = layout(
    *float_fields(
        "present moves_next trains last_trains time hand picky tickets later_tickets lead",
        "path parts gap to_go likely_points stations",
    )
)
TICKET_FEATURES = layout(*float_fields("present points cost trains lost"))  # an unfinished ticket
ENDGAME = layout(
    *float_fields(
        "path_edge next_path_lead rivals_next_path_lead unfinished lead_now",
        "rival_joined rival_unfinished rival_lost rival_trains_needed most_use",
        "can_end rival_can_end ends_soon rival_ends_soon ends_first",
    )
)

SITUATION = with_values(
    layout(
        ("rules", RULE_FEATURES),
        ("progress", PROGRESS),
        ("own", OWN),
        ("plans", PLANS),
        ("piles", PILE, KINDS),  # colours from the most held down, then locomotives
        ("rivals", RIVAL, MAX_SEATS - 1),  # from the nearest to ending the game
        ("tickets", TICKET_FEATURES, TICKETS_SHOWN),  # from the dearest down
        ("endgame", ENDGAME),
    ),
    "f4",
    BLOCK,
)

OPTION = with_values(
    layout(
        *float_fields("planners blind pick pick_locomotive claim station tickets pay discard decline keep"),
        ("pile", PILE),  # of the colour that it takes or spends
        *float_fields(
            "length points gray tunnel ferry detour twinned few_exits",
            "planned quick_planned saving nearness completes bonus",
            "cards locomotives needed_cards traded cards_left",
            "extends path_gain joins touches loops",
            "rival_ends danger gap ends_game overrun",
            "kept kept_points lost_points kept_trains kept_cost kept_route_points shortfall",
            "rival_use cut_points cut_trains cut_gap exposed_points exposed_trains rival_could_pay",
            "path_added path_added_later takes_path secures_path path_denied denies_best_path",
        ),
    ),
    "f4",
    BLOCK,
)
SITUATION_SIZE, OPTION_SIZE = (record["values"].shape[0] for record in (SITUATION, OPTION))

RuleFeatures: TypeAlias = Annotated[Any, record_of(RULE_FEATURES)]
CardPile: TypeAlias = Annotated[Any, record_of(PILE)]
Rival: TypeAlias = Annotated[Any, record_of(RIVAL)]
TicketFeatures: TypeAlias = Annotated[Any, record_of(TICKET_FEATURES)]
Situation: TypeAlias = Annotated[Any, record_of(SITUATION)]
Option: TypeAlias = Annotated[Any, record_of(OPTION)]
Numbers: TypeAlias = Annotated[Any, array_of(np.float32, layout="A")]


def _count_to(record: np.dtype, name: str, beyond: bool = False) -> int:
    """Count a record's numbers up to a field, or `beyond` it."""
    field, offset = record.fields[name][:2]  # type: ignore[index]
    return (offset + beyond * field.itemsize) // np.dtype("f4").itemsize


# How many numbers the layers read, and how many of them version 2 of the network had.
INPUTS = {
    "first": _count_to(SITUATION, "endgame", True),
    "options": _count_to(OPTION, "denies_best_path", True),
}
EARLIER_INPUTS = {"first": _count_to(SITUATION, "endgame"), "options": _count_to(OPTION, "rival_use")}
