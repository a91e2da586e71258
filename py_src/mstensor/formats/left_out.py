"""The parts of a sound file that no tensor can hold. The rest of the file is still read."""

import warnings
from collections.abc import Sequence
from typing import NamedTuple

from ..errors import FormatError
from ..tensor import Tensor

_MOST_NAMED = 20


class LeftOut(NamedTuple):
    subject: str
    reason: str


def readable(parts: Sequence[Tensor | LeftOut], filename: str) -> list[Tensor]:
    """The tensors, with a warning that names the other parts. An error if there is no tensor."""
    tensors = [part for part in parts if isinstance(part, Tensor)]
    others = [part for part in parts if isinstance(part, LeftOut)]
    if others and not tensors:
        raise FormatError(f"nothing in the file can be read: {listed(others)}")
    if others:
        warnings.warn(f"left out of {filename or 'the file'}: {listed(others)}", stacklevel=3)
    return tensors


def listed(parts: Sequence[LeftOut]) -> str:
    subjects: dict[str, list[str]] = {}
    for subject, reason in parts[:_MOST_NAMED]:
        subjects.setdefault(reason, []).append(subject)
    groups = [f"{', '.join(each)}: {reason}" for reason, each in subjects.items()]
    rest = len(parts) - _MOST_NAMED
    return "; ".join(groups) + (f"; and {rest:,} more" if rest > 0 else "")
