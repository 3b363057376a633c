"""What a training run can be told. Each setting is a flag of `python -m ttr_sim.train`."""

from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any

from ttr_sim._support.constants import MAX_SEATS
from ttr_sim._support.errors import InputError

SELF, PAST = "self", "past"


def _setting(default: float, low: float, high: float, meaning: str) -> Any:
    return field(default=default, metadata={"low": low, "high": high, "meaning": meaning})


@dataclass(frozen=True)
class TrainingSettings:
    opponents: tuple[Any, ...] = ("hoarder", "planner", "planner", SELF, PAST)
    players: int = _setting(2, 2, MAX_SEATS, "seats at the table")
    steps: int = _setting(6_000_000, 1, 10**12, "decisions to play in all; raise it to train a run further")
    seed: int = _setting(0, 0, 2**63 - 1, "decides the first weights, the deals and every choice")
    envs: int = _setting(512, 1, 16_384, "decisions in a minibatch")
    horizon: int = _setting(48, 8, 1024, "minibatches in an update")
    epochs: int = _setting(1, 1, 100, "passes over each update's steps")
    learning_rate: float = _setting(3e-3, 0, 1, "the first step size; it falls evenly to a twentieth")
    gae_lambda: float = _setting(0.9, 0, 1, "how far an advantage looks ahead")
    clip: float = _setting(0.2, 0, 1, "PPO's bound on the change of an action's probability")
    entropy: float = _setting(0.03, 0, 10, "the first weight of the entropy bonus; it falls likewise")
    barrier: float = _setting(
        0.0, 0, 10, "the first weight of a bonus that keeps rare actions from dying out"
    )
    curiosity: float = _setting(0.0, 0, 10, "the same for drawing tickets, which pays only once it is learnt")
    insight: float = _setting(0.2, 0, 1, "how far a position's worth rests on the rivals' own estimates")
    win_weight: float = _setting(0.3, 0, 1, "the share of the reward that is for winning, not for the margin")
    width: int = _setting(128, 1, 1024, "units in each layer that reads the situation")
    rank: int = _setting(64, 1, 512, "units that describe each action")
    evaluations: int = _setting(12, 1, 10_000, "how many times to evaluate and save")
    eval_games: int = _setting(256, 1, 16_384, "games against each baseline at an evaluation")

    def __post_init__(self) -> None:
        for setting in NUMBERS:
            value = getattr(self, setting.name)
            low, high = setting.metadata["low"], setting.metadata["high"]
            if isinstance(value, bool) or not isinstance(value, Integral if setting.type is int else Real):
                raise InputError(
                    f"{flag_of(setting.name)} must be a {'whole ' * (setting.type is int)}number, not {value!r}"
                )
            if not low <= value <= high:
                raise InputError(f"{flag_of(setting.name)} must be from {low:,} to {high:,}, not {value}")
        if self.envs * self.horizon > MAX_ROLLOUT:
            raise InputError(f"--envs times --horizon must be at most {MAX_ROLLOUT:,}; lower one of them")


NUMBERS = [setting for setting in fields(TrainingSettings) if setting.metadata]
MAX_ROLLOUT = 2**20  # decisions held at once: about 5 GiB


def flag_of(name: str) -> str:
    return f"--{name.replace('_', '-')}"
