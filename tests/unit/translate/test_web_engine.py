"""The browser's engine has a kernel for each operator and type that a translation uses."""

import base64
import json
import subprocess
from pathlib import Path

import numpy as np
import pytest

from mstensor.formats.ms import ModelFile
from mstensor.translate.engine import translate
from tests.model_cases import Case, own_cases, public_cases
from tests.ms_builder import Builder
from tests.paths import ROOT

pytestmark = pytest.mark.skipif(
    not (ROOT / "node_modules/onnxruntime-web").is_dir(), reason="onnxruntime-web is not installed"
)


@pytest.fixture(scope="module")
def web_run():
    script = Path(__file__).with_name("web_engine.mjs")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["node", script], **pipes) as node:

        def run(model, inputs):
            tensors = [
                {"type": each.dtype.name, "dims": each.shape, "data": encoded(each.tobytes())}
                for each in inputs
            ]
            request = {"model": encoded(model), "inputs": tensors}
            print(json.dumps(request), file=node.stdin, flush=True)
            reply = json.loads(node.stdout.readline())
            assert isinstance(reply, list), reply
            return [
                np.frombuffer(base64.b64decode(each["data"]), each["type"]).reshape(each["dims"])
                for each in reply
            ]

        yield run


def encoded(data):
    return base64.b64encode(data).decode()


@pytest.mark.parametrize("case", [*own_cases(), *public_cases()], ids=lambda case: case.name)
def test_recorded_outputs(web_run, case):
    shapes = [array.shape for array in case.inputs]
    case.check(web_run(translate(ModelFile(case.model), shapes).onnx, case.inputs))


def movements(b, x, a):
    """Operators that take any type, each with NumPy's result."""
    mask = a[::-1] > 0
    yield b.node("Transpose", x, [1, 0]), a.T
    yield b.node("Reshape", x, [-1]), a.ravel()
    yield b.node("Flatten", x, axis=0), a.reshape(1, -1)
    yield b.node("Stack", x, x), np.stack([a, a])
    yield b.node("Split", x, outputs=2)[1], a[1:]
    yield b.node("StridedSlice", x, [1], [2], [1], shrink_axis_mask=1), a[1]
    yield b.node("Gather", x, b.input([1, 5]), [0]), np.stack([a[1], np.zeros_like(a[1])])
    yield b.node("GatherD", x, [1], [[2], [0]]), a[[0, 1], [2, 0], None]
    yield b.node("GatherNd", x, [[1, 2]]), a[1, 2:]
    yield b.node("ScatterNdUpdate", x, [[0]], a[1:]), a[[1, 1]]
    yield b.node("TileFusion", x, [2, 1]), np.tile(a, (2, 1))
    yield b.node("BroadcastTo", x, [2, 2, 3]), np.stack([a, a])
    yield b.node("PadFusion", x, [1, 0, 0, 1]), np.pad(a, [(1, 0), (0, 1)])
    yield b.node("PadFusion", x, [0, 0, 2, 1], padding_mode=1), a[:, [2, 1, 0, 1, 2, 1]]
    yield b.node("Where", mask, x, a[0]), np.where(mask, a, a[0])
    yield b.node("Where", x), np.argwhere(a).astype(np.int32)
    yield b.node("Equal", x, a[0]), a == a[0]
    yield b.node("LogicalNot", x), (a == 0).astype(a.dtype)
    yield b.node("ReduceFusion", x, [1], mode=7), a.all(1).astype(a.dtype)
    yield b.node("Cast", x, [43]), a.astype(np.float32)


def calculations(b, x, a):
    other = a[0] + 1
    for op, function in [
        ("AddFusion", np.add),
        ("MulFusion", np.multiply),
        ("SubFusion", np.subtract),
        ("DivFusion", lambda a, b: (a / b).astype(a.dtype)),
        ("Mod", np.fmod),
        ("Maximum", np.maximum),
        ("Minimum", np.minimum),
        ("Less", np.less),
        ("LessEqual", np.less_equal),
        ("Greater", np.greater),
    ]:
        yield b.node(op, x, other), function(a, other)
    yield b.node("Abs", b.node("Neg", x)), a
    yield b.node("Activation", x, activation_type=3), np.minimum(a, 6)
    yield b.node("CumSum", x, 1), a.cumsum(1).astype(a.dtype)
    yield b.node("ArgMaxFusion", x, axis=1), a.argmax(1).astype(np.int32)
    yield b.node("TopKFusion", x, [2], axis=1, sorted=False), np.array([a[0, 1:], a[1, ::2]])
    yield b.node("Range", a[0, 0], b.input(a[0, 2]), a[1, 1]), np.arange(4, dtype=a.dtype)
    squares = a.astype(np.float64) ** 2
    reductions = [a.mean(1), a.max(1), a.min(1), a.prod(1), a.sum(1), squares.sum(1), a.sum(1)]
    for mode, expected in [*enumerate(reductions), (8, squares.sum(1) ** 0.5)]:
        yield b.node("ReduceFusion", x, [1], mode=mode), expected.astype(a.dtype)


@pytest.mark.parametrize(
    "dtype",
    ["bool", "int8", "uint8", "int16", "int32", "uint32", "int64", "float16", "float32", "float64"],
)
def test_each_type(web_run, dtype):
    b, array = Builder(), np.array([[0, 3, 4], [4, 1, 8]]).astype(dtype)
    x = b.input(array)
    pairs = [*movements(b, x, array), *(calculations(b, x, array) if dtype != "bool" else ())]
    for slot, expected in pairs:
        slot.dtype = expected.dtype.name
        b.outputs.append(slot)
    found = web_run(translate(ModelFile(b.to_bytes())).onnx, b.feeds)
    Case(dtype, None, b.feeds, [expected for _, expected in pairs], 1e-3).check(found)
