"""Makes Zig's clang a compiler for Pyodide's native modules, in place of Emscripten's 2 GB.

Usage: python -m numpy_build.toolchain FOLDER. It writes `cc`, `c++` and `ar` there.
"""

import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
PYODIDE = ROOT / "node_modules" / "pyodide"

# Without contraction and relaxed SIMD, every engine gives the same bits.
FLAGS = (
    "--target=wasm32-unknown-emscripten -D_GNU_SOURCE -fPIC -msimd128 -ffp-contract=off "
    "-fwasm-exceptions -ffunction-sections -fdata-sections -fvisibility=hidden -nostdinc -nostdlib "
    "-Wno-unused-command-line-argument"
)
# How Pyodide's libc++ was configured, whose functions a module imports.
LIBCXX = (
    "ABI_VERSION=2 ABI_NAMESPACE=__2 HAS_THREADS=1 HAS_THREAD_API_PTHREAD=1 HAS_MUSL_LIBC=1 "
    "HAS_MONOTONIC_CLOCK=1 HAS_LOCALIZATION=1 HAS_UNICODE=1 HAS_WIDE_CHARACTERS=1 "
    "PSTL_BACKEND_SERIAL HARDENING_MODE=_LIBCPP_HARDENING_MODE_NONE "
    "ASSERTION_SEMANTIC_DEFAULT=_LIBCPP_ASSERTION_SEMANTIC_IGNORE"
)
# Pyodide is the C library. A program is only ever a probe of what that has.
LINKER = """
for argument do
  shift
  case $argument in
  -lm | --start-group | --end-group | --as-needed | --allow-shlib-undefined | -O1) ;;
  -shared) is_module=1 ;;
  --entry | _initialize) ;;
  *) set -- "$@" "$argument" ;;
  esac
done
if [ "${is_module-}" ]; then
  exec $ZIG wasm-ld "$@" --experimental-pic -shared --unresolved-symbols=import-dynamic \\
    --no-entry --gc-sections --strip-all --compress-relocations \\
    --export-if-defined=__wasm_call_ctors --export-if-defined=__wasm_apply_data_relocs
fi
exec $ZIG wasm-ld "$@" --no-entry --export-all --allow-undefined-file=$SYMBOLS
"""
# Meson adds this machine's Python headers, whose sizes are not wasm's.
WITHOUT_HOST_HEADERS = """
for argument do
  shift
  case $argument in -I*/python3.14) ;; *) set -- "$@" "$argument" ;; esac
done
"""
LIST_EXPORTS = """
const module = new WebAssembly.Module(fs.readFileSync(process.argv[1]));
for (const { name } of WebAssembly.Module.exports(module)) console.log(name);
"""


def write(path: Path, content: str | bytes) -> None:
    """Leaves an equal file alone, so that nothing is compiled again for it."""
    data = content.encode() if isinstance(content, str) else content
    if not path.exists() or path.read_bytes() != data:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)


def write_script(path: Path, body: str) -> None:
    write(path, f"#!/bin/sh\n{body.strip()}\n")
    path.chmod(0o755)


def write_python_headers(folder: Path) -> None:
    """This Python's own headers, with the configuration of Pyodide's."""
    own = Path(sysconfig.get_path("include"))
    for path in own.rglob("*.h"):
        if path.name != "pyconfig.h":
            write(folder / path.relative_to(own), path.read_bytes())
    recorded: dict[str, Any] = {}
    with zipfile.ZipFile(PYODIDE / "python_stdlib.zip") as stdlib:
        exec(stdlib.read("_sysconfigdata__emscripten_wasm32-emscripten.py"), recorded)
    # The record mixes pyconfig.h's macros with the Makefile's variables.
    macro = re.compile(r"(HAVE|SIZEOF|ALIGNOF|WITH|DOUBLE_IS|PY|Py|PTHREAD|STDC|SYS|TIME|USE)_\w+")
    lines = [
        f"#define {name} {value}\n"
        for name, value in recorded["build_time_vars"].items()
        if macro.fullmatch(name) and isinstance(value, int) and value
    ]
    write(folder / "pyconfig.h", "".join(["#pragma once\n", *lines]))


def write_libc_headers(folder: Path, libc: Path) -> None:
    """Emscripten's libc is musl. These are where it differs from musl for 32-bit RISC-V."""
    types = (libc / "riscv32-linux-musl" / "bits" / "alltypes.h").read_text()
    write(folder / "bits" / "alltypes.h", types.replace("_Addr int\n", "_Addr long\n"))
    write(folder / "xlocale.h", "#include <locale.h>\n")
    wasi = (libc / "wasm-wasi-musl" / "wasi" / "api.h").read_text()
    numbers = re.findall(r"__WASI_ERRNO_(\w+) \(UINT16_C\((\d+)\)\)", wasi)
    errors = [*numbers, ("WOULDBLOCK", "EAGAIN"), ("OPNOTSUPP", "ENOTSUP")]
    write(folder / "bits" / "errno.h", "".join(f"#define E{a} {b}\n" for a, b in errors))


def install(folder: Path, venv: Path) -> None:
    zig = venv / Path(sysconfig.get_path("purelib")).relative_to(sys.prefix) / "ziglang"
    libc = zig / "lib" / "libc" / "include"
    write_python_headers(folder / "python")
    write_libc_headers(folder / "libc", libc)
    symbols = ["node", "-e", LIST_EXPORTS, str(PYODIDE / "pyodide.asm.wasm")]
    write(folder / "symbols.txt", subprocess.run(symbols, check=True, capture_output=True).stdout)

    program = shlex.quote(str(zig / "zig"))
    linker = LINKER.replace("$SYMBOLS", shlex.quote(str(folder / "symbols.txt")))
    write_script(folder / "wasm-ld", linker.replace("$ZIG", program))
    write_script(folder / "ar", f'exec {program} ar "$@"')
    c = [
        zig / "lib" / "include",
        folder / "libc",
        libc / "riscv32-linux-musl",
        libc / "generic-musl",
    ]
    cxx = [zig / "lib" / "libcxx" / "include", zig / "lib" / "libcxxabi" / "include", *c]
    defines = ["--driver-mode=g++", *(f"-D_LIBCPP_{each}" for each in LIBCXX.split())]
    for name, headers, more in (("cc", c, []), ("c++", cxx, defines)):
        flags = [*more, *FLAGS.split(), f"-B{folder}"]
        flags += [f"-isystem{path}" for path in [*headers, folder / "python"]]
        command = f'exec {program} clang {shlex.join(flags)} "$@"'
        write_script(folder / name, WITHOUT_HOST_HEADERS + command)


if __name__ == "__main__":
    shutil.rmtree(sys.argv[1], ignore_errors=True)
    install(Path(sys.argv[1]).resolve(), Path(sys.prefix))
