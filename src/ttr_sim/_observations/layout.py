"""Where each feature lies in the observations of one edition and player count."""

from collections.abc import Iterator, Mapping
from functools import lru_cache, partial
from types import MappingProxyType
from typing import Any

import numpy as np

from ttr_sim._constants import CARD_NAMES
from ttr_sim._core.layout import CLAIM, KEEP, STATION
from ttr_sim._edition import Edition
from ttr_sim._edition import edition as find_edition
from ttr_sim._errors import InputError, suggestion, whole_number
from ttr_sim._observations.features import GROUPS, OBSERVATION_VERSION, OFFSETS, Feature
from ttr_sim._observations.observe import observe_first


def features_of(group: str, players: int, extended: bool) -> Iterator[tuple[str, Feature]]:
    """A group's features in order, each with its name in the observation."""
    for feature in GROUPS[group]:
        if feature.extended and not extended:
            continue
        for seat in range(players if feature.per_seat else 1):
            yield (f"{feature.name}_{seat}" if feature.per_seat else feature.name), feature


class ObservationLayout:
    """The named parts of an observation. Get one from `observation_layout`.

    Attributes:
        version: Which layout this is. Under one version, a position always gives the same numbers.
        size: The length of an observation.
        parts: The slice of each part, such as "route.cards_missing". A part has an entry for each item.
        items: What the entries of each group's parts stand for, such as the routes.
        actions: The action numbers of the items of "route", "station" and "keep".
    """

    version = OBSERVATION_VERSION

    def __init__(self, edition: Edition, players: int, extended: bool) -> None:
        self._edition, self._players, self._extended = edition, players, extended
        self.actions: Mapping[str, range] = MappingProxyType(
            {"route": self._of_kind(CLAIM), "station": self._of_kind(STATION), "keep": self._of_kind(KEEP)}
        )
        self.items: Mapping[str, tuple[str, ...]] = MappingProxyType(self._name_items())
        self._offsets = np.zeros(1, OFFSETS)
        self._offsets["keeps"], self._offsets["stations"] = (
            len(self.items["keep"]),
            len(self.items["station"]),
        )
        self._offsets["first_keep"], self._offsets["extended"] = self.actions["keep"].start, extended
        ranked = np.argsort([-ticket.points for ticket in edition.board.tickets], kind="stable")
        self._offsets["ranked"][0, : len(ranked)] = ranked
        self._offsets["rank"][0, ranked] = np.arange(len(ranked))
        self._groups: dict[str, slice] = {}
        parts: dict[str, slice] = {}
        entries: list[Feature] = []
        for group in GROUPS:
            first = len(entries)
            for name, feature in features_of(group, players, extended):
                if name in (feature.name, f"{feature.name}_0"):
                    self._offsets[f"{group}_{feature.name}"] = len(entries)
                parts[f"{group}.{name}"] = slice(len(entries), len(entries) + len(self.items[group]))
                entries += [feature] * len(self.items[group])
            self._groups[group] = slice(first, len(entries))
        self.parts: Mapping[str, slice] = MappingProxyType(parts)
        self.size = len(entries)
        self._scales = np.array([1 / feature.unit for feature in entries], np.float32)
        self._highest = np.array([feature.most for feature in entries], np.float32) * self._scales

    def _of_kind(self, kind: int) -> range:
        numbers = [
            number for number, action in enumerate(self._edition._actions.actions) if action.kind == kind
        ]
        return range(numbers[0], numbers[-1] + 1) if numbers else range(0)

    def _name_items(self) -> dict[str, tuple[str, ...]]:
        texts = {
            group: tuple(map(self._edition.describe, numbers)) for group, numbers in self.actions.items()
        }
        return {
            "game": ("",),
            "seat": ("viewer", *(f"viewer + {after}" for after in range(1, self._players))),
            "card": CARD_NAMES,
            "keep": texts["keep"],
            "ticket": tuple(f"{ticket.a}-{ticket.b}" for ticket in self._edition.board.tickets),
            "station": tuple(text.removeprefix("station ") for text in texts["station"]),
            "city": tuple(self._edition.board.cities),
            "route": tuple(text.removeprefix("claim ") for text in texts["route"]),
        }

    def group(self, observations: Any, name: str) -> Any:
        """One group's entries, shaped (..., items, features). It takes NumPy arrays and PyTorch tensors."""
        if name not in GROUPS:
            raise InputError(
                f"unknown group {name!r}{suggestion(name, GROUPS)}; use one of {', '.join(GROUPS)}"
            )
        if tuple(observations.shape[-1:]) != (self.size,):
            raise InputError(f"{self!r} takes arrays of shape (..., {self.size}), not {observations.shape}")
        features = sum(1 for _ in features_of(name, self._players, self._extended))
        shape = (*observations.shape[:-1], features, len(self.items[name]))
        return observations[..., self._groups[name]].reshape(shape).swapaxes(-1, -2)

    def describe(self, index: int) -> str:
        """What one entry is, such as "route.open[Denver-Omaha pink]"."""
        index = whole_number(index, "index", 0, self.size - 1)
        name, part = next((name, part) for name, part in self.parts.items() if index < part.stop)
        item = self.items[name.partition(".")[0]][index - part.start]
        return f"{name}[{item}]" if item else name

    def _observe(self, states: np.ndarray, seat: int) -> np.ndarray:
        """A seat's observation of the first game in an array."""
        sheet, observation = np.empty(self.size, np.int16), np.empty(self.size, np.float32)
        observe_first(states, self._edition._tables, seat, self._offsets, sheet, self._scales, observation)
        return observation

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(observation_layout, extended=self._extended), (self._edition, self._players)

    def __repr__(self) -> str:
        return f"<ObservationLayout of {self._edition.name}, {self._players} players, {self.size} entries>"


layout_of = lru_cache(maxsize=64)(ObservationLayout)


def observation_layout(
    edition: str | Edition = "usa", players: int = 2, *, extended: bool = False
) -> ObservationLayout:
    """The named parts of the observations of an edition, or of its extended ones.

    >>> layout = observation_layout("usa", players=2)
    >>> layout.describe(layout.parts["card.hand"].start)
    'card.hand[red]'
    """
    edition = find_edition(edition)
    return layout_of(edition, edition._check_players(players), bool(extended))
