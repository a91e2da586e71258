"""Runs other programs, and shows their output if they fail."""

import os
import subprocess
from contextlib import contextmanager

from tests.paths import ROOT
from tests.ports import free_port, wait_until_listening

NODE_BIN = ROOT / "node_modules" / ".bin"
CACHE = ROOT / "build" / "cache"
# What `make test` and a developer's shell would otherwise pass down.
_INHERITED = ("MAKEFLAGS", "MAKELEVEL", "MFLAGS", "NODE_PATH", "PYTHONPATH", "VIRTUAL_ENV")


def _environment():
    own = {name: value for name, value in os.environ.items() if name not in _INHERITED}
    return own | {"NEXT_TELEMETRY_DISABLED": "1", "XDG_CACHE_HOME": str(CACHE)}


def run(*command, cwd, input=None, **variables):
    env = _environment() | variables
    done = subprocess.run(command, cwd=cwd, env=env, input=input, capture_output=True, text=True)
    assert done.returncode == 0, f"{command} failed:\n{done.stdout}\n{done.stderr}"
    return done.stdout


def npm_install(package, folder, **variables):
    options = ["--no-audit", "--no-fund", "--prefer-offline"]
    run("npm", "install", *options, package, cwd=folder, **variables)


@contextmanager
def server(*command, cwd):
    """Runs a command that takes `--port`, and gives its URL."""
    port = free_port()
    options = {"cwd": cwd, "env": _environment(), "stdin": subprocess.PIPE}
    with subprocess.Popen([*command, f"--port={port}"], **options) as process:
        try:
            wait_until_listening(process, port)
            yield f"http://127.0.0.1:{port}/"
        finally:
            process.terminate()


def vite_dev_server(folder):
    return server(NODE_BIN / "vite", "--host=127.0.0.1", "--strictPort", cwd=folder)
