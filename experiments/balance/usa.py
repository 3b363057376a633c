"""The full balance report of the USA board: its time, its findings, and the figures of docs/balance.md.

    python -m experiments.balance.usa --out DIR [--workers N] [--games 4800] [--seed 0] [--images docs/images]

It makes the calls that `python -m ttr_sim.balance --second-agents policy:version=2` makes.
"""

import argparse
import time
from pathlib import Path

import pandas as pd
from matplotlib import pyplot

from ttr_sim import analysis

DPI = 80


def save_figures(report: analysis.Report, folder: Path) -> None:
    assert report.proposal is not None and report.sweep_points is not None
    figures = {
        "routes": analysis.plot_map(report.routes_given, "usa", "premium"),
        "tickets": analysis.plot(report.proposal.tickets),
        "points": analysis.plot(report.sweep_points),
    }
    figures["points"].set_ylabel("Games won by the hoarder (%)")
    for name, axes in figures.items():
        axes.figure.savefig(folder / f"balance-{name}.png", dpi=DPI)
    pyplot.close("all")


def show(report: analysis.Report) -> None:
    assert report.proposal is not None and report.sweep_points is not None
    given, seen = report.routes_given, report.observed.routes
    by_length = given.groupby("length")[["win", "lead"]].mean().join(report.observed.lengths)
    values = pd.DataFrame({"premium": given["premium"], "denied": report.routes_denied["win"]})
    measures = seen[["claimed", "win_rate"]].join(
        analysis.route_graph()[["betweenness", "tickets", "detour"]]
    )
    tables = {
        "By length": by_length.filter(regex="^(?!claims)"),
        "Correlation of route value with what can be counted": values.join(measures).corr()[[*values]],
        "Routes flagged": given.filter(like="flagged").sum(),
        "Closed to all": report.routes_closed.nsmallest(3, "score").filter(like="score"),
        "Tickets": report.proposal.tickets.drop(columns=["a", "b", "long"]),
        "Spread": report.proposal.checks,
        "Styles": report.styles.filter(like="win_rate"),
        "Points tables": report.sweep_points.filter(regex="win_rate|route_points"),
    }
    print(report)
    for title, table in tables.items():
        print(f"\n{title}\n{table.round(3).to_string()}")


def main() -> analysis.Report:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--out", required=True)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--games", type=int, default=4800)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--images", type=Path)
    args = parser.parse_args()
    wall, cpu = time.perf_counter(), time.process_time()
    report = analysis.report(
        analysis.Study("usa", games=args.games, seed=args.seed, workers=args.workers),
        second_agents="policy:version=2",
    )
    report.save(args.out)
    print(f"{time.perf_counter() - wall:.0f} s by the clock, {time.process_time() - cpu:.0f} s of CPU\n")
    show(report)
    if args.images:
        args.images.mkdir(parents=True, exist_ok=True)
        save_figures(report, args.images)
    return report


if __name__ == "__main__":
    main()
