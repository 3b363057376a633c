"""The built-in bots' win rates, on seeds that nothing was tuned on.

python -m experiments.bots.strength planner     # a minute
python -m experiments.bots.strength mcts        # about 90 minutes of one core
python -m experiments.bots.strength policy --path runs/hold-out/best.npz    # other weights than the shipped ones
python -m experiments.bots.strength champion --rows 0 --games 100
"""

import argparse
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

import ttr_sim as ttr
from ttr_sim import league
from ttr_sim._editions.rules import EDITIONS
from ttr_sim._generated import FAMILIES

SEED = 2026
FROZEN = "policy:version=2"
# Each family's seeds, with their numbers of cities. Training draws its seeds below 2**63.
UNSEEN_BOARDS = {2**63 + 1000 + board: 14 + 2 * board for board in range(20)}


class Match(NamedTuple):
    edition: str  # or a family of generated boards
    bot: str
    rivals: list[str]
    games: int


OTHER_EDITIONS = ("europe", "nordic", "first_journey")
EXPANSIONS = EDITIONS[EDITIONS.index("usa_1910") :]
DECKS = 6  # the first of them, which are other ticket decks for the USA and Europe
UNFITTED = "small"  # the prior of mcts has seen no position from this board, nor from any expansion
MATCHES = {
    "planner": [
        *[
            Match(name, "planner", [rival], 10_000)
            for name in ("usa", *OTHER_EDITIONS)
            for rival in ("hoarder", "greedy")
        ],
        *[Match("usa", "planner", ["hoarder"] * count, 10_000) for count in (2, 3, 4)],
        *[Match(name, "planner", ["hoarder"], 4000) for name in EXPANSIONS],
    ],
    "mcts": [
        Match("usa", "mcts", ["planner"], 400),
        Match("usa", "mcts", ["hoarder"], 400),
        Match("usa", "mcts", ["hoarder"] * 3, 400),
        *[Match(name, "mcts", ["planner"], 400) for name in (*OTHER_EDITIONS, UNFITTED)],
        Match("usa", "mcts:rollouts=2400", ["hoarder"], 200),
        *[Match(name, "mcts:rollouts=80", ["planner"], 100) for name in EXPANSIONS[:DECKS]],
        *[Match(name, "mcts", ["planner"], 100) for name in ("india", "new_york", "london")],
        Match("switzerland", "mcts", ["planner"], 60),
    ],
    "policy": [
        *[Match(name, "policy", ["planner"], 1000) for name in (*EDITIONS, *FAMILIES)],
        *[Match(name, "policy", ["planner"] * 3, 1000) for name in ("usa", "usa_mega")],
    ],
    "versions": [
        *[Match(name, "policy", [FROZEN], 4000) for name in ("usa", "europe", "usa_mega")],
        *[Match(name, "policy", [FROZEN], 2000) for name in FAMILIES],
        Match("usa_mega", "policy", [FROZEN] * 3, 2000),
        *[Match("usa", bot, [rival], 4000) for rival in ("planner", "hoarder") for bot in ("policy", FROZEN)],
    ],
    "champion": [
        Match("usa", "champion", [FROZEN], 300),
        *[Match("usa", f"champion:rollouts={each}", [FROZEN], 300) for each in (220, 22)],
        *[Match(name, "champion:rollouts=22", [FROZEN], 120) for name in ("europe", "lattice")],
    ],
}


def half_width(values: ArrayLike) -> float:
    """Of Student's 95% interval for the mean of independent values."""
    return stats.t.ppf(0.975, np.size(values) - 1) * stats.sem(values)


def leagues_of(match: Match, path: str | None, workers: int | None) -> list[league.League]:
    """A family's games are spread over its unseen boards."""
    spec = match.bot if path is None else f"{match.bot}{',' if ':' in match.bot else ':'}path={path}"
    agents = {"bot": spec} | {f"rival {place}": rival for place, rival in enumerate(match.rivals)}
    editions = (
        [
            ttr.random_edition(seed, cities, family=match.edition, house_rules=True)
            for seed, cities in UNSEEN_BOARDS.items()
        ]
        if match.edition in FAMILIES
        else [ttr.edition(match.edition)]
    )
    options = {
        "players": len(agents),
        "games": -(-match.games // len(editions)),
        "seed": SEED,
        "progress": False,
    }
    return [league.run(agents, edition=edition, workers=workers, **options) for edition in editions]


def report(match: Match, path: str | None, workers: int | None) -> str:
    leagues = leagues_of(match, path, workers)
    rows = pd.concat([played.rows.assign(board=number) for number, played in enumerate(leagues)])
    scores = rows.pivot_table(index=["board", "game"], columns="agent", values="score", observed=True)
    own = rows[rows["agent"] == "bot"].set_index(["board", "game"])
    margins = scores["bot"] - scores.drop(columns="bot").max(axis=1)
    error = half_width(margins.groupby(own["deal"] if len(leagues) == 1 else "board").mean())
    if len(leagues) == 1:
        low, high = leagues[0].standings.set_index("agent").loc["bot", ["win_rate_low", "win_rate_high"]]
    else:  # over boards, which differ more than deals do
        by_board = own.groupby("board")["win"].mean()
        low, high = stats.t.interval(0.95, len(by_board) - 1, by_board.mean(), by_board.sem())
    return (
        f"| {match.edition} | `{match.bot}` | {len(match.rivals)} `{match.rivals[0]}` | {len(own):,} "
        f"| {own['win'].mean():.1%} ({low:.1%} to {high:.1%}) | {margins.mean():+.1f} ± {error:.1f} |"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("bot", choices=MATCHES)
    parser.add_argument("--rows", type=int, nargs="+", help="just these rows, counted from 0")
    parser.add_argument("--games", type=int, help="in place of each row's own number")
    parser.add_argument("--path", help="a checkpoint for policy or champion")
    parser.add_argument("--workers", type=int)
    args = parser.parse_args()
    print("| Edition | Bot | Against | Games | Wins (95%) | Margin |\n|---|---|---|---|---|---|")
    for number in args.rows or range(len(MATCHES[args.bot])):
        match = MATCHES[args.bot][number]
        print(report(match._replace(games=args.games or match.games), args.path, args.workers), flush=True)
