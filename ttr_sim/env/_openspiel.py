"""The game for OpenSpiel. Its first chance nodes choose a seed, which decides every shuffle and which nobody sees."""

import hashlib
import json
import zlib
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np
import pyspiel

from ttr_sim._editions import Edition, checked_players, edition_from_dict, edition_to_dict
from ttr_sim._editions import edition as find_edition
from ttr_sim._game import Game
from ttr_sim._observations import observation_layout
from ttr_sim._support.constants import MAX_LENGTH, MAX_SEATS
from ttr_sim._support.errors import InputError

NAME = "python_ticket_to_ride"
SEED_BYTES, BYTE_VALUES = 4, 256
LONGEST_TURN = 2 + MAX_LENGTH * 9  # decisions: a claim, its payment, and the dearest trade for each space
_CUSTOM = "x"  # starts the text of an edition that has no name; a game's parameters allow few characters

_KINDS = pyspiel.GameType
GAME_TYPE = pyspiel.GameType(
    short_name=NAME,
    long_name="Ticket to Ride (ttr-sim)",
    dynamics=_KINDS.Dynamics.SEQUENTIAL,
    chance_mode=_KINDS.ChanceMode.EXPLICIT_STOCHASTIC,
    information=_KINDS.Information.IMPERFECT_INFORMATION,
    utility=_KINDS.Utility.ZERO_SUM,
    reward_model=_KINDS.RewardModel.TERMINAL,
    max_num_players=MAX_SEATS,
    min_num_players=2,
    provides_information_state_string=True,
    provides_information_state_tensor=False,
    provides_observation_string=True,
    provides_observation_tensor=True,
    parameter_specification={"edition": "usa", "players": 2},
)


def load_game(edition: str | Edition, players: int) -> Any:
    edition = find_edition(edition)
    stored = edition_to_dict(edition)
    text = edition.name if len(stored) == 1 else _CUSTOM + zlib.compress(json.dumps(stored).encode()).hex()
    return pyspiel.load_game(NAME, {"edition": text, "players": checked_players(edition, players)})


def _no_information_state_tensor(*_: Any, **__: Any) -> NoReturn:
    """Refuse to give an information state tensor.

    OpenSpiel's default is an empty tensor, on which an algorithm would build a network with no inputs.
    """
    raise NotImplementedError(
        "Ticket to Ride has no information state tensor, which would have to hold a seat's whole history; "
        "use observation_tensor, as rl_environment does, or information_state_string"
    )


class SpielGame(pyspiel.Game):
    """An edition and a player count, as an OpenSpiel game."""

    information_state_tensor_shape = information_state_tensor_size = _no_information_state_tensor

    def __init__(self, params: dict[str, Any] | None = None) -> None:
        params = GAME_TYPE.parameter_specification | (params or {})
        text = params["edition"]
        is_custom = text.startswith(_CUSTOM)
        self.edition = edition_from_dict(
            json.loads(zlib.decompress(bytes.fromhex(text[1:]))) if is_custom else {"edition": text}
        )
        players = checked_players(self.edition, params["players"])
        info = pyspiel.GameInfo(
            num_distinct_actions=self.edition.action_count,
            max_chance_outcomes=BYTE_VALUES,
            num_players=players,
            min_utility=-1.0,
            max_utility=1.0,
            utility_sum=0.0,
            max_game_length=players + LONGEST_TURN * self.edition.rules["turn_limit"],
        )
        super().__init__(GAME_TYPE, info, params)

    def __reduce__(self) -> tuple[Any, ...]:
        return load_game, (self.edition, self.num_players())  # OpenSpiel's own way loses Python attributes

    def new_initial_state(self) -> "SpielState":
        return SpielState(self)

    def max_chance_nodes_in_history(self) -> int:
        return SEED_BYTES

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> "SpielObserver":
        private = pyspiel.PrivateInfoType.SINGLE_PLAYER
        if params or (
            iig_obs_type and (not iig_obs_type.public_info or iig_obs_type.private_info != private)
        ):
            raise InputError(
                "the only observation is one player's, public and private together, with no parameters"
            )
        return SpielObserver(self, bool(iig_obs_type and iig_obs_type.perfect_recall))


class SpielState(pyspiel.State):
    """A game in progress, as an OpenSpiel state.

    Attributes:
        game: The `ttr_sim.Game`, once it has been dealt.
    """

    information_state_tensor = _no_information_state_tensor

    def __init__(self, game: SpielGame) -> None:
        super().__init__(game)
        self.game: Any = None
        self.seed = b""
        self.history_hashes = [b""] * game.num_players()  # for each seat, a hash of all that it has seen

    def current_player(self) -> int:
        if self.game is None:
            return pyspiel.PlayerId.CHANCE
        return pyspiel.PlayerId.TERMINAL if self.game.over else self.game.seat

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return [(byte, 1 / BYTE_VALUES) for byte in range(BYTE_VALUES)]

    def _legal_actions(self, player: int) -> list[int]:
        return self.game.legal_actions()

    def _apply_action(self, action: int) -> None:
        if self.game is not None:
            self.game.step(action)
        else:
            self.seed += bytes([action])
            if len(self.seed) < SEED_BYTES:
                return
            self.game = Game(self.get_game().edition, self.num_players(), int.from_bytes(self.seed))
        self.history_hashes = [
            self._extended_hash(seat, digest) for seat, digest in enumerate(self.history_hashes)
        ]

    def _extended_hash(self, seat: int, digest: bytes) -> bytes:
        return hashlib.blake2b(digest + self.game.view(seat).key(), digest_size=16).digest()

    def _action_to_string(self, player: int, action: int) -> str:
        return (
            f"seed byte {action}"
            if player == pyspiel.PlayerId.CHANCE
            else self.get_game().edition.describe(action)
        )

    def is_terminal(self) -> bool:
        return self.game is not None and self.game.over

    def returns(self) -> list[float]:
        """Return the environments' reward "win": 1 for a sole winner, and a sum of 0."""
        players = self.num_players()
        if not self.is_terminal():
            return [0.0] * players
        winners = self.game.result().winners
        return [((seat in winners) / len(winners) * players - 1) / (players - 1) for seat in range(players)]

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> "SpielState":
        """Return a state that the player cannot tell from this one. It has no history."""
        state = SpielState(self.get_game())
        if self.game is not None:
            state.game = self.game.view(player).sample(int(sampler() * 2**53))
            state.history_hashes = [
                digest if seat == player else state._extended_hash(seat, b"")
                for seat, digest in enumerate(self.history_hashes)
            ]
        return state

    def __str__(self) -> str:
        return f"shuffling: {self.seed.hex()}" if self.game is None else str(self.game)


class SpielObserver:
    """Writes a seat's observation, or with perfect recall its information state, which is only a string."""

    def __init__(self, game: SpielGame, perfect_recall: bool) -> None:
        self._perfect_recall = perfect_recall
        layout = observation_layout(game.edition, game.num_players())
        self.tensor = None if perfect_recall else np.zeros(layout.size, np.float32)
        self.dict = {} if perfect_recall else {"observation": self.tensor}

    def set_from(self, state: SpielState, player: int) -> None:
        if self.tensor is not None:
            self.tensor[:] = 0 if state.game is None else state.game.view(player).observation()

    def string_from(self, state: SpielState, player: int) -> str:
        if self._perfect_recall:
            return f"seat {player}: {state.history_hashes[player].hex()}"
        return "shuffling" if state.game is None else str(state.game.view(player))


pyspiel.register_game(GAME_TYPE, SpielGame)
