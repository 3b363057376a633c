"""The registry of observations. A released scheme is frozen: another one takes another name and version."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ttr_sim._observations.features import FEATURES, Feature
from ttr_sim._observations.observe import observing_entry, write_extended, write_plain


class Scheme(NamedTuple):
    """Which features an observation has, group by group, and for each dtype the entry that writes them."""

    version: int
    groups: dict[str, tuple[Feature, ...]]
    entries: dict[np.dtype, Callable[..., None]]


def _groups(name: str) -> dict[str, tuple[Feature, ...]]:
    return {
        group: tuple(each for each in all_of if each.only_in in (None, name))
        for group, all_of in FEATURES.items()
    }


def _entries(write_slow: Callable[..., None]) -> dict[np.dtype, Callable[..., None]]:
    return {np.dtype(dtype): observing_entry(write_slow, dtype) for dtype in (np.float32, np.uint8)}


SCHEMES = {
    "plain": Scheme(1, _groups("plain"), _entries(write_plain)),
    "extended": Scheme(1, _groups("extended"), _entries(write_extended)),
}


def scheme_name(extended: object) -> str:
    """Return the scheme that a user's keywords ask for."""
    return "extended" if extended else "plain"
