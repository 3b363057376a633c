"""A league's report, as one HTML page."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.colors import LinearSegmentedColormap, to_hex

from ttr_sim._support import pages
from ttr_sim.league import _summary as summary
from ttr_sim.league._league import League
from ttr_sim.league._results import LeagueTables
from ttr_sim.league._store.manifest import Manifest

WIDTH, ROW_HEIGHT, AXIS_HEIGHT = 9.0, 0.36, 0.7  # inches
LINE_HEIGHT = 0.16  # inches
LABEL_WIDTH = 36  # letters
OPEN_END = 0.06  # of the range of ratings, beyond which an unlimited interval is drawn
MOST_BINS = 80
_HEAT = LinearSegmentedColormap.from_list("heat", ["#eda577", "#f6f6f6", "#84b3e3"])


def page(league: LeagueTables, parts: Sequence[tuple[League, Manifest]], warnings: list[str]) -> str:
    """Return the page for a league, or for the combination of the stored leagues in `parts`."""
    first_forfeits = {forfeit.agent: forfeit for forfeit in reversed(league.forfeits)}
    return pages.render(
        Path(__file__).with_name("report.html"),
        title="Ticket to Ride league",
        subtitle=summary.headline(league),
        warnings=warnings,
        standings=summary.standings_grid(league),
        notes=[note for note in summary.notes(league) if note not in warnings],
        ratings=_ratings_figure(league),
        heat=_heat_map(league),
        scores=_scores_figure(league),
        breakdown=summary.breakdown_grid(league),
        usage=summary.usage_grid(league),
        seats=summary.seats_grid(league),
        forfeits=list(first_forfeits.values()),
        setup=_setup(league, parts),
    )


def _labels(league: LeagueTables) -> list[str]:
    """Return each agent's whole label, on as many lines as it takes."""
    return [textwrap.fill(summary.printable(row["agent"]), LABEL_WIDTH) for row in league._standings]


def _height(league: LeagueTables, row: float) -> float:
    """Find the height of a figure with a row for each agent, which is taller if a label needs that."""
    lines = max(label.count("\n") + 1 for label in _labels(league))
    return AXIS_HEIGHT + len(league.agents) * max(row, LINE_HEIGHT * (lines + 0.5))


def _label_rows(axes: Any, league: LeagueTables) -> None:
    labels = _labels(league)
    axes.set_yticks(range(len(labels)), labels)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")


def _ratings_figure(league: LeagueTables) -> str:
    rows = league._standings
    value, low, high = ([row[name] for row in rows] for name in ("rating", "rating_low", "rating_high"))
    with pages.drawing(WIDTH, _height(league, ROW_HEIGHT)) as figure:
        axes = figure.subplots()
        axes.plot(value, range(len(rows)), "o", color=pages.ACCENT, markersize=4.5)
        finite = [end for end in (*value, *low, *high) if np.isfinite(end)]
        margin = OPEN_END * (np.ptp(finite) or 1)
        left, right = min(finite) - margin, max(finite) + margin
        axes.hlines(range(len(rows)), *np.clip([low, high], left, right), color=pages.ACCENT, linewidth=1.5)
        for ends, edge, arrow in ((low, left, "<"), (high, right, ">")):
            unlimited = np.flatnonzero(np.isinf(ends))
            axes.plot([edge] * len(unlimited), unlimited, arrow, color=pages.ACCENT, markersize=5)
        axes.set(xlabel="Elo", ylim=(len(rows) - 0.5, -0.5))
        _label_rows(axes, league)
        return pages.embed(figure)


def score_counts(league: LeagueTables) -> dict[str, Counter[int]]:
    """Find how often each agent made each score, read a part at a time."""
    counts: dict[str, Counter[int]] = {agent: Counter() for agent in league.agents}
    for outcomes, lineups in league._seated_games():
        keys = outcomes["points"][:, 0].astype(np.int64) * len(counts) + lineups
        for key, count in zip(*(part.tolist() for part in np.unique(keys, return_counts=True)), strict=True):
            score, agent = divmod(key, len(counts))
            counts[league.agents[agent]][score] += count
    return counts


def _scores_figure(league: LeagueTables) -> str:
    counts = score_counts(league)
    rows = league._standings
    seen = set().union(*counts.values())
    width = (max(seen) - min(seen)) // MOST_BINS + 1
    edges = np.arange(min(seen), max(seen) + width + 1, width) - 0.5
    with pages.drawing(WIDTH, _height(league, 1.5 * ROW_HEIGHT)) as figure:
        axes = figure.subplots()
        for place, row in enumerate(rows):
            scores = counts[row["agent"]]
            base = place + 0.4
            heights = np.histogram(list(scores), edges, weights=list(scores.values()))[0]
            tops = base - 0.8 * heights / heights.max()
            axes.stairs(tops, edges, baseline=base, fill=True, color=pages.ACCENT, alpha=0.55, linewidth=0)
            axes.vlines(row["mean_score"], base - 0.85, base, color=pages.INK, linewidth=1)
        axes.set(xlabel="Score", ylim=(len(rows) - 0.5, -0.5))
        _label_rows(axes, league)
        return pages.embed(figure)


def _heat_map(league: LeagueTables) -> list[dict[str, Any]]:
    cells = {
        (row["agent"], row["rival"]): {
            "rate": f"{row['ahead']:.1%}",
            "interval": f"{100 * row['ahead_low']:.1f}–{100 * row['ahead_high']:.1f}",
            "color": to_hex(_HEAT(row["ahead"])),
        }
        for row in league._head_to_head
    }
    order = [row["agent"] for row in league._standings]
    return [{"agent": agent, "cells": [cells.get((agent, rival)) for rival in order]} for agent in order]


def _setup(league: LeagueTables, parts: Sequence[tuple[League, Manifest]]) -> Iterator[tuple[str, str]]:
    board = league.edition.board
    yield (
        "Board",
        f"{board.name}: {len(board.cities)} cities, {len(board.routes)} routes, {len(board.tickets)} tickets",
    )
    for number, (part, manifest) in enumerate(parts, 1):
        facts = [
            f"ttr-sim {manifest.package_version}, rules version {manifest.rules_version}",
            f"seed {part.seed}",
            f"{len(manifest.settings.schedule.tables):,} tables, with {part.deals * part.players:,} games each",
            *([f"{manifest.settings.move_time} s a move"] if manifest.settings.move_time else []),
        ]
        yield f"League {number}" if len(parts) > 1 else "League", "; ".join(facts)
    yield (
        "Games ended",
        ", ".join(f"{count:,} by {name.replace('_', ' ')}" for name, count in league.endings.items()),
    )
    yield from ((each.label, f"SHA-256 {each.digest}") for each in league._entrants if each.digest)
