"""Running a suite, storing its result, and checking that."""

import json
from pathlib import Path

import pytest

import ttr_sim as ttr
from ttr_sim import benchmark
from ttr_sim.__main__ import main
from ttr_sim.benchmark._suites import content_hash

FIXTURES = Path(__file__).parent.parent / "fixtures" / "benchmark"
BOTS = """
import os

from ttr_sim.agents import make


class Sulky:
    '''The planner, which fails at its first turn in seat 1.'''

    def __init__(self):
        self.planner, self.calls = make("planner"), 0

    def act(self, view, rng):
        self.calls += 1
        if view.seat == 1 and view.phase != "opening":
            raise RuntimeError("not from this seat")
        return self.planner.act(view, rng)

    def usage(self):
        return {"calls": self.calls}


class Batched:
    '''The planner, but for illegal moves in seat 1, and the first legal move if it is told to change.'''

    def __init__(self):
        self.planner, self.calls = make("planner"), 0

    def act_batch(self, views, rngs):
        self.calls += len(views)
        if os.environ.get("CHANGED"):
            return [view.legal_actions()[0] for view in views]
        return ["pass" if view.seat else self.planner.act(view, rng) for view, rng in zip(views, rngs)]

    def usage(self):
        return {"calls": self.calls}
"""


def run(agent, suite="quick", **options):
    return benchmark.run(agent, suite, workers=1, progress=False, **options)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("planner")
    run("planner", out=out)
    return out


@pytest.fixture
def bots(tmp_path):
    (tmp_path / "bots.py").write_text(BOTS)
    return tmp_path / "bots.py"


def test_the_figures_are_those_of_the_leagues(folder):
    result = benchmark.load(folder)
    leagues = [ttr.league.load(folder / "quick-v1" / name).rows for name in result.table["table"]]
    wins = [rows[rows["agent"] == "agent"]["win"] for rows in leagues]
    assert result.table["win_rate"].tolist() == pytest.approx([each.mean() for each in wins])
    assert result.score == pytest.approx(sum(map(sum, wins)) / 40)
    assert result.score_low < result.score < result.score_high


def test_quick_tells_the_planner_from_the_hoarder(folder):
    assert run("hoarder").score_high < benchmark.load(folder).score_low


def test_a_run_resumes_to_the_same_file_on_other_workers(folder, tmp_path):
    run("planner", out=tmp_path, only="london-planner")
    benchmark.run("planner", "quick", out=tmp_path, workers=2, progress=False)
    assert (tmp_path / "result.json").read_bytes() == (folder / "result.json").read_bytes()


def test_a_part_of_a_suite_has_no_headline_score():
    result = run("hoarder", "standard", only=["usa-hoarder", "london"])
    assert (result.score, result.score_low, result.score_high) == (None, None, None)
    assert result.table["table"].tolist() == ["usa-hoarder", "london-policy"] and result.groups.empty
    assert "2 of the 20 tables, so it has no headline score" in str(result)


def test_a_forfeit_is_a_loss_and_is_shown(folder, bots, tmp_path):
    with pytest.warns(UserWarning, match="forfeited 6 of 12 games.*not from this seat"):
        run(f"{bots}:Sulky", only="london-hoarder", out=tmp_path / "out")
    result = benchmark.load(tmp_path / "out")
    rows = result.rows
    assert rows["forfeited"].tolist() == (rows["seat"] == 1).tolist()
    planners = benchmark.load(folder).rows.query("table == 'london-hoarder'")
    assert rows["win"].tolist() == (planners["win"] * (planners["seat"] == 0)).tolist()
    assert planners.query("seat == 1")["win"].any()
    summary = result.summary()
    assert summary["forfeits"] == 6 and len(summary["agent"]["sha256"]) == 64
    assert summary["tables"][0]["margin"] is None  # every deal had a forfeit
    assert summary["usage"] == {"calls": rows["decisions"].sum() + 6}
    assert "A forfeit counts as a loss" in result.to_markdown()


def test_positions_asks_once_charges_forfeits_and_notices_a_changed_agent(bots, tmp_path, monkeypatch):
    options = {"suite": "positions", "only": "later-tickets", "out": tmp_path / "out"}
    with pytest.warns(UserWarning, match="forfeited"):
        result = run(f"{bots}:Batched", **options)
    rows, planners = result.rows, run("planner", "positions", only="later-tickets").rows
    first_seat = rows["position"].map(lambda position: position["seat"] == 0)
    assert result.summary()["usage"] == {"calls": len(rows)}
    assert rows["forfeited"].equals(~first_seat)
    assert rows["move"][first_seat].tolist() == planners["move"][first_seat].tolist()
    assert (rows["points_lost"][~first_seat] > planners["points_lost"][~first_seat]).all()
    assert benchmark.load(tmp_path / "out").summary() == result.summary()

    monkeypatch.setenv("CHANGED", "1")
    with pytest.raises(ttr.InputError, match=r"no longer plays.*--trust-stored"):
        run(f"{bots}:Batched", **options)
    with pytest.raises(ttr.InputError, match="another agent's answers"):
        run("planner", **options)


