import io
import pickle
import re
import zipfile

import numpy as np
import pytest
import safetensors.numpy
from PIL import Image
from playwright.sync_api import expect

from mstensor import Tensor, TensorRecord, to_onnx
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


def test_a_refusal_says_in_plain_words_what_the_file_is(workbench):
    model, checkpoint = to_onnx(MODELS / "mlp_fp32.ms"), io.BytesIO()
    with zipfile.ZipFile(checkpoint, "w") as archive:
        archive.writestr("net/data.pkl", pickle.dumps({}))
    cases = [
        (file("saved.onnx", model), "an ONNX model"),
        (file("model.download", model), "an ONNX model"),
        (file("labels", "tabby cat\r\ncafé\r\n".encode("utf-8-sig")), "it is text"),
        (file("table.CSV", "1;2\n".encode("utf-16")), "it is text"),
        (file("big.ms", b"version https://git-lfs.github.com/spec/v1\n"), "a Git LFS pointer"),
        (file("pytorch_model.bin", checkpoint.getvalue()), "a checkpoint"),
        (file("notes.md", "déjà vu".encode("cp1252")), "it is text"),
        (file("dump.zip", checkpoint.getvalue().replace(b".pkl", b".bin")), "an archive"),
        (npy("words.npy", np.array(["abc"])), "it holds text,"),
        (npy("days.npy", np.zeros(1, "M8[D]")), "it holds dates,"),
        (npy("waves.npy", VALUES * 1j), "it holds complex numbers,"),
        (file("noise.safetensors", range(200)), "but found something else"),
        (file("noise.ms", range(200)), "but found something else"),
    ]
    workbench.open(*(picked for picked, _ in cases))
    messages = workbench.alert.locator("p").all_text_contents()
    for message, (_, words) in zip(messages, cases, strict=True):
        assert words in message
        assert not re.search(r"'<|\\x", message)
    expect(workbench.page.get_by_role("form", name="Raw bytes")).to_have_count(0)


@pytest.mark.parametrize(
    ("picked", "is_refused"),
    [
        (file("frame.rgb", range(12), "image/x-rgb"), False),
        (file("frame.bin", b"\xff\xd8\xff" + bytes(9)), False),
        (file("frame.0", b"\xff\xd8\xff" + bytes(9)), True),
        (file("frame.png", range(12), "image/png"), True),
        (file("frame.out", b"dark pixels."), True),
    ],
    ids=lambda each: each["name"] if isinstance(each, dict) else "",
)
def test_any_file_can_be_opened_as_raw_bytes(workbench, picked, is_refused):
    workbench.open(picked)
    if is_refused:
        workbench.press("Open as raw bytes…")
    workbench.field("Shape").fill("2, 6")
    workbench.choose("dtype", "uint8")
    workbench.press("Open as raw bytes")
    assert bytes(map(int, np.ravel(workbench.table("Values")))) == picked["buffer"]
    expect(workbench.alert).to_have_count(0)


def test_any_byte_but_zero_is_true(workbench):
    workbench.open(file("mask.bin", [0, 255, 7, 1]))
    workbench.choose("dtype", "bool")
    workbench.press("Open as raw bytes")
    assert workbench.figures("Statistics").items() >= {"max": "1", "mean": "0.75"}.items()
    expect(workbench.viewer.locator(".scale")).to_have_text("0 1")


def test_a_dropped_folder_opens_its_files(workbench, tmp_path):
    for folder in ("run/more", "empty"):
        (tmp_path / folder).mkdir(parents=True)
    for name in ("run/b.npy", "run/more/b.npy", "run/.hidden.npy"):
        np.save(tmp_path / name, VALUES)
    Image.new("RGB", (2, 2)).save(tmp_path / "run/a.png")
    workbench.drop_from_disk(tmp_path / "run", tmp_path / "empty")
    expect(workbench.title).to_have_text("b")
    expect(workbench.alert).to_contain_text("Could not open empty: the folder is empty")
    workbench.settle()
    assert workbench.names("group")[:3] == ["run/more/b.npy", "run/b.npy", "run/a.png"]
    assert workbench.names()[:3] == ["b", "b", "a"]
    workbench.tool("Save")
    assert 'fetch("run/more/b.npy")' in workbench.snippet()


def test_says_what_a_reader_left_out(workbench):
    workbench.open(npz("half.npz", {"good": VALUES, "waves": VALUES * 1j}))
    assert workbench.table("Values") == SHOWN
    expect(workbench.viewer.locator(".warning")).to_contain_text("waves': it holds complex")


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


def test_a_held_key_closes_one_file_and_answers_one_form(workbench):
    workbench.open(npy("a.npy", VALUES), npy("b.npy", VALUES))
    workbench.button("Close file").focus()
    workbench.hold_key("Enter")
    assert workbench.names("group")[0] == "a.npy"
    workbench.open(*(file(f"{name}.bin", VALUES) for name in "cde"))
    workbench.hold_key("Enter")
    workbench.hold_key("Escape")
    assert workbench.names("group")[:2] == ["c.bin", "a.npy"]
    expect(workbench.page.get_by_role("form", name="Raw bytes")).to_contain_text("e.bin")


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
