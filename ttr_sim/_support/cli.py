"""What every command shares: its parser, and how it ends on bad input or Ctrl-C."""

import argparse
import io
import os
import sys
import warnings
from collections.abc import Callable, Sequence
from typing import NoReturn

from ttr_sim._support.errors import InputError

BAD_INPUT = 2
INTERRUPTED = 130


class Parser(argparse.ArgumentParser):
    """The parser of `python -m ttr_sim.NAME`. A mistake gets one line, not the whole usage."""

    def __init__(self, name: str, description: str | None) -> None:
        super().__init__(
            prog=f"ttr-sim {name}",
            description=description,
            allow_abbrev=False,  # an abbreviation would stop working when a flag is added
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see --help)")


def run(
    parser: Parser, command: Callable[[argparse.Namespace], int | None], argv: Sequence[str] | None
) -> int:
    """Parse `argv`, run the command and return its exit status. Warnings and errors are one line each."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # city names on a console that lacks their letters
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: print(f"warning: {message}", file=sys.stderr)
            status = command(parser.parse_args(argv)) or 0
        sys.stdout.flush()
    except BrokenPipeError:  # as in `... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (InputError, OSError) as error:
        print(f"{parser.prog}: error: {error}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        print(f"{parser.prog}: interrupted", file=sys.stderr)
        return INTERRUPTED
    return status
