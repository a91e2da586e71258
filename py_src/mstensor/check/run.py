"""One check, from a function and its arguments to a verdict."""

import copy
import gc
import io
import os
import sys
import tempfile
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

from . import CannotCheck, causes
from .compare import compare_outcomes
from .files import Backup
from .first_difference import Difference, TraceComparer
from .node import NodeRuntime, with_remedy
from .outcome import Call, Outcome, run_blocking
from .packages import other_versions
from .pickling import pack, unpack
from .report import render
from .tolerance import Tolerance
from .tracing import Tracer, replay
from .user_code import UserCode
from .values import Opaque

# The runtime gets this long, plus so many times the desktop's time.
_PATIENCE_SECONDS, _PATIENCE_FACTOR = 180, 200


def check(call: Call, module: str, node: NodeRuntime, tolerance: Tolerance) -> tuple[bool, str]:
    """Whether the two sides are the same, and the report. The lock is that of `module`."""
    name = getattr(call.function, "__qualname__", None) or repr(call.function)
    try:
        packed = pack(call)
        # The function may write to its arguments, and the caller's must stay as they are.
        call = Call(call.function, *copy.deepcopy(call[1:]))
    except Exception as error:
        raise CannotCheck(f"cannot send {name} and its arguments: {error}") from error
    node.start(Path(getattr(sys.modules.get(module), "__file__", None) or ""))
    with tempfile.TemporaryDirectory(prefix="mstensor-", ignore_cleanup_errors=True) as folder:
        before = Backup(Path(folder, "before"))
        with before.recording():
            desktop = run_blocking(call, UserCode.around(call.function))
        if desktop.error and desktop.error.kind == "ModuleNotFoundError":
            raise CannotCheck(f"on the desktop, {desktop.error.message}; install it with pip")
        # Again, since the call may have imported more.
        code = UserCode.around(call.function)
        patience = _PATIENCE_SECONDS + _PATIENCE_FACTOR * desktop.seconds
        runtime = node.run(code, packed, before, patience)
        if runtime.error and runtime.error.kind == "ModuleNotFoundError":
            raise CannotCheck(f"in the runtime, {with_remedy(runtime.error.message)}")
        # Native code writes files without Python's knowledge, so look where the runtime wrote.
        desktop.parts |= before.changes(before.paths | node.written)

        findings = list(compare_outcomes(desktop, runtime, tolerance))
        differs = any(found.fault for found in findings)
        notes, first = list(other_versions(node.versions)), None
        try:
            if differs:
                first = _explain(code, packed, before, node, patience, tolerance)
        except Exception as error:  # The difference stands.
            notes.append(f"running the code again, to find the line, failed: {error}")

    report = render(findings, first or "", notes, desktop=desktop, runtime=runtime)
    if desktop.error and not differs:
        what = f"{desktop.error.kind}: {desktop.error.message!r}"
        raise CannotCheck(f"{name} raises on both sides, so it has no result: {what}\n\n{report}")
    if not differs and (unseen := [each for each in findings if isinstance(each.desktop, Opaque)]):
        what = f"{unseen[0].name}, a {unseen[0].desktop.kind}"
        raise CannotCheck(f"cannot compare {what}; return the values in it\n\n{report}")
    title = "DIFFERENT results" if differs else "the same result"
    return not differs, f"{name}: {title} on the desktop and in the runtime\n\n{report}"


def _explain(
    code: UserCode, call: bytes, before: Backup, node: NodeRuntime, wait: float, limits: Tolerance
) -> Difference | str:
    """Runs with probes, in the runtime and twice on the desktop. Text says why no line is found."""
    after, own_trace = Backup(before.folder.with_name("after")), before.folder.with_name("trace")
    after.add(before.paths | node.written)
    runtime = node.run(code, call, before, wait, is_traced=True)

    def run_again(tracer: Tracer, path: Path) -> Outcome:
        """From the files that the first run found, and leaving those that it left."""
        try:
            before.restore()
            with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
                with tracer.tracing(path) as rewrite, before.recording():
                    outcome = run_blocking(unpack(call, rewrite), code)
                outcome.parts |= before.changes(before.paths)
                return outcome
        finally:
            gc.collect()  # Files that the run's modules left open must not write afterwards.
            before.restore()
            after.restore()

    earlier = run_again(Tracer(code), own_trace)
    traces = replay(node.folder / "trace", runtime), replay(own_trace, earlier)
    comparer = TraceComparer(code, *traces, limits)
    desktop = run_again(comparer, Path(os.devnull))

    def differs(other: Outcome) -> bool:
        return any(found.fault for found in compare_outcomes(desktop, other, limits))

    is_random = comparer.random and differs(earlier)
    if first := comparer.random if is_random else comparer.finish(desktop.error):
        return first
    if comparer.is_cut_short:
        return "The function computes too much to follow to its end. Try a smaller input."
    return "No line of your own code computes the difference." if differs(runtime) else causes.STATE
