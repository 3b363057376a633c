"""Fit the search's prior for what a move is worth, and write it into the package.

    python -m experiments.search.fit_priors    # about twenty minutes of one core

Positions come from games of a small search, with the weights as they stand. In each, up to 14 moves are played
out in the same worlds. A move's mean value is taken for its position's luck, plus a worth that is normal with the
prior's mean and spread, plus noise. The weights are those of greatest likelihood, with a ridge.
"""

import argparse
import json
import re
from concurrent.futures import ProcessPoolExecutor
from typing import Annotated, Any, NamedTuple, TypeAlias

import numpy as np
from rich.progress import track
from scipy import optimize

import ttr_sim as ttr
from ttr_sim._core import layout as core
from ttr_sim._jit.decorators import entry
from ttr_sim._jit.records import array_of, copy_record, local
from ttr_sim.agents import make
from ttr_sim.agents._beliefs.records import Beliefs
from ttr_sim.agents._search.candidates import LEAST_LOG_SPREAD, MOST_LOG_SPREAD, USUAL_LOG_SPREAD
from ttr_sim.agents._search.outlook import OUTLOOK, look_ahead
from ttr_sim.agents._search.records import (
    CIRCUMSTANCE_VALUES,
    CIRCUMSTANCES,
    MAX_WIDTH,
    TRAIT_VALUES,
    TRAITS,
    Searches,
)
from ttr_sim.agents._search.search import WEIGHTS_FILE, Searcher, Settings
from ttr_sim.agents._search.traits import find_traits

FIRST_SEED = 2_000_000
PLAYER = "mcts:rollouts=60"
STUDIED = {core.TURN: 0.3, core.SECOND_CARD: 0.1, core.PAYING: 0.15, core.OPENING: 0.5, core.KEEPING: 1.0}
LIKELIEST, OTHERS, WORLDS = 10, 4, 48
MEAN_UNIT, SPREAD_UNIT, RIDGE = 3.0, 0.5, 3.0  # the ridge holds the weights to about these units
TABLES = {
    "points": [
        *[("usa", ["planner"])] * 3,
        *[("usa", ["hoarder"]), ("usa", ["planner", "hoarder", "planner"])],
        *[("europe", ["planner"]), ("europe", ["planner"]), ("nordic", ["planner"]), ("nordic", ["planner"])],
    ],
    "race": [*[("first_journey", ["planner"])] * 3, ("first_journey", ["planner", "hoarder"])],
}

TraitRows: TypeAlias = Annotated[Any, array_of(TRAIT_VALUES)]
CircumstanceRows: TypeAlias = Annotated[Any, array_of(CIRCUMSTANCE_VALUES)]


class Case(NamedTuple):
    circumstances: np.ndarray
    traits: np.ndarray  # by move
    values: np.ndarray  # by move
    variance: float  # of each value, from noise


@entry
def list_traits(
    rules: core.RulesArray, beliefs: Beliefs, searches: Searches, traits: TraitRows, now: CircumstanceRows
) -> None:
    """The candidates' traits and circumstances in a search that has begun."""
    game, search, outlook = beliefs[0].seen, searches[0], local(OUTLOOK)
    planner = search.seats[game.seat].planner
    planner.plan.valid = False
    look_ahead(game, rules[0], planner, outlook)
    copy_record(now[0], outlook.circumstances)
    for place in range(search.count):
        find_traits(game, rules[0], search, outlook, search.candidates[place].action, traits[place])


def study(searcher: Searcher, view: ttr.View, rng: np.random.Generator) -> Case:
    searcher.begin(view, int(rng.integers(2**62)))
    candidates, record = searcher.candidates, searcher.record
    candidates["alive"][rng.permutation(np.arange(LIKELIEST, len(candidates)))[OTHERS:]] = False
    alive = candidates["alive"]
    searcher.play(WORLDS * alive.sum())
    traits, now = np.zeros(len(candidates), TRAIT_VALUES), np.zeros(1, CIRCUMSTANCE_VALUES)
    list_traits(view.edition._tables, searcher.beliefs, searcher.records, traits, now)
    noise = 1.0 + record["noise_sum"] / record["noise_count"]
    return Case(
        now["values"][0], traits["values"][alive], candidates["value"][alive] / WORLDS, noise / WORLDS
    )


