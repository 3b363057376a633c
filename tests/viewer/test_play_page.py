"""Whole games, played in a browser by clicking."""

import numpy as np
import pytest

import ttr_sim as ttr
from ttr_sim._viewer.match import Match
from ttr_sim.replay import Replay

READY = "body[aria-busy=false]:not([data-phase=waiting])"
MIDDLE_OF_SPACE = """(node) => {
    const [a, b] = node.querySelector(".target").points;
    const { x, y } = new DOMPoint((a.x + b.x) / 2, (a.y + b.y) / 2).matrixTransform(node.getScreenCTM());
    return [x, y];
}"""


class Person:
    """Turns actions into mouse clicks."""

    def __init__(self, page, match, address):
        self.page, self.match, self.board = page, match, match.edition.board
        page.goto(address)
        page.wait_for_selector(READY)

    def press(self, selector):
        """A click at an element's centre, which reaches it only if nothing lies on top."""
        centre = """(node) => {
            node.scrollIntoView({ block: "nearest" });
            const { x, y, width, height } = node.getBoundingClientRect();
            return [x + width / 2, y + height / 2];
        }"""
        self.page.mouse.click(*self.page.eval_on_selector(selector, centre))

    def click(self, action):
        verb, _, rest = action.partition(" ")
        if verb == "claim":
            route = self.page.locator(f'.route[aria-label="{action}"]').first
            self.page.mouse.click(*route.evaluate(MIDDLE_OF_SPACE))
        elif verb == "station":
            self.press(f'[data-city="{self.board.cities.index(rest)}"] .target')
        elif verb == "keep":
            for place in rest.split():
                self.press(f"label.ticket:nth-of-type({place})")
            self.press("#keep")
        else:
            self.press(f'[data-action="{action}"]')

    def play(self, *actions):
        version = self.match.version
        for action in actions:
            self.click(action)
        self.page.wait_for_selector(f'{READY}:not([data-version="{version}"])')

    def finish(self, choose):
        while not self.match.game.over:
            game = self.match.game.copy()
            actions = [choose(game.view(game.seat))]
            game.step(actions[0])
            if game.position()["phase"] == "pay":
                actions.append(choose(game.view(game.seat)))
            self.play(*actions)


def eager(view):
    """Builds one station, goes for tunnels, and else claims the longest route of two or more."""
    actions = [view.describe(action) for action in view.legal_actions()]
    routes = {text: view.edition.route_for(text) for text in actions if text.startswith("claim ")}
    best = max(routes, key=lambda text: (routes[text].tunnel, routes[text].length), default=None)
    if "station Wien" in actions:
        return "station Wien"
    return best if best and routes[best].length > 1 else actions[0]


def sketch(edition, cards, **more):
    return ttr.Game.from_position({"edition": edition, "players": [{"cards": cards}, {}], **more})


@pytest.fixture
def sit(page, serve):
    def sit(game, opponents=("greedy",), seat=0):
        match = Match(game, opponents, seat, seed=1)
        return Person(page, match, serve(match))

    return sit


def test_a_whole_game_of_europe_with_a_tunnel_and_a_station(page, sit, tmp_path):
    person = sit(ttr.Game(ttr.edition("europe", trains=25), seed=3), ["planner"])
    person.finish(eager)
    game = person.match.game
    mine = game.position()["players"][0]
    assert mine["stations"] == ["Wien"]
    assert any(game.edition.route_for(f"claim {a}-{b} {color}").tunnel for a, b, color in mine["routes"])
    assert page.inner_text("#result .total td >> nth=1") == str(game.result().scores[1])
    with page.expect_download() as download:
        page.click("#save")
    download.value.save_as(tmp_path / "game.json")
    assert Replay.load(tmp_path / "game.json").game_after().position() == game.position()
    with page.expect_popup() as replay:
        page.click("#watch")
    assert replay.value.inner_text(".player h3 >> nth=0") == "You"
    page.click("#new")
    page.wait_for_selector("body[data-phase=opening]")
    assert page.locator(".trains").count() == 0


def test_a_whole_race_from_the_last_seat(page, sit):
    person, rng = (
        sit(ttr.Game("first_journey", 3, seed=1), ["planner", "greedy"], 2),
        np.random.default_rng(0),
    )
    person.finish(lambda view: view.describe(rng.choice(view.legal_actions())))
    scores = person.match.game.result().scores
    assert page.locator("#result .total td").all_inner_texts() == [str(score) for score in scores]


@pytest.mark.parametrize(("answer", "routes"), [("pay 1 green", 1), ("decline", 0)])
def test_a_surcharge_is_shown_and_survives_a_reload(page, sit, answer, routes):
    person = sit(sketch("europe", {"green": 3}, deck=["green", "red", "red"]))
    person.play("claim Venezia-Zürich green", "pay 2 green")
    page.reload()
    page.wait_for_selector(READY)
    assert "costs 1 more card" in page.inner_text("#choice") and "2 red" in page.inner_text("#choice")
    person.play(answer)
    assert len(person.match.game.position()["players"][0]["routes"]) == routes


def test_trading_cards_for_a_nordic_ferry(page, sit):
    person = sit(sketch("nordic", {"pink": 1, "red": 2, "blue": 1}))
    person.click("claim Bergen-Stavanger pink")
    assert "any 3 cards" in page.inner_text('[data-action="pay 1 pink"]')
    person.play("pay 1 pink")
    for kind in ("red", "blue", "red"):
        person.play(f"discard {kind}")
    assert person.match.game.position()["players"][0]["routes"] == [["Bergen", "Stavanger", "pink"]]


def test_illegal_stale_and_cancelled_clicks_change_nothing(page, sit):
    person = sit(sketch("small", {"red": 3}))
    page.mouse.click(*page.locator('[data-route="1"]').evaluate(MIDDLE_OF_SPACE))
    assert "it takes 3 blue, and you have 3 red" in page.wait_for_selector("#notice").inner_text()
    person.click("claim Ashport-Birchwick red")
    page.click("#cancel")
    assert person.match.version == 0 and page.inner_text("#choice") == ""
    person.match.act("draw deck")  # as another tab would
    person.click("draw deck")
    page.wait_for_selector("body[data-phase=second_card]")
    assert "had moved on" in page.inner_text("#notice") and person.match.version == 1


def test_a_hint_can_be_followed_and_the_rules_are_on_the_page(page, sit):
    person = sit(ttr.Game("small", seed=1))
    page.click("#help")
    assert "Longest path" in page.inner_text("#rules") and "Tunnels" not in page.inner_text("#rules")
    page.keyboard.press("Escape")
    page.click("#hint")
    best = page.wait_for_selector(".hints button").inner_text()
    page.click(".hints button")
    page.wait_for_selector("body[data-phase=turn]")
    kept = person.match.game.position()["players"][0]["tickets"]
    assert best.startswith("Keep " + ", ".join(f"{a}–{b}" for a, b in kept)) and "wins" in best
