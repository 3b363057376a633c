"""The record of whoever sits at a seat: which bot it is, its random stream, and what it remembers."""

from typing import Annotated, Any, TypeAlias

import numpy as np

from ttr_sim._core.kernels import derive
from ttr_sim._jit import array_of, inline, layout, record_of
from ttr_sim.agents._network.records import NETWORK_STATE
from ttr_sim.agents._planner.records import PLANNER
from ttr_sim.agents._registry import bot_number

RANDOM, GREEDY, HOARDER, PLANNING, POLICY = map(
    bot_number, ("random", "greedy", "hoarder", "planner", "policy")
)
FIRST_SEAT_STREAM = 16  # children of a seed below this belong to the deal

SEAT = layout(("bot", "i8"), ("stream", "u8", 4), ("planner", PLANNER), ("policy", NETWORK_STATE))
Seat: TypeAlias = Annotated[Any, record_of(SEAT)]
Seats: TypeAlias = Annotated[Any, array_of(SEAT)]

_1, _3, _11, _24, _40 = (np.uint64(number) for number in (1, 3, 11, 24, 40))


@inline
def forget_game(seat: Seat) -> None:
    seat.planner.plan.valid = False
    seat.policy.survey.key = 0


@inline
def take_seat(seat: Seat, number: int, key: int) -> None:
    """Get ready for a game. The stream follows from the key and the seat's number alone."""
    for word in range(3):
        seat.stream[word] = np.uint64(derive(key, FIRST_SEAT_STREAM + 3 * number + word))
    seat.stream[3] = _1
    forget_game(seat)


@inline
def random_word(seat: Seat) -> int:
    """Return the next word of NumPy's SFC64, so a bot draws alike here and from the `Generator` of a Python game."""
    a, b, c, counter = seat.stream[0], seat.stream[1], seat.stream[2], seat.stream[3]
    word = a + b + counter
    seat.stream[0], seat.stream[1] = b ^ (b >> _11), c + (c << _3)
    seat.stream[2], seat.stream[3] = (c << _24 | c >> _40) + word, counter + _1
    return int(np.int64(word))
