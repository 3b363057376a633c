"""Plays a checkpoint of version 1, without PyTorch."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from ttr_sim._editions import Edition
from ttr_sim._game import View
from ttr_sim._observations import SCHEMES
from ttr_sim._support.errors import AgentError
from ttr_sim.agents._checkpoints import ONE_BOARD, Checkpoint, described_place, edition_fingerprint
from ttr_sim.agents._first_policy.inputs import COLUMNS, SCHEME, Inputs, encoder_for

_ONLY_ROW = np.zeros(1, np.int64)


def score_actions(weights: Mapping[str, np.ndarray], traits: np.ndarray, inputs: Inputs) -> np.ndarray:
    """Return a logit for each pair. It is the forward pass of `ttr_sim._training.stepwise.first`."""

    def layer(name: str, values: np.ndarray) -> np.ndarray:
        return values @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    context = layer("second", layer("first", inputs.summaries).clip(min=0)).clip(min=0)
    keys = layer("traits", traits[inputs.actions]) + weights["habits"][inputs.actions]
    keys = (keys + inputs.columns @ weights["columns.weight"].T).clip(min=0)
    return (layer("query", context)[inputs.decisions] * keys).sum(axis=1)


def weight_shapes(edition: Edition, width: int, rank: int) -> dict[str, tuple[int, ...]]:
    encoder = encoder_for(edition, edition.rules["min_players"])
    layers = {
        "first": (width, len(encoder.summary)),
        "second": (width, width),
        "critic": (width, width + len(encoder.summary)),
        "value": (1, width),
        "query": (rank, width),
        "traits": (rank, encoder.traits.shape[1]),
    }
    shapes: dict[str, tuple[int, ...]] = {f"{name}.weight": shape for name, shape in layers.items()}
    shapes |= {f"{name}.bias": shape[:1] for name, shape in layers.items()}
    return shapes | {"columns.weight": (rank, len(COLUMNS)), "habits": (edition.action_count, rank)}


def header_for(edition: Edition) -> dict[str, Any]:
    return {"version": ONE_BOARD, "observation_version": SCHEMES[SCHEME].version, **described_place(edition)}


def weights_for(checkpoint: Checkpoint, edition: Edition, prefix: str = "") -> dict[str, np.ndarray]:
    """Return the network's weights, if it can play an edition. House rules that keep the actions are fine."""
    header = checkpoint.header
    if header["fingerprint"] != edition_fingerprint(edition):
        raise AgentError(
            f"the checkpoint {checkpoint.path} is for the board {header['board']!r} under "
            f"{header['edition']} rules, and {edition!r} has another board or other actions; "
            "plain `policy`, and what python -m ttr_sim.train writes today, play any board"
        )
    return checkpoint.layers(partial(weight_shapes, edition), prefix)


class FirstPlayer:
    def __init__(self, checkpoint: Checkpoint, temperature: float) -> None:
        self._checkpoint = checkpoint
        self._temperature = temperature
        self._edition: Edition | None = None
        self._weights: dict[str, np.ndarray] = {}

    def prepare(self, edition: Edition) -> None:
        """Load the weights for an edition, or refuse it."""
        if edition is not self._edition:
            self._weights = weights_for(self._checkpoint, edition)
            self._edition = edition

    def act(self, view: View, rng: np.random.Generator) -> int:
        self.prepare(view.edition)
        mask = view.action_mask()
        if np.count_nonzero(mask) == 1:
            return int(mask.argmax())
        encoder = encoder_for(view.edition, view.players)
        inputs = encoder(view.observation(extended=True)[None], mask[None], _ONLY_ROW)
        logits = score_actions(self._weights, encoder.traits, inputs)
        if self._temperature:
            logits = logits + self._temperature * rng.gumbel(size=len(logits))
        return int(inputs.actions[logits.argmax()])
