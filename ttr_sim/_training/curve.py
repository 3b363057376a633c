"""The picture of a learning curve."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

from ttr_sim._support.files import write_whole
from ttr_sim._support.intervals import wilson_interval
from ttr_sim._training.evaluation import BASELINES

PANELS = {
    "win_rate": "Games won, with 95% intervals",
    "margin": "Mean margin",
    "tickets_done": "Tickets done",
}


def plot_curve(curve: Sequence[Mapping[str, float]], games: int, path: Path) -> None:
    figure = Figure(figsize=(12, 3.8), layout="constrained")
    steps = [row["steps"] for row in curve]
    for axes, (measure, title) in zip(figure.subplots(1, len(PANELS)), PANELS.items(), strict=True):
        for bot in BASELINES:
            values = [row[f"{bot}_{measure}"] for row in curve]
            axes.plot(steps, values, marker=".", label=f"against {bot}")
            if measure == "win_rate":
                wins = wilson_interval(np.array(values), games)
                axes.fill_between(steps, wins.low, wins.high, alpha=0.2)
                axes.yaxis.set_major_formatter(PercentFormatter(1))
                axes.set_ylim(0, 1.02)
        axes.set(title=title, xlabel="decisions played", xlim=(0, None))
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.grid(alpha=0.3)
    figure.axes[0].legend(loc="lower right")
    figure.savefig(picture := io.BytesIO(), format="png", dpi=100)
    write_whole(path, picture.getvalue())
