"""Playing one legal action."""

from ttr_sim._core.cards import (
    add_in_sight,
    discard,
    legal_picks,
    pick_blind,
    pick_face_up,
    spend,
    supply,
    take_from_hand,
    tidy_face_up,
    top_card,
)
from ttr_sim._core.layout import (
    BY_STALEMATE,
    BY_TICKETS,
    BY_TRAINS,
    BY_TURN_LIMIT,
    CLAIM,
    DECLINE,
    DISCARD,
    DISCARDING,
    DRAW,
    DRAW_DECK,
    FIRST_FACE_UP,
    GRAY,
    KEEP,
    KEEPING,
    KINDS,
    LOCOMOTIVE,
    NONE,
    NOT_ENDED,
    OPENING,
    OVER,
    PASS,
    PAY,
    PAYING,
    RECENT_ACTIONS,
    SEAT_CODES,
    SECOND_CARD,
    STATION,
    SURCHARGE,
    TICKETS,
    TURN,
    Rules,
    State,
)
from ttr_sim._core.routes import place_station, place_trains
from ttr_sim._core.tickets import (
    award_coast_to_coast,
    clear_offer,
    complete_tickets,
    is_race,
    keep_tickets,
    offer_tickets,
    swap_tickets,
)
from ttr_sim._jit import inline, kernel, shared
from ttr_sim._jit.bits import count_bits

# Each action below returns the phase that follows it. TURN means that the turn is finished.


@inline
def draw(game: State, rules: Rules, action: int) -> int:
    if action != DRAW_DECK:
        pick_face_up(game, rules, action - FIRST_FACE_UP)
    else:
        pick_blind(game)
    if game.phase == SECOND_CARD or legal_picks(game, rules, True) == 0:  # rulings 2 and 5
        return TURN
    if rules.face_up_cards == 0:  # the second pick offers no choice
        pick_blind(game)
        return TURN
    return (
        TURN if action == FIRST_FACE_UP + LOCOMOTIVE and rules.face_up_locomotive_ends_turn else SECOND_CARD
    )


@kernel
def finish_claim(game: State, rules: Rules) -> int:
    place_trains(game, rules, game.seat, game.route)
    game.route = NONE
    if is_race(rules):
        award_coast_to_coast(game, rules, game.seat)
        complete_tickets(game, rules, game.seat)
    return TURN


@kernel
def leave_tunnel(game: State, rules: Rules, claimed: bool) -> int:
    """Discard the revealed cards. The laid ones follow them, or return to the hand (rulings 22 and 23)."""
    for kind in range(KINDS):
        discard(game, kind, game.revealed[kind])
        if claimed:
            discard(game, kind, game.laid[kind])
        else:
            add_in_sight(game, kind, game.laid[kind])
        game.laid[kind] = game.revealed[kind] = 0
    game.owed = 0
    if claimed:
        return finish_claim(game, rules)
    game.route = NONE
    return TURN


@kernel
def assess_surcharge(game: State, rules: Rules) -> None:
    """Work out from the laid and the revealed cards what a tunnel costs extra (rulings 20 and 21)."""
    color = LOCOMOTIVE
    for kind in range(LOCOMOTIVE):
        color = kind if game.laid[kind] > 0 else color
    if rules.tunnel_printed_color and rules.color[game.route] != GRAY:
        color = rules.color[game.route]
    game.surcharge_color = color
    game.owed = game.revealed[LOCOMOTIVE] + (game.revealed[color] if color != LOCOMOTIVE else 0)


@kernel
def enter_tunnel(game: State, rules: Rules, color: int, cards: int, locomotives: int) -> int:
    take_from_hand(game, color, cards)
    take_from_hand(game, LOCOMOTIVE, locomotives)
    game.laid[color] += cards
    game.laid[LOCOMOTIVE] += locomotives
    for _ in range(min(rules.tunnel_cards, supply(game))):  # ruling 24
        game.revealed[top_card(game)] += 1
    assess_surcharge(game, rules)
    return SURCHARGE if game.owed > 0 else leave_tunnel(game, rules, True)


