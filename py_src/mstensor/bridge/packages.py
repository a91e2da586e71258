"""Installs the option `packages`; js/runtime/packages.ts is the other side."""

import email
import importlib
import io
import re
import tempfile
import zipfile
from pathlib import Path
from typing import Any

from .engine_import import NAME
from .import_survey import survey_installed


class _NotLoaded(OSError):
    """One of Pyodide's own builds."""


async def install(packages: list[str | tuple[str, bytes]], index: str | None) -> None:
    """Install wheels and their dependencies. One that needs another NumPy is an error."""
    importlib.invalidate_caches()
    micropip = importlib.import_module("micropip")
    defaults = micropip.package_index.DEFAULT_INDEX_URLS
    with tempfile.TemporaryDirectory() as folder:
        requirements = []
        for package in packages:
            if not isinstance(package, str):
                wheel = Path(folder, _name_of_wheel(*package))
                wheel.write_bytes(package[1])
                package = f"emfs:{wheel}"
            requirements.append(package)
        # micropip prefers Pyodide's builds only to its default index.
        micropip.package_index.DEFAULT_INDEX_URLS = [index] if index else defaults
        try:
            await _install_all(micropip, requirements, index)
        except _NotLoaded as error:
            if not index:
                raise OSError(*error.args) from None
            # A site with an index of its own may be cut off from Pyodide's CDN.
            micropip.package_index.DEFAULT_INDEX_URLS = defaults
            try:
                await _install_all(micropip, requirements, index)
            except (ValueError, _NotLoaded):
                raise OSError(*error.args) from None
        finally:
            micropip.package_index.DEFAULT_INDEX_URLS = defaults
    survey_installed(NAME)


async def _install_all(micropip: Any, requirements: list[str], index: str | None) -> None:
    loud = type("Loud", (micropip.compatibility_layer,), {"loadPackage": _load_from_pyodide})
    manager = micropip.PackageManager(loud)
    before = set(manager.list_packages())
    try:
        await manager.install(requirements, index_urls=index and [index])
    except Exception:
        # Or a second try would take a package for whole that lacks its dependency.
        manager.uninstall(list(set(manager.list_packages()) - before))
        raise


def _name_of_wheel(url: str, content: bytes) -> str:
    """From the wheel itself, since a bundler adds a hash to its name or replaces it."""
    with zipfile.ZipFile(io.BytesIO(content)) as wheel:
        found = (re.fullmatch(r"([^/]+)\.dist-info/WHEEL", name) for name in wheel.namelist())
        info = next(filter(None, found), None)
        tags = info and email.message_from_bytes(wheel.read(info[0])).get_all("Tag")
    if not info or not tags:
        raise ValueError(f"packages: {url} is not a wheel: it has no .dist-info/WHEEL with a tag")
    name, _, version = info[1].rpartition("-")
    parts = zip(*(tag.strip().split("-") for tag in tags), strict=True)
    joined = "-".join(".".join(dict.fromkeys(part)) for part in parts)
    return re.sub(r"[^\w.+!-]", "_", f"{name.replace('-', '_')}-{version}-{joined}.whl")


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
        raise _NotLoaded(
            f"packages: {' '.join(errors)} Pyodide's own packages come from "
            f"{pyodide.lockfileBaseUrl}; `packageBaseUrl` names a folder with your copy of them"
        )
