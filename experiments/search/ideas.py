"""What each of the search's ideas is worth, and how its strength grows with its budget.

    python -m experiments.search.ideas ideas
    python -m experiments.search.ideas shape
    python -m experiments.search.ideas budget --plot docs/images/search-budget.png

Every variant plays the same deals from both seats, of the USA by default. A figure is a mean score margin with
its 95% interval over deals. These seeds serve for tuning; strength.py uses others.

Depth and width matter only at a large budget, where whole games are too dear and too noisy to show them. So
`shape` hands each variant the same games late on, after a small search has played the rest.
"""

import argparse
import dataclasses
from concurrent.futures import Executor, ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure

import ttr_sim as ttr
from experiments.bots.strength import half_width
from ttr_sim.agents import make
from ttr_sim.agents._search.agent import DEFAULT_ROLLOUTS, Mcts

FIRST_SEED = 1_000_000
OPENER = "mcts:rollouts=25"
# What is changed, and the rival against whom it could matter.
IDEAS = {
    "the same prior for every move": ({"priors": False}, "planner"),
    "a world of its own for each rollout": ({"shared_worlds": False}, "planner"),
    "equal rollouts, no halving": ({"halving": False}, "planner"),
    "rivals' tickets dealt uniformly": ({"infer_tickets": False}, "planner"),
    "no estimate of what a claim blocks": ({"damage_worlds": 0}, "planner"),
    "every rival taken for a planner": ({"infer_styles": False}, "hoarder"),
}
SHAPES = [{"depth": 1}, {"depth": 3}, {"width": 4}, {"width": 8}, {"width": 32}]


class Match(NamedTuple):
    rollouts: int
    changes: dict[str, Any]
    rival: str = "planner"


def seated(search: Any, rival: str, seat: int) -> list[Any]:
    return [search, make(rival)][:: -1 if seat else 1]


def begun(edition: str, trains: int | None, number: int) -> ttr.Game:
    """A game's deal, or the game once a seat has so few trains left. The search has the seat `number % 2`."""
    game, rng = ttr.Game(edition, seed=FIRST_SEED + number // 2), np.random.default_rng(number)
    agents = seated(make(OPENER), "planner", number % 2)
    while trains is not None and game._states["trains"][0, :2].min() > trains and not game.over:
        game.step(agents[game.seat].act(game.view(game.seat), rng))
    return game


def margin(match: Match, number: int, game: ttr.Game) -> int:
    search, seat = Mcts(match.rollouts), number % 2
    search._settings = dataclasses.replace(search._settings, **match.changes)
    scores = game.play_out(seated(search, match.rival, seat), seed=number).scores
    return scores[seat] - scores[1 - seat]


def starts(pool: Executor, games: int, edition: str = "usa", trains: int | None = None) -> list[ttr.Game]:
    return list(pool.map(partial(begun, edition, trains), range(games + games % 2), chunksize=10))


def margins(pool: Executor, match: Match, games: list[ttr.Game]) -> np.ndarray:
    """The search's mean margin on each deal."""
    found = pool.map(partial(margin, match), range(len(games)), games, chunksize=2)
    return np.reshape(list(found), (-1, 2)).mean(axis=1)


def show(label: str, values: np.ndarray) -> None:
    print(f"{label:<56}{values.mean():+6.1f} ± {half_width(values):.1f}", flush=True)


def ideas(pool: Executor, args: argparse.Namespace) -> None:
    games, usual = starts(pool, args.games, args.edition), {}
    for name, (changes, rival) in IDEAS.items():
        if args.only and changes.keys().isdisjoint(args.only):
            continue
        if rival not in usual:
            usual[rival] = margins(pool, Match(args.rollouts, {}, rival), games)
            show(f"margin over {rival}, with every idea", usual[rival])
        show(
            f"  change with {name}", margins(pool, Match(args.rollouts, changes, rival), games) - usual[rival]
        )


def shape(pool: Executor, args: argparse.Namespace) -> None:
    games = starts(pool, args.games, trains=args.trains)
    usual = margins(pool, Match(args.rollouts, {}), games)
    show("margin over planner, with the default shape", usual)
    for changes in SHAPES:
        show(f"  change with {changes}", margins(pool, Match(args.rollouts, changes), games) - usual)


def budget(pool: Executor, args: argparse.Namespace) -> None:
    games, results = starts(pool, args.games), {}
    for rollouts in args.budgets:
        previous = list(results.values())[-1:]
        results[rollouts] = margins(pool, Match(rollouts, {}), games)
        show(f"margin over planner, {rollouts:,} rollouts", results[rollouts])
        if previous:
            show("  gain over the budget before", results[rollouts] - previous[0])
    if args.plot:
        plot(results, args.plot)


def plot(results: dict[int, np.ndarray], path: Path) -> None:
    figure = Figure(figsize=(6, 3.4), layout="constrained")
    axes = figure.subplots()
    means, errors = [each.mean() for each in results.values()], list(map(half_width, results.values()))
    axes.errorbar(list(results), means, errors, marker="o", capsize=4)
    axes.axhline(0, color="gray", linewidth=0.8)
    axes.set(xscale="log", xlabel="rollouts a turn", ylabel="mean margin, 95% interval")
    axes.set(title="mcts against planner, USA, two players")
    axes.set_xticks(list(results), [f"{rollouts:,}" for rollouts in results])
    axes.spines[["top", "right"]].set_visible(False)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=130)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    studies, flags = parser.add_subparsers(required=True), {}
    for study, games in ((ideas, 1200), (shape, 4000), (budget, 800)):
        flags[study] = studies.add_parser(study.__name__)
        flags[study].set_defaults(study=study)
        flags[study].add_argument("--games", type=int, default=games, help="for each variant")
        flags[study].add_argument("--workers", type=int)
    flags[ideas].add_argument("--rollouts", type=int, default=80)
    flags[ideas].add_argument("--edition", default="usa")
    settings = [setting for changes, _ in IDEAS.values() for setting in changes]
    flags[ideas].add_argument("--only", nargs="+", choices=settings, help="change just these settings")
    flags[shape].add_argument("--rollouts", type=int, default=DEFAULT_ROLLOUTS)
    flags[shape].add_argument(
        "--trains", type=int, default=12, help="left to a seat when the variants take over"
    )
    flags[budget].add_argument("--budgets", type=int, nargs="+", default=[8, 80, 800])
    flags[budget].add_argument("--plot", type=Path, metavar="FILE")
    args = parser.parse_args()
    with ProcessPoolExecutor(args.workers) as pool:
        args.study(pool, args)


if __name__ == "__main__":
    main()
