"""What the Gymnasium environments share: their arguments, attributes, seeds, `info` and rendering."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ttr_sim._editions import BoardSource
from ttr_sim._game import Game
from ttr_sim._support.errors import InputError, shown, suggestion, whole_number
from ttr_sim.env._arena import Arena
from ttr_sim.env._flat import FlatObserver, checked_dtype
from ttr_sim.env._graph import GraphObserver
from ttr_sim.env._observers import SlotObserver
from ttr_sim.env._sampler import EditionChoice, GameSampler

MAX_GAMES = 65_536  # about 1.5 GiB with two players
RENDER_MODES = ("ansi", "human", "rgb_array")
RENDER_FPS = 2
INT8, INT64, BOOL = map(np.dtype, (np.int8, np.int64, bool))  # NumPy takes these more quickly than types
RESET_OPTIONS = ("position", "seat")


def make_arena(
    count: int,
    edition: EditionChoice = "usa",
    *,
    board: BoardSource | None = None,
    rules: Mapping[str, Any] | None = None,
    players: int | Sequence[int] | None = None,
    opponents: Any = None,
    pool: Any = None,
    self_play: bool = False,
    seat: int | None = None,
    reward: str = "win",
    skip_forced: bool = False,
    observation: str = "flat",
    extended: bool = False,
    mask_in_observation: bool = False,
    dtype: Any = "float32",
    **unknown: Any,
) -> Arena:
    """Return an arena for the arguments that docs/environments.md describes."""
    for name in unknown:
        raise InputError(
            f"unknown argument {name!r}{suggestion(name, ARGUMENTS)}; the arguments are {', '.join(ARGUMENTS)}, "
            "and house rules go in rules={...}"
        )
    count = whole_number(count, "the number of environments", 1, MAX_GAMES)
    if (opponents is not None) + (pool is not None) + bool(self_play) > 1:
        raise InputError("give just one of opponents, pool and self_play")
    if self_play and seat is not None:
        raise InputError("with self_play every seat is the caller's, so leave out seat")
    candidates = [[None]] if self_play else _candidates(opponents, pool)
    if players is None and len(candidates) > 1:
        players = len(candidates) + 1
    sampler = GameSampler(edition, board, rules, players)
    observer = _observer(sampler, count, observation, extended, mask_in_observation, checked_dtype(dtype))
    return Arena(sampler, observer, count, _for_each_rival(candidates, sampler), seat, reward, skip_forced)


ARGUMENTS = ("edition", *(make_arena.__kwdefaults__ or ()), "strict", "render_mode")
ADJUSTABLE = ("opponents", "pool", "reward")
FIXED = frozenset([*ARGUMENTS, "threads", "copy", "max_episode_steps", "autoreset_mode"]) - {
    *ADJUSTABLE,
    "render_mode",
}


def _observer(
    sampler: GameSampler, count: int, observation: str, extended: bool, with_mask: bool, dtype: np.dtype
) -> SlotObserver:
    if observation == "flat":
        return FlatObserver(sampler, count, extended, with_mask, dtype)
    if observation != "graph":
        raise InputError(f'observation must be "flat" or "graph", not {shown(observation)}')
    if extended or dtype != np.float32:
        raise InputError(
            f"{'extended' if extended else 'dtype'} is for flat observations, so leave it out with the graph"
        )
    return GraphObserver(sampler, count)


def _candidates(opponents: Any = None, pool: Any = None) -> list[list[Any]]:
    """Return the agents that may sit at each seat after the learner's, or at all of those seats."""
    if pool is not None:
        return [_listed(pool, "pool")]
    return [[each] for each in _listed("random" if opponents is None else opponents, "opponents")]


def _for_each_rival(candidates: list[list[Any]], sampler: GameSampler) -> list[list[Any]]:
    if len(candidates) == 1:
        return candidates * (max(sampler.player_counts) - 1)
    for players in set(sampler.player_counts) - {len(candidates) + 1}:
        raise InputError(
            f"{players} players take one opponent for every other seat, or just one, not {len(candidates)}; "
            "to draw among several for each game, give them as pool"
        )
    return candidates


def _listed(given: Any, name: str) -> list[Any]:
    agents = list(given) if isinstance(given, Sequence) and not isinstance(given, str) else [given]
    if not agents or any(agent is None for agent in agents):
        raise InputError(f"{name} must list agents or specs, such as ['planner'], not {given!r}")
    return agents


def _as_tuple(given: Any, name: str) -> tuple[Any, ...] | None:
    return None if given is None else tuple(_listed(given, name))


