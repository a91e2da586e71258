"""Compares the desktop's value with the runtime's, part by part."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .outcome import Outcome
from .values import Group, Numbers, Opaque, Raised

# By a float's bytes. Each allows for sums taken in another order, and for little more.
_DEFAULT_RTOL = {2: 2e-3, 4: 1e-4, 8: 1e-5}
_SMALLEST_SCALE = 0.01
_MAX_TEXT = 100
# An error of this part of the largest value is worth a word, even if it is allowed.
_ROUGH = 0.01
_TINY = "so near zero that it passes with a large relative error; if that matters, set atol to 0"


@dataclass(frozen=True)
class Tolerance:
    rtol: float | None = None
    atol: float | None = None

    def __post_init__(self) -> None:
        for name, limit in vars(self).items():
            if limit is not None and not 0 <= limit < math.inf:
                raise ValueError(f"{name}: expected a finite number, 0 or more; got {limit}")

    def allowed(self, sizes: np.ndarray, float_bytes: int) -> np.ndarray:
        """The error that may go with each of the desktop's absolute values."""
        rtol = _DEFAULT_RTOL[float_bytes] if self.rtol is None else self.rtol
        if self.atol is not None:
            return np.asarray(self.atol + rtol * sizes)
        # A value near zero is often what is left of larger ones, and has their rounding error.
        usual = sizes[np.isfinite(sizes) & (sizes > 0)]
        scale = max(float(np.median(usual)) if usual.size else 0, _SMALLEST_SCALE)
        return np.asarray(rtol * np.maximum(sizes, scale))


class Finding(NamedTuple):
    """How one number, array or other leaf compares."""

    name: str
    desktop: Any
    runtime: Any
    # What differs, or nothing.
    fault: str = ""
    error: float | None = None
    note: str = ""
    # The first element that differs.
    at: tuple[int, ...] = ()

    def shown(self) -> tuple[str, str]:
        return show(self.desktop, self.at), show(self.runtime, self.at)


def compare_outcomes(desktop: Outcome, runtime: Outcome, tolerance: Tolerance) -> Iterator[Finding]:
    """The whole result, and of the arguments only those that the call left different."""
    yield from compare("result", desktop.result, runtime.result, tolerance)
    for name, value in desktop.arguments.items():
        findings = compare(name, value, runtime.arguments.get(name), tolerance)
        yield from (found for found in findings if found.fault or found.error)


def compare(name: str, desktop: Any, runtime: Any, tolerance: Tolerance) -> Iterator[Finding]:
    found = Finding(name, desktop, runtime)
    if _family(desktop) != _family(runtime):
        one_raised = isinstance(desktop, Raised) != isinstance(runtime, Raised)
        fault = f"{kind_of(desktop)} on the desktop, {kind_of(runtime)} in the runtime"
        yield found._replace(fault="only one side raised" if one_raised else fault)
    elif isinstance(desktop, Group):
        if desktop.members.keys() != runtime.members.keys():
            yield found._replace(fault=_other_members(desktop, runtime))
        elif "set" not in desktop.kind and list(desktop.members) != list(runtime.members):
            yield found._replace(note="the same keys come in another order")
        for key, member in desktop.members.items():
            if key in runtime.members:
                yield from compare(name + key, member, runtime.members[key], tolerance)
        if not desktop.members and not runtime.members:
            yield found
    elif isinstance(desktop, Raised):
        yield _exceptions(found)
    elif isinstance(desktop, Numbers):
        yield _arrays(found, desktop.array, runtime.array, tolerance)
    elif isinstance(desktop, np.ndarray | np.generic | float | complex):
        yield _arrays(found, np.asarray(desktop), np.asarray(runtime), tolerance)
    elif type(desktop) is int:
        error = float(min(abs(desktop - runtime), 10**308))
        yield found._replace(fault="the values differ" if error else "", error=error)
    else:
        yield found if desktop == runtime else found._replace(fault="the values differ")


