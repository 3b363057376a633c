"""What a seat may know, as a vector of numbers: the list of features, their layout, and the kernels."""

from ttr_sim._observations.layout import ObservationLayout, layout_for, observation_layout
from ttr_sim._observations.memo import MEMO, Memos, forget
from ttr_sim._observations.observer import Observer, highest_values, observe_movers, observe_one
from ttr_sim._observations.schemes import SCHEMES, scheme_name
