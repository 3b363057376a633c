"""Which of a seat's tickets counted as done. The score itself keeps only their number."""

from typing import Annotated, Any, TypeAlias

from ttr_sim._constants import MAX_TICKETS
from ttr_sim._core.jit import record_of, shared
from ttr_sim._core.layout import Rules, Score, State, layout
from ttr_sim._core.machine import clear_record, local
from ttr_sim._core.scoring import BORROWING, list_reaches, next_borrowing, tally_tickets
from ttr_sim._core.tickets import is_race

FAILED, NOT_HELD, DONE = -1, 0, 1
FATES = layout(("of_ticket", "i1", MAX_TICKETS))
Fates: TypeAlias = Annotated[Any, record_of(FATES)]


@shared
def find_fates(game: State, rules: Rules, score: Score, seat: int, fates: Fates) -> None:
    """Mark each ticket DONE, FAILED or NOT_HELD, with the stations borrowing as they did for the score."""
    clear_record(fates)
    if is_race(rules):
        for place in range(game.ticket_count[seat]):
            fates.of_ticket[game.tickets[seat, place]] = FAILED
        for place in range(game.done_total):
            if game.done_by[place] == seat:
                fates.of_ticket[game.done[place]] = DONE
        return
    borrowing, stations = local(BORROWING), game.station_count[seat]
    for station in range(stations):
        list_reaches(game, rules, seat, station, borrowing)
    while True:
        points, done = tally_tickets(game, rules, seat, borrowing)
        as_scored = points == score.ticket_points[seat] and done == score.tickets_done[seat]
        if as_scored or not next_borrowing(borrowing, stations):
            break
    for place in range(game.ticket_count[seat]):
        ticket = game.tickets[seat, place]
        a, b = game.network[seat, rules.ticket_a[ticket]], game.network[seat, rules.ticket_b[ticket]]
        fates.of_ticket[ticket] = DONE if borrowing.merged[a] == borrowing.merged[b] else FAILED
