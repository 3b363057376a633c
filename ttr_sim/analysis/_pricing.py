"""New ticket values that even out ticket advantage, and a check of them on fresh deals."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from ttr_sim._editions import Edition, identity, tables_of
from ttr_sim._editions import edition as find_edition
from ttr_sim._support.constants import MAX_TICKET_POINTS
from ttr_sim._support.errors import AgentError
from ttr_sim.analysis._effects import Differences, offer_each_ticket
from ttr_sim.analysis._frames import ticket_rows
from ttr_sim.analysis._graph import trains_needed
from ttr_sim.analysis._stalls import without_stall_warnings
from ttr_sim.analysis._stats import effect_columns, spread_of
from ttr_sim.analysis._study import Agents, Study, checked_study, require_points, require_whole_games
from ttr_sim.boards import Board, Ticket
from ttr_sim.boards._internal import edited

ROUNDS = 4
CHECK_SERIES = ROUNDS  # the rounds use the series of deals before it
LEAST_RESPONSE = 0.4  # a ticket that is mostly rejected does respond, once it is worth keeping
SELDOM = 0.15  # a mean fate below this is of a ticket that players do not set out to complete
LONGEST_STEP = 0.5  # of a ticket's points, in one round
AFTER_OVERSHOOT = 0.6  # what is left of a ticket's steps each time that they turn round
LEAST_POINTS = 1


@dataclass(frozen=True, eq=False, kw_only=True)
class Proposal:
    """New ticket values, and how they did on deals that played no part in choosing them.

    Attributes:
        board: The board with the new values.
        tickets: Each ticket's `points` and `proposed` points, and its advantage `before` and `after`.
        spread: The spread of ticket advantage `before` and `after`, with a row for each table of agents.
    """

    board: Board
    tickets: pd.DataFrame
    spread: pd.DataFrame


def ticket_spread(study: Study) -> pd.DataFrame:
    """One row, with the standard deviation of the tickets' advantages, less sampling noise, as `spread`."""
    spread = spread_of(offer_each_ticket(checked_study(study))["win"])
    return pd.DataFrame(spread.columns("spread"), pd.Index([", ".join(study.agents)], name="agents"))


def _with_points(ticket: Ticket, points: int) -> Ticket:
    """All of a ticket's destinations move together."""
    others = [
        (place, min(worth + points - ticket.points, MAX_TICKET_POINTS)) for place, worth in ticket.others
    ]
    return ticket._replace(points=points, others=tuple(others))


def _priced(edition: Edition, points: np.ndarray) -> Edition:
    board = edition.board
    tickets = [_with_points(t, int(p)) for t, p in zip(board.tickets, np.rint(points), strict=True)]
    if tuple(tickets) == board.tickets:
        return edition
    return find_edition(edition, Board(board.routes, tickets, board.places, edited(board.name)))


def _slopes(measured: Differences, players: int, sign: int) -> np.ndarray:
    """The win chance that one more point on each ticket would bring.

    It adds a point when the ticket is done, and takes one when it fails. What a point is worth follows from
    the spread of margins, taking the players' scores as normal. The sign is the whole deck's: a ticket that is
    kept only to be failed cheaply loses by a small rise, but gains by one that makes it worth completing.
    """
    score_deviation = np.sqrt(max(1.0, measured["squared_margin"].mean() * (players - 1) / players))
    lead = np.linspace(-6, 6, 241)
    density = (players - 1) * scipy.stats.norm.pdf(lead) ** 2 * scipy.stats.norm.cdf(lead) ** (players - 2)
    fates = measured["fate"].mean(axis=0)
    return np.trapezoid(density, lead) / score_deviation * sign * np.maximum(sign * fates, LEAST_RESPONSE)


def _path_values(edition: Edition) -> np.ndarray:
    """What each ticket would be worth at the deck's usual points for a train."""
    trains = trains_needed(edition)
    return trains * np.median([ticket.points for ticket in edition.board.tickets] / trains)


def _with_total(points: np.ndarray, total: float) -> np.ndarray:
    """The values shifted alike, within the limits, so that they add up to `total`."""

    def shifted(shift: float) -> np.ndarray:
        return np.clip(points + shift, LEAST_POINTS, MAX_TICKET_POINTS)

    total = max(total, LEAST_POINTS * len(points))
    far = 4 * MAX_TICKET_POINTS
    return shifted(scipy.optimize.brentq(lambda shift: shifted(shift).sum() - total, -far, far))


