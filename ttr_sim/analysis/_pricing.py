"""New ticket values that even out ticket advantage, and a check of them on fresh deals."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ttr_sim._editions import Edition
from ttr_sim._editions import edition as find_edition
from ttr_sim._support.constants import MAX_TICKET_POINTS
from ttr_sim.analysis._effects import Differences, offer_each_ticket
from ttr_sim.analysis._experiment import CHECK_SERIES
from ttr_sim.analysis._fitting import Fit, kinds_of
from ttr_sim.analysis._frames import ticket_rows
from ttr_sim.analysis._prices import points_of, with_points
from ttr_sim.analysis._reasons import reasons_for
from ttr_sim.analysis._stats import effect_columns, spread_of
from ttr_sim.analysis._study import (
    USUAL_SECOND,
    Agents,
    Study,
    checked_study,
    name_of,
    require_playable,
    require_points,
    second_opinion,
)
from ttr_sim.boards import Board
from ttr_sim.boards._internal import edited

ROUNDS = CHECK_SERIES  # each on a series of deals of its own
MOST_EDITS = 5


@dataclass(frozen=True, eq=False, kw_only=True)
class Proposal:
    """New ticket values, and how they did on deals that played no part in choosing them.

    Attributes:
        board: The board with the new values.
        tickets: Each ticket's `points` and `proposed` points, and its advantage `before` and `after`.
        edits: The five rows of `tickets` whose change helps most, each with a `reason`.
        checks: For each table of agents, whether the values were `fitted` to it, and the spread of ticket
            advantage `before`, `after`, and with the `edits` alone.
        spread: `before` and `after`, for the study's agents and for those that only check.
    """

    board: Board
    tickets: pd.DataFrame
    spread: pd.DataFrame
    edits: pd.DataFrame = field(default_factory=pd.DataFrame)
    checks: pd.DataFrame = field(default_factory=pd.DataFrame)


def ticket_spread(study: Study) -> pd.DataFrame:
    """Return one row, with the standard deviation of the tickets' advantages, less sampling noise, as `spread`."""
    spread = spread_of(offer_each_ticket(checked_study(study))["win"])
    return pd.DataFrame(spread.columns("spread"), pd.Index([name_of(study)], name="agents"))


def _priced(edition: Edition, points: np.ndarray) -> Edition:
    board = edition.board
    tickets = [with_points(t, int(p)) for t, p in zip(board.tickets, points, strict=True)]
    if tuple(tickets) == board.tickets:
        return edition
    return find_edition(edition, Board(board.routes, tickets, board.places, edited(board.name)))


def _fit(studies: Sequence[Study], measured: Sequence[Differences]) -> Fit:
    """Fit the values in rounds, playing again after each step, unless the first round shows no spread."""
    edition = studies[0].edition
    fit = Fit(edition, studies[0].players, measured)
    for number in range(ROUNDS if fit.is_uneven else 0):
        if number:
            priced, label = _priced(edition, fit.points), f"ticket values, round {number + 1}"
            fit.add([offer_each_ticket(study._with(priced), label, number) for study in studies])
        fit.step()
    return fit


def agents_worse_off(proposal: Proposal) -> list[str]:
    """List the fitted agents whose spread rises in the check, to over half of what the study's began with."""
    fitted = proposal.checks[proposal.checks["fitted"]]
    bearable = fitted["before"].clip(lower=fitted["before"].iloc[0] / 2)
    return list(fitted.index[fitted["after"] > bearable])


def falls_for_first(proposal: Proposal) -> bool:
    """Tell whether the check shows a clear fall in the spread under the study's own agents."""
    own = proposal.checks.iloc[0]
    return bool(own["after_high"] < own["before_low"])


def is_clear_fall(proposal: Proposal) -> bool:
    """Tell whether the check shows a fall under the study's agents, and no rise that matters under the others in the
    fit.
    """
    return falls_for_first(proposal) and not agents_worse_off(proposal)


