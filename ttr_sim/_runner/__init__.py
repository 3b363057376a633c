"""Plays games among agents: compiled or in Python, kept to time, on threads, processes or a cluster."""

from ttr_sim._runner.cluster import Cluster
from ttr_sim._runner.entrants import Entrant, enter
from ttr_sim._runner.examining import examine
from ttr_sim._runner.faults import Failure
from ttr_sim._runner.jobs import FIRST_KEY, JOB, MAX_AGENTS, MAX_SET_UP, Jobs
from ttr_sim._runner.lockstep import SeatRows, ask_batch, play_all
from ttr_sim._runner.playing import play_on, take_seats
from ttr_sim._runner.recheck import Outcomes, recheck_stored
from ttr_sim._runner.referee import Played, Referee
from ttr_sim._runner.runner import Runner
from ttr_sim._runner.stopwatch import HANG_SECONDS
from ttr_sim._runner.suite import Finding, run_suite
from ttr_sim._runner.table import Table, agents_for, call_agent, generator_at, play_out
from ttr_sim._runner.usage import Usage, total_usage
from ttr_sim._runner.workers import Pool, Threads, worker_count
