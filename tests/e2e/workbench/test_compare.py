import numpy as np
import pytest
from playwright.sync_api import expect

import mstensor
from tests.e2e.workbench.driver import MODELS, npz


def compare(workbench, a, b):
    workbench.open(npz("pair.npz", {"a": a, "b": b}))
    workbench.tool("Compare")
    workbench.choose("Tensor B", "b")
    workbench.press("Compare")
    return workbench.figures("Comparison")


def cosine(a, b):
    a, b = np.ravel(a).astype(float), np.ravel(b).astype(float)
    return a @ b / np.linalg.norm(a) / np.linalg.norm(b)


def test_measures_and_maps_the_difference(workbench):
    a, b = np.random.default_rng(0).integers(0, 200, (2, 300, 400), np.uint8)
    a[250, 7], b[250, 7] = 0, 255
    shown = compare(workbench, a, b[None])
    gap = a.astype(float) - b
    assert (shown["largest difference"], shown["at"]) == ("255", "[250, 7]")
    assert float(shown["cosine similarity"]) == pytest.approx(cosine(a, b), abs=1e-8)
    assert float(shown["mean absolute"]) == pytest.approx(np.abs(gap).mean(), 1e-5)
    assert float(shown["RMS difference"]) == pytest.approx(np.sqrt((gap**2).mean()), 1e-5)
    assert workbench.title.text_content() == "difference"
    expect(workbench.viewer.get_by_role("img", name="Heat map")).to_be_visible()
    assert np.array_equal(workbench.array("difference"), gap)


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ([2**62 + 1, 5], [2**62, 5], {"largest difference": "1", "differing": "1 of 2"}),
        ([0.0, 0.0], [0.0, 0.0], {"cosine similarity": "undefined", "differing": "0 of 2"}),
        ([1e200, 0.0], [1e200, 1e200], {"cosine similarity": "0.70710678"}),
        ([np.nan, np.nan, 1], [np.nan, 2, 4], {"largest difference": "3", "differing": "2 of 3"}),
    ],
)
def test_hard_cases(workbench, a, b, expected):
    assert compare(workbench, np.array(a), np.array(b)).items() >= expected.items()
    assert workbench.page.get_by_text("leave out 2 places").count() == np.isnan(a).any()


def test_a_difference_opens_at_its_largest_gap_with_zero_in_the_middle(workbench):
    image = np.zeros((8, 8, 3), np.float32)
    brighter = image + 1
    brighter[5, 6, 2] = 4
    compare(workbench, brighter, image)
    expect(workbench.viewer.locator("figcaption code")).to_have_text("[5, 6, 2] = 4.0")
    expect(workbench.viewer.locator(".scale")).to_have_text("-4 4")
    expect(workbench.viewer.get_by_role("img", name="Heat map")).to_be_visible()


def test_a_difference_can_be_compared_and_is_kept(workbench):
    compare(workbench, np.array([5.0, 7.0]), np.array([1.0, 1.0]))
    workbench.choose("Tensor A", "difference")
    workbench.choose("Tensor B", "b")
    workbench.press("Compare")
    assert workbench.figures("Comparison")["largest difference"] == "5"
    assert workbench.array("difference").tolist() == [4, 6]
    assert workbench.array("difference_2").tolist() == [3, 5]


def test_other_shapes_are_refused(workbench):
    assert compare(workbench, np.zeros((2, 3)), np.zeros((3, 2))) == {}
    assert "'a' is [2, 3] and 'b' is [3, 2]" in workbench.alert.inner_text()


def test_a_quantised_model_against_its_float_original(workbench):
    paths = [MODELS / "mlp_fp32.ms", MODELS / "mlp_int8.ms"]
    floats, quantised = (
        {each.name: mstensor.ops.dequantize(each).numpy() for each in mstensor.read(path)}
        for path in paths
    )
    expected = {name: cosine(floats[name], quantised[name]) for name in floats}
    workbench.open(*paths)
    workbench.select("fc1.weight", "mlp_int8")
    workbench.tool("Compare")
    workbench.press("Compare")
    shown = float(workbench.figures("Comparison")["cosine similarity"])
    assert shown == pytest.approx(expected["fc1.weight"], abs=1e-8)
    workbench.press("Compare all 6")
    rows = workbench.table("All comparisons")
    assert {name: float(value) for name, value, _ in rows} == pytest.approx(expected, abs=1e-8)
    assert rows[0][0] == min(expected, key=expected.get)

    table = workbench.page.get_by_role("grid", name="All comparisons")
    table.get_by_text(rows[0][0]).click()
    table.press("ArrowDown")
    expect(workbench.viewer).to_contain_text(f'tensors["mlp_int8.ms/{rows[1][0]}"]')
    workbench.page.get_by_role("region", name="Pair").get_by_role("button").last.click()
    expect(workbench.viewer).to_contain_text(f'tensors["{rows[1][0]}"]')
    assert workbench.table("All comparisons") == rows


def test_figures_go_when_a_tensor_is_replaced(workbench):
    workbench.open(npz("pair.npz", {"a": np.ones(3), "b": np.ones(3)}))
    workbench.run_code("a = np.ones(3)\nb = np.ones(3)")
    workbench.tool("Compare")
    workbench.press("Compare")
    workbench.press("Compare all 2")
    results = workbench.page.locator('[aria-label="Comparison"], [aria-label="All comparisons"]')
    expect(results).to_have_count(2)
    workbench.run_code("b = np.zeros(3)")
    workbench.tool("Compare")
    expect(results).to_have_count(0)


def test_long_names_stay_apart(workbench):
    stem = "model/encoder/block/self_attention/" * 2
    names = [f"{stem}{middle}/{stem}{end}" for middle in "12" for end in ("kernel", "bias")]
    arrays = dict.fromkeys(names, np.ones(2))
    workbench.open(npz("a.npz", arrays), npz("b.npz", arrays))
    workbench.tool("Compare")
    workbench.press("Compare all 4")
    options = workbench.field("Tensor A").locator("option").all_text_contents()[:8]
    assert len({text[:36] for text in options}) == 8
    assert len({row[0][:22] for row in workbench.table("All comparisons")}) == 4
    assert len({text[:29] for text in workbench.names()[:4]}) == 4
    assert len(workbench.save(".npy")[0]) <= 64