def _stepped(edition: Edition, points: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Take the steps, cut to a safe length."""
    usual = np.mean([ticket.points for ticket in edition.board.tickets])
    rise = np.maximum(1, LONGEST_STEP * np.maximum(points, usual))
    return np.rint(points) + np.clip(steps, -LONGEST_STEP * points, rise)


def _evened(edition: Edition, points: np.ndarray) -> np.ndarray:
    """Identical tickets get the same value, and the regular and the long tickets each keep their total."""
    printed = np.array([ticket.points for ticket in edition.board.tickets])
    kinds, _ = pd.factorize(pd.Series(map(identity, edition.board.tickets)))
    evened = pd.Series(points).groupby(kinds).transform("mean").to_numpy(copy=True)
    is_long = tables_of(edition)[0]["ticket_long"][: len(printed)]
    for deck in (is_long == kind for kind in np.unique(is_long)):
        evened[deck] = _with_total(evened[deck], printed[deck].sum())
    return evened


def _fit(study: Study, measured: Differences) -> Edition:
    """Step by the share of the measured spread that is not noise, and stop when none can be shown.

    A ticket that is seldom completed shows little of its worth, so it starts from no less than its path's value.
    One that is mostly failed goes no higher than that.
    """
    sign = 1 if measured["fate"].mean() >= 0 else -1  # of a point's effect: some bots ignore their tickets
    points = np.array([ticket.points for ticket in study.edition.board.tickets], float)
    by_path = _path_values(study.edition)
    gains = np.ones(len(points))
    last_steps = np.zeros(len(points))
    for number in range(ROUNDS):
        if number:
            priced = study._with(_priced(study.edition, points))
            measured = offer_each_ticket(priced, f"ticket values, round {number + 1}", number)
        spread = spread_of(measured["win"])
        if spread.low == 0:
            break
        trust = float(spread.value**2 / measured["win"].mean(axis=0).var(ddof=1))
        steps = -trust * measured["win"].mean(axis=0, dtype=float) / _slopes(measured, study.players, sign)
        gains[steps * last_steps < 0] *= AFTER_OVERSHOOT
        moved = _stepped(study.edition, points, gains * steps)
        fates = measured["fate"].mean(axis=0)
        if sign > 0:
            lowest = np.where((fates < SELDOM) & (number == 0), by_path, 0)
            moved = np.clip(moved, lowest, np.where(fates <= 0, by_path, np.inf))
        points = _evened(study.edition, moved)
        last_steps = steps
    return _priced(study.edition, points)


def is_clear_fall(proposal: Proposal) -> bool:
    """Whether the check shows that the new values are fairer, under the agents that they were fitted to."""
    own = proposal.spread.iloc[0]
    return bool(own["after_high"] < own["before_low"])


def _check(study: Study, proposed: Edition) -> dict[str, np.ndarray]:
    before = after = offer_each_ticket(study, "check of the old values", CHECK_SERIES)["win"]
    if proposed != study.edition:
        after = offer_each_ticket(study._with(proposed), "check of the new values", CHECK_SERIES)["win"]
    return {"before": before, "after": after}


def propose_from(study: Study, measured: Differences, others: list[Study]) -> Proposal:
    proposed = _fit(study, measured)
    checks = {", ".join(each.agents): _check(each, proposed) for each in (study, *others)}
    tickets = ticket_rows(study.edition).assign(proposed=[ticket.points for ticket in proposed.board.tickets])
    for name, wins in next(iter(checks.values())).items():
        tickets = tickets.assign(**effect_columns(name, wins))
    spreads = [
        spread_of(check["before"]).columns("before") | spread_of(check["after"]).columns("after")
        for check in checks.values()
    ]
    spread = pd.DataFrame(spreads, pd.Index(list(checks), name="agents"))
    return Proposal(board=proposed.board, tickets=tickets, spread=spread)


def rehearse(study: Study) -> None:
    """Play a deal with other ticket values, so that an agent that cannot is refused before the long work."""
    points = np.array([ticket.points for ticket in study.edition.board.tickets])
    other = study._with(_priced(study.edition, points % MAX_TICKET_POINTS + 1))
    try:
        with without_stall_warnings():
            require_whole_games(other._league(other._table, 1))
    except AgentError as error:
        raise AgentError(
            f"{', '.join(study.agents)} cannot play with other ticket values: {error}"
        ) from error


def second_opinions(study: Study, check_agents: Agents | str | None) -> list[Study]:
    """The study under the agents that check it, if they differ."""
    other = study if check_agents is None else study._with(agents=check_agents)
    if other.agents == study.agents:
        return []
    rehearse(other)
    return [other]


def propose_tickets(study: Study, *, check_agents: Agents | str | None = "hoarder") -> Proposal:
    """Find whole ticket values under which no opening ticket is luckier than another, and check them.

    It takes up to four rounds, each on new deals, because bots choose tickets by their values. The total is
    kept, but for rounding. With too few games to show any spread, the values are left as they are.

    Args:
        check_agents: Other agents to check the values under, or None.

    Raises:
        InputError: In a race, where tickets have no values.
        AgentError: If an agent fails, or is tied to the old values, as a checkpoint of version 1 is.
    """
    require_points(checked_study(study).edition, "ticket value to propose")
    rehearse(study)
    others = second_opinions(study, check_agents)
    return propose_from(study, offer_each_ticket(study), others)
