"""Every feature of an observation. The layout, the kernels' offsets and the manual follow from this list."""

from typing import Annotated, Any, NamedTuple, TypeAlias

import numpy as np

from ttr_sim._core.kernels import BONUSES
from ttr_sim._core.layout import PHASES
from ttr_sim._jit import array_of, layout, record_of
from ttr_sim._paths import FAR
from ttr_sim._support.constants import (
    MAX_BONUSES,
    MAX_CARDS,
    MAX_CITIES,
    MAX_DISTRICT,
    MAX_LENGTH,
    MAX_ROUTES,
    MAX_SEATS,
    MAX_TICKET_POINTS,
    MAX_TICKETS,
    MAX_TRAINS,
)

LARGEST = 2**15 - 1  # features are counted in 16 bits
OWNED = 16  # added to the order of a claim, so that the first claim stands well clear of 0


class Feature(NamedTuple):
    """A whole number from 0 to `most`, which the observation shows divided by `unit`."""

    name: str
    meaning: str
    unit: int = 1
    most: int = 1
    per_seat: bool = False  # it comes once for each seat, as NAME_0 for the viewer, NAME_1 for the next ...
    only_in: str | None = None  # the one scheme that has it, if all do not


def _cards(name: str, meaning: str, unit: int = 4, per_seat: bool = False) -> Feature:
    return Feature(name, meaning, unit, MAX_CARDS, per_seat)


def _trains(name: str, meaning: str, unit: int = 16) -> Feature:
    return Feature(name, meaning, unit, MAX_TRAINS)


def _tickets(name: str, meaning: str, unit: int = 4) -> Feature:
    return Feature(name, meaning, unit, MAX_TICKETS + 1)


def _count(name: str, meaning: str, unit: int) -> Feature:
    return Feature(name, meaning, unit, LARGEST)


def _length(name: str, meaning: str) -> Feature:
    return Feature(name, meaning, 4, MAX_LENGTH)


def _extended(*features: Feature) -> tuple[Feature, ...]:
    return tuple(feature._replace(only_in="extended") for feature in features)


