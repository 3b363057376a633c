"""The `policy` bot, which plays a trained network without PyTorch."""

import math
import os
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ttr_sim._core.kernels import list_legal, margin_of, nth_action, score_game
from ttr_sim._core.layout import ACTIONS, OVER, SCORE, Actions, Rules, RulesArray, State, States
from ttr_sim._editions import Edition, tables_of
from ttr_sim._game import Game, Games, View, Views
from ttr_sim._jit import FloatRows, Floats, callback, entry, kernel, local
from ttr_sim._jit.bits import bit_of, members, word_of
from ttr_sim._support.errors import AgentError, shown
from ttr_sim._support.extras import require
from ttr_sim.agents._checkpoints import ONE_BOARD, read_checkpoint
from ttr_sim.agents._compiled import CompiledAgent, new_seat
from ttr_sim.agents._evaluators import states_to_evaluate
from ttr_sim.agents._first_policy.player import FirstPlayer
from ttr_sim.agents._network.evaluation import (
    CHANCES,
    best_option,
    chosen_action,
    evaluate_position,
    evaluate_with,
    find_chances,
)
from ttr_sim.agents._network.inputs import OPTION
from ttr_sim.agents._network.layers import rate_option
from ttr_sim.agents._network.options import describe_option
from ttr_sim.agents._network.records import EVALUATION, SCRATCH, Evaluation, Scratch
from ttr_sim.agents._network.weights import Weights, layer_shapes
from ttr_sim.agents._registry import BUILT_IN
from ttr_sim.agents._seat import POLICY, Seat, Seats, forget_game, random_word

LATEST, EARLIER = BUILT_IN["policy"].version, 2  # the versions that are shipped
SHIPPED_WEIGHTS = (
    Path(__file__).with_name("_network") / f"version_{LATEST}.npz"
)  # see experiments/learning/train_policy.py
SHORTLISTS_LEAD = 3.0  # in logits, of the best action on the shortlist over any that is off it
GAMES_A_CALL = 2000
_loaded: dict[int, Weights] = {}


@callback
def policy_move(game: State, rules: Rules, seat: Seat) -> int:
    legal, evaluation = local(ACTIONS), local(EVALUATION)
    word = random_word(seat) if seat.policy.temperature else 0
    list_legal(game, rules, legal)
    if legal.count == 1:
        return nth_action(legal, 0)
    evaluate_position(game, rules, seat.planner, seat.policy, legal, evaluation)
    return chosen_action(evaluation, seat.policy.temperature, word)


@kernel
def rate_the_rest(
    game: State,
    rules: Rules,
    seat: Seat,
    legal: Actions,
    scratch: Scratch,
    evaluation: Evaluation,
    probabilities: Floats,
) -> None:
    """Give the legal actions that are off the shortlist their probabilities too, so that a search can reach them."""
    option, best = local(OPTION), best_option(evaluation)
    highest, total = probabilities[evaluation.actions[best]], 1.0
    for place in range(evaluation.count):
        legal.words[word_of(evaluation.actions[place])] &= ~bit_of(evaluation.actions[place])
    for word in range(rules.action_words):
        for action in members(legal.words[word], word):
            describe_option(game, rules, seat.planner, seat.policy, scratch, action, option)
            gap = evaluation.logits[best] - rate_option(seat.policy, evaluation, option)
            probabilities[action] = highest * math.exp(-max(gap, SHORTLISTS_LEAD))
            total += probabilities[action]
    for action in range(len(probabilities)):
        probabilities[action] *= np.float32(1 / total)


@entry
def evaluate_games(
    games: States, rules: RulesArray, seats: Seats, probabilities: FloatRows, margins: Floats
) -> None:
    seat, scratch = seats[0], local(SCRATCH)
    legal, evaluation, chances, score = (
        local(ACTIONS),
        local(EVALUATION),
        local(CHANCES).of_option,
        local(SCORE),
    )
    for index in range(len(games)):
        game = games[index]
        if game.phase == OVER:
            score_game(game, rules[0], score)
            margins[index] = margin_of(score, game.players, game.seat)
            continue
        forget_game(seat)
        list_legal(game, rules[0], legal)
        evaluate_with(game, rules[0], seat.planner, seat.policy, legal, scratch, evaluation)
        find_chances(evaluation, 1.0, chances)
        margins[index] = evaluation.margin
        for place in range(evaluation.count):
            probabilities[index, evaluation.actions[place]] = chances[place]
        if seat.policy.contests and legal.count > evaluation.count:
            rate_the_rest(game, rules[0], seat, legal, scratch, evaluation, probabilities[index])


