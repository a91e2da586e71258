"""Writes tests/data/quantised: models from the real converter, with the real runtime's outputs.

python -m tests.oracles.make_quantised LITE_PYTHON TENSORFLOW_PYTHON

See lite.py and tflite_models.py for those two environments.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from mstensor.dtypes import NUMPY_DTYPES
from mstensor.formats.ms import ModelFile
from tests.oracles.converted_models import CONV, parse
from tests.oracles.lite import Lite
from tests.oracles.make_more_ops import record
from tests.paths import DATA

FOLDER = DATA / "quantised"
POINT = "strides=[1, 1], dilations=[1, 1], kernel_shape=[1, 1]"

TWIN = parse(
    "twin",
    f"""(float[1, 3, 16, 16] image) => (float[1, 10] scores) {{
        a = Conv <{CONV}> (image, w1, b1)
        b = Relu(a)
        c = Conv <{CONV}, group=8> (b, w2, b2)
        d = Relu(c)
        e = Conv <{POINT}> (d, w3, b3)
        f = Add(b, e)
        g = MaxPool <kernel_shape=[2, 2], strides=[2, 2]> (f)
        h = Conv <{CONV}> (g, w4, b4)
        i = Relu(h)
        j = Conv <{POINT}> (i, w5, b5)
        k = GlobalAveragePool(j)
        l = Flatten(k)
        scores = Gemm <transB=1> (l, w6, b6)
    }}""",
    w1=(8, 3, 3, 3),
    w2=(8, 1, 3, 3),
    w3=(8, 8, 1, 1),
    w4=(12, 8, 3, 3),
    w5=(12, 12, 1, 1),
    w6=(10, 12),
    b1=(8,),
    b2=(8,),
    b3=(8,),
    b4=(12,),
    b5=(12,),
    b6=(10,),
)
# Its last product has an input whose range is far from 0.
ENCODER = parse(
    "encoder",
    """(float[1, 5, 16] x) => (float[1, 5, 16] y, float[1, 5, 4] z) {
        a = MatMul(x, w1)
        b = Add(a, b1)
        q = Relu(b)
        k = Transpose <perm=[0, 2, 1]> (x)
        scores = MatMul(q, k)
        weights = Softmax <axis=-1> (scores)
        y = MatMul(weights, x)
        far = Add(x, offset)
        z = MatMul(far, w2)
    }""",
    w1=(16, 16),
    b1=(16,),
    w2=(16, 4),
    offset=np.float32(20),
)


def noise(shape, dtype=np.float32, seed=0):
    random = np.random.RandomState(seed)
    values = random.uniform(-1, 1, shape) if dtype == np.float32 else random.randint(0, 256, shape)
    return values.astype(dtype)


def models(lite, tflite):
    samples = [noise((1, 16, 16, 3), seed=seed) for seed in range(1, 9)]
    yield "twin_float", lite.convert(TWIN)
    yield "twin_int8", lite.convert(TWIN, "FULL_QUANT", ("image", samples))
    yield "encoder_dynamic", lite.convert(ENCODER, "DYNAMIC_QUANT")
    for path in sorted(tflite.iterdir()):
        yield f"tflite_{path.stem}", lite.convert(path.read_bytes())
        if path.stem.startswith("classifier_"):
            port_type = path.stem.removeprefix("classifier_").upper()
            yield f"tflite_{path.stem}_ports", lite.convert(path.read_bytes(), port_type=port_type)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lite_python")
    parser.add_argument("tensorflow_python")
    options = parser.parse_args()
    FOLDER.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as tflite, Lite(options.lite_python, 60, True) as lite:
        script = Path(__file__).with_name("tflite_models.py")
        subprocess.run([options.tensorflow_python, script, tflite], check=True)
        for name, model in models(lite, Path(tflite)):
            inputs = [noise(x.shape, NUMPY_DTYPES[x.dtype]) for x in ModelFile(model).inputs]
            record(lite, FOLDER / f"{name}.ms", model, [inputs])


if __name__ == "__main__":
    main()
