import json
import statistics
from fractions import Fraction

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.e2e.workbench.driver import MODELS, npy, npz

RANDOM = np.random.default_rng(0)
HARD_CASES = {
    "blocks": RANDOM.normal(size=150_000).astype(np.float32) + np.float32(1000),
    "flawed": np.array([1, np.nan, 3, np.inf, -np.inf, np.nan, np.nan], np.float32),
    "half": np.array([65504, 65504, -65504, 0.1], np.float16),
    "huge": np.array([1.7e308, -1.7e308, 1.5e308]),
    "tiny": np.array([1e-300, 3e-300]),
    "wide": np.array([-(2**63), 2**63 - 1, 2**62], np.int64),
    "close": np.array([2**64 - 1, 2**64 - 2, 2**64 - 4], np.uint64),
    "narrow": np.array([-128, 127, 127], np.int8),
    "flags": np.array([True, False, True]),
    "scalar": np.float32(2.5),
    "constant": np.full((3, 3), 7, np.int32),
}


def test_statistics_are_exact_for_hard_cases(workbench):
    workbench.open(npz("hard.npz", HARD_CASES))
    for name, array in HARD_CASES.items():
        workbench.select(name, "hard.npz")
        finite = np.ravel(array)[np.isfinite(np.ravel(array))]
        exact = [Fraction(value) for value in finite.tolist()]
        shown = workbench.figures("Statistics")
        read = finite.dtype.type if finite.dtype.kind == "f" else int
        assert (read(shown["min"]), read(shown["max"])) == (finite.min(), finite.max()), name
        assert float(shown["mean"]) == pytest.approx(float(statistics.mean(exact)), 1e-5, 0), name
        assert float(shown["std"]) == pytest.approx(statistics.pstdev(exact), 1e-5, 0), name
        assert shown["NaN"] == str(np.isnan(array).sum()), name
        assert shown["infinite"] == str(np.isinf(array).sum()), name
        assert workbench.viewer.locator("canvas").count() == 2, name


def test_tensors_with_nothing_to_measure(workbench):
    workbench.open(npz("odd.npz", {"nans": np.full(4, np.nan), "empty": np.zeros((0, 3))}))
    assert workbench.figures("Statistics").items() >= {"min": "none", "NaN": "4"}.items()
    assert workbench.pixels()[0, 0].tolist() == [0, 200, 83, 255]
    workbench.select("empty")
    expect(workbench.viewer).to_contain_text("This tensor is empty")


def test_the_histogram_counts_each_value(workbench):
    workbench.open(npy("dice.npy", np.repeat(np.int8([1, 2, 3]), [5, 1200, 7])))
    plot = workbench.viewer.locator(".u-over")
    for share, text in [(0.15, "5 at 1"), (0.5, "1,200 at 2"), (0.85, "7 at 3")]:
        plot.hover(position={"x": plot.bounding_box()["width"] * share, "y": 20})
        expect(workbench.viewer.locator(".histogram .hint")).to_have_text(text)


def test_axis_pickers_choose_the_plane(workbench):
    cube = np.arange(2 * 5 * 6, dtype=np.int32).reshape(2, 5, 6)
    workbench.open(npy("cube.npy", cube))
    assert workbench.table("Values") == cube[0].astype(str).tolist()
    workbench.field("Index on axis 0").fill("1")
    workbench.settle()
    assert workbench.table("Values") == cube[1].astype(str).tolist()
    brightness = workbench.pixels().sum(axis=2)
    assert (brightness.shape, brightness.argmin(), brightness.argmax()) == ((5, 6), 0, 29)
    workbench.choose("Rows", "axis 2 (6)")
    assert workbench.table("Values") == cube[1].T.astype(str).tolist()
    workbench.choose("Columns", "axis 0 (2)")
    assert workbench.table("Values") == cube[:, 0].T.astype(str).tolist()
    workbench.choose("Rows", "none")
    assert workbench.table("Values") == [["0", "30"]]


def test_channels_first_is_a_picture_too(workbench):
    pixels = RANDOM.integers(0, 256, (3, 10, 12), np.uint8)
    workbench.open(npy("chw.npy", pixels[None] / 255))
    assert np.array_equal(workbench.pixels()[..., :3], pixels.transpose(1, 2, 0))
    workbench.choose("Colour", "heat map")
    expect(workbench.viewer.get_by_role("img", name="Heat map")).to_be_visible()


def test_any_value_can_be_reached(workbench):
    workbench.open(npy("grid.npy", np.arange(40 * 50, dtype=np.int32).reshape(40, 50)))
    current = workbench.viewer.locator("[aria-current=true]")
    picture = workbench.viewer.get_by_role("img", name="Heat map")
    box = picture.bounding_box()
    picture.click(position={"x": box["width"] * 30.5 / 50, "y": box["height"] * 20.5 / 40})
    expect(current).to_have_text("1030")
    workbench.page.get_by_role("grid").press("ArrowLeft")
    expect(current).to_have_text("1029")
    workbench.field("Row").fill("39")
    expect(current).to_have_text("1979")

    workbench.open(npy("line.npy", np.arange(1000, dtype=np.int32)))
    workbench.field("Index").fill("777")
    workbench.page.get_by_role("grid").press("ArrowDown")
    expect(current).to_have_text("787")


def test_an_index_can_be_emptied_and_its_value_shows_by_the_picture(workbench):
    workbench.open(npy("grid.npy", np.arange(40 * 50, dtype=np.int32).reshape(40, 50)))
    row = workbench.field("Row")
    row.fill("25")
    for key in ("End", "Backspace", "Backspace", "9"):
        row.press(key)
        workbench.settle()
    assert row.input_value() == "9"
    expect(workbench.viewer.locator("figcaption code")).to_have_text("[9, 0] = 450")
    expect(workbench.viewer.locator("[aria-current=true]")).to_be_in_viewport(ratio=0.9)