FEATURES: dict[str, tuple[Feature, ...]] = {
    "game": (
        *(Feature(f"phase_{phase}", f"The phase is `{phase}`.") for phase in PHASES),
        Feature("seat", "The viewer's place in the turn order, from 0.", 4, MAX_SEATS),
        _count("turn", "Turns played.", 64),
        Feature("final_round", "The final round has begun."),
        Feature("turns_left", "Turns left in the final round.", 4, MAX_SEATS),
        Feature("passes", "Passes in a row.", 4, MAX_SEATS),
        _cards("deck", "Cards in the deck.", 64),
        _tickets("ticket_deck", "Tickets in the ticket deck.", 32),
        _cards("owed", "Cards owed for a surcharge or a trade."),
        Feature("pending_route", "The route being paid for, counted from 1.", MAX_ROUTES, MAX_ROUTES),
        _length("pending_length", "Its length."),
        Feature("pending_tunnel", "It is a tunnel."),
        _trains("fewest_rival_trains", "The fewest trains that a rival has."),
        _trains("last_trains", "How far the fewest trains of any seat are below 12.", 8),
        *_extended(
            _tickets("tickets_joined", "The viewer's tickets that are joined."),
            _tickets("tickets_planned", "Its other tickets that are in the plan."),
            _tickets("tickets_lost", "Its tickets that are blocked, or do not fit its trains."),
            _count("points_joined", "The points of the joined tickets.", 32),
            _count("points_planned", "The points of the planned tickets.", 32),
            _count("points_lost", "The points of the lost tickets.", 32),
            _trains("plan_routes", "Routes that the plan still needs.", 4),
            _trains("plan_trains", "Their trains."),
            _count("plan_points", "Their route points.", 32),
            _trains("plan_gray", "The trains of the gray ones.", 8),
            _trains(
                "plan_short", "Cards that the hand lacks for the whole plan, with locomotives as wild.", 8
            ),
            _trains("spare_trains", "Trains that the plan leaves over."),
            _count(
                "prospect_free",
                "Mean points of the tickets left to draw, if only those count that the plan joins.",
                4,
            ),
            _count("prospect_near", "The same, for those within 4 turns of the plan.", 4),
            _count("prospect_far", "The same, for those within 8 turns of the plan.", 4),
            Feature("long_routes", "Open routes of length 5 or more.", 8, MAX_ROUTES),
        ),
    ),
    "seat": (
        Feature("to_move", "It is this seat's decision."),
        _trains("trains", "Trains left."),
        _cards("cards", "Cards in hand.", 16),
        _tickets("tickets", "Tickets in hand. A rival's opening choice is hidden until all have chosen."),
        _tickets("offer", "Tickets on offer."),
        _tickets("opening_tickets", "Tickets kept at the opening."),
        _count("route_points", "Points from routes.", 32),
        *_extended(
            _trains("longest_path", "The longest path, in trains."),
        ),
        _tickets("stations", "Stations built."),
        _tickets("done", "In a race, tickets done."),
        Feature("coast_to_coast", "In a race, it has the coast-to-coast card."),
        _count("blind_picks", "Cards drawn blind.", 32),
        _count("face_up_picks", "Face-up cards taken.", 32),
    ),
    "card": (
        _cards("hand", "In the viewer's hand."),
        _cards("face_up", "Face up.", 2),
        _cards("discards", "In the discards.", 8),
        _cards("unseen", "In the deck, or in the unknown part of a rival's hand.", 8),
        _cards("laid", "Laid down for a tunnel."),
        _cards("revealed", "Revealed for a tunnel."),
        *_extended(
            _trains("needed", "What the plan's routes of this colour take; for locomotives, its ferries.", 4),
            _trains("short", "How many of those the hand lacks.", 4),
            _cards("spare", "In hand beyond what is needed."),
            Feature("most_spare", "No colour has more to spare."),
            _length("longest_open", "The longest open route of this colour; for locomotives, gray."),
            _length("longest_extending", "The longest of those at a loose end."),
        ),
        _cards("known", "Seen to enter the seat's hand, and not spent since.", per_seat=True),
    ),
    "keep": _extended(
        _count("points", "The points of these tickets of the viewer's offer.", 16),
        _count("points_lost", "The points of those that the plan could not take on.", 16),
        _trains("routes", "Routes that the others add to the plan.", 4),
        _trains("trains", "Their trains."),
        _count("route_points", "Their route points.", 32),
        _trains("spare_trains", "Trains that the plan would then leave over."),
    ),
    "ticket": (
        Feature("held", "The viewer holds it."),
        _tickets("offered", "Its place in the viewer's offer, from 1."),
        Feature(
            "trains_needed", f"If held or offered, the trains on its best path; {FAR} if blocked.", 32, FAR
        ),
        _tickets("depth", "The viewer put it under the deck, and it is no deeper than this.", 32),
        _tickets(
            "gone", "1 if the viewer put it out of the game; in a race, 1 + the seat that completed it."
        ),
        *_extended(
            _trains(
                "plan_trains", "If it is in the plan, the trains that it adds to those of dearer tickets."
            ),
            Feature("half_turns", f"The cost of its quickest path: 0 if joined, {FAR} if blocked.", 32, FAR),
        ),
    ),
    "station": (
        Feature("pending", "A station in this city is being paid for."),
        Feature("owner", "The seat has one here.", per_seat=True),
        *_extended(
            _count("half_turns_saved", "What one here would take off the viewer's quickest paths.", 16)
        ),
    ),
    "city": _extended(
        Feature("loose_end", "Just one of the viewer's routes and planned routes ends here."),
        Feature("reached", "One of the viewer's routes ends here."),
        Feature("rivals_reach", "One of a rival's routes ends here."),
    ),
    "route": (
        Feature("open", "The viewer may claim it, given the cards."),
        _length(
            "cards_missing", "If open, the spaces that the hand's colours leave to be paid in locomotives."
        ),
        Feature("best_path", "It is open, and on a best path of a ticket that the viewer holds."),
        *_extended(
            Feature("planned", "The plan still needs it or its twin."),
            Feature(
                "half_turns_saved", "If open, the most that it takes off a planned path.", 8, MAX_LENGTH + 2
            ),
            Feature("rival_gap", "It is open, and would join two parts of a rival's network."),
        ),
        Feature(
            "owner",
            f"If the seat owns it, {OWNED} plus how many routes it had before.",
            OWNED,
            MAX_TRAINS + OWNED,
            True,
        ),
    ),
}