class EnvAttributes:
    """The attributes of both environments. Only `opponents`, `pool` and `reward` can be set, for the next games."""

    def _use_arena(self, arena: Arena, arguments: Mapping[str, Any], strict: bool) -> None:
        """Take on an arena. Call it last in `__init__`: from then on the other arguments are fixed."""
        self.edition, self.players = arena.sampler.edition, arena.sampler.players
        self.observation_layout = arena.observer.layout
        self._strict = strict
        self._warned = False
        self._self_play = bool(arguments.get("self_play"))
        self._rivals = {name: _as_tuple(arguments.get(name), name) for name in ("opponents", "pool")}
        self._in_play = "opponents" if arguments.get("pool") is None else "pool"
        self._drawn_keys = [key for key in ("edition", "players") if isinstance(getattr(self, key), tuple)]
        self._arena = arena

    @property
    def reward(self) -> str:
        """Which reward new games pay."""
        return self._arena.reward

    @reward.setter
    def reward(self, reward: str) -> None:
        self._arena.reward = reward

    @property
    def opponents(self) -> Any:
        """Those of new games, or None while there is a `pool`. They come back as a tuple, so set a new list."""
        return self._rivals["opponents"] if self._in_play == "opponents" else None

    @opponents.setter
    def opponents(self, opponents: Any) -> None:
        self._set_rivals("opponents", opponents)

    @property
    def pool(self) -> Any:
        """What the opponents of new games are drawn from, or None. It is a tuple too."""
        return self._rivals["pool"] if self._in_play == "pool" else None

    @pool.setter
    def pool(self, pool: Any) -> None:
        self._set_rivals("pool", pool)

    def _set_rivals(self, name: str, given: Any) -> None:
        """Seat `opponents` or a `pool`. None brings back the other, so setting what was read undoes a change."""
        if given is None and (self._self_play or name != self._in_play):
            return
        if self._self_play:
            raise InputError(f"with self_play every seat is the caller's, so there is no {name} to set")
        if given is None:
            self._rivals[name] = None
            name = "pool" if self._rivals["pool"] is not None else "opponents"
            given = self._rivals[name]
        self._arena.set_rivals(_for_each_rival(_candidates(**{name: given}), self._arena.sampler))
        self._rivals[name] = _as_tuple(given, name)
        self._in_play = name

    def __setattr__(self, name: str, value: Any) -> None:
        if name in FIXED and "_arena" in vars(self):
            raise InputError(
                f"an environment's {name} cannot change, so make another; opponents, pool and reward can"
            )
        super().__setattr__(name, value)


def draw_keys(rng: np.random.Generator, count: int) -> np.ndarray:
    """Return a key for each slot's series of deals. The first does not depend on the count."""
    return rng.integers(2**63, size=count)


def checked_options(options: Mapping[str, Any] | None, *more: str) -> dict[str, Any]:
    """Return the arguments of `Arena.deal` among the options of `reset`."""
    if not isinstance(options, Mapping | None):
        raise InputError(f"options must be a dict, such as {{'position': ...}}, not {options!r:.80}")
    for key in options or ():
        if key not in (known := (*RESET_OPTIONS, *more)):
            raise InputError(
                f"unknown option {key!r}{suggestion(key, known)}; reset takes {', '.join(known)}"
            )
    return {key: value for key, value in (options or {}).items() if key in RESET_OPTIONS}


def checked_render_mode(mode: str | None) -> str | None:
    if mode is not None and mode not in RENDER_MODES:
        raise InputError(f"unknown render_mode {mode!r}; use one of {', '.join(RENDER_MODES)}")
    return mode


def render(game: Game, mode: str | None) -> Any:
    """Return the whole game, hidden cards included, as text or as a picture."""
    if mode == "rgb_array":
        from ttr_sim.render import rgb_array

        return rgb_array(game)
    if mode == "human":
        print(game)
    return str(game) if mode == "ansi" else None


def add_blank_outcome(info: dict[str, Any], shape: int | tuple[int, int]) -> None:
    """Add the keys that tell how a game ended, as they are until it has: the scores would give secrets away."""
    info["scores"] = np.zeros(shape, INT64)
    info["tickets_done"] = np.zeros(shape, INT64)
    info["winners"] = np.zeros(shape, BOOL)


def write_outcome(info: dict[str, Any], slots: np.ndarray, ended: Any, into: Any = ...) -> None:
    """Fill in those keys for the slots that have ended: `into` some rows of a batched `info`, or all of one."""
    score, players = slots["score"], info["scores"].shape[-1]
    info["scores"][into] = score["scores"][ended, :players]
    info["tickets_done"][into] = score["tickets_done"][ended, :players]
    info["winners"][into] = score["win"][ended, :players] > 0
