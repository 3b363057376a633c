"""The replay file, and the command that turns one into a page."""

import json
from pathlib import Path

import pytest

import ttr_sim as ttr
from ttr_sim import league
from ttr_sim.replay import Replay, ReplayError, main

FIXTURE = Path(__file__).parents[1] / "fixtures" / "replays" / "small_v1.json"


class First:
    def act(self, view, rng):
        return view.legal_actions()[0]


def test_version_1_still_opens():
    replay = Replay.load(FIXTURE)
    assert replay.names == ("planner", "greedy")
    assert replay.game_after().over and replay.game_after().result().scores == (45, 4)
    assert replay.game_after(0).position()["phase"] == "opening"


@pytest.mark.parametrize("edition", ["usa", "europe", "nordic", "first_journey", "switzerland"])
def test_a_recording_is_the_game_that_play_out_plays(edition, tmp_path):
    game, agents = ttr.Game(edition, 3, seed=5), ["planner", "random", First]
    replay = Replay.record(game, agents, seed=9)
    replay.save(tmp_path / "game.json")
    loaded = Replay.load(tmp_path / "game.json")
    assert loaded.names == ("planner", "random", "First") and loaded.moves == replay.moves
    assert loaded.game_after().result() == game.play_out(agents, seed=9)
    stored = json.loads((tmp_path / "game.json").read_text("utf-8"))
    assert "board" not in stored["deal"] and stored["version"] == 2 and "forfeit" not in stored


def test_version_2_opens_with_its_forfeit():
    replay = Replay.load(FIXTURE.with_name("small_v2.json"))
    assert replay.forfeit == {"seat": 1, "cause": "time", "message": "it took more than 1 s"}
    assert replay.moves == ("keep 1 2",)


@pytest.mark.parametrize("held", [1000, 1])
def test_a_leagues_forfeit_goes_into_the_replay_even_past_those_held(held, tmp_path, monkeypatch):
    folder = FIXTURE.parents[1] / "leagues" / "v1"
    forfeit = league.load(folder).forfeits[-1]
    monkeypatch.setattr("ttr_sim.league._tally.MAX_FORFEITS_HELD", held)
    assert main([str(folder), "--game", str(forfeit.game), "--out", str(tmp_path / "game.json")]) == 0
    stored = json.loads((tmp_path / "game.json").read_text("utf-8"))
    assert stored["version"] == 2
    assert stored["forfeit"] == {"seat": forfeit.seat, "cause": forfeit.cause, "message": forfeit.message}


def test_a_custom_board_and_house_rules_travel_in_the_file(tmp_path):
    edition = ttr.edition("small", board=ttr.load_board("small").add_route("Ashport", "Elmstow", 5), trains=9)
    Replay.record(ttr.Game(edition, seed=1), ["greedy", "greedy"]).save(tmp_path / "new" / "game.json")
    assert Replay.load(tmp_path / "new" / "game.json").game_after().edition == edition


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_an_editor_saved_reads_the_same(encoding, tmp_path):
    (tmp_path / "game.json").write_text(FIXTURE.read_text("utf-8"), encoding, newline="\r\n")
    assert Replay.load(tmp_path / "game.json").moves == Replay.load(FIXTURE).moves


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            {"moves": ["keep 1 2", "draw deck"]},
            "move 2: seat 1 cannot play 'draw deck': it must first choose",
        ),
        ({"moves": ["keep 1 2", "kep 1 2"]}, "move 2: 'kep 1 2' is no action.*did you mean 'keep 1 2'"),
        ({"moves": [None]}, "move 1: an action is a whole number or its text"),
        ({"moves": "draw deck"}, "`moves` must be a list"),
        ({"names": ["one"]}, "`names` must be a list of 2 texts"),
        ({"deal": {"edition": "usa"}}, "the deal: a position needs `players`"),
        ({"deal": 7}, "the deal: "),
        ({"version": 3}, "reads replays of versions 1 and 2, not 3"),
        (
            {"forfeit": {"seat": 2, "cause": "time", "message": ""}},
            "`forfeit` must hold a `seat` from 0 to 1",
        ),
        ({"format": None}, "not a replay"),
        ({"mvoes": []}, "did you mean 'moves'"),
    ],
)
def test_damage_is_named(change, message, tmp_path):
    (tmp_path / "game.json").write_text(json.dumps(json.loads(FIXTURE.read_text("utf-8")) | change))
    with pytest.raises(ReplayError, match=rf"game\.json: .*{message}"):
        Replay.load(tmp_path / "game.json")


