"""What a JavaScript number becomes for a parameter that is annotated with a kind of number."""

import functools
import math
from collections.abc import Callable, Set
from typing import Any

import numpy as np

Conversion = Callable[[int | float], Any]

_NUMPY_NUMBERS = {kind for kind in np.sctypeDict.values() if np.dtype(kind).kind in "iufc"}


def conversion_for(kinds: Set[type]) -> Conversion | None:
    """For the classes in a union. None leaves a whole number an int, and any other a float."""
    if int in kinds:
        return None
    if float in kinds:
        return float
    numbers = [kind for kind in kinds if issubclass(kind, int | float | complex | np.number)]
    if len(numbers) == 1 and numbers[0] in _NUMPY_NUMBERS:
        return functools.partial(_as_numpy, numbers[0])
    # ArrayLike spells "any scalar" as `complex | bytes | str`.
    is_any_scalar = complex in kinds and str in kinds
    inexact = [kind for kind in numbers if issubclass(kind, float | complex | np.inexact)]
    return float if numbers and inexact == numbers and not is_any_scalar else None


def _as_numpy(kind: Any, number: int | float) -> Any:
    if issubclass(kind, np.integer):
        bounds = np.iinfo(kind)
        if bounds.min <= number <= bounds.max and number == int(number):
            return kind(int(number))
    else:
        with np.errstate(over="ignore"):
            converted = kind(number)
        if np.isfinite(converted) or not math.isfinite(number):
            return converted
    raise ValueError(f"expected a number that np.{np.dtype(kind)} can hold, got {number}")
