"""What a training run can be told. Each number is a flag of `python -m ttr_sim.train`."""

from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any

from ttr_sim._support.errors import InputError, shown

SELF, PAST = "self", "past"
BASELINES = ("greedy", "hoarder", "planner")
OPTIMISERS = ("soap", "adam")
MAX_BATCH = 2**20  # decisions held at once: about 6 GiB


def _number(default: float, low: float, high: float, meaning: str) -> Any:
    return field(default=default, metadata={"low": low, "high": high, "meaning": meaning})


@dataclass
class TrainingSettings:
    opponents: tuple[Any, ...] = ("hoarder", "planner", "planner", SELF, PAST)
    players: tuple[int, ...] = (2,)
    teacher: Any = None
    critic: Any = False
    loss: Any = None
    optimiser: str = OPTIMISERS[0]
    steps: int = _number(4_800_000, 1, 10**12, "decisions to learn from in all; raise it to train further")
    seed: int = _number(0, 0, 2**63 - 1, "decides the first weights, the deals and every choice")
    envs: int = _number(512, 1, 16_384, "decisions in a minibatch")
    horizon: int = _number(48, 8, 1024, "minibatches in an update")
    epochs: int = _number(1, 1, 100, "passes over each update's decisions")
    learning_rate: float = _number(3e-3, 0, 1, "the first step size; it falls evenly to a twentieth")
    max_kl: float = _number(0.05, 1e-6, 100, "the most KL divergence by which PPO's update moves the policy")
    gae_lambda: float = _number(0.9, 0, 1, "how far an advantage looks ahead")
    clip: float = _number(0.2, 0, 1, "PPO's bound on the change of an action's probability")
    entropy: float = _number(0.03, 0, 10, "the first weight of the entropy bonus; it falls likewise")
    barrier: float = _number(0.0, 0, 10, "the first weight of a bonus that keeps rare actions from dying out")
    curiosity: float = _number(0.0, 0, 10, "the same for drawing tickets, which pays only once it is learnt")
    insight: float = _number(0.2, 0, 1, "how far a position's value rests on the rivals' own estimates")
    win_weight: float = _number(0.3, 0, 1, "the share of the reward that is for winning, not for the margin")
    imitation: int = _number(
        500_000, 0, 10**12, "decisions in which it only imitates the teacher, before PPO"
    )
    teacher_weight: float = _number(0.5, 0, 100, "the weight of imitation beside PPO; it falls likewise")
    width: int = _number(128, 1, 1024, "the built-in network's units in each layer that reads the game")
    rank: int = _number(64, 1, 512, "the built-in network's units that describe each action")
    evaluations: int = _number(12, 1, 10_000, "how many times to evaluate and save, besides at the start")
    eval_games: int = _number(256, 1, 16_384, "games against each opponent at an evaluation")

    def __post_init__(self) -> None:
        for setting in NUMBERS:
            value: Any = getattr(self, setting.name)
            flag, is_whole = flag_of(setting.name), setting.type is int
            low, high = setting.metadata["low"], setting.metadata["high"]
            if isinstance(value, bool) or not isinstance(value, Integral if is_whole else Real):
                raise InputError(f"{flag} must be a {'whole ' * is_whole}number, not {value!r}")
            if not low <= value <= high:
                raise InputError(f"{flag} must be from {low:,} to {high:,}, not {value}")
            setattr(self, setting.name, setting.type(value))  # type: ignore[operator]  # JSON takes none of NumPy's
        if self.envs * self.horizon > MAX_BATCH:
            raise InputError(f"--envs times --horizon must be at most {MAX_BATCH:,}; lower one of them")
        if not self.opponents:
            raise InputError(f"--opponents is empty; give at least one spec, agent, `{SELF}` or `{PAST}`")
        if self.optimiser not in OPTIMISERS:
            raise InputError(f"--optimiser must be {' or '.join(OPTIMISERS)}, not {shown(self.optimiser)}")

    def described(self) -> dict[str, Any]:
        """List the settings as JSON can hold them. An object stands as its name in angle brackets."""
        described = {name: label_of(value) for name, value in vars(self).items()}
        return described | {"opponents": list(map(label_of, self.opponents)), "players": list(self.players)}

    def rivals(self) -> dict[str, Any]:
        """Label those that an evaluation is played against: the baselines, and the run's own opponents."""
        rivals: dict[str, Any] = {}
        for rival in (*BASELINES, *self.opponents):
            label = label_of(rival).strip("<>")
            if rival not in (SELF, PAST, *rivals.values()):
                rivals[f"{label}#{len(rivals)}" if label in rivals else label] = rival
        return rivals

    def objects_missing(self) -> str:
        """Name the objects that only a stored run's labels stand for."""
        given = [*(("opponents", each) for each in self.opponents), *vars(self).items()]
        return ", ".join(
            f"{name} {value}" for name, value in given if isinstance(value, str) and value[:1] == "<"
        )


NUMBERS = [setting for setting in fields(TrainingSettings) if setting.metadata]


def flag_of(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def label_of(value: Any) -> Any:
    if isinstance(value, str | int | float | None):
        return value
    return f"<{getattr(value, '__name__', type(value).__name__)}>"
