import copy
import json
import subprocess

import numpy as np
import pytest

from mstensor import DataType, Format, FormatError, QuantParam, Tensor, TensorRecord
from tests.paths import DATA, ROOT
from tests.programs import program_path
from tests.sample_files import FOUR_BITS, PER_CHANNEL

PARAM = {"scale": 0.5, "zero_point": -3, "min": -1.5, "max": 2.5, "narrow_range": False}
PARAM |= {"num_bits": 16, "inited": True, "var_corr": 1.25, "mean_corr": 0.125, "dst_dtype": 43}
PARAM |= {"round_type": 2, "multiplier": 7}
EVERY_FIELD = {
    "node_type": 2,
    "data_type": 33,
    "dims": [1, 2],
    "format": 1,
    "ref_count": 999,
    "offset": 5,
    "data": [1, 0, 255, 255],
    "quant_params": [PARAM, {}],
    "quant_clusters": [0.5, 1.5],
    "name": "权重",
    "enable_huffman_code": True,
    "compress_type": 2,
    "external_data": [{"check_sum": "abc", "location": "w.bin", "offset": 2**40, "length": 4}],
}


def flatc(folder, option, *files):
    command = [
        program_path("flatc"),
        option,
        "--strict-json",
        "--raw-binary",
        "--root-type",
        "Tensor",
    ]
    subprocess.run([*command, ROOT / "schema" / "model.fbs", *files], cwd=folder, check=True)


def encoded_by_flatc(fields, folder):
    (folder / "in.json").write_text(json.dumps(fields))
    flatc(folder, "--binary", "in.json")
    return (folder / "in.bin").read_bytes()


def decoded_by_flatc(data, folder):
    (folder / "out.bin").write_bytes(data)
    flatc(folder, "--json", "--", "out.bin")
    return json.loads((folder / "out.json").read_bytes())


def fields_of(record):
    keys = ("name", "data_type", "dims", "format", "data", "quant_params", "node_type")
    return tuple(getattr(record, key) for key in keys)


def test_upstreams_defaults():
    expected = (" ", DataType.NUMBER_TYPE_INT32, (), Format.NCHW, b"", (), 0)
    assert fields_of(TensorRecord()) == expected
    assert fields_of(TensorRecord.from_bytes(TensorRecord().to_bytes())) == expected


def test_flatc_reads_our_bytes(tmp_path):
    assert decoded_by_flatc(TensorRecord().to_bytes(), tmp_path) == {"name": " ", "data_type": 34}
    params = [QuantParam(**PARAM), QuantParam()]
    record = TensorRecord("权重", "int16", [1, 2], "NHWC", np.int16([1, -1]), params, node_type=2)
    keys = ("name", "data_type", "dims", "format", "data", "quant_params", "node_type")
    assert decoded_by_flatc(record.to_bytes(), tmp_path) == {key: EVERY_FIELD[key] for key in keys}


def test_we_read_flatcs_bytes(tmp_path):
    record = TensorRecord.from_bytes(encoded_by_flatc(EVERY_FIELD, tmp_path))
    params = (QuantParam(**PARAM), QuantParam())
    assert fields_of(record) == ("权重", 33, (1, 2), Format.NHWC, b"\1\0\xff\xff", params, 2)


@pytest.mark.parametrize(
    ("key", "value", "stored"),
    [
        ("name", "x", "x"),
        ("data_type", "float16", 42),
        ("dims", [-1, 7], [-1, 7]),
        ("format", Format.NC4HW4, 13),
        ("data", b"\7", [7]),
        ("quant_params", [QuantParam(2)], [{"scale": 2}]),
    ],
)
def test_setting_a_field_loses_no_other(key, value, stored, tmp_path):
    record = TensorRecord.from_bytes(encoded_by_flatc(EVERY_FIELD, tmp_path))
    setattr(record, key, value)
    assert decoded_by_flatc(record.to_bytes(), tmp_path) == EVERY_FIELD | {key: stored}


def test_unknown_enum_values_survive(tmp_path):
    fields = {"name": "", "data_type": 53, "format": 77}
    record = TensorRecord.from_bytes(encoded_by_flatc(fields, tmp_path))
    assert (record.data_type, record.format) == (53, 77)
    assert decoded_by_flatc(record.to_bytes(), tmp_path) == fields


