"""The tables of a report's page. Each column comes with what it means."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ttr_sim._editions import is_race_edition
from ttr_sim.analysis._graph import route_graph, ticket_graph
from ttr_sim.analysis._report.findings import with_interval
from ttr_sim.analysis._report.results import Results
from ttr_sim.analysis._study import name_of
from ttr_sim.boards import Board
from ttr_sim.league._internal import Grid

FLAG = " *"
WIN = "the change in a player's chance to win, in percentage points,"
SPREAD = "The standard deviation of the tickets' advantages, less sampling noise, in percentage points,"


class Column(NamedTuple):
    """A column of a table on the page, with its definition."""

    heading: str
    meaning: str
    cells: list[str]


class PageTable(NamedTuple):
    """A table's cells, and the columns that define them."""

    grid: Grid
    columns: list[Column]


def _table(index: pd.Index, *columns: Column | None) -> PageTable:
    kept = [column for column in columns if column]
    labels = [": ".join(label) if index.nlevels > 1 else str(label) for label in index]
    rows = zip(labels, *(column.cells for column in kept), strict=True)
    corner = str(index.names[-1]).capitalize()
    return PageTable(Grid([corner, *(column.heading for column in kept)], list(rows)), kept)


def _cells(table: pd.DataFrame, name: str, scale: float = 100, style: str = "+z.1f") -> list[str]:
    return [
        with_interval(row, name, scale, style) + FLAG * (row.get(f"{name}_flagged") is True)
        for row in table.to_dict("records")
    ]


def _shares(table: pd.DataFrame, name: str) -> list[str]:
    return _cells(table, name, style=".1f")


def _plain(values: pd.Series, style: str = "g") -> list[str]:
    return [
        "no way" if np.isinf(value) else "–" if np.isnan(value) else format(value, style) for value in values
    ]


def _values(board: Board) -> list[str]:
    """Return each ticket's points, by destination as in its name."""
    return ["/".join(str(points) for _, points in ticket.destinations) for ticket in board.tickets]


def _lead(report: Results, table: pd.DataFrame) -> Column:
    unit = "tickets" if is_race_edition(report.study.edition) else "points"
    return Column(
        "Lead", f"The change in that player's lead over the mean rival, in {unit}.", _cells(table, "lead", 1)
    )


def _again(report: Results, cells: list[str], remark: str = "") -> Column:
    """Make the column that repeats the one before it, under the second agents."""
    assert report._second is not None
    agents = name_of(report._second.measured.study)
    return Column(
        f"The same, {agents}", f"The column before, on fewer games that {agents} played{remark}.", cells
    )


def _given(report: Results) -> PageTable:
    given, second = report.routes_given, report._second
    return _table(
        given.index,
        Column("Length", "The trains that the route takes.", _plain(given["length"])),
        Column("Given", f"This is {WIN} from starting with the route for free.", _cells(given, "win")),
        _lead(report, given),
        Column(
            "For its length",
            "Given, less the mean of the other routes of that length.",
            _cells(given, "premium"),
        ),
        second and _again(report, _cells(second.routes_given, "premium")),
    )


def _denied(report: Results) -> PageTable:
    denied, closed, second = report.routes_denied, report.routes_closed, report._second
    name, style = ("score", "+z.1f") if "score" in closed else ("tickets_done", "+z.2f")
    return _table(
        denied.index,
        Column(
            "Denied",
            f"This is {WIN} when only the rivals may claim the route or its twins.",
            _cells(denied, "win"),
        ),
        second
        and _again(
            report,
            _cells(second.measured.routes_denied.reindex(denied.index), "win"),
            ", for the costliest routes",
        ),
        _lead(report, denied),
        Column(
            "Closed to all",
            f"The change in a player's {name.replace('_', ' ')} when nobody may claim it.",
            _cells(closed, name, 1, style),
        ),
    )


def _route_play(report: Results) -> PageTable:
    seen, second = report.observed.routes, report._second
    graph = route_graph(report.study.edition, report.study.players)
    return _table(
        seen.index,
        Column("Claimed, %", "The share of games in which somebody claims it.", _shares(seen, "claimed")),
        second and _again(report, _shares(second.measured.observed.routes, "claimed")),
        Column("In round", "When it is claimed, on average.", _cells(seen, "round", 1, ".1f")),
        Column(
            "Owner wins, %",
            "How often its owner wins, which need not be the route's doing.",
            _shares(seen, "win_rate"),
        ),
        Column(
            "Betweenness, %",
            "The share of all pairs of cities whose shortest path uses it.",
            _plain(100 * graph["betweenness"], ".1f"),
        ),
        Column("Detour", "The extra trains between its cities when it is blocked.", _plain(graph["detour"])),
    )


