import os
from pathlib import Path

import pytest

os.environ.setdefault("MPLBACKEND", "Agg")
os.environ.setdefault("OMP_NUM_THREADS", "1")  # pytest's workers already fill the cores

# These compile afresh, start many processes or play long studies. All the other tests are marked `quick`.
SLOW = (
    *("jit/", "notebooks/", "viewer/browser/", "test_docs", "test_install", "core/test_oracle_games"),
    *(
        "agents/test_built_in_bots",
        "agents/test_neighbours",
        "agents/test_programs",
        "agents/test_network_search",
    ),
    *("analysis/test_advice", "analysis/test_balance_command", "analysis/test_effects"),
    *(
        "analysis/test_expansions",
        "analysis/test_journal",
        "analysis/test_improve",
        "core/test_rule_properties",
    ),
    *("env/test_adapters", "env/test_openspiel", "env/test_torchrl"),
    *(
        "league/test_league_store",
        "league/test_stale_results",
        "league/test_combining",
        "league/test_cautions",
        "league/test_league_run",
    ),
    *("runner/test_batched_agents", "runner/test_check_agent", "runner/test_cluster", "runner/test_forfeits"),
    *("training/test_learning", "training/test_on_a_cluster"),
)
LONGEST = (
    "test_other_numbas.py"  # it goes first, or one core would still be at it when the others have finished
)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    here = Path(__file__).parent
    items.sort(key=lambda item: item.path.name != LONGEST)
    for item in items:
        if not item.path.is_relative_to(here) or not item.path.relative_to(here).as_posix().startswith(SLOW):
            item.add_marker(pytest.mark.quick)
