import json
import pickle
import runpy
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from playing import sketch

import ttr_sim as ttr
from ttr_sim._observations.observer import observe_one
from ttr_sim._paths import FAR
from ttr_sim.env import observation_layout

ROOT = Path(__file__).parents[2]
TABLES = [("usa", 2), ("usa", 5), ("europe", 3), ("nordic", 2), ("first_journey", 4), ("small", 3)]


def walk(edition, players, seed, every=1):
    """The positions of a random game, the last one included."""
    game, rng = ttr.Game(edition, players, seed), np.random.default_rng(seed)
    while not game.over:
        if rng.integers(every) == 0:
            yield game
        game.step(rng.choice(game.legal_actions()))
    yield game


def counts(view, extended=True):
    """Each part as the whole numbers that it was made from, by item."""
    layout = observation_layout(view.edition, view.players, extended=extended)
    whole = np.rint(view.observation(extended=extended) / layout._scales).astype(int).tolist()
    return {
        name: dict(zip(layout.items[name.partition(".")[0]], whole[part], strict=True))
        for name, part in layout.parts.items()
    }


def marked(part):
    return {item: value for item, value in part.items() if value}


@pytest.mark.parametrize(("edition", "players"), [*TABLES, ("india", 3), ("switzerland", 2), ("london", 4)])
def test_an_observation_follows_from_the_views_position_alone(edition, players):
    rng = np.random.default_rng(0)
    opening = ttr.Game(edition, players, 5)
    opening.step(opening.legal_actions()[0])
    for game in [opening, *(game.copy() for game in walk(edition, players, 1, every=8))]:
        seat = int(rng.integers(players))
        view, layout = game.view(seat), observation_layout(edition, players, extended=True)
        seen, every_part = view.observation(extended=True), counts(view)
        assert all(part == every_part[name] for name, part in counts(view, extended=False).items())
        assert (seen >= 0).all() and (seen <= layout._highest).all()
        # The environments read whole games, so the kernel must not look at what is hidden in them.
        reloaded = ttr.Game.from_position(json.loads(json.dumps(view.position())), seed=3)
        has_copies = game.edition._tables[
            "ticket_twinned"
        ].any()  # a position does not say which copy is held
        for whole in (game, view.sample(rng), game if has_copies else reloaded):
            assert np.array_equal(observe_one(layout, whole._states, seat), seen)


def test_a_rivals_opening_choice_does_not_show():
    layout, seen = observation_layout("usa", extended=True), []
    for choice in ("keep 1 2", "keep 1 2 3"):
        game = ttr.Game("usa", seed=1)
        game.step(choice)
        seen.append(observe_one(layout, game._states, 1))
    assert np.array_equal(*seen)


@pytest.mark.parametrize(("edition", "players"), TABLES)
def test_an_observation_holds_what_the_position_shows(edition, players):
    for game in walk(edition, players, 2, every=6):
        seat = game.seat
        position, parts = game.view(seat).position(), counts(game.view(seat))
        seats, me = position["players"][seat:] + position["players"][:seat], position["players"][seat]
        assert marked(parts["card.hand"]) == me["cards"]
        assert marked(parts["card.discards"]) == position["discards"]
        assert marked(parts["card.face_up"]) == {k: position["face_up"].count(k) for k in position["face_up"]}
        hidden = sum(rival["card_count"] - sum(rival["known_cards"].values()) for rival in seats[1:])
        assert sum(parts["card.unseen"].values()) == position["deck_count"] + hidden
        assert parts[f"game.phase_{position['phase']}"][""] == 1
        assert parts["game.turns_left"][""] == (position["turns_left"] or 0)
        assert parts["game.ticket_deck"][""] == position["ticket_deck_count"]
        assert set(marked(parts["ticket.held"])) == {"-".join(ticket) for ticket in me["tickets"]}
        assert marked(parts["ticket.offered"]) == {"-".join(t): n for n, t in enumerate(me["offer"], 1)}
        depths = {"-".join(t): batch["depth"] for batch in me["rejected"] for t in batch["tickets"]}
        assert marked(parts["ticket.depth"]) == marked(depths)
        done = {"-".join(t): n for n, player in enumerate(seats, 1) for t in player.get("done", ())}
        assert marked(parts["ticket.gone"]) == {t: 1 for t in depths if depths[t] is None} | done
        for kind in ("laid", "revealed"):
            assert marked(parts[f"card.{kind}"]) == (position["pending"] or {}).get(kind, {})
        assert list(parts["seat.trains"].values()) == [player["trains"] for player in seats]
        assert (
            list(parts["seat.longest_path"].values()) == np.roll(game.result().longest_path, -seat).tolist()
        )
        for after, player in enumerate(seats):
            assert marked(parts[f"card.known_{after}"]) == player["known_cards"]
            assert set(marked(parts[f"station.owner_{after}"])) == set(player["stations"])
            claims = {f"{a}-{b} {' '.join(rest)}": n for n, (a, b, *rest) in enumerate(player["routes"], 16)}
            assert marked(parts[f"route.owner_{after}"]) == claims


