"""What the play page tells, and that it can be read."""

from viewer.browser.person import TABLET, sketch

import ttr_sim as ttr
from ttr_sim import render

STICKS_OUT = """(nodes) => nodes.filter((node) => {
    const [inner, outer] = [node, node.parentElement].map((each) => each.getBoundingClientRect());
    return inner.left < outer.left - 0.5 || inner.right > outer.right + 0.5 || node.scrollWidth > node.clientWidth + 1;
}).map((node) => node.textContent)"""


def way_shown(person):
    """The cities that the glowing routes touch."""
    lines = person.page.eval_on_selector_all(
        ".glow.way polyline", "(all) => all.map((line) => line.outerHTML)"
    )
    targets = person.page.eval_on_selector_all(
        ".route .target", "(all) => all.map((t) => t.getAttribute('points'))"
    )
    routes = [
        route for route, points in zip(person.board.routes, targets, strict=True) if points in "".join(lines)
    ]
    return {city for route in routes for city in route[:2]}


def test_a_station_counts_as_soon_as_it_is_built(page, sit):
    mine = {
        "routes": [["Budapest", "Wien", "red"]],
        "cards": {"red": 1},
        "tickets": [["Berlin", "Bucuresti"]],
    }
    person = sit(sketch("europe", mine, {"routes": [["Bucuresti", "Budapest", "gray"]]}, deck=["pink"] * 9))
    assert person.texts(".ticket .status") == ["10 to go"]
    person.play("station Budapest", "pay 1 red")
    assert person.texts(".ticket .status") == ["3 to go by station"]
    page.hover(".ticket")
    assert way_shown(person) == {"Berlin", "Wien", "Budapest", "Bucuresti"}


def test_a_free_tunnels_cards_and_new_face_up_cards_are_told(sit):
    deck = ["red", "red", "blue", "pink", "pink", "locomotive", "green", "green", "green", "white", "white"]
    row = ["locomotive", "locomotive", "red", "blue", "black"]
    person = sit(sketch("europe", {"cards": {"green": 2}}, deck=deck, face_up=row), ["hoarder"])
    person.play("claim Venezia-Zürich green", "pay 2 green")
    assert person.texts(".news") == ["0 Venezia–Zürich turned up 2 red 1 blue"]
    person.play("draw red")
    assert person.texts(".news") == ["0 Three locomotives: new face-up cards."]
    assert "all the face-up cards were replaced" in person.texts("#log li")[0]


def test_the_final_screen_adds_up_and_names_the_winners_seat(page, sit):
    first, second, third = (list(ticket[:2]) for ticket in ttr.load_board("europe").tickets[:3])
    winner = {"tickets": [["Edinburgh", "Paris"], first]}
    winner["routes"] = [
        ["Edinburgh", "London", "black"],
        ["Dieppe", "London", "gray"],
        ["Dieppe", "Paris", "pink"],
    ]
    players = [{"tickets": [second]}, {"tickets": [third]}, winner]
    game = ttr.Game.from_position({"edition": "europe", "players": players, "turns_left": 1})
    person = sit(game, ["greedy", "greedy"])
    person.play("draw deck")
    person.play("draw deck")
    result = person.match.game.result()

    def numbers(selector):
        return [int(text.replace("−", "-")) for text in person.texts(selector)]

    assert "greedy (seat 2) won" in page.inner_text("#result h3")
    assert person.texts(".bonus") == ["Longest path +0 +0 +10", "Unbuilt stations +12 +12 +12"]
    assert tuple(sum(numbers(f"[data-seat='{seat}'] .points")) for seat in range(3)) == result.ticket_points
    assert person.texts("[data-seat='2'] .points")[0] == "+7"
    assert page.eval_on_selector_all(".sheet .buttons, .sheet .buttons > *", STICKS_OUT) == []


