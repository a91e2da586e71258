import io
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from mstensor.cli import main
from tests.e2e.workbench.driver import INPUT, MODELS, file, npy
from tests.twins import FLOAT, INT8, spoiled, twin_input


def test_a_run_keeps_every_tensor_under_its_operator(workbench, own_page):
    workbench.open(MODELS / "mlp_fp32.in0.npy", MODELS / "mlp_fp32.ms")
    operators = workbench.table("Operators")
    weight, bias = (workbench.array(name) for name in operators[0][3].split(", ")[1:])
    workbench.select("mlp_fp32.ms")
    workbench.press("Run this model")
    workbench.field("Keep every intermediate tensor").check()
    workbench.press("Run model")
    copied = workbench.snippet()
    workbench.field("Search tensors").fill("Layers of")
    headings = [" · ".join(row[:3]) for row in operators]
    expect(workbench.list.locator(".operator")).to_have_text(headings)
    assert own_page(copied, "outputs.length") == len(operators)
    expected = np.maximum(np.load(MODELS / "mlp_fp32.in0.npy") @ weight.T + bias, 0)
    first = workbench.array(operators[0][4], "Layers of")
    np.testing.assert_allclose(np.maximum(first, 0), expected, atol=1e-5)

    workbench.tool("Model")
    workbench.field("Keep every intermediate tensor").uncheck()
    workbench.press("Run model")
    workbench.list.press("Home")
    assert "Layers of mlp_fp32.ms" not in workbench.names("group")


def test_finds_the_spoiled_scale_as_the_command_does(workbench, own_folder, own_page, capsys):
    picked = [file("float.ms", FLOAT.read_bytes()), file("spoiled.ms", spoiled("Conv_4"))]
    picked.append(npy("given.npy", twin_input()))
    for each in picked:
        (own_folder / each["name"]).write_bytes(each["buffer"])
    assert main(["compare", *(str(own_folder / each["name"]) for each in picked)]) == 0
    printed = [line.split() for line in capsys.readouterr().out.split("\n\n")[0].splitlines()[1:]]

    workbench.open(*picked)
    workbench.tool("Compare")
    workbench.press("Layer by layer")
    workbench.press("Compare layers")
    expect(workbench.page.get_by_text("The error jumps at Conv_4,")).to_be_visible()
    workbench.page.locator('table[aria-label="Layers"]').scroll_into_view_if_needed()
    for shown, row in zip(workbench.table("Layers"), printed, strict=True):
        assert [shown[0], shown[2]] == [row[0], row[2]]
        assert float(shown[3]) == pytest.approx(float(row[3]), abs=2e-3)

    workbench.page.get_by_role("slider", name="Similarity").locator("rect").nth(1).click()
    workbench.settle()
    panes = workbench.page.get_by_role("region", name="Activations")
    expect(panes.get_by_role("heading")).to_have_text("Conv_2")
    expect(panes.get_by_role("img", name="Heat map")).to_have_count(3)
    first, second, gap = panes.locator(".scale").all_text_contents()
    assert first == second != gap
    data = workbench.save(".npy")[1]
    assert bytes(own_page(workbench.snippet(), "[...new Uint8Array(saved)]")) == data
    # A healthy layer differs by a few steps of its scale.
    largest = np.abs(workbench.array("Conv_2", "A: layers")).max()
    assert 0 < np.abs(np.load(io.BytesIO(data))).max() < largest / 20

    workbench.tool("Compare")
    workbench.choose(INPUT, "zeros")
    expect(panes).to_have_count(0)
    workbench.press("Two tensors")


def test_shows_the_least_alike_layer_at_its_largest_gap(laptop):
    laptop.open(FLOAT, INT8, npy("given.npy", twin_input()))
    laptop.tool("Compare")
    laptop.press("Layer by layer")
    laptop.press("Compare layers")
    table = laptop.page.get_by_role("grid", name="Layers")
    table.scroll_into_view_if_needed()
    _, name, _, _, error, _ = max(laptop.table("Layers"), key=lambda row: float(row[4][:-1]))
    expect(laptop.page.get_by_text(f"least alike layer is {name}, at {error}.")).to_be_visible()
    expect(table.locator(".marked button")).to_have_text(name)
    expect(laptop.page.locator("svg .least-alike")).to_have_count(1)
    for heading in ("error", "largest"):
        expect(table.get_by_text(heading, exact=True)).to_be_in_viewport(ratio=0.99)

    table.press("Home")
    laptop.settle()
    largest = float(laptop.table("Layers")[0][5])
    value = laptop.page.locator(".panes figcaption code").last.text_content().split(" = ")[1]
    assert abs(float(value)) == pytest.approx(largest, 1e-3)
    laptop.press("Two tensors")


def test_layers_are_named_for_the_model_that_gave_them(workbench):
    workbench.open(file("other.ms", spoiled("Conv_4")), FLOAT, INT8)
    workbench.tool("Compare")
    workbench.press("Layer by layer")
    workbench.press("Compare layers")
    workbench.choose(re.compile("^Model A"), "other.ms")
    workbench.press("Compare layers")
    workbench.press("Two tensors")
    names = workbench.run_code("print(*tensors, sep='\\n')").splitlines()
    assert [name for name in names if name.endswith("/Conv_4")] == ["A: layers of other.ms/Conv_4"]


def test_a_slow_difference_does_not_replace_that_of_the_chosen_layer(workbench):
    workbench.open(FLOAT, INT8)
    workbench.tool("Compare")
    workbench.press("Layer by layer")
    workbench.press("Compare layers")
    plot = workbench.page.get_by_role("slider", name="Similarity")
    workbench.hold("Blob", "arrayBuffer")
    plot.press("Home")
    workbench.page.wait_for_function("isHeld")
    plot.press("ArrowRight")
    origin = workbench.viewer.locator(".origin")
    expect(origin).to_contain_text("Conv_2 in")
    workbench.page.evaluate("letGo()")
    workbench.settle()
    assert origin.text_content().startswith("Conv_2 in")
    assert workbench.page.get_by_role("region", name="Activations").get_by_role("img").count() == 3
    workbench.press("Two tensors")