def dense_board():
    """As many cities as a board may have, so that a row of distances takes every vector."""
    rng, names = np.random.default_rng(0), [f"C{number}" for number in range(128)]
    graph = nx.connected_watts_strogatz_graph(128, 4, 0.3, seed=1)
    routes = [ttr.Route(names[a], names[b], int(rng.integers(1, 5)), "gray") for a, b in graph.edges]
    tickets = [ttr.Ticket(names[a], names[b], 5) for a, b in rng.permutation(128).reshape(-1, 2)]
    return ttr.edition("usa", board=ttr.Board(routes, tickets))


@pytest.mark.parametrize("name", ["usa", "nordic", "first_journey", "dense"])
def test_paths_and_the_plan_agree_with_networkx(name):
    edition = dense_board() if name == "dense" else ttr.edition(name)
    layout, planned_games = observation_layout(edition), 0
    routes = dict(zip(layout.items["route"], map(edition.route_for, layout.actions["route"]), strict=True))
    for game in walk(edition, 2, 3, every=10):
        parts, graph, built = counts(game.view(0)), nx.MultiGraph(), nx.Graph()
        graph.add_nodes_from(edition.board.cities)
        built.add_nodes_from(edition.board.cities)
        for text, route in routes.items():
            if parts["route.owner_0"][text] or parts["route.open"][text]:
                graph.add_edge(route.a, route.b, weight=(route.length + 2) * parts["route.open"][text])
            if parts["route.owner_0"][text] or parts["route.planned"][text]:
                built.add_edge(route.a, route.b, trains=route.length * parts["route.planned"][text])
        costs = dict(nx.all_pairs_dijkstra_path_length(graph))
        for *_, edge in graph.edges(data=True):
            edge["trains"] = max(0, edge["weight"] - 2)
        trains, best, joined = dict(nx.all_pairs_dijkstra_path_length(graph, weight="trains")), set(), 0
        for text, ticket in zip(layout.items["ticket"], edition.board.tickets, strict=True):
            assert parts["ticket.half_turns"][text] == costs[ticket.a].get(ticket.b, FAR)
            needed = trains[ticket.a].get(ticket.b, FAR)
            mine = parts["ticket.held"][text] or parts["ticket.offered"][text]
            assert parts["ticket.trains_needed"][text] == (needed if mine else 0)
            for claim in marked(parts["route.open"]) if parts["ticket.held"][text] else ():
                a, b, length = routes[claim][:3]
                for near, far in ((a, b), (b, a)):
                    if trains[ticket.a].get(near, FAR) + length + trains[ticket.b].get(far, FAR) == needed:
                        best.add(claim)
            joined += parts["ticket.held"][text] and nx.has_path(built, ticket.a, ticket.b)
        assert set(marked(parts["route.best_path"])) == best
        assert joined >= parts["game.tickets_joined"][""] + parts["game.tickets_planned"][""]
        trains = parts["game.plan_trains"][""]
        assert trains == built.size("trains") == sum(parts["ticket.plan_trains"].values())
        assert trains <= parts["seat.trains"]["viewer"]
        assert set(marked(parts["city.loose_end"])) == {city for city, degree in built.degree if degree == 1}
        planned_games += trains > 0
    assert planned_games > 2


def test_route_and_card_features_of_a_known_position():
    game = sketch(
        {
            "cards": {"blue": 2, "red": 3},
            "tickets": [["Denver", "El Paso"]],
            "routes": [["Denver", "Santa Fe", "gray"]],
        },
        {"routes": [["Dallas", "El Paso", "red"], ["Houston", "New Orleans", "gray"]]},
    )
    parts = counts(game.view(0))
    assert marked(parts["route.planned"]) == {"El Paso-Santa Fe gray": 1}
    assert marked(parts["route.half_turns_saved"]) == {"El Paso-Santa Fe gray": 4}
    assert marked(parts["ticket.trains_needed"]) == {"Denver-El Paso": 2}
    assert set(marked(parts["route.rival_gap"])) == {"Dallas-Houston gray", "El Paso-Houston green"}
    missing = parts["route.cards_missing"]
    assert [missing[r] for r in ("Atlanta-Miami blue", "Calgary-Helena gray", "Chicago-Duluth red")] == [
        3,
        1,
        0,
    ]
    assert parts["game.spare_trains"][""] == 41
    assert marked(parts["card.most_spare"]) == {"red": 1}


