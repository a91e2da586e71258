"""Finds the first line of the user's code at which the two sides' values part."""

import ast
import copy
import io
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from types import FrameType
from typing import Any

from . import causes
from .compare import Finding, Tolerance, compare, compare_outcomes
from .leads import Leads, Parting
from .outcome import Outcome, run_blocking
from .probes import Site, key_of
from .recorder import CUT_SHORT, RAISED, Listener, Recorder, replay
from .shipping import unpack
from .user_code import UserCode
from .values import Opaque, Raised, plain

Reports = Iterator[tuple[str, Any]]
_EXACT = Tolerance(0, 0)
_CLOCK = re.compile(r"\b(time|perf_counter|monotonic|now)(_ns)?\(")


def find_parting(
    code: UserCode, call: bytes, trace: Path, traced: Outcome, tolerance: Tolerance
) -> Parting | str:
    """`trace` and `traced` are from the runtime's run with probes. Text says why there is no line.

    The desktop runs twice, since what differs between those runs says nothing about the runtime.
    """
    own_trace = trace.with_name("desktop-trace")
    with own_trace.open("wb") as file:
        earlier = _run(Recorder(code, file), call)
    with trace.open("rb") as theirs, own_trace.open("rb") as ours:
        follower = _Follower(code, replay(theirs, traced), replay(ours, earlier), tolerance)
        latest = _run(follower, call)
        follower.finish(latest)

    def differs(other: Outcome) -> bool:
        return any(found.fault for found in compare_outcomes(latest, other, tolerance))

    if follower.unsteady and differs(earlier):
        return follower.unsteady
    if parting := follower.leads.best():
        return parting
    if follower.is_cut_short:
        return "The function computes too much to follow to its end. Try a smaller input."
    if not differs(traced):
        return causes.STATE
    return "No line of your own code computes the difference."


def _run(listener: Listener, call: bytes) -> Outcome:
    with listener.listening(), redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        return run_blocking(lambda: unpack(call, listener.probes.rewrite), listener.code)


