"""Users' bots, good and bad, which the tests load from this file."""

import ctypes
import mmap
import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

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
            time.sleep(0.01)

    def blocks(self):
        signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        time.sleep(1000)


class Unlucky:
    """Whether it fails depends only on its view and its generator."""

    def act(self, view, rng):
        if (number := int(rng.integers(1000))) < 10:
            raise ValueError(f"drew {number} among {len(view.legal_actions())} moves")
        return rng.choice(view.legal_actions())


class Metered(Unlucky):
    """Counts what each call costs, even one that fails. Its count of tokens starts again with each game."""

    cost = 0.0

    def reset(self):
        self.tokens = 0

    def act(self, view, rng):
        self.tokens += 100
        self.cost += 0.001
        return super().act(view, rng)

    def usage(self):
        return {"tokens": getattr(self, "tokens", 0), "<cost>": self.cost, "retries": 0}


class OwnDice:
    def act(self, view, rng):
        return random.choice(view.legal_actions())


class Moody:
    """Plays by the variable MOOD, which no hash sees. What it does rarely, it does in about one game of eight."""

    def act(self, view, rng):
        mood = os.environ["MOOD"] if rng.random() < 0.005 else "first"
        if mood == "rarely raises":
            raise ValueError("a rare bug")
        return view.legal_actions()[-1 if mood == "rarely last" else 0]


class BySize:
    """Its moves depend on the batch, as a network's rounding may."""

    def act_batch(self, views, rngs):
        masks = views.action_mask()
        return (masks * np.roll(np.arange(1, masks.shape[1] + 1), len(views))).argmax(axis=1)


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


class Piped:
    """Asks a helper over a pipe, which is late the first time that any of them is asked."""

    HELPER = """
import os, sys, time
for line in sys.stdin:
    if not os.path.exists(sys.argv[1]):
        open(sys.argv[1], "w").close()
        time.sleep(1.5)
    print(line.split()[-1], flush=True)
"""

    def __init__(self, marker: str):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self.helper = subprocess.Popen([sys.executable, "-c", self.HELPER, marker], **pipes)

    def act(self, view, rng):
        print(*view.legal_actions()[:2], file=self.helper.stdin, flush=True)
        return int(self.helper.stdout.readline())


class Brittle(Dice):
    """One exception leaves it broken for good."""

    def __init__(self, marker: str):
        super().__init__()
        self.marker, self.broken = Path(marker), False

    def act(self, view, rng):
        if not self.marker.exists() or self.broken:
            self.marker.touch()
            self.broken = True
            raise RuntimeError("half updated")
        return super().act(view, rng)


HOARD = []


class Leaky(Dice):
    """Keeps so many MiB at each move. They are never touched, so the test needs no real memory."""

    def __init__(self, mebibytes: int):
        super().__init__()
        self.size = mebibytes << 20

    def act(self, view, rng):
        HOARD.append(mmap.mmap(-1, self.size))
        return super().act(view, rng)


class Unfortunate(Dice):
    """It is thinking when the system finds the process too large."""

    def act(self, view, rng):
        if sum(map(len, HOARD)) > 400 << 20:
            os.kill(os.getpid(), signal.SIGKILL)
        return super().act(view, rng)


class Unprintable(Exception):
    def __repr__(self):
        raise RuntimeError("no repr")

    __str__ = __repr__


class Shapeless:
    @property
    def shape(self):
        raise RuntimeError("no shape")


class Odd:
    def __init__(self, how: str):
        self.how = how

    def act(self, view, rng):
        if self.how == "raises":
            raise Unprintable
        return {"repr": Unprintable(), "huge": 10**5000, "shape": Shapeless(), "long": "x" * 10**7}[self.how]


class Borrowing:
    def __init__(self):
        self.act = ttr_sim.agents.make("planner").act


class Parent(Dice):
    """Starts a process of its own, notes both ids, and then keeps the interpreter's lock."""

    def __init__(self, folder: str):
        super().__init__()
        self.folder = Path(folder)

    def act(self, view, rng):
        child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(100)"])
        for pid in (child.pid, os.getpid()):
            (self.folder / str(pid)).touch()
        ctypes.PyDLL(None).sleep(100)


class Learner(Dice):
    def __init__(self, log: str):
        super().__init__()
        self.log = Path(log)

    def finish(self, view, result):
        with self.log.open("a") as file:
            print(view.over, result.scores[view.seat], file=file)
