"""Users' bots, good and bad, which the tests load from this file."""

import ctypes
import os
import random
import signal
import sys
import time
from pathlib import Path

import ttr_sim.agents

BOTS = __file__


class Dice:
    def __init__(self, pause: float = 0.0):
        self.pause = pause

    def act(self, view, rng):
        if self.pause:
            time.sleep(self.pause)
        return rng.choice(view.legal_actions())


class Chatty(Dice):
    def __init__(self):
        super().__init__()
        print("hello from the constructor")

    def reset(self):
        os.write(1, b"hello from a game\n")


class PlannerInPython:
    def __init__(self):
        self.planner = ttr_sim.agents.make("planner")

    def act(self, view, rng):
        return view.describe(self.planner.act(view, rng))


class Failing:
    """Fails in some way at its tenth decision, but only from seat 1."""

    def __init__(self, how: str):
        self.how = how

    def reset(self):
        self.decisions = 0
        if self.how == "reset":
            raise KeyError("no memory")

    def act(self, view, rng):
        self.decisions += 1
        if self.decisions == 10 and view.seat == 1:
            return getattr(self, self.how)()
        return rng.choice(view.legal_actions())

    def raises(self):
        raise ZeroDivisionError("<script>one too many</script>")

    def illegal(self):
        return "pass"

    def nonsense(self):
        return None

    def exits(self):
        sys.exit(3)

    def dies(self):
        os._exit(7)

    def segfaults(self):
        ctypes.string_at(0)

    def loops(self):
        while True:
            pass

    def blocks(self):
        signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        time.sleep(1000)


class Unlucky:
    """Whether it fails depends only on its view and its generator."""

    def act(self, view, rng):
        if (number := int(rng.integers(1000))) < 10:
            raise ValueError(f"drew {number} among {len(view.legal_actions())} moves")
        return rng.choice(view.legal_actions())


class OwnDice:
    def act(self, view, rng):
        return random.choice(view.legal_actions())


class Grudging:
    """Remembers earlier games."""

    decisions = 0

    def act(self, view, rng):
        self.decisions += 1
        return view.legal_actions()[self.decisions % len(view.legal_actions())]


class Signing(Dice):
    """Leaves its process's id in a folder."""

    def __init__(self, folder: str, pause: float = 0.0):
        super().__init__(pause)
        self.folder = Path(folder)

    def reset(self):
        (self.folder / str(os.getpid())).touch()


class Stillborn:
    def __init__(self):
        os._exit(5)
