"""Do the balance experiments find what is planted, and nothing where there is nothing?

python -m experiments.balance.checks [--workers N] [--seed 0]
"""

import argparse
from functools import partial
from pathlib import Path

import pandas as pd
from scipy.stats import binomtest

import ttr_sim as ttr
from ttr_sim import analysis

WHEEL = Path(__file__).parents[2] / "tests" / "fixtures" / "boards" / "wheel"
BRIDGE, PLANTED, PLANTED_POINTS = ("Denver", "Kansas City"), ("Houston", "Kansas City"), 30
UNDERPAID = ("Miami", "Toronto")
WEST = {
    *("Vancouver", "Seattle", "Portland", "San Francisco", "Los Angeles", "Las Vegas", "Phoenix"),
    *("Calgary", "Helena", "Salt Lake City", "Denver", "Santa Fe", "El Paso"),
}


def misses(table: pd.DataFrame, name: str) -> str:
    count = int(((table[f"{name}_low"] > 0) | (table[f"{name}_high"] < 0)).sum())
    low, high = binomtest(count, len(table)).proportion_ci()
    rate = f"{count / len(table):.1%}, {low:.1%} to {high:.1%}"
    return f"{name}: {count} of {len(table)} exclude zero ({rate}), {table[f'{name}_flagged'].sum()} flagged"


def disagreements(first: pd.DataFrame, second: pd.DataFrame) -> str:
    """How many routes' effects differ between two runs by more than the interval of their difference."""
    first, second = (table.drop_duplicates(["a", "b"]) for table in (first, second))
    reach = sum((table["win_high"] - table["win"]) ** 2 for table in (first, second)) ** 0.5
    return f"{((first['win'] - second['win']).abs() > reach).sum()} of {len(first)} disagree"


def one_bridge() -> ttr.Board:
    """The USA with one link left between the west and the rest."""
    usa = ttr.load_board("usa")
    routes = [r for r in usa.routes if (r.a in WEST) == (r.b in WEST) or set(r[:2]) == set(BRIDGE)]
    return ttr.Board(routes, usa.tickets, usa.places)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--seed", type=int, default=0)
    study = partial(analysis.Study, progress=False, **vars(parser.parse_args()))

    placebos = analysis.placebos(study("small", games=1000), 1000)
    print("Placebos on the small board:", misses(placebos, "win"), misses(placebos, "lead"), sep="\n  ")

    wheel = study(ttr.edition("small", WHEEL))
    routes, tickets = analysis.routes_given(wheel), analysis.ticket_advantage(wheel)
    print(
        "A symmetric wheel, routes then tickets:",
        misses(routes, "premium"),
        misses(tickets, "win"),
        sep="\n  ",
    )

    denied = analysis.routes_denied(study(ttr.edition("usa", one_bridge()), games=1000))
    worst = denied.drop_duplicates(["a", "b"]).nsmallest(3, "win").filter(like="win")
    print(f"\nThe USA with {'-'.join(BRIDGE)} as its only bridge, denied:\n{worst.round(3)}")

    board = ttr.load_board("usa").change_ticket(*PLANTED, points=PLANTED_POINTS)
    best = analysis.ticket_advantage(study(ttr.edition("usa", board), games=1000)).nlargest(3, "win")
    print(f"\nThe USA with {'-'.join(PLANTED)} worth {PLANTED_POINTS}:\n{best.filter(like='win').round(3)}")

    board = ttr.load_board("usa").change_ticket(*UNDERPAID, points=1)
    proposal = analysis.propose_tickets(
        study(ttr.edition("usa", board), games=1600), check_agents=None, second_agents="policy:version=2"
    )
    name = "-".join(UNDERPAID)
    print(f"\nThe USA with {name} worth 1: it is raised to {proposal.tickets.loc[name, 'proposed']}")

    seed = study.keywords["seed"]
    runs = [analysis.routes_denied(study("usa", games=1000, seed=seed + more)) for more in (1, 2)]
    print("\nThe USA's routes denied, under two seeds:", disagreements(*runs))


if __name__ == "__main__":
    main()
