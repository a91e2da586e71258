import io
import re

import numpy as np
import onnxruntime
import pytest
import safetensors.numpy
from playwright.sync_api import expect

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
    filename, read = READERS[kind]
    name, data = opened.save(kind)
    assert name == filename
    for each in (data, bytes(own_page(opened.snippet(), SAVED))):
        np.testing.assert_array_equal(read(each), ARRAYS["block/w"], strict=True)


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


def test_says_when_quant_params_are_lost(workbench, own_page):
    workbench.open(MODELS / "mlp_int8.ms")
    assert workbench.array("fc2.weight").dtype == np.int8
    expect(workbench.page.get_by_text("without their quant params")).to_be_visible()
    workbench.choose("Quantised values", "dequantised")
    data = workbench.save()[1]
    assert np.load(io.BytesIO(data)).dtype == np.float32
    assert bytes(own_page(workbench.snippet(), SAVED)) == data
    workbench.choose("Quantised values", "stored")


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
