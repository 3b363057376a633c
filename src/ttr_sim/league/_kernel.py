"""The one entry that plays a league's games. It stops for Python where a seat needs it, and goes on later."""

import ctypes
import sys
from typing import Annotated, Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from ttr_sim._constants import MAX_SEATS
from ttr_sim._core.calls import deal_seed
from ttr_sim._core.deal import deal
from ttr_sim._core.jit import array_of, entry, inline, record_of
from ttr_sim._core.layout import OVER, Rules, RulesArray, Scores, State, States, layout
from ttr_sim._core.machine import local
from ttr_sim._core.scoring import score_game
from ttr_sim._core.step import step
from ttr_sim.agents._play import decide
from ttr_sim.agents._seat import IN_PYTHON, Seats, take_seat

MAX_AGENTS = 256
MAX_BATCH = 1 << 15  # games
MOVE_ROOM = 1 << 18  # the entry returns when it has made so many, which also lets Ctrl-C in
TIMED_EVERY = 32  # deals; reading the clock costs as much as a random move
FIRST_KEY = 2  # the child of a deal's seed that the bots of its first rotation draw from
NANOSECONDS = 10**9

DONE, FULL, NEW_GAME, PYTHON_TO_MOVE = range(4)

# A batch of games in progress. Those before `index` are scored.
SHEET = layout(
    *[(name, "i8") for name in ("seed", "players", "games_per_deal", "first_game", "count")],
    ("index", "i8"),
    ("dealt", "i8"),  # whether game `index` has begun
    ("used", "i8"),  # of `moves`
    ("thinker", "i8"),  # the seat whose Python code is running, or NONE
    ("deadline", "f8"),  # for the thinker, by `time.monotonic`
    ("rng", "u8", 6),  # the state of the thinker's generator, as it was called
    ("nanoseconds", "i8", MAX_AGENTS),
    ("timed_moves", "i8", MAX_AGENTS),
    ("lineups", "i2", (MAX_BATCH, MAX_SEATS)),
    ("move_counts", "i4", MAX_BATCH),
    ("moves", "i2", MOVE_ROOM),
)
Sheet: TypeAlias = Annotated[Any, record_of(SHEET)]
Sheets: TypeAlias = Annotated[Any, array_of(SHEET)]

_TIMESPEC = layout(("seconds", "i8"), ("nanoseconds", "i4"), ("padding", "i4"))
_TIME_UTC = 1


def clock_address() -> int:
    """Where C's `timespec_get` is in this process, or 0. Numba offers no clock of its own."""
    library, name = ("ucrtbase", "_timespec64_get") if sys.platform == "win32" else (None, "timespec_get")
    try:
        return ctypes.cast(ctypes.CDLL(library)[name], ctypes.c_void_p).value or 0
    except (OSError, AttributeError):
        return 0


@intrinsic
def _read_clock(typing_context: Any, address: Any, timespec: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        c_int = ir.IntType(32)
        function = builder.inttoptr(args[0], ir.FunctionType(c_int, [args[1].type, c_int]).as_pointer())
        builder.call(function, [args[1], c_int(_TIME_UTC)])
        return context.get_dummy_value()

    return types.none(types.int64, timespec), generate


@inline
def now(clock: int) -> int:
    moment = local(_TIMESPEC)
    _read_clock(clock, moment)
    return moment.seconds * NANOSECONDS + moment.nanoseconds


@inline
def begin_game(sheet: Sheet, game: State, rules: Rules, seats: Seats) -> bool:
    """Deal game `index` and seat its agents. Returns whether Python plays any of them."""
    number = sheet.first_game + sheet.index
    seed = deal_seed(sheet.seed, number // sheet.games_per_deal)
    deal(game, rules, sheet.players, seed)
    key, in_python = deal_seed(seed, FIRST_KEY + number % sheet.players), False
    for seat in range(sheet.players):
        agent = sheet.lineups[sheet.index, seat]
        take_seat(seats[agent], seat, key)
        in_python |= seats[agent].bot == IN_PYTHON
    sheet.dealt, sheet.move_counts[sheet.index] = 1, 0
    return in_python


@inline
def play_game(sheet: Sheet, game: State, rules: Rules, seats: Seats, clock: int) -> None:
    """Play until the game is over, Python is to move, or there is no room for another move."""
    index, used = sheet.index, sheet.used
    timed = clock != 0 and (sheet.first_game + index) // sheet.games_per_deal % TIMED_EVERY == 0
    while game.phase != OVER and used < MOVE_ROOM:
        agent = sheet.lineups[index, game.seat]
        if seats[agent].bot == IN_PYTHON:
            break
        began = now(clock) if timed else 0
        action = decide(game, rules, seats[agent])
        if timed:
            sheet.nanoseconds[agent] += max(0, now(clock) - began)
            sheet.timed_moves[agent] += 1
        step(game, rules, action)
        sheet.moves[used] = action
        used += 1
    sheet.move_counts[index] += used - sheet.used
    sheet.used = used


@entry
def play_sheet(
    sheets: Sheets, games: States, rules: RulesArray, seats: Seats, scores: Scores, clock: int
) -> int:
    """Play on in `games[0]`, and say why it stopped. `seats` has a record for each agent of the league."""
    sheet, game = sheets[0], games[0]
    while sheet.index < sheet.count:
        if not sheet.dealt and begin_game(sheet, game, rules[0], seats):
            return NEW_GAME
        play_game(sheet, game, rules[0], seats, clock)
        if game.phase != OVER:
            return FULL if sheet.used == MOVE_ROOM else PYTHON_TO_MOVE
        score_game(game, rules[0], scores[sheet.index])
        sheet.index += 1
        sheet.dealt = 0
    return DONE
