"""Which game the flags of a command ask for."""

import argparse
import json

import pytest

import ttr_sim as ttr
from ttr_sim import board, league, tournament
from ttr_sim._editions import add_edition_flags, earlier_edition, edition_from

pytestmark = pytest.mark.filterwarnings("error")

SMALL = ttr.load_board("small")
SIGHTS = SMALL.change_cities("Ashport", "Birchwick", district=2, attraction=True)


def flags(*arguments, **others):
    parser = argparse.ArgumentParser()
    add_edition_flags(parser)
    return parser.parse_args(list(map(str, arguments)), argparse.Namespace(**others))


def chosen(*arguments, **others):
    return edition_from(flags(*arguments, **others))


@pytest.mark.parametrize("name", ["routes.csv", "my island.csv"])
def test_a_file_that_names_no_board_plays_the_one_beside_it(tmp_path, name):
    (tmp_path / "edition.toml").write_text("[rules]\ntrains = 12\n")
    (tmp_path / "scores.csv").write_text("winner,loser,margin\nAnn,Bob,3\n")
    assert ttr.edition(tmp_path) == ttr.edition("usa", trains=12)
    (tmp_path / "scores.csv").unlink()
    SMALL.save(tmp_path)
    (tmp_path / "routes.csv").rename(tmp_path / name)
    assert ttr.edition(tmp_path) == chosen("--board", tmp_path) == ttr.edition("usa", SMALL, trains=12)


def test_a_faulty_board_beside_the_file_is_refused_until_its_columns_are_named(tmp_path):
    SMALL.save(tmp_path)
    (tmp_path / "edition.toml").write_text('base = "small"\n')
    (tmp_path / "routes.csv").write_text(
        "".join(f"{r.a},{r.b},{r.length},2,{r.color}\n" for r in SMALL.routes)
    )
    with pytest.raises(ttr.BoardError, match="could be the length"):
        ttr.edition(tmp_path)
    assert chosen("--edition", tmp_path, "--columns", "routes.csv=a,b,length,-,color") == ttr.edition("small")


def test_a_board_brings_its_own_rules_unless_an_edition_is_named(tmp_path, capsys):
    saved = ttr.edition("small", trains=12, stations=1)
    saved.save(tmp_path)
    assert chosen("--board", tmp_path) == saved
    assert (
        chosen("--board", tmp_path / "routes.csv", "--tickets", tmp_path / "tickets.csv").rules == saved.rules
    )
    assert chosen("--board", tmp_path, "--rule", "trains=14") == ttr.edition(saved, trains=14)
    assert chosen("--board", "switzerland") == ttr.edition("switzerland")
    assert chosen("--board", "switzerland", "--edition", "usa") == ttr.edition("usa", "switzerland")
    assert chosen("--board", tmp_path, "--edition", "usa") == ttr.edition("usa", tmp_path)
    assert ttr.edition("usa", tmp_path).rules == chosen().rules == ttr.edition("usa").rules
    assert capsys.readouterr().err == ""


def test_a_board_without_rules_gets_the_trains_of_the_board_check(tmp_path, capsys):
    SMALL.save(tmp_path / "isle")
    table = ["--players", "3", "--agents", "planner", "planner", "hoarder", "--games", "30", "--json"]
    assert (
        tournament.main(["--board", str(tmp_path / "isle"), "--out", str(tmp_path / "league"), *table]) == 0
    )
    said, played = capsys.readouterr(), league.load(tmp_path / "league")
    trains = played.edition.rules["trains"]
    assert f"trains={trains}" in said.err and json.loads(said.out)["games"] == played.games
    assert "stalemate" not in played.endings
    assert board.main([str(tmp_path / "isle"), "--players", "3"]) == 0
    assert f"try --rule trains={trains} " in capsys.readouterr().out
    assert chosen("--board", tmp_path / "isle", agents=["planner", "greedy"]) == played.edition


def test_districts_and_attractions_score_unless_told_otherwise(tmp_path, capsys):
    SIGHTS.save(tmp_path)
    bare = ("--board", tmp_path, "--rule", "trains=15")
    assert chosen(*bare) == ttr.edition("usa", SIGHTS, trains=15, attraction_points=1, district_points=1)
    assert "with attraction_points=1, district_points=1, to suit it" in capsys.readouterr().err
    assert chosen(*bare, "district_points=0") == ttr.edition("usa", SIGHTS, trains=15, attraction_points=1)
    assert chosen(*bare, "ticket_target=3") == ttr.edition("usa", SIGHTS, trains=15, ticket_target=3)
    assert chosen("--board", tmp_path, "--edition", "small") == ttr.edition("small", SIGHTS)


@pytest.mark.parametrize("flag", ["--edition", "--board"])
def test_compare_takes_a_board_with_or_without_rules(tmp_path, flag):
    ttr.edition("small", SIGHTS, trains=13, district_points=1).save(tmp_path / "after")
    ttr.edition("small", trains=11).save(tmp_path / "saved")
    SMALL.save(tmp_path / "bare")
    args = flags(flag, tmp_path / "after")
    for before, trains in (("bare", 13), ("saved", 11)):
        earlier = earlier_edition(str(tmp_path / before), edition_from(args), args)
        assert earlier == ttr.edition("small", trains=trains)
