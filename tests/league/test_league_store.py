import errno
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest
from league.league_helpers import BOTS, replayed, snapshot, start_command, wait_until

import ttr_sim as ttr
from ttr_sim import league
from ttr_sim._runner import pacing as _pacing
from ttr_sim.agents._registry import BUILT_IN
from ttr_sim.league._batch import join
from ttr_sim.league._store import folder as _store
from ttr_sim.league._store import manifest as _manifest
from ttr_sim.league._store import rows

FIXTURE = Path(__file__).parents[1] / "fixtures/leagues/v1"
EUROPE, SPRT = FIXTURE.with_name("v1-europe"), FIXTURE.with_name("v1-sprt")
AGENTS = ["random", "greedy", "hoarder"]
WEIGHTED = """
import numpy as np
from its_helper import pick

class Bot:
    def __init__(self):
        self.weights = np.load("weights.npy")

    def act(self, view, rng):
        return pick(view.legal_actions(), rng)
"""


@pytest.fixture
def small_parts(monkeypatch):
    monkeypatch.setattr(_pacing, "MAX_JOBS", 25)
    monkeypatch.setattr(_store, "PART_GAMES", 1)


def stored_rows(folder):
    return pd.read_parquet(folder / "games")


def parts(folder, kind="games"):
    return sorted((folder / kind).glob("0*"))


def test_the_stored_rows_are_the_leagues_and_load_gives_it_back(tmp_path, small_parts):
    rules = ttr.edition("europe", board=ttr.load_board("europe").drop_ticket("Paris", "Wien"), trains=30)
    played = league.run(AGENTS, edition=rules, games=30, seed=2**64 - 1, out=tmp_path, keep_moves=True)
    loaded = league.load(tmp_path)
    in_memory = league.run(AGENTS, edition=rules, games=30, seed=2**64 - 1, keep_moves=True)
    pd.testing.assert_frame_equal(stored_rows(tmp_path), in_memory.rows)
    for table in ("rows", "standings", "head_to_head", "seats"):
        pd.testing.assert_frame_equal(getattr(played, table), getattr(loaded, table))
    assert loaded.edition == rules
    assert [loaded.moves(game) for game in range(90)] == [in_memory.moves(game) for game in range(90)]


def test_a_league_of_format_1_still_opens():
    stored = league.load(FIXTURE)
    assert (stored.agents, stored.games, stored.seed) == (("planner", "hoarder", "passer"), 12, 7)
    assert stored.standings.forfeits.tolist() == [0, 0, 8]
    assert stored.forfeits[0].cause == "illegal_action"
    assert stored.forfeits[0].rng().integers(1000) == 872
    assert replayed(stored, 1).result().scores == tuple(stored.rows.query("game == 1").score)


def test_a_stored_europe_league_of_three_players_still_replays():
    stored = league.load(EUROPE)
    assert (stored.edition, stored.players, stored.games) == (ttr.edition("europe"), 3, 6)
    assert stored.rows.score.tolist()[:6] == [105, 94, -39, 84, -53, 118]
    scores = [score for game in range(6) for score in replayed(stored, game).result().scores]
    assert scores == stored.rows.score.tolist()


@pytest.mark.parametrize("fixture", ["v1-europe", "v1-sprt", "v2"])
def test_a_league_of_each_format_resumes_and_has_the_rows_of_a_new_one(tmp_path, fixture):
    out = shutil.copytree(FIXTURE.with_name(fixture), tmp_path / fixture)
    stored = league.load(out)
    settings = stored._settings
    options = {name: getattr(settings, name) for name in ("edition", "players", "seed", "keep_moves", "sprt")}
    options |= {
        "agents": {each.label: each.spec for each in settings.entrants},
        "games": 10**5 + 2 if stored.sprt else 12,
    }
    first = snapshot(out / "games")
    resumed, new = league.run(**options, out=out), league.run(**options)
    assert first.items() <= snapshot(out / "games").items()
    assert json.loads((out / "manifest.json").read_text())["version"] == 2
    for results in (resumed, league.load(out)):
        pd.testing.assert_frame_equal(results.rows, new.rows)
        pd.testing.assert_frame_equal(results.bonuses, new.bonuses)
    assert stored_rows(out).score.tolist() == new.rows.score.tolist()