def test_a_fourth_float_channel_is_no_alpha(workbench):
    maps = RANDOM.random((1, 4, 32, 32), np.float32) * np.float32([1, 1, 1, 0]).reshape(4, 1, 1)
    workbench.open(npy("maps.npy", maps))
    expect(workbench.viewer.get_by_role("img", name="Heat map")).to_be_visible()
    workbench.choose("Colour", "axis 1 (4)")
    assert workbench.pixels()[..., 3].min() == 255
    expect(workbench.viewer).to_contain_text("the fourth channel is not drawn")


def test_a_sampled_picture_has_the_whole_planes_scale_and_flaws(workbench):
    plane = np.ones((2, 2050), np.float32)
    plane[0, 1], plane[1, 4] = 9, np.nan
    workbench.open(npy("wide.npy", plane))
    expect(workbench.viewer.locator(".scale")).to_have_text("1 9")
    assert np.argwhere((workbench.pixels() == [0, 200, 83, 255]).all(2)).tolist() == [[1, 1]]


def test_large_close_integers_are_told_apart(workbench):
    workbench.open(npy("times.npy", 1_700_000_000_000 + np.arange(50)))
    expect(workbench.viewer.locator(".scale")).to_have_text("1700000000000 1700000000049")
    expect(workbench.viewer).to_contain_text("offsets from 1700000000000")
    assert float(workbench.figures("Statistics")["mean"]) == pytest.approx(1.7e12 + 24.5, abs=0.5)
    workbench.viewer.locator(".u-over").hover(position={"x": 1, "y": 20})
    expect(workbench.viewer.locator(".histogram .hint")).to_have_text("1 at 1700000000000 + 0")


def test_search_takes_a_dtype_or_a_shape_whole(workbench):
    arrays = {"a": np.zeros((1, 3), np.int8), "b": np.zeros((1, 4, 3), np.uint8)}
    workbench.open(npz("few.npz", arrays | {"c_uint8": np.zeros((1, 3, 2))}))
    for query, names in [("int8", "a"), ("[1, 3]", "a"), ("[1,3", "a c_uint8"), ("4 uint", "b")]:
        workbench.field("Search tensors").fill(f"few {query}")
        expect(workbench.list.locator(".item .name")).to_have_text(names.split())


def test_an_operator_is_found_and_leads_to_its_weights(workbench):
    graph = json.loads((MODELS / "cnn_fp32.tensors.json").read_text())
    (node,) = (node for node in graph["nodes"] if node["name"] == "conv2_op")
    weights = [graph["allTensors"][index]["name"] for index in node["inputIndex"][1:]]
    workbench.open(MODELS / "cnn_fp32.ms")
    workbench.field("Search operators").fill("conv2dfusion CONV2_")
    expect(workbench.viewer).to_contain_text("1 of 12 operators")
    links = workbench.page.get_by_role("region", name="Operator").get_by_role("button")
    assert [text.split()[0] for text in links.all_text_contents()] == weights
    links.first.click()
    expect(workbench.title).to_have_text(weights[0])


def test_searches_and_sorts(workbench):
    arrays = {"b10": np.zeros(3, np.int64), "a": np.zeros(5, np.int8), "b9": np.zeros(4, np.int16)}
    workbench.open(npz("few.npz", arrays))
    workbench.field("Search tensors").fill("FEW")
    for order, names in [
        ("name", "a b9 b10"),
        ("elementNum", "b10 b9 a"),
        ("dataSize", "a b9 b10"),
    ]:
        workbench.choose("Sort by", order)
        assert workbench.names() == names.split()
    workbench.press("Descending")
    assert workbench.names() == ["b10", "b9", "a"]
    workbench.press("Descending")
    workbench.field("Search tensors").fill("few int16")
    expect(workbench.list.locator(".item .name")).to_have_text(["b9"])


def test_shows_a_model_and_its_quantised_weights(workbench):
    # flatc's reading of the file.
    graph = json.loads((MODELS / "mlp_int8.tensors.json").read_text())
    workbench.open(MODELS / "mlp_int8.ms")
    assert workbench.table("Inputs") == [["x", "[1, 32]", "float32", "NHWC", "none"]]
    assert workbench.table("Outputs")[0][:3] == ["probs", "[1, 10]", "float32"]
    assert [row[1:3] for row in workbench.table("Operators")] == [
        [node["primitive"]["value_type"], node["name"]] for node in graph["nodes"]
    ]

    weight = graph["allTensors"][2]
    param = weight["quantParams"][0]
    workbench.select(weight["name"])
    assert workbench.figures("Getters")["dtype"] == "int8 (32)"
    assert workbench.figures("Getters")["quantisation"] == "8-bit along axis 0"
    assert float(workbench.table("Quant params")[0][1]) == pytest.approx(param["scale"], 1e-5)
    real = np.array(workbench.table("Values")[0], float)
    workbench.viewer.get_by_role("combobox", name="Values").select_option("stored")
    workbench.settle()
    stored = np.array(workbench.table("Values")[0], int)[: real.size]
    expected = (stored - param["zeroPoint"]) * param["scale"] * param["varCorr"] + param["meanCorr"]
    assert real == pytest.approx(expected, 1e-4)
    workbench.viewer.get_by_role("combobox", name="Values").select_option("dequantised")
