"""The engine under a Numba that it does not know, and one that is switched off."""

import json
import os
import subprocess
import sys

# Between them these use every operation of `_jit`, in the parent and in a worker's process.
PLAY = """
import ttr_sim as ttr

class First:
    def act(self, view, rng):
        return view.legal_actions()[0]

league = ttr.league.run(["planner", "random", First], edition="europe", players=3, games=6, workers=1)
game = league.deal(0)
game.step("keep 1 2")
results = [league.rows.to_csv(), game.view(0).observation().tolist()]
"""


def test_an_unknown_version_warns_once_and_plays_the_same_games(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import numba; numba.__version__ = '9.9.0'")
    check = "import json, sys; assert 'ttr_sim._jit.tuned' not in sys.modules; print(json.dumps(results))"
    env = os.environ | {"PYTHONPATH": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", PLAY + check], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("does not know Numba 9.9.0") == 1
    exec(PLAY, here := {"__name__": "__main__"})
    assert json.loads(done.stdout) == here["results"]


def test_switching_the_compiler_off_gets_one_plain_line():
    command = [sys.executable, "-m", "ttr_sim.tournament"]
    done = subprocess.run(
        command, env=os.environ | {"NUMBA_DISABLE_JIT": "1"}, capture_output=True, text=True
    )
    (line,) = done.stderr.splitlines()
    assert (done.returncode, line.endswith("unset NUMBA_DISABLE_JIT")) == (2, True)
