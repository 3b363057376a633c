"""One headless browser with one tab, and play servers for it to talk to."""

import os
import shutil
import threading

import pytest
from viewer.browser.person import LAPTOP, Person

from ttr_sim._viewer import hints, review
from ttr_sim._viewer.match import Match
from ttr_sim._viewer.server import open_server

OFFLINE = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
# Painting the board takes most of a test's time, and no click lands on its paint.
UNPAINTED = """const sheet = new CSSStyleSheet();
sheet.replaceSync("#map :is(path, text) { display: none } * { box-shadow: none !important }");
document.adoptedStyleSheets = [sheet];"""


@pytest.fixture(scope="package")
def tab():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if path is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("there is no chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-gpu", *OFFLINE])
        context = browser.new_context(viewport=LAPTOP, reduced_motion="reduce")
        context.set_default_timeout(120_000)  # a bot may have to be compiled
        context.add_init_script(UNPAINTED)
        yield context.new_page()
        browser.close()


@pytest.fixture
def page(tab):
    """The tab, on which any error in a script fails the test."""
    errors = []

    def note(error):
        errors.append(error.stack)

    tab.on("pageerror", note)
    yield tab
    tab.remove_listener("pageerror", note)
    if tab.viewport_size != LAPTOP:
        tab.set_viewport_size(LAPTOP)
    assert errors == []


@pytest.fixture
def serve():
    """Serves a match on a free port, and gives it with its address."""
    servers = []

    def serve(game, opponents=("greedy",), seat=0):
        match = Match(game, opponents, seat, seed=1)
        servers.append(server := open_server(match, 0))
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        return match, f"http://127.0.0.1:{server.port}/"

    yield serve
    for server in servers:
        server.shutdown()


@pytest.fixture
def sit(page, serve):
    """Seats a person at a match."""
    return lambda *table, **more: Person(page, *serve(*table, **more))


@pytest.fixture
def show(page, tmp_path):
    """Opens a replay's page at a move."""

    def show(replay, move=0, seat=None):
        path = tmp_path / f"page-{len(list(tmp_path.iterdir()))}.html"
        replay.save_page(path, seat=seat)
        page.goto(f"{path.as_uri()}#{move}")
        page.wait_for_selector(".player")

    return show


@pytest.fixture(autouse=True)
def quick_advice(monkeypatch):
    monkeypatch.setattr(hints, "ROLLOUTS", 600)
    monkeypatch.setattr(review, "ROUNDS", ((3, 1, 60),))
