"""The runtime's side of a check. driver.mjs calls it."""

import os
import pickle
import traceback
from collections.abc import Callable
from pathlib import Path

import numpy as np

from ..host_files import HostFiles
from .outcome import run_awaiting
from .packages import installed_versions
from .pickling import unpack
from .tracing import Tracer
from .user_code import UserCode


class Server:
    """Answers requests, which come and go as files in a folder that both sides can see."""

    def __init__(self, folder: str, mount: Callable[[str, str], object], is_windows: bool) -> None:
        self._folder, self._inside = Path(folder), HostFiles(mount, is_windows).inside
        self._imported = UserCode("", [], {}, {})
        self._versions = installed_versions()

    async def answer(self, on_imported: Callable[[], object]) -> None:
        code, packed, errstate, is_traced = pickle.loads((self._folder / "request").read_bytes())
        code.path = [self._inside(folder) for folder in code.path]
        code.roots = {name: self._inside(folder) for name, folder in code.roots.items()}
        os.chdir(self._inside(code.cwd))
        # Two tests may each have a `pipeline.py`, or one may write it anew.
        last, self._imported = self._imported, code
        if last.path != code.path or code.files | last.files != last.files | code.files:
            last.forget_imports()
        else:
            code.files |= last.files
        importing = Tracer(code).tracing(self._folder / "trace") if is_traced else code.importable()
        with importing as rewrite, np.errstate(**errstate):
            try:
                call = unpack(packed, rewrite, self._inside)
            except (Exception, SystemExit) as error:
                answer: object = "".join(traceback.format_exception_only(error)).strip()
            else:
                on_imported()
                answer = await run_awaiting(call, code)
        (self._folder / "answer").write_bytes(pickle.dumps((answer, self._versions)))