def change_a_rivals_move(stored):
    moves = stored["entry"]["moves"]["london-hoarder"]
    first, second, *rest = moves[0].split()
    keeps = [ttr.edition("london").parse(text) for text in ("keep 1 2", "keep 1")]
    moves[0] = " ".join([first, str(next(each for each in keeps if str(each) != second)), *rest])


def set_first_game(moves):
    return lambda stored: stored["entry"]["moves"]["london-hoarder"].__setitem__(0, moves)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda stored: stored.update(score=0.99), "its score is 0.99, but its moves give"),
        (lambda stored: stored["tables"][1].update(win_rate=1), "london-planner, win_rate is 1"),
        (lambda stored: stored["entry"]["moves"].pop("london-policy"), "its score is .* give None"),
        (lambda stored: stored["entry"]["moves"]["london-policy"].pop(), "no whole result"),
        (change_a_rivals_move, "game 0 of london-hoarder: the rival in seat 1 would not play"),
        (set_first_game(""), "game 0 of london-hoarder: its moves stop before its end"),
        (set_first_game("0"), "game 0 of london-hoarder: .*cannot"),
        (lambda stored: stored.update(suite_version=2), "from version 2 of the suite quick"),
        (lambda stored: stored.update(suite_sha256="0"), "an edited copy of the suite quick"),
        (lambda stored: stored.update(suite="hard"), "unknown suite 'hard'"),
        (lambda stored: stored.update(version=2), "has version 2"),
    ],
)
def test_an_edited_result_is_refused_even_with_a_fresh_checksum(folder, tmp_path, edit, message):
    stored = json.loads((folder / "result.json").read_text())
    del stored["checksum"]
    edit(stored)
    (tmp_path / "edited.json").write_text(json.dumps(stored | {"checksum": content_hash(stored)}))
    with pytest.raises(ttr.InputError, match=message):
        benchmark.load(tmp_path / "edited.json")


def test_the_checksum_covers_what_is_said_and_not_how(folder, tmp_path):
    text = (folder / "result.json").read_text()
    (tmp_path / "saved.json").write_text(json.dumps(json.loads(text), sort_keys=True), encoding="utf-16")
    assert benchmark.load(tmp_path / "saved.json").score == benchmark.load(folder).score
    (tmp_path / "renamed.json").write_text(text.replace('"planner"', '"mine"'))
    with pytest.raises(ttr.InputError, match="has been edited: its checksum"):
        benchmark.load(tmp_path / "renamed.json")


@pytest.mark.parametrize("suite", ["quick", "positions"])
def test_a_result_of_version_1_opens(suite):
    path = FIXTURES / f"{suite}_v1.json"
    assert benchmark.load(path).score == pytest.approx(json.loads(path.read_text())["score"])


def test_a_folder_with_other_work_is_left_as_it_is(folder, tmp_path):
    before = (folder / "result.json").read_bytes()
    (tmp_path / "notes.txt").touch()
    for agent, options, message in [
        ("hoarder", {"out": folder}, "holds another league"),
        ("planner", {"out": folder, "suite": "positions"}, "a result of the suite quick"),
        ("planner", {"out": folder, "only": "london-policy"}, "which this run leaves out"),
        ("planner", {"out": tmp_path}, r"holds other files \(notes.txt\)"),
    ]:
        with pytest.raises(ttr.InputError, match=message):
            run(agent, **options)
    assert (folder / "result.json").read_bytes() == before
    (tmp_path / "result.json").write_bytes(before)
    with pytest.raises(ttr.InputError, match="a result without the work behind it"):
        run("hoarder", out=tmp_path)


def test_names_stay_text_in_exports():
    result = run("hoarder", name="a_b|50%")
    assert r"a\_b\|50%" in result.to_markdown() and "| Score | 40 |" in result.to_markdown()
    assert r"a\_b\textbar{}50\%" in result.to_latex() and r"95\%" in result.to_latex()


def test_the_command_prints_json_and_compares_results(folder, tmp_path, capsys):
    assert main(["benchmark", "hoarder", "--suite", "quick", "--out", str(tmp_path), "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert (printed["suite"], printed["score"], len(printed["tables"])) == ("quick", run("hoarder").score, 3)
    assert main(["benchmark", "--check", str(folder), str(tmp_path), "--format", "markdown"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert lines[3].startswith(f"| hoarder (version 1) | {printed['score']:.1%} |")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "give the SPEC of an agent"),
        (["planner", "--suite", "quik"], "unknown suite 'quik' (did you mean 'quick'?)"),
        (["planer"], "did you mean 'planner'"),
        (["planner", "--only", "eurpe"], "did you mean 'europe'"),
        (["planner", "--only", "london", "--players", "4"], "seat 2 players, not 4"),
        (["planner", "--move-time", "0"], "move time must be"),
        (["planner", "--check", "x"], "leave out planner"),
        (["--check", "missing.json"], "cannot read missing.json"),
        (["--check", __file__], "not valid JSON"),
        (
            ["--check", str(FIXTURES / "quick_v1.json"), str(FIXTURES / "positions_v1.json")],
            "cannot share a table",
        ),
    ],
)
def test_bad_input_gets_one_line(arguments, message, capsys):
    assert main(["benchmark", *arguments]) == 2
    assert message in capsys.readouterr().err
