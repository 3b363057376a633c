"""What this package offers its neighbours, beyond its public names."""

from ttr_sim.agents._compiled import bots_at, is_compiled, seat_records
from ttr_sim.agents._moves import decide
from ttr_sim.agents._neighbours import installed_folders, loaded_modules, neighbours_of
from ttr_sim.agents._network.agent import require_fit
from ttr_sim.agents._network.checkpoints import Checkpoint, damaged, read_checkpoint, write_checkpoint
from ttr_sim.agents._network.inputs import COLUMNS, Encoder, Inputs, encoder_for
from ttr_sim.agents._program import EXEC, Program, ProgramError, is_program, words_of
from ttr_sim.agents._registry import BUILT_IN, BY_CALLER, IN_PYTHON, bot_addresses, kernels_of, name_of
from ttr_sim.agents._search.advice import DEFAULT_ROLLOUTS
from ttr_sim.agents._seat import SEAT, Seats, take_seat
from ttr_sim.agents._specs import as_agent, describe_failure, parse_spec, takes_two
