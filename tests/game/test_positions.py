import json
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from playing import first_in_phase, sketch

import ttr_sim as ttr

FIXTURES = Path(__file__).parent.parent / "fixtures" / "positions"


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("*.json")), ids=lambda path: path.stem)
def test_stored_positions_open_whole(path):
    stored = json.loads(path.read_text(encoding="utf-8"))
    game = ttr.Game.from_position(stored)
    loaded = game.view(stored["viewer"]).position() if "viewer" in stored else game.position()
    board = {"board": stored["board"] | {"version": 2}} if "board" in stored else {}
    assert loaded == stored | {"version": 2} | board
    assert game.play_out(["random"] * game.players).ended_by


@pytest.mark.parametrize("typed", ["Zu\u0308rich", "Zurich", "ZÜRICH", " Zürich\xa0"])
def test_a_city_may_be_typed_loosely_in_a_position_and_in_a_move(typed):
    me = {"routes": [[typed, "Paris", "gray"]], "tickets": [[typed, "Brindisi"]], "stations": [typed]}
    game = sketch(me, edition="europe")
    player = game.position()["players"][0]
    assert [{*player["routes"][0]}, {*player["tickets"][0]}] == [
        {"Paris", "Zürich", "gray"},
        {"Brindisi", "Zürich"},
    ]
    assert player["stations"] == ["Zürich"]
    assert game.describe(game.parse(f"station {typed}")) == "station Zürich"


def test_colours_and_counts_may_be_typed_loosely():
    def position(pink, gray, two):
        routes = [["Denver", "Santa Fe", gray], ["Duluth", "Toronto", pink]]
        return sketch({"cards": {pink: two}, "routes": routes}, deck=[pink]).position()

    assert position("Purple", "grey", 2.0) == position("pink", "gray", 2)
    with pytest.raises(ttr.PositionError, match="counts one kind of card twice"):
        sketch({"cards": {"pink": 1, "purple": 1}})


def test_a_sketch_is_filled_in_from_its_seed():
    given = {
        "edition": "usa",
        "players": [{"routes": [["Omaha", "Denver", "pink"]]}, {}],
        "deck": ["red", "blue"],
    }
    position = ttr.Game.from_position(given, seed=1).position()
    assert [player["trains"] for player in position["players"]] == [41, 45]
    assert position["deck"][:2] == ["red", "blue"]
    assert (len(position["deck"]), len(position["face_up"]), len(position["ticket_deck"])) == (105, 5, 30)
    assert ttr.Game.from_position(given, seed=1).position() == position
    assert ttr.Game.from_position(given, seed=2).position()["deck"] != position["deck"]


def test_loading_triggers_nothing():
    position = sketch({"trains": 1}, face_up=["locomotive"] * 5, ticket_deck=[]).position()
    assert (position["face_up"], position["turns_left"], position["ticket_deck"]) == (
        ["locomotive"] * 5,
        None,
        [],
    )


def test_one_seats_knowledge_is_enough():
    position = sketch(
        {"cards": {"red": 2}}, {"card_count": 7, "ticket_count": 3, "known_cards": {"blue": 4}}
    ).position()
    rival = position["players"][1]
    assert (sum(rival["cards"].values()), len(rival["tickets"]), len(position["ticket_deck"])) == (7, 3, 27)
    assert rival["cards"]["blue"] >= 4


@pytest.mark.parametrize(
    ("first", "rest", "message"),
    [
        ({"cards": {"red": 13}}, {}, "13 red cards, but the game has only 12"),
        ({"cards": {"red": -1}}, {}, r"players\[0\].cards.red must be a whole number"),
        ({"card": {}}, {}, "did you mean 'cards'"),
        ({"routes": [["Denver", "Omaha", "red"]]}, {}, r"the board has \['Denver', 'Omaha', 'pink'\]"),
        ({"routes": [["Denver", "Omaha", "pink"]] * 2}, {}, "more often than the board has it"),
        ({"tickets": [["Denvr", "El Paso"]]}, {}, "did you mean 'Denver'"),
        (
            {"tickets": [["Denver", "El Paso"]]},
            {"ticket_deck": [["El Paso", "Denver"]]},
            "more places than one",
        ),
        ({"stations": ["Denver"]}, {}, "at most 0"),
        ({"offer": [["Denver", "El Paso"]]}, {}, "has no `offer`"),
        ({}, {"phase": "pay"}, "must name one route or station"),
        ({}, {"phase": "pay", "pending": {"route": ["Denver", "Omaha", "pink"]}}, "must be able to pay"),
        ({}, {"edition": ttr.edition("usa"), "rules": {"trains": 9}}, "has its own rules"),
        ({}, {"seat": 2}, "seat must be a whole number from 0 to 1"),
        ({}, {"turns_left": 0}, "turns_left must be"),
        ({}, {"version": 3}, "version 1 or 2, not 3"),
        ({"card_count": 200}, {}, "only 110 are left"),
        ({"ticket_count": 31}, {}, "only 30 are unseen"),
    ],
)
def test_a_faulty_position_names_its_fault(first, rest, message):
    with pytest.raises(ttr.PositionError, match=message):
        sketch(first, **rest)


def places(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(min(3, len(value))):
            yield from places(value[key], (*path, key))


PHASES = [
    ("usa", "opening"),
    ("usa", "keep"),
    ("usa", "second_card"),
    ("europe", "pay"),
    ("europe", "surcharge"),
]
PHASES += [("nordic", "discard"), ("first_journey", "pay")]
ODD_VALUES = st.sampled_from(
    [
        None,
        True,
        -1,
        0,
        1,
        2,
        3,
        8,
        100,
        2**70,
        1.5,
        float("nan"),
        "",
        "red",
        "turn",
        "over",
        "keep",
        "opening",
        [],
        {},
        [[]],
    ]
)


@pytest.mark.parametrize(("edition", "phase"), PHASES)
def test_a_damaged_position_is_refused_or_plays_to_the_end(edition, phase):
    game = first_in_phase(edition, phase)

    @given(st.data())
    @settings(
        max_examples=120,
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    def check(data):
        position = data.draw(st.sampled_from([game, game.view(0), game.view(1)])).position()
        for _ in range(data.draw(st.integers(1, 2))):
            *path, last = data.draw(st.sampled_from(list(places(position))[1:]))
            holder = position
            for key in path:
                holder = holder[key]
            holder[last] = json.loads(json.dumps(data.draw(ODD_VALUES)))
        try:
            loaded = ttr.Game.from_position(position)
        except ttr.InputError:
            return
        assert loaded.view(0).sample(1).play_out(["planner", "random"]).ended_by
        assert loaded.play_out(["random", "planner"]).ended_by

    check()
