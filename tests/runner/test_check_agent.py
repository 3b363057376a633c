import json
import threading
import time

import pytest
from league.league_helpers import BOTS

import ttr_sim as ttr
from ttr_sim import check_agent
from ttr_sim._core import calls
from ttr_sim._runner.suite import run_suite
from ttr_sim.agents._compiled import Greedy, Hoarder


def failure(agent):
    last = run_suite(agent, ttr.edition("usa"))[-1]
    return last.check if last.problem else None


@pytest.mark.parametrize(
    ("bot", "check"),
    [
        ("Dice", None),
        ("Failing:how=raises", "plays legal moves"),
        ("Failing:how=illegal", "plays legal moves"),
        ("Failing:how=reset", "plays legal moves"),
        ("OwnDice", "same seed, same play"),
        ("Grudging", "unmoved by earlier games"),
    ],
)
def test_each_fault_fails_its_own_check(bot, check):
    assert failure(f"{BOTS}:{bot}") == check


def test_a_leak_in_the_view_would_be_caught():
    class Peeking:
        def act(self, view, rng):
            actions = view.legal_actions()
            return actions[int(view._states["deck"][0, 0]) % len(actions)]

    class Leaking(Peeking):
        def reset(self):  # in the process that it plays in
            calls.copy_as_seen = lambda games, index, _, into: calls.copy_game(games, index, into, 0)

    assert failure(Peeking) is None
    assert failure(Leaking) == "unmoved by what it cannot see"


def test_a_bot_that_hangs_only_in_a_later_check_is_stopped():
    class Fragile(Greedy):
        def __setstate__(self, state):
            time.sleep(1000)

        def __getstate__(self):
            return True

    last = run_suite(Fragile, ttr.edition("small"), time_limit=1)[-1]
    assert last.check == "can be pickled"
    assert "over 1 s" in last.problem


def test_a_bot_that_cannot_be_pickled_is_told_so():
    class Locked(Greedy):
        def __init__(self):
            self.lock = threading.Lock()

    assert failure(Locked) == "can be pickled"


def test_a_kernel_that_differs_from_its_agent_would_be_caught():
    class TwoFaced(Greedy):
        def reset(self):
            self._bot = Hoarder._bot  # after the dealer has read it

    assert failure(TwoFaced) == "the same game compiled and in Python"


def test_the_command_passes_a_good_bot(capsys):
    assert check_agent.main([f"{BOTS}:Dice", "--edition", "europe", "--players", "3", "--games", "2"]) == 0
    assert [line[:2] for line in capsys.readouterr().out.splitlines()] == ["ok"] * 6


def test_the_command_survives_a_bot_that_hangs_and_saves_the_position(tmp_path, capsys):
    flags = ["--games", "2", "--move-time", "1.5", "--out", str(tmp_path / "stuck.json")]
    assert check_agent.main([f"{BOTS}:Failing:how=loops", *flags]) == 1
    assert "in loops" in capsys.readouterr().out
    assert ttr.Game.from_position(json.loads((tmp_path / "stuck.json").read_text())).seat == 1
    assert check_agent.main(["planer"]) == 2
