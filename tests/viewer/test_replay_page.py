"""The replay page, in a browser."""

import base64
import gzip
import json
import re

import pytest

import ttr_sim as ttr
from ttr_sim.replay import Replay

HOSTILE = "</script><img src=x onerror=alert(1)>$body"


@pytest.fixture(scope="module")
def replay():
    return Replay.record(ttr.Game("europe", 3, seed=4), ["planner", "random", "greedy"])


@pytest.fixture
def show(page, tmp_path):
    def show(replay, move=0, seat=None):
        replay.save_page(tmp_path / "page.html", seat=seat)
        page.goto(f"{(tmp_path / 'page.html').as_uri()}#{move}")
        page.wait_for_selector(".player")

    return show


def moves_shown(page):
    return int(page.inner_text("#counter").split()[1])


def test_stepping_through_a_whole_game_needs_no_network(page, show, replay):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    show(replay)
    seen = page.evaluate(
        """(moves) => Array.from({length: moves}, () => {
            document.getElementById("next").click();
            const count = (selector) => document.querySelectorAll(selector).length;
            const trains = [...document.querySelectorAll(".stats span:first-child b")];
            return [count(".trains"), count(".station"), trains.map((node) => Number(node.textContent))];
        })""",
        len(replay.moves),
    )
    game = replay.game_after(0)
    for move, shown in zip(replay.moves, seen, strict=True):
        game.step(move)
        players = game.position()["players"]
        pieces = [sum(len(player[key]) for player in players) for key in ("routes", "stations")]
        assert shown == [*pieces, [player["trains"] for player in players]]
    totals = page.locator("#result .total td").all_inner_texts()
    assert tuple(int(total.replace("−", "-")) for total in totals) == game.result().scores
    assert [url for url in requests if not url.startswith(("file:", "data:"))] == []


def test_keys_mouse_and_playing(page, show, replay):
    show(replay, 3)
    for key, moves in (("ArrowRight", 4), ("ArrowLeft", 3), ("ArrowUp", 2), ("End", len(replay.moves))):
        page.keyboard.press(key)
        assert moves_shown(page) == moves
    page.click("#first")
    assert moves_shown(page) == 0 and page.locator(".trains").count() == 0
    page.click("#scrub")
    middle = moves_shown(page)
    assert abs(middle - len(replay.moves) / 2) < 3
    page.keyboard.press("ArrowDown")
    assert moves_shown(page) > middle and replay.game_after(moves_shown(page)).position()["phase"] == "turn"
    page.select_option("#speed", label="Fast")
    page.click("#run")
    page.wait_for_function(f"Number(document.getElementById('scrub').value) > {middle + 8}")
    page.keyboard.press("Space")
    assert page.get_attribute("#run", "aria-label") == "Play"


def test_zooming_in_and_out_comes_back_to_the_whole_board(page, show, replay):
    show(replay)
    whole = page.get_attribute("#map", "viewBox")
    page.click("[aria-label='Zoom in']")
    assert float(page.get_attribute("#map", "viewBox").split()[2]) < float(whole.split()[2])
    page.click("[aria-label='Zoom out']")
    assert page.get_attribute("#map", "viewBox") == whole


def test_one_seats_view_puts_the_rivals_secrets_away(page, show, replay):
    show(replay, 30)
    players = replay.game_after(30).position()["players"]
    tickets = [[f"{a}–{b}" for a, b in player["tickets"]] for player in players]
    assert all(ticket in page.inner_text("aside") for held in tickets for ticket in held)
    page.click("[data-view='1']")
    text = page.inner_text("body")
    assert [[ticket in text for ticket in held] for held in tickets] == [
        [seat == 1] * len(held) for seat, held in enumerate(tickets)
    ]
    assert "if it ended now" not in text and "Points for routes" in page.text_content("#chart")
    page.hover(".ticket")
    assert page.locator(".arc.strong").count() == 1 and page.locator(".glow.way polyline").count() > 0


def test_a_page_for_one_seat_does_not_hold_the_others_secrets(replay, tmp_path):
    replay.save_page(tmp_path / "page.html", seat=2)
    packed = re.search(r'base64">(.*?)<', (tmp_path / "page.html").read_text("utf-8"))[1]
    data = json.loads(gzip.decompress(base64.b64decode(packed)))
    for frame in data["frames"]:
        assert ["secret" in holder for holder in (frame, *frame["players"])] == [False, False, False, True]
    assert all(("secret" in event) == (event["seat"] == 2) for event in data["events"])


def test_names_stay_text_and_an_unfinished_record_says_so(page, show):
    small = ttr.load_board("small")
    board = small.add_city("<img src=x>").add_route("<img src=x>", "Ashport", 1)
    board = ttr.Board(board.routes, board.tickets, board.places, name=HOSTILE)
    game = ttr.Game(ttr.edition("small", board=board), seed=1)
    show(Replay(game, ["keep 1 2"], [HOSTILE, "&amp;"]), 1)
    assert page.locator("img").count() == 0
    assert page.locator(".player h3").all_inner_texts() == [HOSTILE, "&amp;"]
    assert page.title().startswith(HOSTILE) and "src=x>" in page.text_content("#cities")
    assert "The record stops here" in page.inner_text("#caption")


def test_even_a_game_that_hits_the_turn_limit_is_under_a_megabyte(tmp_path):
    game = ttr.Game("first_journey", 4, seed=1)
    replay = Replay(game, ["tickets"] * game.edition.rules["turn_limit"])
    replay.save_page(tmp_path / "page.html")
    assert replay.game_after().result().ended_by == "turn_limit"
    assert (tmp_path / "page.html").stat().st_size < 1_000_000
