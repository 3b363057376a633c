"""The questions of Witter and Lyford's paper, asked of other bots and of two and four players.

    python -m experiments.balance.witter_lyford [--games 2400] [--seed 0] [--workers N]

See docs/findings.md. Their measure of a ticket is the win rate of those who hold it; ours is its advantage.
"""

import argparse
from collections import Counter
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
from scipy.stats import pearsonr

import ttr_sim as ttr
from ttr_sim import analysis

HUNGRY = f"{Path(__file__).with_name('hungry_planner.py')}:Hungry"
FIELDS = {
    "policy": {"policy": "policy:version=2"},
    "planner": {"planner": "planner"},
    "hungry": {"hungry": HUNGRY},
    "mixed": {"planner": "planner", "hungry": HUNGRY, "hoarder": "hoarder", "greedy": "greedy"},
}
POINTS_PER_TRAIN = (1, 2, 3.5, 5.5, 7)  # they recommend 3.5 to 5.5


def their_resistance(board: ttr.Board) -> list[float]:
    """As their scripts have it: a link's length, halved if it is double, is its weight in the Laplacian."""
    tracks = Counter(frozenset(route[:2]) for route in board.routes)
    graph = nx.Graph((r.a, r.b, {"weight": r.length / tracks[frozenset(r[:2])]}) for r in board.routes)
    between = nx.resistance_distance(graph, weight="weight", invert_weight=False)
    return [between[ticket.a][ticket.b] for ticket in board.tickets]


def predictors(players: int) -> pd.DataFrame:
    """Their path length is the printed points. A residual is that, less its line against a resistance."""
    table = analysis.ticket_graph("usa", players)[["points", "resistance"]]
    table["their resistance"] = their_resistance(ttr.load_board("usa"))
    for name in ("resistance", "their resistance"):
        line = np.polyfit(table[name], table["points"], 1)
        table[name.replace("resistance", "residual")] = table["points"] - np.polyval(line, table[name])
    return table


def correlation(first: pd.Series, second: pd.Series) -> str:
    result = pearsonr(first, second)
    return "{:+.2f} ({:+.2f} to {:+.2f})".format(result.statistic, *result.confidence_interval())


def study_tickets(study: analysis.Study, with_experiment: bool) -> None:
    seen, graph = analysis.observe(study), predictors(study.players)
    measures = {"win rate when held": seen.tickets["win_rate"], "completed": seen.tickets["completed"]}
    if with_experiment:
        measures["advantage"] = analysis.ticket_advantage(study)["win"]
    table = {name: {by: correlation(values, graph[by]) for by in graph} for name, values in measures.items()}
    print(f"{seen.games:,} games watched\n{pd.DataFrame(table).to_string()}")
    for name in measures.keys() - {"completed"}:
        order = measures[name].sort_values(ascending=False)
        print(f"{name}: best {order[:3].round(3).to_dict()}, worst {order[-3:].round(3).to_dict()}")
    if with_experiment:
        print("held against advantage:", correlation(measures["win rate when held"], measures["advantage"]))
    print("points per turn:", seen.lengths["points_per_turn"].round(2).to_dict())
    print("first seat:", seen.seats.loc[0, ["win_rate", "win_rate_low", "win_rate_high"]].round(3).tolist())


def study_points(study: analysis.Study) -> None:
    tables = [(), *([int(rate * length + 0.5) for length in range(1, 7)] for rate in POINTS_PER_TRAIN)]
    for rival in ("policy", "planner", "hungry"):
        results = analysis.sweep(study, "route_points", tables, agents={"hoarder": "hoarder"} | FIELDS[rival])
        print(f"\nThe hoarder against {rival}, {study.players} players")
        print(results.set_axis(["printed", *POINTS_PER_TRAIN]).filter(like="win_rate").round(3), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--games", type=int, default=2400)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--workers", type=int)
    study = partial(analysis.Study, "usa", progress=False, **vars(parser.parse_args()))
    examples = ["Denver-El Paso", "Houston-Kansas City", "Boston-Miami", "New York-Seattle"]
    print(predictors(4).loc[examples].round(3).to_string())
    print(analysis.styles(study(), FIELDS["mixed"]).filter(like="win_rate").round(3))
    for players in (2, 4):
        for name, agents in FIELDS.items():
            print(f"\n== {name}, {players} players", flush=True)
            study_tickets(study(players=players, agents=agents), with_experiment=name != "mixed")
        study_points(study(players=players))


if __name__ == "__main__":
    main()
