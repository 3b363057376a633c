"""Optional dependencies."""

import importlib
from types import ModuleType

from ttr_sim._support.errors import InputError


class MissingExtraError(InputError, ImportError):
    """A package that one of the extras installs is not there."""


def require(module: str, extra: str, purpose: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtraError(f"{purpose} needs {error.name}: pip install 'ttr-sim[{extra}]'") from None
