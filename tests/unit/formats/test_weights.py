import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mstensor
from mstensor import FormatError, QuantParam
from mstensor.formats.tensor_table import TensorTable
from tests import file_cases as cases


def decode(data, count, bits, compress_type=0, zero_points=(0,), data_type=None):
    table = TensorTable(
        data_type=data_type or (cases.INT8 if bits <= 8 else cases.INT16),
        dims=(len(zero_points), count // len(zero_points)),
        data=data,
        quant_params=tuple(QuantParam(0.5, each, bits) for each in zero_points),
        compress_type=compress_type,
    )
    return mstensor.read(cases.model([table]))[0].numpy().ravel().tolist()


@st.composite
def quantised(draw):
    bits = draw(st.integers(1, 16))
    level = st.integers(-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)
    return draw(st.lists(st.just(0) | level, min_size=1, max_size=80)), bits


def test_bit_packing_worked_by_hand():
    assert decode(b"\xf0\x08", 3, 4) == [-8, 7, 0]
    assert decode(b"\x38\x0b", 4, 3) == [-4, 3, 0, 1]


@given(quantised(), st.integers(0, 32))
def test_decoders_invert_plain_encoders(case, gap_bits):
    values, bits = case
    count = len(values)
    if bits % 8:
        assert decode(cases.bit_packed(values, bits), count, bits) == values
    assert decode(cases.indexed(values, bits), count, bits, cases.INDEXING) == values
    assert decode(cases.sparse(values, bits, gap_bits), count, bits, cases.SPARSE) == values
    assert decode(cases.fse_coded(values), count, bits, cases.FSE_INT) == values


def test_decoders_carry_on_across_their_blocks():
    values = np.random.default_rng(0).integers(-16, 16, 70_001).tolist()
    assert decode(cases.bit_packed(values, 5), 70_001, 5) == values
    assert decode(cases.indexed(values, 5), 70_001, 5, cases.INDEXING) == values
    assert decode(cases.sparse(values, 5, 3), 70_001, 5, cases.SPARSE) == values
    assert decode(cases.fse_coded(values), 70_001, 5, cases.FSE_INT) == values


def test_fse_reaches_the_converters_highest_compression():
    values = [0] * 60_000 + [1]
    assert decode(cases.fse_coded(values), len(values), 8, cases.FSE_INT) == values


def test_sparse_fillers_take_their_channels_zero_point():
    data = cases.sparse([0, 7, 0, 0, 0, 0], 4, 3)
    assert decode(data, 6, 4, cases.SPARSE, (-3, 2)) == [-3, 7, -3, 2, 2, 2]


VALUES = [0, 1, 2, 0, 0, -1] * 20
FSE_DATA = cases.fse_coded(VALUES)
ENCODED = {
    0: cases.bit_packed(VALUES, 4),
    cases.INDEXING: cases.indexed(VALUES, 4),
    cases.SPARSE: cases.sparse(VALUES, 4, 2),
    cases.FSE_INT: FSE_DATA,
}


@pytest.mark.parametrize("compress_type", ENCODED)
def test_every_truncation_is_refused(compress_type):
    for size in range(1, len(ENCODED[compress_type])):
        with pytest.raises(FormatError):
            decode(ENCODED[compress_type][:size], len(VALUES), 4, compress_type)


@pytest.mark.parametrize(
    ("compress_type", "count"),
    [(0, 100), (0, 140), (cases.INDEXING, 140), (cases.FSE_INT, 100), (cases.FSE_INT, 140)],
)
def test_a_shape_that_disagrees_with_the_data_is_refused(compress_type, count):
    with pytest.raises(FormatError):
        decode(ENCODED[compress_type], count, 4, compress_type)


@pytest.mark.parametrize(
    ("data", "compress_type", "cause"),
    [
        (cases.high_bit_first([(3, 4), (0, 12), (2**240 - 1, 240)]), 1, "into 3 values, got 3"),
        (cases.sparse([0] * 200 + [1], 4, 8), 2, "within 120 elements, got 200"),
        (
            cases.high_bit_first([(0, 8), (2**32 - 1, 32), (1, 4), (0, 4)]),
            2,
            "4,294,967,295 entries",
        ),
        (cases.high_bit_first([(200, 8), (1, 32), (0, 400)]), 2, "gaps of 200 bits"),
        (FSE_DATA[:2] + b"\x28\0" + FSE_DATA[4:], 5, "40 state bits"),
        (FSE_DATA[:8] + b"\xff" * 4 + FSE_DATA[12:], 5, "frequencies sum"),
        (FSE_DATA[:-1] + b"\x41", 5, "65 bits"),
        (struct.pack("<HHI2I2iQB", 2, 3, 1, 4, 4, 0, 1, 0, 64), 5, "cannot be spread"),
        (cases.fse_coded([0, 300] * 60), 5, "int8"),
        (FSE_DATA, 3, "expected float32 for FSE"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damaged_data(data, compress_type, cause):
    with pytest.raises(FormatError, match=cause):
        decode(data, 120, 4, compress_type)


def test_the_dtype_must_suit_the_width():
    with pytest.raises(FormatError, match="got int16 of 4 bits"):
        decode(ENCODED[cases.INDEXING], 120, 4, cases.INDEXING, data_type=cases.INT16)
