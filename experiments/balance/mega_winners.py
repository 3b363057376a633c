"""How do the winners of four-player games of usa_mega score, when one bot has every seat?

python -m experiments.balance.mega_winners planner policy:version=2 --games 1000
"""

import argparse

import numpy as np
from scipy import stats

import ttr_sim as ttr
from ttr_sim._runner.table import play_out

SEED, PLAYERS = 2026, 4

if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("specs", nargs="+")
    parser.add_argument("--games", type=int, default=1000)
    args = parser.parse_args()
    print("| Players | Games | Score | Tickets done | Turns each |\n|---|---|---|---|---|")
    for spec in args.specs:
        # Rotating one bot round the table would repeat its games, so each has a deal of its own.
        games = ttr.Games("usa_mega", count=args.games, players=PLAYERS, seed=SEED)
        agents = [ttr.agents.make(spec) for _ in range(PLAYERS)]
        rows = []
        for number in range(args.games):
            result = play_out(game := games[number], agents, number)
            winner = result.winners[0]
            rows.append(
                (result.scores[winner], result.tickets_done[winner], game.position()["turn"] / PLAYERS)
            )
        cells = [
            f"{np.mean(column):.1f} ± {1.96 * stats.sem(column):.1f}" for column in zip(*rows, strict=True)
        ]
        print(f"| `{spec}` | {args.games:,} | {' | '.join(cells)} |", flush=True)
