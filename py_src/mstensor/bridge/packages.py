"""Installs the option `packages`; js/runtime/packages.ts is the other side."""

import importlib
import tempfile
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote


async def install(packages: list[str | tuple[str, bytes]], index: str | None) -> None:
    """Install wheels and their dependencies. One that needs another NumPy is an error."""
    importlib.invalidate_caches()
    micropip = importlib.import_module("micropip")
    loud = type("Loud", (micropip.compatibility_layer,), {"loadPackage": _load_from_pyodide})
    manager = micropip.PackageManager(loud)
    before = set(manager.list_packages())
    with tempfile.TemporaryDirectory() as folder:
        requirements = []
        for package in packages:
            if not isinstance(package, str):
                wheel = Path(folder, unquote(PurePosixPath(package[0]).name))
                wheel.write_bytes(package[1])
                package = f"emfs:{wheel}"
            requirements.append(package)
        try:
            await manager.install(requirements, index_urls=index)
        except Exception:
            # Or a second try would take a package for whole that lacks its dependency.
            manager.uninstall(list(set(manager.list_packages()) - before))
            raise


async def _load_from_pyodide(names: Any) -> None:
    """Pyodide only logs a package that it could not load."""
    pyodide = importlib.import_module("pyodide_js")
    errors: list[str] = []
    callback = importlib.import_module("pyodide.ffi").create_proxy(errors.append)
    try:
        await pyodide.loadPackage(names, errorCallback=callback)
    finally:
        callback.destroy()
    if errors:
        raise OSError(
            f"packages: {' '.join(errors)} Pyodide's own packages come from "
            f"{pyodide.lockfileBaseUrl}; `packageBaseUrl` names a folder with your copy of them"
        )
