"""Finding a board's faults: a short survey picks out suspects, and a long one on fresh deals confirms them."""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from ttr_sim._editions import Edition, identity, is_race_edition
from ttr_sim._support.intervals import Estimate
from ttr_sim.analysis._experiment import CHECK_SERIES
from ttr_sim.analysis._frames import Link, link_name
from ttr_sim.analysis._needs import needs_of
from ttr_sim.analysis._prices import path_prices
from ttr_sim.analysis._stats import FEWEST_DEALS_TO_FLAG
from ttr_sim.analysis._study import Study
from ttr_sim.analysis._survey import Survey
from ttr_sim.boards import Ticket

OVERPRICED, UNDERPRICED, UNEVEN = "overpriced_ticket", "underpriced_ticket", "uneven_tickets"
USELESS, BOTTLENECK, SCARCE_COLOR = "useless_route", "bottleneck", "scarce_color"

SCREEN_GAMES, CONFIRM_GAMES, SECOND_GAMES = 4, 24, 2  # times the study's `games`

# How large each fault must be for a player to notice it.
ODD_POINTS, ODD_SHARE = 2, 0.25  # a ticket's distance from its path price: both at least
TICKET_LUCK = 0.03  # its advantage
EARNED_LUCK = 0.05  # the advantage, the other way, that excuses a value which looks like a misprint
RESPONSIVE = 0.15  # a ticket whose net completion is nearer to zero gains nothing by more points
SELDOM_DONE = 0.4  # times the deck's median rate of completion
UNEVEN_SPREAD = 0.04
RARELY_CLAIMED = 0.01  # of games
MEAN_DELAY = 1.0  # trains that losing a bottleneck adds to the deck's average ticket
LONG_DELAY = 3  # trains that it adds to a ticket which needs it
OFTEN_CUT_OFF = 0.1  # of games
OVERUSED = 1.5  # times a colour's share of the cards


class Fault(NamedTuple):
    """Something wrong with a board.

    Attributes:
        subject: The ticket, link or colour, or None for the deck as a whole.
        figure: What was measured: a ticket's advantage, the deck's spread, the share of games in which a route is
            claimed or a player is cut off, or a colour's share of the claimed spaces.
        harm: The win chance at stake for a player whom it strikes. It is NaN for a fault that favours nobody.
        reason: The evidence, in words.
        is_shared: Whether the second agents show it too.
    """

    kind: str
    subject: Ticket | Link | str | None
    figure: Estimate
    harm: float
    reason: str
    is_shared: bool = False

    @property
    def key(self) -> tuple[str, str]:
        """What stays the same when the fault is measured again, or its ticket gets another value."""
        return self.kind, self.name

    @property
    def name(self) -> str:
        """The name of the subject."""
        if isinstance(self.subject, Ticket):
            return self.subject.label
        return link_name(self.subject) if isinstance(self.subject, frozenset) else self.subject or "the deck"


def fresh_series() -> Iterator[int]:
    """Return numbers of series of deals that no other part of a report plays."""
    return count(CHECK_SERIES + 1)


def item_of(estimates: Estimate, index: int) -> Estimate:
    """Take one value, with its interval, from an estimate of many."""
    return Estimate(*(column[index] for column in estimates))


def _exceeds(figure: Estimate, limit: float, is_lenient: bool, sign: int = 1) -> bool:
    """Tell whether a figure is above a limit, or with a `sign` of -1 below it. If lenient, whether it may be."""
    return bool(
        sign * ((figure.high if sign > 0 else figure.low) if is_lenient else figure.value) > sign * limit
    )


