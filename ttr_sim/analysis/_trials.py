"""The kernels of a trial: deal and make one change, and once it is played, note how one seat fared."""

from typing import Annotated, Any, TypeAlias

from ttr_sim._core.kernels import (
    award_coast_to_coast,
    close_route,
    complete_tickets,
    deal,
    deal_seed,
    is_race,
    place_trains,
)
from ttr_sim._core.layout import NONE, Pile, Rules, RulesArray, Score, Scores, State, States
from ttr_sim._jit import FloatRows, Floats, array_of, entry, inline, kernel, layout, local, record_of
from ttr_sim._jit.bits import bit_of, holds, word_of
from ttr_sim._runner import FIRST_KEY, Jobs
from ttr_sim._support.constants import MAX_SEATS
from ttr_sim.analysis._completion import FATES, find_fates

# Kinds of change. The first two are made to the whole table, and the others to one seat.
NOTHING, CLOSE, GIVE, DENY, OFFER, REDEAL = range(6)
FIRST_REDEAL = 1 << 20

# `lead` is over the mean rival, `fate` is the offered ticket's (1 done, -1 failed, 0 not kept),
# and `squared_margin` tells how much one point matters.
OUTCOMES = ("win", "lead", "score", "tickets_done", "fate", "squared_margin")
WIN_SHARE, LEAD, POINTS_SCORED, TICKETS_DONE, FATE, SQUARED_LEAD = range(len(OUTCOMES))
TRIAL = layout(("kind", "i4"), ("subject", "i4"), ("seat", "i4"))  # seat NONE stands for the mean of all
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
        if holds(rules.twins[route], twin):
            if seat == NONE:
                close_route(game, twin)
            else:
                game.open[seat, word_of(twin)] &= ~bit_of(twin)


@inline
def make_change(trial: Trial, game: State, rules: Rules) -> None:
    if trial.kind == GIVE:
        give_route(game, rules, trial.seat, trial.subject)
    elif trial.kind == OFFER:
        swap_in_ticket(game, rules, trial.seat, trial.subject)
    elif trial.kind in (CLOSE, DENY):
        close_pair(game, rules, trial.seat, trial.subject)


@entry
def set_up_trials(trials: Trials, jobs: Jobs, games: States, rules: RulesArray, players: int) -> None:
    for index in range(len(trials)):
        trial = trials[index]
        job = jobs[index]
        if trial.kind == REDEAL:
            job.seed = deal_seed(job.seed, FIRST_REDEAL + trial.subject * MAX_SEATS + trial.seat)
        job.key = deal_seed(job.seed, FIRST_KEY)  # as in a league's first rotation
        deal(games[index], rules[0], players, job.seed)
        make_change(trial, games[index], rules[0])


@inline
def note_outcome(trial: Trial, game: State, rules: Rules, score: Score, outcome: Floats) -> None:
    total = 0
    for seat in range(game.players):
        total += score.scores[seat]
    for seat in range(game.players):
        if trial.seat == NONE or trial.seat == seat:
            lead = (score.scores[seat] * game.players - total) / (game.players - 1)
            outcome[WIN_SHARE] += score.win[seat]
            outcome[LEAD] += lead
            outcome[SQUARED_LEAD] += lead * lead
            outcome[POINTS_SCORED] += score.scores[seat]
            outcome[TICKETS_DONE] += score.tickets_done[seat]
    if trial.seat == NONE:
        for place in range(len(outcome)):
            outcome[place] /= game.players
    if trial.kind == OFFER:
        fates = local(FATES)
        find_fates(game, rules, trial.seat, fates)
        outcome[FATE] = fates.of_ticket[trial.subject]


@entry
def note_outcomes(
    trials: Trials, games: States, rules: RulesArray, scores: Scores, outcomes: FloatRows
) -> None:
    for index in range(len(trials)):
        note_outcome(trials[index], games[index], rules[0], scores[index], outcomes[index])
