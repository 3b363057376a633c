"""Stored games are reported only for the bots that would play them."""

import hashlib
import json
from pathlib import Path

import pandas as pd
import pytest
from league.league_helpers import BOTS, snapshot

import ttr_sim as ttr
from ttr_sim import league, tournament
from ttr_sim._runner import enter, examine
from ttr_sim._runner.imports import imported_files

pytestmark = pytest.mark.filterwarnings("ignore:.* forfeits game")
LATE_IMPORT = (
    "class Bot:\n    def act(self, view, rng):\n        import brain\n        return brain.pick(view)\n"
)
BRAIN = "def pick(view): return view.legal_actions()[0]\n"


def run(spec, out, games=20, **options):
    return league.run([spec, "greedy"], edition="small", games=games, workers=1, out=out, **options)


@pytest.mark.parametrize(("before", "after"), [("first", "rarely last"), ("rarely raises", "first")])
def test_a_bot_that_has_changed_unseen_gets_neither_its_old_results_nor_more(
    tmp_path, monkeypatch, before, after
):
    monkeypatch.setenv("MOOD", before)
    assert len(run(f"{BOTS}:Moody", tmp_path, 40).forfeits) < 10
    stored = snapshot(tmp_path)
    monkeypatch.setenv("MOOD", after)
    with pytest.raises(ttr.InputError, match=r"Moody' no longer plays the games in .*: game \d+ now ends"):
        run(f"{BOTS}:Moody", tmp_path, 60)
    assert snapshot(tmp_path) == stored


def test_a_bot_that_is_not_repeatable_resumes_only_on_trust(tmp_path, capsys):
    run(f"{BOTS}:OwnDice", tmp_path, 4)
    flags = ["--agents", f"{BOTS}:OwnDice", "greedy", "--edition", "small", "--workers", "1"]
    flags += ["--games", "6", "--out", str(tmp_path)]
    first = league.load(tmp_path).rows
    assert tournament.main(flags) == 2
    assert "OwnDice' is not repeatable" in (error := capsys.readouterr().err) and "--trust-stored" in error
    assert tournament.main([*flags, "--trust-stored"]) == 0
    rows = league.load(tmp_path).rows
    assert len(rows) == 12
    pd.testing.assert_frame_equal(rows.head(8), first)


def test_an_agent_whose_moves_depend_on_its_batch_resumes(tmp_path):
    run(f"{BOTS}:BySize", tmp_path, 6)
    assert run(f"{BOTS}:BySize", tmp_path, 8).games == 8


def test_a_late_import_is_in_the_hash_and_a_league_that_was_stored_without_it_resumes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("bot.py").write_text(LATE_IMPORT)
    Path("brain.py").write_text(BRAIN)
    run("bot.py:Bot", "out", 2)
    manifest = json.loads(Path("out/manifest.json").read_text())
    assert sorted(manifest["agents"][0]["files"]) == ["bot.py", "brain.py"]
    own = manifest["agents"][0]["files"]["bot.py"]
    manifest["agents"][0] |= {"files": {"bot.py": own}, "sha256": hashlib.sha256(own.encode()).hexdigest()}
    Path("out/manifest.json").write_text(json.dumps(manifest))
    assert run("bot.py:Bot", "out", 4).games == 4
    Path("brain.py").write_text(f"{BRAIN}# edited")
    with pytest.raises(ttr.InputError, match=r"edited \(brain.py\)"):
        run("bot.py:Bot", "out", 4, trust_stored=True)


def test_a_programs_hash_covers_what_its_script_imports(tmp_path):
    (tmp_path / "bot.py").write_text("import brain")
    (tmp_path / "brain.py").write_text(BRAIN)
    (entrant,) = examine(enter([f"exec:python3 {tmp_path}/bot.py"]), ttr.edition("small"))
    assert [Path(file).name for file in entrant.files] == ["bot.py", "brain.py"]


def test_imports_are_followed_through_packages_and_nothing_else_is_taken(tmp_path):
    files = {
        "bot.py": "import json, kit.eyes\ndef act():\n    from kit import hands\n    train = 1",
        "kit/__init__.py": "",
        "kit/eyes.py": "from . import lens\nfrom .deep.nerve import *",
        "kit/lens.py": "import bot, for_python_2",
        "kit/deep/nerve.py": "from ..spine import signal",
        "kit/spine.py": "",
        "kit/hands.py": "",
        "for_python_2.py": "print 'hello'",
    }
    for name, text in (files | {"train.py": "", "kit/unused.py": ""}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert imported_files([tmp_path / "bot.py"], Path.is_file) == {tmp_path / name for name in files}


def test_a_built_in_object_of_another_release_is_known_by_its_play(tmp_path, monkeypatch):
    def resumed(name):
        return league.run({"it": ttr.agents.make(name), "greedy": "greedy"}, games=4, out=tmp_path)

    resumed("planner")
    monkeypatch.setattr("ttr_sim._runner.entrants.digest_object", lambda *_: "as new code would hash")
    monkeypatch.setattr("ttr_sim._support.version.VERSION", "9.0.0")
    assert resumed("planner").games == 4
    with pytest.raises(ttr.InputError, match="'it' no longer plays"):
        resumed("hoarder")
