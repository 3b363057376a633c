"""Make the pictures in docs/images from seeded games. Needs Playwright, Flask, and chromium on PATH.

python -m experiments.boards.make_pictures [--out DIR]
"""

import argparse
import shutil
import tempfile
import threading
from pathlib import Path

import networkx as nx
import numpy as np
from matplotlib.figure import Figure
from PIL import Image
from playwright.sync_api import Page, sync_playwright

import ttr_sim as ttr
from ttr_sim import render
from ttr_sim._viewer.match import Match
from ttr_sim._viewer.server import open_server
from ttr_sim.replay import Replay

SEED = 11
AGENTS = ["planner", "planner", "hoarder"]
SCREEN = {"width": 1440, "height": 810}


def heat_map(path: Path) -> None:
    """How many of the USA's shortest ways between two cities use each route."""
    board = ttr.load_board("usa")
    shares = nx.edge_betweenness_centrality(nx.Graph(board.to_networkx()), weight="weight")
    figure = Figure(figsize=(11, 5.7), layout="constrained")
    render.heat_map(board, shares, ax=figure.subplots(), label="share of shortest paths")
    figure.savefig(path, dpi=120)


def viewer(page: Page, path: Path) -> None:
    """Late in a game, just after a route is claimed."""
    replay = Replay.record(ttr.Game("europe", len(AGENTS), SEED), AGENTS, SEED)
    late = range(int(0.88 * len(replay.moves)), len(replay.moves))
    move = next(number + 1 for number in late if replay.moves[number].startswith("pay"))
    with tempfile.TemporaryDirectory() as folder:
        replay.save_page(Path(folder, "page.html"))
        page.goto(f"{Path(folder, 'page.html').as_uri()}#{move}")
        page.wait_for_selector(".player")
        page.screenshot(path=path)


def play(page: Page, path: Path) -> None:
    """Choosing a payment, with the planner having played the person's seat so far."""
    match = Match(ttr.Game("usa", len(AGENTS), SEED), AGENTS[1:], 0, SEED)
    stand_in, rng = ttr.agents.make("planner"), np.random.default_rng(SEED)
    while True:
        while match.game.seat != 0:
            match.advance()
        action = match.game.describe(stand_in.act(match.game.view(0), rng))
        if action.startswith("claim") and match.game.position()["turn"] > 62:
            break
        match.act(action)
    with open_server(match, 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{server.port}/")
        page.locator(f'[aria-label="{action}"]').first.press("Enter")
        page.screenshot(path=path)
        server.shutdown()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path(__file__).parents[2] / "docs" / "images")
    out = parser.parse_args().out
    out.mkdir(parents=True, exist_ok=True)
    heat_map(out / "heat_map.png")
    nordic = Replay.record(ttr.Game("nordic", len(AGENTS), SEED), AGENTS, SEED)
    Image.fromarray(render.rgb_array(nordic.game_after(len(nordic.moves) * 4 // 5), width=1400)).save(
        out / "board.png"
    )
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport=SCREEN, device_scale_factor=1.25, reduced_motion="reduce")
        viewer(page, out / "game.png")
        play(page, out / "play.png")
        browser.close()


if __name__ == "__main__":
    main()
