import copy
import pickle
from collections import Counter

import gymnasium
import numpy as np
import pytest

import ttr_sim as ttr
from ttr_sim._editions import EDITIONS
from ttr_sim.env import IgnoredMaskWarning

ID = "ttr_sim:TicketToRide-v0"
MIXED = {"edition": ["small", "london", "first_journey"], "players": [2, 3]}


def vector(count=3, **arguments):
    return gymnasium.make_vec(ID, count, observation="graph", **arguments)


def at_random(masks, rng):
    return (masks * (1 + rng.random(masks.shape))).argmax(axis=-1)


def small_or_london(rng):
    return ttr.edition(str(rng.choice(["small", "london"])), trains=int(rng.integers(5, 8)))


def assert_padded(ours, index, theirs):
    """One of a batch's graphs is another graph with more padding."""
    for key, values in theirs.items():
        expected = np.full_like(ours[key][index], 0 if values.dtype == np.float32 else -1)
        expected[: len(values)] = values
        assert np.array_equal(ours[key][index], expected), key


@pytest.mark.parametrize("arguments", [{"edition": "new_york"}, MIXED, {"edition": small_or_london}])
def test_it_shows_the_views_graph_and_plays_the_chosen_row(arguments):
    envs, rng = vector(2, self_play=True, strict=True, **arguments), np.random.default_rng(0)
    graph, info = envs.reset(seed=0)
    ended, finished = np.zeros(2, bool), 0
    while finished < 3:
        assert graph in envs.observation_space and set(ttr.env.graph_features()) < set(graph)
        for mask in (info["action_mask"], envs.action_masks(), graph["action_numbers"] >= 0):
            assert np.array_equal(graph["action_mask"], mask)
        actions, games = at_random(graph["action_mask"], rng), [envs.game(0), envs.game(1)]
        for index, game in enumerate(games):
            numbers = graph["action_numbers"][index]
            if ended[index]:
                assert [game.describe(number) for number in numbers[numbers >= 0]] == ["pass"]
                continue
            assert_padded(graph, index, game.view(game.seat).graph())
            game.step(numbers[actions[index]])
        playing = np.flatnonzero(~ended)
        graph["action_numbers"][:] = 0  # what it handed out is the caller's
        graph, _, ended, _, info = envs.step(actions)
        assert all(envs.game(index).key() == games[index].key() for index in playing)
        finished += ended.sum()


@pytest.mark.parametrize("edition", EDITIONS)
def test_the_rows_have_room_for_the_richest_hand(edition):
    rows = gymnasium.make(ID, edition=edition, observation="graph").action_space.n
    rules = ttr.edition(edition).rules
    cards = dict.fromkeys(rules["colors"], rules["cards_per_color"] - 1) | {
        "locomotive": rules["locomotive_cards"] - 2
    }
    game = ttr.Game.from_position({"edition": edition, "players": [{"cards": cards}, {"cards": {}}]})
    following = ttr.Games.from_games([game] * len(game.legal_actions()))
    following.step(game.legal_actions())
    assert rows / 2 < max(len(game.legal_actions()), following.action_mask().sum(axis=1).max()) <= rows


@pytest.mark.parametrize("mode", ["NextStep", "SameStep", "Disabled"])
def test_it_agrees_with_single_environments_on_any_number_of_threads(mode):
    arguments = MIXED | {"observation": "graph", "pool": ["random", "planner"], "rules": {"trains": 5}}
    ours = gymnasium.make_vec(ID, 3, autoreset_mode=mode, threads=2, **arguments)
    theirs = gymnasium.make_vec(ID, 3, "sync", {"autoreset_mode": mode}, **arguments)
    assert (ours.observation_space, ours.action_space) == (theirs.observation_space, theirs.action_space)
    np.testing.assert_equal(ours.reset(seed=[5, 6, 7]), theirs.reset(seed=5))
    rng, games = np.random.default_rng(0), 0
    while games < 6:
        actions = at_random(ours.action_masks(), rng)
        result, expected = ours.step(actions), theirs.step(actions)
        np.testing.assert_equal(result[:4], expected[:4])
        for key in ("edition", "players", "scores"):
            assert np.array_equal(result[4][key], expected[4][key])
        ended = result[2]
        games += ended.sum()
        if mode == "SameStep" and ended.any():
            np.testing.assert_equal(list(result[4]["final_obs"]), list(expected[4]["final_obs"]))
        if mode == "Disabled" and ended.any():
            seen = [envs.reset(options={"reset_mask": ended.copy()})[0] for envs in (ours, theirs)]
            np.testing.assert_equal(*seen)
            np.testing.assert_equal(result[0], expected[0])  # it was not written again


