"""What an edit of a board or its rules changed, on the same deals."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from ttr_sim._editions import Edition, with_marks
from ttr_sim._support.intervals import Estimate, wilson_interval
from ttr_sim.analysis._frames import link_name, route_links
from ttr_sim.analysis._measured import Measurements, measure
from ttr_sim.analysis._stalls import stalled_share
from ttr_sim.analysis._stats import change_between, estimate_in, flags_of, mean_of, spread_of
from ttr_sim.analysis._study import name_of
from ttr_sim.boards import Route, Ticket

WHOLE_GAME, ADVANTAGE, CLAIMED, DENIED = "whole game", "ticket advantage", "claimed", "denied"


def _ticket_name(ticket: Ticket) -> str:
    """Name a ticket, the same whichever way round it is written."""
    if ticket.others:
        return f"{ticket.a}-{'/'.join(place for place, _ in ticket.destinations)}"
    return link_name(frozenset(ticket[:2]))


def _by_deal(measured: Measurements) -> dict[str, pd.DataFrame]:
    """Return the experiments' results, with a row for each deal and a column for each subject."""
    names = with_marks([(_ticket_name(ticket), "") for ticket in measured.study.edition.board.tickets])
    return {
        ADVANTAGE: pd.DataFrame(
            measured.offered["win"], columns=[" ".join(filter(None, name)) for name in names]
        ),
        DENIED: pd.DataFrame(measured.denied["win"], columns=list(map(link_name, measured.links))),
    }


def _frame(estimate: Estimate, subjects: Sequence[str]) -> pd.DataFrame:
    table = pd.DataFrame(estimate.columns("value"), pd.Index(subjects, object))
    return table[~table.index.duplicated()]  # hyphens in cities' names could make two alike


def _figures(measured: Measurements) -> dict[str, pd.DataFrame]:
    observed, league = measured.observed, measured.league
    whole = {
        "spread of ticket advantage": spread_of(measured.offered["win"]),
        "first player's share of the wins": estimate_in(observed.seats[:1], "win_rate"),
        "share of games that stall": wilson_interval(
            np.array(stalled_share(league)), league.games / league.players
        ),
    }
    return {
        WHOLE_GAME: _frame(Estimate(*np.array(list(map(np.ravel, whole.values()))).T), list(whole)),
        CLAIMED: _frame(estimate_in(observed._links, "claimed"), list(map(link_name, observed._links.index))),
    } | {name: _frame(mean_of(wins.to_numpy()), list(wins)) for name, wins in _by_deal(measured).items()}


def _compared(old: Measurements, new: Measurements) -> pd.DataFrame:
    """Tabulate each figure before and after. The experiments are paired deal by deal."""
    figures, by_deal = (_figures(old), _figures(new)), (_by_deal(old), _by_deal(new))
    tables = {}
    for name in figures[0]:
        subjects = figures[1][name].index.union(figures[0][name].index, sort=False)
        before, after = (estimate_in(each[name].reindex(subjects), "value") for each in figures)
        change = change_between(before, after)
        if name in by_deal[0]:
            wins = [each[name].loc[:, ~each[name].columns.duplicated()] for each in by_deal]
            change = mean_of((wins[1] - wins[0]).reindex(columns=subjects).to_numpy())
        columns = before.columns("before") | after.columns("after") | change.columns("change")
        tables[name] = pd.DataFrame(columns, subjects).assign(
            change_flagged=flags_of(change, new.study.deals)
        )
    return pd.concat(tables, names=["measure", "subject"])


def comparison(earlier: Edition, measured: Sequence[Measurements]) -> pd.DataFrame:
    """Compare two editions, by agents, measure and subject. What only one board has is NaN on the other."""
    tables = {}
    for new in measured:
        old = measure(new.study._with(earlier), [link for link in new.links if link in route_links(earlier)])
        tables[name_of(new.study)] = _compared(old, new)
    return pd.concat(tables, names=["agents"])


def _described(part: Route | Ticket) -> str:
    if isinstance(part, Ticket):
        return "/".join(str(points) for _, points in part.destinations) + " points" + " (long)" * part.long
    kind = " tunnel" * part.tunnel + f" with {part.locomotives} locomotives" * (part.locomotives > 0)
    return f"{part.length} {part.color}{kind}"


def _parts(edition: Edition) -> dict[tuple[str, str], Counter[str]]:
    parts: dict[tuple[str, str], Counter[str]] = {}
    for route in edition.board.routes:
        parts.setdefault(("route", link_name(frozenset(route[:2]))), Counter())[_described(route)] += 1
    for ticket in edition.board.tickets:
        parts.setdefault(("ticket", _ticket_name(ticket)), Counter())[_described(ticket)] += 1
    for city in edition.board.places:
        if marks := [
            f"{key} {value}" for key, value in zip(city._fields[3:], city[3:], strict=True) if value
        ]:
            parts["city", city.name] = Counter(marks)
    return parts | {("rule", name): Counter([str(value)]) for name, value in edition.rules.items()}


def differences(earlier: Edition, edition: Edition) -> Iterator[tuple[str, str, str, str]]:
    """Return each route, ticket, city and rule that differs: its kind, its name, and what it was and is."""
    old, new = _parts(earlier), _parts(edition)
    for key in new | old:
        if old.get(key) != new.get(key):
            was, now = (" and ".join(each.get(key, Counter()).elements()) or "absent" for each in (old, new))
            yield *key, was, now
