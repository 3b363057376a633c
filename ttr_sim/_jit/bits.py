"""Sets as the bits of 64-bit words."""

from typing import Annotated, Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model

from ttr_sim._jit.decorators import inline
from ttr_sim._jit.records import array_of

WORD = 64
Words: TypeAlias = Annotated[Any, array_of(np.int64, layout="A")]
_INT64 = ir.IntType(WORD)


class _Members(types.SimpleIteratorType):
    """It points to two words on the stack: the bits that are left, and the number of bit 0."""


_MEMBERS = _Members("members", types.int64)
register_model(_Members)(lambda manager, kind: models.PrimitiveModel(manager, kind, _INT64.as_pointer()))


@intrinsic
def members(_: Any, bits: Any, word: Any) -> Any:
    """Iterate over the members of a set that are in one of its words, in ascending order."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        with builder.goto_entry_block():
            state = builder.alloca(_INT64, 2)
        builder.store(arguments[0], state)
        builder.store(builder.mul(arguments[1], _INT64(WORD)), builder.gep(state, [_INT64(1)]))
        return state

    return _MEMBERS(types.int64, types.int64), generate


@lower_builtin("iternext", _Members)
def _next_member(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    left = builder.load(arguments[0])
    first = builder.load(builder.gep(arguments[0], [_INT64(1)]))
    builder.store(builder.and_(left, builder.sub(left, _INT64(1))), arguments[0])
    step = context.make_helper(builder, signature.return_type)
    step.first = builder.add(first, builder.cttz(left, ir.IntType(1)(0)))
    step.second = builder.icmp_signed("!=", left, _INT64(0))
    return step._getvalue()


@intrinsic
def lowest(_: Any, word: Any) -> Any:
    """Return the index of the lowest set bit of a word that is not zero."""
    return types.int64(types.int64), lambda _, builder, __, words: builder.cttz(words[0], ir.IntType(1)(1))


@intrinsic
def count_bits(_: Any, word: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, words: builder.ctpop(words[0])


@inline
def word_of(index: int) -> int:
    """Find which word of a bit set holds this index."""
    return index >> 6


@inline
def bit_of(index: int) -> int:
    """Return this index's bit within its word."""
    return 1 << (index & (WORD - 1))


@inline
def holds(words: Words, index: int) -> bool:
    return words[word_of(index)] & bit_of(index) != 0
