"""An ordinary script for ONNX Runtime. It runs on a desktop too, which is the oracle."""

import json
import warnings
from pathlib import Path

import numpy as np
import onnxruntime as ort
from onnxruntime.capi.onnxruntime_pybind11_state import InvalidArgument

import mstensor

HERE = Path(__file__).parent
X = np.arange(6, dtype=np.float32).reshape(2, 3)
FEED = {"x": X, "ids": np.array([2, 0]), "flag": np.array(True)}
SPARSE = np.float32([[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1], [0, 0, 0], [0, 0, 0], [0, 1, 0]])


def listed(arrays):
    return [[each.dtype.name, each.shape, each.tolist(), each.flags.writeable] for each in arrays]


def described(ports):
    return [[port.name, port.type, port.shape] for port in ports]


def fault(work):
    try:
        work()
    except Exception as error:
        return [type(error).__name__, isinstance(error, InvalidArgument), str(error)]
    raise AssertionError("expected a fault")


def results():
    session = ort.InferenceSession(str(HERE / "mixed.onnx"), providers=["CPUExecutionProvider"])
    meta = session.get_modelmeta()
    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 2
    options.add_free_dimension_override_by_name("batch", 2)
    fixed = ort.InferenceSession((HERE / "mixed.onnx").read_bytes(), options)
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        fallen_back = ort.InferenceSession(HERE / "mixed.onnx", None, ["CUDAExecutionProvider"])
    first = session.run(None, FEED)
    feeds = [
        FEED | {"x": np.asfortranarray(X)},
        FEED | {"x": X[:1, ::-1]},
        FEED | {"x": X.tolist(), "ids": [1]},
        FEED | {"x": X[:0], "ids": np.zeros(0, int)},
        dict(reversed(FEED.items())),
    ]
    varying = ort.InferenceSession(HERE / "nonzero.onnx")
    converted = ort.InferenceSession(mstensor.to_onnx(HERE / "model.ms"))
    found = {
        "ports": [described(session.get_inputs()), described(session.get_outputs())],
        "fixed": [fixed.get_inputs()[0].shape, listed(fixed.run([], FEED))],
        "providers": [fallen_back.get_providers(), len(warned)],
        "has_cpu": "CPUExecutionProvider" in ort.get_available_providers(),
        "meta": {name: getattr(meta, name) for name in dir(meta) if not name.startswith("_")},
        "others": [listed(session.run(None, feed)) for feed in feeds],
        # Equal requests, whose outputs change their shapes and must not share memory.
        "again": [listed(each) for each in [varying.run(None, {"x": x}) for x in SPARSE]],
        "first": listed(first),
        "chosen": listed(session.run(["picked", "y"], input_feed=FEED)),
        "external": listed(ort.InferenceSession(HERE / "external.onnx").run(None, FEED)),
        "constant": listed(ort.InferenceSession(HERE / "constant.onnx").run(None, FEED)),
        "optional": listed(ort.InferenceSession(HERE / "optional.onnx").run(None, {"x": X[0]})),
        "ms": converted.run(None, {"x": np.ones((1, 32), np.float32)})[0].tolist(),
        "faults": [
            fault(lambda: session.run(None, {"x": X})),
            fault(lambda: session.run(None, FEED | {"typo": X})),
            fault(lambda: session.run(["typo"], FEED)),
            fault(lambda: session.run(None, FEED | {"x": X.astype(np.float64)})),
            fault(lambda: session.run(None, FEED | {"ids": np.int32([1])})),
            fault(lambda: session.run(None, FEED | {"x": X[0]})),
            fault(lambda: session.run(None, FEED | {"x": X.T})),
            fault(lambda: session.run(None, FEED | {"x": "text"})),
            fault(lambda: session.run(None, FEED | {"ids": np.array([7])})),
            fault(lambda: session.run(None, FEED | {"x": [["a", "b", "c"]]})),
            fault(lambda: session.run("y", FEED)),
            fault(lambda: ort.InferenceSession(b"no model")),
            fault(lambda: ort.InferenceSession("absent.onnx")),
            fault(lambda: ort.InferenceSession(3)),
        ],
        "afterwards": listed(session.run(None, FEED)),
    }
    return json.dumps(found)