def _ticket_fault(survey: Survey, index: int, is_lenient: bool) -> Fault | None:
    """Judge one ticket. A ticket is at fault if its value is far from its path price, and the games bear that out.

    A value that looks like a misprint needs only that the games do not show it to be what keeps the ticket fair.
    A high value never does that for a ticket that is failed as often as it is done, and can make it a trap.
    """
    ticket, prices = survey.edition.board.tickets[index], path_prices(survey.edition)
    excess = ticket.points - prices.usual[index]
    if abs(excess) < max(ODD_POINTS, ODD_SHARE * prices.usual[index]):
        return None
    sign, luck = int(np.sign(excess)), item_of(survey.advantage, index)
    done = item_of(survey.done, index)
    is_shunned = sign < 0 and _exceeds(done, SELDOM_DONE * np.median(survey.done.value), is_lenient, -1)
    is_misprint = not prices.lowest[index] <= ticket.points <= prices.highest[index]
    is_clear = bool(sign * luck.low > 0 and sign * luck.high > 0)
    limit = -EARNED_LUCK if is_misprint else TICKET_LUCK
    is_unfair = _exceeds(luck, sign * limit, is_lenient, sign) and (is_misprint or is_clear or is_lenient)
    net = survey.net_completion[index]
    is_trap = sign > 0 and net < -RESPONSIVE and _exceeds(luck, -TICKET_LUCK, is_lenient, -1)
    is_idle_misprint = sign > 0 and is_misprint and net < RESPONSIVE
    if not (is_unfair or is_shunned or is_trap or is_idle_misprint):
        return None
    reason = (
        f"the ticket {ticket.label} pays {ticket.points} for {prices.trains[index]:.0f} trains, where this deck "
        f"usually pays {prices.usual[index]}. Of those who are dealt it, {survey.kept[index]:.0%} keep it and "
        f"{done.value:.0%} complete it, against {np.median(survey.done.value):.0%} for the usual ticket"
    )
    if is_clear:
        reason += f". It {'raises' if sign > 0 else 'lowers'} their chance to win by {abs(luck.value):.1%}"
    elif is_trap:
        reason += (
            f". It tempts them to keep it and fail, which lowers their chance to win by {-luck.value:.1%}"
        )
    harm = max(-luck.value if is_trap else sign * luck.value, abs(excess) * survey.point_value)
    return Fault(OVERPRICED if sign > 0 else UNDERPRICED, ticket, luck, float(harm), reason)


def _ticket_faults(survey: Survey, is_lenient: bool) -> Iterator[Fault]:
    tickets = survey.edition.board.tickets
    kinds = list(map(identity, tickets))
    for index in sorted(set(map(kinds.index, kinds))):  # one of identical tickets stands for all
        if fault := _ticket_fault(survey, index, is_lenient):
            yield fault
    spread, luck = survey.spread, survey.advantage.value
    if _exceeds(spread, UNEVEN_SPREAD, is_lenient) and (is_lenient or spread.low > UNEVEN_SPREAD / 2):
        reason = (
            f"the opening tickets decide much: the usual one moves a player's chance to win by {spread.value:.1%}, "
            f"from {tickets[luck.argmax()].label} at {luck.max():+.0%} to {tickets[luck.argmin()].label} at "
            f"{luck.min():+.0%}"
        )
        yield Fault(UNEVEN, None, spread, float(spread.value), reason)


def cut_off_by(survey: Survey, link: Link) -> tuple[Estimate, float]:
    """Return the share of games in which losing a link costs somebody a ticket, and the win chance that they lose."""
    return survey.cut_off(link, needs_of(survey.edition).delays(link) >= LONG_DELAY)


def _bottlenecks(survey: Survey, is_lenient: bool) -> Iterator[Fault]:
    needs = needs_of(survey.edition)
    for link in needs.lengths:
        delays, detour = needs.delays(link), needs.detour(link)
        if delays.mean() < MEAN_DELAY:
            continue
        share, loss = cut_off_by(survey, link)
        if _exceeds(share, OFTEN_CUT_OFF, is_lenient):
            way_round = (
                "there is no way round"
                if np.isinf(detour)
                else f"the way round takes {detour:.0f} more trains"
            )
            reason = (
                f"{link_name(link)} is a bottleneck: {(delays >= LONG_DELAY).sum()} of the {len(delays)} tickets "
                f"need it, and {way_round}. In {share.value:.0%} of games a player loses it to a rival and fails "
                "such a ticket"
            )
            yield Fault(BOTTLENECK, link, share, max(loss, 0.0), reason)


