"""Carries the recorded cases into a page, and its outputs back."""

import re
from pathlib import Path

import numpy as np

from mstensor.dtypes import NUMPY_DTYPES
from tests.model_cases import own_cases

CASES = {case.name: case for case in own_cases()}
MLP, CNN = CASES["models/mlp_fp32"], CASES["models/cnn_fp32"]
_HELPERS = re.findall(
    r"^export (?:async )?(?:function|const|\{) (\w+)",
    Path(__file__).with_name("helpers.js").read_text(),
    re.MULTILINE,
)


def with_ohos(tab):
    """Like `tab`, with this folder's helpers.js in scope too."""
    prelude = f'const {{ {", ".join(_HELPERS)} }} = await import("/tests/e2e/ohos/helpers.js");'
    return lambda body, **arguments: tab(f"{prelude} {{ {body} }}", **arguments)


def feeds(case):
    return {
        "shapes": [list(array.shape) for array in case.inputs],
        "hexes": [array.tobytes().hex() for array in case.inputs],
    }


def arrays(packed):
    return [
        np.frombuffer(bytes.fromhex(data), NUMPY_DTYPES[dtype]).reshape(shape)
        for shape, dtype, data in packed
    ]
