import io
import os
import stat
import subprocess
import sys

import numpy as np
import pytest

import mstensor
from mstensor import FormatError, Tensor
from tests.paths import DATA, ROOT
from tests.sample_files import ODD_SHAPES, PER_CHANNEL, PLAIN, SAMPLES

KINDS = ["npy", "npz", "safetensors", "record", "raw"]


def layout(kind, tensor=PLAIN):
    return {"shape": tensor.shape, "dtype": tensor.dtype} if kind == "raw" else {}


def metadata(tensor):
    return tensor.name, tensor.format, tensor.quant_params, tensor.quant_axis


@pytest.mark.parametrize("name", SAMPLES)
def test_committed_samples_open_and_are_what_we_write(name):
    path, kind = DATA / "samples" / name, name.split(".")[1]
    for ours, expected in zip(mstensor.read(path, **layout(kind)), SAMPLES[name], strict=True):
        assert ours.equals(expected)
        assert metadata(ours) == metadata(expected)
    assert mstensor.write(SAMPLES[name], kind=kind) == path.read_bytes()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("tensor", [PLAIN, *ODD_SHAPES], ids=["plain", "scalar", "empty"])
def test_round_trip_through_every_target_and_source(kind, tensor, tmp_path):
    path, file = tmp_path / f"张量 1.{kind.upper()}", io.BytesIO()
    mstensor.write(tensor, path)
    mstensor.write([tensor], file, kind=kind)
    assert path.read_bytes() == file.getvalue() == mstensor.write(tensor, kind=kind)
    with path.open("rb") as opened:
        for source in (path, str(path), opened):
            assert mstensor.read(source, **layout(kind, tensor))[0].equals(tensor)
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("kind", [*KINDS, "ms"])
def test_results_are_writable_copies(kind):
    model = DATA / "models" / "mlp_fp32.ms"
    original = model.read_bytes() if kind == "ms" else mstensor.write(PLAIN, kind=kind)
    source = bytearray(original)
    tensors = mstensor.read(source, kind=kind, **layout(kind))
    for tensor in tensors:
        tensor.numpy()[...] = 7
    assert source == original
    # This fails while anything holds a view.
    source.clear()


@pytest.mark.parametrize("kind", KINDS)
def test_every_truncation_is_refused(kind):
    data = mstensor.write(PLAIN, kind=kind)
    for size in range(len(data.rstrip(b"\0") if kind == "record" else data)):
        with pytest.raises(FormatError, match="truncated" if size else "empty"):
            mstensor.read(data[:size], kind=kind, **layout(kind))


@pytest.mark.parametrize("kind", ["npy", "npz", "safetensors", "raw"])
@pytest.mark.parametrize("is_named", [True, False])
def test_a_cut_file_is_called_truncated(kind, is_named):
    data = mstensor.write(PLAIN, kind=kind)
    for size in range(1, len(data)):
        with pytest.raises(FormatError, match="truncated"):
            mstensor.read(data[:size], filename=f"a.{kind}" if is_named else None, **layout(kind))


@pytest.mark.parametrize("kind", [*KINDS, "ms", "unknown"])
def test_an_empty_file_is_called_empty(kind, tmp_path):
    (tmp_path / f"a.{kind}").touch()
    with pytest.raises(FormatError, match="empty"):
        mstensor.read(tmp_path / f"a.{kind}", **layout(kind))


@pytest.mark.parametrize("kind", ["npy", "npz", "safetensors"])
def test_content_outweighs_the_extension(kind):
    for filename in (None, "download", "wrong.ms", "weights.bin"):
        assert mstensor.read(mstensor.write(PLAIN, kind=kind), filename=filename)[0].equals(PLAIN)


def test_raw_bytes():
    (tensor,) = mstensor.read(b"\x93NUMPY", filename="photo_0.input", shape=[2, 3], dtype="uint8")
    assert (tensor.name, tensor.get_data()) == ("photo_0", b"\x93NUMPY")
    assert mstensor.read(b"\1\0", shape=[], dtype=">u2")[0].numpy() == 256
    with pytest.raises(FormatError, match="needs 8 bytes, got 6"):
        mstensor.read(bytes(6), shape=[2], dtype="float32")
    with pytest.raises(FormatError, match="got no dtype"):
        mstensor.read(bytes(8), shape=[2])
    with pytest.raises(ValueError, match="only with raw bytes"):
        mstensor.read(DATA / "samples" / "plain.npy", shape=[6], dtype="float32")


