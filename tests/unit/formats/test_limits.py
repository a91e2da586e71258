"""Files past a limit, each read in a process whose memory and processor time are capped."""

import io
import os
import struct
import subprocess
import sys
import zipfile
import zlib

import flatbuffers
import numpy as np
import pytest

from mstensor import QuantParam, limits
from mstensor.formats.tensor_table import TensorTable
from tests import file_cases as cases
from tests.paths import ROOT

CAPPED_READ = """
import resource, sys, time
from mstensor import FormatError, read
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 2**28,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (int(time.process_time()) + 2,) * 2)
try:
    read(sys.argv[1])
except FormatError as error:
    print(error)
"""
NPY_HEADER = "{'descr': '|u1', 'fortran_order': False, 'shape': %s}"


def packed(data, dims, compress_type, count=1):
    table = TensorTable(
        "w", cases.INT8, dims, 1, data, (QuantParam(2),), compress_type=compress_type
    )
    return cases.model([table] * count)


def repeated(builder, table, count):
    """A vector that refers to one table again and again."""
    builder.Prep(4, 0)
    distances = builder.Offset() - table + 4 * np.arange(count, 0, -1)
    return builder.CreateNumpyVector(distances.astype(np.uint32))


def crowded(tensors=1, nodes=0, params=0, inputs=0):
    builder = flatbuffers.Builder()

    def table(offsets):
        builder.StartObject(8)
        for slot, offset in offsets.items():
            builder.PrependUOffsetTRelativeSlot(slot, offset, 0)
        return builder.EndObject()

    tensor_vector = repeated(builder, table({7: repeated(builder, table({}), params)}), tensors)
    indices = builder.CreateNumpyVector(np.zeros(inputs, np.uint32))
    node_vector = repeated(builder, table({3: indices}), nodes)
    builder.Finish(table({6: node_vector, 7: tensor_vector}), b"MSL2")
    return bytes(builder.Output())


def zip_bomb(claimed=2**30, pieces=2**10):
    """Deflated zeros. One piece is compressed and then repeated, which is quick."""
    deflate = zlib.compressobj(wbits=-15)
    header = cases.npy_with_header(NPY_HEADER % f"({claimed},)")
    start, piece = (
        deflate.compress(each) + deflate.flush(zlib.Z_FULL_FLUSH) for each in (header, bytes(2**20))
    )
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("a.npy", start + piece * pieces + deflate.flush())
        (member,) = archive.infolist()
        member.compress_type, member.file_size = zipfile.ZIP_DEFLATED, len(header) + claimed
    return file.getvalue()


def crowded_zip(count):
    data = cases.archive({"a.npy": b""})
    start, end = data.index(b"PK\1\2"), data.index(b"PK\5\6")
    directory = data[start:end] * count
    sizes = struct.pack("<HHII", count % 2**16, count % 2**16, len(directory), start)
    return data[:start] + directory + data[end : end + 8] + sizes + b"\0\0"


def header(text):
    return cases.safetensors_with_header(text.encode())


ONE_VALUE = cases.indexed([5], 8)
# Two symbols, one so likely that most steps take no bit.
SKEWED_FSE = struct.pack("<HHI2I2iQB", 2, 16, 1, 65535, 1, 0, 1, 0, 64)
CASES = {
    "claim.npy": (lambda: cases.npy_with_header(NPY_HEADER % "(2000000000,)"), "needs 2,000,000"),
    "huge.npy": (
        lambda: cases.npy_with_header(NPY_HEADER % "(99999, 99999)"),
        "at most 2147483647",
    ),
    "rank.npy": (lambda: cases.npy_with_header(NPY_HEADER % ((1,) * 33,)), "at most 32 axes"),
    "nested.npy": (lambda: cases.npy_with_header(NPY_HEADER % ("(" * 60_000)), "npy header"),
    "spaces.npy": (lambda: cases.npy_with_header(NPY_HEADER % f"(1{' ' * 60_000}1)"), "a shape"),
    "header.npy": (lambda: cases.npy_with_header(" " * 100_000), "65,535 bytes"),
    "bomb.npz": (zip_bomb, "decompressed bytes"),
    "claim.npz": (lambda: zip_bomb(400_000_000, 1), "cannot hold"),
    "crowd.npz": (lambda: crowded_zip(1_000_000), "100,000 tensors"),
    "nested.safetensors": (lambda: header('{"a":' + "[" * 100_000), "16 nested levels"),
    "objects.safetensors": (lambda: header('{"a":' * 100_000), "16 nested levels"),
    "note.safetensors": (
        lambda: header('{"__metadata__":{"mstensor":"%s"}}' % ("[" * 100_000)),
        "16 nested levels",
    ),
    "header.safetensors": (lambda: struct.pack("<Q", 10**8 + 1) + b"{}", "100,000,000 bytes"),
    "crowd.safetensors": (lambda: header("{" + '"a":{},' * 10**6 + "}"), "100,000 tensors"),
    "lists.safetensors": (lambda: header('{"a":[' + "[]," * 5 * 10**6 + "]}"), "lists and objects"),
    "claim.ms": (lambda: packed(b"1", (2**31 - 1,), 0), "needs 2,147,483,647"),
    "indexing.ms": (lambda: packed(ONE_VALUE, (2**31 - 1,), cases.INDEXING), "decoded bytes"),
    "sparse.ms": (lambda: packed(cases.sparse([0], 8, 1), (2**30,), cases.SPARSE), "decoded bytes"),
    "together.ms": (lambda: packed(ONE_VALUE, (2**28,), cases.INDEXING, 20), "decoded bytes"),
    "fse.ms": (lambda: packed(SKEWED_FSE, (2**28,), cases.FSE_INT), "elements from 33 bytes"),
    "shared.ms": (
        lambda: cases.model([cases.constant(np.zeros(2**20, np.int8))], order=[0] * 5000),
        "claim more",
    ),
    "tensors.ms": (lambda: crowded(tensors=100_001), "100,000 tensors"),
    "nodes.ms": (lambda: crowded(nodes=100_001), "100,000 nodes"),
    "inputs.ms": (lambda: crowded(nodes=50_000, inputs=50_000), "claim more"),
    "params.ms": (lambda: crowded(params=2_000_001), "2,000,000 quant params"),
    "spread_params.ms": (lambda: crowded(tensors=3, params=1_000_000), "2,000,000 quant params"),
}


def refusal(path):
    env = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-c", CAPPED_READ, path]
    result = subprocess.run(command, cwd=ROOT / "py_src", env=env, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap on memory")
class TestUnderACap:
    @pytest.mark.parametrize("name", CASES)
    def test_refused(self, name, tmp_path):
        make, cause = CASES[name]
        (tmp_path / name).write_bytes(make())
        assert cause in refusal(tmp_path / name)

    def test_file_size(self, tmp_path):
        with (tmp_path / "holes.npy").open("wb") as file:
            file.truncate(2**32)
        assert "4,294,967,295 bytes in a file" in refusal(tmp_path / "holes.npy")


def test_the_docs_state_every_limit():
    page = (ROOT / "docs" / "limits.md").read_text("utf-8")
    for name, value in vars(limits).items():
        if name.isupper():
            assert f" {value:,} " in page, name