def test_the_bonuses_of_format_1_are_worked_out_as_they_were_paid():
    edition = ttr.edition("europe", globetrotter_bonus=7)
    played = league.run(["planner", "hoarder", "random"], edition=edition, players=3, games=30)
    batch = join(played._kept)
    table = rows.to_rows(batch, played._settings)
    without = table.drop_columns([name for name in table.column_names if name.endswith("_bonus")])
    assert batch.bonuses.any(axis=(0, 2)).tolist() == [True] * 3
    assert np.array_equal(rows.to_bonuses(without, edition, 3), batch.bonuses)


def test_a_stored_sequential_test_keeps_its_verdict():
    stored = league.load(SPRT)
    assert (stored.edition, stored.games) == (ttr.edition("small", trains=12), 22)
    settings = {"agent": "hoarder", "verdict": "better", "elo0": 0, "elo1": 100, "alpha": 0.1, "beta": 0.2}
    assert settings.items() <= stored.sprt.items()
    assert stored.sprt["evidence_better"] == pytest.approx(11.019527)


def test_more_games_extend_a_league_and_fewer_leave_it_alone(tmp_path, small_parts):
    league.run(AGENTS, games=20, out=tmp_path)
    first = snapshot(tmp_path / "games")
    league.run(AGENTS, games=50, out=tmp_path)
    assert first.items() <= snapshot(tmp_path / "games").items()
    pd.testing.assert_frame_equal(stored_rows(tmp_path), league.run(AGENTS, games=50).rows)
    before = snapshot(tmp_path)
    pd.testing.assert_frame_equal(
        league.run(AGENTS, games=10, out=tmp_path).rows, league.run(AGENTS, games=10).rows
    )
    assert snapshot(tmp_path) == before


def test_a_later_release_with_another_house_rule_resumes_a_league(tmp_path, monkeypatch):
    league.run(AGENTS, games=4, out=tmp_path)
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    del manifest["rules"]["turn_limit"]
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    first = snapshot(tmp_path / "games")
    monkeypatch.setattr("ttr_sim._support.version.VERSION", "9.0.0")
    with pytest.raises(ttr.InputError, match="the rule turn_limit is 1000 there and 500 here"):
        league.run(AGENTS, edition=ttr.edition(turn_limit=500), games=8, out=tmp_path)
    league.run(AGENTS, games=8, out=tmp_path)
    assert first.items() < snapshot(tmp_path / "games").items()
    pd.testing.assert_frame_equal(stored_rows(tmp_path), league.run(AGENTS, games=8).rows)


def revise(monkeypatch, bot):
    monkeypatch.setitem(BUILT_IN, bot, BUILT_IN[bot]._replace(version=99))


@pytest.mark.parametrize("version", ["rules_version", "the version of greedy"])
def test_a_release_that_would_play_other_games_opens_a_league_but_does_not_resume_it(
    tmp_path, monkeypatch, version
):
    league.run(AGENTS, games=2, out=tmp_path)
    before, written_by = snapshot(tmp_path), ttr.__version__
    monkeypatch.setattr("ttr_sim._support.version.VERSION", "9.0.0")
    if version == "rules_version":
        monkeypatch.setattr(_manifest, "RULES_VERSION", 99)
    else:
        revise(monkeypatch, "greedy")
    with pytest.raises(ttr.InputError, match=rf"{version} is \d+ there and 99 here.* ttr-sim {written_by}"):
        league.run(AGENTS, games=4, out=tmp_path)
    assert snapshot(tmp_path) == before
    assert league.load(tmp_path).games == 6


