"""A run repeats, survives what interrupts it, and resumes only as itself."""

import errno
import os
import shutil

import numpy as np
import pytest
from training.training_helpers import FIXTURES, ON_GRAPH, TINY, Flat, Small, curve, midgame, nn, torch

import ttr_sim as ttr
from ttr_sim import train
from ttr_sim._training import run
from ttr_sim._training.learner import Learner
from ttr_sim.agents._internal import SHIPPED_WEIGHTS

FLAGS = "--edition small --envs 16 --horizon 8 --width 8 --rank 4 --evaluations 1 --eval-games 4"
BUILT_IN = TINY | {"width": 8, "rank": 4}


def command(out, flags):
    return train.main([*flags.split(), "--out", str(out)])


def steps_of(out):
    return [row["steps"] for row in curve(out)]


def arrays_of(out):
    return {name: array for name, array in np.load(out / "last.npz").items() if name != "header"}


def same(first, second):
    return first.keys() == second.keys() and all(np.array_equal(first[key], second[key]) for key in first)


class Awkward(Small):
    """It has dropout, batch normalisation, an attention mask and a whole number that no float32 holds."""

    def __init__(self, sizes):
        super().__init__(sizes)
        self.body.insert(2, nn.Dropout(0.5))
        self.value = nn.Sequential(nn.BatchNorm1d(sizes["game"]), self.value)
        self.mask, self.large = nn.Buffer(torch.tensor([0, -torch.inf])), nn.Buffer(torch.tensor(2**40 + 1))


@pytest.mark.parametrize("settings", [BUILT_IN, ON_GRAPH | {"network": Awkward}], ids=["built-in", "dropout"])
def test_a_seed_repeats_a_run_on_any_number_of_threads(tmp_path, monkeypatch, settings):
    monkeypatch.setattr(run, "SHARD", (32, 1))
    settings = settings | {
        "edition": ["small", "london"],
        "players": np.array([2, 3]),
        "clip": np.float32(0.25),
    }
    for name, seed, cores in (("a", 1, 1), ("b", np.int64(1), 4), ("c", 2, 1)):
        monkeypatch.setattr(run, "worker_count", lambda _, cores=cores: cores)
        torch.manual_seed(cores)
        state = torch.get_rng_state()
        train.run(tmp_path / name, seed=seed, **settings)
        assert torch.equal(state, torch.get_rng_state()) and not torch.cuda.is_initialized()
    a, b, c = (arrays_of(tmp_path / name) for name in "abc")
    assert same(a, b) and not same(a, c)


def test_any_modules_state_is_saved_whole_and_resumes(tmp_path):
    train.run(tmp_path, network=Awkward, **ON_GRAPH)
    train.run(tmp_path, network=Awkward, edition="small", steps=512)
    module = train.load(tmp_path / "last.npz", Awkward).module
    assert module.mask.tolist() == [0, -np.inf] and module.large == 2**40 + 1
    assert module.value[0].running_mean.any() and steps_of(tmp_path) == [0, 256, 512]


def test_a_run_larger_than_a_compressed_file_may_unpack_to_resumes(tmp_path, monkeypatch):
    monkeypatch.setattr("ttr_sim.agents._checkpoints.MAX_UNPACKED", 1000)
    train.run(tmp_path, network=Small, **ON_GRAPH)
    assert train.load(tmp_path / "last.npz", Small).evaluate(midgame())[0].any()
    np.savez_compressed(tmp_path / "packed.npz", **np.load(tmp_path / "last.npz"))
    with pytest.raises(ttr.AgentError, match="unpacks to more"):
        train.load(tmp_path / "packed.npz", Small)


def test_the_optimisers_and_the_critic_carry_on_where_they_were(tmp_path, monkeypatch):
    train.run(tmp_path, critic=True, **BUILT_IN)
    before = arrays_of(tmp_path)
    assert before["steps/first.weight"] == before["step/hidden_critic.body.0.bias"] == 16

    def interrupted(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Learner, "update", interrupted)
        assert command(tmp_path, "--edition small --steps 384") == 130
    assert same(before, arrays_of(tmp_path))
    assert command(tmp_path, "--edition small --steps 384") == 0
    assert arrays_of(tmp_path)["steps/first.weight"] == 24


