"""Long names on a map."""

import pytest

import ttr_sim as ttr
from ttr_sim.render._layout import layout_of
from ttr_sim.render._names import LONGEST_NAME

STEM = "Saint Bartholomew upon the Water"


@pytest.mark.parametrize(
    ("names", "are_cut"),
    [
        ((f"{STEM} North", f"{STEM} South"), True),
        ((f"North {STEM}", f"South {STEM}"), True),
        ((f"{STEM} North Ferry Terminal", f"{STEM} South Ferry Terminal"), False),
    ],
)
def test_long_names_are_cut_only_where_they_stay_apart(names, are_cut):
    layout = layout_of(ttr.Board([(*names, 3)]))
    labels = {" ".join(line.text for line in name.lines) for name in layout.names.values()}
    assert len(labels) == 2 and all((len(label) <= LONGEST_NAME) == are_cut for label in labels)
