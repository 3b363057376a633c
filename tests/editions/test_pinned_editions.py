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
SECOND_RULES = [
    *FIRST_RULES,
    "long_tickets_dealt",
    "long_tickets_kept",
    "grand_tour_points",
    "attraction_points",
    "district_points",
]
PINNED = {
    # board, rules, actions
    "usa": ("5850e58cdde7", "ebbc2cfd7f84", "874f39ee4ac8"),
    "europe": ("2d8a200de9ac", "5309fbdecedc", "7e3aa8ff2763"),
    "nordic": ("4df2cd86a59d", "774bb6f8a567", "c28efe64356a"),
    "first_journey": ("a46c2a8c835a", "94c2ef7ea91d", "e8def8fc6d12"),
    "small": ("4a9fbfcace82", "80e99efcc648", "791d962121a9"),
    "usa_1910": ("b00a5f41c388", "400cf2ce563f", "874f39ee4ac8"),
    "usa_mega": ("5985a5e7a027", "e39a5c70011a", "096a78a7720f"),
    "usa_big_cities": ("8c8bb1c27b62", "27f18b23fb39", "350db59d8030"),
    "europe_expanded": ("04618c582d51", "c01863efb068", "7e3aa8ff2763"),
    "europe_mega": ("5238c9fa0e84", "13f5b64cbb30", "9d760b1e41ee"),
    "europe_big_cities": ("643d7452acc9", "78409c08ff9a", "2379ea1a15f0"),
    "india": ("f0020f4969df", "d0f400a85279", "c27a6d2256bb"),
    "switzerland": ("7381412ae5d4", "c872f46b6b4e", "04d9ffaa4cf7"),
    "new_york": ("bbb628efc3e0", "54eb36e59712", "42d0754d9b36"),
    "london": ("ad1ecdad3cc9", "3bf41292b76a", "8780f159a01d"),
}


FIRST_RELEASED = ("usa", "europe", "nordic", "first_journey", "small")


def digest(value):
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:12]


def board_digest(board):
    cities = [(city.name, city.lat, city.lon, city.coast) for city in board.places]
    routes = [(r.a, r.b, r.length, r.color, r.tunnel, r.locomotives) for r in board.routes]
    named = [
        {field: getattr(part, field) for field in part._fields[4:] if getattr(part, field)}
        for part in (*board.places, *board.tickets)
    ]
    return digest(
        [cities, routes, [(t.a, t.b, t.points, t.long) for t in board.tickets], *named * any(named)]
    )


def rules_digest(edition):
    known = FIRST_RULES if edition.name in FIRST_RELEASED else SECOND_RULES
    return digest({rule: edition.rules[rule] for rule in known})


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
