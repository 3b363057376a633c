"""The table of docs/benchmark.md: every built-in bot and example on every suite.

python -m experiments.leagues.benchmark_table runs/benchmark                      # the same command again resumes
python -m experiments.leagues.benchmark_table runs/benchmark --agents policy champion

Run it from the project's root. Give a new version of a bot a new folder.
"""

import argparse
from pathlib import Path

import ttr_sim as ttr

AGENTS = {
    **{name: name for name in ("champion", "mcts", "policy", "planner", "hoarder", "greedy", "random")},
    "ticket_follower.py": "docs/examples/ticket_follower.py:Follower",
    "longest_route.py": "exec:python3 docs/examples/longest_route.py",
    "dice.js": "exec:node docs/examples/dice.js",
}
STYLES = {"standard": ".1%", "quick": ".0%", "positions": ".2f"}


def row(name: str, folder: Path, workers: int | None) -> str:
    cells = []
    for suite, style in STYLES.items():
        result = ttr.benchmark.run(
            AGENTS[name], suite, out=folder / suite / name, workers=workers, progress=False
        )
        cells.append(f"{result.score:{style}} ({result.score_low:{style}} to {result.score_high:{style}})")
        if suite == "standard":
            cells += [f"{rate:{style}}" for rate in result.groups["win_rate"]]
    version = result.summary()["agent"]["version"]
    title = f"[{name}](examples/{name})" if version is None else f"`{name}`, version {version}"
    return f"| {' | '.join([title, *cells])} |"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("out", type=Path)
    parser.add_argument("--agents", nargs="+", choices=AGENTS, default=list(AGENTS))
    parser.add_argument("--workers", type=int)
    args = parser.parse_args()
    print(
        "| Agent | `standard` | USA | Editions | Unseen | `quick` | `positions` |\n|---|---|---|---|---|---|---|"
    )
    for name in args.agents:
        print(row(name, args.out, args.workers), flush=True)
