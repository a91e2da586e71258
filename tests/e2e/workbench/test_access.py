import numpy as np
import pytest
from playwright.sync_api import expect

from tests.e2e.workbench.driver import INPUT, MODELS, file, npz
from tests.ms_builder import Builder

CONTRAST = """(element) => {
    const luminance = (colour) => {
        const linear = (byte) => ((byte / 255 + 0.055) / 1.055) ** 2.4;
        const [r, g, b] = colour.match(/[\\d.]+/g).map(linear);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    const { backgroundColor } = getComputedStyle(element.closest("main > section"));
    return luminance(getComputedStyle(element).color) / luminance(backgroundColor);
}"""


def tab_to(workbench, target, presses=40):
    for _ in range(presses):
        workbench.page.keyboard.press("Tab")
        if target.evaluate("(element) => element === document.activeElement"):
            return
    pytest.fail(f"Tab never reached {target}")


def test_works_by_keyboard_alone(workbench):
    page, keys = workbench.page, workbench.page.keyboard
    workbench.tool("Python")
    with page.expect_file_chooser() as chooser:
        workbench.settle()
        workbench.button("Open files").press("Enter")
    chooser.value.set_files(npz("two.npz", {"a": np.zeros(2), "b": np.ones(2)}))
    workbench.settle()
    tab_to(workbench, workbench.list)
    keys.press("ArrowDown")
    expect(workbench.title).to_have_text("b")
    tab_to(workbench, workbench.editor)
    keys.press("ControlOrMeta+a")
    keys.insert_text('c = tensors["b"] * 3')
    keys.press("Control+Enter")
    expect(workbench.title).to_have_text("c")
    keys.press("Escape")
    keys.press("Shift+Tab")
    expect(page.get_by_role("tab", name="Python")).to_be_focused()
    keys.press("ArrowLeft")
    workbench.settle()
    tab_to(workbench, workbench.button("Save"))
    with page.expect_download() as download:
        keys.press("Enter")
    assert download.value.suggested_filename.startswith("c.")


def test_the_keyboard_goes_from_an_operator_to_its_weights_and_back(workbench):
    model, keys = Builder(), workbench.page.keyboard
    value = model.input(np.ones(2, np.float32), "x")
    for number in range(99):
        value = model.node("MulFusion", value, model.constant(np.float32(2), f"gain{number}"))
    last = model.output("AddFusion", value, model.constant(np.float32(1), "bias"))
    workbench.open(file("long.ms", last.to_bytes()))
    table = workbench.page.get_by_role("grid", name="Operators")
    workbench.list.focus()
    tab_to(workbench, table, presses=4)
    for key in ("End", "Enter", "Enter"):
        keys.press(key)
        workbench.settle()
    expect(workbench.title).to_have_text("bias")
    expect(workbench.title).to_be_focused()
    tab_to(workbench, workbench.button("AddFusion AddFusion-99"), presses=2)
    keys.press("Enter")
    expect(workbench.title).to_be_focused()
    expect(table.locator("[aria-selected=true]")).to_contain_text("AddFusion-99")

    workbench.field("Search operators").fill("mul")
    expect(table.get_by_text("MulFusion-0", exact=True)).to_be_in_viewport()
    keys.press("Enter")
    expect(workbench.button("gain0 []")).to_be_focused()


def test_text_reads_in_light_and_dark(workbench):
    workbench.select("photo")
    workbench.tool("Python")
    workbench.editor.fill('if f(1): "text"  # note')
    texts = workbench.page.locator("main :is(h2, dt, dd, .hint, .details, [class^=token-])").filter(
        visible=True
    )
    for scheme, power in (("dark", 1), ("light", -1)):
        workbench.page.emulate_media(color_scheme=scheme)
        ratios = texts.evaluate_all(f"(elements) => elements.map({CONTRAST})")
        assert min(ratio**power for ratio in ratios) > 4.5


def test_fits_a_phone(phone):
    page = phone.page
    page.set_viewport_size({"width": 360, "height": 700})
    phone.open(MODELS / "cnn_int8.ms")
    for name, tool in [
        ("cnn_int8.ms", "Save"),
        ("fc.weight", "Compare"),
        ("photo", "Model"),
        ("photo", "Python"),
    ]:
        phone.select(name)
        phone.tool(tool)
        expect(page.get_by_role("tabpanel")).to_be_in_viewport(ratio=0.5)
        overflowing = page.locator("html, main > section, [role=tabpanel]").evaluate_all(
            "(all) => all.filter((each) => each.scrollWidth > each.clientWidth).length"
        )
        assert overflowing == 0, tool


def test_on_a_phone_what_happens_is_in_sight(phone):
    phone.press("Draw a digit")
    phone.choose(INPUT, "zeros")
    phone.select("digits.ms")
    phone.press("Draw a digit")
    pad = phone.field("Drawing pad")
    expect(pad).to_be_in_viewport(ratio=1)
    before = pad.bounding_box()
    phone.stroke((0.5, 0.2), (0.5, 0.8))
    expect(phone.page.get_by_role("list", name="Top classes")).to_be_visible()
    phone.settle()
    assert pad.bounding_box() == pytest.approx(before, abs=2)
    phone.press("Clear")

    phone.open(npz("long.npz", {"name/" * 60: np.zeros(2)}))
    expect(phone.title).to_be_in_viewport(ratio=1)
    assert phone.viewer.locator(".title").bounding_box()["height"] < 130
    phone.open(file("dump.bin", bytes(12)))
    phone.field("Shape").fill("5")
    phone.field("Shape").press("Enter")
    expect(phone.alert).to_be_in_viewport(ratio=1)


def test_a_long_name_does_not_fill_a_phone_with_a_message(phone):
    name = "block/" * 100
    phone.open(npz("long.npz", {f"{name}x": np.zeros(2), f"{name}waves": np.zeros(2) * 1j}))
    assert phone.viewer.locator(".warning").bounding_box()["height"] < 200
    phone.tool("Compare")
    phone.choose("Tensor B", "photo")
    phone.press("Compare")
    expect(phone.alert).to_contain_text("block/x' is [2]")
    assert phone.alert.bounding_box()["height"] < 200
