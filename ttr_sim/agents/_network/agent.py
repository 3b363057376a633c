"""The bot that plays a trained network, without PyTorch."""

import math
import os
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from ttr_sim._editions import Edition
from ttr_sim._game import View
from ttr_sim._support.errors import AgentError
from ttr_sim.agents._compiled import require_move
from ttr_sim.agents._network.checkpoints import Checkpoint, fingerprint, read_checkpoint
from ttr_sim.agents._network.inputs import Inputs, encoder_for
from ttr_sim.agents._protocol import Agent

SHIPPED = Path(__file__).with_name("weights")
_ONLY_ROW = np.zeros(1, np.int64)


def score_actions(weights: Mapping[str, np.ndarray], traits: np.ndarray, inputs: Inputs) -> np.ndarray:
    """A logit for each pair. It is the forward pass of `ttr_sim._training.network`."""

    def layer(name: str, values: np.ndarray) -> np.ndarray:
        return values @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    context = layer("second", layer("first", inputs.summaries).clip(min=0)).clip(min=0)
    keys = layer("traits", traits[inputs.actions]) + weights["habits"][inputs.actions]
    keys = (keys + inputs.columns @ weights["columns.weight"].T).clip(min=0)
    return (layer("query", context)[inputs.decisions] * keys).sum(axis=1)


def shipped_checkpoint(edition: Edition) -> Checkpoint:
    paths = sorted(SHIPPED.glob("*.npz"))
    for checkpoint in map(read_checkpoint, paths):
        if checkpoint.header["fingerprint"] == fingerprint(edition):
            return checkpoint
    raise AgentError(
        f"policy has weights for the printed {', '.join(path.stem for path in paths)}, and {edition!r} has "
        "another board or other actions; train some with python -m ttr_sim.train, and use policy:path=FILE"
    )


class Policy(Agent):
    """Plays a network trained by `python -m ttr_sim.train`. It sees only the extended observation.

    Args:
        path: A checkpoint. Without one it plays the weights shipped for the edition.
        temperature: At 0 it takes the action that it rates highest, and at 1 it samples as in training.
    """

    def __init__(self, path: str | os.PathLike[str] | None = None, temperature: float = 0.0) -> None:
        if not isinstance(temperature, int | float) or not 0 <= temperature < math.inf:
            raise AgentError(f"temperature must be a number from 0 up, not {temperature!r}")
        self._checkpoint = None if path is None else read_checkpoint(path)
        self._temperature = temperature
        self._edition: Edition | None = None
        self._weights: dict[str, np.ndarray] = {}

    def _prepare(self, edition: Edition) -> None:
        """Load the weights for an edition, or refuse it."""
        if edition is not self._edition:
            self._weights = (self._checkpoint or shipped_checkpoint(edition)).weights_for(edition)
            self._edition = edition

    def act(self, view: View, rng: np.random.Generator) -> int:
        require_move(view)
        self._prepare(view.edition)
        mask = view.action_mask()
        if np.count_nonzero(mask) == 1:
            return int(mask.argmax())
        encoder = encoder_for(view.edition, view.players)
        inputs = encoder(view.observation(extended=True)[None], mask[None], _ONLY_ROW)
        logits = score_actions(self._weights, encoder.traits, inputs)
        if self._temperature:
            logits = logits + self._temperature * rng.gumbel(size=len(logits))
        return int(inputs.actions[logits.argmax()])

    def __repr__(self) -> str:
        return "policy" if self._checkpoint is None else f"policy:path={self._checkpoint.path}"


def require_fit(agent: object, edition: Edition) -> None:
    """Refuse now a policy that could not play an edition."""
    if isinstance(agent, Policy):
        agent._prepare(edition)
