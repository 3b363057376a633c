"""People cite figures against the frozen bots, so their moves never change, nor what follows from them.

Each fixture is from the release that froze it. Running this file records what they lack, and keeps the rest.
"""

import hashlib
import io
import json
import shutil
from pathlib import Path

import gymnasium
import numpy as np
import pandas as pd
import pytest

import ttr_sim as ttr
from ttr_sim.replay import Replay

PINNED = Path(__file__).parent / "fixtures/pinned"
EDITIONS = ("usa", "europe", "nordic", "first_journey", "small")
LINEUPS = (
    "planner planner",
    "planner hoarder greedy",
    "random planner planner",
    "mcts:rollouts=25 planner",
    "hoarder mcts:rollouts=60 planner",
    "mcts greedy",
    "planner mcts:rollouts=300,width=4,depth=3",
)
GAMES = [f"{edition} {lineup}" for edition in EDITIONS for lineup in LINEUPS]
NETWORKS = {
    "version_2": "policy:version=2",
    "checkpoint_v1": f"policy:path={PINNED.parent / 'policies/small_v1.npz'}",
}
NETWORK_GAMES = [
    *(f"{edition} version_2 planner version_2" for edition in (*EDITIONS, "switzerland", "india", "london")),
    "usa version_2 version_2",
    "usa_mega version_2 hoarder version_2 version_2 random",
    "small checkpoint_v1 checkpoint_v1",
    "small planner checkpoint_v1 checkpoint_v1",
]
LEAGUE = {"agents": ["random", "greedy", "hoarder", "planner", "mcts:rollouts=8"], "players": 3, "games": 6}


class Dice:
    def act(self, view, rng):
        return int(rng.choice(view.legal_actions()))


def moves_of(name):
    edition, *agents = name.split()
    seed = LINEUPS.index(" ".join(agents))
    game = ttr.Game(edition, len(agents), seed)
    return " ".join(str(game.parse(move)) for move in Replay.record(game, agents, seed).moves)


def network_moves_of(name):
    edition, *agents = name.split()
    game = ttr.Game(edition, len(agents), seed=11)
    moves = Replay.record(game, [NETWORKS.get(agent, agent) for agent in agents], 11).moves
    return " ".join(str(game.parse(move)) for move in moves)


def rows_of(edition, out=None):
    return ttr.league.run(edition=edition, seed=5, out=out, progress=False, **LEAGUE).rows


def digest(*arrays):
    rounded = (np.round(np.asarray(array, float), 5) + 0.0 for array in arrays)
    return hashlib.sha256(b"".join(array.tobytes() for array in rounded)).hexdigest()[:12]


def episodes(edition):
    pool = ["planner", "random", Dice]
    envs = gymnasium.make_vec("TicketToRide-v0", 8, edition=edition, players=3, pool=pool, extended=True)
    observations, info = envs.reset(seed=3)
    seen, rng = [observations], np.random.default_rng(3)
    for _ in range(150):
        actions = (info["action_mask"] * rng.random(info["action_mask"].shape)).argmax(axis=1)
        observations, rewards, ended, _, info = envs.step(actions)
        seen += [observations, rewards, ended]
    return digest(*seen)


def effects(agent):
    agents = ["planner", Dice if agent == "python" else agent]
    with pytest.warns(UserWarning, match="too few games"):
        study = ttr.analysis.Study("small", agents=agents, games=36, seed=2, progress=False)
    tables = (ttr.analysis.routes_denied(study), ttr.analysis.ticket_advantage(study))
    return digest(*(table[name] for table in tables for name in ("win", "lead")))


OUTCOMES = {
    **{f"episodes {edition}": (episodes, edition) for edition in EDITIONS},
    **{f"effects {agent}": (effects, agent) for agent in ("random", "mcts:rollouts=5", "python")},
}


def outcome_of(name):
    function, argument = OUTCOMES[name]
    return function(argument)


def recorded(kind):
    path = PINNED / f"{kind}.json"
    return json.loads(path.read_text()) if path.exists() else {}


@pytest.mark.parametrize("name", GAMES)
def test_the_frozen_bots_make_the_same_moves(name):
    assert moves_of(name).split() == recorded("moves")[name].split()


@pytest.mark.parametrize("name", NETWORK_GAMES)
def test_released_networks_make_the_same_moves(name):
    assert network_moves_of(name).split() == recorded("network_moves")[name].split()


@pytest.mark.parametrize("edition", ["usa", "europe"])
def test_a_league_stores_the_same_rows(edition, tmp_path):
    rows_of(edition, tmp_path)
    stored = io.StringIO(pd.read_parquet(tmp_path / "games").to_csv(index=False))
    expected = pd.read_csv(PINNED / f"league-{edition}.csv")
    pd.testing.assert_frame_equal(pd.read_csv(stored)[expected.columns], expected)


def test_a_league_that_was_entered_with_their_objects_resumes(tmp_path):
    folder = shutil.copytree(PINNED.parent / "leagues/v2-objects", tmp_path / "league")
    agents = [ttr.agents.make(spec) for spec in ("mcts:rollouts=5", "planner")]
    assert ttr.league.run(agents, edition="small", games=4, out=folder, workers=1).games == 4


@pytest.mark.parametrize("name", OUTCOMES)
def test_what_follows_from_their_moves_is_the_same(name):
    assert outcome_of(name) == recorded("outcomes")[name]


if __name__ == "__main__":
    for kind, names, record in (
        ("moves", GAMES, moves_of),
        ("network_moves", NETWORK_GAMES, network_moves_of),
        ("outcomes", OUTCOMES, outcome_of),
    ):
        known = recorded(kind)
        known |= {name: record(name) for name in names if name not in known}
        (PINNED / f"{kind}.json").write_text(json.dumps(known, indent=0) + "\n")
    for edition in ("usa", "europe"):
        if not (path := PINNED / f"league-{edition}.csv").exists():
            rows_of(edition).to_csv(path, index=False)
