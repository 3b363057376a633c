"""The records that kernels work on, and the numbers that they hold.

A game is one flat `STATE` record, random streams included, so a copy is a memcpy and a batch is an array. A
board with its rules is one `RULES` record, so one compilation serves every edition.

Identical twins are one route here, with several `copies`: route `r` is claimed by action `FIRST_CLAIM + r`.
Sets of routes are bit masks of `ROUTE_WORDS` words.
"""

from typing import Annotated, Any, TypeAlias

import numpy as np

from ttr_sim._jit import array_of, layout, record_of
from ttr_sim._jit.bits import WORD
from ttr_sim._support.constants import (
    MAX_BONUSES,
    MAX_CARDS,
    MAX_CITIES,
    MAX_FACE_UP,
    MAX_LENGTH,
    MAX_OFFER,
    MAX_ROUTES,
    MAX_SEATS,
    MAX_STATIONS,
    MAX_STEPS,
    MAX_TICKETS,
    MAX_TRAINS,
    MAX_WAYS,
)

NONE = -1

COLOR_COUNT = 8
LOCOMOTIVE = 8  # a kind of card, after the colours
GRAY = 8  # a route's colour, after the colours
KINDS = 9

ROUTE_WORDS = MAX_ROUTES // WORD  # they fill one vector of lanes
COUNTS = MAX_LENGTH + 1  # the size of a table with a row for each count from 0 to the longest route
MAX_ACTIONS = 1088  # above the sum of every kind's largest block

PHASES = ("opening", "turn", "second_card", "pay", "surcharge", "discard", "keep", "over")
OPENING, TURN, SECOND_CARD, PAYING, SURCHARGE, DISCARDING, KEEPING, OVER = range(len(PHASES))

ENDINGS = (None, "trains", "tickets", "stalemate", "turn_limit")
NOT_ENDED, BY_TRAINS, BY_TICKETS, BY_STALEMATE, BY_TURN_LIMIT = range(len(ENDINGS))

TIE_BREAKS = ("tickets", "stations", "path_bonus", "path")
MOST_TICKETS, FEWEST_STATIONS, HOLDS_PATH_BONUS, LONGER_PATH = range(len(TIE_BREAKS))

# Kinds of action, in the order in which they are numbered.
DRAW, CLAIM, STATION, TICKETS, PAY, DISCARD, DECLINE, KEEP, PASS = range(9)
DRAW_DECK = 0
FIRST_FACE_UP = 1  # plus the kind of card
FIRST_CLAIM = FIRST_FACE_UP + KINDS

CARD_STREAM, TICKET_STREAM = range(2)
WEST, EAST = 1, 2
RECENT_ACTIONS, SEAT_CODES = 64, 8
OUT_OF_GAME = -1  # in `rejected`


def _numbers(names: str) -> list[tuple[str, str]]:
    return [(name, "i4") for name in names.split()]


