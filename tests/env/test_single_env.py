import copy
import pickle
import warnings
from itertools import pairwise

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env

import ttr_sim as ttr
from ttr_sim._editions import EDITIONS as ALL_EDITIONS
from ttr_sim.agents import make
from ttr_sim.env import IgnoredMaskWarning

EDITIONS = ["usa", "europe", "nordic", "first_journey", "small"]
REWARDS = ["win", "score", "margin", "step_score"]


def env_of(**arguments):
    return gymnasium.make("ttr_sim:TicketToRide-v0", **arguments).unwrapped


def episode(env, seed=None, **options):
    """Play at random, and return each step's five values, after those of the reset."""
    observation, info = env.reset(seed=seed, options=options)
    steps, rng = [(observation, 0.0, False, False, info)], np.random.default_rng(0)
    while not any(steps[-1][2:4]):
        steps.append(env.step(rng.choice(np.flatnonzero(steps[-1][4]["action_mask"]))))
    return steps


class Through:
    """A built-in bot, played from Python."""

    def __init__(self, spec="random"):
        self.bot = make(spec)

    def act(self, view, rng):
        return self.bot.act(view, rng)


@pytest.mark.parametrize("edition", EDITIONS)
def test_gymnasiums_checker_passes(edition):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.simplefilter("ignore", IgnoredMaskWarning)
        check_env(env_of(edition=edition, opponents=["planner"]), skip_render_check=edition != "small")


@pytest.mark.parametrize("edition", EDITIONS)
@pytest.mark.parametrize("seats", [{"opponents": ["random", "planner"]}, {"self_play": True, "players": 3}])
@pytest.mark.parametrize("extended", [False, True])
def test_it_shows_what_the_seats_view_does(edition, seats, extended):
    env, rng = env_of(edition=edition, extended=extended, **seats), np.random.default_rng(1)
    for seed in (1, None, None, None):
        (observation, info), over = env.reset(seed=seed), False
        while not over:
            assert info["seat"] == env.game.seat
            assert np.array_equal(info["action_mask"], env.game.action_mask())
            assert np.array_equal(env.action_masks(), env.game.action_mask())
            observation, _, over, _, info = env.step(rng.choice(env.game.legal_actions()))
            assert np.array_equal(observation, env.game.view(info["seat"]).observation(extended=extended))
        assert [env.edition.describe(action) for action in np.flatnonzero(env.action_masks())] == ["pass"]
        with pytest.raises(ResetNeeded):
            env.step(0)


@pytest.mark.parametrize("reward", REWARDS)
def test_rewards_add_up_to_the_result(reward):
    env = env_of(edition="small", players=3, self_play=True, reward=reward)
    steps, result = episode(env, 4), env.game.result()
    scores, won = np.array(result.scores), np.isin(range(3), result.winners)
    expected = {
        "win": (3 * won / won.sum() - 1) / 2,
        "margin": [scores[seat] - np.delete(scores, seat).max() for seat in range(3)],
    }.get(reward, scores)
    rewards = np.array([step[4]["rewards"] for step in steps])
    assert rewards.sum(axis=0).tolist() == list(expected)
    assert rewards[:-1].any() == (reward == "step_score")
    for before, after in pairwise(steps):
        assert after[1] == after[4]["rewards"][before[4]["seat"]]
    assert steps[-1][4]["scores"].tolist() == list(scores) and np.array_equal(steps[-1][4]["winners"], won)

    env = env_of(edition="small", opponents="hoarder", reward="step_score", seat=1)
    assert sum(step[1] for step in episode(env, 4)) == env.game.result().scores[1]


def test_the_turn_limit_ends_the_game_so_that_nothing_is_bootstrapped():
    env = env_of(rules={"turn_limit": 6}, reward="score", seat=0)
    assert episode(env, 1)[-1][1:4] == (env.game.result().scores[0], True, True)


def test_a_game_that_ends_before_the_learners_first_decision_takes_one_step():
    env = env_of(edition="first_journey", rules={"turn_limit": 1}, seat=1, strict=True)
    steps = episode(env, 1)
    assert len(steps) == 2 and steps[-1][3] is True


