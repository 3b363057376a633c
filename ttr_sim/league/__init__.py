"""Leagues of agents: ratings with intervals, early stopping, resuming and clusters. See docs/leagues.md."""

from ttr_sim.league._batch import Forfeit
from ttr_sim.league._league import League
from ttr_sim.league._run import load, run
from ttr_sim.league._sprt import Sprt

__all__ = ["Forfeit", "League", "Sprt", "load", "run"]