@inline
def pay(game: State, rules: Rules, color: int, cards: int, locomotives: int) -> int:
    route = game.route
    if game.phase == PAYING and route != NONE and rules.tunnel[route]:
        return enter_tunnel(game, rules, color, cards, locomotives)
    spend(game, color, cards)
    spend(game, LOCOMOTIVE, locomotives)
    if game.phase == SURCHARGE:
        return leave_tunnel(game, rules, True)
    if route == NONE:
        place_station(game, game.seat, game.city)
        game.city = NONE
        return TURN
    game.owed = (rules.length[route] - cards - locomotives) * rules.trade[route]  # rulings 18 and 19
    return DISCARDING if game.owed > 0 else finish_claim(game, rules)


@inline
def trade_card(game: State, rules: Rules, kind: int) -> int:
    spend(game, kind, 1)
    game.owed -= 1
    return DISCARDING if game.owed > 0 else finish_claim(game, rules)


@inline
def draw_tickets(game: State, rules: Rules) -> int:
    if is_race(rules):
        swap_tickets(game, rules, game.seat)
        return TURN
    offer_tickets(game, game.seat, rules.tickets_drawn)
    return KEEPING


@kernel
def keep_at_opening(game: State, rules: Rules, subset: int) -> None:
    """No reject goes back until every seat has chosen (ruling 9)."""
    keep_tickets(game, game.seat, subset)
    game.opening_tickets[game.seat] = game.ticket_count[game.seat]
    game.seat += 1
    if game.seat == game.players:
        for seat in range(game.players):
            clear_offer(game, rules, seat, rules.opening_rejects_return != 0)
        game.seat, game.phase = 0, TURN


@inline
def ending(game: State, rules: Rules) -> int:
    if is_race(rules) and game.done_count[game.seat] >= rules.ticket_target:
        return BY_TICKETS
    if game.turns_left == 0 or (is_race(rules) and game.trains[game.seat] == 0):  # ruling 37
        return BY_TRAINS
    if game.passes >= game.players:  # ruling 33
        return BY_STALEMATE
    return BY_TURN_LIMIT if game.turn >= rules.turn_limit else NOT_ENDED


@inline
def end_turn(game: State, rules: Rules, passed: bool) -> None:
    tidy_face_up(game, rules)
    game.turn += 1
    game.passes = game.passes + 1 if passed else 0
    if game.turns_left != NONE:
        game.turns_left -= 1
    elif game.trains[game.seat] <= rules.final_round_trains and not is_race(rules):  # ruling 31
        game.turns_left = game.players
    game.ended_by = ending(game, rules)
    if game.ended_by != NOT_ENDED:
        game.phase = OVER
    else:
        game.seat = game.seat + 1 if game.seat + 1 < game.players else 0


@inline
def note_deed(game: State, action: int) -> None:
    game.recent_actions[game.actions_played & (RECENT_ACTIONS - 1)] = action * SEAT_CODES + game.seat
    game.actions_played += 1


@inline
def play_action(game: State, rules: Rules, action: int) -> None:
    """Play an action, which must be legal."""
    kind, subject = rules.action_kind[action], rules.action_subject[action]
    phase = TURN
    if kind == DRAW:
        phase = draw(game, rules, action)
    elif kind == CLAIM:
        game.route = subject
        phase = PAYING
    elif kind == PAY:
        phase = pay(game, rules, subject, rules.action_cards[action], rules.action_locomotives[action])
    elif kind == TICKETS:
        phase = draw_tickets(game, rules)
    elif kind == KEEP and game.phase == OPENING:
        keep_at_opening(game, rules, subject)
        return
    elif kind == KEEP:
        keep_tickets(game, game.seat, subject)
        action = rules.keep_action[(1 << count_bits(subject)) - 1]  # rivals see only how many
        clear_offer(game, rules, game.seat, rules.rejects_return != 0)
    elif kind == STATION:
        game.city = subject
        phase = PAYING
    elif kind == DISCARD:
        phase = trade_card(game, rules, subject)
    elif kind == DECLINE:
        phase = leave_tunnel(game, rules, False)
    note_deed(game, action)
    game.phase = phase
    if phase == TURN:
        end_turn(game, rules, kind == PASS)


@shared
def step(game: State, rules: Rules, action: int) -> None:
    """`play_action`, for the callers that can afford a call."""
    play_action(game, rules, action)
