"""Fit the weights by which the network's inputs guess a rival's tickets from its routes.

    python -m experiments.learning.fit_ticket_odds    # half a minute; it prints the log-odds of _network/cuts.py

It is a logistic regression on games of `policy:version=2` against itself, with an intercept for each position that
makes the chances add up to the tickets held.
"""

import numpy as np
import torch

import ttr_sim as ttr

FEATURES = ttr.env.graph_features()
TABLES = (("usa", 2), ("usa", 2), ("europe", 2), ("usa_mega", 4), ("india", 3), ("nordic", 2))
CLUES = ("saved", "to_go", "to_go_late", "joined", "ends_reached", "loose_ends", "share_explained", "length")


def clues_of(games: ttr.Games) -> tuple[np.ndarray, np.ndarray]:
    """List the clues and the truth for each ticket of each mover that has claimed a route."""
    graph = games.graph()

    def column(key: str, name: str) -> np.ndarray:
        return graph[key][..., FEATURES[key].index(name)]

    owned = column("routes", "owned_by_0")
    placed = 4 * (owned * column("routes", "length")).sum(axis=1, keepdims=True)
    at_city = (graph["route_ends"][..., None] == np.arange(graph["cities"].shape[1])).any(axis=2)
    degrees = np.einsum("gr,grc->gc", owned, at_city)[
        np.arange(len(games))[:, None, None], graph["ticket_ends"]
    ]
    length, to_go = 12 * column("tickets", "length"), 12 * column("tickets", "trains_needed")
    saved, late = np.maximum(0, length - to_go), placed / games.edition.rules["trains"]
    clues = [saved, to_go, to_go * late, to_go == 0, (degrees > 0).sum(axis=2), (degrees == 1).sum(axis=2)]
    clues += [saved / np.maximum(1, placed), length]
    chosen = (placed[:, 0] > 0) & ~games.over
    return np.stack(clues, axis=2)[chosen], (column("tickets", "held_by_0") == 1)[chosen]


def main() -> None:
    policy, samples = ttr.agents.make("policy:version=2"), []
    for seed, (edition, players) in enumerate(TABLES):
        games, seen, step = ttr.Games(edition, count=150, players=players, seed=seed), [], 0
        while not games.over.all():
            seen += [clues_of(games)] if (step := step + 1) % 11 == 0 else []
            games.step(policy.evaluate(games)[0].argmax(axis=1))
        samples.append(
            [torch.tensor(np.concatenate(part), dtype=torch.float32) for part in zip(*seen, strict=True)]
        )
    weights = torch.zeros(len(CLUES), requires_grad=True)
    optimiser = torch.optim.LBFGS([weights], max_iter=60, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        total = torch.zeros(())
        for clues, held in samples:
            logits = clues @ weights
            with torch.no_grad():
                shift = -logits.logsumexp(dim=1, keepdim=True)
                for _ in range(12):
                    shift += (
                        held.sum(1, keepdim=True) / (logits + shift).sigmoid().sum(1, keepdim=True)
                    ).log()
            total = total + torch.nn.functional.binary_cross_entropy_with_logits(logits + shift, held)
        optimiser.zero_grad()
        total.backward()
        return total

    before = optimiser.step(loss).item()
    print(f"cross-entropy {before:.3f} by a uniform guess, and {loss().item():.3f} by these weights")
    print({name: round(weight, 3) for name, weight in zip(CLUES, weights.tolist(), strict=True)})


if __name__ == "__main__":
    main()
