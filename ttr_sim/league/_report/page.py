"""A league's report, as one HTML page."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.colors import LinearSegmentedColormap, to_hex

from ttr_sim._support import pages
from ttr_sim.league import _summary as summary
from ttr_sim.league._league import League, batches_of

WIDTH, ROW_HEIGHT, AXIS_HEIGHT = 9.0, 0.36, 0.7  # inches
LONGEST_LABEL = 36
MOST_BINS = 80
_HEAT = LinearSegmentedColormap.from_list("heat", ["#eda577", "#f6f6f6", "#84b3e3"])


def page(league: League, manifest: Mapping[str, Any], warnings: list[str]) -> str:
    first_forfeits = {forfeit.agent: forfeit for forfeit in reversed(league.forfeits)}
    return pages.render(
        Path(__file__).with_name("report.html"),
        title="Ticket to Ride league",
        subtitle=summary.headline(league),
        warnings=warnings,
        standings=summary.standings_grid(league),
        notes=summary.notes(league),
        ratings=_ratings_figure(league),
        heat=_heat_map(league),
        scores=_scores_figure(league),
        breakdown=summary.breakdown_grid(league),
        seats=summary.seats_grid(league),
        forfeits=list(first_forfeits.values()),
        setup=_setup(league, manifest),
    )


def _label_rows(axes: Any, league: League) -> None:
    labels = [summary.printable(row["agent"]) for row in league._standings]
    half = LONGEST_LABEL // 2
    short = [text if len(text) <= LONGEST_LABEL else f"{text[:half]}…{text[-half:]}" for text in labels]
    axes.set_yticks(range(len(labels)), short)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")


def _ratings_figure(league: League) -> str:
    rows = league._standings
    value, low, high = ([row[name] for row in rows] for name in ("rating", "rating_low", "rating_high"))
    with pages.drawing(WIDTH, AXIS_HEIGHT + ROW_HEIGHT * len(rows)) as figure:
        axes = figure.subplots()
        axes.plot(value, range(len(rows)), "o", color=pages.ACCENT, markersize=4.5)
        axes.hlines(range(len(rows)), low, high, color=pages.ACCENT, linewidth=1.5)
        axes.set(xlabel="Elo", ylim=(len(rows) - 0.5, -0.5))
        _label_rows(axes, league)
        return pages.embed(figure)


def score_counts(league: League) -> dict[str, Counter[int]]:
    """How often each agent made each score, read a part at a time."""
    counts: dict[str, Counter[int]] = {agent: Counter() for agent in league.agents}
    for batch in batches_of(league):
        lineups = league._terms.schedule.lineups(batch.start, batch.stop)
        keys = batch.outcomes["points"][:, 0].astype(np.int64) * len(counts) + lineups
        for key, count in zip(*(part.tolist() for part in np.unique(keys, return_counts=True)), strict=True):
            score, agent = divmod(key, len(counts))
            counts[league.agents[agent]][score] += count
    return counts


def _scores_figure(league: League) -> str:
    counts = score_counts(league)
    rows = league._standings
    seen = set().union(*counts.values())
    width = (max(seen) - min(seen)) // MOST_BINS + 1
    edges = np.arange(min(seen), max(seen) + width + 1, width) - 0.5
    with pages.drawing(WIDTH, AXIS_HEIGHT + 1.5 * ROW_HEIGHT * len(rows)) as figure:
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


def _heat_map(league: League) -> list[dict[str, Any]]:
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


def _setup(league: League, manifest: Mapping[str, Any]) -> list[tuple[str, str]]:
    terms, board = league._terms, league.edition.board
    sizes = f"{len(board.cities)} cities, {len(board.routes)} routes, {len(board.tickets)} tickets"
    endings = ", ".join(f"{count:,} by {name.replace('_', ' ')}" for name, count in league.endings.items())
    return [
        ("Software", f"ttr-sim {manifest['package_version']}, rules version {manifest['rules_version']}"),
        ("Board", f"{board.name}: {sizes}"),
        ("Tables", f"{len(terms.schedule.tables):,}, with {league.deals * league.players:,} games each"),
        ("Games ended", endings),
        *([("Move time", f"{terms.move_time} s")] if terms.move_time else []),
        *[(each.label, f"SHA-256 {each.digest}") for each in terms.entrants if each.digest],
    ]