# By mechanism, the features that come last in their groups in the editions that have it.
_EACH_BONUS = {
    bonus.name: {
        "game" if bonus.secret else "seat": (
            _count(
                bonus.name, f"The {'viewer' if bonus.secret else 'seat'}'s points from this bonus so far.", 8
            ),
        ),
        "route": (
            _count(f"{bonus.name}_gain", "If open, what claiming it would add to the viewer's bonus.", 4),
        ),
    }
    for bonus in BONUSES
    if bonus.own
}
_BESIDES: dict[str, dict[str, tuple[Feature, ...]]] = {
    "destinations": {
        "ticket": (
            Feature(
                "points_reached",
                "If held, the points of the dearest destination that the viewer's routes join.",
                16,
                MAX_TICKET_POINTS,
            ),
        ),
        "city": (
            Feature(
                "country", "For a border crossing, its place in `board.countries`, from 1.", 4, MAX_CITIES
            ),
        ),
        "destination": (
            Feature(
                "trains_needed",
                f"If its ticket is held or offered, and no dearer one is reached, the trains to it; {FAR} if blocked.",
                32,
                FAR,
            ),
        ),
    },
    "grand_tour": {
        "ticket": (Feature("on_tour", "The viewer holds it, and has joined it by two paths."),),
    },
    "attractions": {"city": (Feature("attraction", "It is an attraction."),)},
    "districts": {"city": (Feature("district", "The number of its district.", 4, MAX_DISTRICT),)},
}
MECHANISM_FEATURES: dict[str, list[tuple[str, Feature]]] = {
    name: [
        (group, feature)
        for table in (_EACH_BONUS, _BESIDES)
        for group, some in table.get(name, {}).items()
        for feature in some
    ]
    for name in _BESIDES | _EACH_BONUS
}

# Where each feature starts, as GROUP_NAME. Being unsigned spares the kernels a test for negative indices.
OFFSETS = layout(
    *[(f"{group}_{feature.name}", "u2") for group, features in FEATURES.items() for feature in features],
    # These are 0 in an edition without the mechanism.
    *[(f"{group}_{feature.name}", "u2") for some in MECHANISM_FEATURES.values() for group, feature in some],
    *[
        (name, "u2", MAX_BONUSES) for name in ("bonus_points", "bonus_gain")
    ],  # the same, by the bonus's number
    ("bonus_seats", "u1", MAX_BONUSES),  # how many seats' points are shown
    ("first_destination", "u2", MAX_TICKETS),
    ("has_mechanisms", "?"),
    *[(name, "u2") for name in ("keeps", "stations", "first_keep")],
    ("ranked", "u1", MAX_TICKETS),  # the tickets, dearest first
    ("rank", "u1", MAX_TICKETS),  # each ticket's place among those
)
Offsets: TypeAlias = Annotated[Any, record_of(OFFSETS)]
OffsetsArray: TypeAlias = Annotated[Any, array_of(OFFSETS)]  # of one record
RawObservation: TypeAlias = Annotated[
    Any, array_of(np.int16)
]  # one observation, before the division by units
RawObservations: TypeAlias = Annotated[Any, array_of(np.int16, 3)]  # by game and seat
