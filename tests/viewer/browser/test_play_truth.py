"""What the play page tells, and that it can be read."""

from viewer.browser.person import CENTRE, MIDDLE_OF_SPACE, STICKS_OUT, TABLET, sketch

import ttr_sim as ttr
from ttr_sim import render


def way_shown(person):
    """The cities that the glowing routes touch."""
    return {city for route in person.routes_lit(".way") for city in route[:2]}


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


def test_a_ticket_that_a_station_can_still_finish_is_not_lost(page, sit):
    own = [["Berlin", "Essen", "blue"], ["Amsterdam", "Essen", "yellow"], ["Amsterdam", "Bruxelles", "black"]]
    mine = {"routes": [*own, ["Bruxelles", "Paris", "red"]], "cards": {"red": 1, "pink": 2}}
    mine["tickets"] = [["Edinburgh", "Paris"], ["Berlin", "London"]]
    rival = {"routes": [["Edinburgh", "London", "black"], ["Amsterdam", "London", "gray"]]}
    person = sit(sketch("europe", mine, rival, deck=["white"] * 9))
    assert person.texts(".ticket .status") == ["3 + 1 station", "3 to go"]
    ferry = [route[:2] for route in person.board.routes].index(("Palermo", "Roma"))
    page.mouse.move(*page.eval_on_selector(f'[data-route="{ferry}"]', MIDDLE_OF_SPACE))
    assert person.texts("#tip") == ["Palermo–Roma 1 locomotive + 3 of any one colour · ferry · 7 points"]
    assert "If you paid in locomotives alone" in page.text_content("#rules")

    spot = page.eval_on_selector(".ticket", CENTRE)
    person.click("station London")
    page.mouse.move(*spot)
    page.press('[data-action="pay 1 red"]', "Enter")
    page.wait_for_function("document.body.dataset.version == 2")
    assert person.texts(".ticket .status") == ["3 to go by station", "✓ by station"]
    assert page.evaluate("(spot) => Boolean(document.elementFromPoint(...spot).closest('.ticket'))", spot)
    affordable = person.routes_lit(".affordable")
    assert affordable and page.locator(".arc.strong").count() == 0  # though a ticket is under the pointer
    person.point(".ticket")
    assert way_shown(person) > {"Edinburgh", "London", "Dieppe", "Paris", "Berlin"}
    assert person.routes_lit(".affordable") == affordable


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
    board = board.add_city(f"{far} East").add_route(f"{far} East", "Miami", 1)
    cards = dict.fromkeys([*ttr.edition("usa").rules["colors"], "locomotive"], 1)
    page.set_viewport_size(TABLET)
    mine = {"cards": cards, "tickets": [[far, "Atlanta"]]}
    person = sit(sketch("usa", mine, board=board.to_dict(), face_up=["orange", "yellow"] * 2 + ["white"]))
    assert page.eval_on_selector_all(".card small, .ticket .ends", STICKS_OUT) == []
    assert (
        len({page.text_content(f"[data-city='{board.cities.index(city)}']") for city in (far, f"{far} East")})
        == 2
    )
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
    person = sit(
        sketch("switzerland", mine, ticket_deck=[["Chur", ["Italia", "Österreich", "Deutschland", "France"]]])
    )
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
    person.play("tickets")
    assert "scores only the dearest one that you reach" in page.inner_text("#choice")


def test_europe_mega_opens_with_seven_tickets_and_one_long_one_may_be_kept(page, sit):
    person = sit(ttr.Game("europe_mega", seed=1))
    assert page.inner_text("#choice h3") == "Keep at least 3 tickets, at most 1 long"
    assert ["long" in text for text in person.texts("label.ticket")] == [True] * 2 + [False] * 5
    for place in (1, 2, 7):
        person.press(f"label.ticket:nth-of-type({place})")
    assert page.is_disabled("#keep") and page.inner_text("#keep") == "Tick at most 1 long"
    person.play("keep 2 3")
    assert len(person.mine["tickets"]) == 3
