"""Reinforcement-learning environments. See docs/environments.md and docs/observations.md."""

from collections.abc import Sequence
from typing import Any

from ttr_sim._editions import Edition
from ttr_sim._observations import ObservationLayout, observation_layout
from ttr_sim._support.extras import require
from ttr_sim.agents._internal import graph_features
from ttr_sim.env._forfeits import IgnoredMaskWarning
from ttr_sim.env._sampler import EditionChoice
from ttr_sim.env._single import TicketToRideEnv
from ttr_sim.env._vector import TicketToRideVectorEnv

__all__ = [
    "IgnoredMaskWarning",
    "ObservationLayout",
    "TicketToRideEnv",
    "TicketToRideVectorEnv",
    "graph_features",
    "observation_layout",
    "openspiel_game",
    "pettingzoo_env",
    "sb3_vec_env",
]


def pettingzoo_env(
    edition: EditionChoice = "usa", players: int | Sequence[int] | None = None, **arguments: Any
) -> Any:
    """Return a PettingZoo `AECEnv`, with the agents `player_0`, `player_1` and so on.

    It takes the arguments of `TicketToRideEnv`, but for those that choose opponents and a seat.
    """
    wrappers = require("pettingzoo.utils.wrappers", "pettingzoo", "pettingzoo_env")
    from ttr_sim.env._pettingzoo import TicketToRideAEC

    return wrappers.OrderEnforcingWrapper(TicketToRideAEC(edition, players=players, **arguments))


def openspiel_game(edition: str | Edition = "usa", players: int = 2) -> Any:
    """Return a `pyspiel.Game`, for OpenSpiel's algorithms. It also registers the name `python_ticket_to_ride`."""
    require("pyspiel", "openspiel", "openspiel_game")
    from ttr_sim.env._openspiel import load_game

    return load_game(edition, players)


def sb3_vec_env(num_envs: int, edition: EditionChoice = "usa", **arguments: Any) -> Any:
    """Return a `VecEnv` that SB3's `MaskablePPO` takes as it is. The arguments are those of `TicketToRideEnv`."""
    require("stable_baselines3", "sb3", "sb3_vec_env")
    from ttr_sim.env._sb3 import TicketToRideVecEnv

    return TicketToRideVecEnv(num_envs, edition, **arguments)
