"""What one table of agents shows of a board: the measures that advice and comparisons rest on."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from ttr_sim.analysis._effects import (
    FOR_A_SEAT,
    Differences,
    advantage_table,
    change_links,
    link_table,
    offer_each_ticket,
)
from ttr_sim.analysis._frames import Link
from ttr_sim.analysis._observed import STUDY_GAMES, Observed, count_league, study_league
from ttr_sim.analysis._stalls import without_stall_warnings
from ttr_sim.analysis._study import Study, require_whole_games
from ttr_sim.analysis._trials import DENY
from ttr_sim.league import League


@dataclass(frozen=True, eq=False)
class Measurements:
    """A league among one table of agents, and the experiments of offering tickets and denying links."""

    study: Study
    league: League
    observed: Observed
    offered: Differences  # for each ticket
    links: Sequence[Link]
    denied: Differences  # for each of the `links`

    @property
    def ticket_advantage(self) -> pd.DataFrame:
        return advantage_table(self.study, self.offered)

    @property
    def routes_denied(self) -> pd.DataFrame:
        return link_table(self.study, self.links, self.denied, FOR_A_SEAT)


def whole_league(study: Study, times: int = STUDY_GAMES) -> League:
    """Play a study's league with its moves kept, and refuse one that has a forfeit."""
    with without_stall_warnings():
        league = study_league(study, times)
    require_whole_games(study, league)
    return league


def measure(study: Study, links: Sequence[Link]) -> Measurements:
    """Watch a league, deny each of some links and offer each ticket."""
    league = whole_league(study)
    denied = change_links(study, DENY, links, "routes denied")
    return Measurements(study, league, count_league(league), offer_each_ticket(study), links, denied)
