"""Turns a board and its rules into the record that kernels read."""

import heapq
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ttr_sim._core import layout as core
from ttr_sim._core.kernels import Bonus
from ttr_sim._editions.actions import ActionTable, identity, price_of
from ttr_sim._support.constants import COLORS, MAX_LENGTH, ROUTE_COLORS
from ttr_sim.boards import Board, Ticket

UNREACHABLE = 9999
LONGEST_DETOUR = 20
_COASTS = {None: 0, "west": core.WEST, "east": core.EAST}


def build_tables(
    board: Board, rules: Mapping[str, Any], table: ActionTable, long_tickets: bool, bonuses: Iterable[Bonus]
) -> np.ndarray:
    """Return an array of one `RULES` record."""
    array = np.zeros(1, core.RULES)
    record = array[0]
    cities = {city: index for index, city in enumerate(board.cities)}
    _fill_rules(record, rules)
    _fill_routes(record, board, rules, table, cities)
    _fill_route_sets(record)
    _fill_cities(record, board)
    _fill_places(record, board, cities)
    _fill_actions(record, table)
    _fill_tickets(record, board, long_tickets, cities)
    _fill_bonuses(record, rules, bonuses)
    return array


def _fill_tickets(record: Any, board: Board, long_tickets: bool, cities: Mapping[str, int]) -> None:
    tickets = board.tickets
    ways = [[(cities[a], cities[b], points) for a, b, points in board.ways(ticket)] for ticket in tickets]
    distance = record["distance"]
    copies = Counter(map(identity, tickets))
    record["ticket_count"] = len(tickets)
    record["first_way"][1 : len(tickets) + 1] = np.cumsum([len(some) for some in ways])
    _fill_columns(record, ("way_a", "way_b", "way_points"), (way for some in ways for way in some))
    _fill_columns(
        record,
        ("way_destination",),
        ((place,) for ticket in tickets for place in _destination_places(board, ticket)),
    )
    _fill_columns(
        record, ("ticket_a", "ticket_b"), (min(some, key=lambda way: distance[way[:2]])[:2] for some in ways)
    )
    _fill_columns(
        record,
        ("ticket_points", "ticket_long", "ticket_twinned"),
        ((each.points, each.long and long_tickets, copies[identity(each)] > 1) for each in tickets),
    )
    kinds = list(map(identity, tickets))
    record["ticket_kind"][: len(tickets)] = list(map(kinds.index, kinds))
    record["long_ticket_count"] = record["ticket_long"].sum()
    record["long_tickets_dealt"] *= long_tickets


def _destination_places(board: Board, ticket: Ticket) -> list[int]:
    """Return, for each of a ticket's ways, the place of its destination."""
    places = reversed(list(enumerate(ticket.destinations)))
    return [place for place, (goal, points) in places for _ in board.ways(Ticket(ticket.a, goal, points))]


def _fill_bonuses(record: Any, rules: Mapping[str, Any], bonuses: Iterable[Bonus]) -> None:
    for bonus in bonuses:
        number = bonus.number
        pays = rules[bonus.rule]
        record["has_bonus"][number] = True
        if isinstance(pays, int):
            record["bonus_each"][number] = pays
        else:
            record["bonus_totals"][number, 1:] = pays[-1]
            record["bonus_totals"][number, 1 : len(pays) + 1] = pays


def _fill_places(record: Any, board: Board, cities: Mapping[str, int]) -> None:
    countries = [None, *board.countries]
    _fill_columns(
        record,
        ("coast", "attraction", "country", "district"),
        ((_COASTS[c.coast], c.attraction, countries.index(c.country), c.district or 0) for c in board.places),
    )
    for names in board.districts.values():
        ring = [cities[name] for name in names]
        record["next_in_district"][ring] = np.roll(ring, -1)


def _fill_columns(record: Any, names: tuple[str, ...], rows: Iterable[tuple[int, ...]]) -> None:
    for name, column in zip(names, zip(*rows, strict=True), strict=True):
        record[name][: len(column)] = column


def _fill_rules(record: Any, rules: Mapping[str, Any]) -> None:
    for name in rules.keys() & set(record.dtype.names) - {"tie_breaks"}:
        record[name] = rules[name]
    if rules["ticket_target"]:
        record["stations"] = 0
    record["tie_breaks"] = core.NONE
    record["tie_breaks"][: len(rules["tie_breaks"])] = [core.TIE_BREAKS.index(k) for k in rules["tie_breaks"]]
    record["cards"][[COLORS.index(color) for color in rules["colors"]]] = rules["cards_per_color"]
    record["cards"][core.LOCOMOTIVE] = rules["locomotive_cards"]


