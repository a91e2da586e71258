import json
import os
import subprocess
import sys

import numpy as np
import onnx
import pytest
import safetensors.numpy

import mstensor
from mstensor.cli import main
from tests import file_cases as cases
from tests.paths import DATA, ROOT

MODEL = DATA / "models" / "unicode_int8.ms"


@pytest.fixture
def run(capsys):
    def run(*arguments):
        return main([str(each) for each in arguments]), *capsys.readouterr()

    return run


def test_inspect_a_model(run):
    assert run("inspect", MODEL)[1].splitlines() == [
        "Inputs",
        "name    shape    dtype    format  size  quantisation",
        "输入_é  [1, 32]  float32  NHWC       -  -",
        "",
        "Outputs",
        "name     shape    dtype    format  size  quantisation",
        "输出_😀  [1, 24]  float32  NHWC       -  -",
        "",
        "Constants",
        "name           shape     dtype    format   size  quantisation",
        "权重层.weight  [24, 32]  int8     NHWC    768 B  8 bits, 24 channels on axis 0",
        "权重层.bias    [24]      float32  NHWC     96 B  -",
        "",
        "Nodes",
        "1 MatMulFusion",
    ]


def test_inspect_as_json(run):
    summary = json.loads(run("inspect", MODEL, "--json")[1])
    assert [summary[key][0]["name"] for key in ("inputs", "outputs")] == ["输入_é", "输出_😀"]
    quantisation = {"num_bits": 4, "axis": None, "scales": [0.25], "zero_points": [0]}
    row = {"name": "four", "shape": [3], "dtype": "int8", "format": "DEFAULT_FORMAT", "size": 3}
    assert json.loads(run("inspect", DATA / "samples" / "four_bits.record", "--json")[1]) == {
        "kind": "record",
        "tensors": [row | {"quantisation": quantisation}],
    }


def test_an_unreadable_tensor_is_listed_with_its_cause(run, tmp_path):
    tables = [
        cases.constant(np.int8([1]), "coded", huffman_coded=True),
        cases.constant(np.int8([1])),
    ]
    (tmp_path / "m.ms").write_bytes(cases.model(tables))
    code, out, _ = run("inspect", tmp_path / "m.ms")
    assert code == 0
    assert "\nw  " in out
    assert "Cannot read 'coded': Huffman coding is not supported" in out


def test_names_cannot_drive_the_terminal(run, tmp_path):
    mstensor.write({"a\x1b[2J\n\u202e\x9b": np.int8([1])}, tmp_path / "x.safetensors")
    for options in ([], ["--json"]):
        assert (
            run("inspect", tmp_path / "x.safetensors", *options)[1].replace("\n", "").isprintable()
        )
    assert r"a\x1b[2J\n\u202e\x9b  [1]" in run("inspect", tmp_path / "x.safetensors")[1]


def test_convert_keeps_quant_params_or_refuses(run, tmp_path):
    weight = mstensor.read(MODEL)[0]
    assert run("convert", MODEL, tmp_path / "w.safetensors") == (0, "", "")
    assert mstensor.read(tmp_path / "w.safetensors")[0].quant_params == weight.quant_params
    code, _, err = run("convert", MODEL, tmp_path / "w.npz")
    assert (code, err.count("\n"), (tmp_path / "w.npz").exists()) == (1, 1, False)
    assert "without their quant params" in err
    assert "--dequantize" in err
    assert run("convert", MODEL, tmp_path / "w.npz", "--drop-quant-params") == (0, "", "")
    with np.load(tmp_path / "w.npz") as loaded:
        assert np.array_equal(loaded[weight.name], weight)
    assert run("convert", MODEL, tmp_path / "w.npz", "--dequantize") == (0, "", "")
    with np.load(tmp_path / "w.npz") as loaded:
        assert np.array_equal(loaded[weight.name], mstensor.ops.dequantize(weight))


