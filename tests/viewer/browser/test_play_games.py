"""From one game to the next: slow agents, lost requests, replays and the review."""

import threading
import time

from viewer.browser.person import sketch

from ttr_sim._viewer import match, review

SLOW_BOT = """
import pathlib, time

class Bot:
    def act(self, view, rng):
        folder = pathlib.Path(__file__).parent
        (folder / "thinking").touch()
        while not (folder / "go").exists():
            time.sleep(0.01)
        return view.legal_actions()[0]
"""


def test_a_new_game_is_dealt_while_an_agent_thinks(page, sit, tmp_path):
    (tmp_path / "slow.py").write_text(SLOW_BOT)
    person = sit(sketch("small", {}, face_up=["locomotive"]), [f"{tmp_path / 'slow.py'}:Bot"])
    try:
        person.click("draw locomotive")
        while not (tmp_path / "thinking").exists():
            assert person.match.state()["failure"] is None
            time.sleep(0.01)
        page.once("dialog", lambda dialog: dialog.accept())
        person.press("#new")
        page.wait_for_selector("body[data-phase=opening]")
    finally:
        (tmp_path / "go").touch()
    person.play("keep 1 2")
    assert [event["seat"] for event in person.match.state()["events"]] == [0, 1]


def test_the_game_goes_on_after_a_request_fails(page, sit):
    person = sit(sketch("small", {}, face_up=["locomotive"]))
    page.route("**/advance", lambda route: route.abort(), times=1)
    person.click("draw locomotive")
    page.wait_for_function("document.getElementById('caption').textContent.includes('Trying again')")
    person.wait()
    assert "Your turn" in page.inner_text("#caption") and person.match.game.position()["turn"] == 2


def test_a_finished_game_is_reviewed_and_its_replay_outlasts_it(page, sit, monkeypatch):
    person = sit(sketch("small", {"cards": {"red": 3}}, turns_left=1))
    person.play("draw deck")
    person.play("draw deck")
    go_on = threading.Event()
    monkeypatch.setattr(match, "REVIEW_SECONDS", 0)
    monkeypatch.setattr(
        review.Review, "summary", lambda self, done=review.Review.summary: go_on.wait() and done(self)
    )
    try:
        person.press("#reviewing")
        page.wait_for_function("$('reviewed').value > 0.5")
        page.keyboard.press("Escape")
        assert page.is_visible("#reviewed")
        person.reload()
        assert page.evaluate("$('reviewed').value") > 0.5
    finally:
        go_on.set()
    first = page.wait_for_selector(".decision")
    assert "Your clear mistakes" in page.inner_text("#review") and "You would win" in first.inner_text()
    assert "Your routes would score" in first.inner_text() or "longest path" in first.inner_text()
    assert person.texts("#log .number") == ["1–2"]
    assert "Move 1: draw from the deck" in first.inner_text() and "with 3 red" in first.inner_text()
    assert "Chance of winning" in page.text_content("#review .chart")
    address = first.evaluate("(link) => link.href")
    questions = []
    page.once("dialog", lambda dialog: (questions.append(dialog.message), dialog.dismiss()))
    person.press("#new")
    assert "not saved" in questions[0] and person.match.game.over
    page.once("dialog", lambda dialog: dialog.accept())
    person.press("#new")
    page.wait_for_selector("body[data-phase=opening]")
    page.goto(address)
    assert "Move 1" in page.wait_for_selector(".decision[aria-current]").inner_text()
    assert page.inner_text("#counter") == "Move 1 of 2"