def _useless_routes(survey: Survey, is_lenient: bool) -> Iterator[Fault]:
    needs = needs_of(survey.edition)
    for link in needs.lengths:
        claimed = survey.claimed(link)
        if link in needs.unneeded:
            what = (
                "is a dead end, which no ticket needs"
                if np.isinf(needs.detour(link))
                else "is far from every ticket's way"
            )
            yield Fault(USELESS, link, claimed, np.nan, f"{link_name(link)} {what}")
        elif _exceeds(claimed, RARELY_CLAIMED, is_lenient, -1) and (
            is_lenient or claimed.high < 2 * RARELY_CLAIMED
        ):
            reason = f"{link_name(link)} is claimed in only {claimed.value:.1%} of games"
            yield Fault(USELESS, link, claimed, np.nan, reason)


def color_spaces(edition: Edition) -> dict[str, int]:
    """Return the spaces of each colour on the board."""
    routes = edition.board.routes
    return {color: sum(r.length for r in routes if r.color == color) for color in edition.rules["colors"]}


def _scarce_colors(survey: Survey, is_lenient: bool) -> Iterator[Fault]:
    spaces = color_spaces(survey.edition)
    even, total = 1 / len(spaces), sum(spaces.values())
    for color, share in survey.color_shares.items():
        if spaces[color] > OVERUSED * even * total and _exceeds(share, OVERUSED * even, is_lenient):
            reason = (
                f"{color} cards are scarce: they are {even:.0%} of the coloured cards, but {color} is on "
                f"{spaces[color] / total:.0%} of the coloured spaces, and on {share.value:.0%} of those "
                "that get claimed"
            )
            yield Fault(SCARCE_COLOR, color, share, np.nan, reason)


def faults_in(survey: Survey, is_lenient: bool = False) -> list[Fault]:
    """List the faults that a survey shows, the most harmful first. If lenient, those that it cannot rule out."""
    finders = [_scarce_colors, _useless_routes]
    if not is_race_edition(survey.edition):
        finders = [_bottlenecks, _ticket_faults, *finders]
    faults = [fault for find in finders for fault in find(survey, is_lenient)]
    return sorted(faults, key=lambda fault: -np.nan_to_num(fault.harm, nan=-1))


class Diagnosis(NamedTuple):
    """A board's confirmed faults, the most harmful first, and the survey that they were measured on."""

    faults: list[Fault]
    survey: Survey


def diagnose(study: Study, second: Study | None, series: Iterator[int]) -> Diagnosis:
    """Find the faults that show on two series of deals. The `second` agents can mark one, or clear a route.

    A route that they do claim is neglected only by the first agents' habits. With very few games nothing is found.
    """
    survey = Survey(study, SCREEN_GAMES, next(series), "looking for faults")
    suspects = {fault.key for fault in faults_in(survey, is_lenient=True)}
    if study.deals < FEWEST_DEALS_TO_FLAG or not suspects:
        return Diagnosis([], survey)
    survey = Survey(study, CONFIRM_GAMES, next(series), "confirming faults")
    faults = [fault for fault in faults_in(survey) if fault.key in suspects]
    if not faults or second is None:
        return Diagnosis(faults, survey)
    opinion = Survey(second, SECOND_GAMES * study.games / second.games, next(series), "a second opinion")
    shown, possible = ({fault.key for fault in faults_in(opinion, each)} for each in (False, True))
    kept = [fault for fault in faults if fault.kind != USELESS or fault.key in possible]
    return Diagnosis([fault._replace(is_shared=fault.key in shown) for fault in kept], survey)
