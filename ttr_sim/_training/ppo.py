"""PPO (Schulman et al., 2017) for games of several seats, on any boards.

While the network learns from one update's games, other threads play the next update's with the weights from before. A
decision with one legal action is never shown.
"""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from loky import cpu_count

from ttr_sim._core.layout import NONE
from ttr_sim._editions import Edition, checked_players
from ttr_sim._training.evaluation import evaluate
from ttr_sim._training.experience import DrawTable, Experience, Minibatch
from ttr_sim._training.network import PolicyNetwork
from ttr_sim._training.settings import TrainingSettings
from ttr_sim._training.soap import Soap
from ttr_sim.agents._internal import (
    ESTIMATES,
    Checkpoint,
    Weights,
    described_place,
    layer_shapes,
    option_column,
)

VALUE_WEIGHT = 0.5
MAX_GRADIENT = 1.0
LAST_FRACTION = 0.05  # of the first learning rate and bonuses
PAST_VERSIONS = 8
MEASURES = ("entropy", "value_loss", "kl")


class Trainer:
    """A network, its optimisers and its past versions.

    Args:
        edition: What it is evaluated on, and plays unless `draw_table` is given.
    """

    def __init__(
        self,
        edition: Edition,
        settings: TrainingSettings,
        device: str = "cpu",
        draw_table: DrawTable | None = None,
    ) -> None:
        self.edition = edition
        self.settings = settings
        self.steps = 0
        checked_players(edition, settings.players)
        self._device = torch.device(device)
        self.network = PolicyNetwork(
            settings.width, settings.rank, torch.Generator().manual_seed(settings.seed)
        ).to(device)
        matrices = self.network.matrices()
        self._soaps = [Soap(matrix) for matrix in matrices]
        others = [
            each for each in self.network.parameters() if not any(each is matrix for matrix in matrices)
        ]
        self.optimiser = torch.optim.Adam(others, betas=(0.9, 0.99), eps=1e-6, fused=True)
        self.past: list[dict[str, np.ndarray]] = []
        threads = max(1, cpu_count() - torch.get_num_threads())
        self._experience = Experience(
            draw_table or (lambda _: (edition, settings.players)), settings, threads, edition
        )
        self._next: Future[list[Minibatch]] | None = None

    def header(self) -> dict[str, Any]:
        return described_place(self.edition)

    def weights_in(self, checkpoint: Checkpoint, prefix: str = "") -> dict[str, np.ndarray]:
        return checkpoint.layers(layer_shapes, prefix)

    def evaluate(self, opponent: str) -> dict[str, float]:
        settings = self.settings
        return evaluate(
            Weights(self.network.arrays()), self.edition, settings.players, opponent, settings.eval_games
        )

    @contextmanager
    def playing(self) -> Iterator[None]:
        """`update` works within this."""
        self._rng = np.random.default_rng([self.settings.seed, self.steps])
        self._experience.stop.clear()
        with ThreadPoolExecutor(1) as self._player:
            try:
                yield
            finally:
                self._experience.stop.set()
                self._next = None

    def remember(self) -> None:
        """Add the present network to the versions that `past` is drawn from."""
        self.past = [*self.past, self.network.arrays()][-PAST_VERSIONS:]

    def _play(self) -> Future[list[Minibatch]]:
        past = Weights(self.past[self._rng.integers(len(self.past))])
        return self._player.submit(
            self._experience.gather, Weights(self.network.arrays()), past, self._rng.spawn(1)[0]
        )

    def update(self) -> dict[str, float]:
        """Learn from one update's games, and return the mean entropy, value loss and KL divergence."""
        settings = self.settings
        minibatches = (self._next or self._play()).result()
        self._next = self._play()
        fraction = max(LAST_FRACTION, 1 - self.steps / settings.steps)
        self.optimiser.param_groups[0]["lr"] = settings.learning_rate * fraction
        advantages = np.concatenate(
            [each.notes["advantage"][each.notes["chosen"] != NONE] for each in minibatches]
        )
        spread = float(advantages.std()) + 1e-3 if len(advantages) else 1.0
        measures = [
            self.learn(each, spread, fraction) for _ in range(settings.epochs) for each in minibatches
        ]
        self.steps += settings.envs * settings.horizon
        return dict(zip(MEASURES, torch.stack(measures).mean(dim=0).tolist(), strict=True))

    def _floors(self, batch: Minibatch) -> np.ndarray:
        """The weight of each option's own log-probability in the bonus. It keeps the option from dying out."""
        counts = batch.notes["option_count"][batch.decisions].astype(np.float32)
        return (
            self.settings.barrier / counts
            + self.settings.curiosity * batch.options[:, option_column("tickets")]
        )

    def learn(self, batch: Minibatch, spread: float, fraction: float) -> torch.Tensor:
        """One gradient step on the clipped objective, the estimates' errors and the bonuses for exploring."""
        settings, notes = self.settings, batch.notes
        counts = notes["option_count"]
        acted = np.flatnonzero(notes["chosen"] != NONE)
        arrays = (
            *batch[1:],
            (np.cumsum(counts) - counts + notes["chosen"])[acted],
            notes["log_probability"][acted],
            notes["advantage"][acted] / np.float32(spread),
            np.column_stack([notes[f"{name}_target"] for name in ESTIMATES]),
            self._floors(batch),
        )
        *inputs, chosen, played, gain, targets, floors = (
            torch.from_numpy(array).to(self._device) for array in arrays
        )
        log_probabilities, estimates = self.network(*inputs)

        change = log_probabilities.index_select(0, chosen) - played
        ratio = change.exp()
        policy_loss = -torch.minimum(
            ratio * gain, ratio.clamp(1 - settings.clip, 1 + settings.clip) * gain
        ).sum()
        value_loss = (estimates - targets).square().sum()
        entropy = -(log_probabilities.exp() @ log_probabilities)
        bonus = fraction * (settings.entropy * entropy + log_probabilities @ floors)

        self.network.zero_grad()
        ((policy_loss + VALUE_WEIGHT * value_loss / spread - bonus) / settings.envs).backward()
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), MAX_GRADIENT, foreach=True)
        self.optimiser.step()
        for soap in self._soaps:
            soap.step(settings.learning_rate * fraction)
        with torch.no_grad():
            decided = max(1, len(acted))
            return torch.stack(
                [entropy / decided, value_loss / max(1, len(notes)), (ratio - 1 - change).sum() / decided]
            )
