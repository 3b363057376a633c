"""A run's folder. `last.npz` is its record, and `best.npz` and the curve's files follow from that."""

import errno
import io
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

from ttr_sim._editions import edition_to_dict
from ttr_sim._game import Mix
from ttr_sim._support.errors import AgentError, InputError
from ttr_sim._support.files import write_whole
from ttr_sim._support.intervals import wilson_interval
from ttr_sim.agents._internal import ONE_BOARD, Checkpoint, damaged, edition_fingerprint, read_checkpoint

Curve = list[dict[str, float]]
LAST, BEST, STEPS = "last.npz", "best.npz", "checkpoints"
RESULTS = (BEST, "curve.csv", "curve.png")
WINS = "_win_rate"
PANELS = {WINS: "Games won, with 95% intervals", "_margin": "Mean margin", "_tickets_done": "Tickets done"}


def step_file(folder: Path, steps: float) -> Path:
    return folder / STEPS / f"step-{steps:.0f}.npz"


def read_last(folder: Path) -> Checkpoint | None:
    if not (folder / LAST).exists():
        if any((folder / name).exists() for name in RESULTS):
            raise InputError(f"{folder} has results, but no {LAST} to resume from; choose another --out")
        return None
    try:
        return read_checkpoint(folder / LAST)
    except AgentError as error:
        hint = (
            f"; a new run in another --out can start from --init {folder / BEST}" * (folder / BEST).exists()
        )
        raise AgentError(f"{error}{hint}") from None


@contextmanager
def resuming(last: Checkpoint) -> Iterator[None]:
    """Put what goes wrong in reading a run's record down to its file."""
    try:
        yield
    except InputError:
        raise
    except (KeyError, TypeError, ValueError, RuntimeError) as error:
        raise damaged(last.path, f"it cannot resume a run ({error!r})") from None


def stored_settings(last: Checkpoint) -> dict[str, Any]:
    """Read a run's settings. In older runs, which have a `rule`, only the built-in network had SOAP and insight."""
    settings = dict(last.header["run"]["settings"])
    if settings.pop("rule", None) is not None:
        settings["players"] = [settings["players"]]
        if "module" in last.header or last.header["version"] == ONE_BOARD:
            settings = {"optimiser": "adam"} | settings | {"insight": 0.0, "curiosity": 0.0}
    return settings


def stored_editions(last: Checkpoint, mix: Mix) -> list[dict[str, Any]]:
    """Read a run's editions. An older run has only a hash of its board, so the board comes from the `mix`."""
    header, run = last.header, last.header["run"]
    if "editions" in run:
        return run["editions"]
    if not mix.is_fixed or header["fingerprint"] != edition_fingerprint(mix.editions[0]):
        raise InputError(
            f"the run in {last.path.parent} is on the board {header['board']!r} under "
            f"{header['edition']} rules; give the same to resume it, or choose another --out"
        )
    return [
        edition_to_dict(mix.editions[0]) | {"edition": header["edition"], "rules": run["settings"]["rule"]}
    ]


def opponents_in(curve: Curve) -> list[str]:
    """List the opponents that every row was played against."""
    return [
        key.removesuffix(WINS) for key in curve[0] if key.endswith(WINS) and all(key in row for row in curve)
    ]


def best_of(curve: Curve) -> dict[str, float]:
    """Find the latest of the rows with the most wins."""
    opponents = opponents_in(curve)
    return max(reversed(curve), key=lambda row: sum(row[each + WINS] for each in opponents))


def describe_row(row: dict[str, float]) -> str:
    opponents = opponents_in([row])
    wins = ", ".join(f"{row[each + WINS]:.0%} against {each}" for each in opponents)
    tickets = row[f"{opponents[-1]}_tickets_done"]
    return f"{row['steps']:>11,} steps, {row['seconds']:4.0f} s: wins {wins}; {tickets:.1f} tickets a game"


def write_results(folder: Path, curve: Curve, games: int) -> None:
    """Write the files that follow from the curve, unless they are up to date."""
    best = step_file(folder, best_of(curve)["steps"])
    table = pd.DataFrame(curve).round(6).to_csv(index=False, na_rep="nan", lineterminator="\n").encode()
    if best.exists() and not _holds(folder / BEST, content := best.read_bytes()):
        write_whole(folder / BEST, content)
    if not _holds(folder / "curve.csv", table) or not (folder / "curve.png").exists():
        write_whole(folder / "curve.png", _picture(curve, games))
        write_whole(folder / "curve.csv", table)


def remove_results(folder: Path) -> None:
    for path in (*(folder / name for name in (*RESULTS, LAST)), step_file(folder, 0)):
        path.unlink(missing_ok=True)
    with suppress(OSError):
        (folder / STEPS).rmdir()


@contextmanager
def saving(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise OSError(
            f"there is no room to save the run in {folder} ({shutil.disk_usage(folder).free:,} bytes are free); "
            "what it saved before is whole, so make room, and the same command resumes it"
        ) from None


def _holds(path: Path, content: bytes) -> bool:
    return path.exists() and path.read_bytes() == content


def _picture(curve: Curve, games: int) -> bytes:
    figure = Figure(figsize=(12, 3.8), layout="constrained")
    steps = [row["steps"] for row in curve]
    for axes, (measure, title) in zip(figure.subplots(1, len(PANELS)), PANELS.items(), strict=True):
        for opponent in opponents_in(curve):
            values = [row[opponent + measure] for row in curve]
            axes.plot(steps, values, marker=".", label=f"against {opponent[-40:]}".replace("$", r"\$"))
            if measure == WINS:
                wins = wilson_interval(np.array(values), games)
                axes.fill_between(steps, wins.low, wins.high, alpha=0.2)
                axes.yaxis.set_major_formatter(PercentFormatter(1))
                axes.set_ylim(0, 1.02)
        axes.set(title=title, xlabel="decisions played", xlim=(0, max(1, steps[-1])))
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.grid(alpha=0.3)
    figure.axes[0].legend(loc="lower right")
    figure.savefig(picture := io.BytesIO(), format="png", dpi=100)
    return picture.getvalue()
