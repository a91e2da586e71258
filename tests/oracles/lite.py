"""The real MindSpore Lite 2.0.0, which needs a Python 3.7 of its own:

python3.7 -m venv VENV && VENV/bin/pip install mindspore-lite==2.0.0 numpy==1.21.6
"""

import json
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np


class LiteError(Exception):
    """The runtime refused a model, crashed on it or ran out of time."""


class Lite:
    def __init__(self, python, time_limit=300, quantised=False):
        """With `quantised` it can make and run quantised graphs too, which takes g++."""
        self._time_limit = time_limit
        self._scratch = tempfile.TemporaryDirectory()
        self._worker = subprocess.Popen(
            [python, Path(__file__).with_name("lite_worker.py")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | (_device_runtime(python, self._scratch.name) if quantised else {}),
        )

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._worker.communicate()
        self._scratch.cleanup()

    def convert(self, model, quant_type=None, calibration=None, port_type=None):
        """An ONNX or TFLite model as .ms.

        FULL_QUANT takes a `calibration`: the input's name and some NHWC arrays. `port_type`, such
        as "UINT8", is for a quantised model's inputs and outputs, which are otherwise float.
        """
        kind = "TFLITE" if model[4:8] == b"TFL3" else "ONNX"
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / f"model.{kind.lower()}").write_bytes(model)
            config = _write_config(folder, quant_type, calibration) if quant_type else ""
            self._request(folder, action="convert", kind=kind, config=config, port_type=port_type)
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


def _device_runtime(python, scratch):
    """The wheel's Python API lacks the int8 kernels, but its converter holds the whole runtime."""
    (libraries,) = Path(python).absolute().parents[1].glob("lib/*/site-packages/mindspore_lite/lib")
    source, patch = Path(__file__).with_name("unshared_weights.cc"), f"{scratch}/patch.so"
    subprocess.run(["g++", "-shared", "-fPIC", source, "-o", patch], check=True)
    return {
        "LD_LIBRARY_PATH": str(libraries),
        "LD_PRELOAD": f"{patch} {libraries}/libmindspore_converter.so",
    }


def _write_config(folder, quant_type, calibration):
    lines = ["[common_quant_param]", f"quant_type={quant_type}", "bit_num=8"]
    if calibration:
        name, arrays = calibration
        (folder / "samples").mkdir()
        for index, array in enumerate(arrays):
            array.tofile(folder / f"samples/{index}.bin")
        lines += ["[data_preprocess_param]", f"calibrate_path={name}:{folder}/samples"]
        lines += [f"calibrate_size={len(arrays)}", "input_type=BIN"]
        lines += ["[full_quant_param]", "activation_quant_method=MAX_MIN"]
    (folder / "config").write_text("\n".join(lines) + "\n")
    return str(folder / "config")
