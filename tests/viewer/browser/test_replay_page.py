"""The replay page, in a browser."""

import base64
import gzip
import json
import re

import pytest
from viewer.browser.person import LAPTOP, OUT_OF_SIGHT, UPRIGHT, sketch

import ttr_sim as ttr
from ttr_sim.replay import Replay, main

HOSTILE = "</script><img src=x onerror=alert(1)>$body"


@pytest.fixture(scope="module")
def replay():
    return Replay.record(
        ttr.Game(ttr.edition("europe", trains=16), 3, seed=4), ["planner", "random", "greedy"]
    )


def moves_shown(page):
    return int(page.inner_text("#counter").split()[1])


def test_stepping_through_a_whole_game_needs_no_network(page, show, replay):
    requests = []

    def note(request):
        requests.append(request.url)

    page.on("request", note)
    show(replay)
    seen = page.evaluate(
        """(moves) => Array.from({length: moves}, () => {
            document.getElementById("next").click();
            const count = (selector) => document.querySelectorAll(selector).length;
            const trains = [...document.querySelectorAll(".stats:not(.bonuses) span:first-child b")];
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
    page.remove_listener("request", note)
    assert [url for url in requests if not url.startswith(("file:", "data:"))] == []


def test_keys_mouse_playing_and_zooming(page, show, replay):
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


def test_a_seats_page_shows_nothing_of_the_moves_to_come(page, show, replay):
    def shown(moves):
        show(Replay(replay.game_after(0), moves, replay.names), 20, seat=1)
        heights = page.eval_on_selector_all(
            ".series", "(lines) => lines.map((line) => line.getBBox().height)"
        )
        return page.text_content("#chart"), heights, page.inner_text("aside")

    assert shown(replay.moves[:21]) == shown(replay.moves)
    page.keyboard.press("End")
    assert str(max(replay.game_after().result().scores)) in page.text_content("#chart")
    assert page.locator("[data-seat='0'] .ticket").count() > 0


def test_a_race_shows_as_many_tickets_done_as_it_counted(page, show):
    edition = ttr.edition("small", board=ttr.load_board("small"))
    board = ttr.Board(edition.board.routes, [("Ashport", "Birchwick", 1), *edition.board.tickets] * 2)
    game = ttr.Game(
        ttr.edition(
            "first_journey",
            board=board,
            ticket_target=1,
            coast_to_coast=False,
            colors=edition.rules["colors"],
        ),
        seed=1,
    )
    position = {key: game.position()[key] for key in ("edition", "board", "rules")}
    mine = {"cards": {"red": 3}, "tickets": [["Ashport", "Birchwick"]] * 2}
    start = ttr.Game.from_position(position | {"players": [mine, {}]})
    show(Replay(start, ["claim Ashport-Birchwick red", "pay 3 red"]), 2)
    assert page.inner_text("[data-seat='0'] .score") == "1 / 1"
    statuses = page.locator("[data-seat='0'] .status").all_inner_texts()
    assert statuses.count("✓ done") == 1 and "not counted" in statuses


def test_a_forfeit_is_told_and_its_message_only_to_who_may_know(page, show):
    forfeit = {"seat": 0, "cause": "illegal_action", "message": "the hand has <b>3 red"}
    replay = Replay(ttr.Game("small", seed=1), [], ["mine", "mine"], forfeit=forfeit)
    show(replay)
    assert "mine (seat 0) forfeited the game" in page.inner_text("#caption")
    assert "illegal move" in page.inner_text("#result") and "<b>3 red" in page.inner_text("#result")
    show(replay, seat=1)
    assert "illegal move" in page.inner_text("#result") and "3 red" not in page.inner_text("#result")


def test_the_commands_review_leads_to_the_decision(page, tmp_path, capsys):
    start = sketch("small", {"cards": {"red": 3}}, turns_left=1)
    Replay(start, ["draw deck", "draw deck"]).save(tmp_path / "game.json")
    assert main([str(tmp_path / "game.json"), "--review", "--out", str(tmp_path / "page.html")]) == 0
    assert "Move 1: draw from the deck\n  Better: claim " in capsys.readouterr().out
    page.goto((tmp_path / "page.html").as_uri())
    page.click(".decision")
    assert moves_shown(page) == 1 and page.locator(".glow.affordable polyline").count() == 1
    assert "Chance of winning" in page.text_content("#chart")
    page.click("[data-view='1']")
    assert page.inner_text("#review") == "" and "Chance" not in page.text_content("#chart")


def test_a_seats_review_opens_at_the_deal_and_leaves_room_for_the_log(page, replay, tmp_path, monkeypatch):
    decision = {"played": "draw tickets", "better": "pass", "action": "pass", "gain": "You would win. " * 5}
    decision["why"] = "You would complete a ticket. " * 4
    summary = {"seat": 1, "chances": [], "costliest": [decision | {"at": at} for at in (1, 5, 9)]}
    monkeypatch.setattr("ttr_sim._viewer.terminal.print_review", lambda *_: summary)
    replay.save(tmp_path / "game.json")
    assert (
        main([str(tmp_path / "game.json"), "--seat", "1", "--review", "--out", str(tmp_path / "page.html")])
        == 0
    )
    page.goto((tmp_path / "page.html").as_uri())
    page.wait_for_selector(".player")
    assert moves_shown(page) == 0 and page.inner_text("#result") == ""
    assert page.locator(".decision, [data-seat='0'] .ticket").count() == 0
    page.keyboard.press("End")
    assert page.locator(".decision").count() == 3
    for size in (LAPTOP, UPRIGHT):
        page.set_viewport_size(size)
        assert page.locator("#log").bounding_box()["height"] >= 80
        assert page.eval_on_selector_all("#log, .seat > *", OUT_OF_SIGHT) == []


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
