"""Which of a seat's tickets counted as done. The score itself keeps only their number."""

from typing import Annotated, Any, TypeAlias

from ttr_sim._core.kernels import LOANS, borrow_best, is_done, is_race
from ttr_sim._core.layout import Rules, State
from ttr_sim._jit import clear_record, layout, local, record_of, shared
from ttr_sim._support.constants import MAX_TICKETS

FAILED, NOT_HELD, DONE = -1, 0, 1
FATES = layout(("of_ticket", "i1", MAX_TICKETS))
Fates: TypeAlias = Annotated[Any, record_of(FATES)]


@shared
def find_fates(game: State, rules: Rules, seat: int, fates: Fates) -> None:
    """Mark each ticket DONE, FAILED or NOT_HELD, with the stations borrowing as they did for the score."""
    clear_record(fates)
    if is_race(rules):
        for place in range(game.ticket_count[seat]):
            fates.of_ticket[game.tickets[seat, place]] = FAILED
        for place in range(game.done_total):
            if game.done_by[place] == seat:
                fates.of_ticket[game.done[place]] = DONE
        return
    loans = local(LOANS)
    borrow_best(game, rules, seat, loans)
    for place in range(game.ticket_count[seat]):
        ticket = game.tickets[seat, place]
        fates.of_ticket[ticket] = DONE if is_done(rules, loans, ticket) else FAILED
