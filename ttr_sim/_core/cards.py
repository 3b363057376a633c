"""Train cards: the deck, the discards, the face-up cards and hands."""

from ttr_sim._core.chance import shuffle
from ttr_sim._core.layout import (
    CARD_STREAM,
    DRAW_DECK,
    FIRST_FACE_UP,
    KINDS,
    LOCOMOTIVE,
    NONE,
    Rules,
    State,
)
from ttr_sim._jit import inline, kernel
from ttr_sim._support.constants import MAX_FACE_UP

RESET_LOCOMOTIVES = 3


@inline
def supply(game: State) -> int:
    return game.deck_size + game.discard_count


@inline
def discard(game: State, kind: int, count: int) -> None:
    game.discards[kind] += count
    game.discard_count += count


@inline
def stack_on_deck(game: State, kind: int, count: int) -> None:
    size = game.deck_size
    for place in range(size, size + count):
        game.deck[place] = kind
    game.deck_size = size + count


@kernel
def reshuffle(game: State) -> None:
    for kind in range(KINDS):
        stack_on_deck(game, kind, game.discards[kind])
        game.discards[kind] = 0
    game.discard_count = 0
    shuffle(game, CARD_STREAM, game.deck, game.deck_size)


@inline
def top_card(game: State) -> int:
    """Take the top card of a supply that is not empty, reshuffling only if need be (ruling 3)."""
    if game.deck_size == 0:
        reshuffle(game)
    game.deck_size -= 1
    return game.deck[game.deck_size]


@inline
def add_to_hand(game: State, seat: int, kind: int, count: int) -> None:
    game.hand[seat, kind] += count
    game.hand_size[seat] += count


@inline
def add_in_sight(game: State, kind: int, count: int) -> None:
    add_to_hand(game, game.seat, kind, count)
    game.known[game.seat, kind] += count


@inline
def take_from_hand(game: State, kind: int, count: int) -> None:
    seat = game.seat
    add_to_hand(game, seat, kind, -count)
    game.known[seat, kind] = max(0, game.known[seat, kind] - count)


@inline
def spend(game: State, kind: int, count: int) -> None:
    take_from_hand(game, kind, count)
    discard(game, kind, count)


@inline
def count_face_up(game: State, kind: int) -> int:
    count = 0
    for place in range(MAX_FACE_UP):
        count += game.face_up[place] == kind
    return count


@kernel
def fill_face_up(game: State, rules: Rules) -> None:
    for place in range(rules.face_up_cards):
        if game.face_up[place] == NONE and supply(game) > 0:
            game.face_up[place] = top_card(game)


@kernel
def reset_can_end(game: State, rules: Rules) -> bool:
    """Whether enough coloured cards are left for a legal row to come up (ruling 8)."""
    colored = MAX_FACE_UP - count_face_up(game, NONE) - count_face_up(game, LOCOMOTIVE)
    colored += game.discard_count - game.discards[LOCOMOTIVE]
    for place in range(game.deck_size):
        colored += game.deck[place] != LOCOMOTIVE
    return colored > rules.face_up_cards - RESET_LOCOMOTIVES


@kernel
def reset_face_up(game: State, rules: Rules) -> None:
    while count_face_up(game, LOCOMOTIVE) >= RESET_LOCOMOTIVES and reset_can_end(game, rules):
        for place in range(MAX_FACE_UP):
            if game.face_up[place] != NONE:
                discard(game, game.face_up[place], 1)
                game.face_up[place] = NONE
        fill_face_up(game, rules)


@inline
def tidy_face_up(game: State, rules: Rules) -> None:
    """Fill any gaps, and replace the face-up cards if three are locomotives (rulings 6 and 7)."""
    if rules.face_up_cards > 0 and game.face_up[rules.face_up_cards - 1] == NONE:
        fill_face_up(game, rules)
    if rules.face_up_reset and count_face_up(game, LOCOMOTIVE) >= RESET_LOCOMOTIVES:
        reset_face_up(game, rules)


@inline
def legal_picks(game: State, rules: Rules, second: bool) -> int:
    """A bit for each draw action that is legal as the first or the second pick (rulings 1, 4 and 5)."""
    picks = 0
    for place in range(MAX_FACE_UP):
        picks |= 1 << (FIRST_FACE_UP + game.face_up[place])  # an empty place sets the deck's bit
    if second and rules.face_up_locomotive_ends_turn:
        picks &= ~(1 << (FIRST_FACE_UP + LOCOMOTIVE))
    if supply(game) > 0:
        return picks | 1 << DRAW_DECK
    return picks & ~(1 << DRAW_DECK) if rules.face_up_without_supply else 0


@inline
def pick_blind(game: State) -> None:
    add_to_hand(game, game.seat, top_card(game), 1)
    game.blind_picks[game.seat] += 1


@inline
def pick_face_up(game: State, rules: Rules, kind: int) -> None:
    """Take the leftmost face-up card of a kind, and refill its place."""
    taken = 0
    for place in range(MAX_FACE_UP - 1, -1, -1):
        taken = place if game.face_up[place] == kind else taken
    add_in_sight(game, kind, 1)
    game.face_up_picks[game.seat] += 1
    if supply(game) > 0:
        game.face_up[taken] = top_card(game)
        tidy_face_up(game, rules)
    else:
        for place in range(taken + 1, MAX_FACE_UP):
            game.face_up[place - 1] = game.face_up[place]
        game.face_up[MAX_FACE_UP - 1] = NONE
