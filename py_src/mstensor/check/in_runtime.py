"""The runtime's side of a check. driver.mjs calls it."""

import io
import os
import pickle
import traceback
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

from ..host_files import HostFiles
from .outcome import Outcome, run_awaiting
from .recorder import Recorder
from .shipping import unpack
from .user_code import UserCode


class Server:
    """Answers requests, which come and go as files in a folder that both sides can see."""

    def __init__(self, folder: str, mount: Callable[[str, str], object], is_windows: bool) -> None:
        self._folder = Path(folder)
        self._inside = HostFiles(mount, is_windows).inside
        self._last: UserCode | None = None
        self._files: dict[str, tuple[str, int, int]] = {}

    async def answer(self) -> None:
        code, call, is_traced = pickle.loads((self._folder / "request").read_bytes())
        code = code.moved(self._inside)
        os.chdir(code.cwd)
        self._forget_changed(code)
        # The desktop's run has shown whatever the function prints.
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            answer = await (self._trace if is_traced else self._run)(code, call)
        (self._folder / "answer").write_bytes(pickle.dumps(answer, pickle.HIGHEST_PROTOCOL))

    async def _run(self, code: UserCode, packed: bytes) -> Outcome | str:
        """Text is the reason why the function could not be loaded."""
        with code.importable():
            try:
                call = unpack(packed, inside=self._inside)
            except (Exception, SystemExit) as error:
                return "".join(traceback.format_exception_only(error)).strip()
            return await run_awaiting(lambda: call, code)

    async def _trace(self, code: UserCode, packed: bytes) -> Outcome:
        with (self._folder / "trace").open("wb") as file:
            recorder = Recorder(code, file)
            with recorder.listening():
                rewrite = recorder.probes.rewrite
                return await run_awaiting(lambda: unpack(packed, rewrite, self._inside), code)

    def _forget_changed(self, code: UserCode) -> None:
        """Two tests may each have a `pipeline.py`, or one may write it anew."""
        changed = any(self._files.get(name, file) != file for name, file in code.files.items())
        if self._last and (changed or self._last.path != code.path):
            self._last.forget_imports()
            self._files.clear()
        self._last = code
        self._files |= code.files
