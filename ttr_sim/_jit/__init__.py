"""Turning kernels into machine code. No other package uses Numba or llvmlite.

It offers the names here, and the modules `bits` and `lanes`.
"""

from ttr_sim._jit.ahead import compile_ahead
from ttr_sim._jit.blocks import (
    BLOCK,
    add_scaled,
    dot,
    floats_at,
    nonzero_lanes,
    read_block,
    rectified,
    write_block,
)
from ttr_sim._jit.clock import NANOSECONDS, clock_address, now, watch_compiler
from ttr_sim._jit.decorators import (
    UnknownNumbaWarning,
    address_of,
    atomic,
    callback,
    entry,
    inline,
    kernel,
    shared,
)
from ttr_sim._jit.records import (
    FlagRows,
    Flags,
    FloatRows,
    Floats,
    IntRows,
    Ints,
    array_of,
    blank_records,
    call_at,
    clear_record,
    copy_record,
    layout,
    local,
    prefetch,
    record_of,
    with_values,
)
