"""Do the estimates come true when `policy` plays itself?

    python -m experiments.search.calibration [--positions 300] [--rollouts 480]    # it redraws calibration.png

It adds up the two seats' margins from `evaluate` at each stage. Then it asks `advise` about one random turn of each
game, plays the move that it puts first, and has `policy` play on from the true position.
"""

import argparse
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from scipy import stats

import ttr_sim as ttr

SEED = 2026
TABLES = [(edition, players) for players in (2, 4) for edition in ("usa", "europe", "india")]
PICTURE = Path(__file__).parents[2] / "docs/images/calibration.png"
POLICY = ttr.agents.make("policy")


def summed_margins(edition: str, count: int = 1000) -> pd.Series:
    """Add each estimate to the rival's latest, at the start of a turn, and average by fifths of the game."""
    games = ttr.Games(edition, count=count, seed=SEED)
    latest, turns, seats, step = np.full((count, 2), np.nan), [], np.full(count, -1), 0
    while not games.over.all():
        probabilities, margins = POLICY.evaluate(games)
        rows = np.flatnonzero((games.seat != seats) & ~games.over)
        seats = games.seat
        latest[rows, seats[rows]] = margins[rows]
        turns.append(
            pd.DataFrame({"game": rows, "step": (step := step + 1), "sum": latest[rows].sum(axis=1)})
        )
        games.step(probabilities.argmax(axis=1))
    table = pd.concat(turns)
    fifths = np.ceil(5 * table["step"] / table.groupby("game")["step"].transform("max")).astype(int)
    return table.groupby(fifths.to_numpy())["sum"].mean()


def stated_and_won(edition: str, players: int, seed: int, rollouts: int) -> tuple[float, float]:
    game, rng, turns = ttr.Game(edition, players, seed), np.random.default_rng(seed), []
    while not game.over:
        view = game.view(game.seat)
        turns += [game.copy()] * (view.phase == "turn")
        game.step(POLICY.act(view, rng))
    game = turns[int(len(turns) * rng.random() ** 0.5)]  # more often late, where chances are far from even
    seat, move = game.seat, ttr.agents.advise(game, rollouts=rollouts, seed=seed).moves[0]
    game.step(move.action)
    winners = game.play_out([POLICY] * players).winners
    return move.win_chance, (seat in winners) / len(winners)


def by_fifths(outcomes: pd.DataFrame) -> pd.DataFrame:
    fifths = outcomes.groupby(np.minimum(outcomes["stated"] * 5, 4).astype(int))
    table = fifths.mean().assign(positions=fifths.size())
    wins = zip((table["won"] * table["positions"]).round().astype(int), table["positions"], strict=True)
    table[["low", "high"]] = [stats.binomtest(*each).proportion_ci(method="wilson") for each in wins]
    table["beyond_error"] = np.maximum(table["stated"] - table["high"], table["low"] - table["stated"]).clip(
        lower=0
    )
    return table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--positions", type=int, default=300, help="for each edition and number of players")
    parser.add_argument("--rollouts", type=int, default=480)
    args = parser.parse_args()
    print(
        pd.DataFrame({edition: summed_margins(edition) for edition in ("usa", "europe", "india")}).T.round(1)
    )
    figure = Figure(figsize=(9, 4.4), layout="constrained")
    panels = dict(zip((2, 4), figure.subplots(1, 2, sharey=True), strict=True))
    for edition, players in TABLES:
        asked = [(edition, players, SEED + number, args.rollouts) for number in range(args.positions)]
        with ThreadPoolExecutor(2) as threads:
            outcomes = pd.DataFrame(
                threads.map(lambda each: stated_and_won(*each), asked), columns=["stated", "won"]
            )
        table = by_fifths(outcomes)
        print(
            f"{edition}, {players} players: {outcomes.mean().round(3).to_dict()}\n{table.round(2)}",
            flush=True,
        )
        errors = np.abs([table["won"] - table["low"], table["high"] - table["won"]])
        panels[players].errorbar(table["stated"], table["won"], errors, marker="o", capsize=2, label=edition)
    for players, axes in panels.items():
        axes.plot([0, 1], [0, 1], color="gray", linestyle=":", zorder=0)
        axes.set(title=f"{players} players", xlabel="stated chance of winning", aspect="equal")
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    panels[2].set_ylabel("games won, with 95% intervals")
    panels[2].legend()
    figure.savefig(PICTURE, dpi=100)


if __name__ == "__main__":
    main()
