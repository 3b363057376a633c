"""Do a league's 95% intervals cover the truth 95% of the time, and does its sequential test keep its word?

    python -m experiments.leagues.intervals [--leagues 2000] [--tests 4000] [--seed 0]

Games are simulated from known ratings and go through the league's own statistics. In a game, each agent
performs at its rating plus Gumbel noise, so finishing orders follow Plackett-Luce exactly. Part of that noise
belongs to the deal's seat, and part to how the deal suits the agent, so games on one deal are related.
"""

import argparse
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import log_ndtr, softmax
from scipy.stats import binomtest

from ttr_sim.league import Sprt
from ttr_sim.league._batch import Batch, outcome_dtype
from ttr_sim.league._schedule import Schedule, make_schedule
from ttr_sim.league._stats import ELO_PER_LOGIT
from ttr_sim.league._tally import Tally

POINTS_PER_LOGIT = 10_000  # so that scores hardly ever tie by chance
DEALS_PER_BATCH = 500


class World(NamedTuple):
    """Known strengths. `seat_luck` and `affinity` are shares of the noise; `ties` is a share of the games."""

    ratings: tuple[float, ...]
    players: int = 2
    seat_luck: float = 0.4
    affinity: float = 0.1
    ties: float = 0.0  # for two agents only
    gauntlet: bool = False
    tables: int | None = None

    def schedule(self) -> Schedule:
        return make_schedule(len(self.ratings), self.players, self.gauntlet, self.tables, 0)


FIELD = (150, 80, 0, -30, -60, -140)
COVERAGE = {
    "2 equal agents, 50 deals": (World((0, 0)), 50),
    "2 agents, 100 Elo apart, 200 deals": (World((50, -50)), 200),
    "2 agents, 400 Elo apart, 200 deals": (World((200, -200)), 200),
    "2 agents, 700 Elo apart, 200 deals": (World((350, -350)), 200),
    "2 agents, 1,000 Elo apart, 200 deals": (World((500, -500)), 200),
    "2 agents, 1,000 Elo apart, 1,000 deals": (World((500, -500)), 1000),
    "2 agents, 1,500 Elo apart, 50 deals": (World((750, -750)), 50),
    "2 agents, a fifth tied, 200 deals": (World((50, -50), ties=0.2), 200),
    "2 agents, deals that suit one, 200 deals": (World((50, -50), seat_luck=0, affinity=0.7), 200),
    "6 agents, 2 players, 20 deals": (World(FIELD), 20),
    "6 agents, gauntlet, 100 deals": (World(FIELD, gauntlet=True), 100),
    "6 agents, 3 players, 50 deals": (World(FIELD, 3), 50),
    "6 agents, 4 players, 5 sampled tables, 50 deals": (World(FIELD, 4, tables=5), 50),
    "6 agents, 5 players, 50 deals": (World(FIELD, 5), 50),
}
SEQUENTIAL = {
    "0 against 20 Elo": (Sprt(), {}),
    "0 against 20 Elo, deals that decide the winner": (Sprt(), {"seat_luck": 0.95, "affinity": 0}),
    "0 against 20 Elo, 4 players": (Sprt(), {"players": 4}),
    "0 against 100 Elo": (Sprt(0, 100), {}),
    "0 against 50 Elo, alpha 0.01, beta 0.1": (Sprt(0, 50, alpha=0.01, beta=0.1), {}),
}


def simulate(world: World, schedule: Schedule, first: int, deals: int, rng: np.random.Generator) -> Batch:
    start, stop = (deal * schedule.games_per_deal for deal in (first, first + deals))
    lineups = schedule.lineups(start, stop)
    deal = np.arange(stop - start) // schedule.games_per_deal
    normal = (
        np.sqrt(world.seat_luck) * rng.standard_normal((deals, world.players))[deal]
        + np.sqrt(world.affinity) * rng.standard_normal((deals, len(world.ratings)))[deal[:, None], lineups]
        + np.sqrt(1 - world.seat_luck - world.affinity) * rng.standard_normal(lineups.shape)
    )
    performance = np.array(world.ratings)[lineups] / ELO_PER_LOGIT - np.log(-log_ndtr(normal))
    outcomes = np.zeros(len(lineups), outcome_dtype(world.players))
    outcomes["points"][:, 0] = np.round(performance * POINTS_PER_LOGIT)
    tied = rng.random((len(lineups), 1)) < world.ties
    won = tied | (performance == performance.max(axis=1, keepdims=True))
    outcomes["win"] = won / won.sum(axis=1, keepdims=True)
    outcomes["forfeit"] = -1
    return Batch(start, outcomes, np.zeros((2, len(world.ratings))))