@pytest.mark.parametrize("by_first_release", [False, True])
def test_a_changed_bot_matters_only_to_the_leagues_that_seat_it(tmp_path, monkeypatch, by_first_release):
    league.run(AGENTS, games=2, out=tmp_path)
    if by_first_release:
        manifest = json.loads((tmp_path / "manifest.json").read_text())
        del manifest["bot_versions"]
        for agent in manifest["agents"]:
            del agent["version"]
        (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    revise(monkeypatch, "policy")
    assert league.run(AGENTS, games=2, out=tmp_path).games == 6
    revise(monkeypatch, "greedy")
    with pytest.raises(ttr.InputError, match="the version of greedy is 1 there"):
        league.run(AGENTS, games=4, out=tmp_path)


def test_a_stored_league_of_an_earlier_network_goes_on_with_it(tmp_path, monkeypatch):
    monkeypatch.chdir(FIXTURE.parents[3])
    own = "policy:path=tests/fixtures/policies/last_v2.npz"
    folder = shutil.copytree(FIXTURE.with_name("v2-policy"), tmp_path / "old")
    with pytest.warns(UserWarning, match="began with policy:version=2"):
        league.run(["policy", own], edition="small", games=4, out=folder)
    resumed = league.run(["policy:version=2", own], edition="small", games=12, out=folder)
    assert resumed.agents[0] == "policy"
    for spec, is_same in (("policy:version=2", True), ("policy", False)):
        assert (
            league.run([spec, own], edition="small", games=12).rows["score"].equals(resumed.rows["score"])
            == is_same
        )
    for _ in range(2):
        league.run(["policy", "policy:version=2"], games=2, edition="small", out=tmp_path / "both")
    assert [each.version for each in league.load(tmp_path / "both")._entrants] == [3, 2]


def test_a_manifest_needs_the_keys_of_version_1_and_no_later_ones(tmp_path, monkeypatch):
    describe = _manifest.describe
    monkeypatch.setattr(_manifest, "describe", lambda *args: describe(*args) | {"later": 1})
    assert league.load(FIXTURE).games == 12
    path = shutil.copytree(FIXTURE, tmp_path / "v1") / "manifest.json"
    manifest = json.loads(path.read_text())
    for key in manifest.keys() - {"format", "version"}:
        path.write_text(json.dumps({name: value for name, value in manifest.items() if name != key}))
        with pytest.raises(ttr.InputError, match=f"it lacks '{key}'"):
            league.load(path.parent)


def test_a_settled_test_stores_no_further_games(tmp_path):
    first = league.run(["planner", "hoarder"], sprt=True, out=tmp_path, keep_moves=True)
    before = snapshot(tmp_path)
    again = league.run(["planner", "hoarder"], sprt=True, out=tmp_path, keep_moves=True)
    assert first.sprt == again.sprt == league.load(tmp_path).sprt
    assert len(stored_rows(tmp_path)) == 2 * first.games
    assert replayed(again, again.games - 1).over
    assert snapshot(tmp_path) == before


def stop_midway(agents, out, stop):
    flags = ["--agents", *agents, "--workers", 1, "--out", out, "--games", 10**8]
    with start_command(*flags, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        try:
            wait_until(lambda: parts(out) or process.poll() is not None)
        finally:
            process.send_signal(stop)
        assert "Traceback" not in process.communicate()[1]
    return process.returncode


@pytest.mark.parametrize(
    ("stop", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGKILL, -9)]
)
def test_a_stopped_league_finishes_with_the_rows_of_an_unbroken_one(tmp_path, stop, status):
    assert stop_midway(AGENTS, tmp_path, stop) == status
    with pytest.warns(UserWarning, match="unfinished"):
        deals = league.load(tmp_path).deals
    league.run(AGENTS, games=2 * deals + 100, out=tmp_path)
    pd.testing.assert_frame_equal(stored_rows(tmp_path), league.run(AGENTS, games=2 * deals + 100).rows)


def test_a_killed_league_leaves_no_process_behind(tmp_path):
    stop_midway([f"{BOTS}:Signing:folder={tmp_path}", "greedy"], tmp_path / "out", signal.SIGKILL)
    (pid,) = tmp_path.glob("[0-9]*")
    wait_until(lambda: not is_running(int(pid.name)), seconds=20)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_neither_a_stuck_worker_nor_its_bots_own_process_outlives_a_league(tmp_path, stop):
    flags = ["--agents", f"{BOTS}:Parent:folder={tmp_path}", "greedy", "--workers", 1]
    with start_command(*flags, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        wait_until(lambda: len(list(tmp_path.iterdir())) == 2)
        process.send_signal(stop)
        wait_until(lambda: not any(is_running(int(pid.name)) for pid in tmp_path.iterdir()), seconds=20)


@pytest.mark.parametrize("module", ["numba", "pyarrow"], ids=["at the start", "later"])
def test_ctrl_c_during_an_import_prints_no_traceback(tmp_path, module):
    hook = f"""
import os, signal, sys
def interrupt(event, details):
    if event == "import" and details[0] == {module!r}:
        try:
            signal.raise_signal(signal.SIGINT)
        except KeyboardInterrupt:
            raise ImportError("as compiled modules report it") from None
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.addaudithook(interrupt)
"""
    (tmp_path / "sitecustomize.py").write_text(hook)
    command = start_command("--out", tmp_path / "out", env=os.environ | {"PYTHONPATH": str(tmp_path)})
    assert "Traceback" not in command.communicate()[1]
    assert command.returncode == 130


def test_a_folder_that_another_run_is_writing_is_refused(tmp_path):
    plan = league.run(AGENTS, games=2)._settings
    with _store.claim(tmp_path, plan) as store:
        store.extend_to(1)
        before = snapshot(tmp_path)
        with pytest.raises(ttr.InputError, match="another run is writing"):
            league.run(AGENTS, games=4, out=tmp_path)
        assert snapshot(tmp_path) == before


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_full_disk_loses_nothing(tmp_path, small_parts, monkeypatch):
    room = iter(range(6))

    def fsync(_):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        with pytest.raises(OSError, match=r"No space left .* the same command"):
            league.run(AGENTS, games=40, out=tmp_path, keep_moves=True)
    assert len(stored_rows(tmp_path)) == 2 * 50
    league.run(AGENTS, games=40, out=tmp_path, keep_moves=True)
    pd.testing.assert_frame_equal(stored_rows(tmp_path), league.run(AGENTS, games=40).rows)
    assert len(parts(tmp_path, "moves")) == len(parts(tmp_path))


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 3] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize("kind", ["games", "moves"])
@pytest.mark.parametrize(
    "damage", [flip_a_bit, lambda path: os.truncate(path, 100), lambda path: os.truncate(path, 0)]
)
def test_a_damaged_part_is_reported_and_replayed(tmp_path, small_parts, kind, damage):
    whole = league.run(AGENTS, games=30, out=tmp_path, keep_moves=True).rows
    damage(victim := parts(tmp_path, kind)[1])
    with pytest.raises(ttr.InputError, match=victim.name):
        league.load(tmp_path)
    with pytest.warns(UserWarning, match=f"{victim.name} is damaged.* 25 to 49"):
        mended = league.run(AGENTS, games=30, out=tmp_path, keep_moves=True)
    pd.testing.assert_frame_equal(stored_rows(tmp_path), whole)
    assert replayed(mended, 30).over


def test_a_lost_part_is_replayed(tmp_path, small_parts):
    whole = league.run(AGENTS, games=30, out=tmp_path).rows
    parts(tmp_path)[0].unlink()
    with pytest.raises(ttr.InputError, match="lacks games 0 to 24"):
        league.load(tmp_path)
    league.run(AGENTS, games=30, out=tmp_path)
    pd.testing.assert_frame_equal(stored_rows(tmp_path), whole)


@pytest.mark.parametrize(
    ("change", "difference"),
    [
        ({"seed": 1}, "seed is 0 there and 1 here"),
        ({"players": 3}, "players is 2 there and 3 here"),
        ({"agents": AGENTS[::-1]}, "the list of agents"),
        ({"agents": {"random": "planner", "greedy": "greedy", "hoarder": "hoarder"}}, "the spec of 'random'"),
        ({"edition": "europe"}, "edition is 'usa' there"),
        ({"edition": ttr.edition(trains=40)}, "the rule trains is 45 there and 40 here"),
        (
            {"edition": ttr.edition(board=ttr.load_board("usa").add_route("Miami", "Houston", 6))},
            "other routes",
        ),
        ({"gauntlet": True}, "3 tables there"),
        ({"keep_moves": True}, "keep_moves"),
        ({"move_time": 2}, "move_time"),
        ({"sprt": True}, "sprt"),
    ],
)
def test_another_league_is_refused_and_left_untouched(tmp_path, change, difference):
    league.run(AGENTS, games=2, out=tmp_path)
    before = snapshot(tmp_path)
    with pytest.raises(ttr.InputError, match=f"another league: .*{difference}"):
        league.run(**({"agents": AGENTS, "games": 4, "out": tmp_path} | change))
    assert snapshot(tmp_path) == before


def test_other_files_are_refused_and_left_untouched(tmp_path):
    (tmp_path / "thesis.tex").write_text("mine")
    for out, cause in ((tmp_path, r"thesis\.tex"), (tmp_path / "thesis.tex", "is a file"), ("", "a path")):
        with pytest.raises(ttr.InputError, match=cause):
            league.run(AGENTS, games=2, out=out)
    assert snapshot(tmp_path) == {tmp_path / "thesis.tex": b"mine"}


def test_a_stray_file_among_the_rows_is_refused(tmp_path):
    league.run(AGENTS, games=2, out=tmp_path)
    shutil.copy(parts(tmp_path)[0], tmp_path / "games/copy.parquet")
    with pytest.raises(ttr.InputError, match=r"copy\.parquet"):
        league.run(AGENTS, games=2, out=tmp_path)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 3}, "version 3"),
        ({"format": None}, "not the manifest"),
        ({"tables": [[0, 9]]}, "damaged"),
        ({"tables": [[0, 1]]}, "does not match"),
        ({"seed": 8}, "does not match"),
        ({"agents": 3}, "damaged"),
        ({"deals": "many"}, "damaged"),
    ],
)
def test_a_bad_manifest_is_named(tmp_path, change, cause):
    manifest = shutil.copytree(FIXTURE, tmp_path / "v1") / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    with pytest.raises(ttr.InputError, match=cause):
        league.load(manifest.parent)


