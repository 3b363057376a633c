import csv
import shutil
from pathlib import Path

import numpy as np
import pytest

import ttr_sim as ttr
from ttr_sim import train
from ttr_sim.agents import make
from ttr_sim.agents._network.weights import Weights
from ttr_sim.agents._policy import SHIPPED_WEIGHTS

torch = pytest.importorskip("torch")

from ttr_sim._training.experience import Experience  # noqa: E402
from ttr_sim._training.ppo import Trainer  # noqa: E402
from ttr_sim._training.settings import TrainingSettings  # noqa: E402

TINY = "--edition small --envs 16 --horizon 8 --width 8 --rank 4 --evaluations 1 --eval-games 4"
FIXTURES = Path(__file__).parents[1] / "fixtures/policies"


def run(folder, flags):
    return train.main([*flags.split(), "--out", str(folder)])


def curve(folder):
    with (folder / "curve.csv").open() as file:
        return [{key: float(value) for key, value in row.items()} for row in csv.DictReader(file)]


def test_a_short_run_on_the_small_board_learns(tmp_path, capsys):
    flags = "--edition small --steps 60000 --envs 128 --horizon 24 --width 64 --evaluations 2 --eval-games 64"
    assert run(tmp_path, flags) == 0
    assert "policy:path=" in capsys.readouterr().out
    assert (tmp_path / "curve.png").read_bytes().startswith(b"\x89PNG")
    assert len(list((tmp_path / "checkpoints").iterdir())) == len(curve(tmp_path)) == 2
    games, policy = ttr.Games("small", count=300, seed=0), make(f"policy:path={tmp_path / 'best.npz'}")
    for _ in range(36):
        games.step(policy.evaluate(games)[0].argmax(axis=1))
    leads = [
        np.diff(games[index].play_out([policy] * 2).scores)[0] * (2 * games.seat[index] - 1)
        for index in range(300)
    ]
    assert np.corrcoef(policy.evaluate(games)[1][~games.over], np.array(leads)[~games.over])[0, 1] > 0.4
    assert curve(tmp_path)[-1]["entropy"] < 1 and curve(tmp_path)[-1]["hoarder_win_rate"] > 0.7


def test_a_seed_repeats_a_run_and_leaves_the_global_generator_alone(tmp_path):
    state = torch.get_rng_state()
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        assert run(tmp_path / name, f"{TINY} --steps 256 --players 3 --seed {seed}") == 0
    a, b, c = (np.load(tmp_path / name / "best.npz")["first.weight"] for name in "abc")
    assert np.array_equal(a, b) and not np.array_equal(a, c)
    assert torch.equal(state, torch.get_rng_state())


def test_a_stored_run_of_version_1_resumes(tmp_path, capsys):
    shutil.copy(FIXTURES / "last_v1.npz", tmp_path / "last.npz")
    before = dict(np.load(tmp_path / "last.npz"))
    assert run(tmp_path, f"{TINY} --steps 256") == 0
    assert "raise --steps" in capsys.readouterr().out
    assert run(tmp_path, f"{TINY} --steps 512 --seed 5") == 2
    assert "has --seed 0, not 5" in capsys.readouterr().err
    assert run(tmp_path, f"{TINY} --steps 512") == 0
    after = np.load(tmp_path / "last.npz")
    assert [row["steps"] for row in curve(tmp_path)] == [256, 512]
    assert after["step/habits"] > before["step/habits"] + 4
    assert np.array_equal(after["past1/habits"], before["habits"])
    assert 0 < np.abs(after["first.weight"] - before["first.weight"]).max() < 0.05


@pytest.mark.parametrize(
    "flags",
    [
        "--envs 1 --opponents past",
        "--opponents policy --rule turn_limit=1",
        "--opponents mcts:rollouts=1 random",
    ],
)
def test_odd_tables_train(tmp_path, flags):
    assert run(tmp_path, f"{TINY} --steps 64 {flags}") == 0
    assert np.isfinite(list(curve(tmp_path)[-1].values())).all()


def test_ctrl_c_saves_the_run(tmp_path, monkeypatch, capsys):
    update = Trainer.update

    def interrupted(trainer):
        if trainer.steps == 256:
            raise KeyboardInterrupt
        return update(trainer)

    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "update", interrupted)
        assert run(tmp_path, f"{TINY} --steps 512") == 130
    assert run(tmp_path, f"{TINY} --steps 512") == 0
    assert "from 256 steps" in capsys.readouterr().err


