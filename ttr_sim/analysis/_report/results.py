"""The figures that a balance report is written from."""

from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from ttr_sim._editions import Edition
from ttr_sim.analysis._measured import Measurements
from ttr_sim.analysis._observed import Observed
from ttr_sim.analysis._pricing import Proposal
from ttr_sim.analysis._study import Study


class SecondOpinion(NamedTuple):
    """What the second agents show."""

    measured: Measurements
    routes_given: pd.DataFrame


@dataclass(frozen=True, eq=False, kw_only=True)
class Results:
    """The fields of a `Report`, which describes them."""

    study: Study
    changes: pd.DataFrame
    observed: Observed
    routes_given: pd.DataFrame
    routes_denied: pd.DataFrame
    routes_closed: pd.DataFrame
    ticket_advantage: pd.DataFrame
    styles: pd.DataFrame
    sweep_points: pd.DataFrame | None
    proposal: Proposal | None
    cautions: tuple[str, ...]
    route_edits: pd.DataFrame
    comparison: pd.DataFrame | None = None
    _earlier: Edition | None = None
    _second: SecondOpinion | None = None
    _stall_caution: str | None = None
