import pickle
import subprocess
import sys
from pathlib import Path

import pytest

import ttr_sim as ttr
from ttr_sim import board as board_command

ROOT = Path(__file__).parent.parent.parent


def test_an_edition_is_a_value():
    edition = ttr.edition("europe", trains=30)
    assert edition == ttr.edition(ttr.edition("europe"), trains="30") == pickle.loads(pickle.dumps(edition))
    assert (
        len(
            {
                edition,
                ttr.edition("europe", trains=30),
                ttr.edition("europe", trains=45),
                ttr.edition("europe"),
            }
        )
        == 2
    )
    assert repr(edition) == "edition('europe', trains=30)"
    with pytest.raises(AttributeError):
        edition.name = "usa"
    with pytest.raises(TypeError):
        edition.rules["trains"] = 1


def test_routes_and_actions_map_both_ways():
    edition = ttr.edition("nordic")
    assert all(edition.route_for(edition.action_for(route)) == route for route in edition.board.routes)
    with pytest.raises(ttr.IllegalActionError, match="claims no route"):
        edition.route_for("draw deck")


def test_unlike_twins_of_one_colour_are_marked():
    board = ttr.load_board("small").add_route("Ashport", "Birchwick", 4, "red")
    edition = ttr.edition("small", board)
    game = ttr.Game.from_position({"edition": edition, "players": [{"cards": {"red": 4}}, {}]})
    game.step("claim Ashport-Birchwick red #2")
    game.step("pay 4 red")
    player = ttr.Game.from_position(game.position()).position()["players"][0]
    assert (player["routes"], player["trains"]) == ([["Ashport", "Birchwick", "red", "#2"]], 11)


@pytest.mark.parametrize("table", ["2,4,6", "[2, 4, 6]", [2, 4, 6], {1: 2, 2: 4, 3: 6}])
def test_a_points_table_may_leave_lengths_out(table):
    assert ttr.edition(route_points=table).rules["route_points"] == (2, 4, 6, 7, 10, 15, 18, 21, 27)


@pytest.mark.parametrize(
    ("name", "rules", "message"),
    [
        ("usa", {"train": 30}, "did you mean 'trains'"),
        ("usa", {"trains": 0}, "from 1 to 250"),
        ("usa", {"trains": True}, "whole number"),
        ("usa", {"face_up_reset": "maybe"}, "true or false"),
        ("usa", {"opening_keep": 4}, "cannot be more than"),
        ("usa", {"cards_per_color": 1, "locomotive_cards": 0}, "too few cards"),
        ("usa", {"colors": "red,blue"}, "no .* cards"),
        ("usa", {"coast_to_coast": True}, "means nothing in a game for points"),
        ("first_journey", {"stations": 3}, "means nothing in a race"),
        ("first_journey", {"ticket_target": 50}, "allows at most 33"),
        ("first_journey", {"board": "usa"}, "no (pink|orange) cards"),
    ],
)
def test_an_impossible_house_rule_names_its_cause(name, rules, message):
    with pytest.raises(ttr.RuleError, match=message):
        ttr.edition(name, **rules)


def test_too_few_tickets_depends_on_the_players():
    edition = ttr.edition("usa", "small", opening_tickets=4)
    assert ttr.Game(edition, 4).players == 4
    with pytest.raises(
        ttr.RuleError, match="too few tickets: the deal for 5 players takes 20, and there are 16"
    ):
        ttr.Game(edition, 5)


def test_the_board_command_checks_a_board_against_rules(capsys):
    assert board_command.main(["small", "--rule", "trains=12"]) == 0
    assert board_command.main(["small", "--edition", "first_journey"]) == 2
    assert board_command.main(["small", "--rule", "trains"]) == 2
    assert "KEY=VALUE" in capsys.readouterr().err


def test_the_table_of_house_rules_is_current():
    page = subprocess.run(
        [sys.executable, ROOT / "docs" / "house_rules.py"], capture_output=True, check=True
    ).stdout
    assert (
        page.decode().splitlines()
        == (ROOT / "docs" / "house-rules.md").read_text(encoding="utf-8").splitlines()
    )


def test_a_rule_can_always_be_switched_off():
    rules = ttr.edition("first_journey", ticket_target=0, coast_to_coast=False, tie_breaks="none").rules
    assert (rules["coast_to_coast"], rules["tie_breaks"]) == (False, ())