def test_ctrl_c_in_the_last_evaluation_leaves_weights_and_the_evaluation_to_do(tmp_path, monkeypatch):
    def interrupted(*_, **__):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("ttr_sim._training.ppo.evaluate", interrupted)
        assert run(tmp_path, f"{TINY} --steps 256") == 130
    assert (tmp_path / "best.npz").exists()
    assert run(tmp_path, f"{TINY} --steps 256") == 0
    assert [row["steps"] for row in curve(tmp_path)] == [256]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--opponents planer", "did you mean 'planner'"),
        ("--steps 0", "--steps must be"),
        ("--learning-rate nan", "--learning-rate must be"),
        ("--envs 16384 --horizon 1024", "--envs times --horizon"),
        ("--players 5", "takes 2, 3 players"),
        ("--device nowhere", "cannot use the device 'nowhere'"),
        ("--init policy", "needs --width"),
        ("--init absent.npz", "no checkpoint file"),
        (f"--init {FIXTURES / 'small_v1.npz'}", "needs --width 16 --rank 8"),
        (f"--init {FIXTURES / 'small_v1.npz'} --edition usa", "is for the board 'small'"),
    ],
)
def test_bad_flags_end_with_one_line_and_write_nothing(tmp_path, capsys, flags, cause):
    assert run(tmp_path / "run", f"{TINY} {flags}") == 2
    assert cause in capsys.readouterr().err and not (tmp_path / "run").exists()


def test_results_that_cannot_resume_are_not_overwritten(tmp_path, capsys):
    shutil.copy(FIXTURES / "small_v1.npz", tmp_path / "best.npz")
    assert run(tmp_path, TINY) == 2 and "no last.npz" in capsys.readouterr().err
    shutil.copy(FIXTURES / "small_v1.npz", tmp_path / "last.npz")
    assert run(tmp_path, TINY) == 2 and "cannot resume a run" in capsys.readouterr().err
    assert (tmp_path / "best.npz").read_bytes() == (FIXTURES / "small_v1.npz").read_bytes()


def test_a_stored_run_of_version_2_resumes_with_its_own_settings(tmp_path, capsys):
    shutil.copy(FIXTURES / "last_v2.npz", tmp_path / "last.npz")
    assert run(tmp_path, "--steps 512") == 2 and "is on the board 'small'" in capsys.readouterr().err
    assert run(tmp_path, "--edition small --steps 512") == 0
    assert [row["steps"] for row in curve(tmp_path)] == [256, 512]


def test_the_shipped_weights_are_specialised_to_a_users_board(tmp_path):
    board = FIXTURES.parent / "boards/wheel"
    flags = "--init policy --rule trains=12 --envs 16 --horizon 8 --steps 128 --evaluations 1 --eval-games 2"
    assert run(tmp_path, f"--board {board} {flags} --learning-rate 0.0001") == 0
    change = np.load(tmp_path / "best.npz")["first.weight"] - np.load(SHIPPED_WEIGHTS)["first.weight"]
    assert 0 < np.abs(change).max() < 0.01


def gathered(edition, threads=1, **changes):
    settings = TrainingSettings(envs=64, horizon=8, width=70, rank=70, **changes)
    network = Trainer(ttr.edition(edition), settings).network
    generator = torch.Generator().manual_seed(0)
    for parameter in network.parameters():
        torch.nn.init.normal_(parameter, std=0.1, generator=generator)
    weights = Weights(network.arrays())
    experience = Experience(
        lambda _: (ttr.edition(edition), settings.players), settings, threads, ttr.edition(edition)
    )
    return network, experience, experience.gather(weights, weights, np.random.default_rng(0))


@pytest.mark.parametrize("edition", ["europe", "switzerland", "first_journey"])
def test_the_kernel_computes_what_pytorch_does(edition):
    network, _, minibatches = gathered(edition, players=3)
    for notes, *inputs in minibatches:
        log_probabilities, estimates = (
            part.detach().numpy() for part in network(*map(torch.from_numpy, inputs))
        )
        acted, counts = notes["chosen"] >= 0, notes["option_count"]
        chosen = (np.cumsum(counts) - counts + notes["chosen"])[acted]
        assert acted.any() and np.allclose(
            log_probabilities[chosen], notes["log_probability"][acted], atol=1e-4
        )
        assert np.allclose(
            estimates, np.column_stack([notes["score"] - notes["base"], notes["margin"]]), atol=1e-4
        )


def test_with_a_lambda_of_1_every_target_is_the_games_result():
    _, experience, _ = gathered("small", gae_lambda=1.0, win_weight=0.0, opponents=("self",))
    notes = experience._notes[0, :30]  # of the first game
    finals = [(notes["score_target"] + notes["base"])[notes["seat"] == seat] for seat in (0, 1)]
    assert np.ptp(finals[0]) < 1e-5 and np.ptp(finals[1]) < 1e-5
    leads = (finals[0][0] - finals[1][0]) * (1 - 2 * notes["seat"])
    assert np.allclose(notes["margin_target"], leads, atol=1e-5)
    assert np.allclose(notes["advantage"] + notes["worth"], leads, atol=1e-5)


def test_the_games_are_the_same_on_any_number_of_threads(monkeypatch):
    monkeypatch.setattr("ttr_sim._training.experience.SHARD_NOTES", 100)
    one, three = (gathered("small", threads)[2][0] for threads in (1, 3))
    assert all(np.array_equal(*pair) for pair in zip(one, three, strict=True))
