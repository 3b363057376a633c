"""What every command shares: its parser, and how it ends on bad input or Ctrl-C."""

import argparse
import io
import os
import re
import signal
import sys
import warnings
from collections.abc import Callable, Sequence
from typing import NoReturn

from ttr_sim._support.errors import InputError, suggestion
from ttr_sim._support.signals import SIGNALLED, stoppable

BAD_INPUT = 2


class Parser(argparse.ArgumentParser):
    """The parser of `python -m ttr_sim.NAME`. A mistake gets one line, not the whole usage."""

    def __init__(self, name: str, description: str | None) -> None:
        super().__init__(
            prog=f"ttr-sim {name}",
            description=description,
            allow_abbrev=False,  # an abbreviation would stop working when a flag is added
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )

    def take_several(self, flag: str, meaning: str) -> None:
        """Let a flag that other commands share take a list."""
        action = self._option_string_actions[flag]
        action.nargs, action.help = "+", f"{action.help}; of several, {meaning}"

    def error(self, message: str) -> NoReturn:
        unknown = re.match(r"unrecognized arguments: (--[\w-]+)", message)
        near = suggestion(unknown[1], self._option_string_actions) if unknown else ""
        raise InputError(f"{message}{near or ' (see --help)'}")


def show_warning(message: Warning | str, *_: object, **__: object) -> None:
    print(f"warning: {message}", file=sys.stderr)


def run(
    parser: Parser, command: Callable[[argparse.Namespace], int | None], argv: Sequence[str] | None
) -> int:
    """Parse `argv`, run the command and return its exit status. Warnings and errors are one line each."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # city names on a console that lacks their letters
    received: list[int] = []
    try:
        with stoppable() as received, warnings.catch_warnings():
            warnings.showwarning = show_warning
            status = command(parser.parse_args(argv)) or 0
        sys.stdout.flush()
    except BaseException as error:
        if received or isinstance(error, KeyboardInterrupt):
            print(f"{parser.prog}: interrupted", file=sys.stderr)
            return SIGNALLED + (received[0] if received else signal.SIGINT)
        if isinstance(error, BrokenPipeError):  # as in `... | head`
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 1
        if not isinstance(error, InputError | OSError):
            raise
        print(f"{parser.prog}: error: {error}", file=sys.stderr)
        return BAD_INPUT
    return status
