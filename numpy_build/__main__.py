"""Copies NumPy from the user's cache to FOLDER, and builds it first if it is not there.

Usage: python -m numpy_build FOLDER. It then holds `site/`, as an installer would lay NumPy out,
and `include/`, with the private headers too.
"""

import fcntl
import hashlib
import io
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import tomllib
import urllib.request
from importlib.metadata import version
from pathlib import Path

from . import toolchain
from .toolchain import PYODIDE, ROOT, write

VERSION = "2.6.0rc1"
SDIST_SHA256 = "879ec155e9c6b8acb4d80547785fb43254c5a0fbb7e3f6386713ecc3584c9b32"
HERE = Path(__file__).parent
# Not in the checkout: an install from a git URL has a new one each time.
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "mstensor"
PRIVATE_HEADERS = ("", "src/common", "src/multiarray", "src/umath")
OPTIONS = (
    "-Dblas=none -Dlapack=none -Ddisable-highway=true -Doptimization=2 -Ddebug=false "
    "-Db_ndebug=true -Dwarning_level=0 -Dpython.platlibdir=/ -Dpython.purelibdir=/ "
    "-Dpython.bytecompile=-1"
)
BINARIES = """[binaries]
c = '{tools}/cc'
cpp = '{tools}/c++'
ar = '{tools}/ar'
cython = ['{python}', '-m', 'cython']
python = '{python}'
"""


def digest(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:16]


def sdist() -> bytes:
    path = CACHE / f"numpy-{VERSION}.tar.gz"
    if path.exists() and hashlib.sha256(data := path.read_bytes()).hexdigest() == SDIST_SHA256:
        return data
    # `pip download` would build it to read its metadata. uv only says where the index has it.
    command = [str(ROOT / ".tools/uv/bin/uv"), "pip", "compile", "-q", "-", "--format=pylock.toml"]
    command += ["--python", sys.executable]
    lock = subprocess.check_output(command, input=f"numpy=={VERSION}", text=True)
    with urllib.request.urlopen(
        tomllib.loads(lock)["packages"][0]["sdist"]["url"], timeout=300
    ) as response:
        data = bytes(response.read())
    if hashlib.sha256(data).hexdigest() != SDIST_SHA256:
        raise SystemExit(f"{path.name} from the package index does not have the pinned hash")
    path.write_bytes(data)
    return data


def update_source(source: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        with tarfile.open(fileobj=io.BytesIO(sdist())) as archive:
            archive.extractall(folder, filter="data")
        (fresh,) = Path(folder).iterdir()
        shutil.copytree(HERE / "src", fresh / "numpy", dirs_exist_ok=True)
        for patch in sorted((HERE / "patches").glob("*.patch")):
            # Neither a repository nor the user's settings may change how it applies.
            run(["git", "apply", patch], fresh, GIT_DIR=os.devnull, GIT_CONFIG_GLOBAL=os.devnull)
        for path in fresh.rglob("*"):
            if path.is_file():
                write(target := source / path.relative_to(fresh), path.read_bytes())
                shutil.copymode(path, target)


def run(command: list[str | Path], cwd: Path, **variables: str) -> None:
    """Shows the thousands of lines that a step prints only if it fails."""
    # Flags for this machine's compiler, as conda sets them, are not for wasm.
    inherited = {name: value for name, value in os.environ.items() if not name.endswith("FLAGS")}
    done = subprocess.run(
        command,
        cwd=cwd,
        env=inherited | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    if done.returncode:
        raise SystemExit(done.stdout[-20_000:].decode(errors="replace"))


def compile_in(work: Path, site: Path) -> None:
    """`work` is kept, so a changed patch costs only the files that it touches."""
    source, objects, tools, venv = (work / name for name in ("source", "objects", "tools", "venv"))
    update_source(source)
    # Every checkout's tools have this path, so the commands do not change.
    venv.unlink(missing_ok=True)
    venv.symlink_to(sys.prefix)
    toolchain.install(tools, venv)
    python = venv / "bin" / "python"
    write(tools / "binaries.ini", BINARIES.format(tools=tools, python=python))
    meson: list[str | Path] = [python, source / "vendored-meson" / "meson" / "meson.py"]
    path = f"{venv / 'bin'}{os.pathsep}{os.environ['PATH']}"
    if not (objects / "build.ninja").exists():
        machines = [source / "tools/ci/emscripten/emscripten.meson.cross", tools / "binaries.ini"]
        options = [*OPTIONS.split(), *(f"--cross-file={each}" for each in machines)]
        run([*meson, "setup", objects, *options], source, PATH=path)
    # Ninja cannot see a change in the linker's script, and linking is quick.
    for module in list(objects.rglob("*.so")):
        module.unlink()
    run(
        [venv / "bin" / "ninja", "--quiet", "-k0", f"-j{os.process_cpu_count()}"],
        objects,
        PATH=path,
    )
    run([*meson, "install", "--no-rebuild", "--quiet", "--destdir", site], objects, PATH=path)


def build(work: Path, result: Path) -> None:
    partial = work / "result"
    shutil.rmtree(partial, ignore_errors=True)
    site = partial / "site"
    compile_in(work, site)
    for module in list(site.rglob("*.so")):
        stem = module.name.partition(".")[0]
        module.rename(module.with_name(f"{stem}.cpython-314-wasm32-emscripten.so"))
    source, metadata = work / "source", site / f"numpy-{VERSION}.dist-info"
    write(metadata / "METADATA", (source / "PKG-INFO").read_bytes())
    project = tomllib.loads((source / "pyproject.toml").read_text())["project"]
    for path in (path for pattern in project["license-files"] for path in source.glob(pattern)):
        write(metadata / "licenses" / path.relative_to(source), path.read_bytes())
    shutil.copytree(site / "numpy" / "_core" / "include", partial / "include")
    for folder in PRIVATE_HEADERS:
        for path in (source / "numpy" / "_core" / folder).glob("*.h"):
            shutil.copy(path, partial / "include")
    shutil.copy(work / "objects" / "numpy" / "_core" / "config.h", partial / "include")
    partial.rename(result)


def main(folder: Path) -> None:
    tools = digest(
        f"{SDIST_SHA256} {OPTIONS} {version('ziglang')} {version('cython')}".encode(),
        f"{toolchain.FLAGS} {toolchain.LIBCXX}".encode(),
        (PYODIDE / "package.json").read_bytes(),
    )
    changes = sorted([*HERE.glob("*.py"), *HERE.glob("patches/*"), *HERE.glob("src/**/*.*")])
    result = CACHE / f"numpy-{digest(tools.encode(), *(path.read_bytes() for path in changes))}"
    if not result.exists():
        work = CACHE / f"work-{tools}"
        work.mkdir(parents=True, exist_ok=True)
        with (work / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not result.exists():
                print(
                    f"Building NumPy into {CACHE}, which takes minutes the first time.", flush=True
                )
                build(work, result)
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(result, folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
