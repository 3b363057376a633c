"""The cost between every two cities for one seat, in half turns: one for each card, and two for each claim.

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
from ttr_sim._observations.features import FAR

LANES = 32
CLAIM_COST = 2
SPARE_ROW = MAX_CITIES

# `between` comes first, where `relax` looks for it. `cost` is by route: 0 if owned, FAR if out of reach.
ATLAS = layout(("between", "u1", (MAX_CITIES + 1, MAX_CITIES)), ("cost", "u1", MAX_ROUTES))
Atlas: TypeAlias = Annotated[Any, record_of(ATLAS)]

_VECTOR = ir.VectorType(ir.IntType(8), LANES)


def _lanes_at(builder: Any, atlas: Any, row: Any, lane: Any) -> Any:
    offset = builder.add(builder.mul(row, row.type(MAX_CITIES)), lane)
    return builder.bitcast(builder.gep(atlas, [row.type(0), offset]), _VECTOR.as_pointer())


def _lanewise(builder: Any, operation: str, first: Any, second: Any) -> Any:
    signature = ir.FunctionType(_VECTOR, [_VECTOR, _VECTOR])
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{operation}.v{LANES}i8")
    return builder.call(function, [first, second])


@intrinsic
def relax(typing_context: Any, target: Any, row: Any, source: Any, via: Any, lane: Any, cost: Any) -> Any:
    """Lower `target.between[row]` to `source.between[via] + cost`, in the `LANES` columns from `lane` on."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        target, row, source, via, lane, cost = args
        one = builder.insert_element(_VECTOR(None), builder.trunc(cost, _VECTOR.element), cgutils.int32_t(0))
        costs = builder.shuffle_vector(one, one, ir.VectorType(cgutils.int32_t, LANES)(None))
        known = builder.load(_lanes_at(builder, source, via, lane), align=1)
        place = _lanes_at(builder, target, row, lane)
        further = _lanewise(builder, "uadd.sat", known, costs)
        builder.store(_lanewise(builder, "umin", builder.load(place, align=1), further), place, align=1)
        return context.get_dummy_value()

    return types.none(target, types.int64, target, types.int64, types.int64, types.int64), generate


@inline
def column(city: int) -> int:
    """A city's number, in a form that the compiler knows not to be negative."""
    return city & (MAX_CITIES - 1)


@inline
def cost_between(atlas: Atlas, city: int, other: int) -> int:
    return atlas.between[column(city), column(other)]


@inline
def clear_row(atlas: Atlas, row: int) -> None:
    for city in range(MAX_CITIES):
        atlas.between[row, city] = FAR


@inline
def route_through(atlas: Atlas, hub: int, rows: int, columns: int) -> None:
    """Let the first `rows` cities go by way of the place whose costs are in the row `hub`."""
    for lane in range(0, columns, LANES):
        for city in range(rows):
            relax(atlas, city, atlas, hub, lane, atlas.between[hub, city])


@kernel
def fill_atlas(atlas: Atlas, rules: Rules) -> None:
    """Work out `between` from `cost`, by adding one city at a time to a table of those before it."""
    for city in range(rules.city_count):
        clear_row(atlas, city)
        atlas.between[city, city] = 0
    for city in range(rules.city_count):
        for exit in range(rules.first_exit[city], rules.first_exit[city + 1]):
            neighbour = rules.exit_city[exit]
            if neighbour < city:
                for lane in range(0, city, LANES):
                    relax(atlas, city, atlas, neighbour, lane, atlas.cost[rules.exit_route[exit]])
        route_through(atlas, city, city, city + 1)


@inline
def add_to_hub(atlas: Atlas, rules: Rules, city: int) -> None:
    """Count a city among those that `route_through(atlas, SPARE_ROW, ...)` will join at no cost."""
    for lane in range(0, rules.city_count, LANES):
        relax(atlas, SPARE_ROW, atlas, city, lane, 0)
