import csv
from pathlib import Path

import pytest

import ttr_sim as ttr

torch = pytest.importorskip("torch")
nn = torch.nn

FIXTURES = Path(__file__).parents[1] / "fixtures/policies"
TINY = {"edition": "small", "envs": 16, "horizon": 8, "steps": 256, "evaluations": 1, "eval_games": 2}
ON_GRAPH = TINY | {"observation": "graph"}


class Flat(nn.Module):
    def __init__(self, layout, actions):
        super().__init__()
        self.body = nn.Sequential(nn.Linear(layout.size, 4), nn.ReLU())
        self.logits, self.value = nn.Linear(4, actions), nn.Linear(4, 1)

    def forward(self, observations, masks):
        hidden = self.body(observations)
        return self.logits(hidden).masked_fill(~masks, -torch.inf), self.value(hidden)


class Small(nn.Module):
    def __init__(self, sizes):
        super().__init__()
        self.body = nn.Sequential(nn.Linear(sizes["actions"], 16), nn.ReLU(), nn.Linear(16, 1))
        self.value = nn.Linear(sizes["game"], 1)

    def forward(self, graph):
        return self.body(graph["actions"])[..., 0], self.value(graph["game"])


def curve(folder):
    with (folder / "curve.csv").open() as file:
        return [{key: float(value) for key, value in row.items()} for row in csv.DictReader(file)]


def margin(agent, rival, edition="small", games=200):
    """On shared deals that no run trains on or is judged by."""
    deals = ttr.Games(edition, count=games, seed=99)
    first, second = deals.play_out([agent, rival]).scores, deals.play_out([rival, agent]).scores
    return (first[:, 0] - first[:, 1] + second[:, 1] - second[:, 0]).mean() / 2


def midgame(edition="small", count=32, players=2, steps=21):
    games, policy = ttr.Games(edition, count=count, players=players, seed=5), ttr.agents.make("policy")
    for _ in range(steps):
        games.step(policy.evaluate(games)[0].argmax(axis=1))
    return games
