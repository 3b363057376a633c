"""What the environments share: their arguments, spaces, seeds, rendering and care over illegal actions."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from ttr_sim._core.layout import OVER
from ttr_sim._editions import BoardSource, Edition, checked_players
from ttr_sim._editions import edition as find_edition
from ttr_sim._game import Game, refusal_of
from ttr_sim._observations import highest_values
from ttr_sim._support.errors import IllegalActionError, InputError, RuleError, suggestion
from ttr_sim.env._arena import Arena

RENDER_MODES = ("ansi", "human", "rgb_array")
RENDER_FPS = 2
FIXED = frozenset(
    [
        "edition",
        "board",
        "rules",
        "players",
        "self_play",
        "seat",
        "skip_forced",
        "extended",
        "strict",
        "threads",
        "copy",
        "max_episode_steps",
    ]
)
ADJUSTABLE = ("opponents", "pool", "reward")
OPTIONS = ("position", "seat")


def make_arena(
    count: int,
    edition: str | Edition = "usa",
    *,
    board: BoardSource | None = None,
    rules: Mapping[str, Any] | None = None,
    players: int | None = None,
    opponents: Any = None,
    pool: Any = None,
    self_play: bool = False,
    seat: int | None = None,
    reward: str = "win",
    skip_forced: bool = False,
    extended: bool = False,
    **unknown: Any,
) -> Arena:
    """An arena for the arguments that docs/environments.md describes."""
    for name in unknown:
        known = [*(make_arena.__kwdefaults__ or ()), "edition", "strict", "render_mode"]
        raise InputError(
            f"unknown argument {name!r}{suggestion(name, known)}; the arguments are {', '.join(known)}, "
            "and house rules go in rules={...}"
        )
    if not isinstance(rules, Mapping | None):
        raise RuleError(f"rules must be a dict, such as {{'trains': 30}}, not {rules!r}")
    edition = find_edition(edition, board, **(rules or {}))
    if (opponents is not None) + (pool is not None) + bool(self_play) > 1:
        raise InputError("give just one of opponents, pool and self_play")
    if self_play and seat is not None:
        raise InputError("with self_play every seat is the caller's, so leave out seat")
    places = [[None]] if self_play else _places(opponents, pool)
    if players is None:
        players = len(places) + 1 if len(places) > 1 else edition.rules["min_players"]
    rivals = _for_each_rival(places, checked_players(edition, players))
    return Arena(edition, count, rivals, seat, reward, skip_forced, extended)


def _places(opponents: Any = None, pool: Any = None) -> list[list[Any]]:
    if pool is not None:
        return [_listed(pool, "pool")]
    return [[each] for each in _listed("random" if opponents is None else opponents, "opponents")]


def _for_each_rival(places: list[list[Any]], players: int) -> list[list[Any]]:
    if len(places) not in (1, players - 1):
        raise InputError(
            f"{players} players take one opponent for every other seat, or just one, not {len(places)}; "
            "to draw among several for each game, give them as pool"
        )
    return places * ((players - 1) // len(places))


class Adjustable:
    """Lets `opponents`, `pool` and `reward` be set, from each game's successor on, and refuses the other arguments."""

    _arena: Arena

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
        self._arena.set_rivals(_for_each_rival(_places(**{name: given}), self._arena.players))
        self._rivals[name] = _frozen(given, name)
        self._in_play = name

    def _keep(self, arguments: Mapping[str, Any]) -> None:
        """Note who the opponents are. Call it last in `__init__`: from then on the other arguments are fixed."""
        self._self_play = bool(arguments.get("self_play"))
        self._rivals = {name: _frozen(arguments.get(name), name) for name in ("opponents", "pool")}
        self._in_play = "opponents" if arguments.get("pool") is None else "pool"

    def __setattr__(self, name: str, value: Any) -> None:
        if name in FIXED and "_in_play" in vars(self):
            raise InputError(
                f"an environment's {name} cannot change, so make another; opponents, pool and reward can"
            )
        super().__setattr__(name, value)


def _frozen(given: Any, name: str) -> tuple[Any, ...] | None:
    return None if given is None else tuple(_listed(given, name))


def _listed(given: Any, name: str) -> list[Any]:
    agents = list(given) if isinstance(given, Sequence) and not isinstance(given, str) else [given]
    if not agents or any(agent is None for agent in agents):
        raise InputError(f"{name} must list agents or specs, such as ['planner'], not {given!r}")
    return agents


def observation_space(arena: Arena) -> spaces.Box:
    return spaces.Box(0, highest_values(arena.layout), dtype=np.float32)


def draw_keys(rng: np.random.Generator, count: int) -> np.ndarray:
    """A key for each slot's series of deals. The first does not depend on the count."""
    return rng.integers(2**63, size=count)


def checked_options(options: Mapping[str, Any] | None, *more: str) -> dict[str, Any]:
    """The arguments of `Arena.deal` among the options of `reset`."""
    if not isinstance(options, Mapping | None):
        raise InputError(f"options must be a dict, such as {{'position': ...}}, not {options!r:.80}")
    for key in options or ():
        if key not in (known := (*OPTIONS, *more)):
            raise InputError(
                f"unknown option {key!r}{suggestion(key, known)}; reset takes {', '.join(known)}"
            )
    return {key: value for key, value in (options or {}).items() if key in OPTIONS}


def checked_render_mode(mode: str | None) -> str | None:
    if mode is not None and mode not in RENDER_MODES:
        raise InputError(f"unknown render_mode {mode!r}; use one of {', '.join(RENDER_MODES)}")
    return mode


def render(game: Game, mode: str | None) -> Any:
    """The whole game, hidden cards included, as text or as a picture."""
    if mode == "rgb_array":
        from ttr_sim.render import rgb_array

        return rgb_array(game)
    if mode == "human":
        print(game)
    return str(game) if mode == "ansi" else None


def outcome_of(slots: np.ndarray, players: int, ended: Any) -> dict[str, np.ndarray]:
    """The `info` of the games that have ended: arrays (slots, seats), with zeros in the other slots."""
    score = slots["score"]
    outcome = {}
    for name in ("scores", "tickets_done"):
        outcome[name] = np.zeros((len(slots), players), np.int64)
        outcome[name][ended] = score[name][ended, :players]
    outcome["winners"] = np.zeros((len(slots), players), bool)
    outcome["winners"][ended] = score["win"][ended, :players] > 0
    return outcome


def require_legal(arena: Arena, actions: np.ndarray) -> None:
    """Raise for the first action that would forfeit its game."""
    known = (actions >= 0) & (actions < arena.edition.action_count)
    legal = known & arena.legal()[np.arange(arena.count), actions * known]
    for index in np.flatnonzero(~legal & ~arena.finished & (arena.states["phase"] != OVER)):
        where = f"environment {index}: " if arena.count > 1 else ""
        if not known[index]:
            raise IllegalActionError(f"{where}there is no action {actions[index]}")
        raise refusal_of(arena.states[index], arena.edition, int(actions[index])).error(where)
