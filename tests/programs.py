"""Finds the browsers and flatc. scripts/find_program.sh says when it installs them."""

import fcntl
import functools
import subprocess

import pytest

from tests.paths import ROOT


@functools.cache
def program_path(name):
    command = ["scripts/find_program.sh", name]
    with (ROOT / command[0]).open() as script:
        # Parallel test runs must not install at the same time.
        fcntl.flock(script, fcntl.LOCK_EX)
        found = subprocess.run(command, cwd=ROOT, text=True, capture_output=True)
    problem = f"{name} is not installed. {found.stderr}"
    if found.returncode == 3 and name != "chromium":
        pytest.skip(problem)
    assert found.returncode == 0, problem
    return found.stdout.strip()


def chromium_options():
    return {"executable_path": program_path("chromium"), "args": ["--js-flags=--expose-gc"]}
