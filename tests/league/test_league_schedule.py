from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

from ttr_sim import InputError
from ttr_sim.league._schedule import make_schedule


@pytest.mark.parametrize("players", [2, 3, 4, 5])
def test_each_deal_seats_every_agent_of_every_table_in_every_seat(players):
    schedule = make_schedule(6, players, False, None, 0)
    assert schedule.tables == tuple(combinations(range(6), players))
    sittings = schedule.lineups(0, 7 * schedule.games_per_deal).reshape(7, -1, players, players)
    for rotations in sittings:
        assert (np.sort(rotations, axis=1) == schedule.members[:, :, None]).all()
        assert (np.roll(rotations[:, 0], -1, axis=1) == rotations[:, 1]).all()


def test_every_order_of_seating_comes_equally_often():
    schedule = make_schedule(4, 4, False, None, 0)
    orders = Counter(map(tuple, schedule.lineups(0, 48).tolist()))
    assert len(orders) == 24
    assert set(orders.values()) == {2}


def test_a_gauntlet_always_seats_the_challenger():
    assert make_schedule(4, 3, True, None, 0).tables == ((0, 1, 2), (0, 1, 3), (0, 2, 3))


@pytest.mark.parametrize(
    ("agents", "players", "tables"),
    [(20, 4, 30), (40, 5, 10), (9, 2, 8), (12, 2, 12), (8, 4, 69), (30, 3, 200)],
)
def test_a_sample_is_balanced_and_links_all_agents(agents, players, tables):
    schedule = make_schedule(agents, players, False, tables, 1)
    assert len(set(schedule.tables)) == tables
    assert np.ptp(schedule.meetings.diagonal() // players) <= (1 if tables != 69 else 2)
    assert connected_components(schedule.meetings)[0] == 1
    assert schedule == make_schedule(agents, players, False, tables, 1)


def test_a_sampled_gauntlet_uses_the_field_evenly():
    games = make_schedule(13, 4, True, 8, 0).meetings.diagonal() // 4
    assert games.tolist() == [8] + [2] * 12


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((2, 3, False, None), "twice"),
        ((40, 5, False, None), "--tables"),
        ((20, 2, False, 5), "from 19"),
        ((300, 2, True, None), "at most 256"),
    ],
)
def test_impossible_schedules_are_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        make_schedule(*arguments, 0)
