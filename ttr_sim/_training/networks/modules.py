"""Users' own modules: on the graph, on the flat observation, and as a critic."""

import copy
import inspect
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ttr_sim._editions import Edition, edition_to_dict
from ttr_sim._editions import edition as find_edition
from ttr_sim._game import Games, Views, states_of
from ttr_sim._observations import observation_layout
from ttr_sim._support.constants import MAX_SEATS
from ttr_sim._support.errors import AgentError, InputError, shown
from ttr_sim._training.batch import Batch, positions
from ttr_sim._training.networks.base import Network, Stored, seeded
from ttr_sim.agents._internal import (
    GRAPH_VERSION,
    Checkpoint,
    graph_features,
)

SIZES = {key: len(names) for key, names in graph_features().items()}
PROBE_STEPS, PROBE_LOGITS = 12, 8
TOLERANCE: Any = {"rtol": 2e-3, "atol": 2e-4}  # for another processor's rounding


def _build(build: Any, call: str, arguments: Sequence[Any], seed: int, hint: str = "") -> nn.Module:
    try:
        inspect.signature(build).bind(*arguments)
    except TypeError:
        raise InputError(f"{shown(build)} cannot be called as {call}{hint}") from None
    with seeded([seed]):
        module = None if isinstance(build, nn.Module) else build(*arguments)
    if not isinstance(module, nn.Module) or not any(each.requires_grad for each in module.parameters()):
        raise InputError(f"{call} must build a torch.nn.Module with parameters, and {shown(build)} does not")
    return module


def _shapes_of(outputs: Any) -> list[Any]:
    parts = outputs[:2] if isinstance(outputs, tuple | list) else [outputs]
    return [tuple(part.shape) if isinstance(part, Tensor) else type(part).__name__ for part in parts]


class UsersNetwork(Network):
    prefix = "module."

    def __init__(self, module: nn.Module, edition: Edition, players: int) -> None:
        super().__init__(module)
        self.edition, self.players = edition, players
        self.estimates_score = self._probe()[1].shape[1] == 2

    def _probe(self) -> tuple[np.ndarray, np.ndarray]:
        """Rate three fixed positions with a copy on the CPU."""
        games = Games(self.edition, count=3, players=self.players, seed=0)
        for _ in range(PROBE_STEPS):
            games.step(games.action_mask().argmax(axis=1))
        other = copy.deepcopy(self)
        other.module.cpu()
        with seeded([0]):
            return other.look(positions(states_of(games), (games.edition,)))[1:]

    def header(self) -> dict[str, Any]:
        """Record the module's name and some of its outputs, which tell it from another of the same shapes."""
        logits, values = self._probe()
        outputs = np.nan_to_num([*logits[:PROBE_LOGITS], *values.ravel()]).tolist()
        return {"module": type(self.module).__name__, "outputs": outputs}

    def restore(self, checkpoint: Checkpoint) -> None:
        super().restore(checkpoint)
        here, stored = self.header(), checkpoint.header
        outputs = stored.get("outputs", here["outputs"])
        is_alike = len(outputs) == len(here["outputs"]) and np.allclose(outputs, here["outputs"], **TOLERANCE)
        if here["module"] != stored["module"] or not is_alike:
            raise InputError(
                f"{checkpoint.path} is of the module {stored['module']}, and this {here['module']} is another "
                "or has changed; give the same one, or start a new run from its weights with `init`"
            )

    def require_fit(self, edition: Edition, players: int) -> None:
        """Refuse a table that the network cannot read."""

    def _checked(self, outputs: Any, call: str, shape: tuple[int, ...]) -> tuple[Tensor, Tensor]:
        if _shapes_of(outputs) not in ([shape, (shape[0], *columns)] for columns in ((), (1,), (2,))):
            raise InputError(
                f"{type(self.module).__name__}.{call} must return logits of shape {shape} and values of shape "
                f"{shape[:1]}, not {' and '.join(map(str, _shapes_of(outputs)))}"
            )
        return outputs[0].float(), outputs[1].float().reshape(shape[0], -1)


