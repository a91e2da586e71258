"""Finds the browsers, installing them on first use."""

import functools
import subprocess

from tests.paths import ROOT


@functools.cache
def browser_path(name):
    command = ["scripts/find_browser.sh", name]
    return subprocess.check_output(command, cwd=ROOT, text=True).strip()


def chromium_options():
    return {"executable_path": browser_path("chromium"), "args": ["--js-flags=--expose-gc"]}