def test_an_edited_bot_makes_another_league_and_its_games_outlive_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("bot.py").write_text(WEIGHTED)
    Path("its_helper.py").write_text("import random\ndef pick(actions, rng): return random.choice(actions)")
    np.save("weights.npy", [1.0])
    options = {"games": 2, "out": "out", "keep_moves": True, "workers": 1}
    league.run(["bot.py:Bot", "greedy"], **options)
    files = json.loads(Path("out/manifest.json").read_text())["agents"][0]["files"]
    assert sorted(files) == ["bot.py", "its_helper.py", "weights.npy"]

    np.save("weights.npy", [2.0])
    Path("bot.py").write_text(f"{WEIGHTED}# edited")
    with pytest.raises(ttr.InputError, match=r"edited \(bot.py, weights.npy\)"):
        league.run(["bot.py:Bot", "greedy"], **options)
    Path("bot.py").unlink()
    stored = league.load("out")
    assert replayed(stored, 1).result().scores == tuple(stored.rows.query("game == 1").score)


def test_a_scripts_bot_has_the_same_hash_in_every_process_until_it_is_edited():
    script = """
import dataclasses
import numpy as np
from ttr_sim._runner.digest import digest_object
WORDS, WEIGHTS = {"red", "blue", "green", "pink"}, np.arange(3)
def helper(x): return [word for word in WORDS if x in {"a", "b", "c"}]
@dataclasses.dataclass
class Bot:
    patience: int = 3
    def act(self, view, rng): return helper(WEIGHTS) and super().act()
for edit in ("", "WEIGHTS[0] = 5", "Bot.patience = 4", "def helper(x): return 1"):
    exec(edit)
    print(digest_object(Bot))
print(digest_object(Bot(1)), digest_object(Bot(2)))
"""
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed}
        ).split()
        for seed in "12"
    )
    assert first == second
    assert len(set(first)) == 6
