import io

import numpy as np
import pytest
import safetensors.numpy
from PIL import Image
from playwright.sync_api import expect

from mstensor import Tensor, TensorRecord
from tests.e2e.workbench.driver import MODELS, file, npy, npz
from tests.paths import ROOT

VALUES = np.arange(6, dtype=np.float32).reshape(2, 3) - 1.5
SHOWN = [["-1.5", "-0.5", "0.5"], ["1.5", "2.5", "3.5"]]
RECORD = TensorRecord.from_tensor(Tensor(VALUES, name="x")).to_bytes()


@pytest.mark.parametrize(
    "picked",
    [
        npy("x.npy", VALUES),
        npy("x.NPY", np.asfortranarray(VALUES.astype(">f4"))),
        npy("x.download", VALUES),
        npz("a.npz", {"x": VALUES}),
        file("a.safetensors", safetensors.numpy.save({"x": VALUES})),
        file("a.record", RECORD),
    ],
    ids=lambda picked: picked["name"],
)
def test_opens_each_kind_of_tensor_file(workbench, picked):
    workbench.open(picked)
    assert workbench.title.text_content() == "x"
    assert workbench.table("Values") == SHOWN


def test_a_file_dropped_on_the_editor_is_opened_not_pasted(workbench):
    workbench.tool("Python")
    code = workbench.editor.inner_text()
    workbench.drop(npy("x.npy", VALUES), ".cm-content")
    workbench.settle()
    assert workbench.table("Values") == SHOWN
    assert workbench.editor.inner_text() == code


@pytest.mark.parametrize("channels", [3, 4])
def test_opens_an_image_as_its_pixels(workbench, channels):
    pixels = np.random.default_rng(0).integers(0, 256, (9, 12, channels), np.uint8)
    if channels == 4:
        pixels[..., 3], pixels[0] = 255, 0
    png = io.BytesIO()
    Image.fromarray(pixels).save(png, "png")
    workbench.open(file("noise.png", png.getvalue(), "image/png"))
    assert workbench.figures("Getters")["shape"] == f"[1, 9, 12, {channels}]"
    assert np.array_equal(workbench.pixels()[..., :channels], pixels)


def test_a_png_keeps_its_sixteen_bits(workbench):
    depths, png = np.uint16([[0, 200, 1000, 4095, 65535]]), io.BytesIO()
    Image.fromarray(depths).save(png, "png")
    workbench.open(file("depth.png", png.getvalue(), "image/png"))
    expected = np.repeat(depths[None, ..., None], 3, axis=3)
    np.testing.assert_array_equal(workbench.array("depth"), expected, strict=True)


@pytest.mark.parametrize("shape", ["2, 3", " (2,3) ", "[-1 3]", "2X3", "2\u00d73"])
def test_asks_for_the_shape_and_dtype_of_raw_bytes(workbench, shape):
    workbench.open(file("dump.raw", VALUES.astype(np.float16), "image/x-panasonic-raw"))
    workbench.field("Shape").fill(shape)
    workbench.choose("dtype", "float16")
    workbench.press("Open as raw bytes")
    assert workbench.table("Values") == SHOWN


def test_a_wrong_shape_can_be_put_right(workbench):
    workbench.open(file("dump.bin", VALUES))
    for shape, message in [
        ("2, 4", "holds 6 float32 values (24 bytes), but shape [2, 4] needs 8 (32 bytes)"),
        ("2.3", "such as"),
        ("-1, 5", "multiple of 5 (20 bytes)"),
    ]:
        workbench.field("Shape").fill(shape)
        workbench.press("Open as raw bytes")
        assert message in workbench.alert.inner_text()
    workbench.field("Shape").fill("2 3")
    workbench.press("Open as raw bytes")
    assert workbench.table("Values") == SHOWN
    expect(workbench.alert).to_have_count(0)


def test_opens_a_record_of_any_name(workbench):
    workbench.open(file("tensor.bin", RECORD))
    workbench.press("Open as a tensor record")
    assert workbench.table("Values") == SHOWN


