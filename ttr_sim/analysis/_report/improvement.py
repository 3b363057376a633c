"""`improve`, and what it writes."""

import base64
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ttr_sim._editions import Edition, is_race_edition
from ttr_sim._support import pages
from ttr_sim._support.errors import InputError, shown
from ttr_sim._support.files import locked, write_whole
from ttr_sim.analysis._changes import Change, changes_table
from ttr_sim.analysis._edits import Locks
from ttr_sim.analysis._improving import Improver
from ttr_sim.analysis._pricing import require_playable_values
from ttr_sim.analysis._report.advice import sections_text, too_few_to_advise
from ttr_sim.analysis._report.findings import sentence, with_interval
from ttr_sim.analysis._report.folder import (
    BOARD,
    CHANGES,
    IMPROVEMENT_TITLE,
    MAP_AFTER,
    MAP_BEFORE,
    PAGE,
    holds_board,
    prepare_folder,
)
from ttr_sim.analysis._study import (
    USUAL_SECOND,
    Agents,
    Study,
    announce,
    checked_study,
    name_of,
    second_opinion,
)
from ttr_sim.render import svg

LEAST_SPREAD, MOST_SPREAD = 0.01, 0.5


@dataclass(frozen=True, eq=False, kw_only=True)
class Improvement:
    """A mended board, and what was done to it. Get one from `improve`.

    Attributes:
        study: The study of the board as it was given.
        edition: The new board, with the same rules.
        changes: A row for each edit that was kept, with the columns of `Report.changes`.
        remaining: The faults that the new board still has, with the same columns.
        spread: For each table of agents, the spread of ticket advantage `before` and `after`. The deals for `after`
            played no part in choosing the edits. It has no rows in a race.
    """

    study: Study
    edition: Edition
    changes: pd.DataFrame
    remaining: pd.DataFrame
    spread: pd.DataFrame

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the new edition as board/, and report.html, changes.txt, before.svg and after.svg.

        Raises:
            InputError: If that would overwrite the board that was given, or anything but an earlier report or
                improvement.
        """
        path = prepare_folder(folder, is_improvement=True)
        if self.edition != self.study.edition and holds_board(path / BOARD, self.study.edition.board):
            raise InputError(
                f"{path / BOARD} is the board that was given, and would be lost; choose another folder"
            )
        with locked(path):
            write_improvement(self, path)

    def __str__(self) -> str:
        return sections_text(_sections(self))


def _sections(result: Improvement) -> dict[str, list[str]]:
    made = [f"{sentence(row['edit'])}. {sentence(row['reason'])}." for _, row in result.changes.iterrows()]
    nothing = "No edit proved to help." if len(result.remaining) else "Nothing needs changing."
    spreads = [
        f"Under {agents}, the spread of ticket advantage went from {with_interval(row, 'before', style='.1f')} to "
        f"{with_interval(row, 'after', style='.1f')} percentage points."
        for agents, row in result.spread.iterrows()
    ]
    return {
        "What changed, and why": made or [too_few_to_advise(result.study) or nothing],
        "On fresh deals": spreads if made else [],
        "What is left": [f"{sentence(reason)}." for reason in result.remaining["reason"]],
    }


def write_improvement(result: Improvement, folder: Path) -> None:
    """Write an improvement into a folder that is prepared and locked."""
    study = result.study
    maps = {MAP_BEFORE: svg(study.edition), MAP_AFTER: svg(result.edition)}
    page = pages.render(
        Path(__file__).with_name("improvement.html"),
        title=IMPROVEMENT_TITLE,
        subtitle=f"Board {study.edition.board.name}, rules of {study.edition.name}, {study.players} players, "
        f"played by {name_of(study)}, seed {study.seed}.",
        sections=_sections(result),
        maps=[
            f"data:image/svg+xml;base64,{base64.b64encode(each.encode()).decode()}" for each in maps.values()
        ],
    )
    for name, text in {
        PAGE: page,
        CHANGES: f"{result}\n",
        **maps,
    }.items():  # the page marks the folder as ours
        write_whole(folder / name, text)
    result.edition.save(folder / BOARD)


def improve(
    study: Study,
    *,
    locks: str | Iterable[str] = (),
    spread: float | None = None,
    second_agents: Agents | str | None = USUAL_SECOND,
) -> Improvement:
    """Mend a board's faults and even out its tickets, in rounds, keeping only the edits that prove to help.

    The cities and the rules stay as they are. With a `journal`, the study resumes where it was interrupted.

    Args:
        locks: Routes and tickets to leave alone. "Denver-Omaha" locks all that join those cities, and "routes" or
            "tickets" locks all of those and allows no new ones.
        spread: The spread of ticket advantage that is even enough, as a fraction. A larger one takes fewer changes.
            By default it is a little under half of the board's own.
        second_agents: Other strong players, for whom the tickets are evened out too, or None.

    Raises:
        InputError: If a lock names no route or ticket, or the spread is out of range.
        AgentError: If an agent fails, or is tied to the board as it is, as a checkpoint of version 1 is.
    """
    if spread is not None and not (isinstance(spread, float) and LEAST_SPREAD <= spread <= MOST_SPREAD):
        raise InputError(
            f"the spread must be from {LEAST_SPREAD} to {MOST_SPREAD}, such as 0.04 for 4 percentage points, "
            f"not {shown(spread)}"
        )
    has_points = not is_race_edition(checked_study(study).edition)
    checked_locks, second = Locks(study.edition.board, locks), second_opinion(study, second_agents)
    studies = [study, second] if second else [study]
    for each in studies if has_points else ():
        require_playable_values(each)
    improver = Improver(study, second, checked_locks)
    before = improver.surveyor.surveys(study) if has_points else []
    improver.run(before, spread)
    announce(study, "Checking the new board")
    remaining = improver.diagnosis().faults
    after = improver.surveyor.surveys(improver.study) if has_points and improver.changes else before
    spreads = [
        old.spread.columns("before") | new.spread.columns("after")
        for old, new in zip(before, after, strict=True)
    ]
    return Improvement(
        study=study,
        edition=improver.study.edition,
        changes=changes_table(improver.changes),
        remaining=changes_table(list(map(Change, remaining))),
        spread=pd.DataFrame(spreads, pd.Index(list(map(name_of, studies[: len(spreads)])), name="agents")),
    )
