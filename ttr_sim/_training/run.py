"""A training run in its folder: checkpoints, the learning curve, and picking up where it stopped."""

import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from ttr_sim._editions import Edition, edition_to_dict
from ttr_sim._support.errors import InputError
from ttr_sim._support.files import csv_text, write_whole
from ttr_sim._training.curve import plot_curve
from ttr_sim._training.evaluation import BASELINES, evaluate
from ttr_sim._training.ppo import Trainer
from ttr_sim._training.settings import NUMBERS, TrainingSettings, flag_of
from ttr_sim.agents._internal import Checkpoint, damaged, read_checkpoint, write_checkpoint

MAY_CHANGE = ("steps", "evaluations")  # when a run resumes
MOMENTS = ("step", "exp_avg", "exp_avg_sq")


class Run:
    """Trains in a folder, and resumes the run that is there.

    Attributes:
        curve: A row for each evaluation. The best row so far belongs to best.npz.
    """

    def __init__(
        self, folder: Path, edition: Edition, settings: TrainingSettings, init: Path | None = None
    ) -> None:
        self.folder, self.edition, self.settings = folder, edition, settings
        self.trainer = Trainer(edition, settings)
        self.curve: list[dict[str, float]] = []
        self._unevaluated: dict[str, float] | None = None  # an update's measures, while its evaluation is due
        self._clocks = {"seconds": 0.0, "cpu_seconds": 0.0}
        if (folder / "last.npz").exists():
            self._resume(read_checkpoint(folder / "last.npz"))
        elif any((folder / name).exists() for name in ("best.npz", "curve.csv", "curve.png")):
            raise InputError(f"{folder} has results, but no last.npz to resume from; choose another --out")
        else:
            if init is not None:
                self._load_weights(read_checkpoint(init))
            self.trainer.remember()

    def train(self) -> None:
        """Train until `settings.steps`. Ctrl-C saves the run first."""
        trainer, total = self.trainer, self.settings.steps
        if trainer.steps >= total and self._unevaluated is None:
            return
        (self.folder / "checkpoints").mkdir(parents=True, exist_ok=True)
        self._ticked = time.perf_counter(), time.process_time()
        trainer.start_games()
        self._save_last()
        console = Console(stderr=True, highlight=False)
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        with Progress(*columns, console=console, disable=not console.is_terminal) as progress:
            task = progress.add_task("training", total=total, completed=trainer.steps)
            try:
                while trainer.steps < total or self._unevaluated is not None:
                    if self._unevaluated is None:
                        stage = self._stage()
                        measures = trainer.update()
                        self._unevaluated = measures if self._stage() > stage else None
                        progress.update(task, completed=min(total, trainer.steps))
                    else:
                        console.print(describe_row(self._checkpoint(self._unevaluated)), soft_wrap=True)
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
            results = evaluate(trainer.network, self.edition, settings.players, bot, settings.eval_games)
            row |= {f"{bot}_{name}": value for name, value in results.items()}
        curve = [*self.curve, row]
        self._save_weights(f"checkpoints/step-{trainer.steps}.npz")
        if row is _best_of(curve):
            self._save_weights("best.npz")
        rounded = ([round(each[key], 4) for key in row] for each in curve)
        write_whole(self.folder / "curve.csv", csv_text([row, *rounded]))
        plot_curve(curve, settings.eval_games, self.folder / "curve.png")
        self.curve, self._unevaluated = (
            curve,
            None,
        )  # only now, so that an interrupted evaluation is made again
        trainer.remember()
        self._save_last()
        return row

    def _save_weights(self, name: str) -> None:
        write_checkpoint(
            self.folder / name, self.edition, self.trainer.network.arrays(), steps=self.trainer.steps
        )

    @property
    def best(self) -> dict[str, float]:
        return _best_of(self.curve)

    def _save_last(self) -> bool:
        """Save the run, unless it has diverged."""
        self._tick()
        trainer = self.trainer
        arrays = self.trainer.network.arrays()
        for name, parameter in trainer.network.named_parameters():
            state = trainer.optimiser.state.get(parameter) or _no_moments(parameter)
            arrays |= {f"{moment}/{name}": state[moment].numpy() for moment in MOMENTS}
        for age, past in enumerate(trainer.past):
            arrays |= {f"past{age}/{name}": array for name, array in past.items()}
        if sound := all(np.isfinite(array).all() for array in arrays.values()):
            run = {
                "settings": self._described(),
                "curve": self.curve,
                "past": len(trainer.past),
                "unevaluated": self._unevaluated,
            }
            write_checkpoint(
                self.folder / "last.npz", self.edition, arrays, steps=trainer.steps, run=run | self._clocks
            )
        return sound

    def _described(self) -> dict[str, Any]:
        rules = edition_to_dict(self.edition).get("rules", {})
        return asdict(self.settings) | {"opponents": list(self.settings.opponents), "rule": rules}

    def _load_weights(self, checkpoint: Checkpoint) -> None:
        weights = checkpoint.weights_for(self.edition)
        width, rank = len(weights["first.bias"]), len(weights["query.bias"])
        if (width, rank) != (self.settings.width, self.settings.rank):
            raise InputError(f"the checkpoint {checkpoint.path} needs --width {width} --rank {rank}")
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
            trainer.steps = int(checkpoint.header["steps"])
            self.curve = list(run["curve"])
            self._unevaluated = run.get("unevaluated")
            self._clocks = {clock: float(run[clock]) for clock in self._clocks}
            trainer.past = [checkpoint.weights_for(self.edition, f"past{age}/") for age in range(run["past"])]
            for name, parameter in trainer.network.named_parameters():
                trainer.optimiser.state[parameter] = {
                    moment: torch.tensor(checkpoint.arrays[f"{moment}/{name}"]).reshape(blank.shape)
                    for moment, blank in _no_moments(parameter).items()
                }
        except InputError:
            raise
        except (KeyError, TypeError, ValueError, RuntimeError) as error:
            raise damaged(checkpoint.path, f"it cannot resume a run ({error!r})") from None


def _best_of(curve: list[dict[str, float]]) -> dict[str, float]:
    """The latest of the rows with the most wins against the baselines."""
    return max(reversed(curve), key=lambda row: sum(row[f"{bot}_win_rate"] for bot in BASELINES))


def _no_moments(parameter: torch.Tensor) -> dict[str, torch.Tensor]:
    return {moment: torch.zeros(() if moment == "step" else parameter.shape) for moment in MOMENTS}


def describe_row(row: dict[str, float]) -> str:
    wins = ", ".join(f"{row[f'{bot}_win_rate']:.0%} against {bot}" for bot in BASELINES)
    tickets = row[f"{BASELINES[-1]}_tickets_done"]
    return f"{row['steps']:>11,} steps, {row['seconds']:4.0f} s: wins {wins}; {tickets:.1f} tickets a game"
