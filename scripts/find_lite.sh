#!/bin/sh
# Prints the path of a Python with the real MindSpore Lite 2.0.0. Gets one into .tools/ if need be.
set -eu
lite="$PWD/.tools/lite"
if ! "$lite/bin/python" -c 'import mindspore_lite' >/dev/null 2>&1; then
  # Its only wheels are for Python 3.7.
  rm -rf "$lite"
  for python in python3.7 "${PYENV_ROOT:-$HOME/.pyenv}"/versions/3.7*/bin/python; do
    "$python" -m venv "$lite" 2>/dev/null && break
  done
  [ -d "$lite" ] || micromamba create -q -y -p "$lite" -c conda-forge python=3.7 pip >&2
  "$lite/bin/python" -m pip install -q --disable-pip-version-check \
    mindspore-lite==2.0.0 numpy==1.21.6 >&2
  "$lite/bin/python" -c 'import mindspore_lite' >&2
fi
echo "$lite/bin/python"
