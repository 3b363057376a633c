"""A league's results in words and plain tables, for the terminal and for reports."""

import io
import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ttr_sim._editions import edition_to_dict, house_rules
from ttr_sim.league._results import LeagueTables, usage_column

UNFINISHED_SHARE = 0.05
SPACES_PER_TRAIN = 2.5  # about what the printed boards offer two players
WIDEST_HEAD_TO_HEAD = 10
LONGEST_LABEL_IN_HEADER = 20  # letters
_UNITS = ((1.0, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns"))
_ROOMY = 1000  # columns: a narrow terminal wraps a line, where Rich would cut the figures short


class Grid(NamedTuple):
    """A table of text, whose first column names its rows."""

    headers: Sequence[str]
    rows: Sequence[Sequence[str]]


def _figure(value: float, style: str) -> str:
    return format(value, f"z{style}")


def with_interval(row: Mapping[str, Any], name: str, style: str) -> tuple[str, str]:
    """Return an estimate and its interval, as two cells."""
    low, high = row[f"{name}_low"], row[f"{name}_high"]
    if low is None or low == high:
        interval = ""
    elif math.isinf(low):
        interval = "unlimited" if math.isinf(high) else f"{_figure(high, style)} or less"
    else:
        interval = f"{_figure(low, style)} {'or more' if math.isinf(high) else f'to {_figure(high, style)}'}"
    return _figure(row[name], style), interval


def duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    size, unit = next((pair for pair in _UNITS if seconds >= pair[0]), _UNITS[-1])
    return f"{seconds / size:.{0 if seconds >= 10 * size else 1}f} {unit}"


def _rate_cells(league: LeagueTables) -> tuple[Sequence[str], Mapping[str, Sequence[str]]]:
    """Return the headers and each agent's cells for a rate that can be compared down the column, if there is one."""
    if league._met_same_rivals:
        return ("Wins", "95%"), {
            row["agent"]: with_interval(row, "win_rate", ".1%") for row in league._standings
        }
    if league._common_rival is None:
        return (), dict.fromkeys(league.agents, ())
    rival = league.agents[league._common_rival]
    ahead = {
        row["agent"]: with_interval(row, "ahead", ".1%")
        for row in league._head_to_head
        if row["rival"] == rival
    }
    if len(rival) > LONGEST_LABEL_IN_HEADER:
        return ("Ahead of the rival", "95%"), ahead | {rival: ("the rival", "")}
    return (f"Ahead of {rival}", "95%"), ahead | {rival: ("", "")}


def standings_grid(league: LeagueTables) -> Grid:
    rate_headers, rates = _rate_cells(league)
    headers = ["Agent", "Games", "Elo", "95%", *rate_headers, "Score", "95%", "Forfeits"]
    rows = [
        [
            row["agent"],
            f"{row['games']:,}",
            *with_interval(row, "rating", ".0f"),
            *rates[row["agent"]],
            *with_interval(row, "mean_score", ".1f"),
            f"{row['forfeits']:,}",
        ]
        for row in league._standings
    ]
    shown = None if "forfeit" in league.endings else -1
    return Grid(headers[:shown], [row[:shown] for row in rows])


def breakdown_grid(league: LeagueTables) -> Grid:
    names = ("route_points", "ticket_points", "bonus_points", "tickets_done", "longest_path")
    rows = [
        [row["agent"], *(_figure(row[name], ".1f") for name in names), duration(row["seconds_per_move"])]
        for row in league._standings
    ]
    return Grid(["Agent", "Routes", "Tickets", "Bonus", "Tickets done", "Longest path", "Per move"], rows)


def usage_grid(league: LeagueTables) -> Grid:
    """Return the totals of the agents' own counts, for those that keep any."""

    def amount(total: float | None) -> str:
        if total is None:
            return ""
        return f"{total:,.0f}" if abs(total) >= 1000 else f"{total:.4g}"

    names = league._usage_names
    rows = [[row["agent"], *(amount(row[usage_column(name)]) for name in names)] for row in league._standings]
    return Grid(["Used in all", *names], [row for row in rows if any(row[1:])])


def head_to_head_grid(league: LeagueTables) -> Grid:
    order = [row["agent"] for row in league._standings]
    ahead = {(row["agent"], row["rival"]): f"{row['ahead']:.1%}" for row in league._head_to_head}
    rows = [
        [f"{place} {agent}", *(ahead.get((agent, rival), "") for rival in order)]
        for place, agent in enumerate(order, 1)
    ]
    return Grid(["Ahead of", *(str(place + 1) for place in range(len(order)))], rows)


def seats_grid(league: LeagueTables) -> Grid:
    rows = [
        [str(row["seat"]), *with_interval(row, "win_rate", ".1%"), *with_interval(row, "mean_score", ".1f")]
        for row in league._seats
    ]
    return Grid(["Seat", "Wins", "95%", "Score", "95%"], rows)


def headline(league: LeagueTables) -> str:
    edition = league.edition
    board = "" if "board" not in edition_to_dict(edition) else f" on the board {edition.board.name}"
    rules = ", ".join(f"{key}={value}" for key, value in house_rules(edition).items())
    return (
        f"{league.games:,} games of {edition.name}{board}{f' ({rules})' if rules else ''}, "
        f"{league.players} players, {league.deals:,} deal{'s' * (league.deals > 1)}, {league._origin}"
    )


def notes(league: LeagueTables) -> list[str]:
    """Return what a reader of the standings must know."""
    zero = "The mean rating" if league._anchor is None else league.agents[league._anchor]
    lines = [f"{zero} is 0 Elo. Intervals are taken over deals."]
    for row in league._standings:
        if row["games"] == league.games and not league._met_same_rivals:  # as for a gauntlet's first agent
            wins, interval = with_interval(row, "win_rate", ".1%")
            lines.append(f"{row['agent']} sat at every table, and won {wins} of the games ({interval}).")
    return lines + cautions(league)


def cautions(league: LeagueTables) -> list[str]:
    """Say why the standings may mislead. They go wherever the standings go."""
    lines = []
    if stalls := unfinished_warning(league):
        lines.append(stalls)
    if not league._met_same_rivals:
        lines.append(
            "The agents met different rivals, so compare their ratings, and not their win rates or scores."
        )
    if (groups := _rating_groups(league)) is not None:
        lines.append(
            f"{', '.join(groups[0])} always finished ahead of {', '.join(groups[1])}, "
            "so the true gap may be any amount larger than the ratings show."
        )
    if forfeited := league.endings.get("forfeit"):
        lines.append(f"Forfeits ended {forfeited:,} of the games, and count in all of these figures.")
    if tangled := league._tally.approximate_games:
        lines.append(
            f"In {tangled:,} of the games a network was too tangled to search in full, "
            "so its longest path is the best one found."
        )
    return lines + league._own_cautions()


def describe_sprt(test: Mapping[str, Any], games: int) -> list[str]:
    """Find how a sequential test came out, given `League.sprt`."""
    heading = f"Sequential test of {test['elo0']:g} against {test['elo1']:g} Elo"
    if test["spoilt"]:
        forfeited = f"{test['forfeits']:,} of {games:,} games were forfeited"
        return [f"{heading}: no verdict, because {forfeited}. Mend the bot that fails, and run it again."]
    lines = [
        f"{heading}: {test['agent']} is {test['verdict'].replace('_', ' ')}. "
        f"The evidence is {test['evidence_better']:.3g} for better ({1 / test['alpha']:.3g} settles it) "
        f"and {test['evidence_not_better']:.3g} for not better ({1 / test['beta']:.3g})."
    ]
    if test["verdict"] != "undecided":
        lines.append("Stopping on a verdict biases these figures; for an estimate, fix the games.")
    return lines


def _rating_groups(league: LeagueTables) -> tuple[list[str], list[str]] | None:
    """Return the agents who met across the highest cut of the standings at which nobody below ever drew level."""
    order = [league.agents.index(row["agent"]) for row in league._standings]
    points = league._tally.ahead[order][:, order]
    for cut in range(1, len(order)):
        if not points[cut:, :cut].any():
            labels, met = np.array(league.agents, object)[order], points[:cut, cut:] > 0
            return labels[:cut][met.any(axis=1)].tolist(), labels[cut:][met.any(axis=0)].tolist()
    return None


def unfinished_warning(league: LeagueTables) -> str | None:
    """Return a warning, if many games ended by stalemate or the turn limit."""
    share = sum(league.endings.get(ending, 0) for ending in ("stalemate", "turn_limit")) / league.games
    if share <= UNFINISHED_SHARE:
        return None
    edition, trains = league.edition, league.edition.rules["trains"]
    shared = league.players >= edition.rules["doubles_from_players"]
    lengths = {
        n if shared else frozenset(route[:2]): route.length for n, route in enumerate(edition.board.routes)
    }
    fitting = int(sum(lengths.values()) / league.players / SPACES_PER_TRAIN)
    fewer = max(1, min(trains * 2 // 3, max(fitting, edition.rules["final_round_trains"] + 2)))
    longer = ", or a higher turn_limit" if "turn_limit" in league.endings else ""
    return (
        f"{share:.0%} of the games ended by stalemate or the turn limit, so the results mean little. "
        f"{trains} trains may be too many for this board; try --rule trains={fewer}{longer}"
    )


def plain(grid: Grid) -> str:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for place, header in enumerate(grid.headers):
        table.add_column(Text(printable(header)), justify="right" if place else "left")
    for row in grid.rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    text = io.StringIO()
    Console(file=text, width=_ROOMY, color_system=None, force_jupyter=False).print(table)
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())


def printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def summary(league: LeagueTables) -> str:
    grids = [standings_grid(league), breakdown_grid(league), seats_grid(league)]
    if league._usage_names:
        grids.insert(2, usage_grid(league))
    if 2 < len(league.agents) <= WIDEST_HEAD_TO_HEAD:
        grids.insert(1, head_to_head_grid(league))
    return "\n\n".join(
        [printable(headline(league)), *map(plain, grids), "\n".join(map(printable, notes(league)))]
    )
