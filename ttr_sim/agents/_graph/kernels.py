"""The entries that write graphs."""

from typing import Annotated, Any, TypeAlias

import numpy as np

from ttr_sim._core.kernels import hide, list_legal, within_reach
from ttr_sim._core.layout import (
    ACTIONS,
    CLAIM,
    DISCARD,
    DRAW,
    DRAW_DECK,
    FIRST_FACE_UP,
    GRAY,
    KEEP,
    NONE,
    OPENING,
    OVER,
    PAY,
    STATE,
    STATION,
    TURN,
    Actions,
    Rules,
    RulesArray,
    State,
    States,
)
from ttr_sim._jit import (
    FlagRows,
    Floats,
    IntRows,
    Ints,
    array_of,
    clear_record,
    copy_record,
    entry,
    inline,
    kernel,
    local,
)
from ttr_sim._jit.bits import bit_of, holds, members, word_of
from ttr_sim._paths import DISTANCES, fill_distances, price_for_trains
from ttr_sim.agents._graph import features
from ttr_sim.agents._graph.features import ActionRows, CardRows, GameRows, RouteRows, SeatRows, TicketRows
from ttr_sim.agents._graph.rows import (
    describe_action,
    describe_cards,
    describe_cities,
    describe_game,
    describe_routes,
    describe_seat_rows,
    describe_tickets,
    seat_after,
)
from ttr_sim.agents._graph.secrets import (
    describe_hand,
    describe_held_tickets,
    describe_plan,
    describe_rivals_plan,
)
from ttr_sim.agents._network.evaluation import read_position
from ttr_sim.agents._network.inputs import LARGEST_INPUT, OPTION
from ttr_sim.agents._network.options import describe_option
from ttr_sim.agents._network.records import EVALUATION, SCRATCH, Evaluation, Scratch
from ttr_sim.agents._planner.plan import update_plan
from ttr_sim.agents._seat import Seat, Seats, forget_game

SeatTable: TypeAlias = Annotated[Any, array_of(features.SEAT_ROW, 2)]
CardTable: TypeAlias = Annotated[Any, array_of(features.CARD, 2)]
CityTable: TypeAlias = Annotated[Any, array_of(features.CITY, 2)]
RouteTable: TypeAlias = Annotated[Any, array_of(features.ROUTE, 2)]
TicketTable: TypeAlias = Annotated[Any, array_of(features.TICKET, 2)]
ActionTable: TypeAlias = Annotated[Any, array_of(features.ACTION, 2)]
IntTable: TypeAlias = Annotated[Any, array_of(np.int64, 3)]


@entry
def most_actions(games: States, rules: RulesArray, boards: Ints, viewers: Ints, most: int) -> int:
    """Raise `most` to the most legal actions that any viewer has."""
    legal = local(ACTIONS)
    for index in range(len(games)):
        if games[index].seat == viewers[index]:
            list_legal(games[index], rules[boards[index]], legal)
            most = max(most, legal.count)
    return most


@entry
def mark_actions(games: States, rules: RulesArray, boards: Ints, viewers: Ints, masks: FlagRows) -> None:
    legal = local(ACTIONS)
    for index in range(len(games)):
        if games[index].seat == viewers[index]:
            list_legal(games[index], rules[boards[index]], legal)
            for word in range(rules[boards[index]].action_words):
                for action in members(legal.words[word], word):
                    masks[index, action] = True


@inline
def give_turn(game: State, seat: int) -> None:
    """Pretend that it is the turn of a seat that is waiting, since only a mover is described."""
    if game.seat != seat or game.phase == OVER:
        is_choosing = game.phase == OPENING and game.ticket_count[seat] == 0 and game.offer_count[seat] > 0
        game.phase = OPENING if is_choosing else TURN
        game.offer_count[seat] *= is_choosing
        game.seat = seat
        game.route = game.city = NONE
        game.owed = 0


@kernel
def describe_actions(
    game: State,
    rules: Rules,
    seat: Seat,
    scratch: Scratch,
    evaluation: Evaluation,
    legal: Actions,
    rows: ActionRows,
    numbers: Ints,
) -> None:
    option, shortlist = local(OPTION), local(ACTIONS)
    clear_record(shortlist)
    for rank in range(evaluation.count):
        shortlist.words[word_of(evaluation.actions[rank])] |= bit_of(evaluation.actions[rank])
    place = 0
    for word in range(rules.action_words):
        for action in members(legal.words[word], word):
            describe_option(game, rules, seat.planner, seat.policy, scratch, action, option)
            describe_action(option, holds(shortlist.words, action), rows[place])
            numbers[place] = action
            place += 1


