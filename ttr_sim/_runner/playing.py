"""The kernels that play games. They stop for Python where a seat needs it, and go on later."""

from ttr_sim._core.kernels import deal, play_action, score_game, step
from ttr_sim._core.layout import OVER, Rules, RulesArray, Scores, State, States
from ttr_sim._jit import Ints, copy_record, entry, inline, now
from ttr_sim._runner.jobs import MOVE_ROOM, Job, Jobs, Progress, ProgressArray
from ttr_sim.agents._internal import IN_PYTHON, Seats, decide, take_seat

DONE, FULL, NEW_GAME, PYTHON_TO_MOVE, GAME_OVER = range(5)  # why `play_jobs` has stopped


@inline
def take_seats(game: State, seats: Seats, key: int) -> None:
    for number in range(game.players):
        take_seat(seats[number], number, key)


@inline
def is_kernels_move(game: State, seats: Seats) -> bool:
    return game.phase != OVER and seats[game.seat].bot > IN_PYTHON


@inline
def play_on(game: State, rules: Rules, seats: Seats, bots: Ints) -> None:
    while is_kernels_move(game, seats):
        step(game, rules, decide(game, rules, seats[game.seat], bots))


@entry
def seat_first(games: States, seats: Seats, key: int) -> None:
    take_seats(games[0], seats, key)


@entry
def play_first(games: States, rules: RulesArray, seats: Seats, bots: Ints) -> bool:
    """Play on in the first game, and say whether it is over."""
    play_on(games[0], rules[0], seats, bots)
    return games[0].phase == OVER


@inline
def begin_job(progress: Progress, job: Job, game: State, rules: Rules, entrants: Seats, seats: Seats) -> bool:
    """Deal the game, unless it has been set up, and seat its agents. Returns whether any needs Python."""
    if not progress.set_up:
        deal(game, rules, progress.players, job.seed)
    in_python = False
    for seat in range(game.players):
        copy_record(seats[seat], entrants[job.lineup[seat]])
        in_python |= seats[seat].bot == IN_PYTHON
    take_seats(game, seats, job.key)
    progress.begun = True
    progress.in_python = in_python
    return in_python


@inline
def play_noting_moves(
    progress: Progress, job: Job, game: State, rules: Rules, seats: Seats, bots: Ints
) -> None:
    """Play as `play_on` does, while there is room to record the moves."""
    clock = progress.clock if job.timed else 0
    noted = progress.move_count
    while is_kernels_move(game, seats) and noted < MOVE_ROOM:
        began = now(clock) if clock else 0
        action = decide(game, rules, seats[game.seat], bots)
        if clock:
            progress.nanoseconds[job.lineup[game.seat]] += max(0, now(clock) - began)
            progress.timed_moves[job.lineup[game.seat]] += 1
        play_action(game, rules, action)
        progress.moves[noted] = action
        noted += 1
    job.move_count += noted - progress.move_count
    progress.move_count = noted


@entry
def play_jobs(
    progress_array: ProgressArray,
    jobs: Jobs,
    games: States,
    scores: Scores,
    rules: RulesArray,
    entrants: Seats,
    seats: Seats,
    bots: Ints,
) -> int:
    """Play a buffer's jobs from where they stand, and say why it stopped.

    `seats` is room for the records of one game's agents.
    """
    progress = progress_array[0]
    while progress.job < progress.job_count:
        job = jobs[progress.job]
        if job.done:
            progress.job += 1
            continue
        game = games[progress.job if progress.set_up else 0]
        if not progress.begun and begin_job(progress, job, game, rules[0], entrants, seats):
            return NEW_GAME
        play_noting_moves(progress, job, game, rules[0], seats, bots)
        if game.phase != OVER:
            return FULL if progress.move_count == MOVE_ROOM else PYTHON_TO_MOVE
        if progress.in_python:
            progress.in_python = False
            return GAME_OVER
        score_game(game, rules[0], scores[progress.job])
        progress.job += 1
        progress.begun = False
    return DONE
