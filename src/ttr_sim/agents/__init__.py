"""Bots: the built-in ones, and how to make your own. See docs/bots.md."""

from ttr_sim.agents._protocol import Agent
from ttr_sim.agents._specs import make

__all__ = ["Agent", "make"]
