"""Two bots whose folders have modules of the same names."""

import json
import subprocess
import sys

import pytest

import ttr_sim as ttr

BRAIN = "import ttr_sim\nclass Brain:\n    def move(self, view, rng): return ttr_sim.agents.make({!r}).act(view, rng)"
# How a bot gets at its brain: the brain's file, what the bot's file starts with, and what `act` returns.
WAYS = {
    "import": ("brain.py", "import brain", "brain.Brain()"),
    "late": ("brain.py", "import importlib", "importlib.import_module('brain').Brain()"),
    "pickle": ("brain.py", "import pickle", "pickle.loads(b'cbrain\\nBrain\\n(tR.')"),
    "package": ("brain/deep.py", "from brain.deep import Brain", "Brain()"),
    "own path": (
        "lib/brain.py",
        "import sys; sys.path.insert(0, __file__[:-6] + 'lib'); import brain",
        "brain.Brain()",
    ),
}
SCRIPT = """
import json
import ttr_sim as ttr

specs = ["bot.py:Bot", "../old/bot.py:Bot"]
env = ttr.env.TicketToRideEnv("small", opponents=specs, seat=0)
_, info = env.reset(seed=0)
while "scores" not in info:
    info = env.step(info["action_mask"].argmax())[4]
league = ttr.league.run(specs, edition="small", games=4, workers=1, out="../out")
print(json.dumps([ttr.Game("small", seed=1).play_out(specs).scores, info["scores"].tolist(), list(league.rows.score)]))
"""


def lay_out(folder, way):
    file, start, brain = WAYS[way]
    for name, spec in (("new", "planner"), ("old", "greedy")):
        (folder / name / file).parent.mkdir(parents=True)
        (folder / name / file).write_text(BRAIN.format(spec))
        (folder / name / "bot.py").write_text(
            f"{start}\nclass Bot:\n    def act(self, view, rng): return {brain}.move(view, rng)"
        )


def run_in(folder, script):
    """From the new bot's folder, whose modules Python would otherwise find first."""
    done = subprocess.run([sys.executable, "-c", script], cwd=folder / "new", capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    (folder := tmp_path_factory.mktemp("built-in") / "new").mkdir()
    return run_in(
        folder.parent, SCRIPT.replace('["bot.py:Bot", "../old/bot.py:Bot"]', '["planner", "greedy"]')
    )


@pytest.mark.parametrize("way", WAYS)
def test_each_gets_its_own_in_play_out_environments_and_leagues(tmp_path, way, expected):
    lay_out(tmp_path, way)
    assert run_in(tmp_path, SCRIPT) == expected


def test_so_do_objects_and_the_script_keeps_the_one_that_it_imported(tmp_path, expected):
    lay_out(tmp_path, "import")
    script = SCRIPT.replace(
        "\nenv =", "\nimport brain as mine\nspecs = list(map(ttr.agents.make, specs))\nenv ="
    )
    assert run_in(tmp_path, f"{script}import brain; assert brain is mine") == expected


def test_each_bots_hash_covers_its_own_neighbour(tmp_path):
    lay_out(tmp_path, "import")
    run_in(tmp_path, SCRIPT)
    new, old = (
        set(agent["files"]) for agent in json.loads((tmp_path / "out/manifest.json").read_text())["agents"]
    )
    assert "brain.py" in new
    assert str(tmp_path / "old/brain.py") in old and "brain.py" not in old
    assert ttr.league.load(tmp_path / "out").games == 4
