import pytest

import ttr_sim as ttr
from ttr_sim.agents import make

BOTS = """
from __future__ import annotations
from dataclasses import dataclass
from neighbour_of_bots import FIRST

@dataclass
class Camper:
    patience: int = 3
    bold: bool = False
    label: str = ""
    rate: float = 0.5

    def act(self, view, rng):
        return view.describe(view.legal_actions()[FIRST])

class Mute:
    pass

class Hasty:
    def act(self, view): ...
"""


@pytest.fixture
def bots(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "neighbour_of_bots.py").write_text("FIRST = 0")
    (tmp_path / "my_bots.py").write_text(BOTS)
    return tmp_path / "my_bots.py"


@pytest.mark.parametrize("source", ["my_bots.py", "my_bots", "{path}"])
def test_a_users_bot_takes_typed_options_and_plays(bots, source):
    bot = make(f"{source.format(path=bots)}:Camper:patience=5,bold=true,label=007:a,b,rate=2")
    assert vars(bot) == {"patience": 5, "bold": True, "label": "007:a,b", "rate": 2.0}
    assert ttr.Game(seed=1).play_out([bot, "planner"]).winners == (1,)


def test_an_edited_file_is_read_again(bots):
    assert make("my_bots.py:Camper").patience == 3
    bots.write_text(BOTS.replace("int = 3", "int = 4"))
    assert make("my_bots.py:Camper").patience == 4


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("planer", "did you mean 'planner'.*random, greedy, hoarder, planner"),
        ("mtcs:rollouts=5", "did you mean 'mcts'"),
        ("planner:depth=2", "takes no options"),
        ("mcts:rollout=2", "did you mean 'rollouts'"),
        ("mcts:rollouts", "key=value"),
        ("my_bots.py", "my_bots.py:Class"),
        ("my_bots.py:Kamper", "its agents are: Camper"),
        ("my_bots.py:Hasty", r"needs a method act\(self, view, rng\)"),
        ("my_bots.py:Mute", "needs a method act"),
        ("my_bots.py:Camper:patience=long", "patience must be a whole number"),
        ("my_bots.py:Camper:bold=ture", "bold must be true or false"),
        ("absent.py:Camper", "no file 'absent.py'"),
        ("absent.bots:Camper", "no module"),
        ("", "unknown agent"),
    ],
)
def test_a_bad_spec_says_what_would_work(bots, spec, message):
    with pytest.raises(ttr.AgentError, match=message):
        make(spec)


def test_a_file_that_fails_to_load_names_its_line(bots):
    bots.write_text("x = 1\ny = x / 0\n")
    with pytest.raises(ttr.AgentError, match=r"ZeroDivisionError.*my_bots.py, line 2"):
        make("my_bots.py:Camper")
