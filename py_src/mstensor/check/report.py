"""A check's findings as text for a terminal."""

import linecache
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from ..report import printable
from . import causes
from .compare import Finding, kind_of
from .leads import Parting
from .outcome import Outcome
from .parting import place
from .values import Raised

_MAX_ROWS = 40


def render(
    name: str, findings: Sequence[Finding], parting: Parting | str, ours: Outcome, theirs: Outcome
) -> str:
    differs = any(found.fault for found in findings)
    same = "the same EXCEPTION" if isinstance(ours.result, Raised) else "the same result"
    verdict = "DIFFERENT results" if differs else same
    rows = _rows(findings)
    sections = [
        [f"{name}: {verdict} on the desktop and in the runtime"],
        list(_table(rows)),
        list(_parting(parting)),
        [*_notes(rows), *_warnings(ours, theirs)],
        [_time("desktop", ours), _time("runtime", theirs)],
    ]
    return "\n\n".join("\n".join(map(printable, lines)) for lines in sections if lines)


def _rows(findings: Sequence[Finding]) -> list[Finding]:
    """Too many are merged: one row, the worst, stands for the same part of each item of a list."""
    if len(findings) <= _MAX_ROWS:
        return list(findings)
    alike = defaultdict(list)
    for found in findings:
        alike[re.sub(r"\[\d+\]", "[:]", found.name)].append(found)
    rows = []
    for name, group in alike.items():
        worst = max(group, key=lambda found: (bool(found.fault), found.error or 0))
        rows.append(worst if worst.fault or len(group) == 1 else worst._replace(name=name))
    return rows


def _table(rows: Sequence[Finding]) -> Iterator[str]:
    name_width = max(len(row.name) for row in rows)
    kind_width = max(len(kind_of(row.desktop)) for row in rows)
    for row in rows:
        error = "" if row.error is None else f"largest error {row.error:.3g}"
        state = f"DIFFERS: {row.fault}" if row.fault else "" if error else "same"
        cells = (row.name.ljust(name_width), kind_of(row.desktop).ljust(kind_width), error, state)
        yield "  " + "  ".join(filter(None, cells))
        if row.fault:
            yield from _both_values(row)


def _both_values(found: Finding) -> Iterator[str]:
    ours, theirs = found.shown()
    yield f"    desktop: {ours}"
    yield f"    runtime: {theirs}"


def _parting(parting: Parting | str) -> Iterator[str]:
    if isinstance(parting, str):
        yield from filter(None, [parting])
        return
    linecache.checkcache(parting.file)
    yield f"The values first part at {place(parting.file, parting.line)}"
    yield f"    {linecache.getline(parting.file, parting.line).strip()}"
    *parts, variable = parting.findings
    for found in [*(part for part in parts if part.shown() != variable.shown()), variable]:
        yield f"  {found.name}"
        yield from _both_values(found)
    if parting.cause:
        yield f"Likely cause: {parting.cause}"
    if earlier := parting.after:
        name, where = earlier.findings[-1].name, place(earlier.file, earlier.line)
        yield f"Before that, {name} differs at {where}, but does not seem to reach the result."


def _notes(rows: Sequence[Finding]) -> Iterator[str]:
    names = defaultdict(list)
    for row in rows:
        if row.note:
            names[row.note].append(row.name)
    for note, noted in names.items():
        yield f"Note: {', '.join(noted)}: {note}"


def _warnings(ours: Outcome, theirs: Outcome) -> Iterator[str]:
    for side, own, other in (("the desktop", ours, theirs), ("the runtime", theirs, ours)):
        for message in own.warnings:
            if message not in other.warnings:
                yield f"Note: only {side} warns: {message}"
                if own is ours and (cause := causes.of_warning(message)):
                    yield f"  Likely cause: {cause}"
            elif own is ours:
                yield f"Note: both sides warn: {message}"


def _time(side: str, outcome: Outcome) -> str:
    return f"Time, {side}: {outcome.seconds * 1000:,.2f} ms ({outcome.versions})"
