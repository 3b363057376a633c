"""Asks the processor for the next game's memory while it works on this one. A batch outgrows its caches."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ttr_sim._core.layout import STATE

LINE = 64
_FOR_WRITING, _KEEP_CLOSE, _DATA = (cgutils.int32_t(code) for code in (1, 3, 1))


def _prefetch(builder: Any, start: Any, offset: Any) -> None:
    signature = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
    function = cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
    address = builder.gep(builder.bitcast(start, cgutils.voidptr_t), [offset])
    builder.call(function, [address, _FOR_WRITING, _KEEP_CLOSE, _DATA])


def _lines(first: str, last: str) -> list[int]:
    kind, start = STATE.fields[last][:2]  # type: ignore[index]
    return list(range(STATE.fields[first][1], start + kind.itemsize + LINE - 1, LINE))  # type: ignore[index]


def _two_rows(name: str, size: int) -> list[int]:
    kind, start = STATE.fields[name][:2]  # type: ignore[index]
    return [
        start + row * kind.itemsize // kind.shape[0] + place
        for row in (0, 1)
        for place in range(0, size, LINE)
    ]


_BUSY_LINES = [
    *_lines("streams", "copies_taken"),
    *(line for name in ("network", "tickets", "routes", "rejected") for line in _two_rows(name, 2 * LINE)),
]


def _prefetching(record: Any, offsets: list[int]) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        for offset in offsets:
            _prefetch(builder, args[0], cgutils.intp_t(offset))
        return context.get_dummy_value()

    return types.none(record), generate


@intrinsic
def prefetch_game(typing_context: Any, game: Any) -> Any:
    """The parts of a game that most steps touch."""
    return _prefetching(game, _BUSY_LINES)


@intrinsic
def prefetch_start(typing_context: Any, record: Any) -> Any:
    return _prefetching(record, [0, LINE])


@intrinsic
def prefetch_array(typing_context: Any, array: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        made = context.make_array(array)(context, builder, args[0])
        size, step = builder.mul(made.nitems, made.itemsize), cgutils.intp_t(LINE)
        with cgutils.for_range_slice(builder, cgutils.intp_t(0), size, step) as (offset, _):
            _prefetch(builder, made.data, offset)
        return context.get_dummy_value()

    return types.none(array), generate
