import numpy as np
import pytest

import ttr_sim as ttr
from ttr_sim.agents import make
from ttr_sim.agents._compiled import is_compiled
from ttr_sim.agents._registry import BUILT_IN, bot_number, name_of


@pytest.mark.parametrize("name", BUILT_IN)
def test_each_row_names_its_own_bot(name):
    agent = make(name)
    assert name_of(agent) == name
    assert is_compiled(agent) == (BUILT_IN[name].move is not None)
    if is_compiled(agent):
        assert agent._bot == bot_number(name)


def test_a_bot_with_no_kernel_does_not_play_as_another():
    class Forgotten(type(make("planner"))):
        _bot = 99

    with pytest.raises(LookupError, match="no kernel"):
        ttr.Game(seed=0).play_out([Forgotten, "hoarder"])
    with pytest.raises(LookupError, match="no kernel"):
        Forgotten().act(ttr.Game(seed=0).view(0), np.random.default_rng(0))
