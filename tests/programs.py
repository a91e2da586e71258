"""Finds the browsers and flatc, installing them on first use."""

import functools
import subprocess

import pytest

from tests.paths import ROOT


@functools.cache
def program_path(name):
    command = ["scripts/find_program.sh", name]
    found = subprocess.run(command, cwd=ROOT, text=True, stdout=subprocess.PIPE)
    if found.returncode == 3 and name != "chromium":
        pytest.skip(f"{name} is not installed, and this system has no package of it")
    found.check_returncode()
    return found.stdout.strip()


def chromium_options():
    return {"executable_path": program_path("chromium"), "args": ["--js-flags=--expose-gc"]}
