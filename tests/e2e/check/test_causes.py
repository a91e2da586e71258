"""The cause that a report names is the true one, or there is none."""

import ast
import importlib
import platform

import numpy as np
import onnx.parser
import pytest

from mstensor.check import causes
from mstensor.check.compare import Finding

START = """import os, sys, threading, time
import numpy as np
def f():
    x = np.random.default_rng(0).random(1000)
    rounded = np.exp(x.astype("f4"))
"""
X86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="other processors may agree")


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("1.5 if sys.platform == 'emscripten' else 1.5001", causes.PLATFORM),
        ("rounded * (sys.maxsize % 1000)", causes.POINTER_SIZE),
        ("list({0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7})", causes.SET_ORDER),
        ("[str(each) for each in {0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7}]", causes.SET_ORDER),
        ("hash(2**40)", causes.HASH),
        ("threading.Thread().start()", causes.THREADS),
        ("time.time_ns() and np.random.default_rng().random(3)", causes.RANDOM),
        ("print(f'{time.time_ns()}')", causes.RANDOM),
        ("float(np.longdouble(1) + 2.0**-80 - 1)", causes.LONG_DOUBLE),
        pytest.param("np.argsort(np.float32(np.arange(1000) % 3))", causes.TIES, marks=X86),
        pytest.param("np.partition(x, 500)", causes.PARTITION, marks=X86),
        pytest.param("rounded - 1 - np.expm1(x.astype('f4'))", "Compute in float64", marks=X86),
        ("np.linalg.inv(np.vander(x[:30]))", "Use a stabler formula"),
        ("os.getpid() * rounded", None),
    ],
)
def test_the_cause(code, cause, project, difference):
    project({"why.py": f"{START}    return {code}"})
    report = difference(importlib.import_module("why").f)
    assert "first differ at why.py:6\n" in report
    assert cause in report if cause else "Likely cause" not in report


def test_a_mirrored_vector_is_not_called_rounding(project, difference):
    source = """
        import numpy as np
        def axes():
            matrices = np.random.default_rng(0).standard_normal((50, 8, 8))
            values, vectors = np.linalg.eig(matrices + matrices.mT)
            return vectors
    """
    project({"pca.py": source})
    report = difference(importlib.import_module("pca").axes)
    assert causes.SIGNS in report or causes.BASIS in report
    vectors = np.linalg.eigh([[2, 1], [1, 3]]).eigenvectors
    found = Finding("vectors", vectors, vectors * [1, -1], "differ")
    node = ast.parse("np.linalg.eigh(a)", mode="eval").body
    assert causes.likely(found, node, [], "pca.py:1") == causes.SIGNS


def test_a_quantised_network_is_named(project, check):
    weights = np.random.default_rng(0).integers(-128, 128, 256 * 8).tolist()
    model = onnx.parser.parse_model(f"""
        <ir_version: 8, opset_import: ["": 17]>
        net (float[1, 256] x) => (int32[1, 8] y) <int8[256, 8] w = {{{str(weights)[1:-1]}}}> {{
            q, scale, zero = DynamicQuantizeLinear (x)
            y = MatMulInteger (q, w, zero)
        }}""")
    onnx.save(model, "net.onnx")
    source = """
        import numpy as np, onnxruntime
        def f(exact):
            options = onnxruntime.SessionOptions()
            options.add_session_config_entry("session.x64quantprecision", str(exact))
            x = np.linspace(0, 1, 256, dtype="f4")[None]
            return onnxruntime.InferenceSession("net.onnx", options).run(None, {"x": x})
    """
    project({"network.py": source})
    assert check("network.py:f", 1)[0] == 0
    status, text = check("network.py:f", 0)
    if status == 0:
        pytest.skip("this processor's 8-bit products do not saturate")
    assert causes.QUANTISED in text
