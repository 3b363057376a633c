"""Writes one seat's observation. It reads nothing that `hide` would blank."""

from collections.abc import Callable
from typing import Annotated, Any, TypeAlias

import numpy as np

from ttr_sim._core.kernels import is_race, most_of_a_color, tickets_left, within_reach
from ttr_sim._core.layout import (
    COLOR_COUNT,
    GRAY,
    HOT_LINES,
    KINDS,
    LOCOMOTIVE,
    NONE,
    OPENING,
    OVER,
    PHASES,
    Rules,
    RulesArray,
    State,
    States,
)
from ttr_sim._jit import (
    Floats,
    Ints,
    array_of,
    clear_record,
    entry,
    inline,
    kernel,
    layout,
    local,
    prefetch,
    shared,
)
from ttr_sim._jit.bits import WORD
from ttr_sim._jit.lanes import LANES
from ttr_sim._observations.features import LARGEST, Offsets, OffsetsArray, RawObservation, RawObservations
from ttr_sim._observations.mechanisms import write_mechanisms
from ttr_sim._observations.memo import Memo, Memos, blank, forget, look_alike, seat_at
from ttr_sim._observations.networks import write_networks, write_open_routes
from ttr_sim._observations.paths import write_paths
from ttr_sim._observations.pieces import best_paths_unchanged, write_best_paths, write_pieces, write_rejects
from ttr_sim._support.constants import MAX_FACE_UP, MAX_LENGTH, MAX_ROUTES, MAX_TRAINS

LAST_TRAINS = 12
RAW_LINES = 24  # cache lines; all of a plain raw observation on the USA
OUTPUT_LINES = 12  # all of its output, as uint8
PHASE_COUNT = len(PHASES)
BYTES = layout(("counts", "i1", MAX_ROUTES))
BY_KIND = layout(("counts", "i4", KINDS))
LARGEST_BYTE = 255

Bytes: TypeAlias = Annotated[Any, array_of(np.uint8)]


@inline
def write_game(game: State, rules: Rules, seat: int, at: Offsets, raw: RawObservation) -> None:
    for phase in range(PHASE_COUNT):
        raw[at.game_phase_opening + phase] = game.phase == phase
    raw[at.game_seat] = seat
    raw[at.game_turn] = min(LARGEST, game.turn)
    raw[at.game_final_round] = game.turns_left != NONE
    raw[at.game_turns_left] = max(0, game.turns_left)
    raw[at.game_passes], raw[at.game_owed] = game.passes, game.owed
    raw[at.game_deck] = game.deck_size
    raw[at.game_ticket_deck] = tickets_left(game)
    raw[at.game_pending_route] = game.route + 1
    raw[at.game_pending_length] = 0 if game.route == NONE else rules.length[game.route]
    raw[at.game_pending_tunnel] = 0 if game.route == NONE else rules.tunnel[game.route]
    fewest = MAX_TRAINS
    for after in range(1, game.players):
        fewest = min(fewest, game.trains[seat_at(game, seat, after)])
    raw[at.game_fewest_rival_trains] = fewest
    raw[at.game_last_trains] = max(0, LAST_TRAINS - min(fewest, game.trains[seat]))
    for city in range(at.stations):
        raw[at.station_pending + city] = game.city == city


@inline
def write_seats(game: State, seat: int, at: Offsets, raw: RawObservation) -> None:
    for after in range(game.players):
        player = seat_at(game, seat, after)
        secret = game.ticket_count[player] if game.phase == OPENING and after > 0 else 0  # ruling 9
        raw[at.seat_to_move + after] = game.seat == player and game.phase != OVER
        raw[at.seat_trains + after] = game.trains[player]
        raw[at.seat_cards + after] = game.hand_size[player]
        raw[at.seat_tickets + after] = game.ticket_count[player] - secret
        raw[at.seat_offer + after] = game.offer_count[player] + secret
        raw[at.seat_opening_tickets + after] = 0 if secret else game.opening_tickets[player]
        raw[at.seat_route_points + after] = min(LARGEST, game.route_points[player])
        raw[at.seat_stations + after] = game.station_count[player]
        raw[at.seat_done + after] = game.done_count[player]
        raw[at.seat_coast_to_coast + after] = game.coast_to_coast[player]
        raw[at.seat_blind_picks + after] = min(LARGEST, game.blind_picks[player])
        raw[at.seat_face_up_picks + after] = min(LARGEST, game.face_up_picks[player])


