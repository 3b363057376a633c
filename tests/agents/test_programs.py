"""Bots that are programs: `exec:COMMAND`."""

import json
import shlex
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest

import ttr_sim as ttr
from ttr_sim import check_agent, league, replay, report

pytestmark = pytest.mark.filterwarnings("ignore:.* forfeits game")

EXAMPLES = Path(__file__).parents[2] / "docs/examples"
# It logs what it reads. The first time that any of them is asked for a third move, it misbehaves.
PROGRAM = """
import json, os, sys, time
log, how = sys.argv[1:]
time.sleep(2 * (how == "slow start"))
asked = 0
for line in sys.stdin:
    with open(log, "a") as file:
        file.write(line)
    message = json.loads(line)
    if message["type"] != "act":
        continue
    asked += 1
    reply = message["legal"][message["seed"] % len(message["legal"])]
    if asked == 3 and not os.path.exists(log + ".done"):
        open(log + ".done", "w").close()
        time.sleep(100 * (how == "hangs"))
        if how == "exits":
            sys.exit(3)
        faults = {"illegal": "pass", "nonsense": "\\x00é", "long": "x" * 5000, "chatty": f"thinking\\n{reply}"}
        reply = faults.get(how, reply)
    os.write(1, f"{reply}\\r\\n".encode())
"""


@pytest.fixture
def program(tmp_path):
    (tmp_path / "my bot.py").write_text(PROGRAM, encoding="utf-8")
    return lambda how="well": (
        "exec:" + shlex.join([sys.executable, str(tmp_path / "my bot.py"), str(tmp_path / "log"), how])
    )


def messages(folder):
    return [json.loads(line) for line in (folder / "log").read_text().splitlines()]


def test_the_protocol(program, tmp_path):
    game = ttr.Game(ttr.edition("small", trains=12), seed=1)
    result = game.play_out([program(), "greedy"])
    start, first, *rest, end = messages(tmp_path)
    assert start.pop("rules")["trains"] == 12
    assert ttr.Board.from_dict(start.pop("board")) == game.edition.board
    assert start == {"type": "start", "protocol": 1, "seat": 0, "players": 2, "edition": "small"}
    assert first["position"] == game.view(0).position()
    assert first["legal"] == [game.describe(action) for action in game.legal_actions()]
    assert {message["type"] for message in rest} == {"act"}
    assert len({message["seed"] for message in rest}) == len(rest)
    assert end == {"type": "end", "scores": list(result.scores), "winners": list(result.winners)}


@pytest.mark.parametrize(
    ("how", "cause", "message"),
    [
        ("hangs", "time", "over 1 s"),
        ("exits", "crash", "status 3"),
        ("illegal", "illegal_action", "cannot play 'pass'"),
        ("nonsense", "illegal_action", "no action"),
        ("long", "illegal_action", "4,096 bytes"),
        ("chatty", "illegal_action", "more than one line"),
    ],
)
def test_a_fault_costs_one_game(program, how, cause, message):
    results = league.run([program(how), "greedy"], edition="small", games=6, workers=1, move_time=1)
    (forfeit,) = results.forfeits
    assert forfeit.cause == cause
    assert message in forfeit.message


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells when a pipe has been read")
def test_starting_up_is_not_charged(program):
    assert not league.run(
        [program("slow start"), "greedy"], edition="small", games=2, workers=1, move_time=1
    ).forfeits


def test_it_plays_alike_on_any_workers_and_an_edit_makes_another_league(program, tmp_path):
    options = {"agents": [program(), "greedy"], "edition": "small", "games": 6}
    one = league.run(**options, workers=1, out=tmp_path / "out")
    pd.testing.assert_frame_equal(one.rows, league.run(**options, workers=2).rows)
    (tmp_path / "my bot.py").write_text(f"{PROGRAM}# better", encoding="utf-8")
    with pytest.raises(ttr.InputError, match=r"has been edited .*my bot\.py"):
        league.run(**options, out=tmp_path / "out")


def test_opening_a_stored_league_starts_no_command(program, tmp_path):
    out, spec = tmp_path / "out", program()
    scores = league.run(
        [spec, "greedy"], edition="small", games=2, workers=1, out=out, keep_moves=True
    ).rows.score
    (tmp_path / "log").unlink()
    assert (
        report.main([str(out), "--format", "csv"])
        == replay.main([str(out), "--out", str(tmp_path / "a.json")])
        == 0
    )
    with pytest.raises(ttr.AgentError, match="does not build"):
        league.load(out).play_again(0)
    assert not (tmp_path / "log").exists()
    assert league.load(out).play_again(0, {spec: spec}).result().scores == tuple(scores[:2])


def test_each_game_of_a_vector_environment_has_its_own_process(program, tmp_path):
    envs = ttr.env.TicketToRideVectorEnv(3, "small", opponents=[ttr.agents.make(program())], seat=1)
    envs.reset(seed=0)
    assert [message["type"] for message in messages(tmp_path)] == ["start", "act"] * 3


@pytest.mark.parametrize(
    ("spec", "message"),
    [("exec:", "give a command"), ("exec:'a", "cannot split"), ("exec:./absent", "no program")],
)
def test_a_bad_command_is_refused_before_any_game(spec, message):
    with pytest.raises(ttr.AgentError, match=message):
        ttr.agents.make(spec)


@pytest.mark.parametrize(("interpreter", "file"), [(sys.executable, "longest_route.py"), ("node", "dice.js")])
def test_the_examples_pass_the_suite_and_beat_random(interpreter, file):
    if not shutil.which(interpreter):
        pytest.skip(f"{interpreter} is not installed")
    spec = f"exec:{shlex.join([interpreter, str(EXAMPLES / file)])}"
    assert check_agent.main([spec, "--edition", "europe", "--games", "2"]) == 0
    assert league.run({"mine": spec, "random": "random"}, games=10, workers=1).standings.agent[0] == "mine"
