"""The package as pip builds it, away from the checkout."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from ttr_sim.__main__ import COMMANDS, main

ROOT = Path(__file__).parent.parent


def pip(*arguments):
    subprocess.run(
        [sys.executable, "-m", "pip", *arguments, "--quiet", "--no-deps", "--no-build-isolation"], check=True
    )


def from_wheel(folder):
    pip("wheel", ROOT, "--wheel-dir", folder)
    return next(folder.glob("*.whl"))


def from_git(folder):
    if not (ROOT / ".git").exists():
        pytest.skip("this copy of the project is no git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [from_wheel, from_git])
def test_an_installed_package_runs_a_league(source, tmp_path):
    site = tmp_path / "site"
    pip("install", source(tmp_path), "--target", site)

    def python(*arguments):
        env = os.environ | {"PYTHONPATH": str(site)}
        return subprocess.check_output([sys.executable, *arguments], cwd=tmp_path, env=env, text=True)

    assert python("-c", "import ttr_sim; print(ttr_sim.__file__)").startswith(str(site))
    agents = ["random", "planner", "mcts:rollouts=10", "policy"]
    played = json.loads(
        python(
            site / "bin" / "ttr-sim",
            "tournament",
            "--agents",
            *agents,
            "--games",
            "2",
            "--out",
            "out",
            "--json",
        )
    )
    assert played["games"] == 12
    assert played["standings"][-1]["agent"] == "random"


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help_and_refuses_an_unknown_flag(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    assert f"usage: ttr-sim {command}" in capsys.readouterr().out
    assert main([command, "--no-such-flag"]) == 2
    assert capsys.readouterr().err.count("\n") == 1


def test_an_unknown_command_lists_the_others(capsys):
    assert main(["turnament"]) == 2
    assert "did you mean 'tournament'" in capsys.readouterr().err
