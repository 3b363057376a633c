"""What this package offers its neighbours, beyond its public names."""

from ttr_sim.analysis._report.findings import findings
from ttr_sim.analysis._report.folder import BOARD, JOURNAL, PAGE, holds_board, prepare_folder
from ttr_sim.analysis._report.improvement import write_improvement
from ttr_sim.analysis._report.report import write_results
from ttr_sim.analysis._stalls import suggested_trains
from ttr_sim.analysis._study import discard_journal