def test_seeds_repeat_a_series_of_different_games_from_random_seats():
    env = env_of(players=3)

    def series(seed):
        starts = [env.reset(seed=seed), *(env.reset() for _ in range(29))]
        return [(observation.tobytes(), info["seat"]) for observation, info in starts]

    first = series(7)
    assert first == series(7) and len(set(first) | set(series(8))) == 60
    assert {seat for _, seat in first} == {0, 1, 2}


@pytest.mark.parametrize("spec", ["random", "planner"])
def test_an_opponent_in_python_plays_as_the_compiled_one(spec):
    quick, slow = (env_of(edition="europe", players=3, opponents=[bot]) for bot in (spec, Through(spec)))
    for seed in (3, None):
        assert episode(quick, seed)[-1][1] == episode(slow, seed)[-1][1]
        assert quick.game.position() == slow.game.position()


def test_a_pool_is_drawn_from_for_each_game():
    met = []

    class Named(Through):
        def __init__(self, name):
            super().__init__()
            self.name = name

        def reset(self):
            met.append(self.name)

    env = env_of(edition="small", pool=[Named("a"), Named("b"), "greedy"], seat=1)
    for seed in range(90):
        env.reset(seed=seed)
    assert 15 < met.count("a") < 45 and 15 < met.count("b") < 45


def test_an_opponents_illegal_action_is_its_own_error():
    class Cheat:
        def act(self, view, rng):
            return "pass"

    env = env_of(opponents=[Cheat], seat=0)
    env.reset(seed=1)
    with pytest.raises(ttr.AgentError, match=r"Cheat.* broke a rule"):
        env.step("keep 1 2")
    with pytest.raises(ResetNeeded):
        env.step("draw deck")


def test_skip_forced_shows_only_real_choices():
    steps = episode(env_of(skip_forced=True), 2)
    assert min(step[4]["action_mask"].sum() for step in steps[:-1]) > 1


def test_an_illegal_action_forfeits_with_one_warning():
    env = env_of(players=3)
    with pytest.warns(IgnoredMaskWarning, match="forfeited") as caught:
        for seed in range(3):
            observation, first = env.reset(seed=seed)
            before = env.game.position()
            last, reward, terminated, truncated, info = env.step("pass")
            assert (reward, terminated, truncated, info["illegal_action"]) == (-0.5, True, False, True)
            assert info["winners"].tolist() == [seat != first["seat"] for seat in range(3)]
            assert env.game.position() == before and np.array_equal(last, observation)
            assert np.flatnonzero(info["action_mask"]).tolist() == [env.edition.parse("pass")]
            with pytest.raises(ResetNeeded):
                env.step("keep 1 2")
    assert len(caught) == 1
    assert not env.reset()[1]["illegal_action"]
    with pytest.raises(ttr.IllegalActionError, match="no action 9999"):
        env.step(9999)


def forfeit(env):
    """The sum of an episode's rewards, when it ends with an illegal action after a few legal ones."""
    env.reset(seed=1)
    total = sum(env.step(env.game.legal_actions()[0])[1] for _ in range(2))
    with pytest.warns(IgnoredMaskWarning):
        return total + env.step("pass")[1]


@pytest.mark.parametrize("edition", ALL_EDITIONS)
def test_no_legal_game_is_worse_than_a_forfeit(edition):
    scores = ttr.Games(edition, count=100, seed=0).play_out(["random", "planner"]).scores
    paid = {reward: forfeit(env_of(edition=edition, reward=reward)) for reward in REWARDS}
    assert paid["win"] == -1
    assert paid["score"] == paid["step_score"] <= scores.min()
    assert paid["margin"] <= scores.min() - scores.max()


def test_a_forfeit_scores_as_failing_every_ticket():
    assert forfeit(env_of(reward="score")) == -349  # the 30 tickets of the USA


