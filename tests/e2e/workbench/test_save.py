import io
import re
import unicodedata

import numpy as np
import onnxruntime
import pytest
import safetensors.numpy
from playwright.sync_api import expect

from mstensor import ops, read
from tests.e2e.workbench.driver import MODELS, npz

ARRAYS = {"block/w": np.arange(6, dtype=np.float16).reshape(2, 3), "ids": np.array([2**62, -1])}
SAVED = "[...new Uint8Array(saved)]"
READERS = {
    ".npy": ("block_w.npy", lambda data: np.load(io.BytesIO(data))),
    ".npz": ("block_w.npz", lambda data: np.load(io.BytesIO(data))["block/w"]),
    ".safetensors": ("block_w.safetensors", lambda data: safetensors.numpy.load(data)["block/w"]),
    "raw bytes": ("block_w.bin", lambda data: np.frombuffer(data, "<f2").reshape(2, 3)),
}


@pytest.fixture
def opened(workbench, own_folder):
    (own_folder / "my #1.npz").write_bytes(npz("", ARRAYS)["buffer"])
    workbench.open(own_folder / "my #1.npz")
    return workbench


@pytest.mark.parametrize("kind", READERS)
def test_saves_a_tensor_and_so_does_its_snippet(opened, own_page, kind):
    filename, load = READERS[kind]
    name, data = opened.save(kind)
    assert name == filename
    for each in (data, bytes(own_page(opened.snippet(), SAVED))):
        np.testing.assert_array_equal(load(each), ARRAYS["block/w"], strict=True)


def test_saves_a_whole_file_or_what_the_list_shows(opened, own_page):
    opened.tool("Save")
    opened.choose("What", "2 tensors of my #1.npz")
    data = opened.save(".safetensors")[1]
    np.testing.assert_equal(safetensors.numpy.load(data), ARRAYS)
    assert bytes(own_page(opened.snippet(), SAVED)) == data

    opened.open(npz("other.npz", {"ids": np.array([3])}))
    opened.field("Search tensors").fill("ids")
    opened.choose("What", "2 tensors that the list shows")
    saved = safetensors.numpy.load(opened.save()[1])
    np.testing.assert_equal(saved, {"ids": np.array([3]), "ids_2": ARRAYS["ids"]})
    expect(opened.page.get_by_text("renamed")).to_be_visible()
    opened.choose("What", "The tensor other.npz/ids")
    expect(opened.page.get_by_text(re.compile("renamed|Saved"))).to_have_count(0)
    assert np.load(io.BytesIO(opened.save(".npy")[1])).tolist() == [3]


def test_a_refusal_goes_with_the_choice_that_it_was_about(workbench):
    workbench.run_code("by_column = ops.quantize(np.eye(2, dtype=np.float32), None, 1)")
    workbench.tool("Save")
    workbench.choose("File type", "tensor record")
    workbench.press("Save")
    expect(workbench.alert).to_contain_text("stores no quant axis")
    workbench.choose("File type", ".npy")
    expect(workbench.alert).to_have_count(0)


def test_integers_are_saved_without_their_scale_only_if_asked_for(workbench, own_page):
    (weight,) = (each for each in read(MODELS / "mlp_int8.ms") if each.name == "fc2.weight")
    workbench.open(MODELS / "mlp_int8.ms")
    workbench.select("fc2.weight")
    warning = workbench.page.get_by_text("without their quant params")
    workbench.tool("Save")
    workbench.choose("File type", ".safetensors")
    workbench.choose("Quantised values", "stored")
    assert read(workbench.save()[1])[0].equals(weight)
    real = workbench.save(".npy")[1]
    np.testing.assert_array_equal(np.load(io.BytesIO(real)), ops.dequantize(weight), strict=True)
    assert bytes(own_page(workbench.snippet(), SAVED)) == real
    expect(warning).to_have_count(0)

    workbench.choose("Quantised values", "stored")
    expect(warning).to_be_visible()
    bare = workbench.save()[1]
    np.testing.assert_array_equal(np.load(io.BytesIO(bare)), weight.numpy(), strict=True)
    assert bytes(own_page(workbench.snippet(), SAVED)) == bare


def test_a_double_click_or_a_held_key_saves_once(opened):
    opened.tool("Save")
    opened.page.evaluate(
        """() => {
            const { click } = HTMLAnchorElement.prototype;
            window.saves = 0;
            HTMLAnchorElement.prototype.click = () => saves++;
            window.restore = () => void (HTMLAnchorElement.prototype.click = click);
        }"""
    )
    opened.button("Save").hover()
    for count in (1, 2):
        opened.page.mouse.down(click_count=count)
        opened.page.mouse.up(click_count=count)
        opened.settle()
    opened.hold_key("Enter")
    assert opened.page.evaluate("restore() ?? saves") == 2


def test_a_file_name_keeps_the_letters_of_any_script(workbench):
    names = ["हिन्दी_वज़न", "น้ำหนัก", "cafe\u0301", "输出_😀", "कि" * 200]
    workbench.open(npz("words.npz", dict.fromkeys(names, np.zeros(1))))
    stems = []
    for place in range(len(names)):
        workbench.list.locator(".item").nth(place).click()
        stems.append(unicodedata.normalize("NFD", workbench.save(".npy")[0].removesuffix(".npy")))
    assert stems[:-1] == names[:-1]
    assert re.fullmatch("(कि)+_(कि)+", stems[-1])
    assert len(stems[-1].encode()) < 240


def test_the_snippet_of_a_result_computes_it(opened, own_page):
    opened.run_code('first = tensors["photo"][0, :2, :2]')
    opened.run_code(
        'from math import *\ntext = """`${x}\\\\\n  é"""\n'
        'y = tensors["first"] * pi + len(text + tensors.tensor("ids").name)'
    )
    data = opened.save(".npy")[1]
    assert np.load(io.BytesIO(data)).shape == (2, 2, 3)
    assert bytes(own_page(opened.snippet(), SAVED)) == data


def test_saves_a_model_as_onnx(workbench, own_page):
    workbench.open(MODELS / "mlp_fp32.ms")
    name, data = workbench.save(".onnx")
    assert name == "mlp_fp32.onnx"
    (output,) = onnxruntime.InferenceSession(data).run(
        None, {"x": np.load(MODELS / "mlp_fp32.in0.npy")}
    )
    np.testing.assert_allclose(output, np.load(MODELS / "mlp_fp32.out0.npy"), 1e-4, 1e-6)
    assert bytes(own_page(workbench.snippet(), SAVED)) == data
