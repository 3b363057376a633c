"""Finding the types of a kernel's calls and operators, with less work than Numba's own way."""

import operator
from functools import cache
from typing import Any

from numba import types
from numba.core.registry import cpu_target

_COMPARISONS = {min: operator.lt, max: operator.gt}


def comparison_of(function: Any, arguments: Any) -> Any:
    """Return the comparison by which `min` or `max` picks among some numbers, or None for any other call."""
    if isinstance(function, types.Function) and all(isinstance(each, types.Number) for each in arguments):
        return _COMPARISONS.get(function.typing_key)
    return None


class TypingContext:
    """Stands in for Numba's typing context, which works out every `a + b` afresh in each round of inference."""

    def __getattr__(self, name: str) -> Any:
        return getattr(cpu_target.typing_context, name)

    def resolve_function_type(self, function: Any, arguments: Any, keywords: Any) -> Any:
        return _signature(function, tuple(arguments), tuple(dict(keywords).items()))


@cache
def _signature(function: Any, arguments: tuple[Any, ...], keywords: tuple[Any, ...]) -> Any:
    context = cpu_target.typing_context
    if comparison_of(function, arguments):  # Numba would compile a whole function for each mix of types
        numbers = list(map(types.unliteral, arguments))
        return context.unify_types(*numbers)(*numbers)
    return context.resolve_function_type(function, arguments, dict(keywords))
