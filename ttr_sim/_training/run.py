"""A training run in its folder: checkpoints, the learning curve, and picking up where it stopped."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from ttr_sim._editions import Edition, edition_to_dict
from ttr_sim._support.errors import AgentError, InputError
from ttr_sim._support.files import csv_text, write_whole
from ttr_sim._training.curve import plot_curve
from ttr_sim._training.evaluation import BASELINES
from ttr_sim._training.experience import DrawTable
from ttr_sim._training.ppo import Trainer
from ttr_sim._training.settings import NUMBERS, TrainingSettings, flag_of
from ttr_sim._training.stepwise.first import FirstTrainer
from ttr_sim._training.stepwise.module import Builder, ModuleTrainer
from ttr_sim.agents._internal import ONE_BOARD, Checkpoint, Policy, damaged, read_checkpoint, write_checkpoint

MAY_CHANGE = ("steps", "evaluations")  # when a run resumes
MOMENTS = ("step", "exp_avg", "exp_avg_sq")


class Run:
    """Trains in a folder, and resumes the run that is there.

    Attributes:
        curve: A row for each evaluation. The best row so far belongs to best.npz.
    """

    def __init__(
        self, folder: Path, trainer: Trainer | FirstTrainer | ModuleTrainer, init: Checkpoint | None = None
    ) -> None:
        self.folder, self.edition, self.settings = folder, trainer.edition, trainer.settings
        self.trainer = trainer
        self.curve: list[dict[str, float]] = []
        self._unevaluated: dict[str, float] | None = None  # an update's measures, while its evaluation is due
        self._clocks = {"seconds": 0.0, "cpu_seconds": 0.0}
        if (folder / "last.npz").exists():
            self._resume(read_checkpoint(folder / "last.npz"))
        elif any((folder / name).exists() for name in ("best.npz", "curve.csv", "curve.png")):
            raise InputError(f"{folder} has results, but no last.npz to resume from; choose another --out")
        else:
            if init is not None:
                self._load_weights(init)
            self.trainer.remember()

    def train(self, callback: Callable[[dict[str, float]], object] = lambda _: None) -> None:
        """Train until `settings.steps`. Ctrl-C saves the run first. `callback` gets each new row of the curve."""
        trainer, total = self.trainer, self.settings.steps
        if trainer.steps >= total and self._unevaluated is None:
            return
        (self.folder / "checkpoints").mkdir(parents=True, exist_ok=True)
        self._ticked = time.perf_counter(), time.process_time()
        self._save_last()
        console = Console(stderr=True, highlight=False)
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        with (
            trainer.playing(),
            Progress(*columns, console=console, disable=not console.is_terminal) as progress,
        ):
            task = progress.add_task("training", total=total, completed=trainer.steps)
            try:
                while trainer.steps < total or self._unevaluated is not None:
                    if self._unevaluated is None:
                        stage = self._stage()
                        measures = trainer.update()
                        self._unevaluated = measures if self._stage() > stage else None
                        progress.update(task, completed=min(total, trainer.steps))
                    else:
                        row = self._checkpoint(self._unevaluated)
                        console.print(describe_row(row), soft_wrap=True)
                        callback(dict(row))
            except KeyboardInterrupt:
                if self._save_last() and not (self.folder / "best.npz").exists():
                    self._save_weights("best.npz")
                raise

    def _stage(self) -> int:
        return self.trainer.steps * self.settings.evaluations // self.settings.steps

    def _tick(self) -> None:
        now = time.perf_counter(), time.process_time()
        for clock, later, earlier in zip(self._clocks, now, self._ticked, strict=True):
            self._clocks[clock] += later - earlier
        self._ticked = now

    def _checkpoint(self, measures: dict[str, float]) -> dict[str, float]:
        """Evaluate the network, and write every file of the run."""
        trainer, settings = self.trainer, self.settings
        if not all(np.isfinite(list(measures.values()))):
            raise InputError("the training has diverged; start a new run with a lower --learning-rate")
        self._tick()
        row = {"steps": trainer.steps, **self._clocks, **measures}
        for bot in BASELINES:
            results = trainer.evaluate(bot)
            row |= {f"{bot}_{name}": value for name, value in results.items()}
        curve = [*self.curve, row]
        self._save_weights(f"checkpoints/step-{trainer.steps}.npz")
        if row is _best_of(curve):
            self._save_weights("best.npz")
        rounded = ([round(each[key], 4) for key in row] for each in curve)
        write_whole(self.folder / "curve.csv", csv_text([row, *rounded]))
        plot_curve(curve, settings.eval_games, self.folder / "curve.png")
        self.curve = curve
        self._unevaluated = None  # only now, so that an interrupted evaluation is made again
        trainer.remember()
        self._save_last()
        return row

    def _save_weights(self, name: str) -> None:
        write_checkpoint(self.folder / name, self._header(), self.trainer.network.arrays())

    def _header(self) -> dict[str, Any]:
        return self.trainer.header() | {"steps": self.trainer.steps}

    def agent(self) -> Any:
        """What plays the best weights."""
        if isinstance(self.trainer, ModuleTrainer):
            return self.trainer.agent_of(read_checkpoint(self.folder / "best.npz"))
        return Policy(self.folder / "best.npz")

    def describe_best(self) -> str:
        return describe_row(_best_of(self.curve)).strip()

    def _save_last(self) -> bool:
        """Save the run, unless it has diverged."""
        self._tick()
        trainer = self.trainer
        arrays = self.trainer.network.arrays()
        for name, parameter in trainer.network.named_parameters():
            state = trainer.optimiser.state.get(parameter) or _no_moments(parameter)
            arrays |= {f"{moment}/{name}": state[moment].cpu().numpy() for moment in MOMENTS}
        for age, past in enumerate(trainer.past):
            arrays |= {f"past{age}/{name}": array for name, array in past.items()}
        if sound := all(np.isfinite(array).all() for array in arrays.values()):
            run = {
                "settings": self._described(),
                "curve": self.curve,
                "past": len(trainer.past),
                "unevaluated": self._unevaluated,
            }
            write_checkpoint(self.folder / "last.npz", self._header() | {"run": run | self._clocks}, arrays)
        return sound

    def _described(self) -> dict[str, Any]:
        rules = edition_to_dict(self.edition).get("rules", {})
        numbers = {each.name: getattr(self.settings, each.name) for each in NUMBERS}
        opponents = [each if isinstance(each, str) else _class_name(each) for each in self.settings.opponents]
        return {"opponents": opponents, **numbers, "rule": rules}

    def _load_weights(self, checkpoint: Checkpoint) -> None:
        weights = self.trainer.weights_in(checkpoint)
        if (shape := _shape_of(checkpoint)) not in (
            {},
            {"width": self.settings.width, "rank": self.settings.rank},
        ):
            raise InputError(
                f"the checkpoint {checkpoint.path} needs --width {shape['width']} --rank {shape['rank']}"
            )
        self.trainer.network.load(weights)

    def _resume(self, checkpoint: Checkpoint) -> None:
        trainer = self.trainer
        try:
            run = checkpoint.header["run"]
            stored = {setting.name: setting.default for setting in NUMBERS} | run["settings"]
            for name, value in self._described().items():
                if name not in MAY_CHANGE and stored[name] != value:
                    raise InputError(
                        f"the run in {self.folder} has {flag_of(name)} {stored[name]}, not {value}; "
                        "give the same to resume it, or choose another --out"
                    )
            self._load_weights(checkpoint)
            if checkpoint.header["fingerprint"] != trainer.header()["fingerprint"]:
                raise InputError(
                    f"the run in {self.folder} is on the board {checkpoint.header['board']!r} under "
                    f"{checkpoint.header['edition']} rules; give the same to resume it, or choose another --out"
                )
            trainer.steps = int(checkpoint.header["steps"])
            self.curve = list(run["curve"])
            self._unevaluated = run.get("unevaluated")
            self._clocks = {clock: float(run[clock]) for clock in self._clocks}
            trainer.past = [trainer.weights_in(checkpoint, f"past{age}/") for age in range(run["past"])]
            for name, parameter in trainer.network.named_parameters():
                trainer.optimiser.state[parameter] = {
                    moment: torch.tensor(checkpoint.arrays[f"{moment}/{name}"])
                    .reshape(blank.shape)
                    .to(parameter.device)
                    for moment, blank in _no_moments(parameter).items()
                }
        except InputError:
            raise
        except (KeyError, TypeError, ValueError, RuntimeError) as error:
            raise damaged(checkpoint.path, f"it cannot resume a run ({error!r})") from None


def open_run(
    folder: Path,
    edition: Edition,
    given: dict[str, Any],
    init: Path | None = None,
    device: str | None = None,
    draw_table: DrawTable | None = None,
    network: Builder | None = None,
) -> Run:
    """A setting that is not `given` is the resumed run's, or suits the `init` weights, or has its default."""
    last = folder / "last.npz"
    start = _read_last(last) if last.exists() else None if init is None else read_checkpoint(init)
    settings = TrainingSettings(**_settings_in(start, last.exists()) | given)
    if network is not None:
        return Run(folder, ModuleTrainer(edition, settings, network, checked_device(device)), start)
    if start is not None and start.header["version"] == ONE_BOARD:
        return Run(folder, FirstTrainer(edition, settings), start)
    return Run(folder, Trainer(edition, settings, checked_device(device), draw_table), start)


