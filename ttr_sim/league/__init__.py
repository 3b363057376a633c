"""Leagues of agents: ratings with intervals, early stopping, resuming and clusters. See docs/leagues.md."""

from ttr_sim.league._batch import Forfeit
from ttr_sim.league._combining import CombinedLeague, combine
from ttr_sim.league._league import League
from ttr_sim.league._run import load, run
from ttr_sim.league._sprt import Sprt

__all__ = ["CombinedLeague", "Forfeit", "League", "Sprt", "combine", "load", "run"]