def test_each_game_draws_its_board_and_players_from_the_seed():
    envs = vector(120, edition=["small", "london", "london"], players=[2, 3])

    def kinds(seed):
        info, games = envs.reset(seed=seed)[1], [envs.game(index) for index in range(120)]
        assert [envs.edition[place] for place in info["edition"]] == [game.edition for game in games]
        assert info["players"].tolist() == [game.players for game in games]
        return [(game.edition.name, game.players) for game in games]

    first = kinds(1)
    assert first == kinds(1) != kinds(None) and first != kinds(2)
    counts = Counter(first)
    assert all(10 <= counts["small", players] <= 30 <= counts["london", players] for players in (2, 3))


def test_a_function_draws_an_edition_for_each_game_and_may_choose_the_players():
    env = gymnasium.make(
        ID, observation="graph", edition=lambda rng: (small_or_london(rng), 3), rules={"opening_hand": 1}
    )
    series = [[(env.reset(seed=seed), env.game)[1] for seed in (3, None, None, None)] for _ in range(2)]
    assert [game.key() for game in series[0]] == [game.key() for game in series[1]]
    assert len({game.edition for game in series[0]}) > 1
    assert {(game.players, game.edition.rules["opening_hand"]) for game in series[0]} == {(3, 1)}


class Batched:
    def act_batch(self, views, rngs):
        assert all(
            (view.edition, view.players) == (views.edition, len(view.position()["players"])) for view in views
        )
        return [ttr.agents.make("planner").act(view, rng) for view, rng in zip(views, rngs, strict=True)]


class OneByOne:
    def act(self, view, rng):
        return ttr.agents.make("planner").act(view, rng)


@pytest.mark.parametrize("in_python", [Batched, OneByOne])
def test_opponents_in_python_play_every_board_as_the_compiled_one(in_python):
    rules = {"trains": 5}
    quick, slow = (vector(4, opponents=[bot], rules=rules, **MIXED) for bot in ("planner", in_python))
    quick.reset(seed=0), slow.reset(seed=0)
    rng, games = np.random.default_rng(0), 0
    while games < 6:
        actions = at_random(quick.action_masks(), rng)
        result = quick.step(actions)
        np.testing.assert_equal(result, slow.step(actions))
        games += result[2].sum()


def test_the_state_is_the_graph_with_nothing_hidden():
    envs = vector(**MIXED)
    graph, info = envs.reset(seed=0)
    state = envs.state()
    assert state in envs.state_space and not np.array_equal(state["cards"], graph["cards"])
    for index, seat in enumerate(info["seat"]):
        hidden = ttr.Games.from_games([envs.game(index)]).graph(seat=seat, hidden=True)
        assert_padded(state, index, {key: rows[0] for key, rows in hidden.items()})


def test_a_padded_row_forfeits_by_its_own_boards_measure():
    envs = vector(8, edition=["usa", "small"], reward="score")
    info = envs.reset(seed=0)[1]
    with pytest.warns(IgnoredMaskWarning):
        graph, rewards, terminated, *_ = envs.step([20, 20, 20, 20, 20, -1, 10**6, 0])
    totals = [
        sum(ticket.points for ticket in envs.edition[place].board.tickets) for place in info["edition"][:7]
    ]
    assert terminated.tolist() == [True] * 7 + [False] and len(set(totals)) == 2
    assert (-rewards[:7]).tolist() == totals and graph["action_mask"][:7].sum() == 7

    env = gymnasium.make(ID, observation="graph", strict=True)
    env.reset(seed=0)
    for action, cause in [
        (20, "no action 20"),
        (5000, "from 0 to 100"),
        ("keep 1 2", "an index into action_mask"),
    ]:
        with pytest.raises(ttr.IllegalActionError, match=cause):
            env.step(action)


