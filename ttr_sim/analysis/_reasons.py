"""Why a ticket is luckier or unluckier than the rest, as far as the map can say."""

from collections.abc import Mapping

from ttr_sim._editions import Edition
from ttr_sim.analysis._graph import ticket_paths
from ttr_sim.analysis._prices import points_of

NOTABLE = 0.5  # standard deviations from the deck's median
MOST_REASONS = 2
NO_REASON = "the map shows no plain cause, but the games do"

# The more of each a ticket has, the luckier it is. A wording has the ticket's figure, and then the deck's.
WORDINGS = {
    "pay": "it pays {:.1f} points a train, where the usual ticket pays {:.1f}",
    "routes_pay": "the routes on its way score {:.1f} points a train, against {:.1f} for the usual ticket",
    "trains": "its way takes {:.0f} trains, against {:.0f} for the usual ticket",
    "shared": "its way is shared by {:.1f} other tickets, against {:.1f} for the usual one",
}


def reasons_for(edition: Edition, directions: Mapping[int, int]) -> list[str]:
    """Say what speaks for a rise (a direction of 1) or a cut (-1) of some tickets, which are given by number."""
    paths = ticket_paths(edition)
    traits = paths.assign(
        pay=points_of(edition) / paths["trains"], routes_pay=paths["route_points"] / paths["trains"]
    )[list(WORDINGS)]
    usual = traits.median()
    oddness = (traits - usual) / traits.std().clip(lower=0.1 * usual)
    reasons = []
    for ticket, direction in directions.items():
        notable = (-direction * oddness.iloc[ticket]).nlargest(MOST_REASONS)
        words = [
            WORDINGS[name].format(traits[name].iloc[ticket], usual[name])
            for name in notable.index[notable > NOTABLE]
        ]
        reasons.append("; and ".join(words) or NO_REASON)
    return reasons
