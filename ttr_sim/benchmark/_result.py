"""A benchmark's result: its figures, its file, and checking that file."""

import json
import math
import os
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ttr_sim._support.errors import InputError, shown
from ttr_sim._support.files import write_whole
from ttr_sim._support.text import read_json
from ttr_sim._support.version import VERSION
from ttr_sim.benchmark import _export
from ttr_sim.benchmark._decisions import score_decisions
from ttr_sim.benchmark._entry import Entry
from ttr_sim.benchmark._games import replay_games
from ttr_sim.benchmark._scores import Figures, columns, weighted_mean
from ttr_sim.benchmark._suites import Suite, content_hash, find_suite

if TYPE_CHECKING:
    import pandas

RESULT_FILE = "result.json"
FORMAT, FORMAT_VERSION = "ttr-sim benchmark result", 1


class BenchmarkResult:
    """What `run` or `load` returns. Every figure is worked out from the moves, and intervals are 95%.

    Attributes:
        name: What the agent is called in tables.
        score: The headline: a win rate from 0 to 1, or for `positions` the mean points lost. It is None, as are
            `score_low` and `score_high`, unless the agent entered every table.
    """

    name: str
    score: float | None
    score_low: float | None
    score_high: float | None

    def __init__(
        self, suite: Suite, name: str, entry: Entry, move_time: float | None, check_rivals: bool = False
    ) -> None:
        self._suite, self._entry, self._move_time = suite, entry, move_time
        self._tables = {table.name: table for table in suite.tables if table.name in entry.moves}
        self._rows = {
            key: list(
                replay_games(table, entry, check_rivals)
                if suite.plays_games
                else score_decisions(table, entry)
            )
            for key, table in self._tables.items()
        }
        self.name = name
        is_whole = len(self._tables) == len(suite.tables)
        headline = self._estimate(suite.groups.values()) if is_whole else None
        self.score, self.score_low, self.score_high = headline or (None, None, None)

    @property
    def suite(self) -> str:
        """The suite's name."""
        return self._suite.name

    @cached_property
    def table(self) -> "pandas.DataFrame":
        """A row for each table that the agent entered, with its `win_rate` or `points_lost`."""
        return _frame(self._table_rows())

    @cached_property
    def groups(self) -> "pandas.DataFrame":
        """A row for each group, such as "unseen", whose tables the agent all entered."""
        figures = columns(self._suite.measure, None)
        return _frame(self._group_rows(), ["group", self._suite.unit, *figures, "forfeits"])

    @cached_property
    def rows(self) -> "pandas.DataFrame":
        """A row for each game, or for each decision with the agent's `move` and the `best` one."""
        return _frame([row for rows in self._rows.values() for row in rows])

    def summary(self) -> dict[str, Any]:
        """Return all but the moves and the list of forfeits, as the command prints it under `--json`."""
        suite = self._suite
        return {
            "suite": suite.name,
            "suite_version": suite.version,
            "suite_sha256": suite.sha256,
            "name": self.name,
            "agent": dict(self._entry.agent),
            "move_time": self._move_time,
            "measure": suite.measure,
            "score": self.score,
            "score_low": self.score_low,
            "score_high": self.score_high,
            suite.unit: sum(map(len, self._rows.values())),
            "forfeits": len(self._entry.forfeits),
            "first_forfeit": next(map(dict, self._entry.forfeits), None),
            "usage": dict(self._entry.usage),
            "groups": self._group_rows(),
            "tables": self._table_rows(),
        }

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the result as one JSON file, which `load` checks."""
        stored = {"format": FORMAT, "version": FORMAT_VERSION, "package_version": VERSION}
        stored |= self.summary() | {"entry": asdict(self._entry)}
        write_whole(Path(path), json.dumps(stored | {"checksum": content_hash(stored)}, indent=1) + "\n")

    def to_markdown(self) -> str:
        """Return the score and its tables in Markdown."""
        return _export.written([self.summary()], "markdown")

    def to_latex(self) -> str:
        """Return the score and its tables as a `tabular`, for the booktabs package."""
        return _export.written([self.summary()], "latex")

    def __str__(self) -> str:
        return _export.written([self.summary()], "text").rstrip()

    def __repr__(self) -> str:
        return f"<BenchmarkResult of {self.name} on {self.suite}, score {self.score}>"

    def _samples(self, table: str, column: str) -> np.ndarray:
        """Return a value for each of a table's deals or decisions."""
        values = np.array([row[column] for row in self._rows[table]], float)
        return values.reshape(-1, self._tables[table].players if self._suite.plays_games else 1).mean(axis=1)

    def _estimate(self, groups: Iterable[list[str]]) -> Figures:
        """Return the suites' formula: groups count alike, and so do the games or decisions within a group."""
        weights = {
            table: len(self._rows[table]) / sum(len(self._rows[each]) for each in group)
            for group in groups
            for table in group
        }
        samples = [
            self._samples(table, "win" if self._suite.plays_games else "points_lost") for table in weights
        ]
        return weighted_mean(samples, list(weights.values()), is_rate=self._suite.plays_games, floor=0.0)

    def _margin(self, table: str) -> Figures | None:
        """Return the mean lead over the best rival, in the deals without a forfeit, since quitting early would hide a
        rout.
        """
        whole = self._samples(table, "margin")[self._samples(table, "forfeited") == 0]
        return weighted_mean([whole], [1], is_rate=False) if len(whole) > 1 else None

    def _totals(self, tables: list[str]) -> dict[str, Any]:
        rows = [row for table in tables for row in self._rows[table]]
        return {
            self._suite.unit: len(rows),
            **columns(self._suite.measure, self._estimate([tables])),
            "forfeits": sum(row["forfeited"] for row in rows),
        }

    def _group_rows(self) -> list[dict[str, Any]]:
        groups = self._suite.groups.items()
        return [
            {"group": name} | self._totals(tables)
            for name, tables in groups
            if self._rows.keys() >= {*tables}
        ]

    def _table_rows(self) -> list[dict[str, Any]]:
        rows = []
        for name, table in self._tables.items():
            row = {"table": name, "group": table.group, "board": table.board, "players": table.players}
            row |= self._totals([name])
            if self._suite.plays_games:
                row |= columns("margin", self._margin(name))
                row["rivals"] = " ".join(table.rivals)
            rows.append(row)
        return rows