@pytest.mark.parametrize("draws_curves", [True])
def test_ctrl_c_saves_the_run(tmp_path, monkeypatch, capsys):
    update = Learner.update

    def interrupted(learner, minibatches):
        if learner.steps == 256:
            raise KeyboardInterrupt
        return update(learner, minibatches)

    with monkeypatch.context() as patch:
        patch.setattr(Learner, "update", interrupted)
        assert command(tmp_path, f"{FLAGS} --steps 512") == 130
    assert command(tmp_path, f"{FLAGS} --steps 512") == 0
    printed = capsys.readouterr()
    assert "from 256 steps" in printed.err and "policy:path=" in printed.out
    assert (tmp_path / "curve.png").read_bytes().startswith(b"\x89PNG")
    assert sorted(path.name for path in (tmp_path / "checkpoints").iterdir()) == [
        "step-0.npz",
        "step-512.npz",
    ]


@pytest.mark.parametrize("writes", range(1, 5))
def test_a_run_that_is_killed_between_two_of_its_files_loses_no_row(tmp_path, monkeypatch, writes):
    """The folder is copied as it stands after each write of the last evaluation."""
    replace, written = os.replace, []

    def copying(draft, path):
        replace(draft, path)
        if written or "step-256" in str(path):
            written.append(path)
            if len(written) == writes:
                shutil.copytree(tmp_path / "run", tmp_path / "killed")

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", copying)
        train.run(tmp_path / "run", **BUILT_IN)
    train.run(tmp_path / "killed", **BUILT_IN)
    assert steps_of(tmp_path / "killed") == [0, 256]
    assert (tmp_path / "killed/best.npz").read_bytes() == (tmp_path / "run/best.npz").read_bytes()


def test_a_full_disk_is_named_and_the_run_resumes(tmp_path, monkeypatch, capsys):
    assert command(tmp_path, f"{FLAGS} --steps 128") == 0

    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        assert command(tmp_path, f"{FLAGS} --steps 256") == 2
    assert f"no room to save the run in {tmp_path}" in capsys.readouterr().err
    assert command(tmp_path, f"{FLAGS} --steps 256") == 0 and steps_of(tmp_path) == [0, 128, 256]


def test_a_folder_resumes_only_as_the_run_that_it_holds(tmp_path):
    class Renamed(Small):
        pass

    def changed(sizes):
        module = Small(sizes)
        module.body[1] = nn.Tanh()
        return module

    london = ttr.edition("london")
    places = [city._replace(district=city.district and city.district + 1) for city in london.board.places]
    redrawn = ttr.edition(london, ttr.Board(london.board.routes, london.board.tickets, places, name="london"))
    settings = ON_GRAPH | {"network": Small, "edition": london, "steps": 128}
    train.run(tmp_path, **settings)
    before = (tmp_path / "last.npz").read_bytes()
    for changes, cause in (
        ({"rule": {"district_points": 2}}, "plays edition.*district_points=2"),
        ({"edition": ttr.edition("usa", london.board, trains=17)}, "plays edition"),
        ({"edition": redrawn}, "plays edition"),
        ({"edition": [london, "small"]}, "draws from 1 editions, not 2"),
        ({"init": FIXTURES / "last_graph_v3.npz"}, "started from no --init"),
        ({"network": Renamed}, "this Renamed is another"),
        ({"network": changed}, "this Small is another or has changed"),
        ({"network": None, "observation": None}, "a user's own module, Small"),
        ({"teacher": "policy"}, "has --teacher None, not policy"),
    ):
        with pytest.raises(ttr.InputError, match=cause):
            train.run(tmp_path, **settings | {"steps": 256} | changes)
    assert (tmp_path / "last.npz").read_bytes() == before


def test_a_run_needs_its_objects_again_only_to_train_further(tmp_path):
    pytest.importorskip("tensorboard")
    sizes = []

    class Opponent:
        def act_batch(self, views, rngs):
            sizes.append(len(views))
            return [
                rng.choice(np.flatnonzero(mask)) for mask, rng in zip(views.action_mask(), rngs, strict=True)
            ]

    def boards(rng):
        return ttr.edition("small", trains=9), rng.integers(2, 4)

    train.run(tmp_path, opponents=[Opponent()], tensorboard=True, **BUILT_IN | {"edition": boards})
    assert max(sizes) > 1 and b"Opponent_win_rate" in next((tmp_path / "tensorboard").iterdir()).read_bytes()
    assert repr(train.run(tmp_path, edition=boards)) == f"policy:path={tmp_path / 'best.npz'}"
    with pytest.raises(ttr.InputError, match="has opponents <Opponent>; give the same"):
        train.run(tmp_path, edition=boards, steps=512)


@pytest.mark.parametrize(
    "flags",
    [
        "--envs 1 --opponents past",
        "--opponents policy --rule turn_limit=1",
        "--opponents mcts:rollouts=1 random",
        f"--teacher policy:path={FIXTURES / 'small_v1.npz'} --imitation 1 --steps 256",
    ],
)
def test_odd_tables_train(tmp_path, flags):
    assert command(tmp_path, f"{FLAGS} --steps 64 {flags}") == 0
    assert np.isfinite(list(curve(tmp_path)[-1].values())).all()