def _fill_routes(
    record: Any, board: Board, rules: Mapping[str, Any], table: ActionTable, cities: Mapping[str, int]
) -> None:
    routes = table.routes
    record["route_count"] = len(routes)
    record["words"] = -(-len(routes) // 64)
    _fill_columns(
        record,
        ("route_a", "route_b", "length", "color", "tunnel"),
        ((cities[r.a], cities[r.b], r.length, ROUTE_COLORS.index(r.color), r.tunnel) for r in routes),
    )
    _fill_columns(record, ("ferry", "wild", "trade"), (price_of(route, rules)[2:] for route in routes))
    if not rules["ticket_target"]:
        record["points"][: len(routes)] = [rules["route_points"][route.length - 1] for route in routes]
    for route in board.routes:
        record["copies"][table.route_numbers[identity(route)]] += 1


def _words(members: np.ndarray) -> np.ndarray:
    """Pack the last axis, a flag for each route, into the words of a set."""
    return np.packbits(members, axis=-1, bitorder="little").view("<i8")


def _fill_route_sets(record: Any) -> None:
    real, wild = record["length"] > 0, record["wild"] > 0
    counts = np.arange(MAX_LENGTH + 1)[:, None]
    fits = real & (record["length"] <= counts)
    colored = record["color"] == np.arange(len(ROUTE_COLORS))[:, None, None]
    record["fits"] = _words(fits)
    record["within"] = _words(colored & fits)
    record["wild_with"] = _words(wild & (record["ferry"] <= counts))
    record["not_wild"], record["tradable"] = _words(real & ~wild), _words(record["trade"] > 0)
    record["other_ways_to_pay"] = record["not_wild"].any() or record["tradable"].any()
    cities = np.arange(len(record["touching"]))[:, None]
    record["touching"] = _words(real & ((record["route_a"] == cities) | (record["route_b"] == cities)))
    record["twins"] = record["touching"][record["route_a"]] & record["touching"][record["route_b"]]


def _fill_cities(record: Any, board: Board) -> None:
    count = record["city_count"] = len(board.cities)
    ends = [record[name][: record["route_count"]].tolist() for name in ("route_a", "route_b", "length")]
    exits: list[list[tuple[int, int, int]]] = [[] for _ in range(count)]
    distance = np.full((count, count), UNREACHABLE)
    np.fill_diagonal(distance, 0)
    for route, (a, b, length) in enumerate(zip(*ends, strict=True)):
        exits[a].append((route, b, length))
        exits[b].append((route, a, length))
        distance[a, b] = distance[b, a] = min(distance[a, b], length)
    for city in range(count):
        distance = np.minimum(distance, distance[:, city, None] + distance[city])
    record["distance"][:count, :count] = distance
    record["first_exit"][1 : count + 1] = np.cumsum([len(leaving) for leaving in exits])
    _fill_columns(record, ("exit_route", "exit_city"), (exit[:2] for leaving in exits for exit in leaving))
    for route, (a, b, length) in enumerate(zip(*ends, strict=True)):
        record["detour"][route] = max(0, _way_round(exits, a, b, length + LONGEST_DETOUR) - length)


def _way_round(exits: list[list[tuple[int, int, int]]], start: int, goal: int, limit: int) -> int:
    """Return the trains between two neighbouring cities without a direct route, or `limit` if that is less."""
    waiting = sorted((length, city) for _, city, length in exits[start] if city != goal)
    done = {start}
    while waiting and waiting[0][0] < limit:
        trains, city = heapq.heappop(waiting)
        if city == goal:
            return trains
        if city not in done:
            done.add(city)
            for _, target, length in exits[city]:
                heapq.heappush(waiting, (trains + length, target))
    return limit


def _fill_actions(record: Any, table: ActionTable) -> None:
    record["action_words"] = -(-len(table.actions) // 64)
    names = ("action_kind", "action_subject", "action_cards", "action_locomotives")
    _fill_columns(record, names, (action[1:] for action in table.actions))
    kinds = [action.kind for action in table.actions]
    for name, kind in (
        ("first_station", core.STATION),
        ("tickets_action", core.TICKETS),
        ("first_discard", core.DISCARD),
        ("decline_action", core.DECLINE),
        ("pass_action", core.PASS),
    ):
        record[name] = kinds.index(kind) if kind in kinds else core.NONE
    record["pay_action"] = record["keep_action"] = core.NONE
    for number, action in enumerate(table.actions):
        if action.kind == core.PAY:
            record["pay_action"][action.subject, action.cards, action.locomotives] = number
        elif action.kind == core.KEEP:
            record["keep_action"][action.subject] = number
