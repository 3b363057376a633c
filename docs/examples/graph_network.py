"""A graph network that plays any board. `python graph_network.py` trains it, in about five minutes."""

import torch
from torch import nn

import ttr_sim as ttr

PLANNERS = ttr.env.graph_features()["actions"].index("planners")


def incidence(ends, cities):
    """A matrix for each game, with a 1 where a route or ticket ends at a city. Padding, which is -1, gives none."""
    matrix = torch.zeros(*ends.shape[:2], cities + 1, device=ends.device)
    return matrix.scatter_(2, ends + 1, 1.0)[:, :, 1:]


class GraphNetwork(nn.Module):
    def __init__(self, sizes, units=16, width=128, rank=64):
        super().__init__()
        self.items = nn.ModuleDict(
            {key: nn.Linear(sizes[key], units) for key in ("cities", "routes", "tickets")}
        )
        self.to_cities, self.to_routes = nn.Linear(3 * units, units), nn.Linear(units, units)
        self.game = nn.Sequential(
            nn.Linear(sizes["game"] + units, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU()
        )
        self.key = nn.Linear(sizes["actions"] + units, rank)
        self.gate, self.query = nn.Linear(width, rank), nn.Linear(width, rank)
        self.value = nn.Sequential(nn.Linear(width, rank), nn.ReLU(), nn.Linear(rank, 1))

    def forward(self, graph):
        # Routes and tickets send messages to the cities at their ends, and the cities answer the routes.
        cities, routes, tickets = (layer(graph[key]).relu() for key, layer in self.items.items())
        on_route, on_ticket = (
            incidence(graph[key], cities.shape[1]) for key in ("route_ends", "ticket_ends")
        )
        cities = self.to_cities(
            torch.cat([cities, on_route.mT @ routes / 4, on_ticket.mT @ tickets / 2], dim=2)
        )
        cities = cities.relu() * graph["cities"][:, :, :1]  # the first feature is 0 in a row of padding
        routes = routes + on_route @ self.to_routes(cities)
        game = self.game(torch.cat([graph["game"], cities.amax(dim=1)], dim=1))

        # Each legal action is scored from its own features, its route if it has one, and the game.
        games, rows = (graph["action_numbers"] >= 0).nonzero(as_tuple=True)
        actions, route = graph["actions"][games, rows], graph["action_routes"][games, rows]
        keys = self.key(torch.cat([actions, routes[games, route] * (route >= 0)[:, None]], dim=1))
        scores = (
            (keys + self.gate(game).index_select(0, games)).relu() * self.query(game).index_select(0, games)
        ).sum(dim=1)
        scores = scores + 3 * actions[:, PLANNERS]  # it starts from the planner's move
        return torch.zeros_like(graph["actions"][:, :, 0]).index_put((games, rows), scores), self.value(game)


if __name__ == "__main__":
    boards = ["usa", "usa", "europe", "nordic", "new_york", *(ttr.random_edition(seed) for seed in range(3))]
    settings = {"teacher": "policy", "steps": 1_500_000, "evaluations": 3}
    ttr.train.run("graph", network=GraphNetwork, observation="graph", edition=boards, **settings)
