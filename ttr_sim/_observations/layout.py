"""Where each feature lies in the observations of one edition and player count."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from types import MappingProxyType
from typing import Any

import numpy as np

from ttr_sim._core.layout import CLAIM, KEEP, STATION
from ttr_sim._editions import Edition, actions_of, bonuses_of, checked_players, mechanisms_of
from ttr_sim._editions import edition as find_edition
from ttr_sim._observations.features import MECHANISM_FEATURES, OFFSETS, Feature
from ttr_sim._observations.schemes import SCHEMES, Scheme, scheme_name
from ttr_sim._support.constants import CARD_NAMES
from ttr_sim._support.errors import InputError, suggestion, whole_number


def features_of(
    scheme: Scheme, group: str, players: int, mechanisms: Iterable[str]
) -> Iterator[tuple[str, Feature]]:
    """Return a group's features in order, each with its name in the observation."""
    more = [feature for name in mechanisms for where, feature in MECHANISM_FEATURES[name] if where == group]
    for feature in (*scheme.groups.get(group, ()), *more):
        for seat in range(players if feature.per_seat else 1):
            yield (f"{feature.name}_{seat}" if feature.per_seat else feature.name), feature


class ObservationLayout:
    """The named parts of an observation. Get one from `observation_layout`.

    Attributes:
        version: Which layout this is. Under one version, a position always gives the same numbers.
        size: The length of an observation.
        units: What each entry's whole number is divided by, unless an environment has `dtype="uint8"`.
        parts: The slice of each part, such as "route.cards_missing". A part has an entry for each item.
        items: What the entries of each group's parts stand for, such as the routes.
        actions: The action numbers of the items of "route", "station" and "keep".
    """

    version = 1

    def __init__(self, edition: Edition, players: int, scheme: str) -> None:
        self._arguments = edition, players, scheme
        self._edition = edition
        self._players = players
        self._scheme = SCHEMES[scheme]
        self._mechanisms = mechanisms_of(edition)
        self.version = self._scheme.version
        self.actions: Mapping[str, range] = MappingProxyType(
            {"route": self._of_kind(CLAIM), "station": self._of_kind(STATION), "keep": self._of_kind(KEEP)}
        )
        self.items: Mapping[str, tuple[str, ...]] = MappingProxyType(self._name_items())
        self._offsets = np.zeros(1, OFFSETS)
        self._offsets["keeps"] = len(self.items["keep"])
        self._offsets["stations"] = len(self.items["station"])
        self._offsets["first_keep"] = self.actions["keep"].start
        ranked = np.argsort([-ticket.points for ticket in edition.board.tickets], kind="stable")
        self._offsets["ranked"][0, : len(ranked)] = ranked
        self._offsets["rank"][0, ranked] = np.arange(len(ranked))
        self._groups: dict[str, slice] = {}
        parts: dict[str, slice] = {}
        entries: list[Feature] = []
        for group in self.items:
            first = len(entries)
            for name, feature in features_of(self._scheme, group, players, self._mechanisms):
                if name in (feature.name, f"{feature.name}_0"):
                    self._offsets[f"{group}_{feature.name}"] = len(entries)
                parts[f"{group}.{name}"] = slice(len(entries), len(entries) + len(self.items[group]))
                entries += [feature] * len(self.items[group])
            self._groups[group] = slice(first, len(entries))
        self.parts: Mapping[str, slice] = MappingProxyType(parts)
        self._locate_mechanisms()
        self.size = len(entries)
        self.units = np.array([feature.unit for feature in entries], np.float32)
        self.units.flags.writeable = False
        self._scales = np.array([1 / feature.unit for feature in entries], np.float32)
        self._limits = np.array(
            [feature.most for feature in entries], np.int16
        )  # only a sketch can reach past them
        self._highest = self._limits.astype(np.float32) * self._scales

    def _locate_mechanisms(self) -> None:
        offsets = self._offsets[0]
        offsets["has_mechanisms"] = bool(self._mechanisms)
        counts = [len(ticket.destinations) * bool(ticket.others) for ticket in self._edition.board.tickets]
        offsets["first_destination"][: len(counts)] = np.cumsum(counts) - counts
        for bonus in bonuses_of(self._edition):
            if bonus.own:
                offsets["bonus_points"][bonus.number] = offsets[
                    f"{'game' if bonus.secret else 'seat'}_{bonus.name}"
                ]
                offsets["bonus_gain"][bonus.number] = offsets[f"route_{bonus.name}_gain"]
                offsets["bonus_seats"][bonus.number] = 1 if bonus.secret else self._players

    def _of_kind(self, kind: int) -> range:
        numbers = [
            number for number, action in enumerate(actions_of(self._edition).actions) if action.kind == kind
        ]
        return range(numbers[0], numbers[-1] + 1) if numbers else range(0)

    def _name_items(self) -> dict[str, tuple[str, ...]]:
        texts = {
            group: tuple(map(self._edition.describe, numbers)) for group, numbers in self.actions.items()
        }
        tickets = self._edition.board.tickets
        destinations = tuple(
            f"{each.a}-{place}" for each in tickets if each.others for place, _ in each.destinations
        )
        return {
            "game": ("",),
            "seat": ("viewer", *(f"viewer + {after}" for after in range(1, self._players))),
            "card": CARD_NAMES,
            "keep": texts["keep"],
            "ticket": tuple(ticket.label for ticket in tickets),
            "station": tuple(text.removeprefix("station ") for text in texts["station"]),
            "city": tuple(self._edition.board.cities),
            "route": tuple(text.removeprefix("claim ") for text in texts["route"]),
        } | ({"destination": destinations} if "destinations" in self._mechanisms else {})

    def group(self, observations: Any, name: str) -> Any:
        """Return one group's entries, shaped (..., items, features). It takes NumPy arrays and PyTorch tensors."""
        if name not in self.items:
            raise InputError(
                f"unknown group {name!r}{suggestion(name, self.items)}; use one of {', '.join(self.items)}"
            )
        if tuple(observations.shape[-1:]) != (self.size,):
            raise InputError(f"{self!r} takes arrays of shape (..., {self.size}), not {observations.shape}")
        features = sum(1 for _ in features_of(self._scheme, name, self._players, self._mechanisms))
        shape = (*observations.shape[:-1], features, len(self.items[name]))
        return observations[..., self._groups[name]].reshape(shape).swapaxes(-1, -2)

    def describe(self, index: int) -> str:
        """Return what one entry is, such as "route.open[Denver-Omaha pink]"."""
        index = whole_number(index, "index", 0, self.size - 1)
        name, part = next((name, part) for name, part in self.parts.items() if index < part.stop)
        item = self.items[name.partition(".")[0]][index - part.start]
        return f"{name}[{item}]" if item else name

    def __reduce__(self) -> tuple[Any, ...]:
        return layout_for, self._arguments

    def __repr__(self) -> str:
        return f"<ObservationLayout of {self._edition.name}, {self._players} players, {self.size} entries>"


@lru_cache(maxsize=64)
def layout_for(edition: Edition, players: int, scheme: str) -> ObservationLayout:
    return ObservationLayout(edition, players, scheme)


def observation_layout(
    edition: str | Edition = "usa", players: int = 2, *, extended: bool = False
) -> ObservationLayout:
    """Return the named parts of the observations of an edition, or of its extended ones.

    >>> layout = observation_layout("usa", players=2)
    >>> layout.describe(layout.parts["card.hand"].start)
    'card.hand[red]'
    """
    edition = find_edition(edition)
    return layout_for(edition, checked_players(edition, players), scheme_name(extended))
