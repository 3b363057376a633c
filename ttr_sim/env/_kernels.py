"""The one compiled call behind every environment: it moves, lets the bots reply, and rewards."""

from typing import Annotated, Any, TypeAlias

from ttr_sim._core.kernels import (
    deal,
    deal_seed,
    derive,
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
    MAX_ACTIONS,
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
    prefetch,
    record_of,
)
from ttr_sim._jit.bits import holds, members
from ttr_sim._observations import Memos, forget
from ttr_sim._runner import SeatRows, play_on, take_seats
from ttr_sim._support.constants import MAX_SEATS
from ttr_sim.agents._internal import BY_CALLER, Seats

REWARDS = ("win", "score", "margin", "step_score")
WIN, FINAL_SCORE, MARGIN, STEP_SCORE = range(len(REWARDS))

# A slot's command: what a call is to do there. START begins from the game that is already there.
REST, MOVE, DEAL, START, RESUME = range(5)
# What a slot waits for: the caller's action, a bot written in Python, or a new game.
READY, WAITING, FINISHED = range(3)

LEARNER_STREAM, FIRST_ENTRANT_STREAM = 4, 8  # children of a deal's seed that neither the deal nor a bot uses

SETTINGS = layout(
    *[(name, "i8") for name in ("reward", "skip_forced", "max_steps")],
    ("first_entrant", "i8", MAX_SEATS),  # by seats after the learner's: the entrants that may sit there
    ("entrant_count", "i8", MAX_SEATS),
)
SLOT = layout(
    *[(name, "i8") for name in ("key", "deals", "seat")],  # `seat` is the one that the observation is for
    ("reward", "f8"),  # of the seat that acted
    *[(name, "i1") for name in ("command", "status", "learner", "reward_kind")],
    ("next_learner", "i1"),  # NONE draws it at random
    ("steps", "i4"),  # that the caller has taken in this game
    ("illegal", "?"),
    ("needs_reset", "?"),  # the bots written in Python are yet to be reset for this game
    *[(name, "?") for name in ("terminated", "truncated")],
    ("rewards", "f8", MAX_SEATS),
    ("legal", ACTIONS),  # where play has stopped
    ("entrants", "i2", MAX_SEATS),
    ("paid", "i4", MAX_SEATS),  # the sum of the step_score rewards
    *[(name, "i8") for name in ("players", "edition")],  # the edition's place in the environment's list
    *[(name, "i4") for name in ("forfeit_score", "forfeit_margin")],  # the rewards for an illegal action
    ("score", SCORE),
)
Settings: TypeAlias = Annotated[Any, record_of(SETTINGS)]
SettingsArray: TypeAlias = Annotated[Any, array_of(SETTINGS)]
Slot: TypeAlias = Annotated[Any, record_of(SLOT)]
Slots: TypeAlias = Annotated[Any, array_of(SLOT)]


@kernel
def start_game(
    game: State, rules: Rules, settings: Settings, slot: Slot, entrants: Seats, seats: Seats
) -> None:
    """Deal the slot's next game, unless one has been put there, and draw who sits where."""
    seed = deal_seed(slot.key, slot.deals)
    slot.deals += 1
    if slot.command == DEAL:
        deal(game, rules, slot.players, seed)
    drawn = scale(derive(seed, LEARNER_STREAM), game.players)
    slot.learner = drawn if slot.next_learner == NONE else slot.next_learner
    slot.reward_kind = settings.reward
    slot.needs_reset = True
    slot.steps = 0
    for after in range(game.players):
        seat = (slot.learner + after) % game.players
        pick = scale(derive(seed, FIRST_ENTRANT_STREAM + after), settings.entrant_count[after])
        entrant = settings.first_entrant[after] + pick
        copy_record(seats[seat], entrants[entrant])
        slot.entrants[seat] = entrant
        slot.paid[seat] = 0
    take_seats(game, seats, seed)


@inline
def move(game: State, rules: Rules, slot: Slot, action: int) -> None:
    """Play the caller's action, or note that it is illegal."""
    slot.steps += 1
    if game.phase == OVER:  # the bots ended it before the caller's first decision
        return
    slot.illegal = not (0 <= action < MAX_ACTIONS and holds(slot.legal.words, action))
    if not slot.illegal:
        step(game, rules, action)