def _check(study: Study, editions: dict[str, Edition]) -> dict[str, np.ndarray]:
    wins = {
        edition: offer_each_ticket(study._with(edition), f"check under {name_of(study)}", CHECK_SERIES)["win"]
        for edition in dict.fromkeys(editions.values())
    }
    return {name: wins[edition] for name, edition in editions.items()}


def _best_edits(edition: Edition, fit: Fit) -> np.ndarray:
    """Pick the tickets whose change helps most, the best first. One stands for all that are identical."""
    gains = pd.Series(fit.gains())[~pd.Series(kinds_of(edition)).duplicated()]
    return gains[gains > 0].nlargest(MOST_EDITS).index.to_numpy()


def propose_from(
    fitted: Sequence[Study], measured: Sequence[Differences], checkers: Sequence[Study]
) -> Proposal:
    """Fit values to some studies, from their first round of games, and check them under those and the checkers."""
    edition, fit = fitted[0].edition, _fit(fitted, measured)
    best, kinds = _best_edits(edition, fit), kinds_of(edition)
    editions = {
        "before": edition,
        "after": _priced(edition, fit.points),
        "edits": _priced(edition, np.where(np.isin(kinds, kinds[best]), fit.points, points_of(edition))),
    }
    wins = [_check(study, editions) for study in (*fitted, *checkers)]
    tickets = ticket_rows(edition).assign(proposed=fit.points)
    for name in ("before", "after"):
        tickets = tickets.assign(**effect_columns(name, wins[0][name]))
    spreads = [
        {k: v for name in each for k, v in spread_of(each[name]).columns(name).items()} for each in wins
    ]
    checks = pd.DataFrame(spreads, pd.Index(list(map(name_of, (*fitted, *checkers))), name="agents"))
    edits = tickets.iloc[best]
    return Proposal(
        board=editions["after"].board,
        tickets=tickets,
        spread=checks.drop(checks.index[1 : len(fitted)]).filter(regex="before|after"),
        edits=edits.assign(
            reason=reasons_for(
                edition, dict(zip(best, np.sign(fit.points - points_of(edition))[best], strict=True))
            )
        ),
        checks=checks.assign(fitted=np.arange(len(checks)) < len(fitted)),
    )


def require_playable_values(study: Study) -> None:
    """Refuse agents that cannot play with other ticket values."""
    points = points_of(study.edition) % MAX_TICKET_POINTS + 1
    require_playable(study._with(_priced(study.edition, points)), "other ticket values")


def checkers_of(study: Study, check_agents: Agents | str | None) -> list[Study]:
    """Make the study under the agents that check it. The list is empty if they are its own."""
    other = study if check_agents is None else study._with(agents=check_agents)
    if other.agents == study.agents:
        return []
    require_playable_values(other)
    return [other]


def propose_tickets(
    study: Study,
    *,
    check_agents: Agents | str | None = "hoarder",
    second_agents: Agents | str | None = USUAL_SECOND,
) -> Proposal:
    """Find whole ticket values under which no opening ticket is much luckier than another, and check them.

    It takes four rounds, each on new deals, because bots choose tickets by their values. The total is
    kept, but for rounding. With too few games to show any spread, the values are left as they are.

    Args:
        check_agents: Agents that have no part in the fit, to check the values under, or None.
        second_agents: Other strong players to fit the values to as well, on a quarter of the games, or None.
            If the study's own agent is `policy`, the default stands for `planner`.

    Raises:
        InputError: In a race, where tickets have no values.
        AgentError: If an agent fails, or is tied to the old values, as a checkpoint of version 1 is.
    """
    require_points(checked_study(study).edition, "ticket value to propose")
    require_playable_values(study)
    checkers = checkers_of(study, check_agents)
    fitted = [study]
    if second := second_opinion(study, second_agents, checkers):
        require_playable_values(second)
        fitted.append(second)
    return propose_from(fitted, list(map(offer_each_ticket, fitted)), checkers)
