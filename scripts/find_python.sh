#!/bin/sh
# Prints the path of a Python 3.14, whose bytecode Pyodide runs, and whose headers NumPy's build
# needs. Gets one into .tools/ if need be.
set -eu
for python in python3.14 python3 .tools/python/bin/python3.14; do
  "$python" -c 'import os, sys, sysconfig
assert sys.version_info[:2] == (3, 14)
assert os.path.exists(sysconfig.get_path("include") + "/Python.h")
print(sys.executable)' 2>/dev/null && exit
done
if command -v micromamba >/dev/null &&
  micromamba create -q -y -p "$PWD/.tools/python" -c conda-forge python=3.14 >&2; then
  echo "$PWD/.tools/python/bin/python3.14"
else
  export UV_PYTHON_INSTALL_DIR="$PWD/.tools/uv-python"
  .tools/uv/bin/uv python install --no-bin 3.14 >&2
  .tools/uv/bin/uv python find --system 3.14
fi
