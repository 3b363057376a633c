"""The built-in bots' win rates, on seeds that nothing was tuned on.

python experiments/strength.py planner    # half a minute
python experiments/strength.py mcts       # about 75 minutes of one core
"""

import argparse
from typing import NamedTuple

from ttr_sim import league

SEED = 2026


class Match(NamedTuple):
    edition: str
    bot: str
    rivals: list[str]
    games: int


OTHER_EDITIONS = ("europe", "nordic", "first_journey")
UNFITTED = "small"  # the search's prior has seen no position from this board
MATCHES = {
    "planner": [
        *[
            Match(name, "planner", [rival], 10_000)
            for name in ("usa", *OTHER_EDITIONS)
            for rival in ("hoarder", "greedy")
        ],
        *[Match("usa", "planner", ["hoarder"] * count, 10_000) for count in (2, 3, 4)],
    ],
    "mcts": [
        Match("usa", "mcts", ["planner"], 400),
        Match("usa", "mcts", ["hoarder"], 400),
        Match("usa", "mcts", ["hoarder"] * 3, 400),
        Match("usa", "mcts", ["policy"], 200),
        *[Match(name, "mcts", ["planner"], 400) for name in (*OTHER_EDITIONS, UNFITTED)],
        Match("usa", "mcts:rollouts=2400", ["hoarder"], 200),
    ],
}


def report(match: Match, workers: int | None) -> str:
    agents = [match.bot, *match.rivals]
    options = {"edition": match.edition, "players": len(agents), "games": match.games, "seed": SEED}
    played = league.run(agents, **options, workers=workers, progress=False)
    row = played.standings.set_index("agent").loc[match.bot]
    scores = played.rows.pivot_table(index="game", columns="agent", values="score", observed=True)
    margin = (scores[match.bot] - scores.drop(columns=match.bot).max(axis=1)).mean()
    return (
        f"| {match.edition} | `{match.bot}` | {len(match.rivals)} `{match.rivals[0]}` | {row.games:,.0f} "
        f"| {row.win_rate:.1%} ({row.win_rate_low:.1%} to {row.win_rate_high:.1%}) | {margin:+.1f} |"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("bot", choices=MATCHES)
    parser.add_argument("--rows", type=int, nargs="+", help="just these rows, counted from 0")
    parser.add_argument("--workers", type=int)
    args = parser.parse_args()
    print("| Edition | Bot | Against | Games | Wins (95%) | Margin |\n|---|---|---|---|---|---|")
    for number in args.rows or range(len(MATCHES[args.bot])):
        print(report(MATCHES[args.bot][number], args.workers), flush=True)
