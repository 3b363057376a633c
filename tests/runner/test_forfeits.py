import json
import os
from pathlib import Path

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
                    time.sleep(1.7)
            return rng.choice(view.legal_actions())

    assert not league.run([Compiling, "greedy"], games=1, move_time=1.5, workers=1).forfeits


def test_a_hung_bot_forfeits_on_a_system_without_posix_calls(tmp_path):
    lacking = "os.killpg os.sched_getaffinity os.setsid os.setpgid signal.SIGUSR2 signal.SIGALRM"
    (tmp_path / "sitecustomize.py").write_text(f"import os, signal\ndel {', '.join(lacking.split())}")
    flags = ["--agents", f"{BOTS}:Failing:how=loops", "greedy", "--games", 2, "--move-time", 1.5, "--json"]
    command = start_command(*flags, "--out", tmp_path / "out", env=os.environ | {"PYTHONPATH": str(tmp_path)})
    printed, errors = command.communicate()
    assert command.returncode == 0, errors
    assert sum(row["forfeits"] for row in json.loads(printed)["standings"]) == 1


def forfeits_by_agent(agents, **options):
    return (
        league.run(agents, edition="small", workers=1, **options)
        .standings.set_index("agent")
        .forfeits.to_dict()
    )


def test_a_bot_that_was_late_once_does_not_read_stale_answers(tmp_path):
    agents = {"piped": f"{BOTS}:Piped:marker={tmp_path}/late", "greedy": "greedy"}
    assert forfeits_by_agent(agents, games=40, move_time=1) == {"piped": 1, "greedy": 0}


def test_a_bot_that_raised_is_built_afresh(tmp_path):
    agents = {"brittle": f"{BOTS}:Brittle:marker={tmp_path}/raised", "greedy": "greedy"}
    assert forfeits_by_agent(agents, games=10) == {"brittle": 1, "greedy": 0}


def test_a_leak_over_many_games_costs_nobody_a_game_and_changes_no_move():
    def played(first, second):
        agents = {"leaky": f"{BOTS}:{first}", "innocent": f"{BOTS}:{second}"}
        return league.run(agents, edition="small", games=12, workers=1, keep_moves=True)

    leaking, clean = played("Leaky:mebibytes=2", "Unfortunate"), played("Dice", "Dice")
    assert sum(len(clean.moves(game)) for game in range(12)) > 500  # enough to leak past the limit
    assert not leaking.forfeits
    pd.testing.assert_frame_equal(leaking.rows, clean.rows)
    assert [leaking.moves(game) for game in range(12)] == [clean.moves(game) for game in range(12)]


@pytest.mark.skipif(
    not Path("/proc/self/statm").exists(), reason="this system does not tell a process's size"
)
def test_a_leak_within_one_game_is_the_leakers_forfeit():
    agents = {"leaky": f"{BOTS}:Leaky:mebibytes=50", "innocent": f"{BOTS}:Unfortunate"}
    assert forfeits_by_agent(agents, games=2) == {"leaky": 2, "innocent": 0}


def test_no_answer_or_exception_is_too_odd_to_forfeit():
    odd = {how: f"{BOTS}:Odd:how={how}" for how in ("repr", "huge", "shape", "long", "raises")}
    assert forfeits_by_agent({"greedy": "greedy"} | odd, games=2, gauntlet=True) == dict.fromkeys(odd, 2) | {
        "greedy": 0
    }


def test_a_bot_may_borrow_a_built_in_bots_act():
    own, built_in = (
        league.run({"a": spec, "b": "greedy"}, games=4, workers=1)
        for spec in (f"{BOTS}:Borrowing", "planner")
    )
    pd.testing.assert_frame_equal(own.rows, built_in.rows)


def test_finish_is_called_once_for_each_game_wherever_it_is_played(tmp_path):
    log, spec = tmp_path / "log", f"{BOTS}:Learner:log={tmp_path}/log"
    rows = league.run([spec, "greedy"], edition="small", games=2, workers=1).rows
    scores = [*rows[rows.agent == spec].score, ttr.Game("small", seed=1).play_out([spec, "greedy"]).scores[0]]
    env = ttr.env.TicketToRideEnv("small", opponents=[spec], seat=0)
    _, info = env.reset(seed=0)
    over = False
    while not over:
        _, _, over, _, info = env.step(info["action_mask"].argmax())
    env.reset()
    assert log.read_text().splitlines() == [f"True {score}" for score in [*scores, info["scores"][1]]]
