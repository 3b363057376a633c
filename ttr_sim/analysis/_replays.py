"""The kernel that replays a league's games, and counts what happened to routes and tickets."""

from typing import Annotated, Any, TypeAlias

from ttr_sim._core.kernels import deal, is_legal, is_race, score_game, step
from ttr_sim._core.layout import (
    CLAIM,
    COUNTS,
    DRAW,
    GRAY,
    KEEP,
    NONE,
    OVER,
    SCORE,
    TICKETS,
    TURN,
    Rules,
    RulesArray,
    Score,
    State,
    States,
)
from ttr_sim._jit import Ints, array_of, clear_record, entry, inline, kernel, layout, local, record_of
from ttr_sim._jit.bits import members
from ttr_sim._support.constants import MAX_ROUTES, MAX_SEATS, MAX_TICKETS
from ttr_sim.analysis._completion import DONE, FATES, NOT_HELD, find_fates

# `watched` has a bit for each seat that is counted, and `row` is the deal's place among the counts.
REPLAY = layout(*[(name, "i8") for name in ("seed", "players", "watched", "row", "first_move", "last_move")])

# Sums over the games of one deal.
COUNTED = layout(
    *[(name, "f8", 1) for name in ("games", "players", "colored_spaces")],
    *[
        (name, "f8", MAX_ROUTES)
        for name in ("route_games", "link_games", "claims", "claim_rounds", "claim_wins")
    ],
    ("color_spaces", "f8", GRAY),
    *[(name, "f8", MAX_TICKETS) for name in ("offered", "kept", "done", "ticket_wins")],
    *[(name, "f8", COUNTS) for name in ("length_claims", "points", "cards", "turns")],
    *[(name, "f8", MAX_SEATS) for name in ("seat_games", "seat_wins", "seat_scores")],
)
_NOTES = layout(
    ("draw_turns", "i4", MAX_SEATS),
    ("cards", "i4", (MAX_SEATS, COUNTS)),  # paid, by length
    ("hand_at_claim", "i4"),
    *[(name, "i1", MAX_ROUTES) for name in ("claimed", "linked")],
)
Counted: TypeAlias = Annotated[Any, record_of(COUNTED)]
Notes: TypeAlias = Annotated[Any, record_of(_NOTES)]


@kernel
def step_watched(game: State, rules: Rules, action: int, notes: Notes, counted: Counted) -> None:
    seat = game.seat
    kind = rules.action_kind[action]
    routes = game.route_count[seat]
    this_round = game.turn // game.players + 1
    if kind == DRAW and game.phase == TURN:
        notes.draw_turns[seat] += 1
    elif kind == CLAIM:
        notes.hand_at_claim = game.hand_size[seat]
    elif kind == KEEP:  # the kept ones are counted at the end
        for place in range(game.offer_count[seat]):
            counted.offered[game.offer[seat, place]] += 1 - (rules.action_subject[action] >> place & 1)
    elif kind == TICKETS and is_race(rules):
        for place in range(game.ticket_count[seat]):
            counted.offered[game.tickets[seat, place]] += 1
    step(game, rules, action)
    if game.route_count[seat] > routes:
        route = game.routes[seat, routes]
        counted.claim_rounds[route] += this_round
        notes.cards[seat, rules.length[route]] += notes.hand_at_claim - game.hand_size[seat]


@inline
def count_link(rules: Rules, route: int, notes: Notes, counted: Counted) -> None:
    for word in range(rules.words):
        for twin in members(rules.twins[route, word], word):
            counted.link_games[twin] += 1 - notes.linked[twin]
            notes.linked[twin] = 1


@inline
def count_color(rules: Rules, route: int, counted: Counted) -> None:
    if rules.color[route] != GRAY:
        counted.color_spaces[rules.color[route]] += rules.length[route] - rules.ferry[route]
        counted.colored_spaces[0] += rules.length[route] - rules.ferry[route]


@inline
def count_routes(game: State, rules: Rules, seat: int, win: float, notes: Notes, counted: Counted) -> None:
    for place in range(game.route_count[seat]):
        route = game.routes[seat, place]
        counted.route_games[route] += 1 - notes.claimed[route]
        notes.claimed[route] = 1
        count_link(rules, route, notes, counted)
        count_color(rules, route, counted)
        counted.claims[route] += 1
        counted.claim_wins[route] += win
        counted.length_claims[rules.length[route]] += 1
        counted.turns[rules.length[route]] += 1
        counted.points[rules.length[route]] += rules.points[route]
    turns_per_card = notes.draw_turns[seat] / max(1, game.blind_picks[seat] + game.face_up_picks[seat])
    for length in range(COUNTS):
        counted.cards[length] += notes.cards[seat, length]
        counted.turns[length] += notes.cards[seat, length] * turns_per_card


@kernel
def count_seat(game: State, rules: Rules, score: Score, seat: int, notes: Notes, counted: Counted) -> None:
    win = score.win[seat]
    fates = local(FATES)
    counted.players[0] += 1
    counted.seat_games[seat] += 1
    counted.seat_wins[seat] += win
    counted.seat_scores[seat] += score.scores[seat]
    count_routes(game, rules, seat, win, notes, counted)
    find_fates(game, rules, seat, fates)
    for ticket in range(rules.ticket_count):
        if fates.of_ticket[ticket] != NOT_HELD:
            counted.offered[ticket] += 1
            counted.kept[ticket] += 1
            counted.done[ticket] += fates.of_ticket[ticket] == DONE
            counted.ticket_wins[ticket] += win


@entry
def count_replays(
    replays: Annotated[Any, array_of(REPLAY)],
    moves: Ints,
    games: States,
    rules: RulesArray,
    counts: Annotated[Any, array_of(COUNTED)],
) -> int:
    """Add each game to its deal's counts. Returns the place of one whose moves do not fit it, or NONE."""
    game = games[0]
    notes = local(_NOTES)
    score = local(SCORE)
    for index in range(len(replays)):
        replay = replays[index]
        counted = counts[replay.row]
        clear_record(notes)
        deal(game, rules[0], replay.players, replay.seed)
        for move in range(replay.first_move, replay.last_move):
            if not is_legal(game, rules[0], moves[move]):
                return index
            if replay.watched >> game.seat & 1:
                step_watched(game, rules[0], moves[move], notes, counted)
            else:
                step(game, rules[0], moves[move])
        if game.phase != OVER:
            return index
        score_game(game, rules[0], score)
        counted.games[0] += 1
        for seat in range(game.players):
            if replay.watched >> seat & 1:
                count_seat(game, rules[0], score, seat, notes, counted)
    return NONE