class GraphNetwork(UsersNetwork):
    def __init__(self, build: Any, seed: int) -> None:
        module = _build(build, "network(sizes)", [dict(SIZES)], seed)
        super().__init__(module, find_edition("small"), 2)

    def header(self) -> dict[str, Any]:
        return super().header() | {"graph_version": GRAPH_VERSION}

    def rate(self, batch: Batch) -> tuple[Tensor, Tensor, Any]:
        graph = self.inputs_of(batch)
        rows = graph["action_numbers"].shape[1]
        logits, values = self._checked(
            outputs := self.module(graph), "forward(graph)", (len(batch.counts), rows)
        )
        return logits[self.tensor(np.arange(rows) < batch.counts[:, None])], values, (graph, outputs)


class FlatNetwork(UsersNetwork):
    """A module that reads the extended observation, and so plays one edition with one number of players."""

    def __init__(self, build: Any, seed: int, edition: Edition, players: int) -> None:
        arguments = observation_layout(edition, players, extended=True), edition.action_count
        hint = '; for network(sizes), add observation="graph"'
        super().__init__(_build(build, "network(layout, actions)", arguments, seed, hint), edition, players)

    def header(self) -> dict[str, Any]:
        return super().header() | {"table": edition_to_dict(self.edition), "players": self.players}

    def require_fit(self, edition: Edition, players: int) -> None:
        tables = (edition, players), (self.edition, self.players)
        if (
            len({(table[0].action_count, observation_layout(*table, extended=True).size) for table in tables})
            > 1
        ):
            raise AgentError("this module was trained on another board or another number of players")

    def inputs_of(self, batch: Batch) -> tuple[Tensor, Tensor]:
        views = Views(batch.notes["state"], np.arange(len(batch.counts)), batch.editions[0])
        return self.tensor(views.observations(extended=True)), self.tensor(views.action_mask())

    def rate(self, batch: Batch) -> tuple[Tensor, Tensor, Any]:
        outputs = self.module(*(inputs := self.inputs_of(batch)))
        logits, values = self._checked(outputs, "forward(observations, masks)", tuple(inputs[1].shape))
        return (
            logits[self.tensor(batch.decisions()), self.tensor(batch.actions["number"])],
            values,
            (inputs, outputs),
        )


class HiddenCritic(nn.Module):
    """The critic that `critic=True` gives. It reads every seat's hand and plan beside the viewer's game."""

    def __init__(self, sizes: dict[str, int], width: int = 128, card_units: int = 16) -> None:
        super().__init__()
        self.cards = nn.Sequential(nn.Linear(sizes["cards"], card_units), nn.ReLU())
        first = nn.Linear(sizes["game"] + MAX_SEATS * sizes["seats"] + card_units, width)
        self.body = nn.Sequential(first, nn.ReLU(), nn.Linear(width, width), nn.ReLU(), nn.Linear(width, 1))

    def forward(self, graph: dict[str, Tensor]) -> Tensor:
        parts = [graph["game"], graph["seats"].flatten(1), self.cards(graph["cards"]).mean(dim=1)]
        return self.body(torch.cat(parts, dim=1))


class Critic(Stored):
    """A module that estimates the margin from the hidden graph. It stays in evaluation mode."""

    prefix = "hidden_critic."

    def __init__(self, build: Any, seed: int) -> None:
        super().__init__(
            _build(HiddenCritic if build is True else build, "critic(sizes)", [dict(SIZES)], seed)
        )
        games = Games("small", count=3, seed=0)
        self.values_of(positions(states_of(games), (games.edition,)))

    def rate(self, batch: Batch) -> Tensor:
        values, count = self.module(self.tensors(batch.graph(hidden=True))), len(batch.counts)
        if _shapes_of(values) not in ([(count,)], [(count, 1)]):
            raise InputError(
                f"the critic's forward(graph) must return values of shape {(count,)}, "
                f"not {' and '.join(map(str, _shapes_of(values)))}"
            )
        return values.float().reshape(count)

    @torch.no_grad()
    def values_of(self, batch: Batch) -> np.ndarray:
        return self.rate(batch).cpu().numpy()
