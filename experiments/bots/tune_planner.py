"""Tune the planner's weights by self-play, with CMA-ES, and write them into the package.

    python -m experiments.bots.tune_planner india switzerland new_york london

Each edition stands for its kind of game, and for its mechanisms. The sets for usa, europe, nordic and first_journey
were made in the same way, and are frozen.

A candidate plays shared deals, mostly against the current mean of the search and partly against hoarders, so that it
does not just learn to beat itself. The search starts from the shipped weights. Its seeds start at 1,000,000, clear
of those that measure strength.
"""

import argparse
import json

import cma
import numpy as np
from rich.progress import track

import ttr_sim as ttr
from ttr_sim._core.chance import deal_seed
from ttr_sim._core.deal import deal
from ttr_sim._core.layout import SCORE, STATE, RulesArray, Scores
from ttr_sim._core.scoring import score_game
from ttr_sim._jit.decorators import entry
from ttr_sim._jit.records import Ints, local
from ttr_sim._runner.playing import play_on, take_seats
from ttr_sim.agents import make
from ttr_sim.agents._compiled import bots_at, seat_records
from ttr_sim.agents._planner.records import COMMON_WEIGHTS, MECHANISM_WEIGHTS
from ttr_sim.agents._planner.weights import (
    WEIGHTS_FILE,
    heeded_mechanisms,
    kind_of_game,
    prepare_planner,
    shipped_weights,
)
from ttr_sim.agents._registry import bot_addresses
from ttr_sim.agents._seat import Seats

FIRST_SEED = 1_000_000
POPULATION = 32
# Limits that keep each of the planner's habits alive where its tuning rivals would let it lapse: they never block,
# for one, and a kind of game that has no tunnels or trades says nothing about those.
FLOORS = {"claim_detour": 0.05, "claim_contested": 0.1, "pick_needed": 1.01, "pick_per_missing": 0.0}
FLOORS |= {"pay_bare_tunnel": 0.1, "pay_traded": 0.2}
CEILINGS = {"more_spare_trains": 20.0, "more_rival_trains": 22.0}
# The rivals at each kind of table, and its share of the games.
TABLES = [(["planner"], 0.5), (["hoarder"], 0.3), (["planner", "hoarder", "planner"], 0.2)]
# Where the hoarder is hard to beat, self-play alone leaves the planner too slow for it.
OWN_TABLES = {"switzerland": [(["planner"], 0.25), (["hoarder"], 0.65), (["planner", "hoarder"], 0.1)]}


@entry
def play_deals(rules: RulesArray, seats: Seats, bots: Ints, seed: int, scores: Scores) -> None:
    game = local(STATE)
    for number in range(len(scores)):
        deal(game, rules[0], len(seats), deal_seed(seed, number))
        take_seats(game, seats, seed)
        play_on(game, rules[0], seats, bots)
        score_game(game, rules[0], scores[number])


def fitness(edition: ttr.Edition, candidate: dict, incumbent: dict, games: int, seed: int) -> float:
    """A smoothed win rate: a near miss counts for something, which is far less noisy than win or loss."""
    total, close = 0.0, 1.5 if edition.rules["ticket_target"] else 25.0
    for rivals, share in OWN_TABLES.get(edition.name, TABLES):
        names = ["planner", *rivals][: edition.rules["max_players"]]
        seats = seat_records([make(name) for name in names], edition)
        for seat, name in enumerate(names):
            if name == "planner":
                prepare_planner(seats["planner"][seat], edition, incumbent if seat else candidate)
        for seat in range(len(names)):
            scores = np.empty(max(1, round(games * share / len(names))), SCORE)
            bots = bot_addresses(bots_at(seats))
            play_deals(edition._tables, np.roll(seats, seat), bots, seed * len(names) + seat, scores)
            points = scores["scores"][:, : len(names)]
            margin = points[:, seat] - np.delete(points, seat, axis=1).max(axis=1)
            total += share / len(names) * np.mean(1 + np.tanh(margin / close)) / 2
    return total


def groups_of(edition: ttr.Edition) -> dict[str, tuple[str, ...]]:
    """The sets of weights that an edition uses."""
    mechanisms = {name: MECHANISM_WEIGHTS[name] for name in heeded_mechanisms(edition)}
    return {kind_of_game(edition): COMMON_WEIGHTS, **mechanisms}


def tune(edition: ttr.Edition, generations: int, games: int, spread: float, seed: int) -> dict[str, float]:
    names = [name for group in groups_of(edition).values() for name in group]
    floors = [FLOORS.get(name, -np.inf if name in COMMON_WEIGHTS else 0.0) for name in names]
    ceilings = [CEILINGS.get(name, np.inf) for name in names]
    start = np.clip([shipped_weights(edition)[name] for name in names], floors, ceilings)
    steps = np.abs(start) + 0.5

    def weights(point: np.ndarray) -> dict[str, float]:
        values = np.clip(start + steps * point, floors, ceilings)
        return shipped_weights(edition) | dict(zip(names, values.round(3).tolist(), strict=True))

    options = {"popsize": POPULATION, "CMA_diagonal": True, "seed": seed + 1, "verbose": -9}
    search = cma.CMAEvolutionStrategy(np.zeros(len(start)), spread, options)
    means = []
    for generation in track(range(generations), edition.name):
        points, incumbent, deals = search.ask(), weights(search.mean), FIRST_SEED + seed * 1000 + generation
        search.tell(points, [-fitness(edition, weights(point), incumbent, games, deals) for point in points])
        means.append(search.mean.copy())
    tuned = weights(np.mean(means[-1 - generations // 5 :], axis=0))
    before, after = (
        fitness(edition, w, weights(0 * start), 10_000, FIRST_SEED - 1) for w in (weights(0 * start), tuned)
    )
    print(f"{edition.name}: fitness against the starting weights went from {before:.3f} to {after:.3f}")
    return tuned


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("editions", nargs="+")
    parser.add_argument("--generations", type=int, default=60)
    parser.add_argument("--games", type=int, default=240, help="for each candidate")
    parser.add_argument("--spread", type=float, default=0.2, help="the first steps, relative to each weight")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    for edition in map(ttr.edition, args.editions):
        tuned = tune(edition, args.generations, args.games, args.spread, args.seed)
        sets = {key: {name: tuned[name] for name in names} for key, names in groups_of(edition).items()}
        stored = json.loads(WEIGHTS_FILE.read_text()) | sets
        WEIGHTS_FILE.write_text(json.dumps(stored, indent=1) + "\n")


if __name__ == "__main__":
    main()
