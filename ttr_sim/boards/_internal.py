"""What this package offers its neighbours, beyond its public names."""

from ttr_sim.boards._board import edited
from ttr_sim.boards._decks import usual_deck_size, with_new_deck
from ttr_sim.boards._load import holds_routes
from ttr_sim.boards._parts import EXPANSION_FIELDS, fold
from ttr_sim.boards._reader.cells import guard
from ttr_sim.boards._reader.files import SUFFIXES as TABLE_SUFFIXES
from ttr_sim.boards._shipped import SHIPPED
