"""One ladder of every built-in bot, on the USA with two players.

python -m experiments.bots.ladder    # ten minutes of one core

The kernels all meet each other. The searches are slow, so `mcts` meets only `policy`, and `champion` only `mcts`.
"""

import argparse

from ttr_sim import league

SEED = 2026
KERNELS = ["random", "greedy", "hoarder", "planner", "policy"]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--games", type=int, default=100, help="for each match of a search")
    parser.add_argument("--workers", type=int)
    args = parser.parse_args()
    parts = [(KERNELS, 2000), (["champion", "mcts"], args.games), (["policy", "mcts"], args.games)]
    played = []
    for bots, games in parts:
        played.append(league.run(bots, games=games, seed=SEED, workers=args.workers, progress=False))
        columns = ["agent", "win_rate", "win_rate_low", "win_rate_high", "mean_score", "seconds_per_move"]
        print(played[-1].standings[columns].to_string(index=False), flush=True)
    ladder = league.combine(played).standings
    print(ladder[["agent", "rating", "rating_low", "rating_high", "seconds_per_move"]].to_string(index=False))
