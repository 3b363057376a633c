"""The kernels that play a training game, note its decisions, and work out what each was worth.

The network estimates a seat's final margin and its final score, both from that seat's view. Its score less its rivals'
latest is a second estimate of the margin, with insight into their hands: it rewards a claim that spoils a ticket as
soon as the rival has looked. It also rewards merely showing one's strength, so the two are blended.
"""

import math
from typing import Annotated, Any, TypeAlias

from ttr_sim._core.kernels import list_legal, margin_of, nth_action, score_game, step
from ttr_sim._core.layout import ACTIONS, NONE, OVER, SCORE, Actions, Rules, RulesArray, State, States
from ttr_sim._jit import (
    FloatRows,
    Ints,
    array_of,
    clear_record,
    entry,
    inline,
    kernel,
    layout,
    local,
    record_of,
)
from ttr_sim._support.constants import MAX_SEATS
from ttr_sim.agents._internal import (
    BY_CALLER,
    CHANCES,
    EVALUATION,
    IN_PYTHON,
    Evaluation,
    Numbers,
    Seat,
    Seats,
    decide,
    drawn_option,
    find_chances,
    is_paying,
    lead_of,
    random_word,
    think,
)

WIN_SHARPNESS = 3.0  # a lead of a third of a unit is most of a win

NOTE = layout(
    *[
        (name, "i4") for name in ("seat", "first_option", "option_count", "chosen")
    ],  # NONE is chosen if it only watched
    ("paying", "?"),  # its estimate is learnt, but not relied on
    *[(name, "f4") for name in ("log_probability", "base", "score", "margin")],  # the last three in units
    *[(name, "f4") for name in ("worth", "advantage", "score_target", "margin_target")],
)
CURSOR = layout(
    *[(name, "i8") for name in ("first_note", "notes", "options")],
    *[(name, "f8") for name in ("gae_lambda", "win_weight", "insight")],
)
BY_SEAT = layout(*[(name, "f8", MAX_SEATS) for name in ("latest", "worth", "score", "margin")])

Note: TypeAlias = Annotated[Any, record_of(NOTE)]
NoteArray: TypeAlias = Annotated[Any, array_of(NOTE)]
Cursor: TypeAlias = Annotated[Any, record_of(CURSOR)]
Cursors: TypeAlias = Annotated[Any, array_of(CURSOR)]
BySeat: TypeAlias = Annotated[Any, record_of(BY_SEAT)]


@inline
def copy_numbers(target: Numbers, source: Numbers) -> None:
    for place in range(len(source)):
        target[place] = source[place]


@inline
def note_estimates(game: State, watcher: Seat, evaluation: Evaluation, note: Note) -> None:
    note.seat = game.seat
    note.paying = is_paying(game)
    note.option_count = evaluation.count
    note.chosen = NONE
    note.base = evaluation.base / watcher.mind.unit
    note.score = evaluation.score / watcher.mind.unit
    note.margin = evaluation.margin / watcher.mind.unit


@kernel
def note_decision(
    game: State,
    rules: Rules,
    watcher: Seat,
    legal: Actions,
    cursor: Cursor,
    notes: NoteArray,
    situations: FloatRows,
    options: FloatRows,
) -> int:
    """Note what the network makes of a position. If it is given `legal` actions, it draws one."""
    evaluation, chances = local(EVALUATION), local(CHANCES).of_option
    note = notes[cursor.notes]
    think(game, rules, watcher.planner, watcher.mind, legal, evaluation)
    note_estimates(game, watcher, evaluation, note)
    note.first_option = cursor.options
    copy_numbers(situations[cursor.notes], evaluation.situation.values)
    for place in range(evaluation.count):
        copy_numbers(options[cursor.options + place], evaluation.options[place].values)
    cursor.notes += 1
    cursor.options += evaluation.count
    if evaluation.count == 0:
        return NONE
    find_chances(evaluation, 1.0, chances)
    note.chosen = drawn_option(evaluation, chances, random_word(watcher))
    note.log_probability = math.log(chances[note.chosen])
    return evaluation.actions[note.chosen]


