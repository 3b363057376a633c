import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import ttr_sim as ttr
from ttr_sim import league, tournament
from ttr_sim._editions.rules import EDITIONS

FIXTURES = Path(__file__).parents[1] / "fixtures"


def mixed():
    board = ttr.load_board("small").change_cities("Ashport", "Birchwick", district=2, attraction=True)
    board = board.add_city("Gate", country="Abroad").add_route("Ashport", "Gate", 2)
    board = board.add_ticket("Birchwick", "Abroad", 7, others=[("Ashport", 3)])
    return ttr.edition("small", board, district_points=2, attraction_points=1, grand_tour_points=[4, 9])


@pytest.mark.parametrize("name", EDITIONS)
def test_a_printed_edition_is_saved_and_read_back(name, tmp_path):
    ttr.edition(name).save(tmp_path)
    assert ttr.edition(tmp_path) == ttr.edition(str(tmp_path / "edition.toml")) == ttr.edition(name)


def test_a_users_edition_keeps_its_rules_and_its_board_can_be_taken_alone(tmp_path, capsys):
    mixed().save(tmp_path)
    assert ttr.edition(tmp_path) == mixed() == ttr.edition(FIXTURES / "editions/v1")
    assert ttr.edition(tmp_path, trains=12) == ttr.edition(mixed(), trains=12)
    assert ttr.edition("small", tmp_path) == ttr.edition("small", mixed().board)
    flags = [
        "--edition",
        str(tmp_path),
        "--rule",
        "trains=12",
        "--agents",
        "planner",
        "greedy",
        "--games",
        "2",
    ]
    assert tournament.main([*flags, "--workers", "1", "--out", str(tmp_path / "league")]) == 0
    assert league.load(tmp_path / "league").edition == ttr.edition(mixed(), trains=12)


def test_a_file_may_name_a_shipped_board(tmp_path):
    (tmp_path / "tour.toml").write_text(
        'board = "usa_mega"\n[rules]\ngrand_tour_points = [5, 10]\n', "utf-16"
    )
    assert ttr.edition(tmp_path / "tour.toml") == ttr.edition("usa", "usa_mega", grand_tour_points=(5, 10))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            "[rules]\ntrains = 30\ndistrict_points = 1",
            r"edition.toml, line 3: district_points is 1.*`district`",
        ),
        ("[rules]\nattraction_points = 2", r"edition.toml, line 2: attraction_points is 2.*`attraction`"),
        ("[rules]\ntrians = 30", r"edition.toml, line 2: unknown rule 'trians'.*trains"),
        ("[rules]\nlong_tickets_dealt = 2", "means nothing without long tickets"),
        ("trains = 30", r"unknown key 'trains'.*\[rules\]"),
        ('base = "indai"', "unknown edition 'indai'.*india"),
        ("base = 3", "base must be a name in quotes"),
        ("version = 2", "has version 2"),
        ('version = "1"', "version must be a number without quotes"),
        ('base = ""', "base must be a name in quotes"),
        ("base = ", "is not TOML.*"),
    ],
)
def test_a_faulty_file_is_refused_by_name(tmp_path, text, cause):
    (tmp_path / "edition.toml").write_text(text)
    with pytest.raises(ttr.RuleError, match=cause):
        ttr.edition(tmp_path)


def test_a_folder_with_only_a_board_points_to_the_other_flag(tmp_path):
    ttr.load_board("small").save(tmp_path)
    with pytest.raises(ttr.RuleError, match=r"no .*edition\.toml.*--board"):
        ttr.edition(tmp_path)


@pytest.mark.parametrize("edition", ["europe", "india", mixed()], ids=str)
def test_every_edition_is_stored_in_the_same_way(edition, tmp_path):
    played = league.run(["planner", "greedy"], edition=edition, games=4, workers=1, out=tmp_path)
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    assert manifest["rules"].keys() == played.edition.rules.keys()
    assert ttr.Game(edition, seed=0).position()["version"] == 2
    assert "longest_path_bonus" in pd.read_parquet(tmp_path / "games")
    pd.testing.assert_frame_equal(league.load(tmp_path).bonuses, played.bonuses)


@pytest.mark.parametrize(
    "edition", [ttr.edition("europe", globetrotter_bonus=7), "first_journey", mixed()], ids=str
)
def test_a_league_tells_what_each_bonus_came_from(edition):
    played = league.run(["planner", "hoarder"], edition=edition, games=6, workers=1)
    for game in range(6):
        listed = played.bonuses.query(f"game == {game}").drop(columns=["game", "seat", "agent"])
        assert {name: tuple(points) for name, points in listed.items()} == played.play_again(
            game
        ).result().bonuses


def test_stored_files_of_version_2_open(tmp_path):
    position = json.loads((FIXTURES / "positions/v2-mixed.json").read_text("utf-8"))
    game = ttr.Game.from_position(position)
    assert game.edition == mixed() and game.position() == position
    assert ttr.Board.from_dict(position["board"]) == mixed().board and position["board"]["version"] == 2
    stored = league.load(shutil.copytree(FIXTURES / "leagues/v2", tmp_path / "league"))
    assert stored.edition == mixed()
    assert stored.bonuses.iloc[:, 3:].sum(axis=1).tolist() == stored.rows["bonus_points"].tolist()


def test_a_ticket_with_several_destinations_is_named_in_any_order():
    goals = ["Deutschland", "France", "Italia", "Österreich"]
    game = ttr.Game.from_position(
        {"edition": "switzerland", "players": [{"tickets": [["bern", goals[::-1]]]}, {}]}
    )
    assert game.position()["players"][0]["tickets"] == [["Bern", goals]]
    assert "Bern-Deutschland/France/Italia/Österreich" in str(game)
    with pytest.raises(ttr.PositionError, match=r"unknown ticket.*\['Bern', \['Deutschland'"):
        ttr.Game.from_position({"edition": "switzerland", "players": [{"tickets": [["Bern", "France"]]}, {}]})


def test_cities_and_tickets_are_plain_named_tuples():
    board = mixed().board
    assert board.tickets[-1] == ("Birchwick", "Ashport", 3, False, (("Abroad", 7),))
    assert board.places[-1] == ("Gate", None, None, None, "Abroad", False, None)
    assert (
        ttr.Board(*([*map(tuple, parts)] for parts in (board.routes, board.tickets, board.places))) == board
    )


@pytest.mark.parametrize(
    ("flags", "cure"),
    [
        (["--edition", "{}/routes.csv"], "use board= or --board"),
        (["--edtion", "usa"], "did you mean '--edition'"),
    ],
)
def test_a_wrong_flag_names_the_right_one(tmp_path, capsys, flags, cure):
    ttr.edition("small").save(tmp_path)
    assert tournament.main([flag.format(tmp_path) for flag in flags]) == 2
    assert cure in capsys.readouterr().err
