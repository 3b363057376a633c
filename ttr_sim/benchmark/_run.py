"""Running a suite, and the folder that it is stored in."""

import os
import warnings
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ttr_sim._runner import enter
from ttr_sim._support.errors import InputError, shown
from ttr_sim._support.files import locked
from ttr_sim.benchmark._decisions import ask_decisions
from ttr_sim.benchmark._entry import RunOptions
from ttr_sim.benchmark._games import play_games
from ttr_sim.benchmark._result import RESULT_FILE, BenchmarkResult, read_stored
from ttr_sim.benchmark._suites import Suite, SuiteTable, choose_tables, find_suite
from ttr_sim.league._internal import checked_move_time


def run(
    agent: Any,
    suite: str = "standard",
    *,
    out: str | os.PathLike[str] | None = None,
    only: str | Iterable[str] | None = None,
    players: int | None = None,
    name: str | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    move_time: float | None = None,
    trust_stored: bool = False,
    progress: bool = True,
) -> BenchmarkResult:
    """Score an agent on a suite. A repeatable agent gets the same result on any workers.

    Args:
        agent: A spec, class, factory or object, as a league takes.
        suite: "standard", "quick" or "positions".
        out: A folder for result.json and the work so far. The same call again resumes it.
        only: Enter just these groups, boards or tables, and get no headline score.
        players: Enter just the tables that seat so many.
        name: What to call the agent in tables. By default, its spec or the name of its class.
        workers, scheduler, move_time, trust_stored, progress: As in `ttr_sim.league.run`.

    Raises:
        InputError: For an unknown suite or table, a bad agent, or a folder that holds something else.

    >>> result = run("planner", suite="quick", progress=False)
    >>> result.table["table"].tolist()
    ['london-hoarder', 'london-planner', 'london-policy']
    """
    chosen = find_suite(suite)
    tables = choose_tables(chosen, only, players)
    label = enter([agent])[0].label
    if name is not None and not (isinstance(name, str) and name.strip()):
        raise InputError(f"the agent's name must be some text, not {shown(name)}")
    move_time = checked_move_time(move_time)
    folder = None if out is None else _checked_folder(out, chosen, tables)
    options = RunOptions(
        workers, scheduler, move_time, trust_stored, progress, folder and _work(folder, chosen)
    )
    with ExitStack() as stack:
        if folder is not None:
            stack.enter_context(locked(folder))
        entry = (play_games if chosen.plays_games else ask_decisions)(agent, tables, options)
        result = BenchmarkResult(chosen, name or label, entry, move_time)
        if folder is not None:
            result.save(folder / RESULT_FILE)
    if entry.forfeits:
        count = f"{len(entry.forfeits):,} of {sum(map(len, tables)):,} {chosen.unit}"
        warnings.warn(
            f"{result.name} forfeited {count}; the first: {entry.forfeits[0]['message']}", stacklevel=2
        )
    return result


def _work(folder: Path, suite: Suite) -> Path:
    """Find where a suite's leagues or answers are kept."""
    return folder / f"{suite.name}-v{suite.version}"


def _checked_folder(out: object, suite: Suite, tables: Sequence[SuiteTable]) -> Path:
    """Refuse a folder in which this run would replace anything but its own result."""
    if not isinstance(out, str | os.PathLike) or not str(out).strip():
        raise InputError(f"a result's folder must be a path, not {shown(out)}")
    folder = Path(out).expanduser().absolute()
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; give a folder, which will hold {RESULT_FILE}")
    if (folder / RESULT_FILE).exists():
        stored = read_stored(folder / RESULT_FILE)
        if stored["suite"] != suite.name:
            raise InputError(f"{folder} holds a result of the suite {stored['suite']}; choose another folder")
        names = [table.name for table in tables]
        for table in stored["entry"]["moves"]:
            if table not in names:
                raise InputError(
                    f"{folder} holds a result with the table {table}, which this run leaves out; "
                    "enter that too, or choose another folder"
                )
            if not _holds_work(_work(folder, suite), suite, table):
                raise InputError(f"{folder} holds a result without the work behind it; choose another folder")
    others = sorted(path.name for path in folder.glob("[!.]*"))
    if others and not _work(folder, suite).is_dir():
        listed = ", ".join(others[:3]) + (", ..." if others[3:] else "")
        raise InputError(
            f"{folder} holds other files ({listed}) and no run of the suite {suite.name}; choose a new or empty folder"
        )
    return folder


def _holds_work(work: Path, suite: Suite, table: str) -> bool:
    """Tell whether a table's league or answers are there, by which another agent is told apart and refused."""
    return (work / table if suite.plays_games else work).is_dir()