@inline
def advance(game: State, rules: Rules, settings: Settings, seats: Seats, bots: Ints, legal: Actions) -> int:
    """Play on to the caller's next decision, list its actions, and return the slot's status."""
    while True:
        play_on(game, rules, seats, bots)
        list_legal(game, rules, legal)
        if game.phase == OVER:
            return FINISHED
        if seats[game.seat].bot != BY_CALLER:
            return WAITING
        if not settings.skip_forced or legal.count > 1:
            return READY
        step(game, rules, nth_action(legal, 0))


@inline
def total_reward(slot: Slot, players: int, seat: int) -> float:
    """Return what a seat's rewards add up to, if the episode ends now."""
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
def clear_step_results(slot: Slot) -> None:
    slot.illegal = slot.terminated = slot.truncated = False
    slot.reward = 0.0
    for seat in range(MAX_SEATS):
        slot.rewards[seat] = 0.0


@inline
def end_step(game: State, rules: Rules, settings: Settings, slot: Slot, seats: Seats, status: int) -> None:
    """Record where play has stopped, and pay the rewards that are due."""
    slot.status = status
    slot.command = RESUME if status == WAITING else REST
    if status == WAITING:
        return
    if slot.steps == 0:
        slot.status = READY  # an episode takes at least one step
    else:
        if status == FINISHED or slot.reward_kind == STEP_SCORE:
            pay_rewards(game, rules, slot)
            slot.reward = slot.rewards[slot.seat]
        # Even at the turn limit it terminates: the reward has been paid, so nothing is left to estimate.
        slot.terminated = status == FINISHED
        slot.truncated = game.ended_by == BY_TURN_LIMIT or (
            slot.steps == settings.max_steps and not slot.terminated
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
    game: State,
    rules: Rules,
    settings: Settings,
    slot: Slot,
    seats: Seats,
    bots: Ints,
    action: int,
    mask: Flags,
) -> None:
    legal = slot.legal
    if slot.command != RESUME:
        clear_step_results(slot)
    if slot.command == MOVE:
        move(game, rules, slot, action)
    if slot.illegal:
        clear_record(legal)
        status = FINISHED
    else:
        status = advance(game, rules, settings, seats, bots, legal)
    end_step(game, rules, settings, slot, seats, status)
    if slot.status != WAITING and len(mask):  # graph observations have a mask of their own
        mark_mask(rules, legal, mask)


@inline
def prefetch_slot(game: State, slot: Slot, seats: Seats, mask: Flags) -> None:
    prefetch(game, HOT_LINES)
    prefetch(game.copies_taken, 2)
    prefetch(game.deck, 2)
    prefetch(game.ticket_deck, 1)
    prefetch(slot, 4)
    for seat in range(len(seats)):
        prefetch(seats[seat], 1)
        prefetch(game.network[seat], 1)
        prefetch(game.routes[seat], 1)
    prefetch(mask, 5)


@entry
def run_slots(
    games: States,
    rules: RulesArray,
    all_settings: SettingsArray,
    slots: Slots,
    rows: Ints,
    entrants: Seats,
    seats: SeatRows,
    bots: Ints,
    memos: Memos,
    actions: Ints,
    masks: FlagRows,
    seats_to_observe: Ints,
) -> int:
    """Carry out the command of each slot in `rows`, and return how many now wait for a bot written in Python.

    Such a slot is left with the command RESUME. Each slot that plays has its seat put in `seats_to_observe`.
    """
    settings = all_settings[0]
    waiting = 0
    for place in range(len(rows)):
        index = rows[place]
        game = games[index]
        slot = slots[index]
        if slot.command == REST:
            continue
        following = rows[min(place + 1, len(rows) - 1)]
        prefetch_slot(games[following], slots[following], seats[following], masks[following])
        if slot.command == MOVE and slot.status == FINISHED:
            slot.command = DEAL
        if slot.command in (DEAL, START):
            start_game(game, rules[0], settings, slot, entrants, seats[index])
            for seat in range(memos.shape[1]):
                forget(memos[index, seat])
        play(game, rules[0], settings, slot, seats[index], bots, actions[index], masks[index])
        waiting += slot.status == WAITING
        seats_to_observe[index] = slot.seat
    return waiting