class _Follower(Listener):
    """Holds each value that the desktop computes against the two recordings."""

    def __init__(self, code: UserCode, runtime: Reports, earlier: Reports, tolerance: Tolerance):
        super().__init__(code)
        self._runtime = runtime
        self._earlier = earlier
        self._tolerance = tolerance
        self._latest: dict[str, Any] = {}
        # For each statement that has not ended, its first part that differed.
        self._suspects: dict[str, Parting] = {}
        self._first_rounding = ""
        self.leads = Leads()
        self.unsteady: Parting | None = None
        self._is_only_the_clock = True
        self.is_cut_short = False

    def finish(self, outcome: Outcome) -> None:
        if not self.done:
            ending = outcome.result if isinstance(outcome.result, Raised) else None
            self._stray(ending, next(self._runtime)[1], None)

    def hear(self, key: str, value: Any, frame: FrameType) -> None:
        (their_key, theirs), (earlier_key, earlier) = next(self._runtime), next(self._earlier)
        self.is_cut_short = CUT_SHORT in (their_key, earlier_key)
        if self.is_cut_short or earlier_key != key:
            self.done = True
        elif their_key != key or (key == RAISED and value.kind != theirs.kind):
            self.done = True
            self._stray(value, theirs, frame)
        elif key != RAISED:
            self._latest[key] = value
            self._weigh(key, value, theirs, earlier, frame)
            self.done = self.leads.is_settled()

    def _weigh(self, key: str, value: Any, theirs: Any, earlier: Any, frame: FrameType) -> None:
        site = self.probes.sites[key]
        ends = site.whole == key
        found = self._difference(site, value, theirs)
        if found and any(each.fault for each in compare("", value, earlier, _EXACT)):
            if self._is_only_the_clock and (self.unsteady is None or not ends):
                self._note_unsteady(site, found)
            found = None
        # A call that returns nothing, or an object, may have kept what it was given.
        if found or value is None or isinstance(value, Opaque):
            self.leads.use(site)
        if site.whole in self.leads:
            return
        if found and not ends:
            if site.whole not in self._suspects:
                self._suspects[site.whole] = self._parting(site, found, frame)
        elif found:
            own = self._suspects.pop(key, None)
            self._follow_suspects()
            if own:
                own.findings.append(copy.deepcopy(found))
            self.leads.add(key, own or self._parting(site, found, frame), site.node)
        elif ends and not isinstance(value, Opaque):
            self._suspects.pop(key, None)

    def _follow_suspects(self) -> None:
        for key, parting in self._suspects.items():
            self.leads.add(key, parting)
        self._suspects.clear()

    def _note_unsteady(self, site: Site, found: Finding) -> None:
        """Timing a step is common and harmless, so a later call that varies is the better lead."""
        is_call = isinstance(site.node, ast.Call) and not _reads_the_clock(site)
        if is_call or self.unsteady is None:
            self.unsteady = Parting(site.file, site.node.lineno, [found], causes.UNSTEADY)
            self._is_only_the_clock = not is_call

    def _difference(self, site: Site, ours: Any, theirs: Any) -> Finding | None:
        if type(ours) is type(theirs) and type(ours) in (int, float, bool) and ours == theirs:
            return None
        name = site.names[0] if len(site.names) == 1 else ""
        for found in compare(name, ours, theirs, self._tolerance):
            if found.fault:
                return found if name else _named(found, site.names)
            if found.error and not self._first_rounding and not _reads_the_clock(site):
                self._first_rounding = place(site.file, site.node.lineno)
        return None

    def _parting(self, site: Site, found: Finding, frame: FrameType | None) -> Parting:
        operands = list(self._operands(site, frame)) if frame else []
        cause = causes.likely(found, ast.unparse(site.node), operands, self._first_rounding)
        # A copy, since the code goes on and may write to its arrays.
        return Parting(site.file, site.node.lineno, [copy.deepcopy(found)], cause)

    def _stray(self, ours: Any, theirs: Any, frame: FrameType | None) -> None:
        """The two sides are no longer at the same place, as when only one of them raises."""
        error = next((each for each in (ours, theirs) if isinstance(each, Raised)), None)
        self._follow_suspects()
        # The calls that are under way will never report, and were given their arguments.
        for caller, line in traceback.walk_stack(frame) if frame else ():
            for each in self._sites_at(caller.f_globals.get("__name__", ""), line):
                self.leads.use(each)
        if error is None or error.module == "":
            return
        ours, theirs = (
            each if isinstance(each, Raised) else causes.GOES_ON for each in (ours, theirs)
        )
        sites = self._sites_at(error.module, error.line)
        for each in sites:
            self.leads.use(each)
        if sites:
            site = max(sites, key=lambda each: len(ast.unparse(each.node)))
            found = Finding(", ".join(site.names), ours, theirs, "raised")
            self.leads.add(RAISED, self._parting(site, found, frame)._replace(line=error.line))
        elif error.module in self.code.files:
            found = Finding("the statement", ours, theirs, "raised")
            file = self.code.files[error.module][0]
            cause = causes.likely(found, "", [], "")
            self.leads.add(RAISED, Parting(file, error.line, [found], cause))

    def _sites_at(self, module: str, line: int) -> list[Site]:
        return [
            site
            for site in self.probes.sites.values()
            if site.module == module and site.node.lineno <= line <= (site.node.end_lineno or 0)
        ]

    def _operands(self, site: Site, frame: FrameType) -> Iterator[Any]:
        """The desktop's values of the names and parts inside the site's code."""
        error = sys.exception()
        step = error.__traceback__ if error else None
        while step:
            frame = step.tb_frame if self.code.owns_frame(step.tb_frame) else frame
            step = step.tb_next
        for node in ast.walk(site.node):
            if isinstance(node, ast.Name | ast.Attribute | ast.Constant | ast.List | ast.Set):
                if not any(isinstance(each, ast.Call) for each in ast.walk(node)):
                    with suppress(Exception):
                        yield plain(eval(ast.unparse(node), frame.f_globals, frame.f_locals), False)
            elif isinstance(node, ast.expr) and node is not site.node:
                yield self._latest.get(key_of(site.module, node))


def _reads_the_clock(site: Site) -> bool:
    return bool(_CLOCK.search(ast.unparse(site.node)))


def _named(found: Finding, names: tuple[str, ...]) -> Finding:
    """Several variables are reported as a tuple, so the finding knows them by number."""
    number = re.match(r"\[(\d+)\]", found.name)
    if number:
        return found._replace(name=names[int(number[1])] + found.name[number.end() :])
    return found._replace(name=", ".join(names))


def place(file: str, line: int) -> str:
    path = Path(file)
    return f"{path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path}:{line}"
