"""The suites, which are read from their frozen files in data/."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from ttr_sim._editions import Edition, edition_from_dict
from ttr_sim._support.constants import MAX_SEATS
from ttr_sim._support.errors import InputError, shown, suggestion, whole_number

SUITES = ("standard", "quick", "positions")
DATA = Path(__file__).with_name("data")  # written by experiments/leagues/make_suites.py


@dataclass(frozen=True, eq=False)
class SuiteTable:
    """A part of a suite, which has a row of its own in a result."""

    name: str
    group: str
    board: str
    players: int


@dataclass(frozen=True, eq=False)
class GameTable(SuiteTable):
    """A league of the agent and its `rivals`, in which each deal is played once from every seat."""

    rivals: Sequence[str]
    seed: int
    deals: int
    stored_edition: Mapping[str, Any]

    @cached_property
    def edition(self) -> Edition:
        return edition_from_dict(self.stored_edition)

    def __len__(self) -> int:
        return self.deals * self.players


@dataclass(frozen=True, eq=False)
class DecisionTable(SuiteTable):
    """Decisions of one kind. Each has a view's `position`, and its legal `moves` with their worths and errors."""

    decisions: Sequence[Mapping[str, Any]]

    def __len__(self) -> int:
        return len(self.decisions)


@dataclass(frozen=True, eq=False)
class Suite:
    """A suite's file.

    Attributes:
        measure: What the score is a mean of: "win_rate" over games, or "points_lost" over decisions.
        sha256: A hash of all that the file says.
    """

    name: str
    version: int
    sha256: str
    measure: str
    tables: Sequence[Any]

    @property
    def plays_games(self) -> bool:
        return self.measure == "win_rate"

    @property
    def unit(self) -> str:
        return "games" if self.plays_games else "decisions"

    @property
    def groups(self) -> dict[str, list[str]]:
        """Each group's name, with the names of its tables."""
        groups: dict[str, list[str]] = {}
        for table in self.tables:
            groups.setdefault(table.group, []).append(table.name)
        return groups


def content_hash(value: Any) -> str:
    """Hash what some JSON says, however it is laid out and whether it writes 1 or 1.0."""
    plain = json.loads(json.dumps(value), parse_int=float)
    return hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()


def find_suite(name: object) -> Suite:
    if not isinstance(name, str) or name not in SUITES:
        raise InputError(
            f"unknown suite {shown(name)}{suggestion(name, SUITES)}; use one of {', '.join(SUITES)}"
        )
    return _read_suite(name)


@cache
def _read_suite(name: str) -> Suite:
    stored = json.loads((DATA / f"{name}.json").read_text(encoding="utf-8"))
    tables = [(DecisionTable if "decisions" in table else GameTable)(**table) for table in stored["tables"]]
    return Suite(name, stored["version"], content_hash(stored), stored["measure"], tables)


def choose_tables(suite: Suite, only: str | Iterable[str] | None, players: int | None) -> list[Any]:
    """Return the tables that `only` names, themselves or by their group or board, and that seat so many players."""
    tables = list(suite.tables)
    if only is not None:
        wanted: list[Any] = list(only) if isinstance(only, Iterable) and not isinstance(only, str) else [only]
        known = dict.fromkeys(getattr(table, key) for key in ("group", "board", "name") for table in tables)
        for name in wanted or [only]:
            if not isinstance(name, str) or name not in known:
                raise InputError(
                    f"the suite {suite.name} has no group, board or table {shown(name)}"
                    f"{suggestion(name, known)}; use any of {', '.join(known)}"
                )
        tables = [table for table in tables if {table.name, table.group, table.board} & set(wanted)]
    if players is None:
        return tables
    counts = sorted({table.players for table in tables})
    if whole_number(players, "players", 2, MAX_SEATS) not in counts:
        raise InputError(
            f"these tables of the suite {suite.name} seat {' or '.join(map(str, counts))} players, not {players}"
        )
    return [table for table in tables if table.players == players]
