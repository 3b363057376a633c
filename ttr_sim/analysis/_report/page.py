"""A balance report, as one HTML page."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ttr_sim._editions import RULES_VERSION, house_rules
from ttr_sim._support import pages, version
from ttr_sim.analysis._graph import color_demand
from ttr_sim.analysis._plots import AXIS_HEIGHT, HEIGHT, ROW_HEIGHT, plot, plot_map
from ttr_sim.analysis._pricing import is_clear_fall
from ttr_sim.analysis._report.advice import advice, edit_findings
from ttr_sim.analysis._report.findings import findings, sentence
from ttr_sim.analysis._report.folder import REPORT_TITLE
from ttr_sim.analysis._report.results import Results
from ttr_sim.analysis._report.tables import tables
from ttr_sim.analysis._study import name_of
from ttr_sim.analysis._sweeps import STYLES
from ttr_sim.render._internal import layout_of

WIDTH, MAP_WIDTH, BAR_WIDTH = 9.0, 10.0, 1.0  # inches


def page(report: Results) -> str:
    """Render a report as HTML."""
    study, board = report.study, report.study.edition.board
    seconds = [report._second.measured.study] if report._second else []
    return pages.render(
        Path(__file__).with_name("report.html"),
        title=REPORT_TITLE,
        subtitle=f"Board {board.name}, rules of {study.edition.name}, {study.players} players, "
        f"played by {', '.join(study.agents)}. {study.games:,} games for each change, seed {study.seed}.",
        warnings=[sentence(caution) for caution in report.cautions],
        findings=[(topic, sentence(text)) for topic, text in findings(report).items()],
        has_points=report.sweep_points is not None,
        styles=STYLES,
        figures=_figures(report),
        tables=tables(report),
        advice=advice(report),
        edit_findings=edit_findings(report),
        is_fairer=report.proposal is not None and is_clear_fall(report.proposal),
        setup=[
            ("Software", f"ttr-sim {version.VERSION}, rules version {RULES_VERSION}"),
            (
                "Board",
                f"{len(board.cities)} cities, {len(board.routes)} routes, {len(board.tickets)} tickets",
            ),
            ("House rules", ", ".join(f"{k}={v}" for k, v in house_rules(study.edition).items()) or "none"),
            *[
                ("Second agents", f"{name_of(each)}, {each.games:,} games for each change")
                for each in seconds
            ],
            ("Games watched", f"{report.observed.games:,}"),
            *[
                (each.label, f"SHA-256 {each.digest}")
                for one in (study, *seconds)
                for each in one._entrants
                if each.digest
            ],
        ],
    )


def _figures(report: Results) -> dict[str, str]:
    edition = report.study.edition
    left, top, right, bottom = layout_of(edition.board).frame

    def drawn(width: float, height: float, draw: Callable[..., Any], *args: Any) -> str:
        with pages.drawing(width, height) as figure:
            draw(*args, ax=figure.subplots())
            return pages.embed(figure)

    def as_map(table: pd.DataFrame, column: str) -> str:
        height = (MAP_WIDTH - BAR_WIDTH) * np.clip((bottom - top) / (right - left), 0.5, 1.2)
        return drawn(MAP_WIDTH, height, plot_map, table, edition, column)

    def as_rows(table: pd.DataFrame, column: str | None = None) -> str:
        return drawn(WIDTH, AXIS_HEIGHT + 1.2 * ROW_HEIGHT * len(table), plot, table, column)

    figures = {
        "given": as_map(report.routes_given, "win"),
        "premium": as_map(report.routes_given, "premium"),
        "denied": as_map(report.routes_denied, "win"),
        "tickets": as_rows(report.ticket_advantage),
        "seats": as_rows(report.observed.seats, "advantage"),
        "styles": as_rows(report.styles),
        "colors": as_rows(color_demand(edition)),
    }
    if report.proposal is not None:
        figures["proposal"] = as_rows(report.proposal.tickets)
    if report.sweep_points is not None:
        figures["points"] = drawn(WIDTH, HEIGHT, plot, report.sweep_points)
        figures["lengths"] = drawn(
            WIDTH, HEIGHT, plot, report.observed.lengths, ["points_per_turn", "points_per_card"]
        )
    return figures
