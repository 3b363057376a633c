"""Results' summaries as tables, for the terminal, Markdown and LaTeX."""

from collections.abc import Mapping, Sequence
from typing import Any

from ttr_sim._support.errors import InputError
from ttr_sim.benchmark._suites import Suite, find_suite
from ttr_sim.league._internal import Grid, latex_table, markdown_table, plain, printable, with_interval

FORMATS = ("text", "markdown", "latex")
HASH_SHOWN = 12  # hexadecimal digits
HEADINGS = {"win_rate": "Wins", "points_lost": "Points lost"}
STYLES = {"win_rate": ".1%", "points_lost": ".2f"}

Summary = Mapping[str, Any]


def written(summaries: Sequence[Summary], form: str) -> str:
    """Write one result with a row for each table, or several with a row for each agent."""
    suite = common_suite(summaries)
    title = f"ttr-sim benchmark, suite {suite.name}, version {suite.version}"
    if len(summaries) == 1:
        grid, notes = _by_table(summaries[0], suite), _notes(summaries[0], suite)
    else:
        grid, notes = _by_agent(summaries, suite), []
    notes = [f"{title}. Intervals are 95%.", *notes]
    if form == "markdown":
        return markdown_table(grid, notes)
    if form == "latex":
        return latex_table(grid, notes, title)
    return "\n".join([plain(grid), "", *map(printable, notes), ""])


def common_suite(summaries: Sequence[Summary]) -> Suite:
    names = list(dict.fromkeys(summary["suite"] for summary in summaries))
    if len(names) > 1:
        raise InputError(
            f"results of the suites {' and '.join(names)} cannot share a table; give one suite's"
        )
    return find_suite(names[0])


def _title(summary: Summary) -> str:
    """Return the agent's name, with the version of a built-in bot."""
    version = summary["agent"]["version"]
    is_told = version is None or "version=" in summary["name"]
    return summary["name"] if is_told else f"{summary['name']} (version {version})"


def _by_table(summary: Summary, suite: Suite) -> Grid:
    def line(name: str, row: Summary, key: str = suite.measure) -> list[str]:
        figures = with_interval(row, key, STYLES[suite.measure])
        margin = ["" if row.get("margin") is None else f"{row['margin']:+z.1f}"] * suite.plays_games
        return [name, f"{row[suite.unit]:,}", *figures, *margin, f"{row['forfeits']:,}"]

    lines = [line(row["table"], row) for row in summary["tables"]]
    if len(suite.groups) > 1:
        lines += [line(f"All of {row['group']}", row) for row in summary["groups"]]
    if summary["score"] is not None:
        lines.append(line("Score", summary, "score"))
    margin = ["Margin"] * suite.plays_games
    return Grid(["Table", suite.unit.title(), HEADINGS[suite.measure], "95%", *margin, "Forfeits"], lines)


def _notes(summary: Summary, suite: Suite) -> list[str]:
    digest = summary["agent"]["sha256"]
    notes = [f"The agent is {_title(summary)}{f', with the hash {digest[:HASH_SHOWN]}' if digest else ''}."]
    if summary["score"] is None:
        entered = f"{len(summary['tables'])} of the {len(suite.tables)} tables"
        notes.append(f"It entered {entered}, so it has no headline score.")
    if summary["usage"]:
        totals = ", ".join(f"{name} {total:,.10g}" for name, total in summary["usage"].items())
        notes.append(f"By its own count it used: {totals}.")
    if first := summary["first_forfeit"]:
        cost = "a loss" if suite.plays_games else "the worst legal move"
        notes.append(f"A forfeit counts as {cost}. The first was at {first['table']}: {first['message']}")
    failed = [row["forfeits"] == row[suite.unit] for row in summary["tables"]]
    if suite.plays_games and any(failed) and not all(failed):
        notes.append(
            "It forfeited some tables whole; --only and --players enter just those that it can play."
        )
    return notes


def _by_agent(summaries: Sequence[Summary], suite: Suite) -> Grid:
    """Lay out a row for each agent.

    The columns after the score are the suite's groups, or its tables if it has one group.
    """
    style = STYLES[suite.measure]
    part = "group" if len(suite.groups) > 1 else "table"
    names = list(suite.groups) if part == "group" else [table.name for table in suite.tables]
    lines = []
    for summary in summaries:
        figures = {row[part]: format(row[suite.measure], style) for row in summary[f"{part}s"]}
        score = ("", "") if summary["score"] is None else with_interval(summary, "score", style)
        lines.append(
            [_title(summary), *score, f"{summary['forfeits']:,}", *(figures.get(n, "") for n in names)]
        )
    return Grid(["Agent", "Score", "95%", "Forfeits", *names], lines)
