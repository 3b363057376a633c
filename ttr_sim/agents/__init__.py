"""Bots: the built-in ones, how to make your own, and what they can infer. See docs/bots.md."""

from ttr_sim.agents._beliefs.belief import Belief, belief
from ttr_sim.agents._protocol import Agent
from ttr_sim.agents._search.advice import Advice, Move, advise
from ttr_sim.agents._search.network_agents import Search
from ttr_sim.agents._specs import make

__all__ = ["Advice", "Agent", "Belief", "Move", "Search", "advise", "belief", "make"]
