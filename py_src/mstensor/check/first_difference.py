"""Finds the first line of the user's code at which the two sides' values differ."""

import ast
import copy
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from types import FrameType
from typing import Any, NamedTuple

from ..bundling.project import shown
from . import causes
from .compare import Finding, compare
from .probes import Site, key_of
from .tolerance import Tolerance
from .tracing import CUT_SHORT, RAISED, Tracer
from .user_code import UserCode
from .values import Opaque, Raised

Steps = Iterator[tuple[str, Any]]
_NO_ERROR = Opaque("no exception")
_CLOCK = re.compile(r"\b(time|perf_counter|monotonic|now)(_ns)?\(")


class Difference(NamedTuple):
    file: str
    line: int
    # The variable, and before it the part of its expression that differed first.
    findings: list[Finding]
    cause: str
    # An earlier difference that nothing came of.
    after: "Difference | None" = None

    @property
    def place(self) -> str:
        return f"{shown(Path(self.file))}:{self.line}"


class TraceComparer(Tracer):
    """Compares each value that the desktop computes with the runtime's trace.

    It also has an earlier trace of the desktop, since what changes from run to run there says
    nothing about the runtime.
    """

    def __init__(self, code: UserCode, runtime: Steps, earlier: Steps, tolerance: Tolerance):
        super().__init__(code)
        self._runtime, self._earlier, self._tolerance = runtime, earlier, tolerance
        # By statement: the differences in order, and those inside statements that have not ended.
        self._found: dict[str, Difference] = {}
        self._pending: dict[str, Difference] = {}
        # For each difference that no later code has used, the variables that hold its value.
        self._unused: dict[str, set[str]] = {}
        self._rounded_at = ""
        self._has_random_call = False
        self.random: Difference | None = None
        self.is_cut_short = False

    def finish(self, error: Raised | None) -> Difference | None:
        """The first difference that later code used, or else the first of all."""
        if not self.done:
            self._on_other_path(error, next(self._runtime)[1], None)
        first = next(iter(self._found.values()), None)
        used = next((each for key, each in self._found.items() if key not in self._unused), first)
        return used._replace(after=first) if used and used is not first else first

    def on_step(self, key: str, value: Any, frame: FrameType) -> None:
        (runtime_key, runtime), (earlier_key, earlier) = next(self._runtime), next(self._earlier)
        self.is_cut_short = CUT_SHORT in (runtime_key, earlier_key)
        self.done = True
        if self.is_cut_short or earlier_key != key:
            return
        if runtime_key != key or (key == RAISED and value.kind != runtime.kind):
            self._on_other_path(value, runtime, frame)
            return
        if key != RAISED:
            self._compare(key, value, runtime, earlier, frame)
        self.done = bool(self._found) and next(iter(self._found)) not in self._unused

    def _compare(self, key: str, value: Any, runtime: Any, earlier: Any, frame: FrameType) -> None:
        site = self.probes.sites[key]
        found = self._fault(site, value, runtime)
        if found and any(each.fault for each in compare("", value, earlier, Tolerance(0, 0))):
            # Timing a step is common and harmless, so any other call that varies comes first.
            is_random_call = isinstance(site.node, ast.Call) and not _CLOCK.search(site.names[0])
            if not self.random or (is_random_call and not self._has_random_call):
                self.random = Difference(site.file, site.node.lineno, [found], causes.RANDOM)
                self._has_random_call = is_random_call
            found = None
        # A call that returns nothing, or an object, may have kept what it was given.
        if found or value is None or isinstance(value, Opaque):
            self._mark_used(site)
        if site.statement in self._found:
            return
        if site.statement != key:
            if found and site.statement not in self._pending:
                self._pending[site.statement] = self._difference(site, found, frame)
        elif found:
            whole = self._difference(site, found, frame)
            if part := self._pending.pop(key, None):
                # A comprehension's parts cannot see that their items come from a set.
                is_from_set = whole.cause == causes.SET_ORDER and " for " in ast.unparse(site.node)
                cause = whole.cause if is_from_set else part.cause
                whole = part._replace(findings=part.findings + whole.findings, cause=cause)
            self._found |= self._pending | {key: whole}
            self._pending.clear()
            # Any statement but an assignment to plain names may have effects that cannot be seen.
            is_assignment = isinstance(site.node, ast.Assign | ast.AnnAssign)
            if is_assignment and all(map(str.isidentifier, site.names)):
                self._unused[key] = set(site.names)
        elif not isinstance(value, Opaque):
            self._pending.pop(key, None)

    def _fault(self, site: Site, desktop: Any, runtime: Any) -> Finding | None:
        if type(desktop) is type(runtime) and type(desktop) in (int, float) and desktop == runtime:
            return None
        name = site.names[0] if len(site.names) == 1 else ""
        for found in compare(name, desktop, runtime, self._tolerance):
            if found.fault:
                # Several variables are reported as a tuple, so the finding knows them by number.
                name = re.sub(r"^\[(\d+)\]", lambda at: site.names[int(at[1])], found.name)
                return found._replace(name=name or ", ".join(site.names))
            if found.error and not self._rounded_at and not _CLOCK.search(ast.unparse(site.node)):
                self._rounded_at = Difference(site.file, site.node.lineno, [], "").place
        return None

    def _mark_used(self, site: Site) -> None:
        """What that code reads may have reached the result."""
        if self._unused:
            nodes = map(vars, ast.walk(site.node))
            read = {n.get("id") or n.get("attr") for n in nodes if type(n.get("ctx")) is ast.Load}
            self._unused = {key: names for key, names in self._unused.items() if not names & read}

    def _on_other_path(self, desktop: Any, runtime: Any, frame: FrameType | None) -> None:
        """The two sides are no longer at the same place, as when only one of them raises."""
        self._found |= self._pending
        errors = [each if isinstance(each, Raised) else _NO_ERROR for each in (desktop, runtime)]
        error = next((each for each in errors if isinstance(each, Raised)), None)
        sites = self._sites_at(error.module, error.line) if error else []
        # The calls that are under way will never report, and were given their arguments.
        stack = traceback.walk_stack(frame) if frame else ()
        callers = [self._sites_at(each.f_globals.get("__name__", ""), at) for each, at in stack]
        for site in chain(sites, *callers):
            self._mark_used(site)
        if error and error.module in self.code.files:
            sites = [each for each in sites if not isinstance(each.node, ast.Expr)]
            whole = max(sites, key=lambda each: len(ast.unparse(each.node)), default=None)
            name = ", ".join(whole.names) if whole else "the statement"
            found = Finding(name, errors[0], errors[1], "raised")
            cause = self._difference(whole, found, frame).cause if whole else causes.likely(found)
            file = self.code.files[error.module][0]
            self._found[RAISED] = Difference(file, error.line, [found], cause)

    def _sites_at(self, module: str, line: int) -> list[Site]:
        own = (site for site in self.probes.sites.values() if site.module == module)
        return [site for site in own if site.node.lineno <= line <= (site.node.end_lineno or 0)]

    def _difference(self, site: Site, found: Finding, frame: FrameType | None) -> Difference:
        operands = list(self._operands(site, frame)) if frame else []
        cause = causes.likely(found, site.node, operands, self._rounded_at)
        # A copy, since the code goes on and may write to its arrays.
        return Difference(site.file, site.node.lineno, [copy.deepcopy(found)], cause)

    def _operands(self, site: Site, frame: FrameType) -> Iterator[Any]:
        """The desktop's values of the names and parts inside the site's code."""
        for inner, _ in traceback.walk_tb(sys.exc_info()[2]):
            frame = inner if self.code.owns_frame(inner) else frame
        for node in ast.walk(site.node):
            if isinstance(node, ast.Name | ast.Attribute | ast.Constant | ast.List | ast.Set):
                if not any(isinstance(each, ast.Call) for each in ast.walk(node)):
                    with suppress(Exception):
                        yield eval(ast.unparse(node), frame.f_globals, frame.f_locals)
            elif isinstance(node, ast.expr) and node is not site.node:
                yield self.latest.get(key_of(site.module, node))
