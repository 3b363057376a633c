"""Stored formats name an edition and number its actions, so none of this may change.

A corrected board, or other printed rules, ship under a new name.
"""

import hashlib
import json
from pathlib import Path

import pytest

import ttr_sim as ttr
from ttr_sim._editions.rules import EDITIONS

FIXTURES = Path(__file__).parents[1] / "fixtures"
# Rules may be added, so only those in the first stored league are hashed.
FIRST_RULES = sorted(json.loads((FIXTURES / "leagues/v1/manifest.json").read_text())["rules"])
PINNED = {
    # board, rules, actions
    "usa": ("5850e58cdde7", "ebbc2cfd7f84", "874f39ee4ac8"),
    "europe": ("2d8a200de9ac", "5309fbdecedc", "7e3aa8ff2763"),
    "nordic": ("4df2cd86a59d", "774bb6f8a567", "c28efe64356a"),
    "first_journey": ("a46c2a8c835a", "94c2ef7ea91d", "e8def8fc6d12"),
    "small": ("4a9fbfcace82", "80e99efcc648", "791d962121a9"),
}


def digest(value):
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:12]


def board_digest(board):
    cities = [(city.name, city.lat, city.lon, city.coast) for city in board.places]
    routes = [(r.a, r.b, r.length, r.color, r.tunnel, r.locomotives) for r in board.routes]
    return digest([cities, routes, [(t.a, t.b, t.points, t.long) for t in board.tickets]])


def rules_digest(edition):
    return digest({rule: edition.rules[rule] for rule in FIRST_RULES})


def actions_digest(edition):
    return digest([edition.describe(action) for action in range(edition.action_count)])


@pytest.mark.parametrize("name", dict.fromkeys([*PINNED, *EDITIONS]))
def test_a_shipped_edition_has_not_changed(name):
    edition = ttr.edition(name)
    assert (board_digest(edition.board), rules_digest(edition), actions_digest(edition)) == PINNED[name]


def custom():
    board = ttr.load_board(FIXTURES / "boards/wheel")
    board = board.add_route("North", "Northeast", 4, "red", tunnel=True)  # an unlike twin of one colour
    return ttr.edition(
        "nordic",
        board.add_route("North", "East", 9).add_route("East", "West", 3, locomotives=1),
        opening_tickets=3,
    )


def test_the_actions_of_a_custom_board_have_not_changed():
    assert actions_digest(custom()) == "88bb70f231df"


def test_the_actions_under_a_house_rule_have_not_changed():
    assert actions_digest(ttr.edition("usa", stations=2)) == "846123844fdc"