@inline
def write_cards(game: State, rules: Rules, seat: int, at: Offsets, raw: RawObservation) -> None:
    hand, face_up, discards, unseen = at.card_hand, at.card_face_up, at.card_discards, at.card_unseen
    laid, revealed = at.card_laid, at.card_revealed
    for kind in range(KINDS):
        raw[hand + kind], raw[discards + kind] = game.hand[seat, kind], game.discards[kind]
        raw[laid + kind], raw[revealed + kind] = game.laid[kind], game.revealed[kind]
        in_sight = game.hand[seat, kind] + game.discards[kind] + game.laid[kind] + game.revealed[kind]
        raw[face_up + kind] = 0
        raw[unseen + kind] = rules.cards[kind] - in_sight
    for place in range(MAX_FACE_UP):
        if game.face_up[place] != NONE:
            raw[face_up + game.face_up[place]] += 1
            raw[unseen + game.face_up[place]] -= 1
    for after in range(game.players):
        player = seat_at(game, seat, after)
        known = at.card_known + after * KINDS
        for kind in range(KINDS):
            raw[known + kind] = game.known[player, kind]
            raw[unseen + kind] -= game.known[player, kind] * (after > 0)


@inline
def write_needs(game: State, rules: Rules, seat: int, memo: Memo, at: Offsets, raw: RawObservation) -> None:
    """Write the cards that the plan takes. Of two twins it counts the one whose colour the hand has more of."""
    needs = local(BY_KIND).counts
    hand = game.hand[seat]
    gray = 0
    for kind in range(KINDS):
        needs[kind] = 0
    for place in range(memo.plan.count):
        route, twin = memo.plan.routes[place], memo.twins[place]
        color, other = rules.color[route], rules.color[twin]
        if color != GRAY and (other == GRAY or hand[other] - needs[other] > hand[color] - needs[color]):
            route, color = twin, other
        cards = rules.length[route] - rules.ferry[route]
        needs[LOCOMOTIVE] += rules.ferry[route]
        needs[color] += 0 if color == GRAY else cards
        gray += cards if color == GRAY else 0
    short, spare, most = 0, 0, 0
    for color in range(COLOR_COUNT):
        short += max(0, needs[color] - hand[color])
        spare += max(0, hand[color] - needs[color])
        most = max(most, hand[color] - needs[color])
    for kind in range(KINDS):
        left = hand[kind] - needs[kind]
        raw[at.card_needed + kind] = needs[kind]
        raw[at.card_short + kind], raw[at.card_spare + kind] = max(0, -left), max(0, left)
        raw[at.card_most_spare + kind] = left == most and kind != LOCOMOTIVE
    raw[at.game_plan_gray] = gray
    raw[at.game_plan_short] = max(0, short + max(0, gray - spare) + needs[LOCOMOTIVE] - hand[LOCOMOTIVE])


@inline
def write_prices(game: State, rules: Rules, seat: int, at: Offsets, raw: RawObservation) -> None:
    """Write what the hand lacks for each route. It works in bytes, so that the loop takes few vectors."""
    held, lacking = local(BYTES).counts, local(BYTES).counts
    for color in range(COLOR_COUNT):
        held[color] = min(game.hand[seat, color], MAX_LENGTH)
    most = np.int8(min(most_of_a_color(game, seat), MAX_LENGTH))
    missing = at.route_cards_missing
    for word in range(rules.words):
        reach = within_reach(game, rules, seat, word)
        for bit in range(WORD):
            route = word * WORD + bit
            cards = most
            for color in range(COLOR_COUNT):
                cards = held[color] if rules.color[route] == color else cards
            lacking[route] = max(rules.ferry[route], np.int8(rules.length[route] - cards))
            lacking[route] &= -np.int8(reach >> bit & 1)
    for route in range(rules.route_count):
        raw[missing + route] = lacking[route]


@inline
def own_key(game: State, rules: Rules, seat: int) -> int:
    """Return a number above 0 that changes, within one game, when a seat places a piece or its tickets move."""
    swaps = game.ticket_top if is_race(rules) else 0
    pieces = game.route_count[seat] + game.station_count[seat]
    return 1 + (swaps << 32 | pieces << 16 | game.ticket_count[seat] << 8 | game.offer_count[seat])


@shared
def refresh(game: State, rules: Rules, seat: int, memo: Memo, at: Offsets, raw: RawObservation) -> bool:
    """Bring the slow plain features up to date, and say whether the board or the seat's tickets had changed."""
    if not memo.own_key:
        clear_record(memo)
        memo.tickets_key = NONE
        blank(raw, 0, len(raw))
    tickets_key = game.ticket_top << 16 | game.done_total << 8 | game.offer_count[seat]
    if tickets_key != memo.tickets_key:
        write_rejects(game, rules, seat, at, raw)
        memo.tickets_key = tickets_key
    pieces = 0
    for player in range(game.players):
        pieces += game.route_count[player] + game.station_count[player]
    key = own_key(game, rules, seat)
    if key == memo.own_key and pieces == memo.pieces:
        return False
    write_pieces(game, rules, seat, memo, at, raw)
    if key != memo.own_key or not best_paths_unchanged(game, rules, seat, memo):
        write_best_paths(game, rules, seat, memo, at, raw)
    if at.has_mechanisms:
        write_mechanisms(game, rules, seat, key != memo.own_key, at, raw)
    memo.own_key = key
    memo.pieces = pieces
    return True


