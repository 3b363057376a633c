"""What must stay in sight and in reach: every seat, the whole map, and each part of a score."""

import pytest
from viewer.browser.person import LAPTOP, OUT_OF_SIGHT, PHONE, STICKS_OUT, TABLET, UPRIGHT, sketch

import ttr_sim as ttr

COVERED = """(nodes) => nodes.filter((node) => {
    const { x, y, width, height } = node.getBoundingClientRect();
    return !document.elementFromPoint(x + width / 2, y + height / 2)?.closest("#map");
}).map((node) => node.outerHTML)"""


@pytest.fixture
def five(sit):
    """Five seats in the final round. The person moves first, and has ten tickets."""
    tickets = [list(ticket[:2]) for ticket in ttr.load_board("europe").tickets[:10]]
    players = [
        {"tickets": tickets, "cards": {"blue": 2}},
        *({"trains": trains} for trains in (41, 42, 43, 2)),
    ]
    position = {"edition": "europe", "players": players, "turns_left": 5, "face_up": ["locomotive"]}
    return sit(ttr.Game.from_position(position), ["greedy"] * 4)


def test_five_seats_and_the_whole_map_stay_in_sight(page, five):
    assert five.texts("#banner") == ["Final round: this is your last turn"]
    assert five.texts(".seat small") == [f"{trains} trains" for trains in (45, 41, 42, 43, 2)]
    assert five.texts(".seat b") == ["0"] * 5
    for size in (PHONE, UPRIGHT, TABLET, LAPTOP):
        page.set_viewport_size(size)
        assert page.eval_on_selector_all(".route .target, .city .target", COVERED) == []
        five.press(".seat:last-child")
        assert page.eval_on_selector_all(".seat > *, [data-seat='4'] h3", OUT_OF_SIGHT) == [], size
        assert page.eval_on_selector_all(".seat > *", STICKS_OUT) == []

    page.evaluate("""() => {
        window.seen = [];
        const note = () => seen.push([$("banner").textContent, $("panels").scrollTop]);
        new MutationObserver(note).observe($("log"), { childList: true });
    }""")
    scrolled = page.evaluate("$('panels').scrollTop")
    five.play("draw locomotive")
    *during, at_the_end = page.evaluate("seen")
    assert len(during) == 4 and at_the_end[1] == 0
    assert {banner for banner, _ in during} == {"Final round: you have had your last turn"}
    assert scrolled > 0 and {top for _, top in during} == {scrolled}
    assert five.texts("#result th.own") == ["0 You"] and len(five.texts("#result th[scope=col]")) == 5
    assert page.eval_on_selector_all("#result table", STICKS_OUT) == []


def test_a_pinch_zooms_again_and_a_drag_pans(page, sit):
    person = sit(sketch("small", {"cards": {"red": 3}}))
    touch = page.context.new_cdp_session(page)

    def stroke(*moments):
        for kind, fingers in zip(("touchStart", "touchMove", "touchEnd"), (*moments, []), strict=True):
            points = [{"x": x, "y": 300, "id": finger} for finger, x in enumerate(fingers)]
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        return [float(number) for number in page.get_attribute("#map", "viewBox").split()]

    whole = float(page.get_attribute("#map", "viewBox").split()[2])
    assert stroke([450, 550], [400, 600])[2] == pytest.approx(whole / 2)
    left, _, width, _ = stroke([450, 550], [400, 600])
    assert width == pytest.approx(whole / 4) and stroke([500], [400])[0] > left
    assert stroke([300, 700], [480, 520])[2] == whole
    touch.detach()
    assert person.texts("#choice") == [""] and not page.is_visible("#notice")


def test_each_part_of_a_final_score_lights_up(page, sit):
    places = [ttr.City("A", district=2), ttr.City("B", district=2, attraction=True), "C", "D", "E", "F"]
    pairs = {"AB": 1, "BC": 1, "AC": 1, "CD": 3, "CE": 2, "CF": 1}
    routes = [(*pair, length, "red") for pair, length in pairs.items()]
    board = ttr.Board(routes, [("A", "C", 3), ("A", "D", 2), ("B", "D", 2)] * 2, places)
    rules = {"grand_tour_points": [5, 10], "attraction_points": 3, "district_points": 2, "opening_tickets": 2}
    mine = {"routes": [[*pair, "red"] for pair in pairs], "tickets": [["A", "C"]]}
    table = {"board": board.to_dict(), "rules": rules, "face_up": ["locomotive"]}
    person = sit(sketch("small", mine, turns_left=1, **table))
    earned = ["Longest path +10", "Grand Tour +5", "Attractions +3", "Districts +4"]
    assert person.texts("[data-seat='0'] .bonuses span") == earned
    assert person.texts(".ticket .status") == ["✓ Grand Tour"]
    rules = page.text_content("#rules")
    assert all(words in rules for words in ("is 5, 10,", "touches scores 3", "2 times its number"))
    person.play("draw locomotive")
    assert person.texts(".bonus") == [f"{row} +0" for row in earned]
    assert person.texts(".part") == ["6 routes", "Longest path: 8", "Grand Tour A–C", "★ B", "District 2"]

    def lit(selector, glow=".earned"):
        person.point(selector)
        return {route.a + route.b for route in person.routes_lit(glow)}

    assert lit("[data-part=routes] .own") == set(pairs) and lit("[data-part=routes] td:not(.own)") == set()
    assert lit("[data-part=attractions] .own") == lit(".part:nth-child(4)") == {"AB", "BC"}
    assert lit("[data-part=districts] .own") == lit(".part:nth-child(5)") == {"AB"}
    assert page.locator(".earned circle").count() == 2
    for tour in ("[data-part=grand_tour] .own", ".ticket"):
        assert (lit(tour, ".earned:not(.other)"), lit(tour, ".other")) == ({"AC"}, {"AB", "BC"})
    assert lit("[data-part=longest_path] .own") == set(pairs) - {"CF"}  # from D round the triangle to E
