"""All the studies of one board, and their place on disk."""

import os
import sys
import tempfile
import warnings
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from ttr_sim._editions import Edition, edition, is_race_edition
from ttr_sim._support.errors import AgentError, InputError
from ttr_sim._support.files import locked, write_whole
from ttr_sim.analysis._comparison import comparison
from ttr_sim.analysis._effects import all_links, routes_closed, routes_given
from ttr_sim.analysis._frames import by_link
from ttr_sim.analysis._measured import Measured, measure
from ttr_sim.analysis._observed import Observed
from ttr_sim.analysis._pricing import Proposal, checkers_of, is_clear_fall, propose_from, rehearse_values
from ttr_sim.analysis._report.advice import advice, edit_findings
from ttr_sim.analysis._report.findings import TITLE, SecondOpinion, findings
from ttr_sim.analysis._route_edits import route_edits
from ttr_sim.analysis._stalls import stall_caution, without_stall_warnings
from ttr_sim.analysis._study import (
    USUAL_SECOND,
    Agents,
    Study,
    checked_study,
    name_of,
    rehearse,
    second_opinion,
    too_few_games,
)
from ttr_sim.analysis._sweeps import styles, sweep_points

PAGE, BOARD, JOURNAL = "report.html", "board", "unfinished"
_HEAD_BYTES = 1000  # of a page, which hold its title
RETRIED_LINKS = 10  # the costliest to be denied, which the second agents are denied too
GIVEN_SHARE = 0.5  # of the second agents' games, for each route given


@dataclass(frozen=True, eq=False, kw_only=True)
class Report:
    """The tables behind a balance report. Get one from `report`.

    Attributes:
        observed: From `observe`.
        routes_given, routes_denied, routes_closed, ticket_advantage, styles: From the functions so named.
        sweep_points: Likewise, but None in a race, which has no points.
        proposal: From `propose_tickets`. None in a race, or if the agents cannot play with other values.
        route_edits: For the worst `trouble`s of the routes, an `edit` that was tried: the figure `before` and
            `after` under each table of `agents`, and whether it clearly `helps`.
        comparison: With `compare`, figures `before` and `after` the designer's edit, and their `change`.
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
    route_edits: pd.DataFrame = field(default_factory=pd.DataFrame)
    comparison: pd.DataFrame | None = None
    _earlier: Edition | None = None
    _second: SecondOpinion | None = None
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
        sections = {
            "What your edit changed": edit_findings(self),
            "What to change": advice(self),
            "Findings": [f"{topic}: {text}" for topic, text in (stalls | findings(self)).items()],
        }
        return "\n\n".join(
            "\n".join([title, "-" * len(title), *lines]) for title, lines in sections.items() if lines
        )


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


def _obstacle_to_proposal(studies: list[Study]) -> str | None:
    try:
        for study in studies:
            rehearse_values(study)
    except AgentError as error:
        warnings.warn(caution := f"no ticket values are proposed, because {error}", stacklevel=3)
        return caution
    return None


def _announce(study: Study, stage: str) -> None:
    if study._progress:
        print(f"{stage} ...", file=sys.stderr, flush=True)


def _ask_again(second: Study, own: Measured) -> SecondOpinion:
    _announce(second, f"Asking the same of {name_of(second)}")
    costliest = by_link(own.routes_denied).nsmallest(RETRIED_LINKS, "win").index
    return SecondOpinion(measure(second, list(costliest)), routes_given(second._shortened(GIVEN_SHARE)))


def report(
    study: Study,
    *,
    check_agents: Agents | str | None = "hoarder",
    second_agents: Agents | str | None = USUAL_SECOND,
    compare: str | Edition | None = None,
) -> Report:
    """Run every study that the edition can answer. `print` the result for its findings, or `save` it.

    Args:
        check_agents, second_agents: As for `propose_tickets`. Findings that hold for the second agents are marked.
        compare: The edition before an edit, to show what the edit changed.

    Raises:
        AgentError: If one of the agents fails in a game.
    """
    has_points = not is_race_edition(checked_study(study).edition)
    checkers = checkers_of(study, check_agents) if has_points else []
    second = second_opinion(study, second_agents, checkers)
    studies = [study, second] if second else [study]
    earlier = None if compare is None else edition(compare)
    for each in studies if earlier else ():
        rehearse(each._with(earlier), "the earlier board and rules")

    _announce(study, "Watching games, denying each route and offering each ticket")
    own = measure(study, all_links(study))
    obstacle = _obstacle_to_proposal(studies) if has_points else None
    _announce(study, "Giving and closing each route")
    given, closed = routes_given(study), routes_closed(study)
    opinion = _ask_again(second, own) if second else None
    measured = [own, opinion.measured] if opinion else [own]
    _announce(study, "Setting styles against each other")
    with without_stall_warnings():
        contests = styles(study)
        points = sweep_points(study) if has_points else None
    stalls = stall_caution(own.league, pd.concat([contests, points])["stalled"].max())
    _announce(study, "Trying edits of the routes")
    edits = route_edits(measured)
    proposal = compared = None
    if has_points and obstacle is None:
        _announce(study, "Proposing ticket values, and checking them")
        proposal = propose_from(studies, [each.offered for each in measured], checkers)
    if earlier:
        _announce(study, "Playing the earlier board and rules")
        compared = comparison(earlier, measured)
    return Report(
        study=study,
        observed=own.observed,
        routes_given=given,
        routes_denied=own.routes_denied,
        routes_closed=closed,
        ticket_advantage=own.ticket_advantage,
        styles=contests,
        sweep_points=points,
        proposal=proposal,
        route_edits=edits,
        comparison=compared,
        cautions=tuple(filter(None, [too_few_games(study.games), stalls, obstacle])),
        _earlier=earlier,
        _second=opinion,
        _stall_caution=stalls,
    )
