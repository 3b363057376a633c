"""Errors that a user's input causes. Each message names the cause and what would work."""

import difflib
from collections.abc import Iterable, Sequence
from numbers import Integral

LONGEST_SHOWN = 200
MOST_LISTED = 8  # things that one message names


class InputError(ValueError):
    """The base of every error that bad input causes."""


class IllegalActionError(InputError):
    """An action that is malformed, or that the rules forbid now."""


class BoardError(InputError):
    """A board that cannot be read or played."""


class RuleError(InputError):
    """An unknown edition, an impossible house rule, or a player count that the edition does not seat."""


class PositionError(InputError):
    """A position that cannot be loaded."""


class AgentError(InputError):
    """An agent that cannot be built."""


def shown(value: object) -> str:
    """Return a short `repr`, whatever the value does."""
    if isinstance(value, int) and value.bit_length() > LONGEST_SHOWN:
        return "an enormous number"
    try:
        return f"{value!r:.{LONGEST_SHOWN}}"
    except Exception:
        return f"a {type(value).__name__} that cannot be printed"


def suggestion(word: object, choices: Iterable[str]) -> str:
    """Return `` (did you mean 'X'?)`` for the choice nearest to a misspelt word, or nothing."""
    by_folded = {choice.casefold(): choice for choice in choices}
    near = difflib.get_close_matches(str(word).casefold(), by_folded, n=1)
    return f" (did you mean {by_folded[near[0]]!r}?)" if near else ""


def some_of(items: Sequence[str], between: str = ", ") -> str:
    """Join the first few items for a message, and count the rest."""
    more = f"{between}and {len(items) - MOST_LISTED} more" if len(items) > MOST_LISTED else ""
    return between.join(items[:MOST_LISTED]) + more


def whole_number(value: object, name: str, low: int, high: int, error: type[InputError] = InputError) -> int:
    """Return `value` as an int, or raise `error` unless it is a whole number from `low` to `high`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise error(f"{name} must be a whole number from {low:,} to {high:,}, not {shown(value)}")
    return int(value)