def _points(report: Results) -> Column | None:
    edition = report.study.edition
    meaning = "The ticket's value, or one for each destination."
    return None if is_race_edition(edition) else Column("Points", meaning, _values(edition.board))


def _tickets(report: Results) -> PageTable:
    tickets, second = report.ticket_advantage, report._second
    return _table(
        tickets.index,
        _points(report),
        Column(
            "Advantage",
            f"This is {WIN} from finding the ticket in the opening offer.",
            _cells(tickets, "win"),
        ),
        second and _again(report, _cells(second.measured.ticket_advantage, "win")),
        _lead(report, tickets),
    )


def _ticket_play(report: Results) -> PageTable:
    seen = report.observed.tickets
    graph = ticket_graph(report.study.edition, report.study.players)
    return _table(
        seen.index,
        Column("Kept, %", "How often it is kept when it is offered.", _shares(seen, "kept")),
        Column("Completed, %", "How often it is completed when it is kept.", _shares(seen, "completed")),
        Column("Holder wins, %", "How often a player who keeps it wins.", _shares(seen, "win_rate")),
        Column("Trains", "The length of its shortest path.", _plain(graph["trains"])),
        Column(
            "Resistance",
            "The same if the board were a circuit, and a train one ohm. Many good ways make it low.",
            _plain(graph["resistance"], ".2f"),
        ),
        Column("Detour", "The most extra trains that one blocked link can cost it.", _plain(graph["detour"])),
    )


def _proposal(report: Results) -> dict[str, PageTable]:
    if report.proposal is None:
        return {}
    checks, tickets = report.proposal.checks, report.proposal.tickets
    spreads = _table(
        checks.index,
        Column(
            "In the fit",
            "Whether the values were chosen to suit these agents.",
            [("no", "yes")[each] for each in checks["fitted"]],
        ),
        Column(
            "Old values", f"{SPREAD} which is the luck of the opening tickets.", _shares(checks, "before")
        ),
        Column(
            "Best edits",
            "The same with only the ticket edits that help most, at most five.",
            _shares(checks, "edits"),
        ),
        Column("All new values", "The same with every proposed value.", _shares(checks, "after")),
    )
    values = _table(
        tickets.index,
        _points(report),
        Column("Proposed", "Its new value.", _values(report.proposal.board)),
        Column(
            "Advantage before",
            f"This is {WIN} from finding it in the opening offer.",
            _cells(tickets, "before"),
        ),
        Column("Advantage after", "The same with all the new values.", _cells(tickets, "after")),
    )
    return {"spreads": spreads, "values": values}


def _changes(report: Results) -> dict[str, PageTable]:
    if (changes := report.changes).empty:
        return {}
    meaning = (
        "In percent: a ticket's advantage, the deck's spread, the share of games in which a useless route is claimed "
        "or a bottleneck cuts a player off, or a colour's share of the coloured spaces that get claimed."
    )
    harm = "The win chance at stake for a player whom the fault strikes, in percentage points."
    table = _table(
        pd.Index(changes["subject"]),
        Column("Fault", "What is wrong.", list(changes["kind"].str.replace("_", " "))),
        Column("Harm", harm, _plain(100 * changes["harm"], ".0f")),
        Column("Before", meaning, _cells(changes, "before", style="z.1f")),
        Column("After", "The same with this edit alone.", _cells(changes, "after", style="z.1f")),
    )
    return {"changes": table}


def _comparison(report: Results) -> dict[str, PageTable]:
    if (rows := report.comparison) is None:
        return {}
    meaning = (
        "With the earlier board and rules, in percent. Ticket advantage and denied are changes in a player's chance "
        "to win, and claimed is a share of games."
    )
    table = _table(
        rows.index.droplevel("agents"),
        Column("Agents", "Who played.", list(rows.index.get_level_values("agents"))),
        Column("Before", meaning, _cells(rows, "before", style="z.1f")),
        Column(
            "After", "The same with the board and rules of this report.", _cells(rows, "after", style="z.1f")
        ),
        Column("Change", "After, less before, on the same deals.", _cells(rows, "change")),
    )
    return {"comparison": table}


def tables(report: Results) -> dict[str, PageTable]:
    """Make all the tables of a report's page, by their names in its template."""
    always = {
        "given": _given,
        "denied": _denied,
        "route_play": _route_play,
        "tickets": _tickets,
        "ticket_play": _ticket_play,
    }
    return (
        {name: make(report) for name, make in always.items()}
        | _proposal(report)
        | _changes(report)
        | _comparison(report)
    )