def test_bad_arguments(tmp_path):
    with pytest.raises(FormatError, match="git-lfs"):
        mstensor.read(b"version https://git-lfs.github.com/spec/v1\n")
    with pytest.raises(TypeError, match="open it with 'rb'"):
        mstensor.read(io.StringIO("text"))
    with pytest.raises(TypeError, match="got int"):
        mstensor.read(3)
    with pytest.raises(ValueError, match="got 'csv'"):
        mstensor.read(b"", kind="csv")
    for name in ("out.csv", "out.ms"):
        with pytest.raises(ValueError, match=name):
            mstensor.write(PLAIN, tmp_path / name)
    with pytest.raises(ValueError, match="one tensor for npy, got 2"):
        mstensor.write([PLAIN, PLAIN], tmp_path / "out.npy")
    with pytest.raises(TypeError, match="NumPy array"):
        mstensor.write([1, 2], tmp_path / "out.npz")
    with pytest.raises(FileNotFoundError, match=r"absent.out\.npy"):
        mstensor.write(PLAIN, tmp_path / "absent" / "out.npy")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("kind", ["npz", "safetensors"])
def test_repeated_and_empty_names_lose_no_tensor(kind):
    names = ["a", "", "a", "a_1", "", "arr_0", "a", "__metadata__"]
    tensors = [Tensor(np.int8([index]), name=name) for index, name in enumerate(names)]
    loaded = mstensor.read(mstensor.write(tensors, kind=kind))
    assert [each.numpy().item() for each in loaded] == list(range(8))
    assert [each.name for each in loaded[:7]] == [
        "a",
        "arr_1",
        "a_2",
        "a_1",
        "arr_2",
        "arr_0",
        "a_3",
    ]
    assert mstensor.read(mstensor.write([], kind=kind)) == []


def test_renamed_tensors_keep_their_own_quant_params():
    tensors = [mstensor.ops.rename(each, "w") for each in (PLAIN, PER_CHANNEL)]
    first, second = mstensor.read(mstensor.write(tensors, kind="safetensors"))
    assert (first.quant_params, second.quant_params) == ((), PER_CHANNEL.quant_params)


@pytest.mark.parametrize("kind", ["npy", "npz", "raw"])
def test_quant_params_are_dropped_only_on_request(kind, tmp_path):
    path = tmp_path / f"w.{kind}"
    path.write_bytes(b"old")
    with pytest.raises(ValueError, match=r"权重/w.*without their quant params.*with_quant_params"):
        mstensor.write(PER_CHANNEL, path)
    assert path.read_bytes() == b"old"
    mstensor.write(mstensor.ops.with_quant_params(PER_CHANNEL, []), path)
    assert PER_CHANNEL.get_data() in path.read_bytes()


def test_raw_bools_are_zero_or_one():
    assert mstensor.read(b"\0\1\xff", shape=[3], dtype="bool")[0].get_data() == b"\0\1\1"


def test_a_write_that_fails_midway_leaves_the_old_file(tmp_path):
    path = tmp_path / "weights.npz"
    path.write_bytes(b"old")
    with pytest.raises(ValueError, match="bytes in the name"):
        mstensor.write({"a": PLAIN, "b" * 70_000: PLAIN}, path)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (b"old", [path])


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX's limits, links and modes")
class TestOnPosix:
    def test_a_full_disk_leaves_the_old_file(self, tmp_path):
        path = tmp_path / "weights.npy"
        path.write_bytes(b"old")
        script = (
            "import resource, sys, numpy, mstensor\n"
            "resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))\n"
            "mstensor.write(numpy.ones(9000), sys.argv[1])"
        )
        command = [sys.executable, "-B", "-c", script, path]
        result = subprocess.run(command, cwd=ROOT / "py_src", capture_output=True, text=True)
        assert "File too large" in result.stderr
        assert (path.read_bytes(), list(tmp_path.iterdir())) == (b"old", [path])

    def test_replacing_keeps_the_link_and_the_mode(self, tmp_path):
        path, link = tmp_path / "private.npy", tmp_path / "link.npy"
        path.touch(0o600)
        link.symlink_to(path)
        mstensor.write(PLAIN, link)
        assert (link.is_symlink(), stat.S_IMODE(path.stat().st_mode)) == (True, 0o600)
        assert mstensor.read(path)[0].equals(PLAIN)


def test_an_unbuffered_file_gets_every_byte():
    class Slow(io.RawIOBase):
        received = b""

        def writable(self):
            return True

        def write(self, data):
            self.received += bytes(data[:5])
            return len(data[:5])

    file = Slow()
    mstensor.write(PLAIN, file, kind="npy")
    assert (file.received, file.closed) == (mstensor.write(PLAIN, kind="npy"), False)