ONE = np.int8([1])
PARTLY_READABLE = {
    "text.npz": cases.archive({"w.npy": cases.npy(ONE), "odd.npy": cases.npy(np.array(["a"]))}),
    "other.npz": cases.archive({"w.npy": cases.npy(ONE), "meta.json": b"{}"}),
    "w.npy": cases.npy(ONE) + b"more than its shape",
    "coded.ms": cases.model([cases.constant(ONE, "odd", huffman_coded=True), cases.constant(ONE)]),
}


@pytest.mark.parametrize("name", PARTLY_READABLE)
def test_convert_leaves_a_part_out_only_on_request(name, run, tmp_path):
    source, target = tmp_path / name, tmp_path / "out.safetensors"
    source.write_bytes(PARTLY_READABLE[name])
    target.write_bytes(b"old")
    code, _, err = run("convert", source, target)
    assert (code, err.count("\n"), target.read_bytes()) == (1, 1, b"old")
    assert "--skip-unreadable" in err
    code, _, err = run("convert", source, target, "--skip-unreadable")
    assert (code, "left out of" in err) == (0, True)
    assert [(each.name, each.get_data()) for each in mstensor.read(target)] == [("w", b"\1")]


def test_convert_keeps_other_programs_metadata_or_refuses(run, tmp_path):
    source, kept, bare = (tmp_path / name for name in ("a.safetensors", "b.safetensors", "c.npz"))
    metadata = {"format": "pt", "labels": "cat, 犬"}
    safetensors.numpy.save_file({"w": ONE}, source, metadata)
    assert run("convert", source, kept) == (0, "", "")
    with safetensors.safe_open(kept, "numpy") as file:
        assert (file.metadata(), file.get_tensor("w").tolist()) == (metadata, [1])
    code, _, err = run("convert", source, bare)
    assert (code, "'labels'" in err, bare.exists()) == (1, True, False)
    assert run("convert", source, bare, "--skip-unreadable")[0] == 0
    safetensors.numpy.save_file({"w": ONE}, source, {"format": "pt"})
    assert run("convert", source, bare) == (0, "", "")


def test_build_points_to_npx(run):
    code, _, err = run("build", "app.py", "--out", "public")
    assert (code, "npx mstensor build" in err) == (2, True)


@pytest.mark.parametrize("shape", ["2,3", "2x3", "[2, 3]", "(2, 3,)"])
def test_convert_raw_bytes(shape, run, tmp_path):
    source, target = DATA / "samples" / "plain.raw", tmp_path / "OUT.NPY"
    assert run("convert", source, target, "--shape", shape, "--dtype", "float32")[0] == 0
    assert target.read_bytes() == source.with_suffix(".npy").read_bytes()


def test_convert_to_onnx(run, tmp_path):
    assert run("convert", MODEL, tmp_path / "m.onnx") == (0, "", "")
    assert onnx.load(tmp_path / "m.onnx").graph.input[0].name == "输入_é"


@pytest.mark.parametrize("name", ["cut.ms", "empty.npy", "line\nbreak.txt", "absent.npz", "."])
def test_a_bad_file_gives_one_line(name, run, tmp_path):
    (tmp_path / "cut.ms").write_bytes(MODEL.read_bytes()[:500])
    (tmp_path / "empty.npy").touch()
    (tmp_path / "old.onnx").write_bytes(b"old")
    for command in (
        ["inspect"],
        ["convert", tmp_path / "old.onnx"],
        ["convert", tmp_path / "o.npz"],
    ):
        code, out, err = run(command[0], tmp_path / name, *command[1:])
        assert (code, out, err.count("\n")) == (1, "", 1)
        assert err.startswith(f"mstensor: {tmp_path}")
    assert (tmp_path / "old.onnx").read_bytes() == b"old"


def test_runs_as_a_module_on_an_ascii_terminal():
    command = [sys.executable, "-m", "mstensor", "inspect", MODEL]
    env = os.environ | {"PYTHONIOENCODING": "ascii"}
    result = subprocess.run(command, cwd=ROOT / "py_src", env=env, capture_output=True, check=True)
    assert rb"\u6743\u91cd\u5c42.weight" in result.stdout
