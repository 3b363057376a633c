"""The one compiled call behind every environment: it moves, lets the bots reply, rewards and observes."""

from typing import Annotated, Any, TypeAlias

import numpy as np

from ttr_sim._constants import MAX_SEATS
from ttr_sim._core.calls import deal_seed
from ttr_sim._core.chance import derive, scale
from ttr_sim._core.deal import deal
from ttr_sim._core.jit import FlagRows, Flags, Ints, array_of, entry, inline, kernel, record_of
from ttr_sim._core.layout import (
    ACTIONS,
    BY_TURN_LIMIT,
    NONE,
    OVER,
    SCORE,
    Actions,
    Rules,
    RulesArray,
    Score,
    State,
    States,
    layout,
)
from ttr_sim._core.legal import is_listed, list_legal
from ttr_sim._core.machine import copy_record, count_bits, local
from ttr_sim._core.scoring import score_game
from ttr_sim._core.step import step
from ttr_sim._observations.features import OFFSETS, FloatRows, Floats
from ttr_sim._observations.observe import observe, refresh
from ttr_sim._observations.sheet import Memos, forget
from ttr_sim.agents._play import play_on, take_seats
from ttr_sim.agents._seat import Seats
from ttr_sim.env._prefetch import prefetch_array, prefetch_game, prefetch_start

REWARDS = ("win", "score", "margin", "step_score")
WIN, FINAL_SCORE, MARGIN, STEP_SCORE = range(len(REWARDS))

# What a call is to do in a slot. START begins from the game that is already there; SHOW only observes.
REST, MOVE, DEAL, START, RESUME, SHOW = range(6)
# What a slot waits for: the caller's action, a bot written in Python, or a new game.
READY, WAITING, FINISHED = range(3)

BLOCK = 16  # games that go through each stage together, so that its code stays in the processor's cache
LEARNER_STREAM, FIRST_PICK_STREAM = 4, 8  # children of a deal's seed that neither the deal nor a bot uses

SETUP = layout(
    *[(name, "i8") for name in ("players", "reward", "skip_forced")],
    ("first_pick", "i8", MAX_SEATS),  # by places after the learner: the entrants that may sit there
    ("pick_count", "i8", MAX_SEATS),
    ("offsets", OFFSETS),
)
SLOT = layout(
    *[(name, "i8") for name in ("key", "deals", "seat")],  # `seat` is the one that the observation is for
    ("reward", "f8"),  # of the seat that acted
    *[(name, "i1") for name in ("order", "status", "learner", "callers")],  # `callers` has a bit for each
    ("next_learner", "i1"),  # NONE draws it at random
    *[(name, "?") for name in ("illegal", "begun")],  # `begun`: the caller has acted in this game
    ("fresh", "?"),  # the bots written in Python are yet to be reset for this game
    *[(name, "?") for name in ("terminated", "truncated")],
    ("rewards", "f8", MAX_SEATS),
    ("entrants", "i2", MAX_SEATS),
    ("paid", "i4", MAX_SEATS),  # the sum of the step_score rewards
    ("score", SCORE),
)
Setup: TypeAlias = Annotated[Any, record_of(SETUP)]
SetupArray: TypeAlias = Annotated[Any, array_of(SETUP)]
Slot: TypeAlias = Annotated[Any, record_of(SLOT)]
Slots: TypeAlias = Annotated[Any, array_of(SLOT)]
Sheets: TypeAlias = Annotated[Any, array_of(np.int16, 2)]


@kernel
def start_game(
    game: State, rules: Rules, setup: Setup, slot: Slot, entrants: Seats, by_caller: Ints, seats: Seats
) -> None:
    """Deal the slot's next game, unless one has been put there, and draw who sits where."""
    seed = deal_seed(slot.key, slot.deals)
    slot.deals += 1
    if slot.order == DEAL:
        deal(game, rules, setup.players, seed)
    drawn = scale(derive(seed, LEARNER_STREAM), game.players)
    slot.learner = drawn if slot.next_learner == NONE else slot.next_learner
    slot.callers, slot.fresh, slot.begun = 0, True, False
    for after in range(game.players):
        seat = (slot.learner + after) % game.players
        pick = setup.first_pick[after] + scale(
            derive(seed, FIRST_PICK_STREAM + after), setup.pick_count[after]
        )
        copy_record(seats[seat], entrants[pick])
        slot.entrants[seat], slot.paid[seat] = pick, 0
        slot.callers |= by_caller[pick] << seat
    take_seats(game, seats, seed)


@inline
def move(game: State, rules: Rules, slot: Slot, action: int, legal: Actions) -> None:
    """Play the caller's action, or the lowest legal one in place of an illegal one."""
    slot.begun = True
    if game.phase != OVER:  # the bots may have ended it before the caller's first decision
        list_legal(game, rules, legal)
        slot.illegal = not is_listed(legal, action)
        step(game, rules, legal.items[0] if slot.illegal else action)


