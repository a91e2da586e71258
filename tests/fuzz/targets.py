"""Each reader as a function of bytes, with its seeds. It may raise FormatError and nothing else."""

import json
import struct
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np

import mstensor
from mstensor import FormatError, ModelFile, QuantParam, TensorRecord
from mstensor.formats.summary import summarise_model
from mstensor.formats.tensor_table import ExternalData, TensorTable
from mstensor.report import render
from tests import file_cases as cases

DATA = Path(__file__).resolve().parent.parent / "data"
# Compress type, data type, num_bits, channels, zero point, rows and columns.
WEIGHT_HEADER = struct.Struct("<BBBBhHH")


def model(data):
    opened = ModelFile(data)
    summary = summarise_model(opened)
    json.dumps(summary, allow_nan=False)
    render(summary)
    for entry in opened.tensors:
        with suppress(FormatError):
            entry.real_values()


def record(data):
    parsed = TensorRecord.from_bytes(data)
    written = parsed.to_bytes()
    try:
        assert TensorRecord.from_bytes(written).to_bytes() == written
    except FormatError as error:
        raise AssertionError("a record that we wrote does not open") from error
    assert parsed.to_tensor().equals(mstensor.read(data, kind="record")[0])


def weights(data):
    """A small header in place of a model, so that nearly every mutation reaches a decoder."""
    header = data[: WEIGHT_HEADER.size].ljust(WEIGHT_HEADER.size, b"\0")
    compress, data_type, bits, channels, zero_point, *dims = WEIGHT_HEADER.unpack(header)
    table = TensorTable(
        data_type=data_type,
        dims=tuple(dims),
        data=data[WEIGHT_HEADER.size :],
        quant_params=(QuantParam(0.5, zero_point, bits),) * (channels % 4),
        compress_type=compress,
    )
    (entry,) = ModelFile(cases.model([table], [cases.node(35, [0])])).tensors
    assert entry.real_values().shape == table.dims


def safetensors(data):
    with suppress(FormatError):
        mstensor.read(data)
    # Again with a header length that is right, which mutations seldom keep.
    header, brace, body = data[8:].rpartition(b"}")
    for candidate in (data, cases.safetensors_with_header(header + brace, body.lstrip(b" "))):
        with suppress(FormatError):
            mstensor.read(candidate, kind="safetensors")


def numpy(data):
    # Inside an archive too, where a checksum would stop most mutations.
    for candidate, kind in ((data, "npy"), (data, "npz"), (cases.archive({"a.npy": data}), "npz")):
        with suppress(FormatError):
            mstensor.read(candidate, kind=kind)


def translator(data):
    mstensor.to_onnx(data)


def _files(*patterns, most=12_000):
    paths = sorted(path for pattern in patterns for path in DATA.glob(pattern))
    return [path.read_bytes() for path in paths if path.stat().st_size <= most]


def _encoded_tables():
    values = [0, 0, 3, 0, -2, 0, 0, 0, 3, 1, 0, 0] * 8
    encodings = [
        (0, cases.INT8, 3, cases.bit_packed(values, 3)),
        (0, cases.INT16, 12, cases.bit_packed(values, 12)),
        (cases.INDEXING, cases.INT8, 8, cases.indexed(values, 8)),
        (cases.INDEXING, cases.INT16, 10, cases.indexed(values, 10)),
        (cases.SPARSE, cases.INT8, 4, cases.sparse(values, 4, 2)),
        (cases.FSE_INT, cases.INT8, 8, cases.fse_coded(values)),
        (cases.FSE, cases.FLOAT32, 8, cases.fse_coded(values, "f")),
        (0, 45, 8, bytes(192)),
    ]
    return [
        TensorTable(
            "w", dtype, (2, 48), 1, data, (QuantParam(0.5, 0, bits),) * 2, compress_type=tag
        )
        for tag, dtype, bits, data in encodings
    ]


def _model_seeds():
    clusters = np.arange(256, dtype=np.float32)
    tables = [
        *_encoded_tables(),
        cases.constant(np.arange(4, dtype=np.int8), quant_clusters=clusters),
        TensorTable("far", cases.FLOAT32, (2,), external_data=(ExternalData("", "w.bin", 0, 8),)),
        cases.constant(np.zeros(1, np.int32)),
    ]
    nodes = [cases.node(89, [0, 1]), cases.node(36, [2]), cases.node(113, [3])]
    built = cases.model(tables, [*nodes, cases.node(69, [4, 5, 10])])
    return [built, *_files("models/*.ms", most=7000)]


def _record_seeds():
    records = [TensorRecord() for _ in _encoded_tables()]
    for each, table in zip(records, _encoded_tables(), strict=True):
        each._table = table
    return [each.to_bytes() for each in records] + _files("samples/*.record")


def _weight_seeds():
    return [
        WEIGHT_HEADER.pack(
            each.compress_type, each.data_type, each.quant_params[0].num_bits, 2, 0, *each.dims
        )
        + each.data
        for each in _encoded_tables()
    ]


def _safetensors_seeds():
    entry = {"dtype": "BF16", "shape": [2], "data_offsets": [0, 4]}
    header = {"__metadata__": {"format": "pt"}, "a": entry}
    return [cases.safetensors_with_header(header, bytes(4)), *_files("samples/*.safetensors")]


def _numpy_seeds():
    array = np.asfortranarray(np.arange(6, dtype=">i2").reshape(2, 3))
    files = [cases.npy(array, (major, 0)) for major in (1, 2, 3)] + [cases.npy(np.array(True))]
    members = {"a.npy": files[0], "权重.npy": files[3]}
    return [*files, cases.archive(members, zipfile.ZIP_DEFLATED), *_files("samples/*.np[yz]")]


TARGETS = {
    "ms": (model, _model_seeds),
    "record": (record, _record_seeds),
    "weights": (weights, _weight_seeds),
    "safetensors": (safetensors, _safetensors_seeds),
    "numpy": (numpy, _numpy_seeds),
    "translator": (translator, lambda: _files("models/*.ms", "ops/*.ms", "more_ops/*.ms")),
}
