"""What the files in tests/data/samples hold. Releases wrote them, so they are never rewritten."""

import numpy as np

from mstensor import QuantParam, Tensor

PLAIN = Tensor(np.array([[1.5, -2, 0.25], [3, 4, 65504]], np.float32), name="plain")
PER_CHANNEL = Tensor(
    np.array([[-128, 0, 127], [1, 2, 3]], np.int8),
    name="权重/w",
    format="NHWC",
    quant_params=[
        QuantParam(0.5, -1, min=-2.5, max=3.5, var_corr=1.25, mean_corr=0.125, inited=True),
        QuantParam(0.1, 2, narrow_range=False, dst_dtype=43, round_type=2, multiplier=7),
        QuantParam(2.0),
    ],
    quant_axis=1,
)
FOUR_BITS = Tensor(
    np.array([-8, 7, 0], np.int8), name="four", quant_params=[QuantParam(0.25, 0, 4)]
)
EVERY_DTYPE = [
    Tensor(np.array([0, 1, 100]).astype(dtype), name=np.dtype(dtype).name)
    for dtype in ("?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8")
]
ODD_SHAPES = [
    Tensor(np.array(2.5), name="标量"),
    Tensor(np.zeros((0, 3), np.int16), name="empty"),
]
SAMPLES = {
    "plain.npy": [PLAIN],
    "plain.raw": [PLAIN],
    "plain.record": [PLAIN],
    "per_channel.record": [PER_CHANNEL],
    "four_bits.record": [FOUR_BITS],
    "many.npz": [PLAIN, *EVERY_DTYPE, *ODD_SHAPES],
    "many.safetensors": [PER_CHANNEL, FOUR_BITS, *EVERY_DTYPE, *ODD_SHAPES],
}
