"""Finds the browsers and flatc. scripts/find_program.sh says when it installs them."""

import fcntl
import functools
import os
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
    # In CI nobody reads the reasons for skips, and a whole browser could go untested.
    is_optional = name != "chromium" and os.environ.get("CI") not in ("true", "1")
    if found.returncode == 3 and is_optional:
        pytest.skip(problem)
    assert found.returncode == 0, problem
    return found.stdout.strip()


def chromium_options():
    return {"executable_path": program_path("chromium"), "args": ["--js-flags=--expose-gc"]}
