"""What this package offers its neighbours, beyond its public names."""

from ttr_sim.agents._checkpoints import (
    ONE_BOARD,
    Checkpoint,
    damaged,
    described_place,
    edition_fingerprint,
    read_checkpoint,
    write_checkpoint,
)
from ttr_sim.agents._compiled import bots_at, is_compiled, seat_records
from ttr_sim.agents._evaluators import checked_evaluation, states_to_evaluate
from ttr_sim.agents._first_policy.inputs import COLUMNS, Encoder, Inputs, encoder_for
from ttr_sim.agents._first_policy.player import header_for, weights_for
from ttr_sim.agents._graph.features import GRAPH_VERSION, OPTION_FEATURES, SITUATION_FEATURES, graph_features
from ttr_sim.agents._graph.shortlisted import rate_positions
from ttr_sim.agents._graph.writer import ACTION_KEYS, Graph, GraphSize, GraphWriter, graph_of, writer_for
from ttr_sim.agents._moves import decide
from ttr_sim.agents._neighbours import installed_folders, loaded_modules, neighbours_of, users_modules
from ttr_sim.agents._network.evaluation import CHANCES, drawn_option, evaluate_position, find_chances, lead_of
from ttr_sim.agents._network.inputs import (
    LARGEST_INPUT,
    MAX_OPTIONS,
    OPTION_SIZE,
    SITUATION_SIZE,
    Numbers,
)
from ttr_sim.agents._network.layers import ESTIMATES
from ttr_sim.agents._network.records import EVALUATION, Evaluation
from ttr_sim.agents._network.rule_features import unit_of
from ttr_sim.agents._network.situation import is_paying
from ttr_sim.agents._network.weights import EARLIER_INPUTS, Weights, layer_shapes
from ttr_sim.agents._policy import (
    SHIPPED_WEIGHTS,
    SHORTLISTS_LEAD,
    Policy,
    is_first_policy,
    network_seat,
    require_fit,
    version_of_policy,
)
from ttr_sim.agents._program import EXEC, Program, ProgramError, is_program, words_of
from ttr_sim.agents._protocol import WrongAnswersError, act_alone, acting_method, checked_actions, is_batched
from ttr_sim.agents._registry import BUILT_IN, BY_CALLER, IN_PYTHON, bot_addresses, kernels_of, name_of
from ttr_sim.agents._search.correction import corrected_chance, corrected_error
from ttr_sim.agents._search.search import POINTS_IN_A_UNIT
from ttr_sim.agents._search.sequences import try_sequences
from ttr_sim.agents._seat import POLICY, SEAT, Seat, Seats, random_word, take_seat
from ttr_sim.agents._specs import as_agent, describe_failure, parse_spec, takes_two
