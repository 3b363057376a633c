"""A balance report, as one HTML page."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ttr_sim._editions import RULES_VERSION, house_rules
from ttr_sim._support import pages, version
from ttr_sim.analysis._graph import color_demand, route_graph, ticket_graph
from ttr_sim.analysis._plots import AXIS_HEIGHT, HEIGHT, ROW_HEIGHT, plot, plot_map
from ttr_sim.analysis._pricing import is_clear_fall
from ttr_sim.analysis._report.findings import TITLE, findings, ranged
from ttr_sim.analysis._sweeps import STYLES
from ttr_sim.boards import Board
from ttr_sim.league._internal import Grid
from ttr_sim.render._internal import layout_of

if TYPE_CHECKING:
    from ttr_sim.analysis._report.report import Report

WIDTH, MAP_WIDTH, BAR_WIDTH = 9.0, 10.0, 1.0  # inches
FLAG = " *"


def page(report: "Report") -> str:
    study, board = report.study, report.study.edition.board
    return pages.render(
        Path(__file__).with_name("report.html"),
        title=TITLE,
        subtitle=f"Board {board.name}, rules of {study.edition.name}, {study.players} players, "
        f"played by {', '.join(study.agents)}. {study.games:,} games for each change, seed {study.seed}.",
        warnings=[_sentence(caution) for caution in report.cautions],
        findings=[(topic, _sentence(text)) for topic, text in findings(report).items()],
        has_points=report.sweep_points is not None,
        styles=STYLES,
        figures=_figures(report),
        routes=_routes_grid(report),
        route_play=_route_play_grid(report),
        tickets=_tickets_grid(report),
        ticket_play=_ticket_play_grid(report),
        proposal=_proposal_grids(report),
        is_fairer=report.proposal is not None and is_clear_fall(report.proposal),
        setup=[
            ("Software", f"ttr-sim {version.VERSION}, rules version {RULES_VERSION}"),
            (
                "Board",
                f"{len(board.cities)} cities, {len(board.routes)} routes, {len(board.tickets)} tickets",
            ),
            ("House rules", ", ".join(f"{k}={v}" for k, v in house_rules(study.edition).items()) or "none"),
            ("Games watched", f"{report.observed.games:,}"),
            *[(each.label, f"SHA-256 {each.digest}") for each in study._entrants if each.digest],
        ],
    )


def _sentence(text: str) -> str:
    first, _, _ = text.partition(" ")
    return text[0].upper() + text[1:] if first.isalpha() else text


def _figures(report: "Report") -> dict[str, str]:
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


def _cells(table: pd.DataFrame, name: str, scale: float = 100, style: str = "+z.1f") -> list[str]:
    return [
        ranged(row, name, scale, style) + FLAG * bool(row.get(f"{name}_flagged"))
        for _, row in table.iterrows()
    ]


def _plain(values: pd.Series, style: str = "g") -> list[str]:
    return [
        "no way" if np.isinf(value) else "–" if np.isnan(value) else format(value, style) for value in values
    ]


def _values(board: Board) -> list[str]:
    """Each ticket's points, by destination as in its name."""
    return ["/".join(str(points) for _, points in ticket.destinations) for ticket in board.tickets]


def _grid(index: pd.Index, cells: dict[str, list[str]]) -> Grid:
    rows = zip(map(str, index), *cells.values(), strict=True)
    return Grid([str(index.name).capitalize(), *cells], list(rows))


def _routes_grid(report: "Report") -> Grid:
    given, denied = report.routes_given, report.routes_denied
    cells = {
        "Length": _plain(given["length"]),
        "Given: win": _cells(given, "win"),
        "Given: lead": _cells(given, "lead", 1),
        "For its length": _cells(given, "premium"),
        "Denied: win": _cells(denied, "win"),
        "Denied: lead": _cells(denied, "lead", 1),
    }
    return _grid(given.index, cells)


def _route_play_grid(report: "Report") -> Grid:
    seen = report.observed.routes
    graph = route_graph(report.study.edition, report.study.players)
    closed = (
        {"Closed: score": _cells(report.routes_closed, "score", 1)}
        if "score" in report.routes_closed
        else {"Closed: tickets done": _cells(report.routes_closed, "tickets_done", 1, "+z.2f")}
    )
    cells = closed | {
        "Claimed, %": _cells(seen, "claimed", style=".1f"),
        "In round": _cells(seen, "round", 1, ".1f"),
        "Owner wins, %": _cells(seen, "win_rate", style=".1f"),
        "Betweenness, %": _plain(100 * graph["betweenness"], ".1f"),
        "Detour": _plain(graph["detour"]),
    }
    return _grid(seen.index, cells)


def _tickets_grid(report: "Report") -> Grid:
    tickets = report.ticket_advantage
    points = {"Points": _values(report.study.edition.board)} if "points" in tickets else {}
    cells = {"Advantage: win": _cells(tickets, "win"), "Advantage: lead": _cells(tickets, "lead", 1)}
    return _grid(tickets.index, points | cells)


def _ticket_play_grid(report: "Report") -> Grid:
    seen = report.observed.tickets
    graph = ticket_graph(report.study.edition, report.study.players)
    cells = {
        "Kept, %": _cells(seen, "kept", style=".1f"),
        "Completed, %": _cells(seen, "completed", style=".1f"),
        "Holder wins, %": _cells(seen, "win_rate", style=".1f"),
        "Trains": _plain(graph["trains"]),
        "Resistance": _plain(graph["resistance"], ".2f"),
        "Detour": _plain(graph["detour"]),
    }
    return _grid(seen.index, cells)


def _proposal_grids(report: "Report") -> list[Grid]:
    if report.proposal is None:
        return []
    spread, tickets = report.proposal.spread, report.proposal.tickets
    values = {"Points": _values(report.study.edition.board), "Proposed": _values(report.proposal.board)}
    return [
        _grid(
            spread.index,
            {f"Spread {name}": _cells(spread, name, style=".1f") for name in ("before", "after")},
        ),
        _grid(
            tickets.index,
            values | {f"Advantage {name}": _cells(tickets, name) for name in ("before", "after")},
        ),
    ]
