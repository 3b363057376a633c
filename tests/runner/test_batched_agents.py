import os
from dataclasses import replace

import gymnasium
import numpy as np
import pandas as pd
import pytest
from runner.users_bots import BySize

import ttr_sim as ttr
from ttr_sim import analysis, league
from ttr_sim._game import states_of
from ttr_sim._runner import lockstep
from ttr_sim._runner.suite import run_suite


class OneByOne:
    """It depends on its observation and its generator, so a mix-up of either shows."""

    def act(self, view, rng):
        legal = view.legal_actions()
        return legal[(int(view.observation().sum() * 64) + rng.integers(2)) % len(legal)]


class Together(ttr.agents.Agent):
    def __init__(self, crashes=False):
        self.crashes, self.sizes = crashes, []

    def act_batch(self, views, rngs):
        self.sizes.append(len(views))
        masks, sums = views.action_mask(), [int(row.sum() * 64) for row in views.observations()]
        actions = [
            np.flatnonzero(mask)[(n + rng.integers(2)) % mask.sum()]
            for mask, n, rng in zip(masks, sums, rngs, strict=True)
        ]
        if self.crashes and any(view.phase == "opening" and view.hand["red"] >= 2 for view in views):
            os._exit(3)
        return actions


class Talker:
    """Stands in for a language model, and with `slips`, fails in some way at about one decision in 40."""

    def __init__(self, slips=()):
        self.slips, self.counts = slips, {"rounds": 0, "replies": 0}

    def act_batch(self, views, rngs):
        self.counts["rounds"] += 1
        self.counts["replies"] += len(views)
        return [self.reply(view, rng) for view, rng in zip(views, rngs, strict=True)]

    def reply(self, view, rng):
        if (number := rng.integers(40 * len(self.slips) or 1)) < len(self.slips):
            if self.slips[number] == "raises":
                raise ValueError("no reply")
            return self.slips[number]
        return view.describe(rng.choice(view.legal_actions()))

    def usage(self):
        return self.counts


class LoneTalker(Talker):
    act_batch = None

    def act(self, view, rng):
        return Talker.act_batch(self, [view], [rng])[0]


def played(agent, *others, games=12, workers=1):
    agents = {"it": agent, "planner": "planner"} | {
        f"other{place}": each for place, each in enumerate(others)
    }
    return league.run(agents, edition="small", games=games, keep_moves=True, workers=workers, progress=False)


def test_a_batch_plays_the_games_that_single_calls_would():
    together, alone = played(Together(), OneByOne, games=4), played(OneByOne, OneByOne, games=4)
    pd.testing.assert_frame_equal(together.rows, alone.rows)
    assert all(together.moves(game) == alone.moves(game) for game in range(together.games))


def test_batches_follow_from_the_schedule_alone():
    one, two = (played(BySize, games=300, workers=workers) for workers in (1, 2))
    pd.testing.assert_frame_equal(one.rows, two.rows)
    with pytest.warns(UserWarning, match="not repeatable"):  # so it was asked about many games at once
        for game in range(4):
            one.play_again(game)


@pytest.mark.filterwarnings("ignore:.* forfeits game")
def test_after_a_crash_only_the_games_that_fail_alone_are_forfeited():
    faulty = played(Together(crashes=True), games=2)
    seats = [faulty.lineup(game).index("it") for game in range(2)]
    unlucky = [game for game, seat in enumerate(seats) if faulty.deal(game).view(seat).hand["red"] >= 2]
    assert [(each.game, each.cause) for each in faulty.forfeits] == [(game, "crash") for game in unlucky]
    assert len(unlucky) == 1
    for game in set(range(2)) - set(unlucky):
        whole = faulty.deal(game)
        for move in faulty.moves(game):
            whole.step(move)
        assert list(whole.result().scores) == faulty.rows.query(f"game == {game}")["score"].tolist()


@pytest.mark.filterwarnings("ignore:.* forfeits game")
def test_a_batch_holds_against_faults_and_searches_and_plays_as_single_calls_would():
    def against_a_search(kind):
        talkers = {"illegal": kind(("Let me think.", None, "pass", -1)), "raising": kind(("raises",))}
        options = {"edition": "small", "games": 12, "gauntlet": True, "workers": 1, "keep_moves": True}
        return league.run({"search": "mcts:rollouts=5"} | talkers, **options)

    together, alone = against_a_search(Talker), against_a_search(LoneTalker)
    pd.testing.assert_frame_equal(together.rows, alone.rows)
    assert [together.moves(game) for game in range(24)] == [alone.moves(game) for game in range(24)]
    for ours, theirs in zip(together.forfeits, alone.forfeits, strict=True):
        assert replace(ours, traceback="") == replace(theirs, traceback="")
    used, needed = (each.standings.set_index("agent") for each in (together, alone))
    assert used.forfeits[["illegal", "raising"]].between(2, 10).all()
    repeated = used.usage_replies - needed.usage_replies
    assert repeated["illegal"] == 0 < repeated["raising"] <= 12 * used.forfeits["raising"]
    assert used.usage_rounds["illegal"] < max(len(together.moves(game)) for game in range(24))


