"""The registry of observations. A released scheme is frozen: another one takes another name and version."""

from collections.abc import Callable
from typing import NamedTuple

from ttr_sim._observations.features import FEATURES, Feature
from ttr_sim._observations.observe import observe_extended, observe_plain


class Scheme(NamedTuple):
    """Which features an observation has, group by group, and the entry that writes them."""

    version: int
    groups: dict[str, tuple[Feature, ...]]
    observe: Callable[..., None]


def _groups(name: str) -> dict[str, tuple[Feature, ...]]:
    return {
        group: tuple(each for each in all_of if each.only_in in (None, name))
        for group, all_of in FEATURES.items()
    }


SCHEMES = {
    "plain": Scheme(1, _groups("plain"), observe_plain),
    "extended": Scheme(1, _groups("extended"), observe_extended),
}


def scheme_name(extended: object) -> str:
    """The scheme that a user's keywords ask for."""
    return "extended" if extended else "plain"