@inline
def advance(game: State, rules: Rules, setup: Setup, slot: Slot, seats: Seats, legal: Actions) -> int:
    """Play on to the caller's next decision, list its actions, and return the slot's status."""
    while True:
        play_on(game, rules, seats)
        list_legal(game, rules, legal)
        if game.phase == OVER:
            return FINISHED
        if not slot.callers >> game.seat & 1:
            return WAITING
        if legal.count > 1 or not setup.skip_forced:
            return READY
        step(game, rules, legal.items[0])


@inline
def final_reward(score: Score, players: int, seat: int, kind: int) -> float:
    if kind == WIN:
        share = (score.winners >> seat & 1) / count_bits(score.winners)
        return (share * players - 1) / (players - 1)
    best_rival = score.scores[1 if seat == 0 else 0]
    for rival in range(players):
        if rival != seat:
            best_rival = max(best_rival, score.scores[rival])
    return score.scores[seat] - (best_rival if kind == MARGIN else 0)


@kernel
def pay_rewards(game: State, rules: Rules, setup: Setup, slot: Slot) -> None:
    score_game(game, rules, slot.score)
    for seat in range(game.players):
        if setup.reward == STEP_SCORE:
            slot.rewards[seat] = slot.score.scores[seat] - slot.paid[seat]
            slot.paid[seat] = slot.score.scores[seat]
        else:
            slot.rewards[seat] = final_reward(slot.score, game.players, seat, setup.reward)


@inline
def clear_news(slot: Slot) -> None:
    slot.illegal = slot.terminated = slot.truncated = False
    slot.reward = 0.0
    for seat in range(MAX_SEATS):
        slot.rewards[seat] = 0.0


@inline
def settle(game: State, rules: Rules, setup: Setup, slot: Slot, status: int) -> None:
    """Record where play has stopped, and pay the rewards that are due."""
    slot.status, slot.order = status, RESUME if status == WAITING else SHOW
    if status == WAITING:
        return
    if not slot.begun:
        slot.status = READY  # an episode takes at least one step
    elif status == FINISHED or setup.reward == STEP_SCORE:
        pay_rewards(game, rules, setup, slot)
        slot.reward, slot.truncated = slot.rewards[slot.seat], game.ended_by == BY_TURN_LIMIT
        slot.terminated = status == FINISHED and not slot.truncated
    slot.seat = game.seat if slot.callers >> game.seat & 1 else slot.learner


@inline
def mark_mask(rules: Rules, legal: Actions, mask: Flags) -> None:
    for action in range(len(mask)):
        mask[action] = False
    for place in range(legal.count):
        mask[legal.items[place]] = True
    if legal.count == 0:  # a sampler that finds no True fails, or picks at random
        mask[rules.pass_action] = True


@inline
def play(game: State, rules: Rules, setup: Setup, slot: Slot, seats: Seats, action: int, mask: Flags) -> None:
    legal = local(ACTIONS)
    if slot.order != RESUME:
        clear_news(slot)
    if slot.order == MOVE:
        move(game, rules, slot, action, legal)
    settle(game, rules, setup, slot, advance(game, rules, setup, slot, seats, legal))
    if slot.status != WAITING:
        mark_mask(rules, legal, mask)


@entry
def run_slots(
    games: States,
    tables: RulesArray,
    setups: SetupArray,
    slots: Slots,
    entrants: Seats,
    by_caller: Ints,
    seats: Seats,
    memos: Memos,
    sheets: Sheets,
    scales: Floats,
    actions: Ints,
    observations: FloatRows,
    masks: FlagRows,
) -> int:
    """Carry out each slot's order, and return how many now wait for a bot written in Python.

    Such a slot is left with the order RESUME. MOVE in a finished slot deals its next game. `seats`, `memos`
    and `sheets` have a row for each slot and seat.
    """
    rules, setup, waiting = tables[0], setups[0], 0
    players, at = setup.players, setup.offsets
    for start in range(0, len(games), BLOCK):
        block = range(start, min(start + BLOCK, len(games)))
        for index in block:
            game, slot, first = games[index], slots[index], index * players
            if slot.order == MOVE and slot.status == FINISHED:
                slot.order = DEAL
            if slot.order == MOVE and index + 2 < len(games):
                prefetch_array(slots[index + 2 : index + 3])
                prefetch_game(games[index + 1])
                prefetch_array(masks[index + 1])
                prefetch_start(memos[first + slot.seat])
                prefetch_array(sheets[first + slot.seat])
            if slot.order in (DEAL, START):
                start_game(game, rules, setup, slot, entrants, by_caller, seats[first : first + players])
                for seat in range(players):
                    forget(memos[first + seat])
            if slot.order not in (REST, SHOW):
                play(game, rules, setup, slot, seats[first : first + players], actions[index], masks[index])
                waiting += slot.status == WAITING
        for index in block:
            seat, row = slots[index].seat, index * players + slots[index].seat
            if slots[index].order == SHOW:
                prefetch_array(observations[index])
                refresh(games[index], rules, seat, memos[row], at, sheets[row])
        for index in block:
            seat, row = slots[index].seat, index * players + slots[index].seat
            if slots[index].order == SHOW:
                observe(games[index], rules, seat, memos[row], at, sheets[row], scales, observations[index])
                slots[index].order = REST
    return waiting
