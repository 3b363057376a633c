"""Which edition most rewards skill over luck, with two players?

    python -m experiments.balance.skill_and_luck [--games 4000] [--workers N]

Skill is how often `policy` beats a careless copy of itself, which samples its moves at a high temperature. That
handicap is alike on every edition, as the gap to another bot is not. Luck is the share of the result's variance that
the deal and the seat explain: two copies that sample their moves play each deal twice, and the first seat's results
are correlated.
"""

import argparse

import pandas as pd
from scipy.stats import pearsonr

from ttr_sim import league
from ttr_sim._editions.rules import EDITIONS

SEED = 2026
CARELESS, SAMPLING = "policy:version=2,temperature=3", "policy:version=2,temperature=1"


def row(edition: str, **settings: int) -> dict[str, object]:
    def play(*bots: str) -> league.League:
        return league.run(
            dict(zip("ab", bots, strict=True)), edition=edition, seed=SEED, progress=False, **settings
        )

    skill = play("policy:version=2", CARELESS).standings.set_index("agent").loc["a"]
    rows = play(SAMPLING, SAMPLING).rows
    first_seat = rows[rows["seat"] == 0].pivot_table(
        index="deal", columns="agent", values="win", observed=True
    )
    luck = pearsonr(first_seat["a"], first_seat["b"])
    return {
        "order": skill["win_rate"],
        "Edition": f"`{edition}`",
        "Skill": "{:.1%} ({:.1%} to {:.1%})".format(*skill[["win_rate", "win_rate_low", "win_rate_high"]]),
        "Luck": "{:.0%} ({:.0%} to {:.0%})".format(luck.statistic, *luck.confidence_interval()),
        "Turns each": f"{rows['turns'].mean() / 2:.0f}",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--games", type=int, default=4000)
    parser.add_argument("--workers", type=int)
    settings = vars(parser.parse_args())
    table = pd.DataFrame([row(edition, **settings) for edition in EDITIONS if edition != "small"])
    table = table.sort_values("order", ascending=False).drop(columns="order")
    for cells in (table.columns, ["---"] * table.shape[1], *table.to_numpy()):
        print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
