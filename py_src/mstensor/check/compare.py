"""Compares the desktop's value with the runtime's, part by part."""

import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np

from ..distance import gap_between
from .outcome import Outcome
from .tolerance import Tolerance
from .values import Group, Numbers, Opaque, Raised, Text

_FLOAT = re.compile(r" *(-?\d+(?:\.\d*(?:e[-+]?\d+)?|e[-+]\d+)) *")
_FLOAT32_DIGITS = 9


class Finding(NamedTuple):
    """How one number, array or other leaf compares."""

    name: str
    desktop: Any
    runtime: Any
    # What differs, or nothing.
    fault: str = ""
    error: float | None = None
    note: str = ""
    # The flat index of the first element that differs.
    at: int = 0


def compare_outcomes(desktop: Outcome, runtime: Outcome, tolerance: Tolerance) -> Iterator[Finding]:
    for name in desktop.parts | runtime.parts:
        for found in compare(name, desktop.parts.get(name), runtime.parts.get(name), tolerance):
            # Most arguments are as they were passed, and would only crowd the report.
            is_news = found.fault or found.error or isinstance(found.desktop, Opaque)
            if is_news or not name.startswith("argument"):
                yield found


def compare(name: str, desktop: Any, runtime: Any, tolerance: Tolerance) -> Iterator[Finding]:
    found = Finding(name, desktop, runtime)
    if isinstance(desktop, Raised) != isinstance(runtime, Raised):
        yield found._replace(fault="only one side raised")
    elif _family(desktop) != _family(runtime):
        kinds = f"{kind_of(desktop)} on the desktop, {kind_of(runtime)} in the runtime"
        yield found._replace(fault=kinds)
    elif isinstance(desktop, Group):
        yield from _groups(found, tolerance)
    elif isinstance(desktop, Raised):
        said = desktop.message, runtime.message
        is_same = said[0] == said[1] or not desktop.is_message_compared
        is_same = desktop.kind == runtime.kind and (is_same or _is_only_rounded(*said, tolerance))
        yield found._replace(fault="" if is_same else "the exceptions differ")
    elif isinstance(desktop, Numbers):
        yield _arrays(found, desktop.array, runtime.array, tolerance)
    elif isinstance(desktop, np.ndarray | np.generic | float | complex):
        yield _arrays(found, np.asarray(desktop), np.asarray(runtime), tolerance)
    elif isinstance(desktop, Text):
        yield _texts(found, tolerance)
    else:
        error = float(min(abs(desktop - runtime), 10**308)) if type(desktop) is int else None
        yield found._replace(fault="" if desktop == runtime else "the values differ", error=error)


def kind_of(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"{value.dtype.name} {list(value.shape)}"
    if isinstance(value, Numbers):
        return f"{value.kind} of {len(value.array)} {value.array.dtype.name.removesuffix('64')}s"
    if isinstance(value, Raised):
        return f"raises {value.kind}"
    if value is None or isinstance(value, Text):
        return "nothing" if value is None else "text"
    return value.kind if isinstance(value, Group | Opaque) else type(value).__name__


def _family(value: Any) -> object:
    if isinstance(value, Group | Numbers | Opaque):
        return type(value), value.kind
    return np.generic if isinstance(value, np.generic) else type(value)


def _groups(found: Finding, tolerance: Tolerance) -> Iterator[Finding]:
    desktop, runtime = found.desktop.members, found.runtime.members
    if desktop.keys() != runtime.keys():
        extra = next(key for key in desktop | runtime if (key in desktop) != (key in runtime))
        side = "on the desktop" if extra in desktop else "in the runtime"
        yield found._replace(fault=f"only {side}: {extra[:100]}")
    elif not desktop:
        yield found
    elif list(desktop) != list(runtime) and next(iter(desktop)).startswith("["):
        said = "fault" if found.desktop.kind == "OrderedDict" else "note"
        yield found._replace(**{said: "the same keys come in another order"})  # type: ignore[arg-type]
    for key, member in desktop.items():
        if key in runtime:
            yield from compare(found.name + key, member, runtime[key], tolerance)


def _arrays(found: Finding, desktop: Any, runtime: Any, tolerance: Tolerance) -> Finding:
    if desktop.shape != runtime.shape:
        return found._replace(fault="the shapes differ")
    names, kind = (desktop.dtype.name, runtime.dtype.name), desktop.dtype.kind
    dtypes = "{} on the desktop, {} in the runtime".format(*names)
    if names in (("int64", "int32"), ("uint64", "uint32")):
        found = found._replace(note=f"{dtypes}, with equal values")
    elif names[0] != names[1] and {kind, runtime.dtype.kind} != {"U"}:
        return found._replace(fault=dtypes)
    is_scalar, desktop, runtime = desktop.ndim == 0, desktop.ravel(), runtime.ravel()
    wrong = desktop != runtime
    if kind in "fcmM":
        wrong &= ~(np.isnan(desktop) & np.isnan(runtime))
    if kind in "iubfc":
        error = float(np.abs(gap_between(desktop[wrong], runtime[wrong])).max(initial=0))
        found = found._replace(error=np.inf if np.isnan(error) else error)
    if kind in "fc" and wrong.any():
        finite = np.isfinite(desktop) & np.isfinite(runtime)
        wrong[finite] = tolerance.exceeded(desktop[finite], runtime[finite])
    if not wrong.any():
        return found
    count = "the values" if is_scalar else f"{wrong.sum():,} of {wrong.size:,} values"
    return found._replace(fault=f"{count} differ", note="", at=int(wrong.argmax()))


def _texts(found: Finding, tolerance: Tolerance) -> Finding:
    lines = zip_longest(re.split(r"\r?\n", found.desktop), re.split(r"\r?\n", found.runtime))
    for number, (desktop, runtime) in enumerate(lines, 1):
        if desktop != runtime and not _is_only_rounded(desktop or "", runtime or "", tolerance):
            return Finding(found.name, Text(desktop or ""), runtime or "", f"line {number} differs")
    return found


def _is_only_rounded(desktop: str, runtime: str, tolerance: Tolerance) -> bool:
    """Whether two lines have the same words, around floats that are within the tolerance."""
    pieces = _FLOAT.split(desktop), _FLOAT.split(runtime)
    if len(pieces[0]) == 1 or pieces[0][::2] != pieces[1][::2]:
        return False
    floats = [each[1::2] for each in pieces]
    digits = max(len(re.sub(r"^[-0.]+|\.|e.*", "", each)) for each in floats[0] + floats[1])
    first, second = np.array(floats, float)
    return not tolerance.exceeded(first, second, 4 if digits <= _FLOAT32_DIGITS else 8).any()
