"""Runs other programs, and shows their output if they fail."""

import os
import socket
import subprocess
import time
from contextlib import contextmanager

from tests.paths import ROOT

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
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [NODE_BIN / "vite", "--host=127.0.0.1", f"--port={port}", "--strictPort"]
    with subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE) as server:
        try:
            while not _is_listening(port):
                assert server.poll() is None, "Vite ended before it served anything"
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}/"
        finally:
            server.terminate()


def _is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0
