"""Does "What to change" name the faults that are planted in generated boards, and does --improve mend them?

    python -m experiments.balance.advice advice [--first 500] [--boards 20] [--games 1000] [--workers N]
    python -m experiments.balance.advice clean ...      the same boards, with nothing planted
    python -m experiments.balance.advice improve ...

Each board gets one fault of each kind, from planted_faults.py. What is named was tuned on
boards below 500, and --improve on those below 300, so report on others.
A line is printed for each board, and then the totals.

A report's list is that of `diagnose`, which this calls directly: the rest of a report takes ten times as long, and
adds or removes no item.
"""

import argparse
import time
from collections import Counter
from collections.abc import Callable
from functools import partial

import pandas as pd

import ttr_sim as ttr
from experiments.balance.planted_faults import clean_edition, planted_edition
from experiments.figures import share
from ttr_sim import analysis
from ttr_sim.analysis._changes import Change, changes_table
from ttr_sim.analysis._faults import diagnose, fresh_series
from ttr_sim.analysis._study import second_opinion

SECOND = "policy"
SMALL_SPREAD = 0.02

MakeStudy = Callable[..., analysis.Study]
Item = tuple[str, frozenset[str]]  # a kind of fault, and its cities or its colour


def named(study: analysis.Study) -> set[Item]:
    faults = diagnose(study, second_opinion(study, SECOND), fresh_series()).faults
    table = changes_table(list(map(Change, faults)))
    return {(row.kind, frozenset(row.cities or [row.subject])) for row in table.itertuples()}


def measure_advice(seeds: range, study: MakeStudy) -> None:
    """Count the planted faults that are named, and the items that a second seed does not show again."""
    found, repeats, others = [], [], Counter[str]()
    for seed in seeds:
        edition, planted = planted_edition(seed)
        first, again = (named(study(edition, seed=each)) for each in (0, 1))
        found.append({fault.label: fault[1:] in first for fault in planted})
        repeats += [item in again for item in first]
        others.update(kind for kind, _ in first - {fault[1:] for fault in planted})
        missed = [label for label, is_found in found[-1].items() if not is_found]
        once = [kind for kind, _ in first - again]
        print(f"board {seed}: {len(first)} items; missed {missed}; not shown again {once}", flush=True)
    for label, hits in pd.DataFrame(found).items():
        print(f"{label}: named on {share(hits)}")
    print(f"Items not shown again: {share(not each for each in repeats)}\nOther items: {dict(others)}")


def measure_clean(seeds: range, study: MakeStudy) -> None:
    """Count what is named where nothing was planted."""
    kinds = Counter(kind for seed in seeds for kind, _ in named(study(clean_edition(seed))))
    print(f"On {len(seeds)} boards with nothing planted: {dict(kinds)}")


def measure_improve(seeds: range, study: MakeStudy) -> None:
    """Improve each board, and ask for its faults under another seed."""
    rows = []
    for seed in seeds:
        edition, planted = planted_edition(seed)
        began = time.process_time()
        result = analysis.improve(study(edition))
        row = {"board": seed, "seconds": time.process_time() - began, "changes": len(result.changes)}
        left = named(study(result.edition, seed=1))
        row |= {
            "tickets": len(edition.board.tickets),
            "replaced": result.changes["edit"].str.startswith("replace").sum(),
        }
        row |= {"items left": len(left), "planted left": sum(fault[1:] in left for fault in planted)}
        for agents, spread in result.spread.iterrows():
            row |= {f"{agents} {when}": spread[when] for when in ("before", "after")}
        rows.append(row)
        print(", ".join(f"{name} {value:.3g}" for name, value in row.items()), flush=True)
    table = pd.DataFrame(rows).set_index("board")
    print(f"Medians:\n{table.median().round(3).to_string()}")
    print(f"No planted fault is named afterwards: {share(table['planted left'] == 0)}")
    for agents in result.spread.index:
        before, after = table[f"{agents} before"], table[f"{agents} after"]
        print(
            f"Halved, or under 2 points, for {agents}: {share((after <= before / 2) | (after < SMALL_SPREAD))}"
        )


def main() -> None:
    measures = {"advice": measure_advice, "clean": measure_clean, "improve": measure_improve}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--first", type=int, default=500)
    parser.add_argument("--boards", type=int, default=20)
    parser.add_argument("--games", type=int, default=1000)
    parser.add_argument("--workers", type=int)
    args = parser.parse_args()
    study = partial(ttr.analysis.Study, games=args.games, workers=args.workers, progress=False)
    measures[args.measure](range(args.first, args.first + args.boards), study)
    print(f"{time.process_time():.0f} s of CPU")


if __name__ == "__main__":
    main()
