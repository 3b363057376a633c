"""Pictures of boards and games: on Matplotlib axes, as SVG and as pixels. See docs/pictures.md."""

from ttr_sim.render._heat import heat_map
from ttr_sim.render._paint import draw
from ttr_sim.render._raster import rgb_array
from ttr_sim.render._svg import svg

__all__ = ["draw", "heat_map", "rgb_array", "svg"]
