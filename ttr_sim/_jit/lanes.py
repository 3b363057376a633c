"""Vectors, which the processor works on all at once. Most hold `LANES` unsigned bytes."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

LANES = 32
_VECTOR = ir.VectorType(ir.IntType(8), LANES)
_INT32 = ir.IntType(32)


class _Lanes(types.Type):
    pass


_LANES = _Lanes("lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    row = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.bitcast(builder.gep(row.data, [arguments[1]]), _VECTOR.as_pointer())


def _lanewise(operation: str) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR, _VECTOR])
        return builder.call(
            builder.module.declare_intrinsic(f"llvm.{operation}.v{LANES}i8", (), kind), arguments
        )

    return _LANES(_LANES, _LANES), generate


@intrinsic
def read_lanes(_: Any, row: Any, first: Any) -> Any:
    """Return the bytes of a row, from its item `first` on."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=1)

    return _LANES(row, types.int64), generate


@intrinsic
def write_lanes(_: Any, row: Any, first: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=1)

    return types.none(row, types.int64, _LANES), generate


@intrinsic
def in_each_lane(_: Any, byte: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), builder.trunc(arguments[0], _VECTOR.element), _INT32(0))
        return builder.shuffle_vector(first, first, ir.VectorType(_INT32, LANES)(None))

    return _LANES(types.int64), generate


@intrinsic
def capped_sum(_: Any, lanes: Any, others: Any) -> Any:
    """Return their sums, or 255 where that is less."""
    return _lanewise("uadd.sat")


@intrinsic
def lesser(_: Any, lanes: Any, others: Any) -> Any:
    return _lanewise("umin")


@intrinsic
def equal_lanes(_: Any, lanes: Any, others: Any) -> Any:
    """Return a bit for each lane in which they are equal."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        equal = builder.bitcast(builder.icmp_unsigned("==", *arguments), ir.IntType(LANES))
        return builder.zext(equal, ir.IntType(64))

    return types.int64(_LANES, _LANES), generate


@intrinsic
def union(_: Any, lanes: Any, others: Any) -> Any:
    return _LANES(_LANES, _LANES), lambda _, builder, __, both: builder.or_(*both)


@intrinsic(prefer_literal=True)
def least_of(_: Any, row: Any, count: Any) -> Any:
    """Return the least of the first `count` signed numbers of a row. `count` is a constant."""
    bits, size = row.dtype.bitwidth, count.literal_value
    vector = ir.VectorType(ir.IntType(bits), size)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(row)(context, builder, arguments[0]).data
        kind = ir.FunctionType(vector.element, [vector])
        least = builder.module.declare_intrinsic(f"llvm.vector.reduce.smin.v{size}i{bits}", (), kind)
        return builder.call(
            least, [builder.load(builder.bitcast(data, vector.as_pointer()), align=bits // 8)]
        )

    return row.dtype(row, count), generate
