"""The cost between every two cities for one seat.

A cost is one byte, so a row of the table is a vector or two, and the whole table takes less time than a few
searches would.
"""

from typing import Annotated, Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ttr_sim._constants import MAX_CITIES, MAX_ROUTES
from ttr_sim._core.jit import inline, kernel, record_of
from ttr_sim._core.layout import Rules, layout
from ttr_sim._core.machine import local
from ttr_sim._observations.features import FAR

LANES = 32
SPARE_ROW = MAX_CITIES
ROWS_AT_ONCE = 4

# `between` comes first, where `relax` looks for it. `cost` is by route: 0 if owned, FAR if out of reach.
ATLAS = layout(("between", "u1", (MAX_CITIES + 1, MAX_CITIES)), ("cost", "u1", MAX_ROUTES))
Atlas: TypeAlias = Annotated[Any, record_of(ATLAS)]
REGISTER = layout(("between", "u1", (1, LANES)))  # the compiler keeps it in one

_VECTOR = ir.VectorType(ir.IntType(8), LANES)


def _lanes_at(builder: Any, atlas: Any, row: Any, lane: Any) -> Any:
    offset = builder.add(builder.mul(row, row.type(MAX_CITIES)), lane)
    return builder.bitcast(builder.gep(atlas, [row.type(0), offset]), _VECTOR.as_pointer())


def _lanewise(builder: Any, operation: str, first: Any, second: Any) -> Any:
    signature = ir.FunctionType(_VECTOR, [_VECTOR, _VECTOR])
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{operation}.v{LANES}i8")
    return builder.call(function, [first, second])


def _in_all_lanes(builder: Any, cost: Any) -> Any:
    one = builder.insert_element(_VECTOR(None), builder.trunc(cost, _VECTOR.element), cgutils.int32_t(0))
    return builder.shuffle_vector(one, one, ir.VectorType(cgutils.int32_t, LANES)(None))


def _row_operation(target: Any, source: Any, keep_lower: bool) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        target, row, lane, source, via, via_lane, cost = args
        costs = _in_all_lanes(builder, cost)
        known = builder.load(_lanes_at(builder, source, via, via_lane), align=1)
        place, result = _lanes_at(builder, target, row, lane), _lanewise(builder, "uadd.sat", known, costs)
        if keep_lower:
            result = _lanewise(builder, "umin", builder.load(place, align=1), result)
        builder.store(result, place, align=1)
        return context.get_dummy_value()

    return types.none(target, *[types.int64] * 2, source, *[types.int64] * 3), generate


@intrinsic
def assign(_: Any, target: Any, row: Any, lane: Any, source: Any, via: Any, via_lane: Any, cost: Any) -> Any:
    """Set the `LANES` costs from `target.between[row, lane]` to the source's plus `cost`, or to FAR."""
    return _row_operation(target, source, keep_lower=False)


@intrinsic
def relax(_: Any, target: Any, row: Any, lane: Any, source: Any, via: Any, via_lane: Any, cost: Any) -> Any:
    """Like `assign`, but only where that lowers the cost."""
    return _row_operation(target, source, keep_lower=True)


@intrinsic
def summing_to(_: Any, atlas: Any, row: Any, other: Any, lane: Any, cost: Any) -> Any:
    """A bit for each of the `LANES` columns from `lane` in which two rows add up to a cost."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        atlas, row, other, lane, cost = args
        rows = (builder.load(_lanes_at(builder, atlas, each, lane), align=1) for each in (row, other))
        equal = builder.icmp_unsigned(
            "==", _lanewise(builder, "uadd.sat", *rows), _in_all_lanes(builder, cost)
        )
        return builder.zext(builder.bitcast(equal, ir.IntType(LANES)), cost.type)

    return types.int64(atlas, *[types.int64] * 4), generate


@inline
def column(city: int) -> int:
    """A city's number, in a form that the compiler knows not to be negative."""
    return city & (MAX_CITIES - 1)


@inline
def cost_between(atlas: Atlas, city: int, other: int) -> int:
    return atlas.between[column(city), column(other)]


@inline
def exit_of(atlas: Atlas, rules: Rules, exit: int) -> tuple[int, int]:
    """The city that an exit leads to, and its cost."""
    place = exit & 2 * MAX_ROUTES - 1
    return column(rules.exit_city[place]), atlas.cost[rules.exit_route[place] & MAX_ROUTES - 1]


@inline
def clear_rows(atlas: Atlas, first: int, end: int, columns: int) -> None:
    for lane in range(0, columns, LANES):
        for row in range(first, end):
            for place in range(LANES):
                atlas.between[row & MAX_ROUTES - 1, column(lane) + place] = FAR


@inline
def copy_atlas(target: Atlas, source: Atlas, cities: int) -> None:
    for lane in range(0, cities, LANES):
        for city in range(cities):
            assign(target, city, lane, source, city, lane, 0)
    for route in range(MAX_ROUTES):
        target.cost[route] = source.cost[route]


@inline
def route_through(target: Atlas, source: Atlas, start: int, end: int, rows: int, columns: int) -> None:
    """Let each city go to the place of the source's row `start`, and on from that of its row `end`."""
    onward = local(REGISTER)
    for lane in range(0, columns, LANES):
        assign(onward, 0, 0, source, end, lane, 0)
        for first in range(0, rows, ROWS_AT_ONCE):  # the rows beyond the last come to no harm
            for city in range(ROWS_AT_ONCE):
                row = (first & MAX_CITIES - ROWS_AT_ONCE) + city
                relax(target, row, lane, onward, 0, 0, source.between[start, row])


@kernel
def fill_atlas(atlas: Atlas, rules: Rules) -> None:
    """Work out `between` from `cost`, by adding one city at a time to a table of those before it."""
    clear_rows(atlas, 0, rules.city_count + ROWS_AT_ONCE - 1 & -ROWS_AT_ONCE, rules.city_count)
    for city in range(rules.city_count):
        atlas.between[city, city] = 0
    costs = local(REGISTER)
    for city in range(rules.city_count):
        for lane in range(0, city, LANES):
            assign(costs, 0, 0, atlas, city, lane, 0)
            for exit in range(rules.first_exit[city], rules.first_exit[city + 1]):
                neighbour, cost = exit_of(atlas, rules, exit)
                relax(costs, 0, 0, atlas, neighbour, lane, cost)
            assign(atlas, city, lane, costs, 0, 0, 0)
        route_through(atlas, atlas, city, city, city, city + 1)
