"""Serves requests to the real MindSpore Lite 2.0.0, one JSON line each. Runs on Python 3.7."""

import json
import os
import signal
import sys
import time
from pathlib import Path

import mindspore_lite as lite
import numpy as np


def convert(folder, request):
    converter = lite.Converter()
    converter.save_type = lite.ModelType.MINDIR_LITE
    if request["port_type"]:
        port_type = lite.DataType[request["port_type"]]
        converter.input_data_type = converter.output_data_type = port_type
    kind = request["kind"]
    source, target = folder / f"model.{kind.lower()}", folder / "model"
    converter.convert(lite.FmkType[kind], str(source), str(target), config_file=request["config"])


def run(folder, request):
    context = lite.Context()
    context.target = ["cpu"]
    context.cpu.thread_num = request["threads"]
    model = lite.Model()
    model.build_from_file(str(folder / "model.ms"), lite.ModelType.MINDIR_LITE, context)
    arrays = list(np.load(folder / "inputs.npz").values())
    shapes = [list(array.shape) for array in arrays]
    if shapes != [tensor.shape for tensor in model.get_inputs()]:
        model.resize(model.get_inputs(), shapes)
    inputs = model.get_inputs()
    for index, array in enumerate(arrays):
        inputs[index].set_data_from_numpy(array)
    seconds = []
    for _ in range(request["repeats"]):
        start = time.perf_counter()
        outputs = model.predict(inputs)
        seconds.append(time.perf_counter() - start)
    np.savez(folder / "outputs.npz", *[tensor.get_data_to_numpy() for tensor in outputs])
    np.save(folder / "seconds.npy", seconds)


for line in sys.stdin:
    request = json.loads(line)
    folder = Path(request["folder"])
    # The runtime crashes or hangs on some models, so each request has a process of its own.
    if os.fork() == 0:
        signal.alarm(request["time_limit"])
        with (folder / "log").open("w") as log:
            os.dup2(log.fileno(), 1)
            os.dup2(log.fileno(), 2)
            {"convert": convert, "run": run}[request["action"]](folder, request)
        os._exit(0)
    print(os.wait()[1], flush=True)
