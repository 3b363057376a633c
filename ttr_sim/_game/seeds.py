"""Users' seeds, as kernels take them."""

import secrets
from typing import Any

import numpy as np

from ttr_sim._core import calls
from ttr_sim._support.errors import whole_number


def to_word(number: int) -> int:
    """Return an unsigned 64-bit number as the signed one with the same bits."""
    return number - 2**64 if number >= 2**63 else number


def checked_seed(seed: int | None) -> int:
    """Return a seed as a kernel's word. None takes a fresh one from the operating system."""
    return to_word(secrets.randbits(63) if seed is None else whole_number(seed, "seed", 0, 2**64 - 1))


def seed_from(rng: np.random.Generator | int) -> int:
    """Return a kernel's word, from one raw draw of a generator or from a seed."""
    if isinstance(rng, np.random.Generator):
        return to_word(int(rng.bit_generator.random_raw()))
    return to_word(whole_number(rng, "rng, unless it is a numpy.random.Generator,", 0, 2**64 - 1))


def deal_seeds(seed: int | np.ndarray, numbers: Any) -> np.ndarray:
    """Return the seed of each numbered deal of a batch or league. `seed` is a kernel's word, or one for each."""
    seeds = np.full(len(numbers), seed, np.int64)
    calls.fill_deal_seeds(seeds, np.array(numbers, np.int64))
    return seeds


def seeds_from(rng: np.random.Generator | int, count: int) -> np.ndarray:
    """Return so many words: from a generator, those that `seed_from` would draw one by one."""
    if isinstance(rng, np.random.Generator):
        return np.asarray(rng.bit_generator.random_raw(count)).view(np.int64)
    return deal_seeds(seed_from(rng), np.arange(count))