@kernel
def describe_rivals_secrets(
    game: State,
    rules: Rules,
    viewer: int,
    seat: Seat,
    seats: SeatRows,
    cards: CardRows,
    routes: RouteRows,
    tickets: TicketRows,
) -> None:
    theirs = local(STATE)
    for later in range(1, game.players):
        rival = (viewer + later) % game.players
        copy_record(theirs, game)
        give_turn(theirs, rival)
        forget_game(seat)
        update_plan(theirs, rules, rival, seat.planner)
        describe_hand(theirs, rival, later, cards)
        describe_held_tickets(theirs, later, tickets)
        describe_plan(theirs, rules, seat.planner, seat.policy, seats[later])
        describe_rivals_plan(rules, seat.planner, seats[later], routes)


@entry
def write_graphs(
    games: States,
    all_rules: RulesArray,
    readers: Seats,
    boards: Ints,
    viewers: Ints,
    hidden: bool,
    game_rows: GameRows,
    seats: SeatTable,
    cards: CardTable,
    cities: CityTable,
    routes: RouteTable,
    tickets: TicketTable,
    actions: ActionTable,
    ticket_ends: IntTable,
    numbers: IntRows,
) -> None:
    """Describe each game as its viewer sees it, into blank rows. There is a reader for each board."""
    view, legal, distances = local(STATE), local(ACTIONS), local(DISTANCES)
    scratch, evaluation = local(SCRATCH), local(EVALUATION)
    for index in range(len(games)):
        game, viewer = games[index], viewers[index]
        rules, seat = all_rules[boards[index]], readers[boards[index]]
        copy_record(view, game)
        hide(view, viewer)
        give_turn(view, viewer)
        clear_record(legal)
        if game.seat == viewer and game.phase != OVER:
            list_legal(view, rules, legal)
        for word in range(rules.words):
            scratch.claimable.words[word] = within_reach(view, rules, viewer, word)
        forget_game(seat)
        read_position(view, rules, seat.planner, seat.policy, legal, scratch, evaluation)
        price_for_trains(view, rules, viewer, 0, distances)
        fill_distances(distances, rules)

        describe_actions(view, rules, seat, scratch, evaluation, legal, actions[index], numbers[index])
        describe_game(seat.policy, evaluation, game_rows[index])
        describe_seat_rows(view, rules, seat.policy, seats[index])
        describe_cards(view, scratch, cards[index])
        describe_cities(view, rules, seat.policy, distances, cities[index])
        describe_routes(view, rules, seat.planner, seat.policy, scratch, routes[index])
        describe_tickets(view, rules, seat.policy, distances, tickets[index], ticket_ends[index])
        describe_held_tickets(view, 0, tickets[index])
        describe_plan(view, rules, seat.planner, seat.policy, seats[index, 0])
        for later in range(game.players):
            describe_hand(view, seat_after(view, later), later, cards[index])
            seats[index, later].to_move = game.phase != OVER and game.seat == seat_after(view, later)
        game_rows[index].to_move = seats[index, 0].to_move
        game_rows[index].over = game.phase == OVER
        if hidden:
            describe_rivals_secrets(
                game, rules, viewer, seat, seats[index], cards[index], routes[index], tickets[index]
            )


@entry
def limit_features(features: Floats) -> None:
    for place in range(len(features)):
        features[place] = max(np.float32(-LARGEST_INPUT), min(features[place], np.float32(LARGEST_INPUT)))


@inline
def card_of(rules: Rules, action: int) -> int:
    """Return the kind of card that an action takes, spends or needs, or NONE."""
    kind, subject = rules.action_kind[action], rules.action_subject[action]
    if kind == DRAW and action != DRAW_DECK:
        return action - FIRST_FACE_UP
    if kind == CLAIM and rules.color[subject] != GRAY:
        return rules.color[subject]
    return subject if kind in (PAY, DISCARD) else NONE


@entry
def write_subjects(
    games: States,
    all_rules: RulesArray,
    boards: Ints,
    numbers: IntRows,
    routes: IntRows,
    cities: IntRows,
    cards: IntRows,
    tickets: IntTable,
) -> None:
    """Say what each action is about, in rows that hold NONE. A payment is about what it pays for."""
    for index in range(len(games)):
        game, rules = games[index], all_rules[boards[index]]
        for row in range(numbers.shape[1]):
            action = numbers[index, row]
            if action == NONE:
                break
            kind, subject = rules.action_kind[action], rules.action_subject[action]
            routes[index, row] = subject if kind == CLAIM else game.route
            cities[index, row] = subject if kind == STATION else game.city
            cards[index, row] = card_of(rules, action)
            if kind == KEEP:
                for place in members(subject, 0):
                    tickets[index, row, place] = game.offer[game.seat, place]
