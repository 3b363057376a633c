import re
from pathlib import Path

import numpy as np
import pytest
from playing import sketch

import ttr_sim as ttr
from ttr_sim.agents._internal import graph_features

FEATURES = graph_features()
TABLES = [("usa", 2), ("europe", 5), ("switzerland", 3), ("first_journey", 2), ("london", 4), ("nordic", 2)]


def column(graph, key, name):
    return graph[key][..., FEATURES[key].index(name)]


def stages(edition, players, count=4, every=7):
    """A batch at every few decisions of its games, and at their end. Half the moves are random."""
    games, policy = ttr.Games(edition, count=count, players=players, seed=3), ttr.agents.make("policy")
    rng = np.random.default_rng(0)
    for step in range(5000):
        if step < players or step % every == 0 or games.over.all():
            yield games
        if games.over.all():
            return
        mask = games.action_mask()
        noise = 2 * rng.random(mask.shape) * (rng.random((count, 1)) < 0.5)
        games.step(((policy.evaluate(games)[0] + noise + 1) * mask).argmax(axis=1))


def same(graph, other):
    return graph.keys() == other.keys() and all(np.array_equal(graph[key], other[key]) for key in graph)


@pytest.mark.parametrize(("edition", "players"), TABLES)
def test_it_has_the_same_features_everywhere_and_a_row_for_each_legal_action(edition, players):
    for games in stages(edition, players):
        graph, mask = games.graph(), games.action_mask()
        assert {key: graph[key].shape[-1] for key in FEATURES} == {k: len(v) for k, v in FEATURES.items()}
        assert all(np.abs(graph[key]).max() <= 8 for key in FEATURES)
        for numbers, legal in zip(graph["action_numbers"], mask, strict=True):
            assert numbers[numbers >= 0].tolist() == np.flatnonzero(legal).tolist()
        assert not graph["actions"][graph["action_numbers"] < 0].any()
        assert np.array_equal(column(graph, "game", "over"), games.over)
        assert (column(graph, "seats", "present").sum(axis=1) == players).all()


@pytest.mark.parametrize(("edition", "players"), TABLES)
def test_it_follows_from_the_view_alone_for_every_seat(edition, players):
    rng, differs = np.random.default_rng(1), 0
    for games in stages(edition, players, count=1, every=5):
        for seat in range(players):
            view = games[0].view(seat)
            twin = ttr.Games.from_games([view.sample(rng)])
            graph = games.graph(seat=seat)
            assert same(graph, twin.graph(seat=seat))
            assert same({key: array[0] for key, array in graph.items()}, view.graph())
            differs += not same(games.graph(seat=seat, hidden=True), twin.graph(seat=seat, hidden=True))
    assert differs > 10


def test_its_rows_agree_with_the_board_and_the_position():
    edition = ttr.edition("europe")
    cities, tickets, seen = list(edition.board.cities), edition.board.tickets, set()
    for games in stages(edition, 3, count=1, every=1):
        view, graph = games[0].view(games.seat[0]), {key: array[0] for key, array in games.graph().items()}
        if games.over[0]:
            break
        held = np.flatnonzero(column(graph, "tickets", "held_by_0") == 1)
        assert {tickets[row] for row in held} == set(view.tickets)
        for row in held:
            assert {cities[end] for end in graph["ticket_ends"][row]} == {tickets[row].a, tickets[row].b}
        for row, choice in enumerate(view.choices()):
            seen.add(choice.kind)
            if choice.kind == "claim":
                route, place = choice.subject, graph["action_routes"][row]
                assert {cities[end] for end in graph["route_ends"][place]} == {route.a, route.b}
                assert 4 * column(graph, "routes", "length")[place] == route.length
                assert column(graph, "routes", "claimable")[place] == 1
                assert graph["action_cards"][row] == graph["route_colors"][place]
                assert (graph["route_colors"][place] == -1) == (route.color == "gray")
            elif choice.kind == "station":
                assert cities[graph["action_cities"][row]] == choice.subject
            elif choice.kind == "keep":
                assert {tickets[each] for each in graph["action_tickets"][row] if each >= 0} == set(
                    choice.subject
                )
    assert {"claim", "station", "keep", "pay", "draw"} <= seen
    for later in range(3):
        owned = np.flatnonzero(column(graph, "routes", f"owned_by_{later}"))
        assert len(owned) == len(games[0].position()["players"][(view.seat + later) % 3]["routes"]) > 0


