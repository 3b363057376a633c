"""The play server's answers and refusals."""

import json
import socket
import subprocess
import sys
from urllib.request import ProxyHandler, build_opener

import numpy as np
import pytest

import ttr_sim as ttr
from ttr_sim._viewer.match import Match
from ttr_sim._viewer.server import make_app
from ttr_sim.play import main
from ttr_sim.replay import Replay

ROUTE = "claim Ashport-Birchwick red"


def midgame():
    players = [{"cards": {"red": 3, "blue": 1, "locomotive": 1}}, {"cards": {"green": 4}}]
    players[1]["tickets"] = [list(ttr.load_board("small").tickets[0][:2])]
    return ttr.Game.from_position({"edition": "small", "players": players})


@pytest.fixture
def match():
    return Match(midgame(), ["greedy"], 0, seed=1)


@pytest.fixture
def client(match):
    return make_app(match).test_client()


def test_a_route_and_its_payment_are_one_click(client, match):
    assert client.get("/state").json["state"]["legal"][ROUTE] == ["pay 2 red 1 locomotive", "pay 3 red"]
    state = client.post("/act", json={"version": 0, "action": ROUTE, "payment": "pay 3 red"}).json["state"]
    assert state["frame"]["pieces"] == ["trains 0 0"] and state["legal"] == {} and match.game.seat == 1


@pytest.mark.parametrize(
    ("command", "body", "message"),
    [
        ("act", {"version": 5, "action": "draw deck"}, "The game had moved on"),
        ("act", {"action": "claim Ashport-Cinderby blue"}, "it takes 3 blue, and you have 3 red"),
        ("act", {"action": ROUTE, "payment": "pay 3 blue"}, "the route takes 3 red"),
        ("act", {"action": "draw deck", "payment": "pass"}, "Only a route or a station takes a payment"),
        ("act", {"action": "keep 1 2"}, "You cannot keep those tickets: a turn starts by"),
        ("act", {"action": "draw deck", "traded": ["red"]}, "more cards than are to be traded in"),
        ("act", {"action": "draw deck", "traded": 3}, "are a list"),
        ("hint", {"action": "draw deck"}, "no hint for what follows"),
        ("hint", {"action": ROUTE, "payment": "pay 3 red"}, "no hint for what follows"),
        ("review", {}, "ready when the game is over"),
        ("act", {"action": "fly"}, "'fly' is no action"),
        ("act", {"action": [1]}, "An action is text"),
        ("advance", {}, "No opponent is to move"),
        ("new", {"version": None}, "The game had moved on"),
    ],
)
def test_a_stale_or_illegal_click_changes_nothing_and_says_why(client, match, command, body, message):
    before = match.game.position()
    response = client.post(f"/{command}", json={"version": 0} | body)
    assert response.status_code == 409 and message in response.json["error"]
    assert match.game.position() == before and match.version == 0


def test_a_page_from_an_earlier_run_cannot_play(client, match):
    earlier = make_app(match).test_client().get("/state").headers["X-Run"]
    response = client.post("/act", json={"version": 0, "action": "draw deck"}, headers={"X-Run": earlier})
    assert response.status_code == 409 and match.version == 0


def test_the_person_cannot_move_for_an_opponent():
    match = Match(midgame(), ["greedy"], 1)
    response = make_app(match).test_client().post("/act", json={"version": 0, "action": "draw deck"})
    assert response.json["error"] == "Wait: it is the turn of greedy." and match.version == 0


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "elsewhere.test"},
        {"Host": "localhost.elsewhere.test:8045"},
        {"Origin": "http://elsewhere.test"},
        {"Origin": "http://localhost:9"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_other_sites_and_host_names_are_refused(client, match, headers):
    assert {client.get(path, headers=headers).status_code for path in ("/", "/state")} == {403}
    assert client.post("/act", json={"version": 0, "action": "draw deck"}, headers=headers).status_code == 403
    assert match.version == 0


def test_a_form_cannot_play(client, match):
    response = client.post("/act", data='{"version": 0, "action": "draw deck"}', content_type="text/plain")
    assert response.status_code == 415 and match.version == 0


def test_all_that_is_served_is_the_same_whatever_is_hidden(client):
    other = midgame().view(0).sample(np.random.default_rng(1))
    assert other.position()["players"][1] != midgame().position()["players"][1]
    twin = make_app(Match(other, ["greedy"], 0, seed=2)).test_client()
    for path in ("/", "/state", "/replay.json", "/replay.html"):
        assert client.get(path).data == twin.get(path).data
    hints = [each.post("/hint", json={"version": 0}).json["answer"] for each in (client, twin)]
    assert hints[0] == hints[1] and hints[0][0]["action"] in client.get("/state").json["state"]["legal"]


def test_a_failing_agent_stops_the_game_and_only_the_terminal_hears_why(tmp_path, capsys):
    (tmp_path / "bot.py").write_text("class Bot:\n    def act(self, view, rng):\n        return 'pass'\n")
    match = Match(midgame(), [f"{tmp_path / 'bot.py'}:Bot"], 1)
    match.advance()
    assert "cannot go on" in match.state()["failure"] and "pass" not in match.state()["failure"]
    assert "cannot play 'pass'" in capsys.readouterr().err
    forfeit = json.loads(match.replay_text())["forfeit"]
    assert (forfeit["seat"], forfeit["cause"]) == (0, "illegal_action") and "'pass'" in forfeit["message"]
    match.new_game()
    assert match.state()["failure"] is None


@pytest.mark.parametrize(
    ("query", "words"), [("", "is over"), ("?game=7", "is gone"), ("?run=1", "started again")]
)
def test_a_replay_that_cannot_be_had_says_why_in_plain_words(client, query, words):
    response = client.get(f"/replay.html{query}")
    assert (response.status_code, response.mimetype) == (409, "text/plain") and words in response.text


def test_each_game_is_kept_as_it_is_played_and_none_is_overwritten(tmp_path):
    (tmp_path / "game-1.json").write_text("mine")
    match = Match(midgame(), ["greedy"], 0, seed=1, out=tmp_path)
    match.act("draw deck")
    match.act("draw deck")
    match.new_game()
    match.act("keep 1 2")
    assert (tmp_path / "game-1.json").read_text() == "mine"
    assert Replay.load(tmp_path / "game-2.json").moves == ("draw deck", "draw deck")
    assert Replay.load(tmp_path / "game-3.json").moves == ("keep 1 2",)


def test_a_busy_port_is_named(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert main(["--edition", "small", "--port", str(port), "--no-browser"]) == 2
    assert f"port {port} is in use; choose another with --port" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--agents", "planer"], "did you mean 'planner'"),
        (["--edition", "nordic", "--agents", "random", "random", "random"], "takes 2, 3 players, not 4"),
        (["--seat", "2"], "--seat must be a whole number from 0 to 1"),
        (["--port", "70000"], "--port must be"),
    ],
)
def test_a_bad_call_names_its_cause(arguments, message, capsys):
    assert main(arguments) == 2
    assert message in capsys.readouterr().err


def test_a_missing_extra_is_named(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "flask", None)
    assert main([]) == 2
    assert "ttr-sim[play]" in capsys.readouterr().err


def test_the_command_serves_at_the_address_that_it_prints():
    command = [sys.executable, "-m", "ttr_sim.play", "--edition", "small", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().split()[2]
            assert address.startswith("http://127.0.0.1:")
            assert b"Juniper Bay" in build_opener(ProxyHandler({})).open(address).read()
        finally:
            server.terminate()
