"""Contests between styles of play, and how house rules tilt them."""

import warnings
from collections.abc import Iterable, Sequence
from itertools import combinations
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ttr_sim._editions import edition as find_edition
from ttr_sim._support.constants import MAX_LENGTH
from ttr_sim._support.errors import InputError
from ttr_sim._support.intervals import Ratio
from ttr_sim.analysis._stalls import STALLED, WORRYING_SHARE, stalled_share, without_stall_warnings
from ttr_sim.analysis._stats import mean_of
from ttr_sim.analysis._study import (
    Agents,
    Study,
    checked_study,
    labelled,
    require_points,
    require_whole_games,
    seated,
)

STYLES = {"planner": "ticket play", "hoarder": "hoarding for long routes", "greedy": "claiming at once"}
HOARDING_AND_TICKETS = ("hoarder", "planner")
SCALES = (0.5, 1, 1.5, 2, 3, 4, 5, 6, 7, 10)
EVEN = 0.5

Contestant = tuple[str, Any]  # a label and an agent


def _contest(study: Study, first: Contestant, second: Contestant) -> dict[str, float]:
    """Play two agents against each other, with half of the seats each. At an odd table the extra seat alternates."""
    orders = [(first, second), (second, first)][: 1 + study.players % 2]
    parts = []
    stalled = 0.0
    for place, order in enumerate(orders):
        table = seated(order, study.players)
        with without_stall_warnings():
            played = study._league(table, -(-study.games // len(orders)))
        require_whole_games(study, played)
        stalled += stalled_share(played) / len(orders)
        rows = played.rows
        parts.append(rows.assign(first=rows["agent"].isin(list(table)[place::2])))
    rows = pd.concat(parts)
    ours, theirs = (rows[rows["first"] == side].groupby("deal") for side in (True, False))
    wins, wins_against = (side["win"].sum().to_numpy()[:, None] for side in (ours, theirs))
    share = Ratio(1)
    share.add(wins, wins + wins_against)
    found = share.share().columns("win_rate")
    for name, means in (
        ("mean_score", ours["score"].mean()),
        ("rival_mean_score", theirs["score"].mean()),
        ("turns", rows.groupby("deal")["turns"].mean()),
    ):
        found |= mean_of(means.to_numpy()[:, None]).columns(name)
    return {name: float(values[0]) for name, values in found.items()} | {"stalled": stalled}


def _contests(rows: list[dict[str, Any]], index: pd.Index) -> pd.DataFrame:
    table = pd.DataFrame(rows, index)
    if (worst := table["stalled"].max()) > WORRYING_SHARE:
        where = "in the worst contest; see the column `stalled`"
        warnings.warn(f"{worst:.0%} of the games {STALLED} {where}", stacklevel=3)
    return table


def styles(study: Study, agents: Agents = tuple(STYLES)) -> pd.DataFrame:
    """Return a row for each pair of agents, with the `win_rate` of `agent` against `rival`. Even is 0.5.

    At larger tables each side has half of the seats. The study's own agents play no part.
    """
    pairs = list(combinations(labelled(agents).items(), 2))
    if not pairs:
        raise InputError("a contest of styles needs at least two agents")
    rows = [{"agent": a[0], "rival": b[0], **_contest(checked_study(study), a, b)} for a, b in pairs]
    return _contests(rows, pd.Index([f"{a[0]} v {b[0]}" for a, b in pairs], name="contest"))


def dominant_style(contests: pd.DataFrame) -> str | None:
    """Return the agent that beats every other beyond doubt, if there is one."""
    winners = pd.concat(
        [
            contests["agent"][contests["win_rate_low"] > EVEN],
            contests["rival"][contests["win_rate_high"] < EVEN],
        ]
    )
    rivals = len({*contests["agent"], *contests["rival"]}) - 1
    return next((str(agent) for agent, count in winners.value_counts().items() if count == rivals), None)


def sweep(
    study: Study, rule: str, values: Iterable[Any], *, agents: Agents = HOARDING_AND_TICKETS
) -> pd.DataFrame:
    """Return a contest of two agents for each value of a house rule, all on the same deals.

    `win_rate` and `mean_score` are the first agent's. The study's own agents play no part.

    Raises:
        RuleError: If the rule is unknown, a value is impossible, or the edition has no use for the rule.
    """
    sides = list(labelled(agents).items())
    if len(sides) != 2:
        raise InputError(f"a sweep sets two agents against each other, not {len(sides)}")
    if isinstance(values, str) or not isinstance(values, Iterable) or not (values := list(values)):
        raise InputError(f"give a list of values for {rule}, not {values!r}")
    if rule in ("name", "board"):
        raise InputError(f"{rule} is no house rule; make a Study for each edition or board")
    edition = checked_study(study).edition
    settings = [study._with(find_edition(edition, **{str(rule): value})) for value in values]
    index = pd.Index([each.edition.rules[rule] for each in settings], name=rule, tupleize_cols=False)
    return _contests([_contest(each, *sides) for each in settings], index)


def sweep_points(
    study: Study, scales: Sequence[float] = SCALES, *, agents: Agents = HOARDING_AND_TICKETS
) -> pd.DataFrame:
    """Return a `sweep` over points tables of two shapes, each multiplied by every scale and rounded.

    The shape "linear" pays `scale` points a train. The shape "current" multiplies the edition's own table.
    """
    require_points(checked_study(study).edition, "points table to sweep")
    if not isinstance(scales, Iterable) or not all(isinstance(s, Real) and 0 < s < np.inf for s in scales):
        raise InputError(f"scales must be a list of numbers above 0, not {scales!r}")
    shapes = {"current": study.edition.rules["route_points"], "linear": range(1, MAX_LENGTH + 1)}
    longest = max(route.length for route in study.edition.board.routes)
    settings = pd.MultiIndex.from_product([list(shapes), sorted(scales)], names=["shape", "scale"])
    tables = [tuple(int(scale * p + 0.5) for p in shapes[shape][:longest]) for shape, scale in settings]
    results = sweep(study, "route_points", tables, agents=agents).set_axis(settings)
    results.insert(0, "route_points", tables)
    return results


def _crossing(places: np.ndarray, rates: np.ndarray) -> float:
    """Find where a line through the points first reaches one half."""
    gaps = rates - EVEN
    for left in np.flatnonzero(gaps[:-1] * gaps[1:] <= 0):
        part = gaps[left] / (gaps[left] - gaps[left + 1]) if gaps[left] else 0
        return float(places[left] + part * (places[left + 1] - places[left]))
    return np.nan


def break_even(results: pd.DataFrame) -> pd.DataFrame:
    """Find where a sweep's two agents are equally good, by interpolation: a row, or one for each shape of table.

    The interval ends where those of the win rate cross one half. Whatever lies outside the sweep is NaN.
    """
    index = results.index if isinstance(results, pd.DataFrame) and "win_rate_low" in results else None
    if index is None or not pd.api.types.is_numeric_dtype(index.get_level_values(-1)):
        raise InputError("break_even takes the table from sweep_points, or from a sweep over numbers")
    name = str(index.names[-1])
    rows = {}
    for shape, curve in results.groupby(level=0) if index.nlevels > 1 else [(name, results)]:
        curve = curve.sort_index()
        places = curve.index.get_level_values(-1).to_numpy(float)
        even, *ends = (_crossing(places, curve[f"win_rate{end}"].to_numpy()) for end in ("", "_high", "_low"))
        rising = curve["win_rate"].iloc[-1] >= curve["win_rate"].iloc[0]
        rows[shape] = [even, *(ends if rising else ends[::-1])]
    labels = pd.Index(list(rows), name="shape" if index.nlevels > 1 else "rule")
    return pd.DataFrame(list(rows.values()), labels, [name, f"{name}_low", f"{name}_high"])
