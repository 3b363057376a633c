"""The one compiled call behind every environment: it moves, lets the bots reply, and rewards."""

from typing import Annotated, Any, TypeAlias

from ttr_sim._core.kernels import (
    deal,
    deal_seed,
    derive,
    is_legal,
    list_legal,
    margin_of,
    nth_action,
    scale,
    score_game,
    share_win,
    step,
)
from ttr_sim._core.layout import (
    ACTIONS,
    BY_TURN_LIMIT,
    HOT_LINES,
    NONE,
    OVER,
    SCORE,
    Actions,
    Rules,
    RulesArray,
    State,
    States,
)
from ttr_sim._jit import (
    FlagRows,
    Flags,
    Ints,
    array_of,
    clear_record,
    copy_record,
    entry,
    inline,
    kernel,
    layout,
    local,
    prefetch,
    record_of,
)
from ttr_sim._jit.bits import members
from ttr_sim._observations import Memos, forget
from ttr_sim._runner import SeatRows, play_on, take_seats
from ttr_sim._support.constants import MAX_SEATS
from ttr_sim.agents._internal import BY_CALLER, Seats

REWARDS = ("win", "score", "margin", "step_score")
WIN, FINAL_SCORE, MARGIN, STEP_SCORE = range(len(REWARDS))

# What a call is to do in a slot. START begins from the game that is already there.
REST, MOVE, DEAL, START, RESUME = range(5)
# What a slot waits for: the caller's action, a bot written in Python, or a new game.
READY, WAITING, FINISHED = range(3)

LEARNER_STREAM, FIRST_PICK_STREAM = 4, 8  # children of a deal's seed that neither the deal nor a bot uses

SETUP = layout(
    *[(name, "i8") for name in ("players", "reward", "skip_forced", "most_steps")],
    ("first_pick", "i8", MAX_SEATS),  # by places after the learner: the entrants that may sit there
    ("pick_count", "i8", MAX_SEATS),
)
SLOT = layout(
    *[(name, "i8") for name in ("key", "deals", "seat")],  # `seat` is the one that the observation is for
    ("reward", "f8"),  # of the seat that acted
    *[(name, "i1") for name in ("order", "status", "learner", "reward_kind")],
    ("next_learner", "i1"),  # NONE draws it at random
    ("steps", "i4"),  # that the caller has taken in this game
    ("illegal", "?"),
    ("fresh", "?"),  # the bots written in Python are yet to be reset for this game
    *[(name, "?") for name in ("terminated", "truncated")],
    ("rewards", "f8", MAX_SEATS),
    ("entrants", "i2", MAX_SEATS),
    ("paid", "i4", MAX_SEATS),  # the sum of the step_score rewards
    *[(name, "i4") for name in ("forfeit_score", "forfeit_margin")],  # the rewards for an illegal action
    ("score", SCORE),
)
Setup: TypeAlias = Annotated[Any, record_of(SETUP)]
SetupArray: TypeAlias = Annotated[Any, array_of(SETUP)]
Slot: TypeAlias = Annotated[Any, record_of(SLOT)]
Slots: TypeAlias = Annotated[Any, array_of(SLOT)]


@kernel
def start_game(game: State, rules: Rules, setup: Setup, slot: Slot, entrants: Seats, seats: Seats) -> None:
    """Deal the slot's next game, unless one has been put there, and draw who sits where."""
    seed = deal_seed(slot.key, slot.deals)
    slot.deals += 1
    if slot.order == DEAL:
        deal(game, rules, setup.players, seed)
    drawn = scale(derive(seed, LEARNER_STREAM), game.players)
    slot.learner = drawn if slot.next_learner == NONE else slot.next_learner
    slot.reward_kind = setup.reward
    slot.fresh = True
    slot.steps = 0
    for after in range(game.players):
        seat = (slot.learner + after) % game.players
        pick = setup.first_pick[after] + scale(
            derive(seed, FIRST_PICK_STREAM + after), setup.pick_count[after]
        )
        copy_record(seats[seat], entrants[pick])
        slot.entrants[seat] = pick
        slot.paid[seat] = 0
    take_seats(game, seats, seed)


@inline
def move(game: State, rules: Rules, slot: Slot, action: int) -> None:
    """Play the caller's action, or note that it is illegal."""
    slot.steps += 1
    if game.phase == OVER:  # the bots ended it before the caller's first decision
        return
    slot.illegal = not is_legal(game, rules, action)
    if not slot.illegal:
        step(game, rules, action)


@inline
def advance(game: State, rules: Rules, setup: Setup, seats: Seats, bots: Ints, legal: Actions) -> int:
    """Play on to the caller's next decision, list its actions, and return the slot's status."""
    while True:
        play_on(game, rules, seats, bots)
        list_legal(game, rules, legal)
        if game.phase == OVER:
            return FINISHED
        if seats[game.seat].bot != BY_CALLER:
            return WAITING
        if not setup.skip_forced or legal.count > 1:
            return READY
        step(game, rules, nth_action(legal, 0))


