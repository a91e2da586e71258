"""Compiles Python code for Pyodide, and packs it into the bundles that dist/ serves.

Usage: bundle_python.py BUNDLE OUTPUT. It must run on Pyodide's own version of Python.
"""

import gzip
import json
import re
import subprocess
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Callable
from importlib.util import cache_from_source
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

Files = dict[str, bytes]

ROOT = Path(__file__).resolve().parent.parent
WHEELS = ROOT / "build" / "wheels"
NUMPY = ROOT / "build" / "numpy" / "site"
STDLIB = "lib/python3.14"
SITE_PACKAGES = f"{STDLIB}/site-packages"
PACKAGE_FOLDER = "opt/mstensor"

# What only building against NumPy, type checking it or testing it needs. dist/ has its licences.
NUMPY_UNUSED = re.compile(
    r"/(tests|_examples|include|lib/pkgconfig|licenses|_pyinstaller)/|_(tests|simd)\.cpython"
    r"|^numpy/conftest\.py$|\.(pyi|pxd|a|c|h|rst|md)$"
)
# The command line's modules, which no page runs.
COMMAND_LINE = re.compile(
    r"^mstensor/((bundling|check|declarations)/"
    r"|(cli|report|testing|host_files|npx|__main__)\.py)"
)


def unzipped(archive: Path) -> Files:
    with zipfile.ZipFile(archive) as opened:
        return {name: opened.read(name) for name in opened.namelist() if not name.endswith("/")}


def bytecode(files: Files) -> Files:
    """The result of `pyodide py-compile` for each .py file, by the source's name."""
    sources = {name: data for name, data in files.items() if name.endswith(".py")}
    with tempfile.TemporaryDirectory() as folder:
        archive = Path(folder, "sources.zip")
        with zipfile.ZipFile(archive, "w") as opened:
            for name, data in sources.items():
                opened.writestr(name, data)
        command = [str(Path(sys.executable).with_name("pyodide")), "py-compile", "--silent"]
        subprocess.run([*command, "--compression-level=0", archive], check=True)
        compiled = unzipped(archive)
    # "Do not check the source" replaces the header's timestamp, which makes the build repeatable.
    unchecked = (1).to_bytes(4, "little") + bytes(8)
    return {name[:-1]: data[:4] + unchecked + data[16:] for name, data in compiled.items()}


def as_bytecode(files: Files) -> Files:
    compiled = bytecode(files)
    others = {name: data for name, data in files.items() if name not in compiled}
    return others | {f"{name}c": data for name, data in compiled.items()}


def with_bytecode(files: Files) -> Files:
    """Source too, for a page's own Pyodide, which may run another version of Python."""
    return files | {cache_from_source(name): data for name, data in bytecode(files).items()}


def packed(files: Files, folder: str, deflate_each: bool = True) -> bytes:
    """A line of JSON with each file's stored and whole size by its path, and then their bytes."""
    stored = {
        name: min(data, zlib.compress(data, 9, wbits=-15), key=len) if deflate_each else data
        for name, data in sorted(files.items())
    }
    index = {f"/{folder}/{name}": [len(data), len(files[name])] for name, data in stored.items()}
    return b"".join([f"{json.dumps(index)}\n".encode(), *stored.values()])


def fetched_whole(files: Files) -> bytes:
    """A bundle that no start needs any of, so that scripts/split_bundles.mjs leaves it alone."""
    return gzip.compress(packed(with_bytecode(files), PACKAGE_FOLDER, deflate_each=False), mtime=0)


def wheel(name: str) -> Files:
    (path,) = WHEELS.glob(f"{name}-*.whl")
    return unzipped(path)


def library(name: str) -> Files:
    return {path: data for path, data in wheel(name).items() if ".dist-info/" not in path}


def our_package(translator: bool) -> Files:
    with tempfile.TemporaryDirectory() as folder:
        (built,) = WheelBuilder(str(ROOT)).build(directory=folder, versions=["standard"])
        files = unzipped(Path(built))
    return {
        name: data
        for name, data in files.items()
        if name.startswith("mstensor/translate/") == translator
        and "/licenses/" not in name
        and not COMMAND_LINE.search(name)
    }


def stdlib() -> bytes:
    files = unzipped(ROOT / "node_modules" / "pyodide" / "python_stdlib.zip")
    return packed(as_bytecode(files), STDLIB)


def numpy() -> bytes:
    paths = {str(path.relative_to(NUMPY)): path for path in NUMPY.rglob("*") if path.is_file()}
    files = {name: paths[name].read_bytes() for name in paths if not NUMPY_UNUSED.search(name)}
    return packed(as_bytecode(files), SITE_PACKAGES)


def mstensor() -> bytes:
    files = our_package(translator=False) | library("flatbuffers")
    files["mstensor/kernels/_simd.so"] = (ROOT / "build" / "kernels" / "_simd.so").read_bytes()
    return packed(with_bytecode(files), PACKAGE_FOLDER)


def translator() -> bytes:
    return fetched_whole(our_package(translator=True))


def micropip() -> bytes:
    return fetched_whole(library("micropip"))


def timezones() -> bytes:
    return fetched_whole(library("tzdata"))


BUNDLES: list[Callable[[], bytes]] = [stdlib, numpy, mstensor, translator, micropip, timezones]

if __name__ == "__main__":
    name, output = sys.argv[1:]
    Path(output).write_bytes({bundle.__name__: bundle for bundle in BUNDLES}[name]())
