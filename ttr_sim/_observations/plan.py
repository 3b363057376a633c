"""The plan: a network for a seat's tickets, dearest first, each by its quickest path while the trains last."""

from typing import Annotated, Any, TypeAlias

from ttr_sim._core.layout import Rules
from ttr_sim._jit import inline, layout, record_of
from ttr_sim._jit.bits import WORD, bit_of, members, word_of
from ttr_sim._observations.features import Offsets
from ttr_sim._paths import FAR, Distances, Path, ticket_cost, trace_path
from ttr_sim._support.constants import MAX_TICKETS

CLAIM_COST = 2  # the plan counts half turns: one for each card, and two for each claim

RANKING = layout(("ranks", "i8", MAX_TICKETS // WORD), ("tickets", "u1", MAX_TICKETS))
Ranking: TypeAlias = Annotated[Any, record_of(RANKING)]


@inline
def find_path(rules: Rules, distances: Distances, ticket: int, trains: int, path: Path) -> bool:
    """Trace a ticket's quickest path, if so many trains can build it in no more turns than that and one."""
    cost = ticket_cost(distances, rules, ticket)
    path.count = path.trains = path.points = 0
    if cost == 0 or cost > min(2 * trains + CLAIM_COST, FAR - 1):
        return cost == 0
    trace_path(rules, distances, ticket, path)
    return path.trains <= trains


@inline
def clear_order(order: Ranking) -> None:
    for word in range(len(order.ranks)):
        order.ranks[word] = 0


@inline
def add_in_order(order: Ranking, at: Offsets, ticket: int) -> None:
    order.ranks[word_of(at.rank[ticket])] |= bit_of(at.rank[ticket])


@inline
def list_dearest_first(order: Ranking, at: Offsets) -> int:
    """Fill `order.tickets` with those that were added, and return their count."""
    count = 0
    for word in range(len(order.ranks)):
        for rank in members(order.ranks[word], word):
            order.tickets[count] = at.ranked[rank]
            count += 1
    return count
