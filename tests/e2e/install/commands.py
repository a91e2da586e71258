"""Runs other programs, and shows their output if they fail."""

import os
import subprocess
from contextlib import contextmanager

from tests.paths import ROOT
from tests.ports import free_port, wait_until_listening

NODE_BIN = ROOT / "node_modules" / ".bin"
# What `make test` and a developer's shell would otherwise pass down.
_INHERITED = ("MAKEFLAGS", "MAKELEVEL", "MFLAGS", "NODE_PATH", "PYTHONPATH", "VIRTUAL_ENV")


def run(*command, cwd, input=None, **variables):
    env = {name: value for name, value in os.environ.items() if name not in _INHERITED} | variables
    done = subprocess.run(command, cwd=cwd, env=env, input=input, capture_output=True, text=True)
    assert done.returncode == 0, f"{command} failed:\n{done.stdout}\n{done.stderr}"
    return done.stdout


@contextmanager
def vite_dev_server(folder):
    port = free_port()
    command = [NODE_BIN / "vite", "--host=127.0.0.1", f"--port={port}", "--strictPort"]
    with subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE) as server:
        try:
            wait_until_listening(server, port)
            yield f"http://127.0.0.1:{port}/"
        finally:
            server.terminate()