def test_in_self_play_the_other_seats_share_a_forfeited_win():
    env = env_of(self_play=True, players=3)
    env.reset(seed=1), env.step("keep 1 2")
    with pytest.warns(IgnoredMaskWarning):
        _, reward, _, _, info = env.step("pass")
    assert reward == -0.5 and info["rewards"].tolist() == [0.25, -0.5, 0.25] and info["seat"] == 1


def test_strict_mode_raises_and_changes_nothing():
    env = env_of(strict=True)
    env.reset(seed=1)
    before = env.game.position()
    with pytest.raises(ttr.IllegalActionError, match="draw deck"):
        env.step("draw deck")
    assert env.game.position() == before and not env.step("keep 1 2")[4]["illegal_action"]


def test_a_position_keeps_the_board_rules_and_opponents():
    env = env_of(edition="usa", board="small", rules={"trains": 12}, opponents=["hoarder"])
    sketch = {"edition": "usa", "seat": 1, "players": [{"cards": {}}, {"cards": {"red": 3}}]}
    _, info = env.reset(seed=1, options={"position": sketch})
    assert info["seat"] == 1 and env.game.edition == env.edition
    assert env.game.position()["players"][1]["cards"] == {"red": 3}
    env.step("draw deck"), env.step("draw deck")
    assert env.game.position()["players"][0]["blind_picks"] == 2

    position = env.game.position()
    env.reset(options={"position": position})
    assert env.game.position() == position
    assert env.reset(options={"position": position, "seat": 0})[1]["seat"] == 0
    assert env.game.position()["turn"] == position["turn"] + 1
    env.reset()
    assert env.game.position()["phase"] == "opening" and env.game.edition == env.edition


def test_a_position_that_does_not_fit_is_refused():
    env = env_of(edition="small")
    episode(env, 1)
    for position, cause in [
        (env.game.position(), "game is over"),
        (ttr.Game("europe").position(), "europe.*this environment plays.*small"),
        (ttr.Game("small", 3).position(), "has 3 players"),
        ("start.json", "a position is a dict"),
    ]:
        with pytest.raises(ttr.PositionError, match=cause):
            env.reset(options={"position": position})
    with pytest.raises(ttr.InputError, match="did you mean 'position'"):
        env.reset(options={"positon": {}})


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"opponents": ["planer"]}, "did you mean 'planner'"),
        ({"opponents": []}, "must list agents"),
        ({"opponents": ["greedy", "hoarder"], "players": 2}, "give them as pool"),
        ({"opponents": ["greedy"], "self_play": True}, "just one of"),
        ({"self_play": True, "seat": 0}, "leave out seat"),
        ({"seat": 2}, "seat must be"),
        ({"players": 6}, "takes 2, 3, 4, 5 players"),
        ({"reward": "wins"}, "did you mean 'win'"),
        ({"trains": 30}, "house rules go in rules"),
        ({"rules": {"trainz": 30}}, "did you mean 'trains'"),
    ],
)
def test_bad_arguments_are_named(arguments, cause):
    with pytest.raises(ttr.InputError, match=cause):
        env_of(**arguments)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_plays_on_alike(clone):
    env = env_of(edition="small", opponents=["random", "planner"])
    env.reset(seed=1)
    env.step(env.game.legal_actions()[0])
    twin = clone(env)
    for _ in range(8):
        action = env.game.legal_actions()[-1]
        assert np.array_equal(env.step(action)[0], twin.step(action)[0])
    assert np.array_equal(env.reset()[0], twin.reset()[0])


def test_it_renders_text_and_pictures(capsys):
    text, picture, human = (
        env_of(edition="small", render_mode=mode) for mode in ("ansi", "rgb_array", "human")
    )
    for env in (text, picture, human):
        env.reset(seed=1)
    assert text.render() == str(text.game) == capsys.readouterr().out.rstrip("\n")
    assert picture.render().shape[2] == 3 and picture.render().std() > 0


def test_the_mask_is_reachable_on_the_environment_that_make_returns():
    env = gymnasium.make("ttr_sim:TicketToRide-v0", edition="usa", opponents=["planner"])
    _, info = env.reset(seed=0)
    assert np.array_equal(env.action_masks(), info["action_mask"])