def test_results_that_cannot_resume_are_not_overwritten(tmp_path, capsys):
    shutil.copy(FIXTURES / "small_v1.npz", tmp_path / "best.npz")
    assert command(tmp_path, FLAGS) == 2 and "no last.npz" in capsys.readouterr().err
    shutil.copy(FIXTURES / "small_v1.npz", tmp_path / "last.npz")
    assert command(tmp_path, FLAGS) == 2 and "cannot resume a run" in capsys.readouterr().err
    (tmp_path / "last.npz").write_bytes((tmp_path / "last.npz").read_bytes()[:1000])
    assert command(tmp_path, FLAGS) == 2 and "can start from --init" in capsys.readouterr().err
    assert (tmp_path / "best.npz").read_bytes() == (FIXTURES / "small_v1.npz").read_bytes()


def test_the_shipped_weights_are_specialised_to_a_users_board(tmp_path):
    board = FIXTURES.parent / "boards/wheel"
    flags = "--init policy --rule trains=12 --envs 16 --horizon 8 --steps 128 --evaluations 1 --eval-games 2"
    assert command(tmp_path, f"--board {board} {flags} --learning-rate 0.0001") == 0
    change = arrays_of(tmp_path)["first.weight"] - np.load(SHIPPED_WEIGHTS)["first.weight"]
    assert 0 < np.abs(change).max() < 0.01


def test_a_stored_run_of_version_1_resumes(tmp_path, capsys):
    shutil.copy(FIXTURES / "last_v1.npz", tmp_path / "last.npz")
    before = arrays_of(tmp_path)
    assert command(tmp_path, f"{FLAGS} --steps 256") == 0
    assert "raise --steps" in capsys.readouterr().out
    assert command(tmp_path, f"{FLAGS} --steps 512 --seed 5") == 2
    assert "has --seed 0, not 5" in capsys.readouterr().err
    assert command(tmp_path, f"{FLAGS} --steps 512") == 0
    after = arrays_of(tmp_path)
    assert steps_of(tmp_path) == [256, 512]
    assert after["step/habits"] == before["step/habits"] + 16 and after["step/first.weight"] > 16
    assert np.array_equal(after["past1/habits"], before["habits"])
    assert 0 < np.abs(after["first.weight"] - before["first.weight"]).max() < 0.05
    assert command(tmp_path, "--edition small --steps 640") == 0
    assert ttr.Game("small", seed=0).play_out([train.load(tmp_path / "last.npz"), "greedy"]).ended_by


def test_version_1_is_trained_as_the_network_that_plays():
    from ttr_sim._game import states_of
    from ttr_sim._training.batch import positions
    from ttr_sim._training.networks.first import FirstNetwork
    from ttr_sim.agents._internal import read_checkpoint

    games, network = midgame(), FirstNetwork(ttr.edition("small"), 2, 16, 8)
    network.restore(read_checkpoint(FIXTURES / "small_v1.npz"))
    batch, logits, _ = network.look(positions(states_of(games), (games.edition,)))
    table = np.full(games.action_mask().shape, -np.inf)
    table[batch.decisions(), batch.actions["number"]] = logits
    player = train.load(FIXTURES / "small_v1.npz")
    assert table.argmax(axis=1).tolist() == [
        player.act(games[i].view(games.seat[i]), None) for i in range(32)
    ]


@pytest.mark.parametrize(
    ("name", "network", "scores"),
    [
        ("last_v2", None, [[29, 27], [39, 7], [41, 1]]),
        ("last_module_v2", Flat, [[-78, 27], [-81, 20], [-66, 17]]),
        ("last_graph_v3", Small, [[29, 8], [18, 1], [-4, 14]]),
    ],
)
def test_a_stored_run_plays_as_it_did_and_resumes_with_its_own_settings(tmp_path, name, network, scores):
    shutil.copy(FIXTURES / f"{name}.npz", tmp_path / "last.npz")
    agent = train.load(tmp_path / "last.npz", network)
    assert ttr.Games("small", count=3, seed=0).play_out([agent, "greedy"]).scores.tolist() == scores
    for other in ("usa", ttr.edition("small", trains=9), ttr.edition("usa_1910", ttr.edition("small").board)):
        with pytest.raises(ttr.InputError, match="give the same to resume it"):
            train.run(tmp_path, network=network, edition=other, steps=512)
    train.run(tmp_path, network=network, edition="small", steps=512)
    assert steps_of(tmp_path)[-2:] == [256, 512]
