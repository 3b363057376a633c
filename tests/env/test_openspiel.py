import copy
import pickle

import numpy as np
import pytest

import ttr_sim as ttr
from ttr_sim._editions.rules import EDITIONS

pyspiel = pytest.importorskip("pyspiel")


@pytest.mark.parametrize("name", EDITIONS)
def test_it_passes_openspiels_own_test(name):
    edition = (
        name if name in ("small", "london") else ttr.edition(name, trains=6)
    )  # the test copies each state often
    pyspiel.random_sim_test(
        ttr.env.openspiel_game(edition, 2 + (name == "london")), num_sims=1, serialize=True, verbose=False
    )


def short_game():
    return ttr.env.openspiel_game(ttr.edition("new_york", trains=4))


def test_openspiels_search_plays_a_game():
    from open_spiel.python.algorithms import ismcts, mcts

    game, rng = short_game(), np.random.RandomState(0)
    bot = ismcts.ISMCTSBot(game, mcts.RandomRolloutEvaluator(1, rng), 2.0, 5, random_state=rng)
    bot.set_resampler(lambda state, player: state.resample_from_infostate(player, rng.random_sample))
    state = game.new_initial_state()
    while not state.is_terminal():
        state.apply_action(
            bot.step(state) if state.current_player() == 0 else rng.choice(state.legal_actions())
        )
    assert sum(state.returns()) == 0


def test_openspiels_learning_environment_shows_the_observation():
    from open_spiel.python import rl_environment

    env = rl_environment.Environment(short_game())
    step = env.reset()
    while not step.last():
        seat = step.observations["current_player"]
        assert np.array_equal(
            step.observations["info_state"][seat], env.get_state.game.view(seat).observation()
        )
        step = env.step(step.observations["legal_actions"][seat][:1])
    assert step.rewards == env.get_state.returns()


@pytest.mark.parametrize("clone", [copy.copy, copy.deepcopy, lambda game: pickle.loads(pickle.dumps(game))])
def test_a_copied_game_deals_as_the_original(clone):
    game = ttr.env.openspiel_game(ttr.edition("small", trains=9), 3)
    states = [each.new_initial_state() for each in (game, clone(game))]
    for state in states * 8:
        state.apply_action(state.legal_actions()[-1])
    assert states[0].game.position() == states[1].game.position()


def test_there_is_no_empty_information_state_tensor():
    game = short_game()
    state = game.new_initial_state()
    for ask in (
        lambda: state.information_state_tensor(0),
        game.information_state_tensor_shape,
        game.information_state_tensor_size,
    ):
        with pytest.raises(NotImplementedError, match="use observation_tensor"):
            ask()


def test_a_resampled_state_keeps_what_the_player_knows_and_nothing_else():
    state = ttr.env.openspiel_game("usa").new_initial_state()
    for _ in range(12):
        state.apply_action(state.legal_actions()[0])
    other = state.resample_from_infostate(1, lambda: 0.5)
    assert other.information_state_string(1) == state.information_state_string(1)
    assert other.observation_tensor(1) == state.observation_tensor(1)
    assert other.observation_string(0) != state.observation_string(0)
