from pathlib import Path

import pytest
from playing import decisions, sketch

import ttr_sim as ttr

FOLLOWER = f"{Path(__file__).parents[2] / 'docs/examples/ticket_follower.py'}:Follower"


def names(routes):
    return [[route.a, route.b, route.color] for route in routes]


@pytest.mark.parametrize("edition", ["europe", "nordic", "first_journey", "switzerland"])
def test_the_answers_agree_with_the_position_and_the_legal_actions(edition):
    for game in list(map(ttr.Game.copy, decisions(ttr.Game(edition, 3, 2))))[::5]:
        view = game.view(game.seat)
        position, choices = view.position(), view.choices()
        me = position["players"][view.seat]
        assert {name: count for name, count in view.hand.items() if count} == me["cards"]
        assert (view.phase, view.face_up, view.trains()) == (
            position["phase"],
            position["face_up"],
            me["trains"],
        )
        assert [ticket.a for ticket in view.tickets + view.offer] == [
            name[0] for name in me["tickets"] + me["offer"]
        ]
        assert [names(view.routes(seat)) for seat in range(3)] == [
            each["routes"] for each in position["players"]
        ]
        assert [each.action for each in choices] == view.legal_actions()
        assert all(
            each.text == view.describe(each.action) and each.text.startswith(each.kind) for each in choices
        )
        if view.phase == "turn":
            payable = [route for route in view.open_routes() if view.cards_missing(route) == 0]
            assert payable == [each.subject for each in choices if each.kind == "claim"]
        assert view.text().endswith("\n".join(each.text for each in choices))
        assert view.text() == view.sample(0).view(view.seat).text()


def test_the_cheapest_way_uses_own_routes_and_avoids_a_rivals():
    view = sketch({"routes": [["Denver", "Santa Fe", "gray"]]}).view(0)
    assert names(view.cheapest_way("Denver", "El Paso")) == [["El Paso", "Santa Fe", "gray"]]
    assert view.cheapest_way("Santa Fe", "Denver") == []
    assert sum(route.length for route in view.cheapest_way("Denver", "El Paso", seat=1)) == 8
    assert sketch({"trains": 1}).view(0).cheapest_way("Denver", "El Paso") is None
    assert sum(route.length for route in ttr.Game("switzerland").view(0).cheapest_way("Bern", "France")) == 5
    with pytest.raises(ttr.BoardError, match="did you mean 'Denver'"):
        view.cheapest_way("Denvr", "Miami")


def test_missing_cards_count_ferries_and_wilds():
    view = sketch({"cards": {"red": 5, "locomotive": 1}}, edition="europe").view(0)
    missing = {(route.a, route.b): view.cards_missing(route) for route in view.open_routes()}
    assert (missing["Palermo", "Smyrna"], missing["Petrograd", "Stockholm"], missing["Berlin", "Essen"]) == (
        1,
        2,
        1,
    )


def test_rivals_moves_are_those_since_the_viewers_last_turn_and_hide_which_tickets():
    game = ttr.Game("usa", 3, seed=1)
    for action in (
        ["keep 1 2"] * 3 + ["draw deck"] * 2 + ["tickets", "keep 3", "draw deck", "draw deck", "draw deck"]
    ):
        game.step(action)
    texts = {seat: [move.text for move in moves] for seat, moves in game.view(0).seen_moves().items()}
    assert texts == {1: ["tickets", "keep 1 of the tickets"], 2: ["draw deck", "draw deck"]}
    assert [len(moves) for moves in game.view(2).seen_moves().values()] == [1, 0]
    assert game.describe(game.view(0).seen_moves()[1][1].action) == "keep 1"


@pytest.mark.parametrize("text", ["Pay 2 RED  1 wild.", " pay 2 red 1 locomotives . ", "pay 2 red 1 Wilds"])
def test_parse_forgives(text):
    assert ttr.edition("usa").describe(ttr.edition("usa").parse(text)) == "pay 2 red 1 locomotive"


def test_the_example_follows_its_tickets():
    results = ttr.Games("usa", count=8, seed=0).play_out([FOLLOWER, "greedy"])
    assert results.winners[:, 0].mean() > 0.7 and results.tickets_done[:, 0].mean() > 1.5
