import json
import os

import pandas as pd
import pytest
from league.league_helpers import BOTS, replayed, start_command

import ttr_sim as ttr
from ttr_sim import league

pytestmark = pytest.mark.filterwarnings("ignore:.* forfeits game")

FAILURES = {
    "raises": ("error", "ZeroDivisionError", "in raises"),
    "illegal": ("illegal_action", "pass", "IllegalActionError"),
    "nonsense": ("illegal_action", "None", "IllegalActionError"),
    "exits": ("error", "SystemExit", "in exits"),
    "dies": ("crash", "status 7", ""),
    "segfaults": ("crash", "signal 11", "in segfaults"),
    "loops": ("time", "over 1 s", "in loops"),
    "blocks": ("time", "over 1 s", ""),
}


@pytest.fixture(scope="module")
def troubled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("troubled")
    agents = {"greedy": "greedy"} | {how: f"{BOTS}:Failing:how={how}" for how in FAILURES}
    league.run(agents, gauntlet=True, games=2, move_time=1, keep_moves=True, out=folder)
    return league.load(folder)


@pytest.mark.parametrize("how", FAILURES)
def test_a_failing_bot_forfeits_that_game_and_the_league_goes_on(troubled, how):
    cause, message, traceback = FAILURES[how]
    (forfeit,) = (forfeit for forfeit in troubled.forfeits if forfeit.agent == how)
    assert (forfeit.seat, forfeit.cause) == (1, cause)
    assert message in forfeit.message
    assert traceback in forfeit.traceback

    game = replayed(troubled, forfeit.game)
    assert game.position() == forfeit.position
    rows = troubled.rows.set_index("game")
    lost = rows.loc[forfeit.game]
    assert tuple(lost.score) == game.result().scores
    assert (lost.win.tolist(), lost.forfeited.tolist()) == ([1, 0], [False, True])
    assert set(lost.ended_by) == {"forfeit"}
    assert set(rows.loc[forfeit.game + 1].ended_by) == {"trains"}
    assert troubled.standings.set_index("agent").forfeits[[how, "greedy"]].tolist() == [1, 0]


def test_the_others_share_the_win():
    with pytest.warns(UserWarning, match="forfeits game 0: KeyError"):
        results = league.run(
            [f"{BOTS}:Failing:how=reset", "random", "planner"], players=3, games=6, workers=1
        )
    assert results.rows.groupby("agent").win.unique().map(list).tolist() == [[0], [0.5], [0.5]]
    assert results.endings == {"forfeit": 6}
    assert "Forfeits" in str(results)


def test_a_forfeit_reproduces_and_is_the_same_on_any_workers():
    spec = f"{BOTS}:Unlucky"
    one, two = (league.run([spec, "greedy"], games=12, workers=workers) for workers in (1, 2))
    pd.testing.assert_frame_equal(one.rows, two.rows)
    assert one.forfeits == two.forfeits
    assert 0 < len(one.forfeits) < 12
    for forfeit in one.forfeits:
        view = ttr.Game.from_position(forfeit.position).view(forfeit.seat)
        with pytest.raises(ValueError, match="drew") as caught:
            ttr.agents.make(spec).act(view, forfeit.rng())
        assert str(caught.value) in forfeit.message


def test_compiling_is_not_charged_to_a_bot():
    class Compiling:
        def act(self, view, rng):
            import time

            from numba.core.compiler_lock import global_compiler_lock

            if view.position()["turn"] == 0 and view.seat == 0:
                with global_compiler_lock:
                    time.sleep(0.8)
            return rng.choice(view.legal_actions())

    assert not league.run([Compiling, "greedy"], games=1, move_time=0.5, workers=1).forfeits


def test_a_hung_bot_forfeits_on_a_system_without_posix_calls(tmp_path):
    lacking = "os.killpg os.sched_getaffinity os.setsid os.setpgid signal.SIGUSR2 signal.SIGALRM"
    (tmp_path / "sitecustomize.py").write_text(f"import os, signal\ndel {', '.join(lacking.split())}")
    flags = ["--agents", f"{BOTS}:Failing:how=loops", "greedy", "--games", 2, "--move-time", 0.5, "--json"]
    command = start_command(*flags, "--out", tmp_path / "out", env=os.environ | {"PYTHONPATH": str(tmp_path)})
    printed, errors = command.communicate()
    assert command.returncode == 0, errors
    assert sum(row["forfeits"] for row in json.loads(printed)["standings"]) == 1
