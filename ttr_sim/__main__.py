"""`ttr-sim NAME ...` is `python -m ttr_sim.NAME ...`."""

import importlib
import sys
from collections.abc import Sequence

from ttr_sim._support.cli import BAD_INPUT
from ttr_sim._support.errors import suggestion
from ttr_sim._support.version import VERSION

COMMANDS = {
    "tournament": "run a league of bots",
    "report": "write a stored league's report",
    "benchmark": "score an agent on a frozen suite, or check a result",
    "check_agent": "check that your own bot behaves",
    "board": "check a board's files",
    "advise": "weigh the moves in a position",
    "replay": "turn a game into a page to step through",
    "play": "play against the bots in a browser",
    "train": "train a policy by PPO",
    "balance": "measure what a board's routes and tickets are worth",
}


def main(argv: Sequence[str] | None = None) -> int:
    name, *rest = (sys.argv[1:] if argv is None else argv) or ["--help"]
    command = name.replace("-", "_")
    if command in COMMANDS:
        return importlib.import_module(f"ttr_sim.{command}").main(rest)
    if name == "--version":
        print(f"ttr-sim {VERSION}")
    elif name in ("-h", "--help"):
        print("usage: ttr-sim COMMAND [--help]\n")
        print("\n".join(f"  {known:<13}{purpose}" for known, purpose in COMMANDS.items()))
    else:
        known = f"{suggestion(name, COMMANDS)}; use one of {', '.join(COMMANDS)}"
        print(f"ttr-sim: error: unknown command {name!r}{known}", file=sys.stderr)
        return BAD_INPUT
    return 0


if __name__ == "__main__":
    sys.exit(main())