def truths(world: World, schedule: Schedule) -> Iterator[np.ndarray]:
    """Ratings, win rates, head-to-head rates and mean scores."""
    logits = np.array(world.ratings) / ELO_PER_LOGIT
    ahead = (1 - world.ties) / (1 + np.exp(logits - logits[:, None])) + world.ties / 2
    gaps = ELO_PER_LOGIT * np.log(ahead[:, 0] / ahead[0])
    yield gaps - gaps.mean()
    chances = (1 - world.ties) * softmax(logits[schedule.members], axis=1) + world.ties / world.players
    yield np.bincount(schedule.members.ravel(), chances.ravel()) / np.bincount(schedule.members.ravel())
    yield ahead
    yield (logits + np.euler_gamma) * POINTS_PER_LOGIT


def coverage(world: World, deals: int, leagues: int, rng: np.random.Generator) -> np.ndarray:
    """The share of intervals that held the truth, for each kind that `truths` gives."""
    schedule = world.schedule()
    true_values, covered = list(truths(world, schedule)), np.zeros(4)
    for _ in range(leagues):
        tally = Tally(schedule)
        tally.add(simulate(world, schedule, 0, deals, rng))
        estimates = (tally.ratings(), tally.win_rates(), tally.head_to_head(), tally.mean_scores())
        for kind, (estimate, truth) in enumerate(zip(estimates, true_values, strict=True)):
            covered[kind] += ((estimate.low <= truth) & (truth <= estimate.high))[
                ~np.isnan(estimate.value)
            ].mean()
    return covered / leagues


def verdicts(world: World, sprt: Sprt, tests: int, rng: np.random.Generator) -> tuple[int, float]:
    """How many tests said "better", and the mean number of games."""
    schedule, better, games = world.schedule(), 0, 0
    for _ in range(tests):
        tally = Tally(schedule, sprt)
        while not tally.settled:
            tally.add(simulate(world, schedule, tally.deals, DEALS_PER_BATCH, rng))
        better += tally.test.verdict == "better"
        games += tally.games
    return better, games / tests


def _rate(count: int, total: int) -> str:
    low, high = binomtest(count, total).proportion_ci(method="wilson")
    return f"{count / total:.1%} ({low:.1%} to {high:.1%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--leagues", type=int, default=2000, help="for each row of coverage")
    parser.add_argument("--tests", type=int, default=4000, help="for each error rate")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    rng = np.random.default_rng(args.seed)

    print("| League | Rating | Win rate | Head to head | Mean score |\n|---|---|---|---|---|")
    for name, (world, deals) in COVERAGE.items():
        shares = coverage(world, deals, args.leagues, rng)
        print(f"| {name} | {' | '.join(f'{share:.1%}' for share in shares)} |", flush=True)

    print('\n| Test | Wrongly "better" | Wrongly "not_better" | Mean games |\n|---|---|---|---|')
    for name, (sprt, features) in SEQUENTIAL.items():
        rivals = (0,) * (features.get("players", 2) - 1)
        (false_yes, games0), (true_yes, games1) = (
            verdicts(World((elo, *rivals), **features), sprt, args.tests, rng)
            for elo in (sprt.elo0, sprt.elo1)
        )
        rates = f"{_rate(false_yes, args.tests)} | {_rate(args.tests - true_yes, args.tests)}"
        print(f"| {name} | {rates} | {(games0 + games1) / 2:,.0f} |", flush=True)


if __name__ == "__main__":
    main()
