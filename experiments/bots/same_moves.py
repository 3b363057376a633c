"""Does `policy` play the same games on a processor without vector extensions? It compiles afresh for one.

python -m experiments.bots.same_moves    # a few minutes
"""

import hashlib
import os
import subprocess
import sys

import ttr_sim as ttr
from ttr_sim._editions.rules import EDITIONS


def digest() -> str:
    """Of every value and move in 20 games of each edition."""
    policy, whole = ttr.agents.make("policy"), hashlib.sha256()
    for name in EDITIONS:
        games = ttr.Games(name, count=20, players=3, seed=0)
        while not games.over.all():
            probabilities, margins = policy.evaluate(games)
            actions = probabilities.argmax(axis=1)
            whole.update(actions.tobytes() + margins.tobytes())
            games.step(actions)
    return whole.hexdigest()


if __name__ == "__main__":
    if "NUMBA_CPU_NAME" in os.environ:
        print(digest())
    else:
        generic = subprocess.check_output(
            [sys.executable, __file__], env=os.environ | {"NUMBA_CPU_NAME": "generic"}, text=True
        )
        print(f"generic:        {generic.strip()}\nthis processor: {(own := digest())}")
        sys.exit(own != generic.strip())
