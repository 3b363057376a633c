"""What a page is told: true to the engine, and no more than its seat may know."""

from collections import Counter, defaultdict

import networkx
import numpy as np
import pytest

import ttr_sim as ttr
from ttr_sim._viewer.frames import FrameRecorder
from ttr_sim.replay import Replay


def sketch(edition, mover, rival=None, **more):
    return ttr.Game.from_position({"edition": edition, "players": [mover, rival or {}], **more})


def told(game, *moves, viewer=None):
    recorder = FrameRecorder(game, viewer)
    for move in moves:
        recorder.step(move)
    return recorder


def is_joined(way):
    return way["needs"] == 0 and not way["contested"] and not way["new_stations"]


def shown_points(ticket, ways):
    pairs = zip(ticket.destinations, ways, strict=True)
    return max(
        (points for (_, points), way in pairs if is_joined(way)),
        default=-ticket.points,
    )


def first_ways(game, *keys):
    tickets = told(game).frame()["players"][0]["secret"]["tickets"]
    return [tuple(ticket["ways"][0][key] for key in keys) for ticket in tickets]


@pytest.mark.parametrize("edition", ["europe", "first_journey", "switzerland", "london"])
def test_ticket_progress_agrees_with_the_score_at_every_move(edition):
    replay = Replay.record(ttr.Game(edition, 3, seed=2), ["planner", "random", "random"])
    recorder, tickets = FrameRecorder(replay.game_after(0), None), replay.game_after().edition.board.tickets
    for move in replay.moves:
        recorder.step(move)
        result = recorder.game.result()
        for seat, player in enumerate(recorder.frame()["players"]):
            if edition == "first_journey":
                assert player["score"] == result.scores[seat]
                continue
            points = [shown_points(tickets[held["id"]], held["ways"]) for held in player["secret"]["tickets"]]
            assert points == [held["points"] for held in player["secret"]["tickets"]]
            assert sum(points) == result.ticket_points[seat] and player["score"] == result.route_points[seat]


def test_a_station_lends_one_route_and_a_surrounded_city_is_cut_off():
    own = {"routes": [["Sofia", "Athína", "pink"]], "stations": ["Athína"]}
    own["tickets"] = [["Smyrna", "Sofia"], ["Edinburgh", "Paris"], ["Paris", "Wien"]]
    rival = {"routes": [["Athína", "Smyrna", "gray"], ["Edinburgh", "London", "black"]]}
    assert first_ways(sketch("europe", own, rival, rules={"stations": 1}), "needs", "borrows") == [
        (0, True),
        (None, False),
        (8, False),
    ]


def test_a_station_rescues_a_ticket_before_it_is_done():
    own = {"stations": ["London"], "tickets": [["Edinburgh", "Paris"]]}
    rival = {"routes": [["Edinburgh", "London", "black"]]}
    assert first_ways(sketch("europe", own, rival), "needs", "borrows") == [(3, True)]


@pytest.mark.parametrize(
    ("routes", "ways"),
    [([], [(2, True), (2, False)]), ([["A", "Hub", "gray"]], [(0, True), (0, False)])],
)
def test_tickets_that_want_different_loans_do_not_both_count_on_the_station(routes, ways):
    board = ttr.Board([("A", "Hub", 2), ("Hub", "B", 1), ("Hub", "C", 1)], [("A", "B", 3), ("A", "C", 9)] * 3)
    own = {"stations": ["Hub"], "routes": routes, "tickets": [["A", "B"], ["A", "C"]]}
    rival = {"routes": [["Hub", "B", "gray"], ["Hub", "C", "gray"]]}
    game = sketch("small", own, rival, board=board.to_dict(), rules={"stations": 1})
    assert first_ways(game, "needs", "contested") == ways


@pytest.mark.parametrize(("trains", "way"), [(3, (3, False)), (2, (1, True))])
def test_taking_over_a_station_counts_the_trains_that_its_ticket_then_needs(trains, way):
    routes = [("A", "Hub", 1), ("Hub", "B", 1), ("Hub", "C", 1), ("A", "C", 2), ("D", "Hub", 1)]
    board = ttr.Board(routes, [("D", "B", 3), ("A", "C", 9)] * 3)
    own = {"stations": ["Hub"], "routes": [["A", "Hub", "gray"]], "tickets": [["D", "B"], ["A", "C"]]}
    rival = {"routes": [["Hub", "B", "gray"], ["Hub", "C", "gray"]]}
    game = sketch("small", own | {"trains": trains}, rival, board=board.to_dict(), rules={"stations": 1})
    assert first_ways(game, "needs", "contested") == [way, (0, False)]


