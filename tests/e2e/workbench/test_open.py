import io

import numpy as np
import pytest
import safetensors.numpy
from PIL import Image
from playwright.sync_api import expect

from mstensor import Tensor, TensorRecord
from tests.e2e.workbench.driver import MODELS, file, npy, npz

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


@pytest.mark.parametrize("shape", ["2, 3", " (2,3) ", "[-1 3]", "2X3", "2\u00d73"])
def test_asks_for_the_shape_and_dtype_of_raw_bytes(workbench, shape):
    workbench.open(file("dump.raw", VALUES.astype(np.float16), "image/x-panasonic-raw"))
    workbench.field("Shape").fill(shape)
    workbench.choose("dtype", "float16")
    workbench.press("Open as raw bytes")
    assert workbench.table("Values") == SHOWN


def test_a_wrong_shape_can_be_put_right(workbench):
    workbench.open(file("dump.bin", VALUES))
    for shape, message in [("2, 4", "32 bytes"), ("2.3", "such as"), ("-1, 5", "multiple of 20")]:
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
        npy("objects.npy", np.array([{}])),
        npz("half.npz", {"good": VALUES, "bad": VALUES * 1j}),
        file("page.safetensors", b"<!doctype html>"),
        file("broken.png", b"\x89PNG", "image/png"),
        file("empty.bin", b""),
    ]
    workbench.open(*bad)
    messages = workbench.alert.locator("p").all_text_contents()
    assert [text.split(":")[0] for text in messages] == [
        f"Could not open {each['name']}" for each in bad
    ]
    while workbench.button("Dismiss").count():
        workbench.button("Dismiss").first.click()
    workbench.settle()
    assert workbench.names() == names
    assert workbench.table("Values") == SHOWN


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
