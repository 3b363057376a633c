"""Write the data files of the benchmark's suites, as they were made for version 1.

python -m experiments.leagues.make_suites runs/suites --positions runs/positions.jsonl    # from label_positions.py

The files in ttr_sim/benchmark/data/ are frozen, whatever a later generator would draw. A change is a new version.
"""

import argparse
import json
from pathlib import Path
from typing import Any

import ttr_sim as ttr
from experiments.leagues.label_positions import labelled
from ttr_sim._editions import edition_to_dict

SPECS = {"hoarder": "hoarder", "planner": "planner", "policy": "policy:version=2"}
FIRST_BOARD_SEED = 2**63  # training draws its seeds below this
FIRST_SEEDS = {"standard": 7_000_000_000, "quick": 7_000_001_000}
QUICK_TURNS = 48  # of both seats. A turn on London has at most two decisions, and the opening has one.

# Each table has a board, its rivals and a number of deals.
USA = [
    ("usa", "hoarder", 32),
    ("usa", "planner", 64),
    ("usa", "policy", 96),
    ("usa", "policy policy", 20),
    ("usa", "planner planner planner", 12),
    ("usa", "policy planner planner hoarder", 12),
]
EDITIONS = [
    ("europe", "policy", 64),
    ("nordic", "policy planner", 24),
    ("india", "policy planner hoarder", 12),
    ("switzerland", "planner", 32),
    ("london", "policy", 64),
    ("first_journey", "planner", 32),
]
# In place of a board: its family, its number of cities, and whether its rules are drawn too.
UNSEEN = [
    (("scattered", 36, False), "policy", 48),
    (("islands", 24, False), "policy", 48),
    (("lattice", 20, False), "planner", 32),
    (("scattered", 16, False), "hoarder", 16),
    (("lattice", 30, True), "policy", 48),
    (("islands", 32, True), "policy planner", 16),
    (("scattered", 24, True), "planner planner planner", 12),
    (("lattice", 28, False), "policy planner planner hoarder", 8),
]
QUICK = [("hoarder", 6), ("planner", 8), ("policy", 6)]

KINDS = {
    "opening": "opening-tickets",
    "keep": "later-tickets",
    "second_card": "second-card",
    "pay": "payment",
}


def game_table(group: str, board: str, edition: ttr.Edition, rivals: str, deals: int) -> dict[str, Any]:
    names = rivals.split()
    count = f"-{len(names) + 1}p" if len(names) > 1 else ""
    return {
        "name": f"{board}{count}-{names[0] if len(set(names)) == 1 else 'mixed'}",
        "group": group,
        "board": board,
        "players": len(names) + 1,
        "rivals": [SPECS[name] for name in names],
        "deals": deals,
        "stored_edition": edition_to_dict(edition),
    }


def game_suite(name: str, formula: str, tables: list[dict[str, Any]]) -> dict[str, Any]:
    seeded = [{"seed": seed} | table for seed, table in enumerate(tables, FIRST_SEEDS[name])]
    return {"suite": name, "version": 1, "measure": "win_rate", "formula": formula, "tables": seeded}


def standard() -> dict[str, Any]:
    tables = [
        game_table(group, board, ttr.edition(board), rivals, deals)
        for group, rows in (("usa", USA), ("editions", EDITIONS))
        for board, rivals, deals in rows
    ]
    for seed, ((family, cities, house_rules), rivals, deals) in enumerate(UNSEEN, FIRST_BOARD_SEED):
        edition = ttr.random_edition(seed, cities, family=family, house_rules=house_rules)
        old, name = edition.board, f"{family}{cities}"
        edition = ttr.edition(edition, ttr.Board(old.routes, old.tickets, old.places, name))
        tables.append(game_table("unseen", name, edition, rivals, deals))
    formula = "The mean, over the three groups, of the share of a group's games won. A forfeit is a loss."
    return game_suite("standard", formula, tables)


def quick() -> dict[str, Any]:
    london = ttr.edition("london", turn_limit=QUICK_TURNS)
    tables = [game_table("london", "london", london, rival, deals) for rival, deals in QUICK]
    return game_suite("quick", "The share of all games won. A forfeit is a loss.", tables)


def kind_of(decision: dict[str, Any]) -> str:
    """A decision's phase, or at the start of a turn, what the best move does."""
    best = max(decision["moves"], key=lambda move: decision["moves"][move][0])
    return KINDS.get(decision["phase"]) or ("claim" if best.startswith("claim") else "draw")


def positions(journal: Path) -> dict[str, Any]:
    kinds: dict[str, list[dict[str, Any]]] = {}
    for decision in sorted(labelled(journal), key=lambda each: (kind_of(each), each["number"])):
        kinds.setdefault(kind_of(decision), []).append({key: decision[key] for key in ("position", "moves")})
    return {
        "suite": "positions",
        "version": 1,
        "measure": "points_lost",
        "formula": "The mean, over all decisions, of the best worth less that of the move made. "
        "A forfeit counts as the worst move.",
        "labels": "Model-labelled. Each move has its worth in points, and the 95% error of its gap to the best.",
        "tables": [
            {"name": kind, "group": "usa", "board": "usa", "players": 2, "decisions": decisions}
            for kind, decisions in kinds.items()
        ],
    }


def laid_out(value: Any, depth: int) -> str:
    """JSON with a line for each item down to a depth, and compact below it."""
    if (
        not depth
        or not isinstance(value, dict | list)
        or (isinstance(value, list) and isinstance(value[0], str))
    ):
        return json.dumps(value, separators=(",", ":"))
    if isinstance(value, list):
        return "[\n" + ",\n".join(laid_out(item, depth - 1) for item in value) + "\n]"
    return "{\n" + ",\n".join(f'"{key}": {laid_out(item, depth - 1)}' for key, item in value.items()) + "\n}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("out", type=Path, help="a folder for the files")
    parser.add_argument("--positions", type=Path, help="the journal of label_positions.py")
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    for suite in [standard(), quick(), *([positions(args.positions)] if args.positions else [])]:
        (args.out / f"{suite['suite']}.json").write_text(laid_out(suite, 4) + "\n", encoding="utf-8")