def shipped_network(version: int = LATEST) -> Weights:
    """Load some shipped weights. Seats hold only their address, so threads must all get the copy that is kept."""
    if version not in _loaded:
        checkpoint = read_checkpoint(SHIPPED_WEIGHTS.with_stem(f"version_{version}"))
        _loaded.setdefault(version, Weights(checkpoint.layers(layer_shapes)))
    return _loaded[version]


def network_seat(weights: Weights, edition: Edition, temperature: float = 0.0) -> np.ndarray:
    """Return an array of one `SEAT` record, which serves for as long as the weights live."""
    seats = new_seat(POLICY, edition)
    weights.seat_at(seats["policy"])
    seats["policy"]["temperature"] = temperature
    return seats


def _checked_version(version: object, path: object) -> int:
    if path is not None:
        raise AgentError("give policy either a path or the version of a shipped network, not both")
    if version not in (EARLIER, LATEST):
        raise AgentError(
            f"the shipped networks have the versions {EARLIER} and {LATEST}, not {shown(version)}"
        )
    return LATEST if version == LATEST else EARLIER


class Policy(CompiledAgent):
    """One network for every edition, board and player count.

    Args:
        path: A checkpoint of `python -m ttr_sim.train`. Without one it plays the shipped weights.
        temperature: At 0 it takes the action that it rates highest, and at 1 it samples as in training.
        version: Which shipped network it plays. A version never changes, so cite one. Without it, the latest.
    """

    _bot = POLICY
    _version: int | None = None

    def __init__(
        self, path: str | os.PathLike[str] | None = None, temperature: float = 0.0, version: int | None = None
    ) -> None:
        if version is not None:
            self._version = _checked_version(version, path)
        if not isinstance(temperature, int | float) or not 0 <= temperature < math.inf:
            raise AgentError(f"temperature must be a number from 0 up, not {temperature!r}")
        self._temperature = temperature
        self._draws_at_random = temperature > 0
        self._path = None if path is None else Path(path).expanduser()
        self._weights: Weights | None = None
        checkpoint = None if path is None else read_checkpoint(path)
        if checkpoint and checkpoint.header["version"] == ONE_BOARD:
            self._stand_in = FirstPlayer(checkpoint, temperature)
        elif checkpoint:
            self._weights = Weights(checkpoint.layers(layer_shapes))

    def _network(self) -> Weights:
        if self._stand_in:
            raise AgentError(
                f"{self._path} is a checkpoint of version 1, which can only play; "
                "train a new one to evaluate or search with"
            )
        weights = self._weights or shipped_network(self._version or LATEST)
        if "module" in vars(self):
            weights.update(self.module.arrays())
        return weights

    @cached_property
    def module(self) -> Any:
        """The network in PyTorch, which takes a graph of tensors. The agent plays whatever weights that has."""
        require("torch", "train", "a network's module")
        from ttr_sim._training.networks.built_in import module_of

        self._weights = Weights(self._network().arrays)  # of its own, since they may now change
        return module_of(self._weights.arrays)

    def _seat(self, edition: Edition) -> np.ndarray:
        return network_seat(self._network(), edition, self._temperature)

    def evaluate(self, games: Games | Views | Game | View) -> tuple[np.ndarray, np.ndarray]:
        """Return, for each game, the probability of each action and the expected final margin over the best rival.

        Both are for the seat to move, from its view alone, and are shaped (games, actions) and (games,). The
        margin is what it expects if everyone plays on as well as it does.
        A finished game has no probabilities, and its true margin.
        """
        weights = self._network()
        states, edition = states_to_evaluate(games), games.edition
        probabilities = np.zeros((len(states), edition.action_count), np.float32)
        margins = np.zeros(len(states), np.float32)
        for start in range(0, len(states), GAMES_A_CALL):
            part = slice(start, start + GAMES_A_CALL)
            evaluate_games(
                states[part],
                tables_of(edition),
                network_seat(weights, edition),
                probabilities[part],
                margins[part],
            )
        return probabilities, margins

    def __repr__(self) -> str:
        if self._version:
            return f"policy:version={self._version}"
        return "policy" if self._path is None else f"policy:path={self._path}"


def is_first_policy(agent: object) -> bool:
    """Tell whether it plays a checkpoint of version 1."""
    return isinstance(agent, Policy) and agent._stand_in is not None


def version_of_policy(policy: Policy) -> int:
    """Tell which version's moves a policy makes. A checkpoint moves as it did in the release that wrote it."""
    return 1 if policy._stand_in else LATEST if policy._network().contests else EARLIER


def require_fit(agent: Any, edition: Edition) -> None:
    """Refuse now a policy that could not play an edition."""
    if is_first_policy(agent):
        agent._stand_in.prepare(edition)