@shared
def write_fast_features(game: State, rules: Rules, seat: int, at: Offsets, raw: RawObservation) -> None:
    """Write the plain features that any decision may change."""
    write_game(game, rules, seat, at, raw)
    write_seats(game, seat, at, raw)
    write_cards(game, rules, seat, at, raw)
    write_prices(game, rules, seat, at, raw)


@inline
def block_at(first: int, size: int) -> range:
    """Return the `LANES` places from `first` on.

    The last block overlaps the one before, as odd places would go one by one.
    """
    start = min(first, size - LANES)
    return range(start, start + LANES)


@kernel
def write_floats(raw: RawObservation, scales: Floats, limits: RawObservation, into: Floats) -> None:
    for first in range(0, len(raw), LANES):
        for place in block_at(first, len(raw)):
            into[place] = np.float32(max(np.int16(0), min(raw[place], limits[place]))) * scales[place]


@kernel
def write_bytes(raw: RawObservation, scales: Floats, limits: RawObservation, into: Bytes) -> None:
    for first in range(0, len(raw), LANES):
        for place in block_at(first, len(raw)):
            into[place] = max(np.int16(0), min(raw[place], limits[place], np.int16(LARGEST_BYTE)))


@shared
def write_extended(
    game: State, rules: Rules, seat: int, memo: Memo, at: Offsets, raw: RawObservation
) -> None:
    if refresh(game, rules, seat, memo, at, raw):
        write_networks(game, rules, seat, memo, at, raw)
        write_paths(game, rules, seat, memo, at, raw)
        write_open_routes(game, rules, seat, memo, at, raw)
    write_needs(game, rules, seat, memo, at, raw)


@inline
def write_plain(game: State, rules: Rules, seat: int, memo: Memo, at: Offsets, raw: RawObservation) -> None:
    refresh(game, rules, seat, memo, at, raw)


@inline
def prefetch_game(game: State, seat: int, memo: Memo) -> None:
    """Prefetch a game.

    A batch is larger than the processor's nearest caches, so the next game is fetched while one is observed.
    """
    prefetch(game, HOT_LINES)
    prefetch(game.tickets[seat], 1)
    prefetch(game.rejected[seat], 3)
    for player in range(game.players):
        prefetch(game.routes[player], 1)
    prefetch(memo, 2)


def observing_entry(write_slow: Callable[..., None], dtype: type[np.generic]) -> Any:
    """Make the entry for a scheme and a dtype. Each has its own, so that only those in use are compiled."""
    write_row = write_bytes if dtype is np.uint8 else write_floats
    Rows: TypeAlias = Annotated[Any, array_of(dtype, 2)]

    @entry
    def observe(
        games: States,
        rules: RulesArray,
        seats: Ints,
        places: Ints,
        memos: Memos,
        at: OffsetsArray,
        raws: RawObservations,
        scales: Floats,
        limits: RawObservation,
        into: Rows,
    ) -> None:
        """Write a row for each seat that is not NONE. Every game has equally many `seats`, one after another.

        `memos` and `raws` are by a game's place and the seat. Games of place NONE share the first, whose memo
        serves on for as long as they look alike.
        """
        seats_a_game = len(seats) // max(1, len(games))
        for index in range(len(games)):
            game, place = games[index], max(0, places[index])
            following = min(index + 1, len(games) - 1)
            for nth in range(seats_a_game):
                row = index * seats_a_game + nth
                seat = seats[row]
                if seat == NONE:
                    continue
                whose = max(0, places[following]), max(0, seats[following * seats_a_game + nth])
                prefetch_game(games[following], whose[1], memos[whose])
                memo, raw = memos[place, seat], raws[place, seat]
                if places[index] == NONE and not (
                    index and seats[row - seats_a_game] == seat and look_alike(game, games[index - 1], seat)
                ):
                    forget(memo)
                write_slow(game, rules[0], seat, memo, at[0], raw)
                prefetch(
                    raws[whose], RAW_LINES
                )  # too many requests at once would stall, so they are spread out
                write_fast_features(game, rules[0], seat, at[0], raw)
                prefetch(into[following * seats_a_game + nth], OUTPUT_LINES)
                write_row(raw, scales, limits, into[row])

    return observe
