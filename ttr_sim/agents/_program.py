"""A bot in any language: a program that reads lines of JSON, and answers with an action's text."""

import json
import os
import shlex
import shutil
import struct
import subprocess
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, ClassVar

import numpy as np

from ttr_sim._game import Result, View, seed_from
from ttr_sim._support.errors import AgentError, IllegalActionError, shown
from ttr_sim._support.processes import Tethered, cause_of_exit
from ttr_sim.agents._compiled import require_move
from ttr_sim.agents._protocol import Agent

EXEC = "exec"
PROTOCOL = 1
MAX_LINE = 4096  # bytes of a reply
START_SECONDS = 30.0  # that a program may take before it first reads, without being charged for them
PARTING_SECONDS = 0.2
SEED_BITS = 32  # which every language can hold


class ProgramError(AgentError):
    """A program that died or broke the protocol. `cause` is a forfeit's."""

    def __init__(self, message: str, cause: str = "crash") -> None:
        super().__init__(message)
        self.cause = cause


def words_of(command: str) -> list[str]:
    try:
        words = shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
    except ValueError as error:
        raise AgentError(f"cannot split the command into words ({error}); quote it as for a shell") from None
    if not words:
        raise AgentError("give a command, as in exec:./my_bot or 'exec:node my_bot.js'")
    return [os.path.expanduser(word) for word in words]  # noqa: PTH111


def _dismiss(process: Tethered) -> None:
    with suppress(OSError, subprocess.TimeoutExpired):
        assert process.stdin is not None
        process.stdin.close()
        process.wait(PARTING_SECONDS)
    process.close()
    assert process.stdout is not None
    process.stdout.close()


def _unread_bytes(process: Any) -> int:
    """Count the bytes that a process has yet to read, where the system tells."""
    with suppress(ImportError, OSError):
        import fcntl
        import termios

        return struct.unpack("i", fcntl.ioctl(process.stdin, termios.FIONREAD, bytes(4)))[0]
    return 0


class Program(Agent):
    """An agent that is a program. It is started when it is first needed, and again after any fault."""

    while_starting: ClassVar[tuple[Callable[[], None], Callable[[], None]]] = (lambda: None, lambda: None)

    def __init__(self, command: str) -> None:
        self.words = words_of(command)
        if shutil.which(self.words[0]) is None:
            advice = "it is started without a shell, so give a path such as ./my_bot, or a name on the PATH"
            raise AgentError(f"there is no program {self.words[0]!r} that can be run; {advice}")
        self._process: Any = None
        self._in_game = False

    def reset(self) -> None:
        self._in_game = False

    def act(self, view: View, rng: np.random.Generator) -> str:
        require_move(view)
        legal = [view.describe(action) for action in view.legal_actions()]
        seed = seed_from(rng) % 2**SEED_BITS
        # The table will say what is wrong with an illegal reply.
        with suppress(IllegalActionError), self._stopped_by_any_fault():
            self._tell(view, {"type": "act", "position": view.position(), "legal": legal, "seed": seed})
            reply = self._hear()
            if reply not in legal and view.parse(reply) not in view.legal_actions():
                self._stop()
        return reply

    def finish(self, view: View, result: Result) -> None:
        with self._stopped_by_any_fault():
            self._tell(view, {"type": "end", "scores": result.scores, "winners": result.winners})
        self._in_game = False

    @contextmanager
    def _stopped_by_any_fault(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self._stop()
            raise

    def _tell(self, view: View, message: dict[str, Any]) -> None:
        if not self._in_game:
            self._begin_game(view)
        self._write(message)

    def _begin_game(self, view: View) -> None:
        is_new = self._process is None
        if is_new:
            try:
                self._process = Tethered(self.words)
            except OSError as error:
                raise ProgramError(f"cannot start {self.words[0]}: {error.strerror}") from None
            self._end = weakref.finalize(self, _dismiss, self._process)
        edition = view.edition
        table = {"seat": view.seat, "players": view.players, "edition": edition.name}
        self._write(
            {
                "type": "start",
                "protocol": PROTOCOL,
                **table,
                "board": edition.board.to_dict(),
                "rules": dict(edition.rules),
            }
        )
        self._in_game = True
        if is_new:
            self._wait_until_it_reads()

    def _wait_until_it_reads(self) -> None:
        began, ended = Program.while_starting
        deadline = time.monotonic() + START_SECONDS
        began()
        try:
            while (
                _unread_bytes(self._process) and self._process.poll() is None and time.monotonic() < deadline
            ):
                time.sleep(0.002)
        finally:
            ended()

    def _write(self, message: dict[str, Any]) -> None:
        try:
            self._process.stdin.write(json.dumps(message, separators=(",", ":")).encode() + b"\n")
            self._process.stdin.flush()
        except OSError:
            raise self._death() from None

    def _hear(self) -> str:
        heard = b""
        while b"\n" not in heard and len(heard) <= MAX_LINE:
            if not (more := self._process.stdout.read1(MAX_LINE + 1)):
                raise self._death()
            heard += more
        line, _, rest = heard.partition(b"\n")
        if len(line) > MAX_LINE:
            raise ProgramError(f"its reply is longer than the limit of {MAX_LINE:,} bytes", "illegal_action")
        if rest.strip():
            advice = "reply once to each `act` and to nothing else, and print other things to standard error"
            raise ProgramError(f"it wrote more than one line: {shown(heard)}; {advice}", "illegal_action")
        return line.decode("utf-8-sig", "replace").strip()

    def _death(self) -> ProgramError:
        try:
            return ProgramError(cause_of_exit(self._process.wait(PARTING_SECONDS)))
        except subprocess.TimeoutExpired:
            return ProgramError("it closed its input or output")

    def _stop(self) -> None:
        if self._process is not None:
            self._end()
        self._process = None
        self._in_game = False

    def __reduce__(self) -> tuple[Any, ...]:
        return Program, (shlex.join(self.words),)

    def __repr__(self) -> str:
        return f"{EXEC}:{shlex.join(self.words)}"


def is_program(spec: str) -> bool:
    return spec.strip().partition(":")[0] == EXEC
