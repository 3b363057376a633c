"""One game and its replay in Firefox, where that is installed."""

import shutil

import pytest
from viewer.browser.person import CENTRE, LAPTOP, OUT_OF_SIGHT, STICKS_OUT, Person, eager, sketch

from ttr_sim.replay import Replay

FIREFOX = shutil.which("firefox") or shutil.which("firefox-esr")
pytestmark = pytest.mark.skipif(FIREFOX is None, reason="there is no firefox on PATH")


@pytest.fixture
def firefox(tmp_path):
    pytest.importorskip("marionette_driver")
    from viewer.browser.firefox import FirefoxPage

    page = FirefoxPage(FIREFOX, tmp_path)
    try:
        page.set_viewport_size(LAPTOP)
        yield page
    finally:
        page.close()


def test_a_game_and_its_replay(firefox, serve, tmp_path):
    from marionette_driver.keys import Keys

    start = sketch("europe", {"cards": {"red": 3, "green": 5}, "trains": 5}, deck=["green", "blue", "blue"])
    person = Person(firefox, *serve(start))
    firefox.type(f"mzur ven{Keys.ENTER}")
    assert person.texts("#choice h3") == ["Claim Venezia–Zürich"]
    firefox.type(Keys.ESCAPE * 2)
    firefox.eval_on_selector('[aria-label="claim Budapest-Wien red"]', "(node) => node.focus()")
    assert person.texts("#tip") == ["Budapest–Wien 1 red · 1 point"]
    firefox.type(Keys.SPACE)
    assert person.texts("#choice h3") == ["Claim Budapest–Wien"]
    firefox.type(Keys.ESCAPE)
    assert person.match.version == 0
    person.play("claim Venezia-Zürich green", "pay 2 green")
    person.play("pay 1 green")
    person.finish(eager)
    game = person.match.game
    assert person.texts("#result .total td") == [str(score) for score in game.result().scores]
    assert firefox.eval_on_selector_all(".seat, #zoom, #log", OUT_OF_SIGHT) == []
    assert firefox.eval_on_selector_all(".card small, .sheet > *, .seat > *", STICKS_OUT) == []
    assert firefox.evaluate("() => errors") == []

    (tmp_path / "game.json").write_text(person.match.replay_text(), "utf-8")
    replay = Replay.load(tmp_path / "game.json")
    replay.save_page(tmp_path / "game.html")
    firefox.goto((tmp_path / "game.html").as_uri())
    firefox.wait_for_function("document.querySelector('.player')")
    firefox.type(Keys.ARROW_RIGHT * 3)
    assert person.texts("#counter") == [f"Move 3 of {len(replay.moves)}"]
    assert "claimed Venezia–Zürich for 3 green" in person.texts("#caption")[0]
    firefox.type(Keys.END)
    firefox.move(*firefox.eval_on_selector("[data-part=routes] td", CENTRE))
    assert {route[:2] for route in person.routes_lit(".earned")} == {
        route[:2] for route in game.view(0).routes()
    }
    firefox.roll(*firefox.eval_on_selector("#map", CENTRE), -100)
    firefox.wait_for_function("document.querySelector('#map.zoomed')")
    assert firefox.evaluate("() => errors") == []