def _frame(rows: list[dict[str, Any]], names: list[str] | None = None) -> "pandas.DataFrame":
    import pandas

    return pandas.DataFrame(rows, columns=names)


def read_stored(path: Path) -> dict[str, Any]:
    """Read a result's file, and refuse one that has been edited. Its moves are not replayed."""
    stored = read_json(path)
    if not isinstance(stored, dict) or stored.get("format") != FORMAT:
        raise InputError(f"{path} is not a benchmark's result; `ttr-sim benchmark SPEC --out DIR` writes one")
    if stored.get("version") != FORMAT_VERSION:
        raise InputError(
            f"{path} has version {shown(stored.get('version'))}, but this ttr-sim reads version {FORMAT_VERSION}"
        )
    try:
        suite = find_suite(stored.get("suite"))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if stored.get("suite_version") != suite.version:
        raise InputError(
            f"{path} is from version {shown(stored.get('suite_version'))} of the suite {suite.name}, and this "
            f"ttr-sim has version {suite.version}; their scores cannot be compared"
        )
    if stored.pop("checksum", None) != content_hash(stored):
        raise InputError(f"{path} has been edited: its checksum does not match what it holds")
    if stored.get("suite_sha256") != suite.sha256:
        raise InputError(f"{path} is from an edited copy of the suite {suite.name}: their hashes differ")
    return stored


def load(path: str | os.PathLike[str]) -> BenchmarkResult:
    """Open a result's file or folder, and check it by replaying its moves. It needs no agent, and runs none.

    Raises:
        InputError: If the result has been edited, is from another version of its suite, has a move that is illegal
            or that the rival would not make, or has a figure that its moves do not give.
    """
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"a result is given by the path of its file or folder, not {shown(path)}")
    file = Path(path).expanduser()
    if file.is_dir() and not (file := file / RESULT_FILE).exists():
        raise InputError(
            f"{path} holds no {RESULT_FILE}; if its run was cut short, the same command finishes it"
        )
    stored = read_stored(file)
    try:
        suite, entry = find_suite(stored["suite"]), Entry(**stored["entry"])
        result = BenchmarkResult(suite, str(stored["name"]), entry, stored["move_time"], check_rivals=True)
        _require_same(stored, result.summary(), "its")
    except InputError as error:
        raise InputError(f"{file} has been edited: {error}") from None
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"{file} has been edited, and is no whole result ({error!r})") from None
    return result


def _require_same(claimed: Any, found: Any, where: str) -> None:
    """Refuse a figure that differs by more than rounding. A later release may find keys that a file lacks."""
    if isinstance(found, Mapping):
        for key in [key for key in found if key in claimed]:
            _require_same(claimed[key], found[key], f"{where} {key}")
    elif isinstance(found, list):
        for first, second in zip(claimed, found, strict=True):
            _require_same(first, second, f"{where}, {next(iter(second.values()))},")
    elif claimed != found and not (isinstance(found, float) and math.isclose(claimed, found, abs_tol=1e-6)):
        raise InputError(f"{where} is {shown(claimed)}, but its moves give {shown(found)}")
