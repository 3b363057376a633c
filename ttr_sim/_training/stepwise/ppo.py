"""Masked PPO (Schulman et al., 2017) with generalised advantage estimation, for games of several seats.

An update plays `horizon` steps of every game, works out an advantage for each of the learner's decisions, and
then takes one gradient step for each of those steps. A decision with one legal action is never shown.
"""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from ttr_sim._editions import Edition, is_race_edition
from ttr_sim._game import margins_of
from ttr_sim._training.ppo import LAST_FRACTION, MAX_GRADIENT, PAST_VERSIONS
from ttr_sim._training.settings import PAST, SELF, TrainingSettings
from ttr_sim._training.stepwise.choosing import choose
from ttr_sim._training.stepwise.evaluation import evaluate_stepwise
from ttr_sim.agents._internal import Inputs
from ttr_sim.env._internal import Arena

MARGIN_UNIT, RACE_MARGIN_UNIT = 50, 3  # margins that count as much as a win: points, and tickets in a race
VALUE_WEIGHT = 1.0


@dataclass
class Step:
    """One step of all the games. `rows` are those in which the learner decided."""

    rows: np.ndarray
    seats: np.ndarray  # this and the next five are by row
    inputs: Inputs
    secrets: np.ndarray
    chosen: np.ndarray  # a pair of `inputs`
    log_probabilities: np.ndarray
    values: np.ndarray
    ended: np.ndarray  # the games that this step finished
    rewards: np.ndarray  # (ended games, seats)


