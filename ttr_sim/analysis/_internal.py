"""What this package offers its neighbours, beyond its public names."""

from ttr_sim.analysis._report.report import BOARD, JOURNAL, PAGE, prepare_folder, write_results
from ttr_sim.analysis._stalls import suggested_trains
from ttr_sim.analysis._study import discard_journal
