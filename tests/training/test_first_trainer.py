from types import SimpleNamespace

import numpy as np
import pytest

import ttr_sim as ttr
from ttr_sim._training.stepwise.first import FirstTrainer
from ttr_sim.agents._first_policy.player import score_actions

torch = pytest.importorskip("torch")

from ttr_sim._training.settings import TrainingSettings  # noqa: E402
from ttr_sim._training.stepwise.choosing import choose  # noqa: E402
from ttr_sim._training.stepwise.ppo import estimate_advantages  # noqa: E402


@pytest.mark.parametrize("edition", ["europe", "india"])
def test_numpy_scores_actions_as_pytorch_does(edition):
    trainer = FirstTrainer(
        ttr.edition(edition), TrainingSettings(envs=32, opponents=("self",), width=16, rank=8)
    )
    trainer.playing().__enter__()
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
    trainer = FirstTrainer(ttr.edition("small"), TrainingSettings(envs=4, players=3, opponents=("planner",)))
    trainer.playing().__enter__()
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
