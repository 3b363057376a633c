"""A training run: collect, learn, evaluate and save, and pick up where it stopped.

While the network learns from one update's games, threads or a cluster play the next's, with the weights from before.
"""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from operator import methodcaller
from pathlib import Path
from typing import Any

import numpy as np
import torch
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from ttr_sim._editions import edition_to_dict
from ttr_sim._game import Mix
from ttr_sim._runner import Pool, Threads, worker_count
from ttr_sim._support.errors import InputError
from ttr_sim._training import folder as files
from ttr_sim._training.batch import Arrays, Batch, concatenate
from ttr_sim._training.cluster import open_cluster
from ttr_sim._training.collecting import RESULTS, Collector, Versions
from ttr_sim._training.learner import Learner
from ttr_sim._training.networks.base import Network
from ttr_sim._training.networks.modules import Critic
from ttr_sim._training.settings import PAST, TrainingSettings
from ttr_sim.agents._internal import Checkpoint, described_place, write_checkpoint

PAST_VERSIONS = 8
# The decisions in a shard of a batch, and the games in one of an evaluation. With a search or an agent that is asked
# one game at a time they are smaller. They follow from the settings alone, so no result depends on the workers.
SHARD, SLOW_SHARD = (12_288, 256), (768, 16)


class Run:
    """Trains in a folder. `origin` is a hash of the weights that it started from, if any.

    Attributes:
        curve: A row for each evaluation. The best row belongs to best.npz.
    """

    def __init__(
        self, folder: Path, mix: Mix, settings: TrainingSettings, network: Network, origin: Any
    ) -> None:
        self.folder, self.mix, self.settings, self.network = folder, mix, settings, network
        self._origin = origin
        self._missing = settings.objects_missing()
        self._critic = (
            Critic(settings.critic, settings.seed) if settings.critic and not self._missing else None
        )
        if self._critic:
            self._critic.module.to(network.device)
        self.learner = Learner(network, self._critic, settings)
        self.curve: files.Curve = []
        self._past: list[Arrays] = []
        self._measures: dict[str, float] = dict.fromkeys(("entropy", "value_loss", "kl"), math.nan)
        self._clocks = {"seconds": 0.0, "cpu_seconds": 0.0}

    def train(self, callback: Callable[[dict[str, float]], object], scheduler: str | None = None) -> None:
        """Train until `settings.steps`. An error or Ctrl-C saves the run first. `callback` gets each new row."""
        learner, total = self.learner, self.settings.steps
        if self.curve:
            files.write_results(self.folder, self.curve, self.settings.eval_games)  # it may have been killed
        if learner.steps >= total and not self._is_evaluation_due():
            return
        if self._missing:
            raise InputError(
                f"the run in {self.folder} has {self._missing}; give the same object to resume it"
            )
        self._ticked = time.perf_counter(), time.process_time()
        console = Console(stderr=True, highlight=False, markup=False)
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        with (
            self._workers(scheduler),
            Progress(*columns, console=console, disable=not console.is_terminal) as progress,
            self._saved_on_error(),
        ):
            bar, coming = progress.add_task("training", total=total, completed=learner.steps), None
            while learner.steps < total or self._is_evaluation_due():
                if self._is_evaluation_due():
                    console.print(files.describe_row(row := self._evaluate()), soft_wrap=True)
                    callback(dict(row))
                    continue
                minibatches = (coming or self._collect(learner.steps))()
                later = learner.steps + self.settings.envs * self.settings.horizon
                coming = self._collect(later) if later < total else None
                self._measures = learner.update(minibatches)
                progress.update(bar, completed=min(total, learner.steps))

    @contextmanager
    def _workers(self, scheduler: str | None) -> Iterator[None]:
        collector = Collector(self.mix, self.settings, self.network, self._critic)
        self._shard_decisions, self._shard_games = SLOW_SHARD if collector.is_slow else SHARD
        cores = worker_count(None)
        spare = cores if collector.is_slow else max(1, cores - torch.get_num_threads())
        pools: list[Pool] = (
            [open_cluster(collector, scheduler)]
            if scheduler
            else [Threads(collector, spare), Threads(collector, cores)]
        )
        self._collecting, self._evaluating = pools[0], pools[-1]
        with ExitStack() as stack:
            for pool in pools:
                stack.enter_context(closing(pool))
            yield

    @contextmanager
    def _saved_on_error(self) -> Iterator[None]:
        is_new = not self.curve and not self.learner.steps
        try:
            yield
        except BaseException as error:
            if self.learner.steps:
                with suppress(OSError):
                    self._save_last()
            elif is_new and isinstance(error, InputError):
                files.remove_results(self.folder)  # so that the mended call is a new run
            raise

    def _collect(self, steps: int) -> Callable[[], list[Batch]]:
        """Start on the batch to learn from after so many steps. What it returns waits for the minibatches."""
        settings = self.settings
        past = (
            self._past[np.random.default_rng([settings.seed, steps]).integers(len(self._past))]
            if self._past
            else None
        )
        versions = Versions(self._weights(), past)
        teach = settings.teacher is not None and (settings.teacher_weight > 0 or steps < settings.imitation)
        shards = min(settings.envs, math.ceil(settings.envs * settings.horizon / self._shard_decisions))
        shares = enumerate(map(len, np.array_split(range(settings.envs), shards)), 1)
        wait = self._collecting.start(
            methodcaller("collect", versions, [settings.seed, steps, shard], share, teach)
            for shard, share in shares
        )
        return lambda: [concatenate(parts) for parts in zip(*wait(), strict=True)]

    def _is_evaluation_due(self) -> bool:
        def stage(steps: float) -> float:
            return min(steps, self.settings.steps) * self.settings.evaluations // self.settings.steps

        return not self.curve or stage(self.learner.steps) > stage(self.curve[-1]["steps"])

    def _evaluate(self) -> dict[str, float]:
        """Add a row to the curve, and write every file of the run."""
        weights, games, size = self.network.arrays(), range(self.settings.eval_games), self._shard_games
        waits = {
            label: self._evaluating.start(
                methodcaller("evaluate", weights, label, games[at : at + size]) for at in games[::size]
            )
            for label in self.settings.rivals()
        }
        results = {
            f"{label}_{name}": mean
            for label, wait in waits.items()
            for name, mean in zip(RESULTS, np.concatenate(wait()).mean(axis=0).tolist(), strict=True)
        }
        self._tick()
        row = {"steps": self.learner.steps, **self._clocks, **self._measures, **results}
        with files.saving(self.folder):
            write_checkpoint(files.step_file(self.folder, row["steps"]), self._header(), weights)
            self.curve.append(row)
            if PAST in self.settings.opponents:
                self._past = [*self._past, weights][-PAST_VERSIONS:]
            self._save_last()
            files.write_results(self.folder, self.curve, self.settings.eval_games)
        return row

    def _tick(self) -> None:
        now = time.perf_counter(), time.process_time()
        for clock, later, earlier in zip(self._clocks, now, self._ticked, strict=True):
            self._clocks[clock] += later - earlier
        self._ticked = now

    def _weights(self) -> Arrays:
        return self.network.arrays() | (self._critic.arrays() if self._critic else {})

    def _header(self) -> dict[str, Any]:
        return described_place(self.mix.editions[0]) | self.network.header() | {"steps": self.learner.steps}

    def _save_last(self) -> None:
        self._tick()
        arrays = self._weights() | self.learner.optimisers.arrays()
        for age, past in enumerate(self._past):
            arrays |= {f"past{age}/{name}": array for name, array in past.items()}
        run: dict[str, Any] = {
            "settings": self.settings.described(),
            "editions": list(map(edition_to_dict, self.mix.editions)),
        }
        run |= {
            "init": self._origin,
            "curve": self.curve,
            "past": len(self._past),
            "measures": self._measures,
        }
        run |= {"caution": self.learner.caution, **self._clocks}
        write_checkpoint(self.folder / files.LAST, self._header() | {"run": run}, arrays)

    def describe_best(self) -> str:
        return files.describe_row(files.best_of(self.curve)).strip()

    def resume(self, last: Checkpoint) -> None:
        run = last.header["run"]
        for stored in filter(None, (self.network, self._critic)):
            stored.restore(last)
        self.learner.optimisers.load(last.arrays)
        self.learner.steps, self.learner.caution = int(last.header["steps"]), float(run.get("caution", 1))
        self.curve = list(run["curve"])
        self._past = [self.network.weights_in(last, f"past{age}/") for age in range(run["past"])]
        self._measures = run.get("measures", self._measures)
        self._clocks = {clock: float(run[clock]) for clock in self._clocks}