def cases_of_game(table: tuple[str, list[str]], seed: int) -> list[Case]:
    edition, rivals = table
    game, rng = ttr.Game(edition, len(rivals) + 1, seed), np.random.default_rng(seed)
    agents, seat = [make(name) for name in rivals], int(rng.integers(game.players))
    agents.insert(seat, make(PLAYER))
    searcher, cases = Searcher(game.edition, Settings(width=MAX_WIDTH, depth=1), 0), []
    while not game.over:
        view = game.view(game.seat)
        chance = STUDIED.get(int(view._states["phase"][0]), 0.0)
        if game.seat == seat and len(view.legal_actions()) > 1 and rng.random() < chance:
            cases.append(study(searcher, view, rng))
        game.step(agents[game.seat].act(view, rng))
    return cases


def fit(cases: list[Case]) -> np.ndarray:
    """The weights, by part of the prior, circumstance and trait."""
    owner = np.repeat(np.arange(len(cases)), [len(case.values) for case in cases])
    traits, values = np.vstack([case.traits for case in cases]), np.hstack([case.values for case in cases])
    noise = np.array([case.variance for case in cases])[owner]
    sizes = np.sqrt((traits**2).sum(axis=0) / ((traits != 0).sum(axis=0) + 1)) + 1e-3
    traits /= sizes
    # Circumstances are measured from their means, so that the ridge pulls a trait towards one weight for all.
    circumstances = np.array([case.circumstances for case in cases])
    centring = 2 * np.eye(len(CIRCUMSTANCES))
    centring[0, 1:] = -2 * circumstances.mean(axis=0)[1:]
    centring[0, 0] = 1
    circumstances = (circumstances @ centring)[owner]
    units = np.array([MEAN_UNIT, SPREAD_UNIT])[:, None, None]

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(2, len(CIRCUMSTANCES), len(TRAITS)) * units
        mean, log_spread = (np.einsum("mc,mc->m", traits @ part.T, circumstances) for part in weights)
        bounded = np.clip(log_spread + USUAL_LOG_SPREAD, LEAST_LOG_SPREAD, MOST_LOG_SPREAD)
        spread_squared = np.exp(2 * bounded)
        precision = 1 / (spread_squared + noise)
        whole = np.bincount(owner, precision)
        errors = values - mean
        errors -= (np.bincount(owner, precision * errors) / whole)[owner]  # each position's luck
        misfit = (precision @ errors**2 - np.log(precision).sum() + np.log(whole).sum()) / 2
        by_spread = spread_squared * precision * (1 - precision * (errors**2 + 1 / whole[owner]))
        by_spread *= bounded == log_spread + USUAL_LOG_SPREAD
        slopes = np.array(
            [(circumstances * by[:, None]).T @ traits for by in (-precision * errors, by_spread)]
        )
        return misfit + RIDGE * flat @ flat, (slopes * units).ravel() + 2 * RIDGE * flat

    start = np.zeros(2 * len(CIRCUMSTANCES) * len(TRAITS))
    best = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 400}).x
    return centring @ (best.reshape(2, len(CIRCUMSTANCES), len(TRAITS)) * units) / sizes


def write(fitted: dict[str, np.ndarray]) -> None:
    """A line for each trait, with its weight in each circumstance."""
    stored: dict[str, object] = {"circumstances": CIRCUMSTANCES}
    for kind, weights in fitted.items():
        parts = zip(("mean", "spread"), weights.swapaxes(1, 2).round(3) + 0.0, strict=True)
        stored[kind] = {part: dict(zip(TRAITS, rows.tolist(), strict=True)) for part, rows in parts}
    text = re.sub(r"\[[^]]*]", lambda row: json.dumps(json.loads(row[0])), json.dumps(stored, indent=1))
    WEIGHTS_FILE.write_text(text + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--games", type=int, default=180, help="for each line of TABLES")
    parser.add_argument("--workers", type=int)
    args = parser.parse_args()
    fitted = {}
    with ProcessPoolExecutor(args.workers) as pool:
        for kind, tables in TABLES.items():
            seeds = range(FIRST_SEED, FIRST_SEED + args.games * len(tables))
            games = track(pool.map(cases_of_game, tables * args.games, seeds), kind, len(seeds))
            fitted[kind] = fit([case for cases in games for case in cases])
    write(fitted)


if __name__ == "__main__":
    main()