@inline
def worth_of(seats: BySeat, players: int, seat: int, cursor: Cursor) -> float:
    """A blend of winning and the lead, which is far less noisy."""
    own_view = seats.margin[seat]
    lead = own_view + cursor.insight * (lead_of(seats.latest, players, seat) - own_view)
    return (1 - cursor.win_weight) * lead + cursor.win_weight * math.tanh(WIN_SHARPNESS * lead)


@kernel
def find_worths(players: int, cursor: Cursor, notes: NoteArray, seats: BySeat) -> None:
    """What the game was worth to the mover at each note. It leaves each seat's last estimates in `seats`."""
    for seat in range(players):
        seats.latest[seat] = notes[cursor.first_note].score
        seats.margin[seat] = 0.0
    for place in range(cursor.first_note, cursor.notes):
        note = notes[place]
        if not note.paying:
            seats.latest[note.seat] = note.score
            seats.margin[note.seat] = note.margin
        note.worth = worth_of(seats, players, note.seat, cursor)


@kernel
def find_targets(game: State, rules: Rules, unit: float, cursor: Cursor, notes: NoteArray) -> None:
    """Generalised advantage estimation, undiscounted. A game that filled the notes ends on its last estimates."""
    seats, score = local(BY_SEAT), local(SCORE)
    find_worths(game.players, cursor, notes, seats)
    score_game(game, rules, score)
    for seat in range(game.players * (game.phase == OVER)):
        seats.latest[seat] = score.scores[seat] / unit
        seats.margin[seat] = margin_of(score, game.players, seat) / unit
    for seat in range(game.players):
        seats.worth[seat] = worth_of(seats, game.players, seat, cursor)
        seats.score[seat] = seats.latest[seat]
    for place in range(cursor.notes - 1, cursor.first_note - 1, -1):
        note = notes[place]
        seat = note.seat
        note.advantage = seats.worth[seat] - note.worth
        note.score_target = seats.score[seat] - note.base
        note.margin_target = seats.margin[seat]
        trust = 0.0 if note.paying else 1 - cursor.gae_lambda
        seats.worth[seat] += trust * (note.worth - seats.worth[seat])
        seats.score[seat] += trust * (note.score - seats.score[seat])
        seats.margin[seat] += trust * (note.margin - seats.margin[seat])


@entry
def play_episode(
    games: States,
    rules: RulesArray,
    seats: Seats,
    watchers: Seats,
    bots: Ints,
    cursors: Cursors,
    notes: NoteArray,
    situations: FloatRows,
    options: FloatRows,
) -> bool:
    """Play on until the game or the room for notes ends, or else False when an agent in Python is to move.

    The network plays the seats that are left to the caller, and watches the others.
    """
    game, cursor, legal = games[0], cursors[0], local(ACTIONS)
    while game.phase != OVER and cursor.notes < len(notes):
        seat, watcher = seats[game.seat], watchers[game.seat]
        list_legal(game, rules[0], legal)
        action = nth_action(legal, 0)
        is_choice = legal.count > 1
        if seat.bot != BY_CALLER:
            clear_record(legal)
        if is_choice and (legal.count or not is_paying(game)):
            action = note_decision(game, rules[0], watcher, legal, cursor, notes, situations, options)
        if seat.bot == IN_PYTHON:
            return False
        step(game, rules[0], action if seat.bot == BY_CALLER else decide(game, rules[0], seat, bots))
    if cursor.notes > cursor.first_note:
        find_targets(game, rules[0], watchers[0].mind.unit, cursor, notes)
    cursor.first_note = cursor.notes
    return True


@entry
def gather_options(notes: NoteArray, options: FloatRows, into: FloatRows, decisions: Ints) -> None:
    """Copy some notes' options end to end, and give each the place of its note."""
    pair = 0
    for place in range(len(notes)):
        for option in range(notes[place].first_option, notes[place].first_option + notes[place].option_count):
            copy_numbers(into[pair], options[option])
            decisions[pair] = place
            pair += 1
