"""What an object was made with can be read back, but not assigned."""

import pytest

import ttr_sim as ttr
from ttr_sim.replay import Replay

SETTINGS = {"players": 3, "agents": ("random", "greedy", "hoarder"), "seed": 4}


def assert_read_only(made, expected):
    for name, value in expected.items():
        with pytest.raises(AttributeError, match=name):
            setattr(made, name, None)
        assert getattr(made, name) == value


def test_a_study():
    study = ttr.analysis.Study("small", games=1000, **SETTINGS)
    assert_read_only(study, SETTINGS | {"edition": ttr.edition("small"), "games": 1002, "deals": 334})


def test_a_league():
    league = ttr.league.run(edition="small", games=4, workers=1, **SETTINGS)
    assert_read_only(league, SETTINGS | {"edition": ttr.edition("small"), "games": 6, "deals": 2})


def test_a_replay():
    replay = Replay(ttr.Game("small", seed=1), ["keep 1 2"], ["Ann", "Bo"])
    assert_read_only(replay, {"moves": ("keep 1 2",), "names": ("Ann", "Bo")})