def test_each_choice_of_tickets_shows_what_it_adds():
    deck = [["Denver", "El Paso"], ["Calgary", "Salt Lake City"], ["Los Angeles", "New York"]]
    game = sketch({"trains": 12}, ticket_deck=deck)
    game.step("tickets")
    parts = counts(game.view(0))
    assert [parts["keep.trains"][keep] for keep in ("keep 1", "keep 2", "keep 3", "keep 1 2")] == [
        4,
        7,
        0,
        11,
    ]
    assert (parts["keep.points"]["keep 1 2 3"], parts["keep.points_lost"]["keep 1 2 3"]) == (32, 21)


def test_a_station_borrows_the_route_that_a_ticket_needs():
    mine = {"tickets": [["Edinburgh", "Paris"]]}
    rival = {"routes": [["Edinburgh", "London", "black"]]}
    blocked = counts(sketch(mine, rival, "europe").view(0))
    assert blocked["game.tickets_lost"][""] == 1
    assert set(marked(blocked["station.half_turns_saved"])) == {"Edinburgh", "London"}
    assert (
        counts(sketch(mine | {"stations": ["London"]}, rival, "europe").view(0))["game.tickets_planned"][""]
        == 1
    )


def test_the_layout_names_every_entry():
    layout = observation_layout("europe", 3)
    seen = ttr.Game("europe", 3, seed=1).view(0).observation()
    assert len({layout.describe(index) for index in range(layout.size)}) == layout.size == len(seen)
    routes = layout.group(np.stack([seen, seen]), "route")
    assert routes.shape == (2, len(layout.actions["route"]), 6)
    assert np.array_equal(routes[1, :, 1], seen[layout.parts["route.cards_missing"]])
    assert pickle.loads(pickle.dumps(layout)) is layout
    with pytest.raises(ttr.InputError, match="did you mean 'route'"):
        layout.group(seen, "routes")
    with pytest.raises(ttr.InputError, match="takes arrays of shape"):
        layout.group(seen[1:], "route")


def test_version_1_is_frozen_and_is_the_default():
    """Users' networks were trained on these numbers. Another layout needs a new keyword."""
    stored = json.loads((ROOT / "tests/fixtures/policies/observations_v1.json").read_text())
    for case, plain_size in zip(stored, [1150, 747, 597, 717], strict=True):
        view = ttr.Game.from_position(case["position"]).view(case["position"]["viewer"])
        assert view.observation(extended=True).tolist() == case["observation"]
        plain, full = (observation_layout(view.edition, view.players, extended=e) for e in (False, True))
        assert (plain.version, full.version, plain.size) == (1, 1, plain_size)
        kept = [case["observation"][part] for name, part in full.parts.items() if name in plain.parts]
        assert view.observation().tolist() == [entry for part in kept for entry in part]


def test_the_manual_is_current(capsys):
    runpy.run_path(str(ROOT / "docs/observations.py"))
    assert (ROOT / "docs/observations.md").read_text(encoding="utf-8") == capsys.readouterr().out


def test_a_pickled_layout_stays_extended():
    layout = observation_layout("europe", 3, extended=True)
    assert pickle.loads(pickle.dumps(layout)).parts == layout.parts


def test_the_best_paths_of_more_tickets_than_a_vector_holds_are_those_of_each():
    edition = ttr.edition("usa_mega")
    part = observation_layout(edition).parts["route.best_path"]

    def best_paths(tickets):
        players = [{"tickets": [[each.a, each.b] for each in tickets]}, {}]
        game = ttr.Game.from_position({"edition": "usa_mega", "players": players})
        return game.view(0).observation()[part] > 0

    tickets = sorted(edition.board.tickets, key=lambda ticket: ticket.points)[:40]
    expected = np.any([best_paths([ticket]) for ticket in tickets], axis=0)
    assert np.array_equal(best_paths(tickets), expected)
    assert not np.array_equal(best_paths(tickets[:32]), expected)
