"""Frozen suites that give any agent a score which papers can compare. See docs/benchmark.md."""

from ttr_sim.benchmark._command import main
from ttr_sim.benchmark._result import BenchmarkResult, load
from ttr_sim.benchmark._run import run

__all__ = ["BenchmarkResult", "load", "main", "run"]