@pytest.mark.parametrize(
    ("key", "value", "error"),
    [
        ("name", 3, TypeError),
        ("name", "\ud800", ValueError),
        ("data_type", 12, TypeError),
        ("dims", [1.5], TypeError),
        ("dims", [-2], ValueError),
        ("dims", [2**31], ValueError),
        ("dims", [1] * 33, ValueError),
        ("format", 14, ValueError),
        ("data", 5, TypeError),
        ("data", "text", TypeError),
        ("data", np.array([None]), TypeError),
        ("data", np.ones(2, ">i4"), TypeError),
        ("quant_params", [{"scale": 1}], TypeError),
        ("node_type", 3, ValueError),
    ],
    ids=ascii,
)
def test_a_refused_value_changes_nothing(key, value, error):
    record = TensorRecord.from_tensor(PER_CHANNEL)
    before = record.to_bytes()
    with pytest.raises(error):
        setattr(record, key, value)
    assert record.to_bytes() == before


def test_fields_need_agree_only_in_to_tensor():
    record = TensorRecord(name="x", dims=[2], data=b"\1")
    with pytest.raises(
        FormatError, match=r"tensor 'x': shape \(2,\) of int32 needs 8 bytes, got 1"
    ):
        record.to_tensor()
    record.data = np.int32([4, 5])
    assert record.to_tensor().numpy().tolist() == [4, 5]
    record.format = Format.NHWC4
    with pytest.raises(FormatError, match="channel padding"):
        record.to_tensor()


def test_shares_no_memory():
    source = bytearray(TensorRecord(dims=[1], data=np.int32([4])).to_bytes())
    record = TensorRecord.from_bytes(source)
    source.clear()
    record.to_tensor().numpy()[0] = 9
    copy.copy(record).data = b""
    assert copy.deepcopy(record).to_tensor().numpy().tolist() == [4]


def test_narrow_values_are_packed_as_the_runtime_expects():
    assert TensorRecord.from_tensor(FOUR_BITS).data == b"\xf0\x08"
    wide = Tensor(np.int16([-2048, 2047, 5]), quant_params=[QuantParam(num_bits=12)])
    assert TensorRecord.from_tensor(wide).data == bytes.fromhex("00f0ff050800")
    assert TensorRecord.from_tensor(wide).to_tensor().equals(wide)
    with pytest.raises(ValueError, match="from -8 to 7 for 4 bits, got 8"):
        TensorRecord.from_tensor(Tensor(np.int8([8]), quant_params=FOUR_BITS.quant_params))


def test_whole_elements_beside_a_narrow_num_bits_are_not_unpacked():
    record = TensorRecord("x", "int8", [3], data=FOUR_BITS, quant_params=FOUR_BITS.quant_params)
    assert record.to_tensor().equals(FOUR_BITS)


def test_the_quant_axis_is_never_changed_silently():
    params = [QuantParam(1), QuantParam(2)]
    square = Tensor(np.ones((2, 2), np.int8), quant_params=params, quant_axis=1)
    with pytest.raises(ValueError, match="would read back as axis 0"):
        TensorRecord.from_tensor(square)
    record = TensorRecord("x", "int8", [2, 2], data=square, quant_params=params)
    assert (record.to_tensor().quant_axis, record.to_tensor(1).quant_axis) == (0, 1)


@pytest.mark.parametrize(
    "data",
    [
        b"",
        bytes(64),
        b"some text that is no record",
        (DATA / "models" / "mlp_fp32.ms").read_bytes(),
    ],
    ids=["empty", "zeros", "text", "model"],
)
def test_other_bytes_are_refused(data):
    with pytest.raises(FormatError):
        TensorRecord.from_bytes(data)


def test_an_empty_or_cut_record_is_called_that():
    with pytest.raises(FormatError, match="empty"):
        TensorRecord.from_bytes(b"")
    with pytest.raises(FormatError, match="truncated"):
        TensorRecord.from_bytes(TensorRecord.from_tensor(PER_CHANNEL).to_bytes()[:80])


def test_every_truncation_is_refused_or_loses_only_padding():
    data = TensorRecord.from_tensor(PER_CHANNEL).to_bytes()
    for size in range(len(data.rstrip(b"\0"))):
        with pytest.raises(FormatError):
            TensorRecord.from_bytes(data[:size])
