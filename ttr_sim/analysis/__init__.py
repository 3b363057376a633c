"""What a board's routes and tickets are worth: seen in leagues, read off the graph, and by experiment.

Every table is a DataFrame whose `_low` and `_high` columns hold 95% intervals. See docs/balance.md.
"""

from ttr_sim.analysis._effects import placebos, routes_closed, routes_denied, routes_given, ticket_advantage
from ttr_sim.analysis._graph import color_demand, route_graph, ticket_graph
from ttr_sim.analysis._observed import Observed, observe
from ttr_sim.analysis._plots import plot, plot_map
from ttr_sim.analysis._pricing import Proposal, propose_tickets, ticket_spread
from ttr_sim.analysis._report.improvement import Improvement, improve
from ttr_sim.analysis._report.report import Report, report
from ttr_sim.analysis._study import Study
from ttr_sim.analysis._sweeps import break_even, styles, sweep, sweep_points

__all__ = [
    "Improvement",
    "Observed",
    "Proposal",
    "Report",
    "Study",
    "break_even",
    "color_demand",
    "improve",
    "observe",
    "placebos",
    "plot",
    "plot_map",
    "propose_tickets",
    "report",
    "route_graph",
    "routes_closed",
    "routes_denied",
    "routes_given",
    "styles",
    "sweep",
    "sweep_points",
    "ticket_advantage",
    "ticket_graph",
    "ticket_spread",
]
