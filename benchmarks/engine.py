"""How many scored two-player games a second does one core play, through the tournament command?

    python benchmarks/engine.py [--yardstick PROGRAM_OR_C_SOURCE USA_BOARD_FOLDER] [--rounds 3]

A rate is the games over the command's whole wall time, start-up included and compiling not. Each round measures
everything once, and the table has the medians. The references are OpenSpiel's `hearts`, played at random from
Python, and if it is given, the yardstick: a C program that plays random USA games and does nothing else.
"""

import argparse
import json
import random
import statistics
import subprocess
import sys
import time
from collections import defaultdict

import numpy as np
from rich.console import Console
from rich.table import Table
from yardstick import built, yardstick_rates

import ttr_sim as ttr

# Edition, bot and games: several seconds each.
LEAGUES = [
    ("usa", "random", 500_000),
    ("usa", "planner", 100_000),
    ("europe", "random", 300_000),
    ("nordic", "random", 300_000),
    ("first_journey", "random", 600_000),
    ("usa", "policy", 10_000),
    ("usa", "policy:version=2", 10_000),
    *[(name, "random", 200_000) for name in ("usa_mega", "europe_mega", "india", "switzerland")],
    *[(name, "random", 600_000) for name in ("new_york", "london")],
]


def league_rate(edition: str, bot: str, games: int) -> float:
    flags = ["--edition", edition, "--agents", bot, bot, "--games", str(games), "--workers", "1", "--json"]
    began = time.perf_counter()
    played = json.loads(subprocess.check_output([sys.executable, "-m", "ttr_sim.tournament", *flags]))
    return played["games"] / (time.perf_counter() - began)


def decisions_a_game(edition: str, bot: str) -> float:
    played = ttr.league.run([bot, bot], edition=edition, games=3000, keep_moves=True, progress=False)
    return float(np.mean([len(played.moves(game)) for game in range(played.games)]))


def hearts_rates(seconds: float = 2.0) -> tuple[float, float]:
    """Games and decisions a second. Dealing takes time, but is no decision."""
    import pyspiel

    game, rng, games, decisions = pyspiel.load_game("hearts"), random.Random(0), 0, 0
    began = time.perf_counter()
    while (elapsed := time.perf_counter() - began) < seconds:
        state, games = game.new_initial_state(), games + 1
        while not state.is_terminal():
            decisions += not state.is_chance_node()
            state.apply_action(rng.choice(state.legal_actions()))
    return games / elapsed, decisions / elapsed


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--yardstick", nargs=2, metavar=("PROGRAM", "BOARD"))
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    lengths = {(edition, bot): decisions_a_game(edition, bot) for edition, bot, _ in LEAGUES}
    league_rate("usa", "planner", 2)  # compiles
    rates = defaultdict(list)
    for _ in range(args.rounds):
        if args.yardstick:
            with built(args.yardstick[0]) as program:
                rates["yardstick"].append(yardstick_rates(program, args.yardstick[1], 300_000))
        for edition, bot, games in LEAGUES:
            rate = league_rate(edition, bot, games)
            rates[f"{edition}, {bot}"].append((rate, rate * lengths[edition, bot]))
        rates["OpenSpiel hearts"].append(hearts_rates())
    medians = {
        name: [statistics.median(column) for column in zip(*rows, strict=True)]
        for name, rows in rates.items()
    }
    table = Table("", "games/s", "decisions/s", "games, to yardstick", "decisions, to usa random")
    for name, (games, decisions) in medians.items():
        ratio = f"{games / medians['yardstick'][0]:.3f}" if args.yardstick and name.startswith("usa,") else ""
        table.add_row(
            name, f"{games:,.0f}", f"{decisions:,.0f}", ratio, f"{decisions / medians['usa, random'][1]:.2f}"
        )
    Console().print(table)


if __name__ == "__main__":
    main()
