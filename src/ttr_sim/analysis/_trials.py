"""The kernels of a trial: deal, make one change, play, and note how one seat fared."""

from typing import Annotated, Any, TypeAlias

from ttr_sim._constants import MAX_SEATS
from ttr_sim._core.calls import deal_seed
from ttr_sim._core.deal import deal
from ttr_sim._core.jit import array_of, entry, inline, kernel, record_of, shared
from ttr_sim._core.layout import NONE, SCORE, Pile, Rules, RulesArray, State, States, layout
from ttr_sim._core.machine import bit_of, copy_record, count_bits, local, word_of
from ttr_sim._core.routes import close_route, place_trains
from ttr_sim._core.scoring import score_game
from ttr_sim._core.tickets import award_coast_to_coast, complete_tickets, is_race
from ttr_sim.agents._play import play_on, take_seats
from ttr_sim.agents._seat import Seats
from ttr_sim.analysis._completion import FATES, find_fates

# Kinds of change. The first two are made to the whole table, and the others to one seat.
NOTHING, CLOSE, GIVE, DENY, OFFER, REDEAL = range(6)
BOTS_KEY = 2  # the child of a deal's seed that its bots draw from, as in a league's first rotation
FIRST_REDEAL = 1 << 20

# `fate` is the offered ticket's, and `squared_margin` tells how much one point matters.
OUTCOMES = ("win", "margin", "score", "tickets_done", "fate", "squared_margin")
TRIAL = layout(
    *[(name, "i8") for name in ("seed", "key")],
    *[(name, "i4") for name in ("players", "kind", "subject")],
    ("seat", "i4"),  # NONE for the mean over all seats
    ("lineup", "i2", MAX_SEATS),
    *[(name, "f4") for name in OUTCOMES],
)
Trial: TypeAlias = Annotated[Any, record_of(TRIAL)]
Trials: TypeAlias = Annotated[Any, array_of(TRIAL)]


@inline
def replace_in(pile: Pile, count: int, old: int, new: int) -> None:
    for place in range(count):
        if pile[place] == old:
            pile[place] = new


@kernel
def swap_in_ticket(game: State, rules: Rules, seat: int, ticket: int) -> None:
    """Trade places with one of the seat's opening tickets, long for long, unless the seat has it already."""
    hands, sizes = game.offer[seat], game.offer_count
    if is_race(rules):
        hands, sizes = game.tickets[seat], game.ticket_count
    for place in range(sizes[seat]):
        if hands[place] == ticket:
            return
    place = 0 if rules.ticket_long[ticket] else sizes[seat] - 1
    displaced = hands[place]
    replace_in(game.ticket_deck, game.ticket_end, ticket, displaced)
    for rival in range(game.players):
        replace_in(game.offer[rival], game.offer_count[rival], ticket, displaced)
        replace_in(game.tickets[rival], game.ticket_count[rival], ticket, displaced)
    hands[place] = ticket


@kernel
def give_route(game: State, rules: Rules, seat: int, route: int) -> None:
    place_trains(game, rules, seat, route)
    if is_race(rules):
        award_coast_to_coast(game, rules, seat)
        complete_tickets(game, rules, seat)


@kernel
def close_pair(game: State, rules: Rules, seat: int, route: int) -> None:
    """Close every track between a route's cities, to one seat or, for NONE, to all."""
    for twin in range(rules.route_count):
        if rules.twins[route, word_of(twin)] & bit_of(twin):
            if seat == NONE:
                close_route(game, twin)
            else:
                game.open[seat, word_of(twin)] &= ~bit_of(twin)


@shared
def set_up(trial: Trial, game: State, rules: Rules) -> None:
    seed = trial.seed
    if trial.kind == REDEAL:
        seed = deal_seed(seed, FIRST_REDEAL + trial.subject * MAX_SEATS + trial.seat)
    deal(game, rules, trial.players, seed)
    trial.key = deal_seed(seed, BOTS_KEY)
    if trial.kind == GIVE:
        give_route(game, rules, trial.seat, trial.subject)
    elif trial.kind == OFFER:
        swap_in_ticket(game, rules, trial.seat, trial.subject)
    elif trial.kind in (CLOSE, DENY):
        close_pair(game, rules, trial.seat, trial.subject)


@shared
def note_outcome(trial: Trial, game: State, rules: Rules) -> None:
    score, total = local(SCORE), 0
    score_game(game, rules, score)
    for seat in range(game.players):
        total += score.scores[seat]
    win = margin = points = done = squares = 0.0
    for seat in range(game.players):
        if trial.seat < 0 or trial.seat == seat:
            lead = (score.scores[seat] * game.players - total) / (game.players - 1)
            win += (score.winners >> seat & 1) / count_bits(score.winners)
            margin, squares = margin + lead, squares + lead * lead
            points, done = points + score.scores[seat], done + score.tickets_done[seat]
    seats = game.players if trial.seat == NONE else 1
    trial.win, trial.margin, trial.squared_margin = win / seats, margin / seats, squares / seats
    trial.score, trial.tickets_done, trial.fate = points / seats, done / seats, 0
    if trial.kind == OFFER:
        fates = local(FATES)
        find_fates(game, rules, score, trial.seat, fates)
        trial.fate = fates.of_ticket[trial.subject]


@entry
def play_trials(trials: Trials, games: States, rules: RulesArray, bots: Seats, seats: Seats) -> None:
    """Play trials among compiled bots. `games[0]` and `seats` are room to play in."""
    for index in range(len(trials)):
        trial = trials[index]
        set_up(trial, games[0], rules[0])
        for seat in range(trial.players):
            copy_record(seats[seat], bots[trial.lineup[seat]])
        take_seats(games[0], seats, trial.key)
        play_on(games[0], rules[0], seats)
        note_outcome(trial, games[0], rules[0])


@entry
def begin_trial(trials: Trials, index: int, games: States, rules: RulesArray) -> None:
    set_up(trials[index], games[0], rules[0])


@entry
def end_trial(trials: Trials, index: int, games: States, rules: RulesArray) -> None:
    note_outcome(trials[index], games[0], rules[0])
