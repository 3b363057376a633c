"""Machine operations that Numba does not offer: bit tricks on 64-bit words, and records on the stack."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ttr_sim._core.jit import inline

WORD = 64
_ONE_WORD = types.int64(types.int64)


@intrinsic
def lowest(typing_context: Any, word: Any) -> Any:
    """The index of the lowest set bit of a word that is not zero."""
    return _ONE_WORD, lambda _, builder, __, args: builder.cttz(args[0], cgutils.true_bit)


@intrinsic
def without_lowest(typing_context: Any, word: Any) -> Any:
    """A word with its lowest set bit cleared. Numba's own signed subtraction may not overflow."""
    one = ir.Constant(ir.IntType(WORD), 1)
    return _ONE_WORD, lambda _, builder, __, args: builder.and_(args[0], builder.sub(args[0], one))


@intrinsic
def count_bits(typing_context: Any, word: Any) -> Any:
    return _ONE_WORD, lambda _, builder, __, args: builder.ctpop(args[0])


@intrinsic
def local(typing_context: Any, dtype: Any) -> Any:
    """An uninitialised record of this dtype, which lives until the calling kernel returns."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        with builder.goto_entry_block():
            record = builder.alloca(context.get_data_type(dtype.dtype))
        record.align = WORD
        return record

    return dtype.dtype(dtype), generate


@intrinsic
def copy_record(typing_context: Any, target: Any, source: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        cgutils.raw_memcpy(builder, args[0], args[1], context.get_constant(types.intp, target.size), 1)
        return context.get_dummy_value()

    return types.none(target, target), generate


@intrinsic
def clear_record(typing_context: Any, record: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        cgutils.memset(builder, args[0], context.get_constant(types.intp, record.size), 0)
        return context.get_dummy_value()

    return types.none(record), generate


@inline
def word_of(index: int) -> int:
    """Which word of a bit set holds this index."""
    return index >> 6


@inline
def bit_of(index: int) -> int:
    """This index's bit within its word."""
    return 1 << (index & (WORD - 1))