def test_on_a_tablet_nothing_is_cut_and_a_tap_shows_a_way(page, sit):
    far = "The Very Long and Winding Road to the Old Harbour"
    board = ttr.load_board("usa").add_city(far).add_route(far, "Miami", 1).add_ticket(far, "Atlanta", 6)
    cards = dict.fromkeys([*ttr.edition("usa").rules["colors"], "locomotive"], 1)
    page.set_viewport_size(TABLET)
    mine = {"cards": cards, "tickets": [[far, "Atlanta"]]}
    person = sit(sketch("usa", mine, board=board.to_dict(), face_up=["orange", "yellow"] * 2 + ["white"]))
    assert page.eval_on_selector_all(".card small, .ticket .ends", STICKS_OUT) == []
    spot = page.locator(".ticket").bounding_box()
    touch = page.context.new_cdp_session(page)
    for kind, points in (("touchStart", [{"x": spot["x"] + 40, "y": spot["y"] + 8}]), ("touchEnd", [])):
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    touch.detach()
    assert way_shown(person) == {far, "Miami", "Atlanta"}


def test_names_on_the_map_keep_apart_in_the_browsers_font(page):
    page.goto("about:blank")
    page.set_content(render.svg("europe").replace("Helvetica", "monospace"))
    boxes = page.eval_on_selector_all(
        "text",
        "(all) => Object.fromEntries(all.map((t) => [t.textContent, [t.getBBox().x, t.getBBox().width]]))",
    )
    assert boxes["Amsterdam"][0] - sum(boxes["London"]) > 15


def test_each_destination_has_its_points_and_its_way(page, sit):
    mine = {"tickets": [["Bern", ["France", "Deutschland", "Italia", "Österreich"]]]}
    mine["routes"] = [
        ["Bern", "Interlaken", "blue"],
        ["Brig", "Interlaken", "white"],
        ["Brig", "Italia (Brig)", "green"],
    ]
    person = sit(sketch("switzerland", mine))
    assert person.texts(".ticket > .points") == ["8"] and person.texts(".ticket > .status") == ["✓ done"]
    assert person.texts(".destination") == [
        "5 France 5 to go",
        "6 Deutschland 6 to go",
        "8 Italia ✓",
        "11 Österreich 11 to go",
    ]
    page.hover(".destination")
    assert {"Bern"} < way_shown(person) and way_shown(person) & {*person.board.countries["France"]}
    assert "(" not in page.text_content("#map") and "dead end" in page.text_content("#rules")


def test_every_bonus_of_a_board_that_mixes_them_is_shown(page, sit):
    places = [ttr.City("A", district=2), ttr.City("B", district=2, attraction=True), "C", "D"]
    routes = [("A", "B", 1, "red"), ("B", "C", 1, "red"), ("A", "C", 1, "red"), ("C", "D", 1, "red")]
    board = ttr.Board(routes, [("A", "C", 3), ("A", "D", 2), ("B", "D", 2)] * 2, places)
    rules = {"grand_tour_points": [5, 10], "attraction_points": 3, "district_points": 2, "opening_tickets": 2}
    mine = {"routes": [[a, b, color] for a, b, _, color in routes[:3]], "tickets": [["A", "C"]]}
    person = sit(sketch("small", mine, board=board.to_dict(), rules=rules, turns_left=1))
    earned = ["Longest path +10", "Grand Tour +5", "Attractions +3", "Districts +4"]
    assert person.texts("[data-seat='0'] .bonuses span") == earned
    assert person.texts(".ticket .status") == ["✓ Grand Tour"]
    rules = page.text_content("#rules")
    assert all(words in rules for words in ("is 5, 10,", "touches scores 3", "2 times its number"))
    person.play("draw deck")
    person.play("draw deck")
    assert person.texts(".bonus") == [f"{row} +0" for row in earned]


def test_europe_mega_opens_with_seven_tickets_and_one_long_one_may_be_kept(page, sit):
    person = sit(ttr.Game("europe_mega", seed=1))
    assert page.inner_text("#choice h3") == "Keep at least 3 tickets, at most 1 long"
    assert ["long" in text for text in person.texts("label.ticket")] == [True] * 2 + [False] * 5
    for place in (1, 2, 7):
        person.press(f"label.ticket:nth-of-type({place})")
    assert page.is_disabled("#keep") and page.inner_text("#keep") == "Tick at most 1 long"
    person.play("keep 2 3")
    assert len(person.mine["tickets"]) == 3
