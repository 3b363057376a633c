"""Random streams (splitmix64). They live in the game's record, so the seed decides everything."""

import numpy as np

from ttr_sim._core.layout import CARD_STREAM, TICKET_STREAM, Pile, State
from ttr_sim._jit import inline, kernel

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_FIRST_MIX, _SECOND_MIX = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)
_27, _30, _31, _32 = (np.uint64(shift) for shift in (27, 30, 31, 32))
_HALF_WORD = float(2**32)
_SEED_BITS = 2**63 - 1


@inline
def scramble(word: int) -> int:
    z = np.uint64(word)
    z = (z ^ (z >> _30)) * _FIRST_MIX
    z = (z ^ (z >> _27)) * _SECOND_MIX
    return int(np.int64(z ^ (z >> _31)))


@inline
def wrapping_sum(first: int, second: int) -> int:
    return int(np.int64(np.uint64(first) + np.uint64(second)))


@inline
def derive(seed: int, index: int) -> int:
    """The `index`th child of a seed. Neighbouring seeds and indices give unrelated children."""
    return scramble(wrapping_sum(scramble(seed), int(np.int64(np.uint64(index + 1) * _GOLDEN))))


@inline
def deal_seed(seed: int, number: int) -> int:
    """The seed of a numbered deal of a batch or league. `Game(seed=...)` takes it."""
    return derive(seed, number) & _SEED_BITS


@inline
def scale(word: int, count: int) -> int:
    """Turn a random word into a number below `count`."""
    return int(np.int64((np.uint64(word) >> _32) * np.uint64(count) >> _32))


@inline
def fraction(word: int) -> float:
    """Turn a random word into a number between 0 and 1, both left out."""
    return (float(np.uint64(word) >> _32) + 0.5) / _HALF_WORD


@inline
def next_word(game: State, stream: int) -> int:
    game.streams[stream] = wrapping_sum(game.streams[stream], int(np.int64(_GOLDEN)))
    return scramble(game.streams[stream])


@inline
def below(game: State, stream: int, count: int) -> int:
    return scale(next_word(game, stream), count)


@inline
def seed_streams(game: State, seed: int) -> None:
    game.streams[CARD_STREAM] = derive(seed, CARD_STREAM)
    game.streams[TICKET_STREAM] = derive(seed, TICKET_STREAM)


@kernel
def shuffle(game: State, stream: int, pile: Pile, count: int) -> None:
    for last in range(count - 1, 0, -1):
        other = below(game, stream, last + 1)
        pile[last], pile[other] = pile[other], pile[last]
