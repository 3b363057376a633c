"""Fit how the figures of rollouts in sampled worlds are corrected to those of the real game.

    python -m experiments.search.fit_correction    # five minutes; it rewrites agents/_search/correction.json

The data are random turns of `policy` against itself, with the mean of some rollouts of its move and how the game ended.
The margin is fitted by least squares, and the chance by maximum likelihood. Run it after `fit_estimates`.
"""

import json
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from scipy import optimize, special

import ttr_sim as ttr
from ttr_sim._game import margins_of
from ttr_sim.agents._internal import try_sequences, unit_of
from ttr_sim.agents._search.correction import WEIGHTS_FILE, log_odds, stage_terms

EDITIONS = ("usa", "usa", "usa", "europe", "europe", "india", "usa_mega", "nordic", "london")
GAMES = {2: 1800, 3: 540, 4: 720, 5: 360}
SEED, TURNS, WORLDS = 2_000_000, 3, 32
POLICY = ttr.agents.make("policy")


def turns_of(editions: list[ttr.Edition], players: int, number: int) -> list[list[float]]:
    """List for some turns of one game the stage's terms, the rollouts' margin and log-odds, and the outcome."""
    edition, rng = editions[number % len(editions)], np.random.default_rng(number)
    game, turns, rows = ttr.Game(edition, players, SEED + number), [], []
    while not game.over:
        action = POLICY.act(view := game.view(game.seat), rng)
        turns += [(view, action)] * (view.phase == "turn")
        game.step(action)
    result, unit = game.result(), unit_of(edition)
    for share in rng.random(TURNS) ** 0.4:  # more often late, where there is more to correct
        view, action = turns[int(share * len(turns))]
        margins, wins, _ = try_sequences(view, [[action]], WORLDS, rng)
        margin = margins_of(np.array([result.scores]))[0, view.seat]
        win = (view.seat in result.winners) / len(result.winners)
        rows.append(
            [*stage_terms(view), margins.mean() / unit, log_odds(wins.mean(), WORLDS), margin / unit, win]
        )
    return rows


def fit(turns: np.ndarray) -> dict[str, list[float]]:
    terms, (stated, odds, margins, wins) = turns[:, :-4], turns[:, -4:].T

    def chances(weights: np.ndarray) -> np.ndarray:
        slope, shift = np.split(weights, 2)
        return special.expit(odds * (1 + terms @ slope) + terms @ shift)

    def surprise(weights: np.ndarray) -> float:
        return -np.mean(special.xlogy(wins, chances(weights)) + special.xlog1py(1 - wins, -chances(weights)))

    weights = optimize.minimize(surprise, np.zeros(2 * terms.shape[1])).x
    for part in np.array_split(np.argsort(terms[:, 0], kind="stable"), 5):
        print(
            f"  placed {terms[part, 0].mean():.2f}: margin {(stated - margins)[part].mean():+.3f} too high; "
            f"stated {special.expit(odds[part]).mean():.3f}, corrected {chances(weights)[part].mean():.3f}, "
            f"won {wins[part].mean():.3f}"
        )
    fitted = np.linalg.lstsq(terms, margins - stated)[0], *np.split(weights, 2)
    return {
        name: each.round(3).tolist() for name, each in zip(("margin", "slope", "shift"), fitted, strict=True)
    }


if __name__ == "__main__":
    fitted = {}
    for players, count in GAMES.items():
        editions = [each for each in map(ttr.edition, EDITIONS) if players <= each.rules["max_players"]]
        with ThreadPoolExecutor(2) as threads:
            games = list(threads.map(partial(turns_of, editions, players), range(count)))
        print(f"{players} players", flush=True)
        fitted[players] = fit(np.concatenate(games))
    WEIGHTS_FILE.write_text(json.dumps(fitted, indent=1) + "\n")
