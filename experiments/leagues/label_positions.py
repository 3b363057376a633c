"""Find the decisions of the benchmark's `positions` suite, and label each legal move with its worth.

python -m experiments.leagues.label_positions runs/positions.jsonl     # the same command again resumes

A move's worth is the mover's mean final margin when `policy:version=2` plays both seats on from it, in worlds
(determinizations) sampled from the mover's beliefs. All moves meet the same worlds. One sample of worlds picks a
decision, a second confirms that the choice matters, and a third gives the labels, so picking does not bias them.
"""

import argparse
import json
import time
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

import ttr_sim as ttr
from ttr_sim.agents import belief, make

NETWORK = make("policy:version=2")
PLAYERS = (NETWORK, make("planner"))
SEED = 7_100_000_000
QUOTAS = {"opening": 25, "keep": 35, "turn": 175, "second_card": 30, "pay": 35}  # by phase
CANDIDATES = 4  # the network's likeliest moves, among which the choice must matter
SCREENING_WORLDS, CONFIRMING_WORLDS = 24, 128
LABELLING_WORLDS = (32, 32, 64, 192)  # after each round, moves that are clearly worse drop out
LEAST_LEAD = 2.0  # points, of the best candidate over the mean of the others
Z = 1.96


def draw_decision(phase: str, rng: np.random.Generator) -> ttr.View | None:
    """Play a game on the USA, and return one of its decisions in this phase, if it has any."""
    game = ttr.Game("usa", 2, int(rng.integers(2**63)))
    seated = [PLAYERS[int(rng.random() < 1 / 3)] for _ in range(game.players)]
    views = []
    while not game.over:
        view = game.view(game.seat)
        if view.phase == phase and len(view.legal_actions()) > 1:
            views.append(view)
        game.step(seated[game.seat].act(view, rng))
    return views[rng.integers(len(views))] if views else None


def margins(view: ttr.View, actions: np.ndarray, worlds: int, rng: np.random.Generator) -> np.ndarray:
    """Play each action out in the same fresh worlds. The result is shaped (actions, worlds)."""
    games = belief(view).sample_many(rng, worlds)[np.tile(np.arange(worlds), len(actions))]
    games.step(np.repeat(actions, worlds))
    scores = games.play_out([NETWORK, NETWORK]).scores
    return (scores[:, view.seat] - scores[:, 1 - view.seat]).reshape(len(actions), worlds).astype(float)


def mean_and_error(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Along the last axis, without the NaNs. The error is half of a 95% interval."""
    known = np.isfinite(values).sum(axis=-1)
    return np.nanmean(values, axis=-1), Z * np.nanstd(values, axis=-1, ddof=1) / np.sqrt(known)


def choice_matters(view: ttr.View, rng: np.random.Generator) -> bool:
    legal = np.array(view.legal_actions())
    chances = NETWORK.evaluate(view)[0][0, legal]
    candidates = legal[np.argsort(-chances, kind="stable")[:CANDIDATES]]
    screened = margins(view, candidates, SCREENING_WORLDS, rng)
    best = screened.mean(axis=1).argmax()

    def leads(played: np.ndarray) -> bool:
        lead, error = mean_and_error(played[best] - np.delete(played, best, axis=0).mean(axis=0))
        return bool(lead >= LEAST_LEAD and lead > error)

    return leads(screened) and leads(margins(view, candidates, CONFIRMING_WORLDS, rng))


def label(view: ttr.View, rng: np.random.Generator) -> dict[str, list[float]]:
    """Each legal move's worth, with the error of its gap to the best one, in the worlds that both met."""
    legal = np.array(view.legal_actions())
    played = np.empty((len(legal), 0))
    living = np.ones(len(legal), bool)
    for worlds in LABELLING_WORLDS:
        more = np.full((len(legal), worlds), np.nan)
        more[living] = margins(view, legal[living], worlds, rng)
        played = np.hstack([played, more])
        best = np.where(living, np.nanmean(played, axis=1), -np.inf).argmax()
        gaps, errors = mean_and_error(played[best] - played)
        living &= gaps <= 1.5 * errors + 1
    worths = played[best].mean() - gaps
    return {
        view.describe(action): [round(worth, 2), round(error, 2)]
        for action, worth, error in zip(legal.tolist(), worths.tolist(), errors.tolist(), strict=True)
    }


def find_decision(phase: str, number: int) -> dict[str, Any]:
    """Try game after game until one has a decision that matters."""
    began = time.process_time()
    for tried in count(1):
        rng = np.random.default_rng([SEED, list(QUOTAS).index(phase), number, tried])
        view = draw_decision(phase, rng)
        if view is not None and choice_matters(view, rng):
            break
    found = {"position": view.position(), "moves": label(view, rng)}
    return {"phase": phase, "number": number, "games": tried, "seconds": time.process_time() - began} | found


def labelled(journal: Path) -> list[dict[str, Any]]:
    """The decisions that a journal holds."""
    return [json.loads(line) for line in journal.read_text().splitlines()] if journal.exists() else []


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("journal", type=Path, help="a line of JSON is added for each decision")
    parser.add_argument("--share", type=float, default=1.0, help="of each phase's decisions, for a trial")
    args = parser.parse_args()
    args.journal.parent.mkdir(parents=True, exist_ok=True)
    done = {(each["phase"], each["number"]) for each in labelled(args.journal)}
    for phase, quota in QUOTAS.items():
        for number in range(round(args.share * quota)):
            if (phase, number) not in done:
                line = json.dumps(find_decision(phase, number))
                with args.journal.open("a") as file:
                    print(line, file=file)
