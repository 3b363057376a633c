"""How long does the README's first league take with nothing compiled, and then a second time?

    python benchmarks/cold_start.py [--against FOLDER]

FOLDER holds another version's `ttr_sim` package, which is timed in the same run.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def league_seconds(folder: Path, cache: str) -> float:
    began = time.perf_counter()
    command = [sys.executable, "-m", "ttr_sim.tournament"]
    subprocess.run(
        command, cwd=folder, env=os.environ | {"NUMBA_CACHE_DIR": cache}, check=True, capture_output=True
    )
    return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--against", type=Path, metavar="FOLDER")
    colds = []
    for folder in filter(None, [Path(__file__).resolve().parents[1], parser.parse_args().against]):
        with tempfile.TemporaryDirectory() as cache:
            colds.append(league_seconds(folder, cache))
            print(f"{folder}: {colds[-1]:.1f} s from cold, {league_seconds(folder, cache):.1f} s warm")
    if len(colds) > 1:
        print(f"From cold, this version takes {colds[0] / colds[1]:.2f} of the other's time.")


if __name__ == "__main__":
    main()
