"""The runtime, in a Node process that starts on first use and serves many checks."""

import json
import os
import pickle
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from .outcome import Outcome
from .user_code import UserCode

_HERE = Path(__file__).parent
_MIN_NODE = 20


class CannotCheck(RuntimeError):
    """The function could not be run on both sides, so nothing is known about its results."""


class NodeRuntime:
    def __init__(self, assets: Path | None = None, packages: Sequence[str] | None = None) -> None:
        self._assets = assets
        self._packages = packages
        self._process: subprocess.Popen[bytes] | None = None
        self._cleanup = ExitStack()
        self.folder = Path()

    def start(self) -> None:
        """Returns at once, so that the desktop's run can go on meanwhile."""
        if self._process:
            return
        node, assets = _find_node(), _find_assets(self._assets)
        packages = self._packages or os.environ.get("MSTENSOR_PACKAGES", "").split()
        folder = tempfile.TemporaryDirectory(prefix="mstensor-", ignore_cleanup_errors=True)
        self.folder = Path(self._cleanup.enter_context(folder))
        skipped = shutil.ignore_patterns("__pycache__")
        shutil.copytree(_HERE, self.folder / "mstensor" / "check", ignore=skipped)
        shutil.copy(_HERE.parent / "host_files.py", self.folder / "mstensor")
        command = [node, str(_HERE / "driver.mjs"), str(assets), str(self.folder), *packages]
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )

    def run(self, code: UserCode, call: bytes, seconds: float, traced: bool = False) -> Outcome:
        """With `traced`, what the probes report is left in the file `trace` in `folder`."""
        self.start()
        (self.folder / "request").write_bytes(pickle.dumps((code, call, traced)))
        try:
            self._ask("import onnxruntime" if "onnxruntime" in sys.modules else "", seconds)
        except BaseException:
            self.close()
            raise
        answer: Outcome | str = pickle.loads((self.folder / "answer").read_bytes())
        if isinstance(answer, str):
            raise CannotCheck(f"the runtime could not load the function: {with_remedy(answer)}")
        return answer

    def close(self) -> None:
        if self._process:
            self._process.kill()
            self._process.communicate()
            self._process = None
        self._cleanup.close()

    def _ask(self, imports: str, seconds: float) -> None:
        process = self._process
        assert process and process.stdin and process.stdout
        # If Node has ended, its output says why.
        with suppress(OSError):
            os.write(process.stdin.fileno(), f"{imports}\n".encode())
        timer = threading.Timer(seconds, process.kill)
        timer.start()
        try:
            output = []
            for line in process.stdout:
                start, found, fault = line.decode(errors="replace").partition(f"{self.folder} ")
                if found and not start:
                    if fault := json.loads(fault):
                        raise CannotCheck(f"the runtime failed: {fault}")
                    return
                output.append(line.decode(errors="replace"))
            if timer.finished.wait(0.1):
                raise CannotCheck(
                    f"the runtime gave no result in {seconds:.0f} s. A loop that waits for a "
                    "large integer may never end there, since the default integer has 32 bits"
                )
            raise CannotCheck(f"Node ended early: {''.join(output[-10:]).strip()}")
        finally:
            timer.cancel()


def with_remedy(fault: str) -> str:
    """Adds what to do about a module that the runtime lacks."""
    missing = re.search(r"No module named '(\w+)|The module '(\w+)", fault)
    if not missing:
        return fault
    name = missing[1] or missing[2]
    return (
        f"{fault.splitlines()[0]}. Install the package that has {name} there as your page does, "
        "with --package NAME_OR_WHEEL or MSTENSOR_PACKAGES, or keep it out of the checked code"
    )


def _find_node() -> str:
    remedy = f"install Node {_MIN_NODE} or later (https://nodejs.org)"
    node = shutil.which("node")
    if not node:
        raise CannotCheck(f"found no `node` on PATH; {remedy}")
    version = subprocess.run([node, "--version"], capture_output=True, text=True).stdout.strip()
    major = re.match(r"v(\d+)", version)
    if not major or int(major[1]) < _MIN_NODE:
        raise CannotCheck(f"{node} is version {version or 'unknown'}; {remedy}")
    return node


def _find_assets(given: Path | None) -> Path:
    """The npm package's dist/ folder, looked for as Node would, or in a checkout of mstensor."""
    named = given or os.environ.get("MSTENSOR_ASSETS")
    if named:
        places = [Path(named), Path(named, "dist")]
    else:
        folders = [Path.cwd(), *Path.cwd().parents]
        places = [each / at for each in folders for at in ("node_modules/mstensor/dist", "dist")]
    for place in places:
        if (place / "index.js").is_file() and any(place.glob("pyodide-*/pyodide.asm.wasm")):
            return place.resolve()
    fault = f"{named} does not hold" if named else f"{Path.cwd()} and the folders above it lack"
    raise CannotCheck(
        f"{fault} the npm package mstensor. Install it with `npm install path/to/mstensor.tgz`, "
        "or name its dist folder with --assets DIR or MSTENSOR_ASSETS"
    )
