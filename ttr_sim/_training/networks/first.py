"""The network of checkpoints of version 1, so that their runs resume. It plays one board."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ttr_sim._editions import Edition
from ttr_sim._game import games_in
from ttr_sim._training.batch import Arrays, Batch
from ttr_sim._training.networks.base import Network, seeded
from ttr_sim.agents._internal import COLUMNS, Checkpoint, encoder_for, header_for, weights_for


class FirstModule(nn.Module):
    """A summary of the position becomes a query, each action becomes a key, and their product is a logit."""

    def __init__(self, summary: int, traits: np.ndarray, width: int, rank: int) -> None:
        super().__init__()
        self.first, self.second = nn.Linear(summary, width), nn.Linear(width, width)
        self.critic, self.value = nn.Linear(width + summary, width), nn.Linear(width, 1)
        self.query = nn.Linear(width, rank)
        self.columns = nn.Linear(len(COLUMNS), rank, bias=False)
        self.traits = nn.Linear(traits.shape[1], rank)
        self.habits = nn.Parameter(torch.zeros(len(traits), rank))  # whatever else is learnt of each action
        self.register_buffer("action_traits", torch.from_numpy(traits), persistent=False)

    def forward(self, inputs: tuple[Tensor, ...]) -> tuple[Tensor, Tensor]:
        """Rate the actions and value the position. The value also reads the next seat's own summary."""
        summaries, next_summaries, columns, decisions, actions = inputs
        context = self.second(self.first(summaries).relu()).relu()
        keys = ((self.traits(self.action_traits) + self.habits)[actions] + self.columns(columns)).relu()
        values = self.value(self.critic(torch.cat([context, next_summaries], dim=1)).relu())
        return torch.linalg.vecdot(self.query(context)[decisions], keys), values


class FirstNetwork(Network):
    def __init__(self, edition: Edition, players: int, width: int, rank: int) -> None:
        self._edition, self._players = edition, players
        encoder = encoder_for(edition, players)
        with seeded([0]):
            super().__init__(FirstModule(len(encoder.summary), encoder.traits, width, rank))

    def header(self) -> dict[str, Any]:
        return header_for(self._edition)

    def weights_in(self, checkpoint: Checkpoint, prefix: str = "") -> Arrays:
        return weights_for(checkpoint, self._edition, prefix)

    def inputs_of(self, batch: Batch) -> tuple[Tensor, ...]:
        games, rows = (
            games_in(batch.notes["state"], self._edition, self._players),
            np.arange(len(batch.counts)),
        )
        encoder = encoder_for(self._edition, self._players)
        summaries, *by_action = encoder(games.observations(extended=True), games.action_mask(), rows)
        theirs = games.observations(seat=(games.seat + 1) % self._players, extended=True)
        return tuple(map(self.tensor, (summaries, encoder.summarise(theirs, rows), *by_action)))

    def rate(self, batch: Batch) -> tuple[Tensor, Tensor, Any]:
        logits, values = self.module(inputs := self.inputs_of(batch))
        return logits, values, (inputs, (logits, values))
