"""Does a review leave good play alone, and put a blunder first?

    python -m experiments.search.review_quality [--games 50] [--blunders 30] [--seed 2026]

It reviews seat 0 in two-player USA games of `champion` against itself. For a blunder, one random decision of that
seat is replaced by a random move that costs 15 points or more, and the champions play on. That cost is measured apart
from the review, by whole games of `policy` from the seat's view. The review's thresholds were chosen under --seed 0.
"""

import argparse
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

import ttr_sim as ttr
from experiments.figures import share
from ttr_sim._viewer.review import Review

BLUNDER, WORLDS = 15, (30, 300)  # points; the worlds of a first look, and those that confirm it
CHAMPION = ttr.agents.make("champion:rollouts=220")


def play_on(game: ttr.Game, rng: np.random.Generator) -> list[str]:
    moves = []
    while not game.over:
        moves.append(game.describe(CHAMPION.act(game.view(game.seat), rng)))
        game.step(moves[-1])
    return moves


def cost_of(view: ttr.View, good: str, bad: str, worlds: int, rng: np.random.Generator) -> float:
    belief, leads = ttr.agents.belief(view), []
    sampled = [belief.sample(rng) for _ in range(worlds)]
    for move in (good, bad):
        games = [world.copy() for world in sampled]
        for game in games:
            game.step(move)
        scores = ttr.Games.from_games(games).play_out(["policy", "policy"]).scores
        leads.append((scores[:, 0] - scores[:, 1]).mean())
    return leads[0] - leads[1]


def with_blunder(start: ttr.Game, moves: list[str], rng: np.random.Generator) -> tuple[list[str], int]:
    """Replace a move of seat 0, and return the new game's moves with the blunder's place."""
    while True:
        at, game = int(rng.integers(len(moves))), start.copy()
        for move in moves[:at]:
            game.step(move)
        if game.seat == 0 and (view := game.view(0)).phase in ("opening", "turn", "keep"):
            bad = game.describe(rng.choice(view.legal_actions()))
            if all(cost_of(view, moves[at], bad, worlds, rng) >= BLUNDER for worlds in WORLDS):
                game.step(bad)
                return [*moves[:at], bad, *play_on(game, rng)], at


def reviewed(start: ttr.Game, moves: list[str]) -> tuple[list[dict[str, Any]], float]:
    """List a review's mistakes, and give its time on one core."""
    began, review = time.thread_time(), Review(start, moves, 0)
    for _ in review.work():
        pass
    return review.summary()["costliest"], time.thread_time() - began


def trial(seed: int, has_blunder: bool) -> tuple[bool, bool | None, float]:
    """Whether the champion's game lists a mistake, whether a blunder is listed first, and a review's seconds."""
    start, rng = ttr.Game("usa", seed=seed), np.random.default_rng(seed)
    moves = play_on(start.copy(), rng)
    (mistakes, seconds), is_first = reviewed(start, moves), None
    for mistake in mistakes:
        print(f"game {seed}: {mistake}", flush=True)
    if has_blunder:
        spoilt, at = with_blunder(start, moves, rng)
        listed = reviewed(start, spoilt)[0]
        is_first = [each["at"] for each in listed[:1]] == [at]
        print(f"game {seed}, blunder at {at} ({spoilt[at]}), first: {is_first}: {listed[:1]}", flush=True)
    return bool(mistakes), is_first, seconds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--games", type=int, default=50)
    parser.add_argument("--blunders", type=int, default=30)
    parser.add_argument("--seed", type=int, default=2026)
    args = parser.parse_args()
    with ThreadPoolExecutor(2) as threads:
        trials = threads.map(lambda each: trial(args.seed + each, each < args.blunders), range(args.games))
        listed, first, seconds = zip(*trials, strict=True)
    print(f"Reviews of champion that list a mistake: {share(list(listed))}")
    print(f"Blunders that are listed first: {share(list(first[: args.blunders]))}")
    print(f"Seconds of one core for a review: median {np.median(seconds):.1f}, most {max(seconds):.1f}")