HOT_LINES = 16  # the cache lines at the start of a state, which hold what most decisions read
STATE = layout(
    ("streams", "i8", 2),
    *_numbers("players seat phase turn passes ended_by"),
    ("turns_left", "i4"),  # NONE until the final round
    *_numbers("deck_size discard_count"),
    *_numbers("ticket_top ticket_end"),  # they only grow; `ticket_deck` is a ring between them
    *_numbers("route city"),  # what is being paid for, or NONE
    ("owed", "i4"),  # cards of a surcharge or a trade
    ("surcharge_color", "i4"),  # LOCOMOTIVE if only locomotives will do
    ("done_total", "i4"),
    ("actions_played", "u4"),
    (
        "recent_actions",
        "i2",
        RECENT_ACTIONS,
    ),  # a ring of the latest actions as all saw them, times SEAT_CODES, plus its seat
    ("face_up", "i1", MAX_FACE_UP),  # padded on the right with NONE
    ("discards", "i2", KINDS),
    ("laid", "i2", KINDS),
    ("revealed", "i2", KINDS),
    ("hand_size", "i2", MAX_SEATS),
    ("trains", "i2", MAX_SEATS),
    ("route_count", "i2", MAX_SEATS),
    ("ticket_count", "i2", MAX_SEATS),
    ("offer_count", "i2", MAX_SEATS),
    ("station_count", "i2", MAX_SEATS),
    ("done_count", "i2", MAX_SEATS),  # in a race, the coast-to-coast card included
    ("coast_to_coast", "i2", MAX_SEATS),
    ("opening_tickets", "i2", MAX_SEATS),  # how many of its tickets a seat kept at the opening
    ("route_points", "i4", MAX_SEATS),
    ("blind_picks", "i4", MAX_SEATS),
    ("face_up_picks", "i4", MAX_SEATS),
    ("hand", "i2", (MAX_SEATS, KINDS)),
    ("known", "i2", (MAX_SEATS, KINDS)),  # seen to enter the hand, and not spent since
    ("open", "i8", (MAX_SEATS, ROUTE_WORDS)),  # what the seat may still claim, given cards and trains
    ("owned", "i8", (MAX_SEATS, ROUTE_WORDS)),
    ("closed", "i8", ROUTE_WORDS),  # taken off the board by a set-up
    ("offer", "i1", (MAX_SEATS, MAX_OFFER)),
    ("stations", "i1", (MAX_SEATS, MAX_STATIONS)),
    ("copies_taken", "i1", MAX_ROUTES),
    ("has_station", "i1", MAX_CITIES),
    ("deck", "i1", MAX_CARDS),  # the top card is last
    ("ticket_deck", "i1", MAX_TICKETS),
    ("done", "i1", MAX_TICKETS),  # in a race: completed tickets, in order, and by whom
    ("done_by", "i1", MAX_TICKETS),
    ("network", "i1", (MAX_SEATS, MAX_CITIES)),  # cities that a seat has joined share a label
    ("tickets", "i1", (MAX_SEATS, MAX_TICKETS)),
    ("routes", "i2", (MAX_SEATS, MAX_TRAINS + 6)),  # in the order claimed
    # What a seat remembers of its rejects: 0, OUT_OF_GAME, or `ticket_end` just after their batch went under.
    ("rejected", "i4", (MAX_SEATS, MAX_TICKETS)),
)

