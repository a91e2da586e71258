"""Finds the browsers and flatc, installing them on first use."""

import functools
import subprocess

from tests.paths import ROOT


@functools.cache
def program_path(name):
    command = ["scripts/find_program.sh", name]
    return subprocess.check_output(command, cwd=ROOT, text=True).strip()


def chromium_options():
    return {"executable_path": program_path("chromium"), "args": ["--js-flags=--expose-gc"]}
