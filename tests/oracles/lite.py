"""The real MindSpore Lite 2.0.0, which needs a Python 3.7 of its own:

python3.7 -m venv VENV && VENV/bin/pip install mindspore-lite==2.0.0 numpy==1.21.6
"""

import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np


class LiteError(Exception):
    """The runtime refused a model, crashed on it or ran out of time."""


class Lite:
    def __init__(self, python, time_limit=300):
        self._time_limit = time_limit
        self._worker = subprocess.Popen(
            [python, Path(__file__).with_name("lite_worker.py")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._worker.communicate()

    def convert(self, onnx_model):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "model.onnx").write_bytes(onnx_model)
            self._request(folder, action="convert")
            return (folder / "model.ms").read_bytes()

    def run(self, model, inputs):
        """The outputs, after a resize if the inputs' shapes are not the model's."""
        return self.timed_run(model, inputs, repeats=1)[0]

    def timed_run(self, model, inputs, repeats, threads=1):
        """The outputs, and the seconds that each prediction took."""
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "model.ms").write_bytes(model)
            np.savez(folder / "inputs.npz", *inputs)
            self._request(folder, action="run", repeats=repeats, threads=threads)
            with np.load(folder / "outputs.npz") as outputs:
                return list(outputs.values()), np.load(folder / "seconds.npy")

    def _request(self, folder, **request):
        request.update(folder=str(folder), time_limit=self._time_limit)
        print(json.dumps(request), file=self._worker.stdin, flush=True)
        status = int(self._worker.stdout.readline())
        if status:
            raise LiteError(f"status {status}: {(folder / 'log').read_text(errors='replace')}")
