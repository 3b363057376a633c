"""All the studies of one board, and their place on disk."""

import os
import sys
import tempfile
import warnings
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ttr_sim._editions import edition, is_race_edition
from ttr_sim._support.errors import AgentError, InputError
from ttr_sim._support.files import locked, write_whole
from ttr_sim.analysis._effects import (
    advantage_table,
    offer_each_ticket,
    routes_closed,
    routes_denied,
    routes_given,
)
from ttr_sim.analysis._observed import Observed, count_league, study_league
from ttr_sim.analysis._pricing import Proposal, is_clear_fall, propose_from, rehearse, second_opinions
from ttr_sim.analysis._report.findings import TITLE, findings
from ttr_sim.analysis._stalls import stall_caution, without_stall_warnings
from ttr_sim.analysis._study import Agents, Study, checked_study, require_whole_games, too_few_games
from ttr_sim.analysis._sweeps import styles, sweep_points

PAGE, BOARD = "report.html", "board"
_HEAD_BYTES = 1000  # of a page, which hold its title


@dataclass(frozen=True, eq=False, kw_only=True)
class Report:
    """The tables behind a balance report. Get one from `report`.

    Attributes:
        observed: From `observe`.
        routes_given, routes_denied, routes_closed, ticket_advantage, styles: From the functions so named.
        sweep_points: Likewise, but None in a race, which has no points.
        proposal: From `propose_tickets`. None in a race, or if the agents cannot play with other values.
        cautions: Reasons to doubt the figures.
    """

    study: Study
    observed: Observed
    routes_given: pd.DataFrame
    routes_denied: pd.DataFrame
    routes_closed: pd.DataFrame
    ticket_advantage: pd.DataFrame
    styles: pd.DataFrame
    sweep_points: pd.DataFrame | None
    proposal: Proposal | None
    cautions: tuple[str, ...]
    _stall_caution: str | None = None

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write report.html, and the edition as board/, with the proposed values if the check finds them fairer.

        Raises:
            InputError: If that would overwrite anything but an earlier balance report.
        """
        path = prepare_folder(folder)
        with locked(path):
            write_results(self, path)

    def __str__(self) -> str:
        stalls = {"Stalled games": self._stall_caution} if self._stall_caution else {}
        return "\n".join(f"{topic}: {text}" for topic, text in (stalls | findings(self)).items())


def write_results(results: Report, folder: Path) -> None:
    """Into a folder that is prepared and locked."""
    from ttr_sim.analysis._report.page import page

    write_whole(folder / PAGE, page(results))
    fairer = results.proposal.board if results.proposal and is_clear_fall(results.proposal) else None
    edition(results.study.edition, fairer).save(folder / BOARD)


def prepare_folder(folder: str | os.PathLike[str]) -> Path:
    """Make a report's folder, and refuse one that cannot be written, or where something would be lost."""
    if not isinstance(folder, str | os.PathLike) or not str(folder).strip():
        raise InputError(f"a report's folder must be a path, not {folder!r}")
    path = Path(folder).expanduser()
    if path.exists() and not path.is_dir():
        raise InputError(f"{path} is a file; a balance report takes a folder")
    if not _is_ours(path / PAGE) or (path / BOARD).is_file():
        for taken in (path / PAGE, path / BOARD):
            if taken.exists():
                raise InputError(
                    f"{taken} is not from a balance report, and would be lost; choose another folder"
                )
    path.mkdir(parents=True, exist_ok=True)
    try:
        tempfile.TemporaryFile(dir=path).close()
    except OSError as error:
        raise InputError(f"cannot write in {path} ({error.strerror}); choose another folder") from None
    return path


def _is_ours(page: Path) -> bool:
    if not page.is_file():
        return False
    with page.open("rb") as file:
        return f"<title>{TITLE}</title>".encode() in file.read(_HEAD_BYTES)


def _obstacle_to_proposal(study: Study) -> str | None:
    try:
        rehearse(study)
    except AgentError as error:
        warnings.warn(caution := f"no ticket values are proposed, because {error}", stacklevel=3)
        return caution
    return None


def report(study: Study, *, check_agents: Agents | str | None = "hoarder") -> Report:
    """Run every study that the edition can answer. `print` the result for its findings, or `save` it.

    Args:
        check_agents: Other agents to check the proposed ticket values under, or None.

    Raises:
        AgentError: If one of the agents fails in a game.
    """

    def announce(stage: str) -> None:
        if study._progress:
            print(f"{stage} ...", file=sys.stderr, flush=True)

    has_points = not is_race_edition(checked_study(study).edition)
    others = second_opinions(study, check_agents) if has_points else []
    announce("Watching games")
    with without_stall_warnings():
        league = study_league(study)
    require_whole_games(league)
    obstacle = _obstacle_to_proposal(study) if has_points else None
    announce("Giving, denying and closing each route")
    given = routes_given(study)
    denied = routes_denied(study)
    closed = routes_closed(study)
    announce("Offering each ticket")
    offered = offer_each_ticket(study)
    announce("Setting styles against each other")
    with without_stall_warnings():
        contests = styles(study)
        points = sweep_points(study) if has_points else None
    stalls = stall_caution(league, pd.concat([contests, points])["stalled"].max())
    proposal = None
    if has_points and obstacle is None:
        announce("Proposing ticket values, and checking them")
        proposal = propose_from(study, offered, others)
    cautions = tuple(filter(None, [too_few_games(study.games), stalls, obstacle]))
    return Report(
        study=study,
        observed=count_league(league),
        routes_given=given,
        routes_denied=denied,
        routes_closed=closed,
        ticket_advantage=advantage_table(study, offered),
        styles=contests,
        sweep_points=points,
        proposal=proposal,
        cautions=cautions,
        _stall_caution=stalls,
    )
