import dataclasses
import errno
import json
import os
import re
import subprocess
import sys
import time

import pandas as pd
import pytest
from analysis.study_helpers import HELPERS, ROUGH, study

import ttr_sim as ttr
from ttr_sim import balance

QUICK = ["--edition", "small", "--workers", "1", "--games", "4"]
ODD_NAME = "=<b>$Ash$ & co"


def run(*arguments):
    return balance.main([*map(str, arguments)])


def test_the_report_finds_a_planted_ticket_and_writes_a_fairer_board(tmp_path, capsys):
    board = ttr.load_board("small").change_ticket("Elmstow", "Ivyford", points=20)
    board = (
        board.add_city(ODD_NAME, 0, 0).add_route(ODD_NAME, "Ashport", 1).add_ticket(ODD_NAME, "Ashport", 1)
    )
    ttr.Board(board.routes, board.tickets).save(tmp_path / "mine")
    board_and_out = ["--board", tmp_path / "mine", "--out", tmp_path / "out"]
    assert run(*QUICK, "--games", 1000, *board_and_out, "--second-agents") == 0  # test_advice.py has them
    printed, page = capsys.readouterr(), (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert (
        "Lucky tickets: Elmstow-Ivyford +" in printed.out
        and "Lower the ticket Elmstow-Ivyford" in printed.out
    )
    assert "The fall is clear" in printed.out and "warning" not in printed.err
    for topic in (
        "Route value",
        "Lucky tickets",
        "Unlucky tickets",
        "Seat advantage",
        "Dominant style",
    ):
        assert topic in page
    assert page.count("<img") == 10 and not re.search(r'(src|href)="(?!data:)', page)
    assert "<b>" not in page and "=&lt;b&gt;$Ash$ &amp; co" in page
    proposed = ttr.load_board(tmp_path / "out" / "board")
    assert proposed.routes == board.routes
    assert [ticket[:2] for ticket in proposed.tickets] == [ticket[:2] for ticket in board.tickets]
    assert next(t.points for t in proposed.tickets if t[:2] == ("Elmstow", "Ivyford")) < 10


def test_too_few_games_warn_and_name_nothing(tmp_path, capsys):
    assert run(*QUICK, "--players", 3, "--out", tmp_path) == 0
    printed, page = capsys.readouterr(), (tmp_path / "report.html").read_bytes()
    assert "warning: too few games" in printed.err and b"Too few games" in page
    assert printed.out.count("none that these games can tell from chance") == 5
    assert "no style beats" in printed.out and "too few games to confirm any fault" in printed.out
    assert ttr.load_board(tmp_path / "board") == ttr.load_board("small")
    assert run(*QUICK, "--players", 3, "--workers", 2, "--out", tmp_path) == 0
    assert (tmp_path / "report.html").read_bytes() == page


def test_the_report_keeps_the_rules_names_its_checkers_and_tells_of_stalls_once(tmp_path, capsys):
    assert run(*QUICK, "--rule", "trains=45", "--check-agents", "greedy", "random", "--out", tmp_path) == 0
    printed, page = capsys.readouterr(), (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "greedy, random" in page
    assert (printed.out + printed.err).count("stalemate") == page.count("stalemate") == 1
    assert 15 <= int(re.search(r"try --rule trains=(\d+)", page)[1]) <= 25
    assert ttr.edition(tmp_path / "board") == ttr.edition("small", trains=45)
    assert run(*QUICK, "--edition", tmp_path / "board", "--out", tmp_path) == 2
    assert "would overwrite" in capsys.readouterr().err


def test_a_killed_run_resumes_to_the_same_page(tmp_path):
    arguments = [*QUICK, "--games", "40", "--second-agents"]
    assert run(*arguments, "--out", tmp_path / "whole") == 0
    command = [sys.executable, "-m", "ttr_sim.balance", *arguments, "--out", tmp_path / "cut"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        while len(list(tmp_path.glob("cut/unfinished/*"))) < 4 and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    assert not (tmp_path / "cut" / "report.html").exists()
    assert run(*arguments, "--out", tmp_path / "cut") == 0
    assert (tmp_path / "cut/report.html").read_bytes() == (tmp_path / "whole/report.html").read_bytes()
    assert not (tmp_path / "cut" / "unfinished").exists()


def test_compare_takes_the_board_before_the_edit(tmp_path, capsys):
    board = ttr.load_board("small")
    board.save(tmp_path / "v1")
    board.change_ticket("Elmstow", "Ivyford", points=20).save(tmp_path / "v2")
    assert (
        run(*QUICK, "--board", tmp_path / "v2", "--compare", tmp_path / "v1", "--out", tmp_path / "out") == 0
    )
    assert "The ticket Elmstow-Ivyford was " in capsys.readouterr().out


def test_a_race_gets_win_chances_and_is_told_that_it_has_no_points(tmp_path, capsys):
    assert run(*QUICK, "--edition", "first_journey", "--out", tmp_path) == 0
    assert "New ticket values: this game is a race for tickets, with no points" in capsys.readouterr().out
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "Ticket advantage" in page and "pay more than they cost" not in page
    assert ttr.load_board(tmp_path / "board") == ttr.load_board("first_journey")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--games", "0"], "games must be"),
        (["--players", "5"], "takes 2, 3 players"),
        (["--agents", "planer"], "did you mean 'planner'"),
        (["--check-agents", "horder"], "did you mean 'hoarder'"),
        (["--agents", f"{HELPERS}:Broken"], "no such plan"),
        (["--rule", "train=3"], "did you mean 'trains'"),
        (["--board", "nowhere"], "nowhere"),
        (["--compare", "nowhere"], "nowhere"),
        (["--second-agents", "polcy"], "did you mean 'policy'"),
        (
            ["--improve", "--lock", "Elmstow-Ivyfrod"],
            "'Elmstow-Ivyfrod' names no route or ticket (did you mean",
        ),
        (["--lock", "tickets"], "add that flag"),
        (["--spread", "0.04"], "add that flag"),
        (["--improve", "--spread", "4"], "such as 0.04 for 4 percentage points, not 4.0"),
        (["--improve", "--compare", "small"], "--compare belongs to a report"),
    ],
)
def test_mistakes_exit_2_and_write_nothing(tmp_path, capsys, arguments, words):
    assert run(*QUICK, *arguments, "--out", tmp_path) == 2
    assert words in capsys.readouterr().err.splitlines()[-1]
    assert not list(tmp_path.iterdir())


def test_a_users_files_are_never_overwritten(tmp_path, capsys):
    ttr.load_board("small").save(tmp_path / "a" / "board")
    ttr.edition("small").save(tmp_path / "d")
    for table in (tmp_path / "d").glob("*.csv"):
        table.unlink()
    rules = tmp_path / "d" / "edition.toml"
    rules.write_text(rules.read_text().replace('"."', '"../a/board"'))
    (tmp_path / "b").mkdir()
    (tmp_path / "c").mkdir()
    (tmp_path / "c" / "before.svg").write_text("<svg/>")
    (tmp_path / "b" / "report.html").write_text("<title>My league</title>")
    for arguments, words in [
        (["--board", tmp_path / "a" / "board", "--out", tmp_path / "a"], "would overwrite"),
        (["--improve", "--board", tmp_path / "a" / "board", "--out", tmp_path / "a"], "would overwrite"),
        (
            ["--improve", "--board", tmp_path / "a" / "board", "--out", tmp_path / "a" / "board"],
            "that was given",
        ),
        (
            ["--improve", "--edition", tmp_path / "d" / "edition.toml", "--out", tmp_path / "a"],
            "would overwrite",
        ),
        (["--improve", "--out", tmp_path / "c"], "before.svg is not from a balance report"),
        (["--out", tmp_path / "a"], "would be lost"),
        (["--out", tmp_path / "b"], "would be lost"),
        (["--out", tmp_path / "b" / "report.html"], "is a file"),
    ]:
        assert run(*QUICK, *arguments) == 2
        assert words in capsys.readouterr().err


@pytest.fixture(scope="module")
def report():
    return ttr.analysis.report(study(games=4), check_agents=None)


@pytest.mark.filterwarnings(ROUGH)
def test_a_reports_tables_are_those_of_the_functions_that_they_are_named_after(report):
    for name in (
        "routes_given",
        "routes_denied",
        "routes_closed",
        "ticket_advantage",
        "styles",
        "sweep_points",
    ):
        assert getattr(report, name).equals(getattr(ttr.analysis, name)(report.study))
    assert {"lead", "lead_low"} < set(report.routes_given) and "mean_score" in report.observed.seats


@pytest.mark.filterwarnings(ROUGH)
def test_values_that_fail_the_check_are_not_saved(report, tmp_path):
    board, tickets = report.proposal.board, report.proposal.tickets
    other = {
        "board": board.change_ticket(board.tickets[0], points=30),
        "tickets": tickets.assign(proposed=30),
    }
    report = dataclasses.replace(report, proposal=dataclasses.replace(report.proposal, **other))
    report.save(tmp_path)
    assert "keep the old values" in str(report)
    assert "with the old values, as no others" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert ttr.load_board(tmp_path / "board") == ttr.load_board("small")


@pytest.mark.filterwarnings(ROUGH)
def test_json_has_the_reports_changes_and_nothing_else_is_printed(report, tmp_path, monkeypatch, capsys):
    figures = dict.fromkeys(report.changes.columns, float("nan")) | {
        "both": False,
        "edit": None,
        "reason": "it is",
    }
    row = figures | {"kind": "useless_route", "subject": "A-B", "cities": ["A", "B"]}
    report = dataclasses.replace(report, changes=pd.DataFrame([row]))
    monkeypatch.setattr(ttr.analysis, "report", lambda *_, **__: report)
    assert run(*QUICK, "--json", "--out", tmp_path) == 0
    (change,) = json.loads(capsys.readouterr().out)["changes"]
    assert (change["kind"], change["cities"], change["harm"]) == ("useless_route", ["A", "B"], None)
    assert "It is. No edit was found that helps." in str(report)


@pytest.mark.filterwarnings(ROUGH)
def test_a_full_disk_keeps_the_earlier_page_and_blocks_no_rerun(report, tmp_path, monkeypatch, capsys):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(ttr.analysis, "report", lambda *_, **__: report)
    earlier = b"<title>Ticket to Ride board balance</title>"
    (tmp_path / "report.html").write_bytes(earlier)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        assert run(*QUICK, "--seed", 1, "--out", tmp_path) == 2
    assert "No space left" in capsys.readouterr().err
    assert (tmp_path / "report.html").read_bytes() == earlier
    assert run(*QUICK, "--seed", 1, "--out", tmp_path) == 0
    assert (tmp_path / "report.html").read_bytes() != earlier
