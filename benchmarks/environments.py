"""How fast are the environments, against a C program that only plays and against CartPole?

    python benchmarks/environments.py YARDSTICK USA_BOARD_FOLDER [--rounds 9]

YARDSTICK is a program, or its C source, that takes the board's folder and a number of games, and prints
`decisions` a game and `games_per_second` for scored random games. The learner here picks at random too, with
observations and masks, against `random` on the USA board. A vector environment's time includes choosing its
actions in NumPy between steps. The single environment's actions are recorded first. Times are CPU times, but for
the comparison of threads, and leave out compiling. Each round measures them all.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import gymnasium
import numpy as np
from gymnasium.vector import VectorEnv
from yardstick import built, yardstick_rates

ID = "ttr_sim:TicketToRide-v0"
GAMES, VECTOR_STEPS, SINGLE_STEPS, YARDSTICK_GAMES = 1024, 400, 10_000, 20_000
GRAPH_GAMES, GRAPH_STEPS, STATE_STEPS = 64, 100, 100


def random_actions(masks: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """One of each row's legal actions. It draws a number for each game, not one for each action."""
    games, actions = masks.shape
    legal = np.flatnonzero(masks.view(bool))
    starts = np.searchsorted(legal, np.arange(games + 1) * actions)
    return legal[rng.integers(starts[:-1], starts[1:])] % actions


def vector_rate(
    envs: VectorEnv, steps: int = VECTOR_STEPS, clock: Callable[[], float] = time.process_time
) -> float:
    rng, began = np.random.default_rng(0), clock()
    result = envs.reset(seed=0)
    for _ in range(steps):
        result = envs.step(
            random_actions(result[-1]["action_mask"], rng)
        )  # kept until the next, as a learner would
    assert not result[-1]["illegal_action"].any()
    return envs.num_envs * steps / (clock() - began)


def state_cost(envs: VectorEnv) -> float:
    """The time of `state()` after each step, as a multiple of the steps' own time."""
    rng, (_, info) = np.random.default_rng(0), envs.reset(seed=0)
    stepping = observing = 0.0
    for _ in range(STATE_STEPS):
        actions = random_actions(info["action_mask"], rng)
        began = time.process_time()
        *_, info = envs.step(actions)
        stepped = time.process_time()
        envs.state()
        stepping += stepped - began
        observing += time.process_time() - stepped
    return observing / stepping


def record_single(env: gymnasium.Env) -> list[int]:
    actions, (_, info) = [], env.reset(seed=0)
    env.action_space.seed(0)
    for _ in range(SINGLE_STEPS):
        actions.append(int(env.action_space.sample(info.get("action_mask"))))
        *_, terminated, truncated, info = env.step(actions[-1])
        if terminated or truncated:
            _, info = env.reset()
    return actions


def single_rate(env: gymnasium.Env, actions: list[int]) -> float:
    began = time.process_time()
    env.reset(seed=0)
    for action in actions:
        _, _, terminated, truncated, _ = env.step(action)
        if terminated or truncated:
            env.reset()
    return len(actions) / (time.process_time() - began)


def summary(ratios: np.ndarray) -> str:
    return f"{np.median(ratios):.3g} (rounds from {ratios.min():.3g} to {ratios.max():.3g})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("yardstick", type=Path)
    parser.add_argument("board", type=Path)
    parser.add_argument("--rounds", type=int, default=9)
    args = parser.parse_args()
    vector = partial(gymnasium.make_vec, ID, opponents=["random"])
    graph = partial(vector, GRAPH_GAMES, observation="graph")
    single, cartpole = gymnasium.make(ID, opponents=["random"]), gymnasium.make("CartPole-v1")
    in_wall_time = partial(vector_rate, clock=time.perf_counter)
    with built(args.yardstick) as program:
        against_yardstick = {
            f"vector of {GAMES:,} games": partial(vector_rate, vector(GAMES)),
            'dtype="uint8"': partial(vector_rate, vector(GAMES, dtype="uint8")),
            'dtype="uint8", copy=False': partial(vector_rate, vector(GAMES, dtype="uint8", copy=False)),
            "extended=True": partial(vector_rate, vector(GAMES, extended=True)),
            f"graph, {GRAPH_GAMES} games": partial(vector_rate, graph(), GRAPH_STEPS),
        }
        others = {
            "yardstick": lambda: yardstick_rates(program, args.board, YARDSTICK_GAMES)[1],
            "one thread": partial(in_wall_time, vector(GAMES, copy=False)),
            "two threads": partial(in_wall_time, vector(GAMES, copy=False, threads=2)),
            "single": partial(single_rate, single, record_single(single)),
            "CartPole": partial(single_rate, cartpole, record_single(cartpole)),
        }
        states = {
            "state(), 2 players": partial(state_cost, vector(GAMES)),
            "state(), 5 players": partial(state_cost, vector(GAMES, players=5)),
            "state(), graph": partial(state_cost, graph()),
        }
        measures = against_yardstick | others | states
        _warm_up, *rounds = [[measure() for measure in measures.values()] for _ in range(1 + args.rounds)]
    results = dict(zip(measures, np.transpose(rounds), strict=True))
    bases = dict.fromkeys(against_yardstick, "yardstick") | {
        "two threads": "one thread",
        "single": "CartPole",
    }
    for name, base in bases.items():
        rates, base_rates = results[name], results[base]
        print(
            f"{name}: {np.median(rates):,.0f} steps a second, {summary(rates / base_rates)} "
            f"of {base}'s {np.median(base_rates):,.0f}"
        )
    for name in states:
        print(f"{name}: {summary(results[name])} of a step's time")


if __name__ == "__main__":
    main()