def test_the_hidden_graph_shows_each_rivals_cards_tickets_and_plan_as_it_sees_them():
    for games in stages("usa", 3, every=30):
        hidden = games.graph(seat=1, hidden=True)
        for later in (1, 2):
            own = games.graph(seat=(1 + later) % 3)
            for key in ("cards", "tickets"):
                assert np.array_equal(column(hidden, key, f"held_by_{later}"), column(own, key, "held_by_0"))
            for name in ("plan_trains", "secured"):
                assert np.array_equal(
                    column(hidden, "seats", name)[:, later], column(own, "seats", name)[:, 0]
                )
    assert column(hidden, "tickets", "held_by_1").any()


def test_a_batched_agent_gets_the_graph_of_its_views():
    class Checker:
        def act_batch(self, views, rngs):
            graph = views.graph()
            assert np.array_equal(graph["routes"][-1], views[-1].graph()["routes"])
            return graph["action_numbers"][
                np.arange(len(views)), column(graph, "actions", "planners").argmax(1)
            ]

    games = ttr.Games("small", count=6, seed=0)
    assert np.array_equal(
        games.play_out([Checker(), "greedy"]).scores, games.play_out(["planner", "greedy"]).scores
    )


def test_a_seat_that_is_not_there_is_refused():
    games = ttr.Games("small", count=2, seed=0)
    for seat in (2, -1, [0, 2], 0.5, [0], "0"):
        with pytest.raises(ttr.InputError, match="seat"):
            games.graph(seat=seat)


def test_the_manual_names_every_feature():
    page = (Path(__file__).parents[2] / "docs/graph.md").read_text(encoding="utf-8")
    words = set(" ".join(re.findall(r"`([^`\n]+)`", page)).split())
    names = {name.rpartition(".")[2] for each in FEATURES.values() for name in each}
    assert {name for name in names if not {name, re.sub(r"_\d$", "", name)} & words} == set()


def claim_features(game, text):
    graph = game.view(game.seat).graph()
    row = graph["action_numbers"].tolist().index(game.parse(text))
    return dict(zip(FEATURES["actions"], graph["actions"][row].tolist(), strict=True))


def test_a_claim_says_what_it_cuts_off_and_what_it_does_to_the_longest_path():
    north = [["Helena", "Seattle", "yellow"], ["Duluth", "Helena", "orange"], ["Duluth", "Toronto", "pink"]]
    rival = {"routes": [*north, ["New York", "Pittsburgh", "white"]], "trains": 2, "ticket_count": 2}
    south = [["El Paso", "Los Angeles", "black"], ["El Paso", "Houston", "green"]]
    me = {"cards": {"red": 6}, "routes": [*south, ["Miami", "New Orleans", "red"]], "trains": 9}
    game = sketch(me | {"tickets": [["Los Angeles", "Miami"]]}, rival)
    block = claim_features(game, "claim Pittsburgh-Toronto gray")
    link = claim_features(game, "claim Houston-New Orleans gray")
    idle = claim_features(game, "claim Portland-Seattle gray")
    assert block["cut_points"] > 0.5 and block["rival_use"] > 0.3 and block["cut_gap"] > 0
    assert (4 * block["path_denied"], block["denies_best_path"], block["path_added"]) == (4, 1, 0)
    assert (4 * link["path_added"], link["takes_path"], link["cut_points"]) == (8, 2, 0)
    assert link["exposed_trains"] > 0 == idle["exposed_trains"] == idle["cut_points"] == idle["takes_path"]
