"""Fit the weights of the clues to a rival's tickets, and measure the beliefs on other games.

    python -m experiments.search.fit_beliefs --fit policy  # rewrites the weights that searches by a network use
    python -m experiments.search.fit_beliefs               # measures those of `belief` and `mcts`, which are frozen

The fit maximises the pseudo-likelihood that the sampler uses: the chance of each true ticket, among the unseen
ones, given the rival's other tickets.
"""

import argparse
import json
from collections.abc import Iterator

import numpy as np
from rich.console import Console
from rich.table import Table
from scipy import optimize, special, stats

import ttr_sim as ttr
from ttr_sim.agents import belief, make
from ttr_sim.agents._beliefs import records
from ttr_sim.agents._beliefs.belief import WEIGHTS_FILE
from ttr_sim.agents._beliefs.clues import MOST_TRAINS

FIT_SEED = 1_000_000
RIDGE = 1.0


def moments(edition: str, rival: str, seeds: range, each: int) -> Iterator[ttr.Game]:
    """A few random moments of each game between a rival and a planner in seat 0, or of `policy` with itself."""
    agents = [make("policy" if rival == "policy" else "planner"), make(rival)]
    for seed in seeds:
        game, rng, turns = ttr.Game(edition, 2, seed), np.random.default_rng(seed), []
        while not game.over:
            if game.seat == 0 and game.legal_actions()[0] == game.parse("draw deck"):
                turns.append(game.copy())
            game.step(agents[game.seat].act(game.view(game.seat), rng))
        yield from (turns[place] for place in rng.choice(len(turns), each))


def choices(game: ttr.Game, plans: bool) -> Iterator[tuple[int, np.ndarray, int]]:
    """For each ticket of seat 1: its kind of holding, the clues of every ticket it could be, and which it is."""
    record, state = belief(game.view(0))._record[0], game._states[0]
    own, held = (state["tickets"][seat, : state["ticket_count"][seat]].tolist() for seat in (0, 1))
    done, done_by = (state[key][: state["done_total"]] for key in ("done", "done_by"))
    clues, fit = record["clues"][1].copy(), record["fit"][1]
    tables = game.edition._tables[0]
    a, b = tables["ticket_a"], tables["ticket_b"]
    whole = np.minimum(tables["distance"][a, b], MOST_TRAINS)
    for place, ticket in enumerate(held):
        others, opening = [other for other in held if other != ticket], place < state["opening_tickets"][1]
        clues[:, records.EXPLAINED] = np.maximum(
            fit - fit[[*others, *done[done_by == 1]]].max(0, initial=0), 0
        ).sum(1)
        aside = record["aside"][others].min(0, initial=MOST_TRAINS)
        clues[:, records.SHARED] = np.maximum(0, whole - aside[a] - aside[b])
        possible = [
            other
            for other in range(len(game.edition.board.tickets))
            if other == ticket
            or not (
                other in [*own, *others, *done]
                or state["rejected"][0, other]
                or (clues[other, records.IS_LONG] and not (opening and place == 0))
                or (clues[other, records.JOINED] and game.edition.rules["ticket_target"])
            )
        ]
        holding = (
            records.IGNORED if not plans else records.PLANNED_OPENING if opening else records.PLANNED_LATER
        )
        yield holding, clues[possible].astype(float), possible.index(ticket)


def fit(cases: list[tuple[np.ndarray, int]]) -> dict[str, float]:
    if not cases:
        return dict.fromkeys(records.CLUES, 0.0)
    clues = np.zeros((len(cases), max(len(rows) for rows, _ in cases), len(records.CLUES)))
    absent = np.full(clues.shape[:2], -np.inf)
    for number, (rows, true) in enumerate(cases):
        clues[number, : len(rows)], absent[number, : len(rows)] = rows - rows[true], 0

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds = clues @ weights + absent
        slope = np.einsum("nt,ntc->c", special.softmax(log_odds, axis=1), clues)
        return special.logsumexp(
            log_odds, axis=1
        ).sum() + RIDGE * weights @ weights, slope + 2 * RIDGE * weights

    best = optimize.minimize(loss, np.zeros(len(records.CLUES)), jac=True, method="L-BFGS-B").x
    return dict(zip(records.CLUES, best.round(3).tolist(), strict=True))


def fit_all(bot: str, games: int) -> None:
    stored = json.loads(WEIGHTS_FILE.read_text())
    for kind, editions in (("points", ["usa", "usa", "europe", "nordic"]), ("race", ["first_journey"] * 2)):
        cases: list[list] = [[] for _ in records.HOLDINGS]
        for number, edition in enumerate(editions):
            first = FIT_SEED + number * games
            for rival, count in ((bot, games), ("hoarder", games // 4)):
                for game in moments(edition, rival, range(first, first + count), 4):
                    for holding, clues, true in choices(game, rival == bot):
                        cases[holding].append((clues, true))
        stored[bot][kind] = dict(zip(records.HOLDINGS, map(fit, cases), strict=True))
    WEIGHTS_FILE.write_text(json.dumps(stored, indent=1) + "\n")


def measure(games: int) -> None:
    table = Table("edition", "chance given to a true ticket", "uniform", "bits gained for each ticket (95%)")
    for edition in ("usa", "europe", "nordic", "first_journey"):
        given, uniform = [], []
        for game in moments(edition, "planner", range(games), 1):
            state, chances = game._states[0], belief(game.view(0)).tickets(1)
            held = [
                game.edition.board.tickets[ticket]
                for ticket in state["tickets"][1, : state["ticket_count"][1]]
            ]
            unseen = len(chances) - state["ticket_count"][0] - state["done_total"]
            unseen -= np.count_nonzero(state["rejected"][0])
            given.append(stats.gmean([max(chances[ticket], 1e-4) for ticket in held]))
            uniform.append(len(held) / unseen)
        bits = np.log2(np.divide(given, uniform))
        gain = f"{bits.mean():.2f} ± {1.96 * stats.sem(bits):.2f}"
        table.add_row(edition, f"{stats.gmean(given):.3f}", f"{stats.gmean(uniform):.3f}", gain)
    Console().print(table)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--fit", choices=("planner", "policy"), help="the bot whose play to fit them to")
    parser.add_argument("--games", type=int, default=300)
    args = parser.parse_args()
    if args.fit:
        fit_all(args.fit, args.games)
    else:
        measure(args.games)
