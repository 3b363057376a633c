"""Checked access to the parts of a position, with errors that say where the fault is."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from ttr_sim._editions import color_word
from ttr_sim._support.constants import CARD_NAMES, MAX_CARDS
from ttr_sim._support.errors import PositionError, suggestion, whole_number


class Fields:
    """One dict of a position. A key whose value is null counts as missing."""

    def __init__(self, value: object, where: str, keys: Collection[str]) -> None:
        self.where = where
        if not isinstance(value, Mapping):
            raise PositionError(f"{where or 'a position'} must be a dict, not {value!r:.60}")
        for key in value:
            if key not in keys:
                raise PositionError(
                    f"{where or 'the position'} has the unknown key {key!r}{suggestion(key, keys)}; "
                    f"it may have {', '.join(keys)}"
                )
        self._values = {key: item for key, item in value.items() if item is not None}

    def __contains__(self, key: str) -> bool:
        return key in self._values

    def get(self, key: str, default: Any = None) -> Any:
        return self._values.get(key, default)

    def path(self, key: str) -> str:
        return f"{self.where}.{key}" if self.where else key

    def number(self, key: str, default: int, high: int, low: int = 0) -> int:
        if key not in self:
            return default
        value = self.get(key)
        if isinstance(value, float) and value.is_integer():  # JSON has but one kind of number
            value = int(value)
        return whole_number(value, self.path(key), low, high, PositionError)

    def choice(self, key: str, default: str | None, choices: Sequence[str | None]) -> int:
        """Return the place of the value among the choices."""
        return _place(self.get(key, default), self.path(key), choices)

    def items(self, key: str, most: int) -> list[Any]:
        value = self.get(key, [])
        if not isinstance(value, list | tuple):
            raise PositionError(f"{self.path(key)} must be a list, not {value!r:.60}")
        if len(value) > most:
            raise PositionError(f"{self.path(key)} has {len(value)} entries, but may have at most {most}")
        return list(value)

    def card_list(self, key: str, most: int) -> list[int]:
        where = f"a card in {self.path(key)}"
        return [_place(color_word(name), where, CARD_NAMES) for name in self.items(key, most)]

    def card_counts(self, key: str) -> list[int]:
        counts = given = self.get(key, {})
        if isinstance(given, Mapping):
            counts = {color_word(name): count for name, count in given.items()}
            if len(counts) < len(given):
                raise PositionError(f"{self.path(key)} counts one kind of card twice: {list(given)}")
        cards = Fields(counts, self.path(key), CARD_NAMES)
        return [cards.number(name, 0, MAX_CARDS) for name in CARD_NAMES]


def _place(value: object, where: str, choices: Sequence[str | None]) -> int:
    if not isinstance(value, str | None) or value not in choices:
        words = [choice for choice in choices if choice]
        raise PositionError(
            f"{where} must be one of {', '.join(words)}, not {value!r}{suggestion(value, words)}"
        )
    return choices.index(value)
