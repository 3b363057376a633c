"""What a league costs: start-up, workers, storing, memory and Dask. It needs Unix and the `cluster` extra.

    python benchmarks/leagues.py [--quick] [--only PART ...]

Leagues are run through the tournament command, `random` against `random` on the USA board, after compiling.
Rates count the whole command. Those by CPU time hold on a busy machine; those by wall time need a quiet one.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ttr_sim._runner.pacing import CLUSTER_SECONDS

RSS_UNIT = 1 if sys.platform == "darwin" else 1024
EMPTY_TASKS = """
import sys
from ttr_sim._runner.workers import open_workers
pool = open_workers(abs, None, sys.argv[1])
list(pool.map(range(int(sys.argv[2]))))
pool.close()
"""
Lines = Iterator[tuple[str, str]]


class Cost(NamedTuple):
    wall: float
    cpu: float
    mebibytes: float


class Sizes(NamedTuple):
    long: int
    longest: int
    tasks: int
    rounds: int


def measure(*arguments: object) -> Cost:
    began = time.perf_counter()
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"{arguments} exited with status {process.returncode}")
    return Cost(
        time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * RSS_UNIT / 2**20
    )


def league(games: int, *flags: object, bot: str = "random") -> Cost:
    return measure("-m", "ttr_sim.tournament", "--agents", bot, bot, "--games", games, "--json", *flags)


def stored_league(games: int, *flags: object) -> tuple[Cost, float]:
    """Also returns the bytes stored for a game."""
    with tempfile.TemporaryDirectory() as folder:
        cost = league(games, "--out", folder, *flags)
        return cost, sum(path.stat().st_size for path in Path(folder).rglob("*")) / games


def start(_: Sizes) -> Lines:
    best = min(league(2) for _ in range(3))
    yield "A league of two games, start to finish", f"{best.wall:.2f} s ({best.cpu:.2f} s of CPU)"


def workers(sizes: Sizes) -> Lines:
    one, two = (league(sizes.long, "--workers", count) for count in (1, 2))
    yield f"One worker, {sizes.long:,} games", f"{sizes.long / one.cpu:,.0f} games a CPU second"
    yield "Two workers against one", f"{one.wall / two.wall:.2f} times the rate"


def storing(sizes: Sizes) -> Lines:
    """The best of some alternating rounds, since a machine's speed drifts by more than storing costs."""
    games, plain = sizes.long // 5, []
    stored: dict[str, list[tuple[Cost, float]]] = {"": [], " --keep-moves": []}
    for _ in range(sizes.rounds):
        plain.append(league(games, "--workers", 1).cpu)
        for flag, runs in stored.items():
            runs.append(stored_league(games, "--workers", 1, *flag.split()))
    for flag, runs in stored.items():
        share = min(plain) / min(cost.cpu for cost, _ in runs)
        yield f"With `--out{flag}`", f"{share:.2f} of the rate by CPU time; {runs[0][1]:.0f} bytes a game"


def memory(sizes: Sizes) -> Lines:
    for games in (sizes.longest // 10, sizes.longest):
        cost = stored_league(games)[0]
        yield f"{games:,} games, stored and rated", f"{cost.mebibytes:.0f} MiB, {cost.cpu:.1f} s of CPU"


def dask(sizes: Sizes) -> Lines:
    from distributed import LocalCluster

    local = league(sizes.long, "--workers", 2)
    with LocalCluster(
        n_workers=2, threads_per_worker=1, processes=True, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        address = cluster.scheduler_address
        league(4000, "--scheduler", address)  # so that the workers have imported the package
        idle, remote = (league(games, "--scheduler", address) for games in (2, sizes.long))
        none = measure("-c", EMPTY_TASKS, address, 0)
        began = time.process_time()  # the scheduler runs in this process
        many = measure("-c", EMPTY_TASKS, address, sizes.tasks)
        scheduler, client = (time.process_time() - began) / sizes.tasks, (many.cpu - none.cpu) / sizes.tasks
    yield "Two Dask workers against two local ones", f"{local.wall / remote.wall:.2f} of the rate"
    yield (
        "CPU time for an empty task",
        f"{1000 * scheduler:.1f} ms in the scheduler, {1000 * client:.1f} ms in the command",
    )
    yield f"Cores fed by tasks of {CLUSTER_SECONDS} s", f"{CLUSTER_SECONDS / max(scheduler, client):.0f}"
    yield (
        "Cores fed with `random` bots, whose rows the command must sum",
        f"{local.cpu / (remote.cpu - idle.cpu):.0f}",
    )


PARTS = {part.__name__: part for part in (start, workers, storing, memory, dask)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--quick", action="store_true", help="shorter leagues, in under two minutes")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS), metavar="PART")
    args = parser.parse_args()
    sizes = Sizes(800_000, 1_000_000, 1000, 2) if args.quick else Sizes(2_000_000, 10_000_000, 3000, 3)
    league(2)
    print("| What | Measured |\n|---|---|")
    for name in args.only:
        for what, measured in PARTS[name](sizes):
            print(f"| {what} | {measured} |", flush=True)


if __name__ == "__main__":
    main()