@pytest.mark.parametrize(
    ("stations", "taken", "way"), [(2, [], (1, 2)), (1, [], (None, 0)), (2, ["A", "C"], (None, 0))]
)
def test_unbuilt_stations_count_where_there_is_room_for_them(stations, taken, way):
    board = ttr.Board([("A", "B", 1), ("B", "C", 1), ("C", "D", 1)], [("A", "D", 3)] * 6)
    rival = {"routes": [["A", "B", "gray"], ["B", "C", "gray"]], "stations": taken}
    game = sketch(
        "small", {"tickets": [["A", "D"]]}, rival, board=board.to_dict(), rules={"stations": stations}
    )
    assert first_ways(game, "needs", "new_stations") == [way]


@pytest.mark.parametrize("edition", ["india", "london", "new_york", "switzerland"])
def test_the_parts_that_are_lit_add_up_to_the_cores_score(edition):
    game = Replay.record(ttr.Game(edition, 3, seed=4), ["planner"] * 3).game_after()
    result, routes = game.result(), game.edition.board.routes
    for seat, player in enumerate(told(game).frame()["players"]):
        parts = defaultdict(list)
        for part in player["parts"]:
            parts[part["kind"]].append(part)
        bonuses = defaultdict(int, {name: points[seat] for name, points in result.bonuses.items()})
        path = [routes[index] for index in parts["longest_path"][0]["routes"]]
        assert sum(route.length for route in path) == result.longest_path[seat]
        assert networkx.has_eulerian_path(networkx.Graph([route[:2] for route in path]))
        assert len(parts["attractions"]) == bonuses["attractions"]
        assert sum(int(part["label"].split()[1]) for part in parts["districts"]) == bonuses["districts"]
        assert (0, 5, 10, 20, 30, 40)[min(len(parts["grand_tour"]), 5)] == bonuses["grand_tour"]
        assert not any({*part["routes"]} & {*part["other_routes"]} for part in parts["grand_tour"])
    assert edition == "switzerland" or any(sum(v) for k, v in result.bonuses.items() if k != "longest_path")


def test_a_tunnel_that_empties_the_deck_shows_the_cards_that_it_took():
    position = sketch("europe", {"cards": {"green": 2}}, deck=["red"]).position()
    rest = Counter(position["deck"][1:])
    position["players"][1]["cards"] = dict(rest - Counter(blue=9))
    game = ttr.Game.from_position(position | {"deck": ["red"], "discards": {"blue": min(rest["blue"], 9)}})
    assert told(game, "claim Venezia-Zürich green", "pay 2 green").events[-1]["revealed"] == {
        "red": 1,
        "blue": 2,
    }


@pytest.mark.parametrize("edition", ["usa_mega", "europe", "first_journey", "india"])
def test_a_seat_is_told_the_same_whatever_is_hidden_from_it(edition):
    replay, rng = Replay.record(ttr.Game(edition, 3, seed=3), ["random"] * 3), np.random.default_rng(0)
    game = replay.game_after(0)
    for move in replay.moves[:80]:
        other = game.view(1).sample(rng)
        assert FrameRecorder(game, 1).frame() == FrameRecorder(other, 1).frame()
        if game.seat != 1 and move in ("draw deck", "tickets") and edition != "first_journey":
            assert told(game, move, viewer=1).events == told(other, move, viewer=1).events
        game.step(move)


def test_an_opening_choice_stays_secret():
    two, three = (told(ttr.Game("usa", seed=1), move, viewer=1) for move in ("keep 1 2", "keep 1 2 3"))
    assert (two.frame(), two.events) == (three.frame(), three.events)
    public = told(ttr.Game("usa", seed=1), "keep 1 2").frame()["players"][0]
    assert public["tickets"] == 0 and len(public["secret"]["tickets"]) == 2


def test_a_blind_draw_is_named_only_to_the_drawer():
    game = sketch("usa", {}, deck=["pink", "white"], face_up=["red"] * 5)
    event = told(game, "draw red", "draw deck").events[-1]
    assert event["text"] == "took red face up, and drew 1 card blind"
    assert event["secret"] == {"text": "took red face up, and drew white blind", "move": "draw deck"}
    assert "secret" not in told(game, "draw red", "draw deck", viewer=1).events[-1]


@pytest.mark.parametrize(
    ("last", "words"),
    [
        ("pay 1 locomotive", "claimed Venezia–Zürich for 2 green + 1 locomotive (+2); the tunnel turned up"),
        ("decline", "backed out of the tunnel Venezia–Zürich, which turned up"),
    ],
)
def test_a_tunnel_is_told_in_full(last, words):
    game = sketch("europe", {"cards": {"green": 2, "locomotive": 1}}, deck=["green", "red", "red"])
    events = told(game, "claim Venezia-Zürich green", "pay 2 green", last).events
    assert [event["text"] for event in events] == [
        "chose Venezia–Zürich",
        "tried the tunnel Venezia–Zürich, turned up 2 red + 1 green and owes 1 more",
        f"{words} 2 red + 1 green",
    ]
