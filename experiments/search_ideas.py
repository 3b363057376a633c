"""What each of the search's ideas is worth, and how its strength grows with its budget.

    python experiments/search_ideas.py ideas
    python experiments/search_ideas.py budget --plot docs/images/search-budget.png

Every variant plays the same deals from both seats. A figure is a mean score margin with its 95% interval over
deals. These seeds serve for tuning; strength.py uses others.
"""

import argparse
import dataclasses
from functools import partial

import pandas as pd
from matplotlib.figure import Figure
from scipy import stats

from ttr_sim import league
from ttr_sim.agents._mcts.agent import Mcts

SEED = 1_000_000
# What is changed, and the rival against whom it could matter.
IDEAS = {
    "a world of its own for each rollout": ({"shared_worlds": False}, "planner"),
    "equal rollouts, no halving": ({"halving": False}, "planner"),
    "no loyalty to the planner's move": ({"loyalty": 0.0}, "planner"),
    "rivals' tickets dealt uniformly": ({"infer_tickets": False}, "planner"),
    "no blocking candidates": ({"blocking": False}, "planner"),
    "width 4": ({"width": 4}, "planner"),
    "depth 1": ({"depth": 1}, "planner"),
    "depth 3": ({"depth": 3}, "planner"),
    "every rival taken for a planner": ({"infer_styles": False}, "hoarder"),
}


def variant(rollouts: int, changes: dict) -> Mcts:
    bot = Mcts(rollouts)
    bot._settings = dataclasses.replace(bot._settings, **changes)
    return bot


def margins(args: argparse.Namespace, rollouts: int, changes: dict, rival: str, games: int) -> pd.Series:
    """The search's mean margin on each deal."""
    agents = {"search": partial(variant, rollouts, changes), "rival": rival}
    rows = league.run(agents, games=games, seed=SEED, workers=args.workers, progress=False).rows
    scores = rows.pivot_table(index="deal", columns="agent", values="score", observed=True)
    return scores["search"] - scores["rival"]


def half_width(values: pd.Series) -> float:
    return stats.t.ppf(0.975, len(values) - 1) * stats.sem(values)


def show(label: str, values: pd.Series) -> None:
    print(f"{label:<52}{values.mean():+6.1f} ± {half_width(values):.1f}", flush=True)


def ideas(args: argparse.Namespace) -> None:
    usual = {}
    for name, (changes, rival) in IDEAS.items():
        if args.only and not any(key in changes for key in args.only):
            continue
        if rival not in usual:
            usual[rival] = margins(args, args.rollouts, {}, rival, args.games)
            show(f"margin over {rival}, with every idea", usual[rival])
        show(f"  change with {name}", margins(args, args.rollouts, changes, rival, args.games) - usual[rival])


def budget(args: argparse.Namespace) -> None:
    results = {}
    for rollouts in args.budgets:
        games = max(args.games // 10, min(args.games, args.games * 250 // rollouts))  # dear games, fewer
        results[rollouts] = margins(args, rollouts, {}, "planner", games)
        show(f"margin over planner, {rollouts:,} rollouts, {games} games", results[rollouts])
    if args.plot:
        figure = Figure(figsize=(6, 3.4), layout="constrained")
        axes = figure.subplots()
        means, errors = [each.mean() for each in results.values()], list(map(half_width, results.values()))
        axes.errorbar(list(results), means, errors, marker="o", capsize=4)
        axes.axhline(0, color="gray", linewidth=0.8)
        axes.set(xscale="log", xlabel="rollouts a turn", ylabel="mean margin, 95% interval")
        axes.set(title="mcts against planner, USA, two players")
        axes.set_xticks(list(results), [f"{rollouts:,}" for rollouts in results])
        axes.spines[["top", "right"]].set_visible(False)
        figure.savefig(args.plot, dpi=130)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("study", choices=["ideas", "budget"])
    parser.add_argument("--games", type=int, default=400)
    parser.add_argument("--rollouts", type=int, default=100, help="for the ideas")
    parser.add_argument(
        "--only", nargs="+", metavar="SETTING", help="just the ideas that change these settings"
    )
    parser.add_argument("--budgets", type=int, nargs="+", default=[8, 80, 800])
    parser.add_argument("--plot", metavar="FILE")
    parser.add_argument("--workers", type=int)
    arguments = parser.parse_args()
    (ideas if arguments.study == "ideas" else budget)(arguments)
