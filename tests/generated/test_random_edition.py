import networkx as nx
import numpy as np
import pytest

import ttr_sim as ttr
from ttr_sim._generated import FAMILIES


def test_the_seed_decides_the_edition():
    assert ttr.random_edition(4) == ttr.random_edition(np.int64(4), cities=30)
    assert len({ttr.random_edition(seed, 12).board for seed in (0, 1, 2, 3, 2**32, 2**64 - 1)}) == 6


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(("cities", "seats"), [(8, 2), (12, 3), (16, 4), (24, 5), (128, 5)])
def test_a_board_is_connected_and_its_tickets_pay_their_distance(family, cities, seats):
    edition = ttr.random_edition(cities, cities, family=family)
    graph = edition.board.to_networkx()
    assert len(graph) == cities and nx.is_connected(graph) and nx.is_planar(nx.Graph(graph))
    assert all(name.isalpha() and name.istitle() for name in graph)
    assert edition.rules["max_players"] == seats
    for ticket in edition.board.tickets:
        assert ticket.points == nx.shortest_path_length(graph, ticket.a, ticket.b, "weight")


@pytest.mark.parametrize("house_rules", [False, True])
def test_games_end_properly_at_the_smallest_and_the_fullest_table(house_rules):
    endings = []
    for seed in range(24):
        edition = ttr.random_edition(seed, 8 + seed, house_rules=house_rules)
        for players in (2, edition.rules["max_players"]):
            games = ttr.Games(edition, count=10, players=players, seed=seed)
            endings += games.play_out(["planner"] * players).ended_by.tolist()
    assert np.isin(endings, ["stalemate", "turn_limit"]).mean() < 0.005


def test_rules_are_the_usas_unless_they_are_drawn():
    def changed(edition):
        return {rule for rule, value in ttr.edition("usa").rules.items() if edition.rules[rule] != value}

    assert all(changed(ttr.random_edition(seed, 14)) <= {"trains", "max_players"} for seed in range(10))
    drawn = set().union(*(changed(ttr.random_edition(seed, 16, house_rules=True)) for seed in range(30)))
    assert {"stations", "ticket_target", "colors", "district_points", "opening_hand"} <= drawn


def test_a_smaller_table_has_more_trains():
    full, pair = (ttr.random_edition(1, max_players=players).rules for players in (5, 2))
    assert pair["max_players"] == 2 and pair["trains"] > full["trains"]


def test_it_can_be_saved(tmp_path):
    edition = ttr.random_edition(5, 20, house_rules=True)
    edition.save(tmp_path)
    assert ttr.edition(tmp_path) == edition


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"seed": -1}, "seed must be a whole number"),
        ({"seed": None}, "seed must be a whole number"),
        ({"cities": 7}, "cities must be a whole number from 8 to 128"),
        ({"cities": 20.5}, "cities must be a whole number"),
        ({"family": "latice"}, "did you mean 'lattice'"),
        ({"max_players": 6}, "max_players must be a whole number from 2 to 5"),
        ({"cities": 12, "max_players": 5}, "5 players need at least 24 cities"),
        ({"house_rules": {"trains": 30}}, "house_rules must be True or False"),
    ],
)
def test_bad_arguments_are_refused_by_name(arguments, message):
    with pytest.raises(ttr.InputError, match=message):
        ttr.random_edition(**{"seed": 0} | arguments)
