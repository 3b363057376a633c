"""`report`, which runs all the studies of one board."""

import os
import warnings
from pathlib import Path

import pandas as pd

from ttr_sim._editions import Edition, edition, is_race_edition
from ttr_sim._support.errors import AgentError
from ttr_sim._support.files import locked, write_whole
from ttr_sim.analysis._changes import advised_changes, changes_table, route_edits
from ttr_sim.analysis._comparison import comparison
from ttr_sim.analysis._effects import all_links, routes_closed, routes_given
from ttr_sim.analysis._frames import by_link
from ttr_sim.analysis._measured import Measurements, measure
from ttr_sim.analysis._pricing import checkers_of, is_clear_fall, propose_from, require_playable_values
from ttr_sim.analysis._report.advice import advice, edit_findings, sections_text
from ttr_sim.analysis._report.findings import findings
from ttr_sim.analysis._report.folder import BOARD, PAGE, prepare_folder
from ttr_sim.analysis._report.page import page
from ttr_sim.analysis._report.results import Results, SecondOpinion
from ttr_sim.analysis._stalls import stall_caution, without_stall_warnings
from ttr_sim.analysis._study import (
    USUAL_SECOND,
    Agents,
    Study,
    announce,
    checked_study,
    name_of,
    require_playable,
    second_opinion,
    too_few_games,
)
from ttr_sim.analysis._sweeps import styles, sweep_points

RETRIED_LINKS = 10  # the costliest to be denied, which the second agents are denied too
GIVEN_SHARE = 0.5  # of the second agents' games, for each route given


class Report(Results):
    """The tables behind a balance report. Get one from `report`.

    Attributes:
        study: The conditions.
        changes: What to change, the most harmful first: each fault's `kind`, `subject`, `cities`, `harm` and `reason`,
            the `edit` that proved to help, its figure `before` and `after`, and whether `both` tables show it.
        observed: From `observe`.
        routes_given, routes_denied, routes_closed, ticket_advantage, styles: From the functions so named.
        sweep_points: Likewise, but None in a race, which has no points.
        proposal: From `propose_tickets`. None in a race, or if the agents cannot play with other values.
        route_edits: The changes that mend routes: each `trouble` and `edit`, with its figure `before` and `after`.
        comparison: With `compare`, figures `before` and `after` the designer's edit, and their `change`.
        cautions: Reasons to doubt the figures.
    """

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
        return sections_text(sections)


def write_results(results: Report, folder: Path) -> None:
    """Write a report into a folder that is prepared and locked."""
    write_whole(folder / PAGE, page(results))
    fairer = results.proposal.board if results.proposal and is_clear_fall(results.proposal) else None
    edition(results.study.edition, fairer).save(folder / BOARD)


def _why_no_proposal(studies: list[Study]) -> str | None:
    try:
        for study in studies:
            require_playable_values(study)
    except AgentError as error:
        warnings.warn(caution := f"no ticket values are proposed, because {error}", stacklevel=3)
        return caution
    return None


def _ask_again(second: Study, own: Measurements) -> SecondOpinion:
    announce(second, f"Asking the same of {name_of(second)}")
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
        require_playable(each._with(earlier), "the earlier board and rules")

    announce(study, "Watching games, denying each route and offering each ticket")
    own = measure(study, all_links(study))
    obstacle = _why_no_proposal(studies) if has_points else None
    announce(study, "Giving and closing each route")
    given, closed = routes_given(study), routes_closed(study)
    opinion = _ask_again(second, own) if second else None
    measured = [own, opinion.measured] if opinion else [own]
    announce(study, "Setting styles against each other")
    with without_stall_warnings():
        contests = styles(study)
        points = sweep_points(study) if has_points else None
    stalls = stall_caution(own.league, pd.concat([contests, points])["stalled"].max())
    announce(study, "Looking for faults, and trying edits")
    changes = changes_table(advised_changes(study, second))
    proposal = compared = None
    if has_points and obstacle is None:
        announce(study, "Proposing ticket values, and checking them")
        proposal = propose_from(studies, [each.offered for each in measured], checkers)
    if earlier:
        announce(study, "Playing the earlier board and rules")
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
        changes=changes,
        route_edits=route_edits(study, changes),
        comparison=compared,
        cautions=tuple(filter(None, [too_few_games(study.games), stalls, obstacle])),
        _earlier=earlier,
        _second=opinion,
        _stall_caution=stalls,
    )
