"""Whole games drawn from a seat's beliefs."""

import math
from typing import Annotated, Any, TypeAlias

import numpy as np

from ttr_sim._core.kernels import (
    LONG,
    REGULAR,
    UNSEEN,
    Unseen,
    deal_hidden_cards,
    deal_rest_of_tickets,
    deal_rival_tickets,
    derive,
    fraction,
    gather_unseen_tickets,
    is_race,
    next_word,
    seed_streams,
)
from ttr_sim._core.layout import STATE, TICKET_STREAM, Rules, RulesArray, State, States
from ttr_sim._jit import Ints, array_of, copy_record, entry, inline, kernel, layout, local, record_of, shared
from ttr_sim._support.constants import MAX_SEATS, MAX_TICKETS
from ttr_sim.agents._beliefs.clues import (
    COVER,
    cover_by_others,
    measure_aside,
    newly_explained,
    read_clues,
    track_shared,
)
from ttr_sim.agents._beliefs.records import (
    EXPLAINED,
    IGNORED,
    JOINED,
    PLANNED_LATER,
    PLANNED_OPENING,
    PLANS,
    SHARED,
    STYLES,
    Beliefs,
    BeliefState,
)
from ttr_sim.agents._beliefs.styles import infer_style

SWEEPS = 3  # of Gibbs sampling over a rival's tickets, from a uniform start
LOG_ODDS_LIMIT = 300.0

DRAWN_STYLES = layout(("of_seat", "i8", MAX_SEATS))
DrawnStyles: TypeAlias = Annotated[Any, record_of(DRAWN_STYLES)]
ODDS = layout(("running", "f8", MAX_TICKETS))
CountRows: TypeAlias = Annotated[Any, array_of(np.int64, 2)]


@shared
def form_belief(rules: Rules, belief: BeliefState) -> None:
    """Work out the rest of a belief from its `seen`, `seat`, `planner` and `weights`."""
    for ticket in range(rules.ticket_count):
        measure_aside(rules, ticket, belief)
    for rival in range(belief.seen.players):
        if rival != belief.seat:
            infer_style(rules, rival, belief)
            read_clues(rules, rival, belief)


@inline
def draw_style(game: State, belief: BeliefState, rival: int) -> int:
    left = fraction(next_word(game, TICKET_STREAM))
    for style in range(len(STYLES) - 1):
        left -= belief.styles[rival, style]
        if left < 0:
            return style
    return len(STYLES) - 1


@inline
def holding_of(game: State, rival: int, place: int, style: int) -> int:
    if style != PLANS:
        return IGNORED
    return PLANNED_OPENING if place < game.opening_tickets[rival] else PLANNED_LATER


@inline
def unseen_at(unseen: Unseen, index: int) -> tuple[int, int]:
    """Return the pile and place of an unseen ticket, counting the regular ones first."""
    regular = unseen.count[REGULAR]
    return (REGULAR, index) if index < regular else (LONG, index - regular)


@kernel
def redraw_ticket(
    game: State, rules: Rules, belief: BeliefState, rival: int, place: int, style: int, unseen: Unseen
) -> None:
    """Put one of a rival's tickets back among the unseen, and draw one as the clues suggest."""
    held = game.tickets[rival, place]
    holding = holding_of(game, rival, place, style)
    pile = rules.ticket_long[held]
    may_be_long = place == 0 and game.opening_tickets[rival] > 0
    # The regular tickets must go on filling the ticket deck, so a long one gives way only if there is a spare.
    spare = unseen.count[REGULAR] > game.ticket_end - game.ticket_top
    unseen.tickets[pile, unseen.count[pile]] = held
    unseen.count[pile] += 1
    first = unseen.count[REGULAR] if pile == LONG and not (spare and may_be_long) else 0
    end = unseen.count[REGULAR] + unseen.count[LONG] * (may_be_long or pile == LONG)
    cover = local(COVER)
    running = local(ODDS).running
    total = 0.0
    cover_by_others(game, belief, rival, place, cover)
    for index in range(first, end):
        ticket = unseen.tickets[unseen_at(unseen, index)]
        log_odds = belief.log_odds[rival, holding, ticket]
        log_odds += belief.weights[holding, EXPLAINED] * newly_explained(belief, rival, ticket, cover)
        log_odds += belief.weights[holding, SHARED] * track_shared(rules, ticket, cover)
        if is_race(rules) and belief.clues[rival, ticket, JOINED]:  # it would have been shown
            log_odds = -LOG_ODDS_LIMIT
        total += math.exp(max(-LOG_ODDS_LIMIT, min(log_odds, LOG_ODDS_LIMIT)))
        running[index] = total
    drawn = total * fraction(next_word(game, TICKET_STREAM))
    index = first
    while index < end - 1 and running[index] < drawn:
        index += 1
    pile, index = unseen_at(unseen, index)
    game.tickets[rival, place] = unseen.tickets[pile, index]
    unseen.count[pile] -= 1
    unseen.tickets[pile, index] = unseen.tickets[pile, unseen.count[pile]]


@shared
def sample_world(rules: Rules, belief: BeliefState, seed: int, game: State, styles: DrawnStyles) -> None:
    """Deal all that the seat cannot see, and choose a style for each rival."""
    copy_record(game, belief.seen)
    seed_streams(game, seed)
    deal_hidden_cards(game, rules, belief.seat)
    unseen = local(UNSEEN)
    gather_unseen_tickets(game, rules, belief.seat, unseen)
    for rival in range(game.players):
        styles.of_seat[rival] = PLANS
        if rival != belief.seat:
            styles.of_seat[rival] = draw_style(game, belief, rival)
            deal_rival_tickets(game, rules, rival, unseen)
    for _ in range(SWEEPS):
        for rival in range(game.players):
            for place in range(game.ticket_count[rival] * (rival != belief.seat)):
                redraw_ticket(game, rules, belief, rival, place, styles.of_seat[rival], unseen)
    deal_rest_of_tickets(game, rules, belief.seat, unseen)


@entry
def form_first(seen: States, rules: RulesArray, beliefs: Beliefs) -> None:
    copy_record(beliefs[0].seen, seen[0])
    form_belief(rules[0], beliefs[0])


@entry
def sample_worlds(rules: RulesArray, beliefs: Beliefs, seeds: Ints, into: States) -> None:
    for place in range(len(seeds)):
        sample_world(rules[0], beliefs[0], seeds[place], into[place], local(DRAWN_STYLES))


@entry
def count_holdings(rules: RulesArray, beliefs: Beliefs, seed: int, samples: int, counts: CountRows) -> None:
    """Add to `counts[seat, ticket]` for each sample in which the seat holds the ticket."""
    game, styles = local(STATE), local(DRAWN_STYLES)
    for sample in range(samples):
        sample_world(rules[0], beliefs[0], derive(seed, sample), game, styles)
        for seat in range(game.players):
            for place in range(game.ticket_count[seat]):
                counts[seat, game.tickets[seat, place]] += 1
