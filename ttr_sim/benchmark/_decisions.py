"""The tables of single decisions: collecting an agent's answers, storing them, and scoring them."""

import json
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np

from ttr_sim._editions import edition
from ttr_sim._runner import HANG_SECONDS, Entrant, Outcomes, Runner, enter, examine, recheck_stored
from ttr_sim._support.errors import InputError
from ttr_sim._support.files import write_whole
from ttr_sim._support.progress import progress_bar
from ttr_sim._support.text import read_json
from ttr_sim.benchmark._asking import Question, Questionnaire
from ttr_sim.benchmark._entry import Entry, RunOptions, identity_of
from ttr_sim.benchmark._suites import DecisionTable, content_hash

ANSWERS_FILE = "answers.json"


class _Journal:
    """The answers so far, by "table/number". If the run has a folder, they are kept there as they come."""

    def __init__(self, entrant: Entrant, options: RunOptions) -> None:
        self._path = options.folder and options.folder / ANSWERS_FILE
        self._header = identity_of(entrant) | {"move_time": options.move_time}
        self.answers: dict[str, dict[str, Any]] = {}
        self.usage: dict[str, float] = {}
        if self._path is not None and self._path.exists():
            self._resume(read_json(self._path))

    def _resume(self, stored: Any) -> None:
        if not isinstance(stored, dict) or stored.pop("checksum", None) != content_hash(stored):
            raise InputError(f"{self._path} is damaged; delete it to have the agent asked again")
        for key, here in self._header.items():
            if stored[key] != here:
                change = f"its {key} is {stored[key]!r} there and {here!r} here"
                raise InputError(
                    f"{self._path} holds another agent's answers: {change}. Choose another folder"
                )
        self.answers, self.usage = stored["answers"], stored["usage"]

    def add(self, answers: dict[str, dict[str, Any]], usage: dict[str, float]) -> None:
        self.answers |= answers
        self.usage |= {name: self.usage.get(name, 0) + count for name, count in usage.items()}
        if self._path is not None:
            stored = {"format_version": 1, **self._header, "usage": self.usage, "answers": self.answers}
            write_whole(self._path, json.dumps(stored | {"checksum": content_hash(stored)}))


def _key(question: Question) -> str:
    return f"{question.table}/{question.number}"


def ask_decisions(agent: Any, tables: Sequence[DecisionTable], options: RunOptions) -> Entry:
    """Ask the agent about each decision that it has not answered yet."""
    questions = [
        Question(table.name, number, decision["position"], zlib.crc32(f"{table.name}/{number}".encode()))
        for table in tables
        for number, decision in enumerate(table.decisions)
    ]
    rules = edition(tables[0].board)
    (entrant,) = examine(enter([agent]), rules)
    journal = _Journal(entrant, options)
    new = [question for question in questions if _key(question) not in journal.answers]
    must_check = entrant.may_change and not options.trust_stored
    stored = [question for question in questions if must_check and _key(question) in journal.answers]
    if stored or new:
        _ask(Questionnaire(rules, [*stored, *new]), len(stored), entrant, journal, options)

    entry = Entry(identity_of(entrant), {table.name: [] for table in tables}, usage=journal.usage)
    for question in questions:
        answer = journal.answers[_key(question)]
        entry.moves[question.table].append(answer["move"])
        if "forfeit" in answer:
            entry.forfeits.append({"table": question.table, "number": question.number} | answer["forfeit"])
    return entry


def _ask(
    workload: Questionnaire, stored: int, entrant: Entrant, journal: _Journal, options: RunOptions
) -> None:
    """Ask the agent its questions.

    The first `stored` questions have answers already, and the agent must give a sample of those again.
    """
    total = len(workload.questions)
    keys = map(_key, workload.questions)
    runner = Runner(
        workload,
        workload.entrants(entrant),
        games=total,
        workers=options.workers,
        scheduler=options.scheduler,
        time_limit=options.move_time or HANG_SECONDS,
    )
    with runner, progress_bar(total - stored, "decisions", options.progress) as advance:
        if stored and options.folder:
            answers = [journal.answers[key] for key in islice(keys, stored)]
            recheck_stored(runner, [_outcomes(0, answers)], _outcomes, options.folder)
        for task in runner.play(stored, total):
            usage = {name: amount for (_, name), amount in task.usage.items()}
            journal.add({next(keys): answer for answer in task.result}, usage)
            advance(len(task.result))


def _outcomes(start: int, answers: Sequence[dict[str, Any]]) -> Outcomes:
    moves = np.array([[int(answer["move"] or -1)] for answer in answers])
    numbered = enumerate(answers, start)
    return Outcomes(
        start, moves, {place: each["forfeit"]["cause"] for place, each in numbered if "forfeit" in each}
    )


def score_decisions(table: DecisionTable, entry: Entry) -> Iterator[dict[str, Any]]:
    """Yield what each answer loses against the best move. A forfeit loses as much as the worst move.

    Raises:
        InputError: If an answer is not a legal move.
    """
    rules, forfeited = edition(table.board), entry.forfeited(table.name)
    for number, (decision, answer) in enumerate(zip(table.decisions, entry.moves[table.name], strict=True)):
        worths = {move: worth for move, (worth, _) in decision["moves"].items()}
        best = max(worths, key=worths.__getitem__)
        move = None
        if number not in forfeited:
            with suppress(ValueError):
                move = rules.describe(int(answer))
            if move not in worths:
                raise InputError(f"decision {number} of {table.name}: {move or answer!r} is not a legal move")
        yield {
            "table": table.name,
            "decision": number,
            "move": move,
            "best": best,
            "points_lost": round(worths[best] - (min(worths.values()) if move is None else worths[move]), 2),
            "forfeited": move is None,
            "position": decision["position"],
        }
