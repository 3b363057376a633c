"""What an agent did in a suite, and the settings that it was run with."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ttr_sim._runner import Entrant

AGENT = "agent"  # its label in every league


@dataclass(frozen=True)
class RunOptions:
    """As in `league.run`. `folder` holds the work so far, if that is stored."""

    workers: int | None
    scheduler: str | None
    move_time: float | None
    trust_stored: bool
    progress: bool
    folder: Path | None


@dataclass
class Entry:
    """All that a score is worked out from.

    Attributes:
        agent: Its `spec`, the `sha256` of its code and weights, and its `version` if it is a built-in bot.
        moves: By table, for each game or decision, the action numbers with spaces between them.
        forfeits: Each has its `table`, the `number` of its game or decision there, a `cause` and a `message`.
        usage: The totals of the agent's own counts.
    """

    agent: dict[str, Any] = field(default_factory=dict)
    moves: dict[str, list[str]] = field(default_factory=dict)
    forfeits: list[dict[str, Any]] = field(default_factory=list)
    usage: dict[str, float] = field(default_factory=dict)

    def add_usage(self, counts: dict[str, float]) -> None:
        for name, count in counts.items():
            self.usage[name] = self.usage.get(name, 0) + count

    def forfeited(self, table: str) -> set[int]:
        return {forfeit["number"] for forfeit in self.forfeits if forfeit["table"] == table}


def identity_of(entrant: Entrant) -> dict[str, Any]:
    """Return what tells an examined agent from any other."""
    return {"spec": entrant.spec, "sha256": entrant.digest, "version": entrant.version}