def test_a_position_chooses_its_board_and_players():
    envs = vector(2, **MIXED)
    positions = [ttr.Game("london", 3, seed=1).position(), ttr.Game("small", 2, seed=1).position()]
    info = envs.reset(options={"position": positions})[1]
    assert [envs.game(index).position() for index in range(2)] == positions and info["edition"].tolist() == [
        1,
        0,
    ]
    with pytest.raises(ttr.PositionError, match=r"usa.*this environment plays"):
        envs.reset(options={"position": ttr.Game("usa").position()})


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_plays_on_alike(clone):
    envs = vector(2, edition=small_or_london, players=[2, 3], opponents=["policy"], max_episode_steps=3)
    envs.reset(seed=0)
    twin = clone(envs)
    for _ in range(6):
        np.testing.assert_equal(envs.step([0, 0]), twin.step([0, 0]))


@pytest.mark.filterwarnings("ignore::UserWarning")  # they advise against dicts and negative numbers
def test_the_adapters_take_graphs():
    checkers = pytest.importorskip("pettingzoo.test")
    pytest.importorskip("stable_baselines3")
    arguments = MIXED | {"observation": "graph", "rules": {"trains": 4}}
    aec, seated = ttr.env.pettingzoo_env(**arguments), set()
    for seed in range(4):
        aec.reset(seed=seed)
        seated.add(len(aec.agents))
        third = aec.observe("player_2")
        assert third in aec.observation_space("player_2") and third["seats"].any() == (len(aec.agents) == 3)
        for agent in aec.agent_iter():
            seen, _, over, _, _ = aec.last()
            assert seen in aec.observation_space(agent) and seen["action_mask"].any() != over
            aec.step(None if over else 0)
    assert seated == {2, 3}
    checkers.seed_test(lambda: ttr.env.pettingzoo_env(**arguments), num_cycles=10)

    envs = ttr.env.sb3_vec_env(2, max_episode_steps=1, **arguments)
    envs.reset()
    graph, _, ended, infos = envs.step(np.zeros(2, int))
    assert ended.all() and graph["routes"].shape[0] == 2 and infos[0]["players"] in (2, 3)
    assert infos[0]["terminal_observation"] in envs.observation_space


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"edition": []}, "`edition` is empty"),
        ({"players": []}, "`players` is empty"),
        ({"edition": ["usa", "nordic"], "players": [2, 4]}, "nordic takes 2, 3 players, not 4"),
        ({"edition": lambda rng: "small", "players": [4]}, "small takes 2, 3 players, not 4"),
        ({"edition": lambda rng: None}, "must return an edition"),
        ({"edition": ["usa", "indai"]}, "did you mean 'india'"),
        ({"board": ["usa", "small"]}, "takes one board"),
        ({"players": [2, 3], "seat": 2}, "seat must be a whole number from 0 to 1"),
        ({"players": [2, 3], "opponents": ["greedy", "hoarder"]}, "give them as pool"),
        ({"edition": ["usa", "small"], "observation": "flat"}, 'use observation="graph"'),
        ({"players": [2, 3], "observation": "flat"}, 'use observation="graph"'),
        ({"observation": "graphs"}, 'must be "flat" or "graph"'),
        ({"extended": True}, "extended is for flat"),
        ({"dtype": "uint8"}, "dtype is for flat"),
        ({"dtype": "int8", "observation": "flat"}, 'must be "float32" or "uint8"'),
        ({"num_envs": 65_536}, "holds at most"),
    ],
)
def test_bad_arguments_are_refused_at_once(arguments, cause):
    with pytest.raises(ttr.InputError, match=cause):
        gymnasium.make_vec(ID, **{"observation": "graph"} | arguments)
