"""Blocks of `BLOCK` float32 numbers, which the processor works on with whatever vectors it has.

Each operation is one rounded sum or product in each lane, in a fixed order and never fused. IEEE 754 then gives the
same bits on every processor, whatever the width of its vectors.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

BLOCK = 64
_FLOAT, _INT32 = ir.FloatType(), ir.IntType(32)
_VECTOR = ir.VectorType(_FLOAT, BLOCK)


class _Block(types.Type):
    pass


_BLOCK = _Block("block")
register_model(_Block)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    row = context.make_array(signature.args[0])(context, builder, arguments[0])
    if context.enable_boundscheck:
        cgutils.do_boundscheck(
            context,
            builder,
            builder.add(arguments[1], arguments[1].type(BLOCK - 1)),
            builder.extract_value(row.shape, 0),
        )
    return builder.bitcast(builder.gep(row.data, [arguments[1]]), _VECTOR.as_pointer())


def _lanes(builder: Any, vector: Any, places: Any) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INT32, len(places))(list(places)))


@intrinsic
def floats_at(_: Any, address: Any, count: Any) -> Any:
    """Return the float32 array at an address. Python must keep it alive."""
    kind = types.Array(types.float32, 1, "C")

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(kind)(context, builder)
        size = cgutils.intp_t(4)
        data = builder.inttoptr(arguments[0], _FLOAT.as_pointer())
        context.populate_array(
            array, data=data, shape=[arguments[1]], strides=[size], itemsize=size, meminfo=None
        )
        return array._getvalue()

    return kind(types.int64, types.int64), generate


@intrinsic
def read_block(_: Any, row: Any, first: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return _BLOCK(row, types.int64), generate


@intrinsic
def write_block(_: Any, row: Any, first: Any, block: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return types.none(row, types.int64, _BLOCK), generate


@intrinsic
def add_scaled(_: Any, total: Any, block: Any, factor: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        factors = _lanes(builder, builder.insert_element(_VECTOR(None), arguments[2], _INT32(0)), [0] * BLOCK)
        return builder.fadd(arguments[0], builder.fmul(arguments[1], factors))

    return _BLOCK(_BLOCK, _BLOCK, types.float32), generate


@intrinsic
def rectified(_: Any, block: Any) -> Any:
    """Return zero in place of each number that is not above it."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(
            builder.fcmp_ordered(">", arguments[0], _VECTOR(None)), arguments[0], _VECTOR(None)
        )

    return _BLOCK(_BLOCK), generate


@intrinsic
def nonzero_lanes(_: Any, block: Any) -> Any:
    """Return a bit for each number that is not zero."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(builder.fcmp_ordered("!=", arguments[0], _VECTOR(None)), ir.IntType(BLOCK))

    return types.int64(_BLOCK), generate


@intrinsic
def dot(_: Any, block: Any, other: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sums = builder.fmul(*arguments)
        while (half := sums.type.count // 2) >= 1:
            sums = builder.fadd(
                _lanes(builder, sums, range(half)), _lanes(builder, sums, range(half, 2 * half))
            )
        return builder.extract_element(sums, _INT32(0))

    return types.float32(_BLOCK, _BLOCK), generate
