"""Experiments: change one thing, replay the same deals, and measure the difference.

In every table, `win` is the change in a seat's chance of winning, and `lead` the change in its lead over
the mean of its rivals (in a race, in tickets). A `_flagged` column marks what differs from zero at a 5%
false-discovery rate over that column.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ttr_sim._editions import is_race_edition
from ttr_sim._support.errors import whole_number
from ttr_sim.analysis._experiment import run_changes
from ttr_sim.analysis._frames import Link, route_links, route_rows, ticket_rows
from ttr_sim.analysis._stats import effect_columns
from ttr_sim.analysis._study import Study, checked_study
from ttr_sim.analysis._trials import CLOSE, DENY, GIVE, OFFER, REDEAL

MAX_PLACEBOS = 1000
FOR_A_SEAT = ("win", "lead")

Differences = dict[str, np.ndarray]  # by outcome, with a row for each deal and a column for each change


def _differences(
    study: Study, kind: int, subjects: Sequence[int], label: str, series: int = 0
) -> Differences:
    before, after = run_changes(study, kind, subjects, label, series)
    return {name: after[name] - before[name] for name in after}


def _effects(differences: Differences, names: Sequence[str]) -> dict[str, Any]:
    return {key: values for name in names for key, values in effect_columns(name, differences[name]).items()}


def _against_peers(wins: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Subtract from each column the mean of the others in its group. One that is alone becomes NaN."""
    peers = (groups[:, None] == groups) & ~np.eye(len(groups), dtype=bool)
    counts = peers.sum(axis=0)
    return wins - wins @ peers / np.where(counts, counts, np.nan)


def routes_given(study: Study) -> pd.DataFrame:
    """Return what it is worth to start with each route: its trains are placed and scored, for no cards or turn.

    Long routes are bound to be worth more, so `premium` is `win` less that of the other routes of the same
    length. A route that takes more trains than a player has is NaN.
    """
    rows = route_rows(checked_study(study).edition)
    fitting = np.flatnonzero(rows["length"] <= study.edition.rules["trains"])
    differences = _differences(study, GIVE, fitting.tolist(), "routes given")
    differences["premium"] = _against_peers(differences["win"], rows["length"].to_numpy()[fitting])
    effects = pd.DataFrame(_effects(differences, (*FOR_A_SEAT, "premium")), rows.index[fitting])
    unmeasured = {name: False if name.endswith("_flagged") else np.nan for name in effects}
    return rows.assign(
        **{name: effects[name].reindex(rows.index, fill_value=v) for name, v in unmeasured.items()}
    )


def change_links(study: Study, kind: int, links: Sequence[Link], label: str, series: int = 0) -> Differences:
    """Deny or close each of some links, and return the differences that this makes."""
    firsts = list(map(route_links(study.edition).index, links))
    return _differences(study, kind, firsts, label, series)


def link_table(
    study: Study, links: Sequence[Link], differences: Differences, names: Sequence[str]
) -> pd.DataFrame:
    """Lay out the differences that some links make, with a row for each of their routes."""
    places = pd.Index(links, object).get_indexer(route_links(study.edition))
    effects = {name: values[places] for name, values in _effects(differences, names).items()}
    return route_rows(study.edition).assign(**effects)[places >= 0]


def all_links(study: Study) -> list[Link]:
    """List each pair of neighbouring cities once."""
    return list(dict.fromkeys(route_links(study.edition)))


def _by_pair(study: Study, kind: int, names: Sequence[str], label: str) -> pd.DataFrame:
    links = all_links(study)
    return link_table(study, links, change_links(study, kind, links, label), names)


def routes_denied(study: Study) -> pd.DataFrame:
    """Return what it costs one seat to have a route closed to it, while its rivals may still claim it.

    Twins are closed together, so they share a result.
    """
    return _by_pair(checked_study(study), DENY, FOR_A_SEAT, "routes denied")


def routes_closed(study: Study) -> pd.DataFrame:
    """Return what taking a route and its twins off the board does to a player's `score` and `tickets_done`.

    The table as a whole cannot win less often; `routes_denied` has the effect on win chance.
    """
    names = ("tickets_done",) if is_race_edition(checked_study(study).edition) else ("score", "tickets_done")
    return _by_pair(study, CLOSE, names, "routes closed")


def offer_each_ticket(study: Study, label: str = "tickets offered", series: int = 0) -> Differences:
    """Put each ticket in the opening offer, and return the differences in `win` and `lead`, and the other outcomes."""
    before, after = run_changes(study, OFFER, range(len(study.edition.board.tickets)), label, series)
    return after | {name: after[name] - before[name] for name in FOR_A_SEAT}


def advantage_table(study: Study, differences: Differences) -> pd.DataFrame:
    """Lay out the differences that the tickets make as the table of `ticket_advantage`."""
    return ticket_rows(study.edition).assign(**_effects(differences, FOR_A_SEAT))


def ticket_advantage(study: Study) -> pd.DataFrame:
    """Return what it is worth to find each ticket in one's opening offer, in place of a ticket taken at random.

    The two tickets trade places, and the rest of the deal is left alone. The bot may still reject it.
    """
    return advantage_table(study, offer_each_ticket(checked_study(study)))


def placebos(study: Study, count: int = 100) -> pd.DataFrame:
    """Measure changes that change nothing, each on deals of its own, for a picture of pure noise.

    About one interval in twenty should leave out zero.
    """
    subjects = range(whole_number(count, "count", 1, MAX_PLACEBOS))
    differences = _differences(checked_study(study), REDEAL, subjects, "placebos")
    return pd.DataFrame(_effects(differences, FOR_A_SEAT), pd.Index(subjects, name="placebo"))
