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
from importlib import metadata
from importlib.util import cache_from_source
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

Files = dict[str, bytes]

ROOT = Path(__file__).resolve().parent.parent
WHEELS = ROOT / "build" / "wheels"
STDLIB = "lib/python3.14"
SITE_PACKAGES = f"{STDLIB}/site-packages"
PACKAGE_FOLDER = "opt/mstensor"

# What only building against NumPy, type checking it or testing it needs. dist/ has its licences.
NUMPY_UNUSED = re.compile(
    r"/(tests|_examples|include|lib/pkgconfig|licenses|_pyinstaller)/|_tests\.cpython|/RECORD$"
    r"|^numpy/conftest\.py$|\.(pyi|pxd|a|c|h|rst|md)$"
)
# Bytecode compresses to nearly twice the size of its source. These are large and seldom imported,
# so they stay source, which keeps the download below stock Pyodide's.
KEPT_AS_SOURCE = re.compile(
    r"^(_pyrepl|curses|dbm|html|http|multiprocessing|sqlite3|unittest|wsgiref|xml|xmlrpc"
    r"|numpy/f2py|numpy/testing)/"
    r"|^(_pydatetime|_pydecimal|_pyio|bdb|configparser|doctest|ftplib|imaplib|mailbox|optparse|pdb"
    r"|pickletools|plistlib|pydoc|smtplib|trace|webbrowser|numpy/ma/testutils)\.py$"
)
# Inflating is much of a start, so these wait for their first use. A wrong entry only costs time.
NOT_NEEDED_AT_START = re.compile(
    r"^(email|compression/zstd|tomllib|zoneinfo|urllib/request|logging/(config|handlers)"
    r"|argparse|cProfile|difflib|fractions|ipaddress|pickletools|profile|pstats|statistics|tarfile"
    r"|numpy/(fft|ma|polynomial|random|linalg/lapack_lite|matlib|_typing/_add_docstring)"
    r"|mstensor/(formats|tizen)|flatbuffers)\b|^mstensor/.*\.py$"
)
# The command line's modules, which no page runs.
COMMAND_LINE = re.compile(
    r"^mstensor/((check|declarations)/|(cli|report|testing|host_files|__main__)\.py)"
)
ONNX_STUB = b"""def __getattr__(name):
    raise AttributeError(f"onnx.{name}: mstensor ships only onnx.onnx_ml_pb2 for Pyodide")
"""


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
    compiled = bytecode({name: files[name] for name in files if not KEPT_AS_SOURCE.search(name)})
    others = {name: data for name, data in files.items() if name not in compiled}
    return others | {f"{name}c": data for name, data in compiled.items()}


def with_bytecode(files: Files) -> Files:
    """Source too, for a page's own Pyodide, which may run another version of Python."""
    return files | {cache_from_source(name): data for name, data in bytecode(files).items()}


def packed(files: Files, folder: str) -> bytes:
    """The form that js/python/bundles.ts reads, gzipped."""
    stored = {
        name: min(data, zlib.compress(data, 9, wbits=-15), key=len) if is_deferred(name) else data
        for name, data in sorted(files.items())
    }
    index = {f"/{folder}/{name}": [len(data), len(files[name])] for name, data in stored.items()}
    return gzip.compress(b"".join([f"{json.dumps(index)}\n".encode(), *stored.values()]), mtime=0)


def is_deferred(name: str) -> bool:
    return bool(KEPT_AS_SOURCE.search(name) or NOT_NEEDED_AT_START.search(name))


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
    files = {name: data for name, data in wheel("numpy").items() if not NUMPY_UNUSED.search(name)}
    return packed(as_bytecode(files), SITE_PACKAGES)


def mstensor() -> bytes:
    files = our_package(translator=False) | library("flatbuffers")
    return packed(with_bytecode(files), PACKAGE_FOLDER)


def translator() -> bytes:
    # The rest of the onnx package needs native code that has no wasm build.
    messages = "onnx/onnx_ml_pb2.py"
    source = Path(str(metadata.distribution("onnx").locate_file(messages))).read_bytes()
    onnx = {"onnx/__init__.py": ONNX_STUB, messages: source}
    files = our_package(translator=True) | library("protobuf") | onnx
    return packed(with_bytecode(files), PACKAGE_FOLDER)


def micropip() -> bytes:
    return packed(with_bytecode(library("micropip")), PACKAGE_FOLDER)


BUNDLES: list[Callable[[], bytes]] = [stdlib, numpy, mstensor, translator, micropip]

if __name__ == "__main__":
    name, output = sys.argv[1:]
    Path(output).write_bytes({bundle.__name__: bundle for bundle in BUNDLES}[name]())
