"""How fast do a user's own agents and searches run?

    python benchmarks/agents.py YARDSTICK USA_BOARD_FOLDER

All is on the USA board with two players and one worker. A league's rate counts its whole wall time, start-up included
and compiling not.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from yardstick import built, yardstick_rates

import ttr_sim as ttr

GAMES, BATCH, WORLDS = 10_240, 256, 256


class Reader:
    """Reads its observations, and takes the first legal action."""

    def act_batch(self, views: ttr.Views, rngs: object) -> np.ndarray:
        views.observations()
        return views.action_mask().argmax(axis=1)


class Net:
    def __init__(self) -> None:
        import torch

        torch.manual_seed(0)
        sizes = ttr.env.observation_layout("usa").size, 128, ttr.edition("usa").action_count
        self.layers = torch.nn.Sequential(
            torch.nn.Linear(*sizes[:2]), torch.nn.ReLU(), torch.nn.Linear(*sizes[1:])
        )
        self.layers.requires_grad_(False)
        self.tensor = torch.from_numpy
        torch.set_num_threads(1)

    def choose(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        return np.where(masks, self.layers(self.tensor(observations)).numpy(), -np.inf).argmax(axis=1)

    def act_batch(self, views: ttr.Views, rngs: object) -> np.ndarray:
        return self.choose(views.observations(), views.action_mask())


def seconds(work: Callable[[], object], times: int = 1) -> float:
    began = time.perf_counter()
    for _ in range(times):
        work()
    return (time.perf_counter() - began) / times


def league_rate(agent: type, games: int) -> float:
    return games / seconds(lambda: ttr.league.run([agent, "hoarder"], games=games, workers=1, progress=False))


def loop_rate(games: int) -> float:
    """The same network against the same rival, in the quickest loop that a user can write."""
    net, envs = Net(), ttr.env.TicketToRideVectorEnv(BATCH, opponents=["hoarder"], copy=False)
    observations, info = envs.reset(seed=0)
    began, ended = time.perf_counter(), 0
    while ended < games:
        observations, _, terminated, _, info = envs.step(net.choose(observations, info["action_mask"]))
        ended += terminated.sum()
    return ended / (time.perf_counter() - began)


def worlds_ratio() -> float:
    game, rng = ttr.Game("usa", seed=0), np.random.default_rng(0)
    for _ in range(100):
        game.step(rng.choice(game.legal_actions()))
    view = game.view(game.seat)

    def one_by_one() -> object:
        return [view.sample(rng).view(view.seat).observation() for _ in range(WORLDS)]

    def together() -> object:
        return view.sample_many(rng, WORLDS).observations()

    one_by_one(), together()
    return seconds(one_by_one, 50) / seconds(together, 50)


def graph_ratio() -> float:
    """The time of `games.graph()` over that of `policy.evaluate`, summed over whole games."""
    games, policy = ttr.Games("usa", count=1024, seed=0), ttr.agents.make("policy")
    games.graph(), policy.evaluate(games)
    times = np.zeros(2)
    while not games.over.any():
        times += seconds(games.graph), seconds(lambda: policy.evaluate(games))
        games.step(policy.evaluate(games)[0].argmax(axis=1))
    return times[0] / times[1]


def search_ratio() -> float:
    """The time of `Search(policy.evaluate)` over that of `champion`, which makes the same moves."""
    games, policy = ttr.Games("usa", count=8, seed=0), ttr.agents.make("policy")
    lineups = [[ttr.agents.Search(policy.evaluate), policy], ["champion", policy]]
    for lineup in lineups:
        games[:1].play_out(lineup)
    return seconds(lambda: games.play_out(lineups[0])) / seconds(lambda: games.play_out(lineups[1]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("yardstick", type=Path)
    parser.add_argument("board", type=Path)
    args = parser.parse_args()
    league_rate(Reader, 4)
    with built(args.yardstick) as program:
        yardstick = yardstick_rates(program, args.board, 100_000)[0]
    rate = league_rate(Reader, GAMES)
    print(
        f"league of a reader: {rate:,.0f} games a second, {rate / yardstick:.3f} of the yardstick's {yardstick:,.0f}"
    )
    rate, loop = league_rate(Net, 2 * GAMES), loop_rate(GAMES // 2)
    started = 2 * GAMES / (2 * GAMES / rate - 2 / league_rate(Net, 2))
    print(f"league of a network: {rate:,.0f} games a second, {rate / loop:.2f} of a loop's {loop:,.0f}")
    print(
        f"the same less its start-up, as the loop is timed: {started:,.0f}, {started / loop:.2f} of the loop's"
    )
    print(
        f"{WORLDS} worlds sampled and observed as a batch: {worlds_ratio():.1f} times as fast as one by one"
    )
    print(f"the graph: {graph_ratio():.2f} times the time of policy.evaluate")
    print(f"Search over policy: {search_ratio():.2f} times the time of champion")


if __name__ == "__main__":
    main()
