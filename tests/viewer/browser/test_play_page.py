"""Making moves on the play page, by mouse and by keyboard."""

from viewer.browser.person import eager, sketch

import ttr_sim as ttr
from ttr_sim.replay import Replay

ROUTE = "claim Ashport-Birchwick red"


def test_a_whole_game_of_europe_with_a_tunnel_and_a_station(page, sit, tmp_path):
    person = sit(ttr.Game(ttr.edition("europe", trains=8, opening_hand=12), seed=3))
    person.finish(eager)
    game = person.match.game
    assert person.mine["stations"] == ["Wien"]
    assert any(
        game.edition.route_for(f"claim {a}-{b} {color}").tunnel for a, b, color in person.mine["routes"]
    )
    assert page.inner_text("#result .total td >> nth=1") == str(game.result().scores[1]).replace("-", "−")
    with page.expect_download() as download:
        person.press("#save")
    download.value.save_as(tmp_path / "game.json")
    assert Replay.load(tmp_path / "game.json").game_after().position() == game.position()
    person.press("#new")  # it asks nothing, since the replay is saved
    page.wait_for_selector("body[data-phase=opening]")
    assert page.locator(".trains").count() == 0


def test_a_whole_race_from_the_last_seat(sit):
    person = sit(
        ttr.Game(ttr.edition("first_journey", ticket_target=1, opening_hand=12), 3, seed=1),
        ["planner", "greedy"],
        2,
    )
    person.finish(eager)
    assert person.texts("#result .total td") == [str(score) for score in person.match.game.result().scores]


def test_whole_turns_by_keyboard_alone(page, sit):
    person = sit(sketch("small", {"cards": {"red": 3}}))

    def reach(selector, key="Enter"):
        for _ in range(40):
            page.keyboard.press("Tab")
            if page.evaluate("(selector) => document.activeElement.matches(selector)", selector):
                return page.keyboard.press(key)
        raise AssertionError(f"Tab does not reach {selector}")

    def focused():
        return page.evaluate("document.activeElement.dataset.key ?? document.activeElement.ariaLabel")

    reach("[data-action=tickets]")
    page.wait_for_selector("body[data-phase=keep]")
    reach("[type=checkbox]", "Space")
    reach("#keep")
    page.wait_for_selector("body[data-phase=turn]")
    reach(f'[aria-label="{ROUTE}"]', "Shift")
    assert person.texts("#tip") == ["Ashport–Birchwick 3 red · 4 points"]
    for _ in range(3):  # as when it is held down
        page.keyboard.down("Enter")
    page.keyboard.up("Enter")
    assert focused() == "pay 3 red"
    page.keyboard.press("Escape")
    assert focused() == ROUTE and page.get_attribute(":focus", "aria-description") == "3 red · 4 points"

    page.keyboard.press("m")
    assert len(person.texts("#moves button")) == len(person.match.game.legal_actions())
    page.keyboard.type("birch ash")
    assert page.locator("#moves button:visible").all_inner_texts() == [
        "Claim Ashport–Birchwick\n3 red · 4 points"
    ]
    page.keyboard.press("ArrowDown")
    assert [route[:2] for route in person.routes_lit(".chosen")] == [("Ashport", "Birchwick")]
    page.keyboard.press("Enter")
    page.keyboard.press("Escape")
    assert focused() == f"move {ROUTE}"
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    page.wait_for_selector("[data-piece='trains 0 0']", state="attached")
    assert len(person.mine["tickets"]) == 1
    cancelled = """(keys) => keys.filter((key) => !document.body.dispatchEvent(
        new KeyboardEvent("keydown", { key, ctrlKey: key === "+", bubbles: true, cancelable: true })))"""
    assert page.evaluate(cancelled, ["F5", "+", "Tab"]) == []


def test_a_surcharge_is_shown_and_survives_a_reload(page, sit):
    person = sit(sketch("europe", {"cards": {"green": 3}}, deck=["green", "red", "red"]))
    person.play("claim Venezia-Zürich green", "pay 2 green")
    person.reload()
    assert "costs 1 more card" in page.inner_text("#choice") and "2 red" in page.inner_text("#choice")
    person.press("#hint")
    page.wait_for_selector(".hints button")
    assert sorted(person.texts(".hints b")) == ["Back out", "Pay 1 green"]
    person.play("decline")
    assert person.mine["routes"] == []


