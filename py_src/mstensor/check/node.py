"""The runtime, in a Node process that starts on first use and serves many checks."""

import json
import os
import pickle
import re
import shutil
import sys
import tempfile
import threading
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from subprocess import PIPE, STDOUT, Popen
from typing import Any

import numpy as np

from ..bundling.project import find_lock
from . import CannotCheck
from .files import Backup
from .outcome import Outcome
from .packages import pinned
from .user_code import UserCode

_HERE = Path(__file__).parent


class NodeRuntime:
    def __init__(self, assets: Path | None = None, packages: Sequence[str] | None = None) -> None:
        self._assets, self._packages = assets, packages
        self._process: Popen[bytes] | None = None
        self._cleanup = ExitStack()
        self._setup, self.folder = object(), Path()
        # From the last run: the runtime's packages, and the paths that it wrote.
        self.versions: dict[str, str] = {}
        self.written: set[Path] = set()

    def start(self, source: Path) -> None:
        """Returns at once, so that the desktop's run can go on meanwhile."""
        packages = self._packages or os.environ.get("MSTENSOR_PACKAGES", "").split()
        try:
            lock = find_lock(source) if source.suffix == ".py" else None
        except ValueError as error:
            raise CannotCheck(str(error)) from None
        setup = (lock and lock.read_bytes(), packages)
        if self._process and setup == self._setup:
            return
        self.close()
        node, assets, self._setup = shutil.which("node"), _find_assets(self._assets), setup
        if not node:
            raise CannotCheck("found no `node` on PATH; install Node 20 or later")
        folder = tempfile.TemporaryDirectory(prefix="mstensor-", ignore_cleanup_errors=True)
        self.folder = Path(self._cleanup.enter_context(folder)).resolve()
        skipped = shutil.ignore_patterns("__pycache__")
        shutil.copytree(_HERE, self.folder / "mstensor" / "check", ignore=skipped)
        shutil.copy(_HERE.parent / "host_files.py", self.folder / "mstensor")
        options = {"assets": assets, "folder": self.folder, "project": lock and source}
        text = json.dumps(options | {"packages": packages, "pinned": pinned(packages)}, default=str)
        command = [node, str(_HERE / "driver.mjs"), text]
        self._process = Popen(command, stdin=PIPE, stdout=PIPE, stderr=STDOUT)

    def run(
        self, code: UserCode, call: bytes, before: Backup, seconds: float, is_traced: bool = False
    ) -> Outcome:
        """The function sees the files as they were `before`, and writes only to copies."""
        copies = self.folder / "written"
        shutil.rmtree(copies, ignore_errors=True)
        if before.folder.exists():
            shutil.copytree(before.folder, copies, symlinks=True)
        (self.folder / "request").write_bytes(pickle.dumps((code, call, np.geterr(), is_traced)))
        imports = "import onnxruntime" if "onnxruntime" in sys.modules else ""
        try:
            reply = self._ask({"imports": imports, "copied": [*map(str, before.paths)]}, seconds)
        except BaseException:
            self.close()
            raise
        outcome, versions = pickle.loads((self.folder / "answer").read_bytes())
        if not isinstance(outcome, Outcome):
            raise CannotCheck(f"the runtime could not load the function: {with_remedy(outcome)}")
        self.written, self.versions = set(map(Path, reply["written"])), versions | reply["locked"]
        outcome.parts |= before.changes(self.written, copies)
        return outcome

    def close(self) -> None:
        if self._process:
            self._process.kill()
            self._process.communicate()
            self._process = None
        self._cleanup.close()

    def _ask(self, request: object, seconds: float) -> Any:
        process: Any = self._process
        # If Node has ended, its output says why.
        with suppress(OSError):
            os.write(process.stdin.fileno(), f"{json.dumps(request)}\n".encode())
        timer = threading.Timer(seconds, process.kill)
        timer.start()
        try:
            output = []
            for line in (each.decode(errors="replace") for each in process.stdout):
                if line.startswith(f"{self.folder} "):
                    reply = json.loads(line.removeprefix(f"{self.folder} "))
                    if "fault" in reply:
                        raise CannotCheck(f"the runtime failed: {reply['fault']}")
                    return reply
                output.append(line)
            if timer.finished.wait(0.1):
                raise CannotCheck(f"the runtime gave no result in {seconds:.0f} s")
            raise CannotCheck(f"Node ended early: {''.join(output[-10:]).strip()}")
        finally:
            timer.cancel()


def with_remedy(fault: str) -> str:
    """Adds what to do about a module that the runtime lacks."""
    missing = re.match(r".*(No module named|The module) '.*", fault)
    remedy = "Install its package: declare it and run `mstensor build`, or name it with --package"
    return f"{missing[0]}. {remedy} or MSTENSOR_PACKAGES" if missing else fault


def _find_assets(given: Path | None) -> Path:
    """The npm package's dist/ folder, looked for as Node would, or in a checkout of mstensor."""
    named = given or os.environ.get("MSTENSOR_ASSETS")
    folders = [Path.cwd(), *Path.cwd().parents]
    usual = [each / at for each in folders for at in ("node_modules/mstensor/dist", "dist")]
    for place in [Path(named), Path(named, "dist")] if named else usual:
        if (place / "index.js").is_file() and any(place.glob("pyodide-*/pyodide.asm.wasm")):
            return place.resolve()
    fault = f"{named} does not hold" if named else f"{Path.cwd()} and the folders above it lack"
    raise CannotCheck(
        f"{fault} the npm package mstensor. Install it with `npm install path/to/mstensor.tgz`, "
        "or name its dist folder with --assets DIR or MSTENSOR_ASSETS"
    )