def test_a_finish_that_raises_forfeits_its_game_and_no_game_is_told_of_twice():
    class SoreLoser(Talker):
        def finish(self, view, result):
            self.counts["told"] = self.counts.get("told", 0) + 1
            assert view.seat == 0

    with pytest.warns(UserWarning, match="forfeits"):
        results = played(SoreLoser, games=6)
    assert [(each.game, each.seat, each.cause) for each in results.forfeits] == [
        (n, 1, "error") for n in (1, 3, 5)
    ]
    assert results.standings.usage_told.sum() == 6


def test_a_game_of_any_length_keeps_its_moves(monkeypatch):
    monkeypatch.setattr(lockstep, "FIRST_MOVE_ROOM", 1)
    agents = [BySize(), *[ttr.agents.make("greedy")] * 2]
    games = ttr.Games("small", count=3, players=3, seed=0)
    together = lockstep.Lockstep(
        states_of(games[:]), games.edition, agents, np.tile([0, 1, 2], (3, 1)), np.arange(3)
    )
    together.play()
    for row in range(3):
        game = games[row]
        for move in together.moves_of(row):
            game.step(move)
        assert game.over and game.position() == together.game(row).position()


@pytest.mark.parametrize("answer", [0, [[0]], [0.0], None, [0, 0]], ids=str)
def test_a_wrong_shape_or_type_is_named(answer):
    class Wrong:
        def act_batch(self, views, rngs):
            return answer

    with pytest.raises(
        ttr.IllegalActionError, match=r"a whole number or a text for each view, so shape \(1,\)"
    ):
        ttr.Game("small", seed=0).play_out([Wrong(), "random"])


def test_views_hold_nothing_hidden_and_stay_as_they_were():
    kept = []

    class Keeper(BySize):
        def act_batch(self, views, rngs):
            kept.append((views, views.observations(extended=True)))
            return super().act_batch(views, rngs)

    ttr.Games("small", count=3, seed=0).play_out([Keeper(), "planner"])
    for views, seen in kept:
        assert np.array_equal(seen, [view.observation(extended=True) for view in views])
        assert np.array_equal(seen, views.observations(extended=True))
        assert not views._states["deck"].any() and not views._states["ticket_deck"].any()


def test_an_environment_asks_for_all_its_games_at_once():
    streams = []
    for opponent in (together := Together(), OneByOne()):
        envs = gymnasium.make_vec("ttr_sim:TicketToRide-v0", 8, edition="small", opponents=[opponent])
        _, info = envs.reset(seed=0)
        streams.append([])
        for _ in range(90):
            observations, *_, info = envs.step(
                info["action_mask"].shape[1] - 1 - info["action_mask"][:, ::-1].argmax(axis=1)
            )
            streams[-1].append(observations)
    assert np.array_equal(*streams) and max(together.sizes) > 4


def test_a_study_takes_a_batched_agent():
    tables = [
        analysis.routes_closed(analysis.Study("small", games=4, agents=[agent], workers=1))
        for agent in (Together, OneByOne)
    ]
    pd.testing.assert_frame_equal(*tables)


def test_the_check_covers_batches():
    findings = run_suite(Together, ttr.edition("small"), games=1)
    assert findings[-1].check == "the same moves in a batch" and not any(each.problem for each in findings)
    assert "`act_batch` was asked" in run_suite(BySize, ttr.edition("small"), games=1)[-1].problem


def test_decisions_are_the_stored_games_as_arrays(tmp_path):
    league.run(["planner", "random"], edition="london", games=70, keep_moves=True, out=tmp_path)
    stored = league.load(tmp_path)
    chunks = list(stored.decisions(agent="planner", extended=True))
    last = {name: column[chunks[-1]["game"] == 69] for name, column in chunks[-1].items()}
    game, seat, rows = stored.deal(69), stored.lineup(69).index("planner"), []
    for move in stored.moves(69):
        if game.seat == seat:
            rows.append((game.view(seat).observation(extended=True), game.action_mask(), game.parse(move)))
        game.step(move)
    for name, expected in zip(("observation", "action_mask", "action"), zip(*rows, strict=True), strict=True):
        assert np.array_equal(last[name], expected)
    scores = game.result().scores
    assert len(chunks) == 2 and set(last["margin"]) == {scores[seat] - scores[1 - seat]}
    assert set(last["win"]) == {float(seat in game.result().winners)}
    assert sum(len(chunk["game"]) for chunk in stored.decisions()) == sum(
        len(stored.moves(n)) for n in range(70)
    )
    with pytest.raises(ttr.InputError, match="no agent 'mcts'"):
        stored.decisions("mcts")
    with pytest.raises(ttr.InputError, match="kept no moves"):
        league.run(["random"] * 2, games=2).decisions()


def test_a_wrong_shape_is_an_illegal_action_and_shows_no_traceback(capfd):
    class Column:
        def act_batch(self, views, rngs):
            return views.action_mask().argmax(axis=1)[:, None]

    with pytest.warns(UserWarning, match="forfeit"):
        played = league.run([Column(), "random"], edition="small", games=4, workers=1, progress=False)
    assert {(each.cause, each.traceback) for each in played.forfeits} == {("illegal_action", "")}
    assert capfd.readouterr().err.count("warning: a batch failed") == 1
