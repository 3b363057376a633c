"""What this package offers its neighbours, beyond its public names."""

from ttr_sim.render import _marks as marks
from ttr_sim.render._layout import layout_of
from ttr_sim.render._pieces import Pieces, pieces_in, tracks_by_name
from ttr_sim.render._prototype.document import plan_prototype, write_prototype
from ttr_sim.render._prototype.tiles import Tiling
from ttr_sim.render._scene import counted, visible_scores
from ttr_sim.render._style import LAND, PAINTS, SEAT_COLORS
from ttr_sim.render._svg import document, elements
