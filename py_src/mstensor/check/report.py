"""A check's findings as text for a terminal."""

import linecache
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..report import printable
from .compare import Finding, kind_of
from .first_difference import Difference
from .outcome import Outcome
from .values import Group, Numbers, Opaque, Raised

_MAX_ROWS, _MAX_TEXT = 40, 100


def render(rows: list[Finding], first: Difference | str, notes: list[str], **sides: Outcome) -> str:
    rows = _merged(rows)
    sections = [
        list(_table(rows)),
        list(_first_difference(first)) if isinstance(first, Difference) else first.splitlines(),
        [f"Note: {each}" for each in (*notes, *_notes(rows, sides))],
        [f"Time, {key}: {of.seconds * 1000:,.2f} ms ({of.versions})" for key, of in sides.items()],
    ]
    return "\n\n".join("\n".join(map(printable, lines)) for lines in sections if lines)


def _merged(findings: list[Finding]) -> list[Finding]:
    """Where there are many, one row, the worst, stands for that part of each item of a list."""
    if len(findings) <= _MAX_ROWS:
        return findings
    alike = defaultdict(list)
    for found in findings:
        alike[re.sub(r"\[\d+\]", "[:]", found.name)].append(found)
    rows = []
    for name, group in alike.items():
        worst = max(group, key=lambda found: (bool(found.fault), found.error or 0))
        rows.append(worst if worst.fault or len(group) == 1 else worst._replace(name=name))
    return rows


def _table(rows: list[Finding]) -> Iterator[str]:
    name_width = max(len(row.name) for row in rows)
    kind_width = max(len(kind_of(row.desktop)) for row in rows)
    for row in rows:
        error = "" if row.error is None else f"largest error {row.error:.3g}"
        is_compared = not isinstance(row.desktop, Opaque | Raised)
        state = "NOT COMPARED" if not is_compared else "" if error else "same"
        state = f"DIFFERS: {row.fault}" if row.fault else state
        cells = (row.name.ljust(name_width), kind_of(row.desktop).ljust(kind_width), error, state)
        yield "  " + "  ".join(filter(None, cells))
        if row.fault or isinstance(row.desktop, Raised):
            yield from _both_values(row)


def _first_difference(first: Difference) -> Iterator[str]:
    linecache.checkcache(first.file)
    yield f"The values first differ at {first.place}"
    yield f"    {linecache.getline(first.file, first.line).strip()}"
    variable = first.findings[-1]
    for found in first.findings:
        if found is variable or _both_values(found) != _both_values(variable):
            yield from (f"  {found.name}", *_both_values(found))
    if first.cause:
        yield f"Likely cause: {first.cause}"
    if earlier := first.after:
        name, place = earlier.findings[-1].name, earlier.place
        yield f"Before that, {name} differs at {place}, but does not seem to reach the result."


def _notes(rows: list[Finding], sides: dict[str, Outcome]) -> Iterator[str]:
    for note in dict.fromkeys(row.note for row in rows if row.note):
        yield f"{', '.join(row.name for row in rows if row.note == note)}: {note}"
    for message in dict.fromkeys(each for side in sides.values() for each in side.warnings):
        who = [name for name, side in sides.items() if message in side.warnings]
        yield f"{'both sides warn' if who[1:] else f'only the {who[0]} warns'}: {message}"


def _both_values(found: Finding) -> list[str]:
    sides = (("desktop", found.desktop), ("runtime", found.runtime))
    return [f"    {side}: {_show(value, found.at)}" for side, value in sides]


def _show(value: Any, at: int = 0) -> str:
    """Short text for a value, which includes the element with that flat index."""
    if isinstance(value, Raised | Opaque):
        return f"raises {value.kind}: {value.message}" if isinstance(value, Raised) else value.kind
    if isinstance(value, np.ndarray | np.generic | Numbers):
        array = value.array if isinstance(value, Numbers) else np.asarray(value)
        if array.ndim == 0:
            return f"{array[()]!s} ({kind_of(value)})"
        start = at if array.size > 8 else 0
        items = ", ".join(map(str, array.flat[start : start + 8]))
        text = f"[{'..., ' if start else ''}{items}{', ...' if start + 8 < array.size else ''}]"
        index = f", from {np.array(np.unravel_index(start, array.shape)).tolist()}" if start else ""
        return f"{text} ({kind_of(value)}{index})"
    if isinstance(value, Group):
        members = [f"{key} {_show(each)}" for key, each in list(value.members.items())[:8]]
        text = f"{value.kind}({', '.join(members)})"
    else:
        text = hex(value) if type(value) is int and abs(value) > 10**99 else repr(value)
    return text if len(text) <= _MAX_TEXT else f"{text[:_MAX_TEXT]}..."
