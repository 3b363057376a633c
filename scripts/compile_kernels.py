"""Compile every kernel into the cache, so that the tests' processes do not each compile the same ones.

Several of these may run at once, and they share the work.
"""

import importlib
import pkgutil

import ttr_sim
from ttr_sim._jit import compile_ahead
from ttr_sim._jit.decorators import Kernel

if __name__ == "__main__":
    names = [module.name for module in pkgutil.walk_packages(ttr_sim.__path__, "ttr_sim.")]
    values = [value for name in names for value in vars(importlib.import_module(name)).values()]
    compile_ahead([each for each in values if isinstance(each, Kernel) and each.is_stored], cores=1)
