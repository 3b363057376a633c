"""A progress bar on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec

LOG_SECONDS = 30  # between lines, where standard error is a file


@contextmanager
def progress_bar(
    total: int | None, unit: str = "games", show: bool = True
) -> Iterator[Callable[[int], None]]:
    """Yield a function that moves the bar on by some amount. A log gets an occasional line instead."""
    if not show:
        yield lambda amount: None
    elif sys.stderr.isatty() or ("ipykernel" in sys.modules and find_spec("ipywidgets")):
        from rich import progress
        from rich.console import Console

        columns = (progress.BarColumn(), progress.MofNCompleteColumn(), unit, progress.TimeRemainingColumn())
        console = Console(stderr=True)
        with progress.Progress(*columns, console=console, transient=True, refresh_per_second=4) as bar:
            task = bar.add_task(unit, total=total)
            yield lambda amount: bar.advance(task, amount)
    else:
        yield _logger(total, unit)


def _logger(total: int | None, unit: str) -> Callable[[int], None]:
    done = 0
    last_line = time.monotonic()

    def advance(amount: int) -> None:
        nonlocal done, last_line
        done += amount
        if time.monotonic() - last_line >= LOG_SECONDS:
            last_line = time.monotonic()
            print(f"{done:,}{f' of {total:,}' if total else ''} {unit}", file=sys.stderr, flush=True)

    return advance
