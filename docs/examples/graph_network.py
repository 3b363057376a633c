"""A graph network that plays any board. `python graph_network.py` trains it, in about five minutes."""

import torch
from torch import nn

import ttr_sim as ttr

ITEMS = ("cities", "routes", "tickets")
PLANNERS = ttr.env.graph_features()["actions"].index("planners")
BOARDS = ["usa", "usa", "europe", "nordic", "new_york", *(ttr.random_edition(seed) for seed in range(3))]
SETTINGS = {"edition": BOARDS, "teacher": "policy", "steps": 900_000, "envs": 256, "evaluations": 3}


def incidence(ends, cities):
    """A matrix for each game, with a 1 where a route or ticket ends at a city. Padding, which is -1, gives none."""
    matrix = torch.zeros(*ends.shape[:2], cities + 1, device=ends.device)
    return matrix.scatter_(2, ends + 1, 1.0)[:, :, 1:]


def mlp(inputs, hidden, outputs):
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))


class GraphNetwork(nn.Module):
    def __init__(self, sizes, units=16, width=128, rank=64):
        super().__init__()
        self.items = nn.ModuleDict({key: nn.Linear(sizes[key], units) for key in ITEMS})
        self.to_cities, self.to_routes = nn.Linear(3 * units, units), nn.Linear(units, units)
        self.game, self.value = mlp(sizes["game"] + units, width, width), mlp(width, rank, 1)
        self.key = nn.Linear(sizes["actions"] + units, rank)
        self.gate, self.query = nn.Linear(width, rank), nn.Linear(width, rank)

    def forward(self, graph):
        # Routes and tickets send messages to the cities at their ends, and the cities answer the routes.
        cities, routes, tickets = (self.items[key](graph[key]).relu() for key in ITEMS)
        on_route = incidence(graph["route_ends"], cities.shape[1])
        on_ticket = incidence(graph["ticket_ends"], cities.shape[1])
        heard = torch.cat([cities, on_route.mT @ routes / 4, on_ticket.mT @ tickets / 2], dim=2)
        cities = self.to_cities(heard).relu() * graph["cities"][:, :, :1]  # that feature is 0 in padding
        routes = routes + on_route @ self.to_routes(cities)
        game = self.game(torch.cat([graph["game"], cities.amax(dim=1)], dim=1)).relu()

        # Each legal action is scored from its own features, its route if it has one, and the game.
        games, rows = (graph["action_numbers"] >= 0).nonzero(as_tuple=True)
        actions, route = graph["actions"][games, rows], graph["action_routes"][games, rows]
        keys = self.key(torch.cat([actions, routes[games, route] * (route >= 0)[:, None]], dim=1))
        gates, queries = self.gate(game).index_select(0, games), self.query(game).index_select(0, games)
        scores = ((keys + gates).relu() * queries).sum(dim=1)
        scores = scores + 3 * actions[:, PLANNERS]  # it starts from the planner's move
        return torch.zeros_like(graph["actions"][:, :, 0]).index_put((games, rows), scores), self.value(game)


if __name__ == "__main__":
    ttr.train.run("graph", network=GraphNetwork, observation="graph", **SETTINGS)