def test_a_bad_file_leaves_open_work_as_it_was(workbench):
    workbench.open(npy("x.npy", VALUES))
    names = workbench.names()
    bad = [
        file("cut.npy", npy("", VALUES)["buffer"][:-3]),
        file("cut.ms", (MODELS / "mlp_fp32.ms").read_bytes()[:2000]),
        file("model.download", (MODELS / "mlp_fp32.ms").read_bytes()[:2000]),
        file("cut.bin", npy("", VALUES)["buffer"][:-3]),
        file("cut.jpg", (ROOT / "web/samples/photo.jpg").read_bytes()[:300], "image/jpeg"),
        file("photo.download", (ROOT / "web/samples/photo.jpg").read_bytes()[:30_000]),
        npy("objects.npy", np.array([{}])),
        file("page.safetensors", b"<!doctype html>"),
        file("broken.png", b"\x89PNG", "image/png"),
        file("empty.bin", b""),
    ]
    workbench.open(*bad)
    messages = workbench.alert.locator("p").all_text_contents()
    assert [text.split(":")[0] for text in messages] == [
        f"Could not open {each['name']}" for each in bad
    ]
    assert messages[4].startswith("Could not open cut.jpg: the JPEG is cut short")
    assert "the JPEG is cut short" in messages[5]
    assert not any("fromImage" in text for text in messages)
    assert workbench.table("Values") == SHOWN
    workbench.open(npy("y.npy", VALUES))
    expect(workbench.alert).to_have_count(0)
    workbench.press("Close file")
    assert workbench.names() == names


def test_says_what_a_reader_left_out(workbench):
    workbench.open(npz("half.npz", {"good": VALUES, "waves": VALUES * 1j}))
    assert workbench.table("Values") == SHOWN
    expect(workbench.viewer.locator(".warning")).to_contain_text("waves")


def test_the_raw_form_offers_models_shapes_and_esc_cancels_it(workbench):
    image = np.load(MODELS / "cnn_fp32.in0.npy")
    workbench.open(MODELS / "cnn_fp32.ms", file("a.bin", image), file("b.bin", image))
    form = workbench.page.get_by_role("form", name="Raw bytes")
    expect(form).to_contain_text("960 raw float32 values")
    workbench.press("float32 [1, 3, 16, 20] NCHW")
    workbench.press("Open as raw bytes")
    assert (
        workbench.figures("Getters").items()
        >= {
            "shape": "[1, 3, 16, 20]",
            "format": "NCHW (0)",
        }.items()
    )
    expect(workbench.field("Shape")).to_be_focused()
    workbench.page.keyboard.press("Escape")
    expect(form).to_have_count(0)
    expect(workbench.list).to_be_focused()


def test_a_double_click_closes_one_file(workbench):
    workbench.open(npy("a.npy", VALUES), npy("b.npy", VALUES))
    workbench.button("Close file").dblclick(delay=100)
    workbench.settle()
    assert workbench.names("group")[0] == "a.npy"


def test_leaving_warns_only_while_the_users_files_are_open(workbench):
    is_stopped = "!dispatchEvent(new Event('beforeunload', { cancelable: true }))"
    assert not workbench.page.evaluate(is_stopped)
    workbench.open(npy("x.npy", VALUES))
    assert workbench.page.evaluate(is_stopped)
    links = workbench.page.get_by_role("link")
    assert links.evaluate_all("(all) => all.map((each) => each.target)") == ["_blank"] * 4


def test_open_work_outlives_its_file(workbench, tmp_path):
    np.save(tmp_path / "x.npy", VALUES)
    workbench.open(tmp_path / "x.npy")
    (tmp_path / "x.npy").unlink()
    assert "6.0" in workbench.run_code('print(tensors["x"].sum())')


def test_names_are_text(workbench):
    name = '<img src=x onerror="throw 1">`${x}'
    workbench.open(file("<b>a.safetensors", safetensors.numpy.save({name: VALUES})))
    assert workbench.title.text_content() == name
    assert workbench.names("group")[0] == "<b>a.safetensors"
    for tool in ("Compare", "Save"):
        workbench.tool(tool)
    assert workbench.page.locator("img, .list b").count() == 0
