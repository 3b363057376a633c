"""A plot for any of the package's tables, and a map for those of routes."""

from collections.abc import Sequence
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ttr_sim._editions import Edition, actions_of
from ttr_sim._support.errors import InputError, suggestion, whole_number
from ttr_sim._support.pages import ACCENT, INK, MUTED, RULE, WARM
from ttr_sim.analysis._frames import route_rows, rules_and_board
from ttr_sim.boards import Board

if TYPE_CHECKING:
    from matplotlib.axes import Axes

WIDTH, HEIGHT, ROW_HEIGHT, AXIS_HEIGHT = 8.0, 3.6, 0.2, 0.9  # inches
LONGEST_LABEL = 44
COLORS = (ACCENT, WARM, "#2b7a4b", "#7a4fa8", MUTED)
MARKERS = "osD^v"
RANKED = ("route", "ticket", "placebo")
# Shares are drawn as percentages. These are the columns that hold them, with their captions.
SHARES = {
    "win": "Change in win chance (percentage points)",
    "premium": "Win chance above routes of the same length (percentage points)",
    "advantage": "Win chance above an equal share (percentage points)",
    "spread": "Spread of ticket advantage (percentage points)",
    **dict.fromkeys(("before", "after"), "Ticket advantage (percentage points)"),
    "win_rate": "Win rate (%)",
    "claimed": "Games in which it is claimed (%)",
    "kept": "Kept when offered (%)",
    "completed": "Completed when kept (%)",
    "betweenness": "Shortest paths that use it (%)",
    **dict.fromkeys(("supply", "demand", "ticket_demand"), "Share of all colours (%)"),
}
_SHOWN_TOGETHER = (
    ("before", "after"),
    ("supply", "demand", "ticket_demand"),
    ("betweenness",),
    ("resistance",),
)


def _caption(column: str) -> str:
    return SHARES.get(column, column.replace("_", " ").capitalize())


def _chosen(table: pd.DataFrame, columns: str | Sequence[str] | None) -> list[str]:
    """Return the columns asked for, or else the table's main ones."""
    if not isinstance(table, pd.DataFrame) or table.empty:
        raise InputError(f"give one of this package's tables, with at least one row, not {table!r}")
    numeric = [str(name) for name in table.select_dtypes("number")]
    if columns is None:
        groups = [*_SHOWN_TOGETHER[:1], *([n] for n in numeric if f"{n}_low" in table), *_SHOWN_TOGETHER[1:]]
        columns = next((group for group in groups if set(group) <= set(numeric)), numeric[:1])
    names = [columns] if isinstance(columns, str) else list(columns)
    for name in names or [""]:
        if name not in numeric:
            known = ", ".join(each for each in numeric if not each.endswith(("_low", "_high")))
            raise InputError(
                f"the table has no numbers called {name!r}{suggestion(name, numeric)}; it has {known}"
            )
    return names


def _values(table: pd.DataFrame, column: str) -> np.ndarray:
    """Return three rows, in the units that are drawn: the values and the ends of their intervals."""
    rows = [table.get(f"{column}{end}", table[column]).to_numpy(float) for end in ("", "_low", "_high")]
    return np.where(np.isfinite(rows), rows, np.nan) * (100 if column in SHARES else 1)


def _points(ax: "Axes", table: pd.DataFrame, column: str, x: Any, y: Any, series: int, label: str) -> None:
    """Draw dots, which are hollow where the table has tested for an effect and flagged none."""
    color = COLORS[series % len(COLORS)]
    marker = MARKERS[series % len(MARKERS)]
    solid = np.broadcast_to(table.get(f"{column}_flagged", True), len(table))
    ax.scatter(x, y, 22, np.where(solid, color, "white"), marker=marker, edgecolors=color, zorder=3)
    ax.plot([], [], marker, color=color, markersize=5, label=label)


def _rows(ax: "Axes", table: pd.DataFrame, names: list[str]) -> None:
    places = np.arange(len(table))
    for series, name in enumerate(names):
        value, low, high = _values(table, name)
        heights = places + 0.3 * (series - (len(names) - 1) / 2) / max(1, len(names) - 1)
        ax.hlines(heights, low, high, color=COLORS[series % len(COLORS)], linewidth=1.2)
        _points(ax, table, name, value, heights, series, name.replace("_", " "))
    labels = [" ".join(map(str, label)) if table.index.nlevels > 1 else str(label) for label in table.index]
    labels = [text if len(text) <= LONGEST_LABEL else f"{text[: LONGEST_LABEL - 1]}…" for text in labels]
    ax.set_yticks(places, labels, parse_math=False)
    ax.tick_params(axis="y", length=0)
    ax.set(ylim=(len(table) - 0.5, -0.5), xlabel=_caption(names[0]))
    if table.index.name == "seat":
        ax.set_ylabel("Seat")
    if f"{names[0]}_flagged" in table or names[0] == "advantage":
        ax.axvline(0, color=INK, linewidth=0.8)
    elif "rival_mean_score" in table and names[0] == "win_rate":
        ax.axvline(50, color=INK, linewidth=0.8)