@inline
def total_reward(slot: Slot, players: int, seat: int) -> float:
    """What a seat's rewards add up to, if the episode ends now."""
    forfeits = slot.illegal and seat == slot.seat
    if slot.reward_kind == WIN:
        return (slot.score.win[seat] * players - 1) / (players - 1)
    if slot.reward_kind == MARGIN:
        return slot.forfeit_margin if forfeits else margin_of(slot.score, players, seat)
    return slot.forfeit_score if forfeits else slot.score.scores[seat]


@kernel
def pay_rewards(game: State, rules: Rules, slot: Slot) -> None:
    """Score the game as it stands. After a forfeit the other seats share the win, as in a league."""
    score_game(game, rules, slot.score)
    if slot.illegal:
        all_seats = (1 << game.players) - 1
        share_win(slot.score, all_seats - (1 << slot.seat))
    for seat in range(game.players):
        total = total_reward(slot, game.players, seat)
        slot.rewards[seat] = total - slot.paid[seat]
        if slot.reward_kind == STEP_SCORE:
            slot.paid[seat] = total


@inline
def clear_news(slot: Slot) -> None:
    slot.illegal = slot.terminated = slot.truncated = False
    slot.reward = 0.0
    for seat in range(MAX_SEATS):
        slot.rewards[seat] = 0.0


@inline
def settle(game: State, rules: Rules, setup: Setup, slot: Slot, seats: Seats, status: int) -> None:
    """Record where play has stopped, and pay the rewards that are due."""
    slot.status = status
    slot.order = RESUME if status == WAITING else REST
    if status == WAITING:
        return
    if slot.steps == 0:
        slot.status = READY  # an episode takes at least one step
    else:
        if status == FINISHED or slot.reward_kind == STEP_SCORE:
            pay_rewards(game, rules, slot)
            slot.reward = slot.rewards[slot.seat]
        slot.terminated = (
            status == FINISHED
        )  # even at the turn limit: it has been paid, so nothing is left to estimate
        slot.truncated = game.ended_by == BY_TURN_LIMIT or (
            slot.steps == setup.most_steps and not slot.terminated
        )
        if slot.truncated:
            score_game(game, rules, slot.score)
            slot.status = FINISHED
    slot.seat = game.seat if seats[game.seat].bot == BY_CALLER else slot.learner


@inline
def mark_mask(rules: Rules, legal: Actions, mask: Flags) -> None:
    for action in range(len(mask)):
        mask[action] = False
    for word in range(rules.action_words):
        for action in members(legal.words[word], word):
            mask[action] = True
    if legal.count == 0:  # a sampler that finds no True fails, or picks at random
        mask[rules.pass_action] = True


@inline
def play(
    game: State, rules: Rules, setup: Setup, slot: Slot, seats: Seats, bots: Ints, action: int, mask: Flags
) -> None:
    legal = local(ACTIONS)
    if slot.order != RESUME:
        clear_news(slot)
    if slot.order == MOVE:
        move(game, rules, slot, action)
    if slot.illegal:
        clear_record(legal)
        status = FINISHED
    else:
        status = advance(game, rules, setup, seats, bots, legal)
    settle(game, rules, setup, slot, seats, status)
    if slot.status != WAITING:
        mark_mask(rules, legal, mask)


@inline
def fetch_ahead(game: State, slot: Slot, seats: Seats) -> None:
    prefetch(game, HOT_LINES)
    prefetch(slot, 2)
    for seat in range(len(seats)):
        prefetch(seats[seat], 1)


@entry
def run_slots(
    games: States,
    rules: RulesArray,
    setups: SetupArray,
    slots: Slots,
    entrants: Seats,
    seats: SeatRows,
    bots: Ints,
    memos: Memos,
    actions: Ints,
    masks: FlagRows,
    to_show: Ints,
) -> int:
    """Carry out each slot's order, and return how many now wait for a bot written in Python.

    Such a slot is left with the order RESUME. Each slot that plays has its seat put in `to_show`.
    """
    setup = setups[0]
    waiting = 0
    for index in range(len(games)):
        game = games[index]
        slot = slots[index]
        if slot.order == REST:
            continue
        following = min(index + 1, len(games) - 1)
        fetch_ahead(games[following], slots[following], seats[following])
        if slot.order == MOVE and slot.status == FINISHED:
            slot.order = DEAL
        if slot.order in (DEAL, START):
            start_game(game, rules[0], setup, slot, entrants, seats[index])
            for seat in range(game.players):
                forget(memos[index, seat])
        play(game, rules[0], setup, slot, seats[index], bots, actions[index], masks[index])
        waiting += slot.status == WAITING
        to_show[index] = slot.seat
    return waiting
