"""Quantised models beside their float twins, both from the real converter, on onnxruntime-web."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from mstensor import to_onnx
from tests.oracles.converted_models import CONV, parse
from tests.oracles.lite import Lite
from tests.oracles.make_bench_models import FOLDER, mobilenet_v2, resnet18
from tests.oracles.make_quantised import POINT, noise
from tests.paths import ROOT


def feed_forward():
    """The larger half of a layer of BERT."""
    text = """(float[1, 128, 768] x) => (float[1, 128, 768] y) {
        a = MatMul(x, w1)
        b = Add(a, b1)
        c = Relu(b)
        y = MatMul(c, w2)
    }"""
    return parse("feed_forward", text, w1=(768, 3072), b1=(3072,), w2=(3072, 768))


def separable():
    """Few channels, and a float Add in each block, as in MediaPipe's face detector."""
    blocks = "\n".join(
        f"""d{n} = Conv <{CONV}, group=24> (r{n}, depthwise{n})
        p{n} = Conv <{POINT}> (d{n}, pointwise{n})
        s{n} = Add(r{n}, p{n})
        r{n + 1} = Relu(s{n})"""
        for n in range(4)
    )
    text = f"""(float[1, 3, 224, 224] x) => (float[1, 24, 224, 224] r4) {{
        r0 = Conv <{CONV}> (x, first)
        {blocks}
    }}"""
    shapes = {"depthwise": (24, 1, 3, 3), "pointwise": (24, 24, 1, 1)}
    weights = {f"{kind}{n}": shape for kind, shape in shapes.items() for n in range(4)}
    return parse("separable", text, first=(24, 3, 3, 3), **weights)


MODELS = [
    ("ResNet-18", resnet18, "FULL_QUANT"),
    ("MobileNetV2", mobilenet_v2, "FULL_QUANT"),
    ("Narrow separable blocks", separable, "FULL_QUANT"),
    ("A transformer's feed-forward block", feed_forward, "DYNAMIC_QUANT"),
]


def rows():
    found = subprocess.run(["scripts/find_lite.sh"], cwd=ROOT, stdout=subprocess.PIPE, text=True)
    if found.returncode:
        print("Skipped the quantised models, which need MindSpore Lite 2.0.0.", file=sys.stderr)
        return
    with Lite(found.stdout.strip(), quantised=True) as lite:
        for title, build, quant_type in MODELS:
            ours, theirs = best_times([converted(lite, build, each) for each in (quant_type, None)])
            yield f"{title}, {quant_type}: a prediction", "its float twin", ours, theirs, "ms", 1


def converted(lite, build, quant_type):
    path = FOLDER / "twins" / f"{build.__name__}_{quant_type or 'FLOAT'}.ms"
    if not path.exists():
        calibration = ("x", [noise((1, 224, 224, 3))]) if quant_type == "FULL_QUANT" else None
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(lite.convert(build(), quant_type, calibration))
    return path


def best_times(models):
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{model.stem}.onnx") for model in models]
        for path, model in zip(paths, models, strict=True):
            path.write_bytes(to_onnx(model))
        script = Path(__file__).with_name("engine_turns.mjs")
        return json.loads(subprocess.check_output(["node", script, *paths]))
