import copy
import pickle

import numpy as np
import pytest
from playing import decisions, sketch

import ttr_sim as ttr
from ttr_sim.agents import belief


def stages(edition, players=2, every=9):
    return [game.copy() for game in decisions(ttr.Game(edition, players, 4))][::every]


def test_a_batch_is_made_of_copies_and_indexed_like_an_array():
    given = stages("europe")[:4]
    games = ttr.Games.from_games(given)
    positions = [game.position() for game in given]
    for index, expected in (
        ([0, 0, 2], [0, 0, 2]),
        (slice(1, None, 2), [1, 3]),
        (np.arange(4) == 3, [3]),
        ([], []),
    ):
        assert [game.position() for game in games[index]] == [positions[place] for place in expected]
    for other in (games.copy(), games[:], copy.deepcopy(games)):
        other.step(other.action_mask().argmax(axis=1))
    assert [game.position() for game in games] == [game.position() for game in given] == positions
    assert games[np.zeros(4, bool)].observations().shape[0] == 0 and isinstance(games[np.int64(1)], ttr.Game)
    with pytest.raises(IndexError):
        games[[4]]


def test_a_copy_deals_the_same_next_games():
    games = ttr.Games("small", count=3, seed=5)
    other = games[[2]]
    games.reset(), other.reset()
    assert other[0].key() == games[2].key()


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (lambda: [ttr.Game("usa"), ttr.Game("europe")], "one edition.*game 1 has edition\\('europe'"),
        (lambda: [ttr.Game("usa"), ttr.Game("usa", 3)], "game 1 has .* and 3"),
        (list, "at least one Game"),
        (lambda: [ttr.Game().view(0)], "at least one Game"),
    ],
)
def test_a_mixed_batch_is_refused(given, cause):
    with pytest.raises(ttr.InputError, match=cause):
        ttr.Games.from_games(given())


@pytest.mark.parametrize("extended", [False, True])
@pytest.mark.parametrize("edition", ["europe", "first_journey", "switzerland", "india"])
def test_each_row_is_the_movers_observation(edition, extended):
    games = ttr.Games.from_games(stages(edition, every=1)[:120] + stages(edition))
    expected = [game.view(game.seat).observation(extended=extended) for game in games]
    assert np.array_equal(games.observations(extended=extended), expected)


def test_worlds_in_a_batch_are_those_drawn_one_by_one():
    game = stages("nordic", 3)[8]
    view = game.view(1)
    for source in (view, belief(view)):
        rng, worlds = np.random.default_rng(0), source.sample_many(np.random.default_rng(0), 5)
        assert [world.key() for world in worlds] == [source.sample(rng).key() for _ in range(5)]
        assert {world.view(1).key() for world in worlds} == {view.key()}


class Last:
    def act(self, view, rng):
        return rng.choice(view.legal_actions()[-2:])


class LastOfMany:
    def act_batch(self, views, rngs):
        return [Last().act(view, rng) for view, rng in zip(views, rngs, strict=True)]


@pytest.mark.parametrize(
    "agents",
    [["planner", "random"], [Last(), "random"], [LastOfMany(), "random"]],
    ids=["compiled", "in Python", "batched"],
)
def test_play_out_gives_each_games_own_result(agents):
    games, seeds = (
        ttr.Games.from_games(stages("small", every=15)),
        np.array([7, 2**64 - 1, 0, 1, 2, 3, 4, 5], np.uint64),
    )
    results = games.play_out(agents, seed=seeds[: len(games)])
    assert [tuple(row) for row in results.scores] == [
        game.play_out(agents, int(seed)).scores for game, seed in zip(games, seeds, strict=False)
    ]
    assert not games.over.any() and np.ptp(games[[0] * 9].play_out(agents, seed=1).scores[:, 1]) > 0
    with pytest.raises(ttr.InputError, match="one seed, or one for each"):
        games.play_out(agents, seed=[1])


@pytest.mark.parametrize("edition", ["europe", "nordic", "first_journey", "switzerland"])
def test_keys_are_equal_exactly_when_positions_are(edition):
    games = stages(edition, 3, every=2)
    games += [ttr.Game.from_position(game.position()) for game in games]
    views = [game.view(seat) for game in games for seat in (0, 1)]
    for some in (games, views):
        pairs = {(each.key(), repr(each.position())) for each in some}
        assert len(pairs) == len({key for key, _ in pairs}) == len({text for _, text in pairs}) < len(some)
    assert pickle.loads(pickle.dumps(views[9])).key() == views[9].key()


def test_keys_tell_editions_and_hidden_cards_apart():
    game = ttr.Game("usa", seed=1)
    assert game.key() != ttr.Game(ttr.edition("usa", longest_path_bonus=1), seed=1).key()
    assert game.key() != game.view(0).sample(0).key()


def test_an_extreme_sketch_is_observed_within_the_space():
    edition = ttr.edition("usa", route_points=[999] * 6)
    routes = [[route.a, route.b, route.color] for route in edition.board.routes[::-1] if route.length > 2]
    view = sketch(
        {"routes": list({(a, b): [a, b, color] for a, b, color in routes}.values()), "trains": 250},
        edition=edition,
    ).view(0)
    for extended in (False, True):
        seen = view.observation(extended=extended)
        assert (
            seen.min() >= 0
            and (seen <= ttr.env.observation_layout(edition, extended=extended)._highest).all()
        )
