"""How strong are the shipped policies, and how soon do the runs of train_policies.py learn?

    python experiments/evaluate_policies.py [--runs runs] [--seed 2027] [--only PART ...]

Every figure comes from a two-player league, on deals that no run trained or was judged on.
"""

import argparse
import csv
from pathlib import Path

from train_policies import checkpoints

from ttr_sim import league

OTHER_EDITIONS = ("europe", "nordic", "first_journey", "small")


def match(label: str, spec: str, rival: str, games: int, seed: int, edition: str = "usa") -> None:
    played = league.run(
        {"it": spec, "rival": rival}, edition=edition, games=games, seed=seed, workers=1, progress=False
    )
    row = played.standings.set_index("agent").loc["it"]
    assert not played.forfeits, played.forfeits[0]
    print(
        f"{label}: wins {row.win_rate:.1%} ({row.win_rate_low:.1%} to {row.win_rate_high:.1%}) of {games} games, "
        f"score {row.mean_score:.1f}, {row.tickets_done:.2f} tickets done",
        flush=True,
    )


def shipped(_: Path, seed: int) -> None:
    for rival in ("hoarder", "planner"):
        match(f"usa policy against {rival}", "policy", rival, 2000, seed)


def editions(_: Path, seed: int) -> None:
    for edition in OTHER_EDITIONS:
        for rival in ("hoarder", "planner"):
            match(f"{edition} policy against {rival}", "policy", rival, 400, seed, edition)


def from_scratch(runs: Path, seed: int) -> None:
    with (runs / "default/curve.csv").open() as file:
        rows = list(zip(csv.DictReader(file), checkpoints(runs / "default"), strict=True))
    for place, rivals in ((0, ["greedy"]), (2, ["hoarder"]), (-1, ["greedy", "hoarder", "planner"])):
        row, path = rows[place]
        when = f"{int(row['steps']):,} steps, {float(row['cpu_seconds']):.0f} CPU s, {float(row['seconds']):.0f} s"
        for rival in rivals:
            match(f"default run ({when}) against {rival}", f"policy:path={path}", rival, 400, seed)


def self_play(runs: Path, seed: int) -> None:
    quarter, *_, last = checkpoints(runs / "self_play")
    match(
        f"self-play {last.stem} against {quarter.stem}",
        f"policy:path={last}",
        f"policy:path={quarter}",
        400,
        seed,
    )


PARTS = {part.__name__: part for part in (shipped, editions, from_scratch, self_play)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=Path, default=Path("runs"))
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    args = parser.parse_args()
    for name in args.only:
        PARTS[name](args.runs, args.seed)
