"""How fast are the environments, against a C program that only plays and against CartPole?

    python benchmarks/environments.py YARDSTICK USA_BOARD_FOLDER [--rounds 9]

YARDSTICK is a program, or its C source, that takes the board's folder and a number of games, and prints
`decisions` a game and `games_per_second` for scored random games. The learner here picks at random too, with
observations and masks, against `random` on the USA board. Its actions are recorded first, so only `step` and
`reset` are timed. Times are wall times, without compiling. Each round measures them all.
"""

import argparse
import time
from pathlib import Path

import gymnasium
import numpy as np
from yardstick import built, yardstick_rates

ID = "ttr_sim:TicketToRide-v0"
GAMES, VECTOR_STEPS, SINGLE_STEPS, YARDSTICK_GAMES = 1024, 400, 10_000, 20_000


def record_vector(envs: gymnasium.vector.VectorEnv) -> list[np.ndarray]:
    rng, actions, (_, info) = np.random.default_rng(0), [], envs.reset(seed=0)
    for _ in range(VECTOR_STEPS):
        masks = info["action_mask"]
        actions.append((masks * (1 + rng.random(masks.shape, np.float32))).argmax(axis=1))
        info = envs.step(actions[-1])[4]
    return actions


def vector_rate(envs: gymnasium.vector.VectorEnv, actions: list[np.ndarray]) -> float:
    began = time.perf_counter()
    result = envs.reset(seed=0)
    for batch in actions:
        result = envs.step(batch)  # kept until the next, as a learner would
    assert not result[4]["illegal_action"].any()
    return GAMES * len(actions) / (time.perf_counter() - began)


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
    began = time.perf_counter()
    env.reset(seed=0)
    for action in actions:
        _, _, terminated, truncated, _ = env.step(action)
        if terminated or truncated:
            env.reset()
    return len(actions) / (time.perf_counter() - began)


def report(name: str, rates: np.ndarray, base_name: str, base: np.ndarray) -> None:
    ratios = rates / base
    print(
        f"{name}: {np.median(rates):,.0f} steps a second, {np.median(ratios):.3f} of {base_name} "
        f"{np.median(base):,.0f} (rounds from {ratios.min():.3f} to {ratios.max():.3f})"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("yardstick", type=Path)
    parser.add_argument("board", type=Path)
    parser.add_argument("--rounds", type=int, default=9)
    args = parser.parse_args()
    kinds = ({}, {"extended": True}, {"copy": False}, {"copy": False, "threads": 2})
    vectors = [gymnasium.make_vec(ID, GAMES, opponents=["random"], **kind) for kind in kinds]
    singles = [gymnasium.make(ID, opponents=["random"]), gymnasium.make("CartPole-v1")]
    batches, recordings = record_vector(vectors[0]), list(map(record_single, singles))
    with built(args.yardstick) as program:
        rounds = [
            (
                yardstick_rates(program, args.board, YARDSTICK_GAMES)[1],
                *(vector_rate(envs, batches) for envs in vectors),
                *map(single_rate, singles, recordings),
            )
            for _ in range(args.rounds)
        ]
    yardstick, vector, extended, reused, threaded, single, cartpole = np.transpose(rounds)
    report(f"vector environment of {GAMES:,} games", vector, "the yardstick's", yardstick)
    report("the same with extended observations", extended, "the yardstick's", yardstick)
    report("the same with copy=False", reused, "the yardstick's", yardstick)
    report("with copy=False on two threads", threaded, "one thread's", reused)
    report("single environment", single, "CartPole's", cartpole)


if __name__ == "__main__":
    main()
