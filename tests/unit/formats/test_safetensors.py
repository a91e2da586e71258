import json

import ml_dtypes
import numpy as np
import pytest
import safetensors
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

import mstensor
from mstensor import FormatError
from mstensor.dtypes import DATA_TYPES
from tests.file_cases import safetensors_with_header
from tests.sample_files import EVERY_DTYPE, PER_CHANNEL

ARRAYS = hnp.arrays(
    st.sampled_from(list(DATA_TYPES)), hnp.array_shapes(min_dims=0, min_side=0, max_side=3)
)
FILES = st.dictionaries(st.text(min_size=1, max_size=6), ARRAYS, min_size=1, max_size=4)
ENTRY = {"dtype": "I16", "shape": [2], "data_offsets": [0, 4]}


def described(arrays):
    return {name: (each.dtype, each.shape, each.tobytes()) for name, each in arrays.items()}


@given(FILES, st.none() | st.dictionaries(st.text(max_size=4), st.text('{["\\x'), min_size=1))
def test_agrees_with_the_safetensors_package(arrays, metadata):
    ours = mstensor.read(safetensors.numpy.save(arrays, metadata))
    assert described({each.name: each.numpy() for each in ours}) == described(arrays)
    theirs = safetensors.numpy.load(mstensor.write(arrays, kind="safetensors"))
    assert described(theirs) == described(arrays)


def test_bfloat16_is_widened():
    values = np.arange(2**16, dtype=np.uint16).view(ml_dtypes.bfloat16).reshape(256, 256)
    (tensor,) = mstensor.read(safetensors.numpy.save({"w": values}))
    np.testing.assert_array_equal(tensor.numpy(), values.astype(np.float32), strict=True)


@pytest.mark.parametrize(
    ("code", "size"),
    [("F8_E4M3", 4), ("F8_E5M2", 4), ("F8_E8M0", 4), ("F6_E2M3", 3), ("F4", 2), ("C64", 32)],
)
def test_a_dtype_that_tensors_lack_is_left_out(code, size):
    odd = {"dtype": code, "shape": [4], "data_offsets": [0, size]}
    header = {"odd": odd, "a": ENTRY | {"data_offsets": [size, size + 4]}}
    data = safetensors_with_header(header, bytes(size) + b"\1\0\2\0")
    assert len(safetensors.deserialize(data)) == 2
    with pytest.warns(UserWarning, match=f"'odd'.*{code}"):
        (tensor,) = mstensor.read(data)
    assert (tensor.name, tensor.numpy().tolist()) == ("a", [1, 2])
    with pytest.raises(FormatError, match=f"nothing in the file can be read.*{code}"):
        mstensor.read(safetensors_with_header({"odd": odd}, bytes(size)))


def test_a_long_list_of_what_is_left_out_is_counted():
    odd = {"dtype": "F8_E4M3", "shape": [0], "data_offsets": [0, 0]}
    header = {"a": ENTRY} | {f"w{index}": odd for index in range(300)}
    with pytest.warns(UserWarning, match="'w0', .*'w19': .*; and 280 more$"):
        mstensor.read(safetensors_with_header(header, bytes(4)))


def test_every_tensor_is_aligned_and_keeps_its_place():
    data = mstensor.write(EVERY_DTYPE, kind="safetensors")
    start = 8 + int.from_bytes(data[:8], "little")
    header = json.loads(data[8:start])
    for tensor in EVERY_DTYPE:
        assert (start + header[tensor.name]["data_offsets"][0]) % tensor.item_size == 0
    assert [each.name for each in mstensor.read(data)] == [each.name for each in EVERY_DTYPE]


def test_the_package_sees_our_metadata(tmp_path):
    mstensor.write(PER_CHANNEL, tmp_path / "w.safetensors")
    with safetensors.safe_open(tmp_path / "w.safetensors", "numpy") as file:
        note = json.loads(file.metadata()["mstensor"])[PER_CHANNEL.name]
    assert (note["format"], note["quant_axis"]) == ("NHWC", 1)
    assert note["quant_params"]["scale"] == [0.5, 0.1, 2.0]


@pytest.mark.parametrize(
    "header",
    [
        b" \n" + json.dumps({"a": ENTRY}).encode() + b"\t ",
        {"__metadata__": None, "a": ENTRY},
        {"a": ENTRY | {"later": [1]}},
        {"__metadata__": {"note": "[" * 1000 + '\\"' + "{" * 1000}, "a": ENTRY},
        {"__metadata__": {"mstensor": '{"removed": {"format": "NHWC"}}'}, "a": ENTRY},
    ],
    ids=["spaces", "null", "unknown field", "brackets in a string", "stale note"],
)
def test_accepts_what_the_package_accepts(header):
    data = safetensors_with_header(header, b"\1\0\2\0")
    assert safetensors.numpy.load(data)["a"].tolist() == [1, 2]
    assert mstensor.read(data, kind="safetensors")[0].numpy().tolist() == [1, 2]


@pytest.mark.parametrize(
    ("header", "size", "cause"),
    [
        ({"a": ENTRY}, 3, "truncated"),
        ({"a": ENTRY}, 5, "expected 4 bytes of data, got 5"),
        ({"a": ENTRY, "b": ENTRY}, 4, "'b': expected its data at offset 4"),
        ({"a": ENTRY | {"data_offsets": [2, 6]}}, 6, "at offset 0"),
        ({"a": ENTRY | {"data_offsets": [0, 4.0]}}, 4, "expected dtype, shape and"),
        ({"a": ENTRY | {"shape": [3]}}, 4, "needs 6 bytes"),
        ({"a": ENTRY | {"shape": [-1, -2]}}, 4, "expected axes"),
        ({"a": ENTRY | {"shape": [True, 2]}}, 4, "integers"),
        ({"a": ENTRY | {"dtype": "X9"}}, 4, "X9"),
        ({"a": 3}, 0, "expected dtype, shape and"),
        ({"\ud800": ENTRY}, 4, "surrogates"),
        ({"__metadata__": [1]}, 0, "expected an object"),
        (b"[]", 0, "JSON object"),
        (b'{"\xff": 1}', 0, "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refuses_what_the_package_refuses(header, size, cause):
    data = safetensors_with_header(header, bytes(size))
    with pytest.raises(safetensors.SafetensorError):
        safetensors.deserialize(data)
    with pytest.raises(FormatError, match=cause):
        mstensor.read(data, kind="safetensors")


def test_a_repeated_key_is_refused():
    entry = json.dumps(ENTRY).encode()
    with pytest.raises(FormatError, match="'a' twice"):
        mstensor.read(safetensors_with_header(b'{"a":%s,"a":%s}' % (entry, entry), bytes(4)))


@pytest.mark.parametrize(
    "note",
    [
        3,
        {"format": "sideways"},
        {"quant_params": {"scale": 1}},
        {"quant_params": {"scale": ["1"]}},
        {"quant_params": {"colour": [1]}},
        {"quant_params": {"scale": [1], "zero_point": [1, 2]}},
        {"quant_params": {"scale": [1, 2, 3]}, "quant_axis": 0},
    ],
    ids=str,
)
def test_damaged_annotations_are_refused(note):
    header = {"__metadata__": {"mstensor": json.dumps({"a": note})}, "a": ENTRY}
    with pytest.raises(FormatError, match=r"^tensor 'a'"):
        mstensor.read(safetensors_with_header(header, bytes(4)))
