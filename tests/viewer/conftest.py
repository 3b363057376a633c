"""A headless browser, and a play server for it to talk to."""

import os
import shutil
import threading

import pytest

LAPTOP = {"width": 1366, "height": 720}


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if path is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("there is no chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    """A page on which any error in a script fails the test."""
    page, errors = browser.new_page(viewport=LAPTOP, reduced_motion="reduce"), []
    page.set_default_timeout(120_000)  # a bot may have to be compiled
    page.on("pageerror", lambda error: errors.append(error.stack))
    yield page
    page.close()
    assert errors == []


@pytest.fixture
def serve():
    """Serves a match on a free port, and returns its address."""
    from ttr_sim._viewer.server import open_server

    servers = []

    def start(match):
        servers.append(server := open_server(match, 0))
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        return f"http://127.0.0.1:{server.port}/"

    yield start
    for server in servers:
        server.shutdown()
