import csv
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import ttr_sim as ttr
from ttr_sim import train
from ttr_sim.agents import make
from ttr_sim.agents._first_policy.player import score_actions

torch = pytest.importorskip("torch")

from ttr_sim._training.first.network import choose  # noqa: E402
from ttr_sim._training.first.ppo import estimate_advantages  # noqa: E402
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
    assert (
        run(tmp_path, "--edition small --steps 80000 --envs 128 --horizon 24 --evaluations 2 --seed 1") == 0
    )
    assert "policy:path=" in capsys.readouterr().out
    assert (tmp_path / "curve.png").read_bytes().startswith(b"\x89PNG")
    assert len(list((tmp_path / "checkpoints").iterdir())) == len(curve(tmp_path)) == 2
    assert curve(tmp_path)[-1]["greedy_win_rate"] > 0.7
    bots = [make(f"policy:path={tmp_path / 'best.npz'}"), "greedy"]
    assert sum(ttr.Game("small", seed=seed).play_out(bots).winners == (0,) for seed in range(60)) > 38


def test_a_seed_repeats_a_run_and_leaves_the_global_generator_alone(tmp_path):
    state = torch.get_rng_state()
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        assert run(tmp_path / name, f"{TINY} --steps 256 --players 3 --seed {seed}") == 0
    a, b, c = (np.load(tmp_path / name / "best.npz")["habits"] for name in "abc")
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


@pytest.mark.parametrize("flags", ["--envs 1 --opponents past", "--opponents policy --rule turn_limit=1"])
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
        patch.setattr("ttr_sim._training.run.evaluate", interrupted)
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


@pytest.mark.parametrize("edition", ["europe", "nordic", "first_journey"])
def test_numpy_scores_actions_as_pytorch_does(edition):
    trainer = Trainer(ttr.edition(edition), TrainingSettings(envs=32, opponents=("self",), width=16, rank=8))
    trainer.start_games()
    generator = torch.Generator().manual_seed(0)
    for parameter in trainer.network.parameters():
        torch.nn.init.normal_(parameter, std=0.2, generator=generator)
    inputs = trainer.encoder(trainer.arena.observations, trainer.arena.masks, np.arange(32))
    assert np.array_equal(np.stack([inputs.decisions, inputs.actions]), np.nonzero(trainer.arena.masks))
    logits = score_actions(trainer.network.arrays(), trainer.encoder.traits, inputs)
    chances = np.exp(logits) / np.bincount(inputs.decisions, np.exp(logits))[inputs.decisions]
    assert np.allclose(chances, trainer.network(inputs)[0].exp().detach(), atol=1e-4)

    rng = np.random.default_rng(0)
    picks = np.concatenate([choose(trainer.network, inputs, rng)[0] for _ in range(400)])
    assert np.abs(np.bincount(picks, minlength=len(chances)) / 400 - chances).max() < 0.1


def test_the_critics_look_at_the_next_seat_changes_nothing():
    trainer = Trainer(ttr.edition("small"), TrainingSettings(envs=4, players=3, opponents=("planner",)))
    trainer.start_games()
    arena = trainer.arena
    theirs = arena.next_seats_observations()
    for index, seat in enumerate(arena.slots["seat"].tolist()):
        assert np.array_equal(
            theirs[index], arena.game(index).view((seat + 1) % 3).observation(extended=True)
        )
        assert np.array_equal(
            arena.observations[index], arena.game(index).view(seat).observation(extended=True)
        )


def test_each_seat_of_a_game_is_its_own_trajectory():
    def step(seat, value, rewards=None):
        ended = np.arange(rewards is not None)
        return SimpleNamespace(
            rows=np.array([0]),
            seats=np.array([seat]),
            values=np.array([value], np.float32),
            ended=ended,
            rewards=np.array([rewards] * len(ended)).reshape(-1, 2),
        )

    steps = [step(0, 0.25), step(1, 0.5), step(0, 0.5, (1, -1)), step(0, 0.0), step(0, 0.75)]
    advantages = np.concatenate(estimate_advantages(steps, games=1, seats=2, gae_lambda=0.5))
    assert np.array_equal(advantages, [0.25 + 0.5 * 0.5, -1.5, 0.5, 0.75, np.nan], equal_nan=True)
