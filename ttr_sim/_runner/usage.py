"""An agent's own counts, such as tokens or cost, which its `usage` method gives as running totals."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from ttr_sim._runner.jobs import MAX_COUNTS, MAX_NAME_BYTES
from ttr_sim._runner.table import call_agent
from ttr_sim._support.errors import AgentError, shown

Usage: TypeAlias = Mapping[tuple[int, str], float]  # by an entrant's place and the count's name

_EXPECTED = (
    f"`usage()` must return a dict of finite numbers, by at most {MAX_COUNTS} names "
    f"of 1 to {MAX_NAME_BYTES} bytes, such as {{'tokens': 1200}}"
)


def has_usage(agent: Any) -> bool:
    return callable(getattr(agent, "usage", None))


def read_usage(agent: Any) -> dict[str, float]:
    """Return an agent's running totals.

    Raises:
        AgentError: If it gives anything but names with numbers, or None.
    """
    totals = call_agent(agent, "usage")
    if totals is None:
        return {}
    if not isinstance(totals, Mapping) or len(totals) > MAX_COUNTS or not all(map(_is_count, totals.items())):
        raise AgentError(f"{_EXPECTED}, not {shown(totals)}")
    return {name: float(total) for name, total in totals.items()}


def _is_count(item: tuple[Any, Any]) -> bool:
    name, total = item
    is_name = isinstance(name, str) and name.isprintable() and 0 < len(name.encode()) <= MAX_NAME_BYTES
    return is_name and isinstance(total, Real) and math.isfinite(total)


def add_growth(counts: np.ndarray, before: Mapping[str, float], after: Mapping[str, float]) -> None:
    """Add to an agent's `COUNT` records what its totals grew by. A total that fell has started again from 0."""
    for name, total in after.items():
        names = counts["name"].tolist()
        if name.encode() not in names and b"" not in names:
            raise AgentError(f"{_EXPECTED}, and {name!r} is one name too many")
        place = names.index(name.encode() if name.encode() in names else b"")
        earlier = before.get(name, 0.0)
        counts["name"][place] = name.encode()
        counts["amount"][place] += total - earlier if total >= earlier else total


def take_usage(counts: np.ndarray) -> Usage:
    """Empty the `COUNT` records of all the entrants, a row for each, and return what they held."""
    used = counts["name"] != b""
    places = np.nonzero(used)[0].tolist()
    usage = {
        (place, name.decode()): amount
        for place, (name, amount) in zip(places, counts[used].tolist(), strict=True)
    }
    counts[used] = b"", 0.0
    return usage


def total_usage(parts: Iterable[Usage]) -> Usage:
    totals: dict[tuple[int, str], float] = defaultdict(float)
    for part in parts:
        for key, amount in part.items():
            totals[key] += amount
    return dict(totals)