def _curves(ax: "Axes", table: pd.DataFrame, names: list[str], against: str | None) -> None:
    parts: list[Any] = list(table.groupby(level=0, sort=False)) if table.index.nlevels > 1 else [("", table)]
    for series, ((label, part), name) in enumerate(product(parts, names)):
        x = _values(part, against)[0] if against else part.index.get_level_values(-1).to_numpy(float)
        (value, low, high) = _values(part, name)
        color = COLORS[series % len(COLORS)]
        ax.vlines(x, low, high, color=color, linewidth=1.0, alpha=0.6)
        if not against:
            ax.plot(x, value, color=color, linewidth=1.2)
        _points(
            ax, part, name, x, value, series, f"{label} {name.replace('_', ' ') * (len(names) > 1)}".strip()
        )
    ax.set(
        xlabel=_caption(against or str(table.index.names[-1])),
        ylabel=_caption(names[0]).replace(" (p", "\n(p"),
    )
    if len(names) > 1 and len({_caption(name) for name in names}) > 1:
        ax.set_ylabel("")
    if f"{names[0]}_flagged" in table:
        ax.axhline(0, color=INK, linewidth=0.8)
    elif "rival_mean_score" in table and names[0] == "win_rate":
        ax.axhline(50, color=INK, linewidth=0.8)


def plot(
    table: pd.DataFrame,
    columns: str | Sequence[str] | None = None,
    *,
    against: str | None = None,
    ends: int | None = None,
    ax: "Axes | None" = None,
) -> "Axes":
    """Draw any of this package's tables with its intervals, and return the axes.

    Routes and tickets are ranked, lengths and sweeps become curves, and the rest keep their order. A hollow
    dot is an effect that was not flagged.

    Args:
        columns: What to draw. By default, the table's main finding.
        against: Another column, for a scatter plot.
        ends: Of a ranking, show only so many rows at the top and at the bottom.
    """
    names = _chosen(table, columns)
    index = table.index
    if against is not None:
        _chosen(table, against)
    numbered = pd.api.types.is_numeric_dtype(index.get_level_values(-1)) and index.name not in (
        *RANKED,
        "seat",
    )
    as_rows = against is None and not numbered
    if as_rows and index.name in RANKED:
        table = table.sort_values(names[0], ascending=False, kind="stable")
        if ends is not None and 2 * whole_number(ends, "ends", 1, len(table) + 1000) < len(table):
            table = pd.concat([table[:ends], table[-ends:]])
    if ax is None:
        from matplotlib import pyplot

        height = AXIS_HEIGHT + ROW_HEIGHT * max(len(table), 4) * (1 + len(names) / 8) if as_rows else HEIGHT
        _, ax = pyplot.subplots(figsize=(WIDTH, height), layout="constrained")
    if as_rows:
        _rows(ax, table, names)
    else:
        _curves(ax, table, names, against)
    texts = [ax.xaxis.label, ax.yaxis.label]
    if len(ax.get_legend_handles_labels()[1]) > 1:
        key = ax.legend(frameon=False, ncols=5, loc="lower left", bbox_to_anchor=(0, 1), borderaxespad=0)
        texts += key.get_texts()
    for text in texts:
        text.set_parse_math(False)  # a $ in a user's label is no formula
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(color=RULE, linewidth=0.6)
    ax.set_axisbelow(True)
    return ax


def plot_map(
    table: pd.DataFrame,
    edition: str | Edition | Board,
    column: str | None = None,
    *,
    ax: "Axes | None" = None,
) -> "Axes":
    """Colour an edition's board by a column of a table of its routes, and return the axes.

    An effect that was not flagged is left blank, so that noise never looks like a finding.
    """
    from ttr_sim.render import heat_map

    edition, _ = rules_and_board(edition)
    column = _chosen(table, column)[0]
    names = route_rows(edition).index
    if not table.index.isin(names).all() or not table.index.is_unique:
        raise InputError(f"a map takes a table with a row for each route of the board {edition.board.name!r}")
    shown = pd.Series(_values(table, column)[0], table.index)
    is_effect = f"{column}_flagged" in table
    if is_effect:
        shown = shown.where(table[f"{column}_flagged"])
    by_route = dict(
        zip(map(edition.action_for, actions_of(edition).routes), shown.reindex(names), strict=True)
    )
    values = [by_route[edition.action_for(route)] for route in edition.board.routes]
    two_sided = is_effect and not (shown.min() > 0 and column != "premium")
    blank = bool(shown.isna().all())
    ax = heat_map(
        edition.board, values, ax=ax, label=_caption(column), diverging=two_sided, colorbar=not blank
    )
    if blank and is_effect:
        ax.set_title("No route can be told from chance", color=MUTED)
    return ax
