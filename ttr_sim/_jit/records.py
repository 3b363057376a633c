"""Records and arrays as kernels take them: their layouts, their annotations, and operations on whole ones."""

import math
from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, TypeAlias, get_args, get_origin

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.extending import intrinsic

CACHE_LINE = 64
_SCALARS = {
    int: types.int64,
    float: types.float64,
    bool: types.boolean,
    range: types.range_state64_type,
    None: types.none,
}
_BYTE, _INT32, _INT64 = ir.IntType(8), ir.IntType(32), ir.IntType(64)
_BYTES = _BYTE.as_pointer()
_NOT_VOLATILE = ir.IntType(1)(0)


def layout(*fields: tuple[Any, ...]) -> np.dtype:
    """Return a record's dtype, aligned as a C struct would be."""
    return np.dtype(list(fields), align=True)


def with_values(fields: np.dtype, number: str, multiple: int = 1) -> np.dtype:
    """Return a record of numbers of one kind, which are also the array `values`.

    That is padded to a multiple of items.
    """
    names = list(fields.names or ())
    count = math.ceil(fields.itemsize / np.dtype(number).itemsize / multiple) * multiple
    formats = [*(fields[name] for name in names), (number, count)]
    offsets = [*(fields.fields[name][1] for name in names), 0]  # type: ignore[index]
    return np.dtype({"names": [*names, "values"], "formats": formats, "offsets": offsets}, align=True)


def blank_records(dtype: np.dtype, *shape: int) -> np.ndarray:
    """Make zeroed records. `np.zeros` takes ten times as long over a record of many fields."""
    return np.ndarray(shape, dtype, bytearray(math.prod(shape) * dtype.itemsize))


def record_of(dtype: np.dtype) -> Any:
    """Return the Numba type of one record, for use in an `Annotated` alias."""
    return from_dtype(dtype)


def array_of(dtype: Any, dimensions: int = 1, layout: str = "C") -> Any:
    """Return the Numba type of an array, for use in an `Annotated` alias. A record's field needs layout "A"."""
    return types.Array(from_dtype(np.dtype(dtype)), dimensions, layout)


Ints: TypeAlias = Annotated[Any, array_of(np.int64)]
IntRows: TypeAlias = Annotated[Any, array_of(np.int64, 2)]
Flags: TypeAlias = Annotated[Any, array_of(np.bool_)]
FlagRows: TypeAlias = Annotated[Any, array_of(np.bool_, 2)]
Floats: TypeAlias = Annotated[Any, array_of(np.float32)]
FloatRows: TypeAlias = Annotated[Any, array_of(np.float32, 2)]


def _numba_type(annotation: Any) -> Any:
    if get_origin(annotation) is tuple:
        return types.Tuple([_numba_type(part) for part in get_args(annotation)])
    return get_args(annotation)[1] if get_args(annotation) else _SCALARS[annotation]


@cache
def signature_of(function: Callable[..., Any]) -> Any:
    hints = {name: _numba_type(hint) for name, hint in function.__annotations__.items()}
    return hints.pop("return")(*hints.values())


@intrinsic
def local(_: Any, dtype: Any) -> Any:
    """Return an uninitialised record of this dtype, which lives until the calling kernel returns."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        with builder.goto_entry_block():
            record = builder.alloca(context.get_data_type(dtype.dtype))
        record.align = CACHE_LINE
        return record

    return dtype.dtype(dtype), generate


@intrinsic
def copy_record(_: Any, target: Any, source: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        copy = builder.module.declare_intrinsic("llvm.memcpy", [_BYTES, _BYTES, _INT64])
        records = [builder.bitcast(record, _BYTES) for record in arguments]
        builder.call(copy, [*records, _INT64(target.size), _NOT_VOLATILE])

    return types.none(target, target), generate


@intrinsic
def clear_record(_: Any, record: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        fill = builder.module.declare_intrinsic("llvm.memset", [_BYTES, _INT64])
        builder.call(
            fill, [builder.bitcast(arguments[0], _BYTES), _BYTE(0), _INT64(record.size), _NOT_VOLATILE]
        )

    return types.none(record), generate


@intrinsic
def call_at(_: Any, address: Any, *records: Any) -> Any:
    """Call the `callback` at an address with some records. It returns an int, and must not raise."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values = [builder.extract_value(arguments[1], place) for place in range(len(records))]
        function = ir.FunctionType(_INT64, [value.type for value in values])
        return builder.call(builder.inttoptr(arguments[0], function.as_pointer()), values)

    return types.int64(types.int64, types.StarArgTuple.from_types(records)), generate


@intrinsic(prefer_literal=True)
def prefetch(_: Any, place: Any, lines: Any) -> Any:
    """Ask the processor for the first so many cache lines of a record or array, which will be needed soon."""
    if not isinstance(lines, types.IntegerLiteral):
        return None

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        start = arguments[0]
        if isinstance(place, types.Array):
            start = context.make_array(place)(context, builder, start).data
        word = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [_BYTES, word, word, word])
        fetch = builder.module.declare_intrinsic("llvm.prefetch", [_BYTES], kind)
        for line in range(lines.literal_value):
            address = builder.gep(builder.bitcast(start, _BYTES), [_INT64(line * CACHE_LINE)])
            builder.call(fetch, [address, word(0), word(3), word(1)])  # to read, into every cache, as data

    return types.none(place, lines), generate
