"""What does a decision cost over `exec:`, against a Python bot that reads `position()`?

    python benchmarks/programs.py

All three bots choose at once, so the time is that of asking them. It is the league's own `seconds_per_move`.
"""

import shlex
import shutil
import sys
from pathlib import Path

from ttr_sim import league

EXAMPLES = Path(__file__).resolve().parents[1] / "docs/examples"
GAMES = 200


class Reader:
    def act(self, view, rng):
        view.position()
        return view.legal_actions()[0]


def main() -> None:
    agents = {
        "a Python bot that reads position()": Reader,
        "longest_route.py": f"exec:{shlex.join([sys.executable, str(EXAMPLES / 'longest_route.py')])}",
    }
    if shutil.which("node"):
        agents["dice.js"] = f"exec:{shlex.join(['node', str(EXAMPLES / 'dice.js')])}"
    results = league.run({"greedy": "greedy"} | agents, gauntlet=True, games=GAMES, workers=1, progress=False)
    assert not results.forfeits
    seconds = results.standings.set_index("agent").seconds_per_move[list(agents)]
    for label, each in seconds.items():
        print(f"{label:36} {each * 1e6:5.0f} µs  {each / seconds.iloc[0]:.2f} times")


if __name__ == "__main__":
    main()
