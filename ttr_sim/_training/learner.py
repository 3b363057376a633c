"""One loss for every network: PPO (Schulman et al., 2017), a teacher's lessons, and a user's own terms."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ttr_sim._core.layout import NONE
from ttr_sim._support.errors import InputError, shown
from ttr_sim._training.batch import Batch
from ttr_sim._training.networks.base import Network, log_softmax_by
from ttr_sim._training.networks.modules import Critic
from ttr_sim._training.optimisers import Optimisers
from ttr_sim._training.settings import TrainingSettings

VALUE_WEIGHT = 0.5
LAST_FRACTION = 0.05  # of the first learning rate and bonuses
MOST_HALVINGS = 10  # of an update that went too far, before it is undone
RECOVERY = 1.1  # of the learning rate, after each update that stayed well within `max_kl`


class Learner:
    """Improves a network, and its critic if it has one.

    Attributes:
        steps: The decisions that it has learnt from.
        caution: A factor of the learning rate. It falls whenever an update has to be cut back.
    """

    def __init__(self, network: Network, critic: Critic | None, settings: TrainingSettings) -> None:
        self.network, self.critic, self.settings = network, critic, settings
        self.optimisers = Optimisers([network, critic] if critic else [network], settings.optimiser)
        self.steps, self.caution = 0, 1.0

    @property
    def is_imitating(self) -> bool:
        return self.settings.teacher is not None and self.steps < self.settings.imitation

    def update(self, minibatches: Sequence[Batch]) -> dict[str, float]:
        """Learn from one update's decisions, and return the means of what it measured. An error undoes it."""
        settings = self.settings
        fraction = max(LAST_FRACTION, 1 - self.steps / settings.steps)
        learning_rate = settings.learning_rate * fraction * self.caution
        advantages = torch.cat(
            [torch.from_numpy(each.notes["advantage"][each.counts > 0]) for each in minibatches]
        )
        spread = float(advantages.std()) + 1e-3 if len(advantages) > 1 else 1.0
        sample = minibatches[0]
        weights_before, policy_before = self.network.snapshot(), self._policy(sample)
        measures = []
        try:
            with self.network.learning(seed=[settings.seed, self.steps]):
                for batch in [*minibatches] * settings.epochs:
                    loss, measured = self._loss(batch, spread, fraction)
                    self.optimisers.step(loss, learning_rate)
                    measures.append(measured)
            if not self.is_imitating:
                self._cut_back(weights_before, policy_before, sample)
        except BaseException:
            self.network.move_towards(weights_before, 1.0)
            raise
        self.steps += settings.envs * settings.horizon
        means = {name: float(torch.stack([each[name] for each in measures]).mean()) for name in measures[0]}
        return means | {"learning_rate": learning_rate}

    def _loss(self, batch: Batch, spread: float, fraction: float) -> tuple[Tensor, dict[str, Tensor]]:
        settings, tensor = self.settings, self.network.tensor
        size, acted = len(batch.counts), batch.counts > 0
        decided, decisions = max(1, int(acted.sum())), batch.decisions()
        notes = {name: tensor(batch.notes[name]) for name in ("margin_target", "score_target")}
        logits, values, call = self.network.rate(batch)
        log_probabilities = log_softmax_by(logits, tensor(decisions), size)

        # PPO's clipped objective.
        chosen = tensor((batch.firsts() + batch.notes["chosen"])[acted])
        log_ratio = log_probabilities.index_select(0, chosen) - tensor(batch.notes["log_probability"][acted])
        ratio, advantages = log_ratio.exp(), tensor(batch.notes["advantage"][acted]) / spread
        clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)
        policy_loss = -torch.minimum(ratio * advantages, clipped * advantages).sum()

        # The bonuses for exploring. Unlike the entropy's, a floor's pull on an action does not fade as it grows rare.
        entropy = -(log_probabilities.exp() @ log_probabilities)
        floors = (
            settings.barrier / batch.counts[decisions] + settings.curiosity * batch.actions["draws_tickets"]
        )
        bonus = settings.entropy * entropy + log_probabilities @ tensor(floors.astype("f4"))
        loss = 0.0 if self.is_imitating else policy_loss - fraction * bonus

        # The values: the margin, and the score if the network has that too.
        targets = torch.stack([notes["margin_target"], notes["score_target"]], dim=1)
        value_loss = (values - targets[:, : values.shape[1]]).square().sum()
        loss += VALUE_WEIGHT * value_loss / spread
        kl = (ratio - 1 - log_ratio).sum()
        measures = {"entropy": entropy / decided, "value_loss": value_loss / size, "kl": kl / decided}
        if self.critic:
            critic_loss = (self.critic.rate(batch) - notes["margin_target"]).square().sum()
            loss += VALUE_WEIGHT * critic_loss / spread
            measures["critic_loss"] = critic_loss / size

        # The cross-entropy with the teacher.
        if "teacher" in batch.actions:
            teacher_loss = -(log_probabilities @ tensor(batch.actions["teacher"]))
            loss += (1.0 if self.is_imitating else fraction * settings.teacher_weight) * teacher_loss
            measures["teacher_loss"] = teacher_loss / decided

        own_terms = self._own_terms(batch, call) if settings.loss else {}
        measures |= own_terms
        return loss / size + sum(own_terms.values()), {name: each.detach() for name, each in measures.items()}

    def _own_terms(self, batch: Batch, call: Any) -> dict[str, Tensor]:
        network, notes = self.network, batch.notes
        inputs, outputs = call or (graph := network.inputs_of(batch), network.module(graph))
        actions = np.append(batch.actions["number"], NONE)[
            np.where(batch.counts, batch.firsts() + notes["chosen"], NONE)
        ]
        targets: dict[str, Any] = network.tensors(
            {"action": actions, "advantage": notes["advantage"], "margin": notes["margin_target"]}
        )
        targets["hidden"], targets["final"] = (
            network.tensors(batch.graph(key, True)) for key in ("state", "final")
        )
        terms = self.settings.loss(network.module, inputs, outputs, targets)
        terms = terms if isinstance(terms, Mapping) else {"own": terms}
        if not all(isinstance(term, Tensor) and term.ndim == 0 for term in terms.values()):
            raise InputError(
                f"`loss` must return a tensor of one number, or a dict of such, not {shown(terms)}"
            )
        return {f"loss_{name}": term for name, term in terms.items()}

    @torch.no_grad()
    def _policy(self, batch: Batch) -> Tensor:
        decisions = self.network.tensor(batch.decisions())
        return log_softmax_by(self.network.rate(batch)[0], decisions, len(batch.counts))

    def _cut_back(self, weights_before: dict[str, Tensor], policy_before: Tensor, sample: Batch) -> None:
        """Halve an update until it moves the policy by at most `max_kl`, and set the `caution` for the next."""
        decided = max(1, int((sample.counts > 0).sum()))
        for halvings in range(MOST_HALVINGS + 1):
            kl = float(policy_before.exp() @ (policy_before - self._policy(sample))) / decided
            if kl <= self.settings.max_kl:
                break
            self.network.move_towards(weights_before, 0.5 if halvings < MOST_HALVINGS else 1.0)
        if halvings:
            self.caution /= 2
        elif kl < self.settings.max_kl / 2:
            self.caution = min(1.0, self.caution * RECOVERY)
