"""`mstensor compare`, and through it the matching and measuring that the workbench shares."""

import sys

import numpy as np
import pytest

from mstensor import ModelFile
from mstensor.cli import main
from mstensor.layers.activations import activations, with_every_output
from mstensor.layers.matching import match_layers
from tests.ms_builder import Builder
from tests.paths import DATA
from tests.twins import FLOAT, INT8, QUANTISED, QUANTISED_INPUT, spoiled, twin_input

MODELS = DATA / "models"


@pytest.fixture
def compare(tmp_path, capsys):
    """Takes paths, options, arrays and bytes. Gives the rows by layer and all that was printed."""

    def run(*given, status=0):
        arguments = []
        for number, each in enumerate(given):
            if isinstance(each, np.ndarray):
                np.save(path := tmp_path / f"{number}.npy", each)
            elif isinstance(each, bytes):
                (path := tmp_path / f"{number}.data").write_bytes(each)
            else:
                path = each
            arguments.append(str(path))
        assert main(["compare", *arguments]) == status
        out, err = capsys.readouterr()
        rows = [line.split() for line in out.split("\n\n")[0].splitlines()]
        return {row[1]: row for row in rows if row[0].isdecimal()}, out + err

    return run


def error_of(row):
    return float(row[4].removesuffix("%")) / 100


def scaling(*gains):
    """A chain of multiplications of four values."""
    model = Builder()
    value = model.input(np.ones((1, 4), np.float32), "x")
    for gain in gains[:-1]:
        value = model.node("MulFusion", value, np.float32(gain))
    return model.output("MulFusion", value, np.float32(gains[-1])).to_bytes()


def test_the_figures_are_numpys(compare):
    x, gain = np.float32([[1, -2, 3, 4]]), [1, 1, 2, 0]
    rows, printed = compare(scaling(2, 1, 1), scaling(2, gain, 1), x)
    a, b = 2 * x[0], 2 * x[0] * gain
    first, second, _ = rows.values()
    assert first[3:] == ["1.000000", "0.00%", "0"]
    assert float(second[3]) == pytest.approx(a @ b / np.hypot.reduce(a) / np.hypot.reduce(b), 1e-5)
    assert error_of(second) == pytest.approx(np.hypot.reduce(a - b) / np.hypot.reduce(a), abs=1e-4)
    assert second[5] == "8"
    assert f"jumps at {second[1]}," in printed


@pytest.mark.parametrize(("gain", "cosine"), [(3, "1.000000"), (np.nan, "undefined")])
def test_finds_what_a_cosine_misses(compare, gain, cosine):
    rows, printed = compare(scaling(2, 1, 1), scaling(2, gain, 1), np.ones(4, np.float32))
    second = list(rows.values())[1]
    assert second[3] == cosine
    assert f"jumps at {second[1]}," in printed


@pytest.mark.parametrize("later", [1e6, np.inf, np.nan])
def test_an_overflow_does_not_hide_the_fault_before_it(compare, later):
    rows, printed = compare(scaling(2, 1, 1), scaling(2, 1.5, later), np.ones(4, np.float32))
    assert f"jumps at {list(rows)[1]}, from 0.00% to 50.00%" in printed


@pytest.mark.parametrize(
    ("gains", "finding"),
    [
        ((1, 1, 1), "They are equal in all of these."),
        ((1.019, 1.01, 1.01), "The error has no jump. The least alike layer is {2}, at 3.95%."),
        (
            (1.04, 1 / 1.04, 2),
            "The error jumps at {2}, from 0.00% to 100.00%. That layer is the least alike.",
        ),
        (
            (1.5, 1.1, 0.8),
            "is already 50.00% at {0}, the first layer. The least alike layer is {1}, at 65.00%.",
        ),
    ],
)
def test_the_summary_says_what_the_table_shows(compare, gains, finding):
    rows, printed = compare(scaling(1, 1, 1), scaling(*gains), np.ones(4, np.float32))
    assert finding.format(*rows) in printed


def test_a_healthy_twin_is_close_in_every_layer(compare):
    rows, printed = compare(FLOAT, INT8, twin_input())
    assert "11 layers match, of 11 in the first model and 11 in the second" in printed
    assert max(map(error_of, rows.values())) < 0.1
    assert "jumps" not in printed


@pytest.mark.parametrize("layer", ["Conv_2", "Conv_4", "Conv_7"])
@pytest.mark.parametrize("factor", [1 / 8, 40])
def test_finds_the_spoiled_scale(compare, layer, factor):
    assert f"jumps at {layer}," in compare(FLOAT, spoiled(layer, factor), twin_input())[1]


def test_renumbered_layers_match_by_their_place(compare):
    # One graph with other weights, in which a cast in front makes CONV_2D-0 CONV_2D-1.
    paths = QUANTISED_INPUT, QUANTISED / "tflite_classifier_uint8_ports.ms"
    first, second = (
        activations(
            path, [np.zeros(each.shape) for each in ModelFile(with_every_output(path)).outputs]
        )
        for path in paths
    )
    assert match_layers(first, second) == [(number, number + 1) for number in range(8)]


def test_a_cast_that_is_matched_is_counted(compare):
    path = QUANTISED / "tflite_classifier_uint8_ports.ms"
    rows, printed = compare(path, path, np.zeros(ModelFile(path).inputs[0].shape, np.uint8))
    assert len(rows) == 9
    assert "9 layers match, of 9 in the first model and 9 in the second" in printed


def test_inputs_are_laid_out_for_each_model(compare):
    image = np.load(MODELS / "cnn_fp32.in0.npy")
    models = MODELS / "cnn_fp32nchw.ms", MODELS / "cnn_int8.ms"
    expected, _ = compare(*models, image.transpose(0, 3, 1, 2))
    assert max(map(error_of, expected.values())) < 0.01
    assert compare(*models, image.tobytes(), "--layout", "NHWC")[0] == expected
    assert "is flat, and is read as NCHW" in compare(*models, image.tobytes())[1]
    assert "give its layout" in compare(*models, image, status=1)[1]
    assert "is [959]; flat data must fill" in compare(*models, image.tobytes()[4:], status=1)[1]


def test_inputs_are_picked_from_an_archive_by_name(compare, tmp_path):
    models = MODELS / "multi_fp32.ms", MODELS / "multi_int8.ms"
    arrays = [np.load(path) for path in sorted(MODELS.glob("multi_fp32.in*.npy"))]
    named = zip((entry.name for entry in ModelFile(models[0]).inputs), arrays, strict=True)
    np.savez(tmp_path / "all.npz", label=np.zeros(1), **dict(reversed(list(named))))
    assert compare(*models, tmp_path / "all.npz") == compare(*models, *arrays)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["multi_fp32.ms", "multi_int8.ms", "multi_fp32.in0.npy"], "'ids', 'offset'], got 1"),
        (["mlp_fp32.ms", "multi_int8.ms", "mlp_fp32.in0.npy"], "the same inputs"),
        (["mlp_fp32.ms", "mlp_fp32.in0.npy", "mlp_fp32.in0.npy"], "in0.npy: expected a .ms"),
        (["mlp_fp32.ms", "mlp_int8.ms", "absent.npy"], "absent.npy: No such file"),
    ],
)
def test_a_refusal_names_its_cause(compare, arguments, message):
    assert message in compare(*(MODELS / name for name in arguments), status=1)[1]


def test_says_what_to_install(compare, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert "pip install onnxruntime" in compare(FLOAT, INT8, "x.npy", status=1)[1]
