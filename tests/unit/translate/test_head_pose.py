"""Why the head pose model has a wider tolerance: it amplifies two of the runtime's estimates."""

from dataclasses import replace

import numpy as np

from mstensor.translate import to_onnx
from mstensor.translate.arithmetic import apply
from mstensor.translate.operators import activations
from tests.model_cases import TOLERANCE, public_cases
from tests.paths import needs_public
from tests.unit.translate.running import run


def rational_tanh(x):
    """Lambert's continued fraction, cut short as the runtime cuts it."""
    x = apply("Clip", x, -5, 5)
    square = apply("Mul", x, x)

    def polynomial(leading, *others):
        total = apply("Add", apply("Mul", square, leading), others[0])
        for coefficient in others[1:]:
            total = apply("Add", apply("Mul", total, square), coefficient)
        return total

    numerator = apply("Mul", x, polynomial(1, 378, 17325, 135135))
    return apply("Clip", apply("Div", numerator, polynomial(28, 3150, 62370, 135135)), -1, 1)


def estimated_rsqrt(x):
    """Intel's RSQRTPS: 12 bits of the result, at the middle of a step of 10 bits of the input."""
    middle = ((x.view(np.uint32) & 0xFFFFE000) | 0x1000).view(np.float32)
    fraction, exponent = np.frexp(1 / np.sqrt(middle.astype(np.float64)))
    return np.ldexp(np.round(fraction * 2**13) / 2**13, exponent)


@needs_public
def test_it_meets_the_usual_tolerance_given_the_same_estimates(monkeypatch):
    (case,) = (case for case in public_cases() if "headpose" in case.name)
    monkeypatch.setitem(activations._PLAIN, "TANH", rational_tanh)
    # Only Rsqrt reads these two inputs, so they can be moved to where it gives the estimate.
    image, *variances = case.inputs
    moved = [(estimated_rsqrt(each) ** -2).astype(np.float32) for each in variances]
    replace(case, tolerance=TOLERANCE / 10).check(run(to_onnx(case.model), [image, *moved]))