class StepwiseTrainer:
    """A network, its optimiser and its past versions.

    Args:
        encoder: Turns some rows of the observations and masks into the network's `Inputs`.
    """

    def __init__(self, edition: Edition, settings: TrainingSettings, network: Any, encoder: Any) -> None:
        self.edition = edition
        self.settings = settings
        self.steps = 0
        # The trainer itself plays `self` and `past`. The arena plays every other opponent.
        pool = [None if opponent in (SELF, PAST) else opponent for opponent in settings.opponents]
        rivals = settings.players - 1
        self.arena = Arena(
            edition, settings.envs, [pool] * rivals, reward="win", skip_forced=True, extended=True
        )
        self._is_past = np.array([False, *[opponent == PAST for opponent in settings.opponents] * rivals])
        self.encoder = encoder
        self.network = network
        self.optimiser = torch.optim.Adam(self.network.parameters(), betas=(0.9, 0.99), eps=1e-6, fused=True)
        self.past: list[dict[str, np.ndarray]] = []
        self._rival = copy.deepcopy(self.network)

    def evaluate(self, opponent: str) -> dict[str, float]:
        return evaluate_stepwise(
            self.network,
            self.encoder,
            self.edition,
            self.settings.players,
            opponent,
            self.settings.eval_games,
        )

    @contextmanager
    def playing(self) -> Iterator[None]:
        """Deal new games, and bring each to a different stage, so that a minibatch holds all stages."""
        self._rng = np.random.default_rng([self.settings.seed, self.steps])
        self.arena.seed(self._rng.integers(2**63, size=self.settings.envs))
        self.arena.deal()
        stages = self._rng.integers(2 * self.edition.rules["trains"], size=self.settings.envs)
        for stage in range(stages.max()):
            self.play_step()
            self.arena.deal(stages == stage)
        yield

    def remember(self) -> None:
        """Add the present network to the versions that `past` is drawn from."""
        self.past = [*self.past, self.network.arrays()][-PAST_VERSIONS:]

    def update(self) -> dict[str, float]:
        """Play, learn, and return the mean entropy, value loss and KL divergence."""
        settings = self.settings
        self._rival.load(self.past[self._rng.integers(len(self.past))])
        steps = [self.play_step() for _ in range(settings.horizon)]
        advantages = estimate_advantages(steps, settings.envs, settings.players, settings.gae_lambda)
        fraction = max(LAST_FRACTION, 1 - self.steps / settings.steps)
        self.optimiser.param_groups[0]["lr"] = settings.learning_rate * fraction
        known = [place for place, advantage in enumerate(advantages) if not np.isnan(advantage).all()]
        spread = float(np.nanstd(np.concatenate(advantages))) + 1e-6 if known else 1.0
        measures = [
            self.learn(steps[place], advantages[place], spread, fraction)
            for _ in range(settings.epochs)
            for place in self._rng.permutation(known)
        ]
        self.steps += settings.envs * settings.horizon
        means = np.mean(measures, axis=0).tolist() if measures else [0.0] * 3
        return dict(zip(("entropy", "value_loss", "kl"), means, strict=True))

    @torch.no_grad()
    def play_step(self) -> Step:
        """Make one decision in each game, and start again those that end."""
        arena = self.arena
        actions = np.zeros(self.settings.envs, np.int64)
        seats = arena.slots["seat"].copy()
        by_past = self._is_past[arena.slots["entrants"][np.arange(len(seats)), seats]]
        if by_past.any():
            inputs = self.encoder(arena.observations, arena.masks, np.flatnonzero(by_past))
            actions[by_past] = inputs.actions[choose(self._rival, inputs, self._rng)[0]]
        rows = np.flatnonzero(~by_past)
        inputs = self.encoder(arena.observations, arena.masks, rows)
        chosen, log_probabilities, context = choose(self.network, inputs, self._rng)
        secrets = self._secrets(rows)
        values = self.network.values(context, secrets).numpy()
        actions[rows] = inputs.actions[chosen]
        arena.step(actions)
        ended = np.flatnonzero(arena.finished)
        rewards = self._rewards(arena.slots[ended])
        arena.deal(ended)
        return Step(rows, seats[rows], inputs, secrets, chosen, log_probabilities, values, ended, rewards)

    def _secrets(self, rows: np.ndarray) -> np.ndarray:
        """What the value may read beyond the policy's inputs."""
        return np.empty((len(rows), 0), np.float32)

    def _rewards(self, slots: np.ndarray) -> np.ndarray:
        """A blend of winning and the margin over the best rival, which is far less noisy."""
        players, win_weight = self.settings.players, self.settings.win_weight
        unit = RACE_MARGIN_UNIT if is_race_edition(self.edition) else MARGIN_UNIT
        margins = margins_of(slots["score"]["scores"][:, :players])
        return win_weight * slots["rewards"][:, :players] + (1 - win_weight) * margins / unit

    def learn(self, step: Step, advantages: np.ndarray, spread: float, fraction: float) -> list[float]:
        """One gradient step on the clipped objective, the value's error and the bonuses for exploring."""
        known = torch.from_numpy(~np.isnan(advantages))
        advantage = torch.from_numpy(advantages)[known]
        self.network.train(len(step.rows) > 1)  # batch normalisation cannot learn from one row
        log_probabilities, context = self.network(step.inputs)
        values = self.network.values(context, step.secrets)

        change = (log_probabilities[step.chosen] - torch.from_numpy(step.log_probabilities))[known]
        ratio = change.exp()
        gain = advantage / spread
        clipped = ratio.clamp(1 - self.settings.clip, 1 + self.settings.clip)
        policy_loss = -torch.minimum(ratio * gain, clipped * gain).sum()
        value_loss = ((values - torch.from_numpy(step.values))[known] - advantage).square().sum()
        entropy = -(log_probabilities.exp() * log_probabilities).sum() * len(advantage) / len(values)
        # Unlike the entropy's, the mean log-probability's pull on an action does not fade as it grows rare.
        shares = 1 / np.bincount(step.inputs.decisions).astype(np.float32)[step.inputs.decisions]
        barrier = log_probabilities @ torch.from_numpy(shares) * len(advantage) / len(values)
        bonus = fraction * (self.settings.entropy * entropy + self.settings.barrier * barrier)

        self.optimiser.zero_grad()
        ((policy_loss + VALUE_WEIGHT * value_loss / spread - bonus) / self.settings.envs).backward()
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), MAX_GRADIENT, foreach=True)
        self.optimiser.step()
        return [total.item() / len(advantage) for total in (entropy, value_loss, (ratio - 1 - change).sum())]


def estimate_advantages(steps: list[Step], games: int, seats: int, gae_lambda: float) -> list[np.ndarray]:
    """An advantage for each row of each step, undiscounted. Each seat of a game is its own trajectory.

    A seat's last decision in an unfinished game has nothing to compare with, and gets NaN.
    """
    next_value = np.full((games, seats), np.nan, np.float32)
    next_advantage = np.zeros((games, seats), np.float32)
    advantages = []
    for step in reversed(steps):
        next_value[step.ended] = step.rewards
        next_advantage[step.ended] = 0
        place = step.rows, step.seats
        advantages.append(next_value[place] - step.values + gae_lambda * next_advantage[place])
        next_value[place] = step.values
        next_advantage[place] = np.nan_to_num(advantages[-1])
    return advantages[::-1]