RULES = layout(
    # House rules, under their own names.
    *_numbers(
        """trains opening_hand face_up_cards face_up_locomotive_ends_turn face_up_reset face_up_without_supply
        opening_tickets opening_keep opening_rejects_return tickets_drawn tickets_keep rejects_return
        doubles_from_players tunnel_cards tunnel_printed_color stations long_tickets_dealt long_tickets_kept
        final_round_trains ticket_target coast_to_coast turn_limit"""
    ),
    *_numbers("city_count route_count ticket_count long_ticket_count words action_words"),
    *_numbers("first_station tickets_action first_discard decline_action pass_action"),
    ("tie_breaks", "i1", len(TIE_BREAKS)),  # padded with NONE
    ("cards", "i2", KINDS),
    # By end bonus. It pays `bonus_each` for each thing that it counts, and the total for so many in `bonus_totals`.
    ("has_bonus", "i1", MAX_BONUSES),
    ("bonus_each", "i2", MAX_BONUSES),
    ("bonus_totals", "i2", (MAX_BONUSES, MAX_STEPS + 1)),
    # Sets of routes.
    ("within", "i8", (GRAY + 1, COUNTS, ROUTE_WORDS)),  # [colour, n]: of that colour, no longer than n
    ("fits", "i8", (COUNTS, ROUTE_WORDS)),  # [n]: no longer than n
    ("wild_with", "i8", (COUNTS, ROUTE_WORDS)),  # [n]: locomotives are wild, and n meet its ferry symbols
    ("not_wild", "i8", ROUTE_WORDS),
    ("tradable", "i8", ROUTE_WORDS),
    ("other_ways_to_pay", "?"),  # either of those two has a route
    ("twins", "i8", (MAX_ROUTES, ROUTE_WORDS)),  # all between the same cities, itself included
    ("touching", "i8", (MAX_CITIES, ROUTE_WORDS)),
    # By route.
    *[(name, "i1", MAX_ROUTES) for name in ("route_a", "route_b", "length", "color", "copies")],
    *[(name, "i1", MAX_ROUTES) for name in ("tunnel", "ferry", "wild")],  # `ferry` counts symbols
    ("trade", "i1", MAX_ROUTES),  # how many cards of any kind stand for one; 0 if none do
    ("points", "i2", MAX_ROUTES),
    ("detour", "i2", MAX_ROUTES),  # extra trains between its cities on an empty board that lacks the pair
    # By city. Its exits are those from `first_exit[city]` up to `first_exit[city + 1]`.
    *[(name, "i1", MAX_CITIES) for name in ("coast", "attraction")],
    *[(name, "i1", MAX_CITIES) for name in ("country", "district")],  # numbers from 1, or 0
    ("next_in_district", "i1", MAX_CITIES),  # they make a ring
    ("first_exit", "i2", MAX_CITIES + 1),
    ("exit_route", "i2", 2 * MAX_ROUTES),
    ("exit_city", "i2", 2 * MAX_ROUTES),
    ("distance", "i2", (MAX_CITIES, MAX_CITIES)),  # in trains, on an empty board
    # By ticket. Its points are what failing it costs, and `a` and `b` are the ends of its shortest way.
    *[(name, "i1", MAX_TICKETS) for name in ("ticket_a", "ticket_b", "ticket_long")],
    ("ticket_twinned", "i1", MAX_TICKETS),  # the board has an identical one
    ("ticket_kind", "i1", MAX_TICKETS),  # the first of those
    ("ticket_points", "i2", MAX_TICKETS),
    ("first_way", "i2", MAX_TICKETS + 1),
    # By action. The subject is a card's kind, a route, a city, a payment's colour or a subset of the offer.
    ("action_kind", "i1", MAX_ACTIONS),
    ("action_subject", "i2", MAX_ACTIONS),
    ("action_cards", "i1", MAX_ACTIONS),
    ("action_locomotives", "i1", MAX_ACTIONS),
    ("pay_action", "i2", (KINDS, COUNTS, COUNTS)),  # [colour, cards, locomotives]; LOCOMOTIVE if no cards
    ("keep_action", "i2", 1 << MAX_OFFER),
    # By way: a pair of cities that completes a ticket. Most tickets have one, and the dearest comes first.
    *[(name, "i1", MAX_WAYS) for name in ("way_a", "way_b")],
    ("way_points", "i2", MAX_WAYS),
    ("way_destination", "i1", MAX_WAYS),  # its place among its ticket's, from the least valuable
)

ACTIONS = layout(("count", "i8"), ("words", "i8", MAX_ACTIONS // WORD))  # a set of them
ROUTE_SET = layout(("words", "i8", ROUTE_WORDS))

SCORE_COLUMNS = ("scores", "route_points", "ticket_points", "bonus_points", "tickets_done", "longest_path")
SCORE = layout(
    *[(name, "i4", MAX_SEATS) for name in SCORE_COLUMNS],
    ("bonuses", "i4", (MAX_BONUSES, MAX_SEATS)),
    ("win", "f8", MAX_SEATS),  # each seat's share of it
    ("ended_by", "i4"),
    ("turns", "i4"),
    ("approximate", "?"),  # a network was too tangled to be sure of its longest path
)

State: TypeAlias = Annotated[Any, record_of(STATE)]
States: TypeAlias = Annotated[Any, array_of(STATE)]
Rules: TypeAlias = Annotated[Any, record_of(RULES)]
RulesArray: TypeAlias = Annotated[Any, array_of(RULES)]  # of one record: Python passes arrays faster
Actions: TypeAlias = Annotated[Any, record_of(ACTIONS)]
RouteSet: TypeAlias = Annotated[Any, record_of(ROUTE_SET)]
Score: TypeAlias = Annotated[Any, record_of(SCORE)]
Scores: TypeAlias = Annotated[Any, array_of(SCORE)]
Pile: TypeAlias = Annotated[Any, array_of(np.int8, layout="A")]
