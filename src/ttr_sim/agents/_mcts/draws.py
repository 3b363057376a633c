"""The same luck for every candidate.

Candidates that share a shuffled deck soon stop sharing cards: one takes a face-up card, and from then on each
seat draws what another would have. So a rollout chooses each card as it is needed, from a random word that
depends only on the world, on who draws and on how many cards they have drawn. Nobody knows the deck's order, so
this is as fair as a shuffle, and a seat tends to get the same cards whichever candidate is played.
"""

from typing import Annotated, Any, TypeAlias

import numpy as np

from ttr_sim._constants import MAX_SEATS
from ttr_sim._core.cards import reshuffle
from ttr_sim._core.chance import derive
from ttr_sim._core.jit import inline, kernel, record_of
from ttr_sim._core.layout import DRAW_DECK, KINDS, Rules, State, layout

REFILLS = MAX_SEATS  # the one who "draws" the cards that go face up
LEVEL_BITS = 7  # nine kinds take 63 bits of one word
LEVELS = 1 << LEVEL_BITS
SPEEDS = -1 / np.log((np.arange(LEVELS) + 0.5) / LEVELS)  # inverse quantiles of the exponential distribution

LUCK = layout(("seed", "i8"), ("drawn", "i8", MAX_SEATS + 1), ("counted", "i8"), ("in_deck", "i8", KINDS))
Luck: TypeAlias = Annotated[Any, record_of(LUCK)]


@kernel
def bring_to_top(game: State, luck: Luck, drawer: int, size: int) -> None:
    """Move a random one of the deck's first `size` cards to the end of them. The kinds race for it."""
    if luck.counted != size:  # cards were turned over meanwhile, or the deck is new
        for kind in range(KINDS):
            luck.in_deck[kind] = 0
        for place in range(size):
            luck.in_deck[game.deck[place]] += 1
    word = derive(luck.seed, luck.drawn[drawer] * (REFILLS + 1) + drawer)
    luck.drawn[drawer] += 1
    winner, fastest = 0, 0.0
    for kind in range(KINDS):
        speed = luck.in_deck[kind] * SPEEDS[word >> LEVEL_BITS * kind & (LEVELS - 1)]
        winner, fastest = (kind, speed) if speed > fastest else (winner, fastest)
    place = size - 1
    while place > 0 and game.deck[place] != winner:
        place -= 1
    game.deck[place], game.deck[size - 1] = game.deck[size - 1], game.deck[place]
    luck.in_deck[game.deck[size - 1]] -= 1
    luck.counted = size - 1


@inline
def align_draw(game: State, rules: Rules, luck: Luck, action: int) -> None:
    """Settle the cards that a draw action is about to take from the deck."""
    if game.deck_size == 0:
        reshuffle(game)
        luck.counted = -1
    for taken in range(min(game.deck_size, 1 if rules.face_up_cards else 2)):
        bring_to_top(game, luck, game.seat if action == DRAW_DECK else REFILLS, game.deck_size - taken)
