"""Jobs, and the buffer that they are played in. A job is one game: its start, and who sits where."""

import mmap
from itertools import accumulate
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import numpy as np

from ttr_sim._core.layout import SCORE, STATE
from ttr_sim._editions import Edition
from ttr_sim._game import Game, game_in
from ttr_sim._jit import array_of, layout, record_of
from ttr_sim._support.constants import MAX_SEATS

MAX_AGENTS = 256
MAX_COUNTS, MAX_NAME_BYTES = 16, 64  # of each agent's `usage`
MAX_JOBS = 1 << 14  # at once
MAX_SET_UP = 128  # at once, of jobs whose games are set up beforehand
MOVE_ROOM = 1 << 18  # the kernel returns when it has made so many, which also lets Ctrl-C in
FIRST_KEY = 2  # the first child of a deal's seed that its shuffles leave for the agents
RNG_WORDS = 6  # in a generator's state
_ALIGNMENT = 64

JOB = layout(
    ("seed", "i8"),  # of the deal
    ("key", "i8"),  # of the agents' random streams
    ("lineup", "i2", MAX_SEATS),  # places among the entrants
    ("timed", "?"),  # whether compiled bots are; reading the clock costs as much as a random move
    ("done", "?"),  # it has been played in a batch
    ("move_count", "i4"),
)
PROGRESS = layout(
    *[(name, "i8") for name in ("players", "job_count", "clock")],
    ("set_up", "?"),  # job n is played in game n, which is ready; otherwise each is dealt in game 0
    ("job", "i8"),  # those before this one are scored
    ("begun", "?"),
    ("in_python", "?"),  # the job has agents that are still to be told of its end
    ("tracks_memory", "?"),  # whether to note how much memory each call takes
    *[(name, "i8", MAX_SEATS) for name in ("growth", "greatest_growth")],  # bytes, in all and in one call
    ("timed_seat", "i8"),  # the seat whose Python code is running, or NONE
    ("deadline", "f8"),  # for that seat, by `time.monotonic`
    ("rng", "u8", RNG_WORDS),  # the state of that seat's generator, as it was called
    *[(name, "i8", MAX_AGENTS) for name in ("nanoseconds", "timed_moves")],
    ("move_count", "i8"),
    ("moves", "i2", MOVE_ROOM),
)
COUNT = np.dtype([("name", f"S{MAX_NAME_BYTES}"), ("amount", "f8")])  # one with no name is free
Job: TypeAlias = Annotated[Any, record_of(JOB)]
Jobs: TypeAlias = Annotated[Any, array_of(JOB)]
Progress: TypeAlias = Annotated[Any, record_of(PROGRESS)]
ProgressArray: TypeAlias = Annotated[Any, array_of(PROGRESS)]

_ARRAYS = (
    (PROGRESS, 1),
    (JOB, MAX_JOBS),
    (STATE, MAX_SET_UP),
    (SCORE, MAX_JOBS),
    (COUNT, MAX_AGENTS * MAX_COUNTS),
)
*_STARTS, _SIZE = accumulate((kind.itemsize * count // _ALIGNMENT + 1 for kind, count in _ARRAYS), initial=0)


class JobBuffer:
    """The arrays that one worker plays in: the jobs, their games and scores, and the `progress` through them.

    With a `path` they are mapped from that file, so two processes share them, and they outlast the one that plays.
    """

    def __init__(self, path: Path | None = None) -> None:
        if path is None:
            memory = mmap.mmap(-1, _SIZE * _ALIGNMENT)
        else:
            with path.open("a+b") as file:
                file.write(bytes(_SIZE * _ALIGNMENT - file.tell()))  # so that a full disk fails now
                file.flush()
                memory = mmap.mmap(file.fileno(), 0)
        self.progress_array, self.jobs, self.states, self.scores, usage = (
            np.frombuffer(memory, kind, count, start * _ALIGNMENT)
            for (kind, count), start in zip(_ARRAYS, _STARTS, strict=True)
        )
        self.progress = self.progress_array[0]
        self.usage = usage.reshape(MAX_AGENTS, MAX_COUNTS)
        # The fields of `progress` as arrays, which are quicker to reach at each move.
        self.fields = {name: self.progress_array[name] for name in PROGRESS.names or ()}

    def lineup(self) -> list[int]:
        """Return the entrant in each seat of the job in progress."""
        return self.jobs["lineup"][self.progress["job"], : self.progress["players"]].tolist()

    def game(self, edition: Edition) -> Game:
        """Return the game in progress, and not a copy of it."""
        place = self.progress["job"] if self.progress["set_up"] else 0
        return game_in(self.states[place : place + 1], edition)

    def note_move(self, action: int) -> None:
        fields = self.fields
        fields["moves"][0, fields["move_count"][0]] = action
        fields["move_count"][0] += 1
        self.jobs["move_count"][fields["job"][0]] += 1