def test_a_move_after_the_end_is_refused():
    replay = Replay.load(FIXTURE)
    with pytest.raises(ReplayError, match=f"move {len(replay.moves) + 1}: .*the game is over"):
        Replay(replay.game_after(0), [*replay.moves, "draw deck"])


def test_the_command_names_the_page_after_the_game(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main([str(FIXTURE)]) == 0
    assert capsys.readouterr().out == "Wrote small_v1.html\n"
    assert "Juniper Bay" in Path("small_v1.html").read_text("utf-8")


def test_the_command_takes_a_game_of_a_league(tmp_path):
    folder = tmp_path / "league"
    played = league.run(
        ["greedy", "random"], edition="small", games=4, workers=1, out=folder, keep_moves=True, progress=False
    )
    for name in ("game.json", "game.html"):
        assert main([str(folder), "--game", "3", "--out", str(tmp_path / name)]) == 0
    replay, rows = Replay.load(tmp_path / "game.json"), played.rows.query("game == 3")
    assert replay.names == tuple(rows.agent) and replay.game_after().result().scores == tuple(rows.score)
    assert f"<title>{' v '.join(rows.agent)}" in (tmp_path / "game.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["cut.json"], "cut.json, line"),
        (["missing.json"], "cannot read missing.json"),
        (["game.json", "--game", "1"], "is a file"),
        (["game.json", "--seat", "2"], "seat must be a whole number from 0 to 1"),
        (["game.json", "--out", "game.json"], "would overwrite"),
        (["game.json", "--out", "cut.json"], "would overwrite cut.json"),
        (["game.json", "--out", "copy.json", "--seat", "0"], "--seat needs a page"),
        (["game.json", "--review", "2"], "--review must be a whole number from 0 to 1"),
        (["game.json", "--review", "1", "--seat", "0"], "can hold only that seat's review"),
        (["game.json", "--review", "--out", "copy.json"], "--review needs a page"),
        (["game.json", "--out", "."], "is a folder"),
    ],
)
def test_a_bad_call_writes_nothing(arguments, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("game.json").write_bytes(FIXTURE.read_bytes())
    Path("cut.json").write_bytes(FIXTURE.read_bytes()[:900])
    assert main(arguments) == 2
    assert message in capsys.readouterr().err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["cut.json", "game.json"]


@pytest.mark.parametrize(
    ("name", "content", "flags"),
    [
        ("report.html", b"<!doctype html><title>League</title>", ["--out", "report.html"]),
        ("small_v1.html", b"<p>My notes on the game</p>", []),
        ("kept.replay", FIXTURE.read_bytes(), ["--out", "kept.replay"]),
    ],
    ids=["a report", "under the default name", "a replay file"],
)
def test_a_page_replaces_no_other_kind_of_file(name, content, flags, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path(name).write_bytes(content)
    assert main([str(FIXTURE), *flags]) == 2
    assert f"overwrite {name}, which is not a replay's page" in capsys.readouterr().err
    assert Path(name).read_bytes() == content


@pytest.mark.parametrize("name", ["out.html", "out.json"])
def test_an_empty_file_and_the_commands_own_output_are_replaced(name, tmp_path):
    out = tmp_path / name
    out.touch()
    written = set()
    for source in (FIXTURE.with_name("small_v2.json"), FIXTURE):
        assert main([str(source), "--out", str(out)]) == 0
        written.add(out.read_bytes())
    assert len(written) == 2