def _read_last(last: Path) -> Checkpoint:
    try:
        return read_checkpoint(last)
    except AgentError as error:
        best = last.with_name("best.npz")
        if not best.exists():
            raise
        raise AgentError(f"{error}; a new run in another --out can start from --init {best}") from None


def checked_device(name: str | None) -> str:
    """Without a name, the GPU if there is one."""
    if name is None:
        return "cuda" if torch.cuda.is_available() else "cpu"
    try:
        torch.zeros(1, device=name).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(f"cannot use the device {name!r} ({str(error).splitlines()[0]}); try cpu") from None
    return name


def _shape_of(checkpoint: Checkpoint) -> dict[str, int]:
    if "module" in checkpoint.header:
        return {}
    return {"width": len(checkpoint.arrays["first.bias"]), "rank": len(checkpoint.arrays["query.bias"])}


def _settings_in(checkpoint: Checkpoint | None, resuming: bool) -> dict[str, Any]:
    if checkpoint is None:
        return {}
    try:
        if not resuming:
            return _shape_of(checkpoint)
        stored = checkpoint.header["run"]["settings"]
        numbers = {
            each.name: (int if each.type is int else float)(stored[each.name])
            for each in NUMBERS
            if each.name in stored
        }
        return numbers | {"opponents": tuple(map(str, stored["opponents"]))}
    except (KeyError, TypeError, ValueError) as error:
        raise damaged(
            checkpoint.path, f"it cannot {'resume' if resuming else 'start'} a run ({error!r})"
        ) from None


def _class_name(agent: Any) -> str:
    return f"<{getattr(agent, '__name__', type(agent).__name__)}>"


def _best_of(curve: list[dict[str, float]]) -> dict[str, float]:
    """The latest of the rows with the most wins against the baselines."""
    return max(reversed(curve), key=lambda row: sum(row[f"{bot}_win_rate"] for bot in BASELINES))


def _no_moments(parameter: torch.Tensor) -> dict[str, torch.Tensor]:
    return {moment: torch.zeros(() if moment == "step" else parameter.shape) for moment in MOMENTS}


def describe_row(row: dict[str, float]) -> str:
    wins = ", ".join(f"{row[f'{bot}_win_rate']:.0%} against {bot}" for bot in BASELINES)
    tickets = row[f"{BASELINES[-1]}_tickets_done"]
    return f"{row['steps']:>11,} steps, {row['seconds']:4.0f} s: wins {wins}; {tickets:.1f} tickets a game"
