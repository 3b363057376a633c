import copy
import pickle

import numpy as np
import pytest
from playing import EDITIONS

import ttr_sim as ttr


@pytest.mark.parametrize("name", EDITIONS)
def test_a_batch_plays_as_single_games_do(name):
    batch, rng = ttr.Games(name, count=4, players=3, seed=5), np.random.default_rng(0)
    singles = list(batch)
    while not batch.over.all():
        assert np.array_equal(batch.action_mask(), [game.action_mask() for game in singles])
        assert batch.seat.tolist() == [game.seat for game in singles]
        actions = [-1 if game.over else rng.choice(game.legal_actions()) for game in singles]
        batch.step(actions)
        for game, action in zip(singles, actions, strict=True):
            if not game.over:
                game.step(action)
    results = batch.results()
    for index, game in enumerate(singles):
        assert tuple(results.scores[index]) == game.result().scores
        assert tuple(np.flatnonzero(results.winners[index])) == game.result().winners
        assert results.ended_by[index] == game.result().ended_by


@pytest.mark.parametrize(
    ("bad", "message"), [(0, "game 2: seat 0 cannot play"), (2**40, "game 2: there is no action")]
)
def test_one_illegal_action_changes_no_game(bad, message):
    batch = ttr.Games(count=3, seed=1)
    before, actions = [game.position() for game in batch], batch.action_mask().argmax(axis=1)
    actions[2] = bad
    with pytest.raises(ttr.IllegalActionError, match=message):
        batch.step(actions)
    assert [game.position() for game in batch] == before


@pytest.mark.parametrize("actions", [[0], [0.0, 0.0], [True, False], [[0], [0, 1]], "pass", None])
def test_actions_of_the_wrong_shape_or_type_are_refused(actions):
    with pytest.raises(ttr.IllegalActionError, match="one whole number for each of the 2 games"):
        ttr.Games(count=2, seed=1).step(actions)


def test_reset_gives_the_chosen_slots_their_next_deal():
    batch, longer = ttr.Games(count=2, seed=1), ttr.Games(count=4, seed=1)
    batch.reset(np.array([False, True]))
    assert [game.position() for game in batch] == [longer[0].position(), longer[3].position()]


@pytest.mark.parametrize("clone", [copy.copy, lambda batch: pickle.loads(pickle.dumps(batch))])
def test_a_copied_batch_is_independent(clone):
    batch = ttr.Games(count=2, seed=1)
    twin = clone(batch)
    twin.reset()
    assert twin[0].position() != batch[0].position()
    batch.reset()
    assert twin[0].position() == batch[0].position()


def test_a_batch_has_a_stated_size():
    with pytest.raises(ttr.InputError, match="count must be a whole number from 1 to 262,144"):
        ttr.Games(count=10**9)


def test_any_seat_can_be_observed():
    games = ttr.Games("small", count=3, players=3, seed=1)
    for _ in range(20):
        games.step(games.action_mask().argmax(axis=1))
    for seat, seats in ((1, [1, 1, 1]), ([2, 0, 1], [2, 0, 1])):
        expected = [games[row].view(each).observation(extended=True) for row, each in enumerate(seats)]
        assert np.array_equal(games.observations(seat=seat, extended=True), expected)


def test_batches_are_joined_and_their_slots_replaced_by_copies():
    first, second = ttr.Games("small", count=2, seed=1), ttr.Games("small", count=3, seed=2)
    keys = [games[row].key() for games in (first, second) for row in range(len(games))]
    joined = ttr.Games.concatenate([first, second])

    def order():
        return [keys.index(joined[row].key()) for row in range(5)]

    first.step(first.action_mask().argmax(axis=1))
    assert order() == [0, 1, 2, 3, 4]
    joined[::-1] = joined
    joined[[0, 2]] = second[:2]
    assert order() == [2, 3, 3, 1, 0]
    joined[np.arange(5) > 2] = second[2]
    joined[0] = second[1]
    assert order() == [3, 3, 3, 4, 4]
    with pytest.raises(ttr.InputError, match="2 slots were chosen, but 3 games"):
        joined[:2] = second
    with pytest.raises(ttr.InputError, match="one edition and one number of players"):
        joined[0] = ttr.Game("small", players=3)
    with pytest.raises(ttr.InputError, match="batch 1 has edition"):
        ttr.Games.concatenate([second, ttr.Games("usa", count=1)])
