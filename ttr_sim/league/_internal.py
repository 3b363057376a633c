"""What this package offers its neighbours, beyond its public names."""

from ttr_sim.league._league import batches_of, entrants_of, schedule_of
from ttr_sim.league._report.export import latex_table, markdown_table
from ttr_sim.league._report.writing import FORMATS, write_report
from ttr_sim.league._results import standing_rows
from ttr_sim.league._run import checked_move_time, forget_forfeited_games
from ttr_sim.league._schedule import make_schedule
from ttr_sim.league._summary import Grid, cautions, duration, plain, printable, with_interval