def kind_of(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"{value.dtype.name} {list(value.shape)}"
    if isinstance(value, Numbers):
        return (
            f"{value.kind} of {len(value.array)} {'ints' if _is_whole(value.array) else 'floats'}"
        )
    if isinstance(value, Raised):
        return f"raises {value.kind}"
    return value.kind if isinstance(value, Group | Opaque) else type(value).__name__


def show(value: Any, index: tuple[int, ...] = ()) -> str:
    """Short text for a value, which includes the element at `index`."""
    if isinstance(value, Raised):
        return f"raises {value.kind}: {value.message}"
    if isinstance(value, Group):
        parts = [f"{key} {show(each)}" for key, each in list(value.members.items())[:8]]
        return _cut(f"{value.kind}({', '.join(parts)})")
    if isinstance(value, Opaque):
        return f"a {value.kind}"
    if not isinstance(value, np.ndarray | np.generic | Numbers):
        return _cut(hex(value) if type(value) is int and abs(value) > 10**99 else repr(value))
    array = value.array if isinstance(value, Numbers) else np.asarray(value)
    if array.ndim == 0:
        return f"{array[()]!s} ({kind_of(value)})"
    start = int(np.ravel_multi_index(index, array.shape)) if index and array.size > 8 else 0
    items = ", ".join(map(str, array.flat[start : start + 8]))
    text = f"[{'..., ' if start else ''}{items}{', ...' if start + 8 < array.size else ''}]"
    return f"{text} ({kind_of(value)}{f', from {list(index)}' if start else ''})"


def _cut(text: str) -> str:
    return text if len(text) <= _MAX_TEXT else f"{text[:_MAX_TEXT]}..."


def _family(value: Any) -> object:
    if isinstance(value, Group | Numbers | Opaque):
        return type(value), value.kind
    return np.generic if isinstance(value, np.generic) else type(value)


def _is_whole(array: np.ndarray) -> bool:
    return array.dtype.kind in "iub"


def _other_members(desktop: Group, runtime: Group) -> str:
    sides = (("on the desktop", desktop, runtime), ("in the runtime", runtime, desktop))
    extras = {
        side: [key for key in own.members if key not in other.members] for side, own, other in sides
    }
    return "; ".join(
        f"only {side}: {_cut(' '.join(keys))}" for side, keys in extras.items() if keys
    )


def _exceptions(found: Finding) -> Finding:
    desktop, runtime = found.desktop, found.runtime
    if desktop.kind != runtime.kind:
        return found._replace(fault="the exceptions differ")
    if (desktop.module, desktop.line) != (runtime.module, runtime.line):
        return found._replace(fault="raised on different lines")
    if desktop.message == runtime.message:
        return found._replace(note=f"both sides raise {desktop.kind}: {desktop.message}")
    if desktop.by_user:
        return found._replace(fault="the messages differ")
    # Python's and NumPy's own words change from version to version.
    words = f"{desktop.message!r} and {runtime.message!r}"
    return found._replace(note=f"both sides raise {desktop.kind}, in different words: {words}")


def _arrays(found: Finding, ours: np.ndarray, theirs: np.ndarray, tolerance: Tolerance) -> Finding:
    if ours.shape != theirs.shape:
        return found._replace(fault="the shapes differ")
    dtypes = f"{ours.dtype.name} on the desktop, {theirs.dtype.name} in the runtime"
    if (ours.dtype.name, theirs.dtype.name) in (("int64", "int32"), ("uint64", "uint32")):
        found = found._replace(note=f"{dtypes}, with equal values")
    elif ours.dtype.name != theirs.dtype.name and {ours.dtype.kind, theirs.dtype.kind} != {"U"}:
        return found._replace(fault=dtypes)
    is_number = ours.dtype.kind in "iubfc"
    wrong = ours != theirs
    if ours.dtype.kind in "fcmM":
        wrong &= ~(np.isnan(ours) & np.isnan(theirs))
    if not wrong.any():
        return found._replace(error=0.0 if is_number else None)
    if _is_whole(ours):
        ours, theirs = ours[wrong].astype("u8" if ours.dtype == bool else ours.dtype), theirs[wrong]
        gaps = np.maximum(ours, theirs).astype("u8") - np.minimum(ours, theirs).astype("u8")
        found = found._replace(error=float(gaps.max()))
    elif is_number:
        wide = np.result_type(ours, np.float64)
        with np.errstate(all="ignore"):
            errors = np.where(wrong, np.abs(ours.astype(wide) - theirs), 0)
            allowed = tolerance.allowed(np.abs(ours.astype(wide)), _float_bytes(ours, theirs))
            wrong &= ~(np.isfinite(errors) & (errors <= allowed))
        found = found._replace(error=float(np.where(np.isnan(errors), np.inf, errors).max()))
        if not wrong.any():
            is_tiny = tolerance.atol is None and errors.max() > _ROUGH * np.abs(ours).max()
            return found._replace(note=_TINY) if is_tiny else found
    index = tuple(map(int, np.unravel_index(wrong.argmax(), wrong.shape)))
    count = f"{wrong.sum():,} of {wrong.size:,} values differ" if index else "the values differ"
    return found._replace(fault=count, note="", at=index)


def _float_bytes(ours: np.ndarray, theirs: np.ndarray) -> int:
    """The precision that the values were computed in: `float(x)` of a float32 is still rough."""
    size = ours.real.dtype.itemsize
    if ours.dtype == np.float64 and all(
        np.array_equal(each.astype(np.float32), each, equal_nan=True) for each in (ours, theirs)
    ):
        # Whole numbers fit a float32 too, but no rounding made them.
        return size if np.array_equal(ours, np.round(ours)) else 4
    return size