def test_a_nordic_trade_can_be_undone_and_is_played_only_when_confirmed(page, sit):
    person = sit(sketch("nordic", {"cards": {"pink": 1, "red": 1, "blue": 2, "green": 1}}))
    person.click("claim Bergen-Stavanger pink")
    assert "any 3 cards" in page.inner_text('[data-action="pay 1 pink"]')
    person.press("#hint")
    page.wait_for_selector(".hints button")
    assert person.texts(".hints b") == ["Pay 1 pink + any 3 other cards"]
    page.dblclick('[data-action="pay 1 pink"]')
    places = [button.bounding_box() for button in page.locator(".spare .card").all()]
    page.dblclick('[data-action="discard red"]', force=True)
    assert [button.bounding_box() for button in page.locator(".spare .card").all()] == places
    person.click("discard green")
    person.press("#undo")
    person.reload()
    assert person.texts(".spare .count") == ["0", "1", "2", "0"] and person.match.version == 0
    person.press("#hint")
    page.wait_for_selector(".hints button")
    assert sorted(person.texts(".hints b")) == ["Trade in 1 blue", "Trade in 1 green"]
    page.click(".hints button:has-text('blue')")
    person.play("discard blue", "confirm")
    assert person.mine["routes"] == [["Bergen", "Stavanger", "pink"]] and person.mine["cards"] == {"green": 1}


def test_illegal_stale_and_cancelled_clicks_change_nothing(page, sit):
    person = sit(sketch("small", {"cards": {"red": 3}}))
    person.press_route(1)
    refusal = "You cannot claim Ashport–Cinderby: it takes 3 blue, and you have 3 red."
    assert page.wait_for_selector("#notice").inner_text() == refusal
    person.click(ROUTE)
    person.reload()
    person.press("#help")
    assert "Longest path" in page.inner_text("#rules") and "Tunnels" not in page.inner_text("#rules")
    page.keyboard.press("Escape")
    assert not page.is_visible("#rules") and "Claim Ashport–Birchwick" in page.inner_text("#choice")
    page.keyboard.press("Escape")
    assert person.match.version == 0 and page.inner_text("#choice") == ""
    person.match.act("draw deck")  # as another tab would
    person.click("draw deck")
    page.wait_for_selector("body[data-phase=second_card]")
    assert "had moved on" in page.inner_text("#notice") and person.match.version == 1


def test_ticks_and_a_hint_outlast_a_reload_and_the_hint_can_be_followed(page, sit):
    person = sit(ttr.Game("small", seed=1))
    person.press("label.ticket:nth-of-type(2)")
    person.press("#hint")
    page.wait_for_selector(".hints button")
    hints = person.texts(".hints button")
    person.reload()
    assert person.texts(".hints button") == hints
    assert [box.is_checked() for box in page.locator("[type=checkbox]").all()] == [False, True, False]
    wins = [int(hint.split("Wins ")[1].split("%")[0]) for hint in hints]
    error = int(page.inner_text("#hints").split("give or take ")[1].split("%")[0])
    assert max(wins) - wins[0] <= 2 * error
    person.press(".hints button")
    page.wait_for_selector("body[data-phase=turn]")
    assert hints[0].startswith("Keep " + ", ".join(f"{a}–{b}" for a, b in person.mine["tickets"]))


def test_of_equal_tracks_or_cards_the_one_that_is_clicked_goes(page, sit):
    row = ["red", "blue", "red", "green", "green"]
    person = sit(sketch("usa", {"cards": {"red": 1}}, face_up=row, deck=["pink"]))
    second = [
        index for index, route in enumerate(person.board.routes) if {*route[:2]} == {"Dallas", "Houston"}
    ][1]
    page.dblclick("#market .card >> nth=2", delay=150)
    page.wait_for_selector("body[data-phase=second_card]")
    assert person.texts("#market .card:not(.pile)") == ["red", "blue", "pink", "green", "green"]
    person.play("draw deck")
    person.press_route(second)
    person.play("pay 1 red")
    assert page.locator(f"[data-piece='trains {second} 0']").count() == 1
