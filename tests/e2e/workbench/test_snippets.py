"""The copied JavaScript gives, in another page, the bytes that the workbench got."""

import io
import shutil

import numpy as np
import pytest

from tests.e2e.workbench.driver import INPUT, MODELS, npy
from tests.twins import QUANTISED_INPUT

SAVED = "[...new Uint8Array(saved)]"
INPUT_AND_OUTPUT = "[inputs[0], outputs[0]].map((each) => [...new Uint8Array(each.getData())])"
SCRIPT = """from __future__ import annotations
gain = 1
def turn_up():
    global gain
    gain = 5
if __name__ == "__main__":
    turn_up()
photo = tensors["photo"]
photo[:] = 7
y = np.array([gain, len(tensors), "absent" in tensors, len(list(tensors)[-1]), photo.max()])
"""


def saved_both_ways(workbench, own_page, kind=".safetensors"):
    data = workbench.save(kind)[1]
    assert bytes(own_page(workbench.snippet(), SAVED)) == data
    return data


def check_run(workbench, own_page):
    workbench.tool("Model")
    workbench.press("Run model")
    copied = own_page(workbench.snippet(), INPUT_AND_OUTPUT)
    workbench.field("Search tensors").fill("Run of")
    names = workbench.names()
    for name, data in zip(names, copied, strict=True):
        assert workbench.array(name, "Run of").tobytes() == bytes(data)
    return copied[0]


def test_python_runs_as_a_script_with_all_the_names(workbench, own_page):
    workbench.run_code(SCRIPT)
    gain, count, *_ = np.load(io.BytesIO(saved_both_ways(workbench, own_page, ".npy")))
    assert gain == 5
    assert count > 1


def test_what_one_script_does_to_numpy_does_not_reach_the_next(workbench, own_page):
    workbench.run_code('np.pi = 3\nnp.seterr(all="raise")\nfirst = np.array([np.pi, 0.0])')
    workbench.run_code('y = np.pi / tensors["first"]')
    y = np.load(io.BytesIO(saved_both_ways(workbench, own_page, ".npy")))
    assert y.tolist() == [np.pi / 3, np.inf]


@pytest.mark.parametrize("model", [MODELS / "cnn_fp32.ms", QUANTISED_INPUT], ids=lambda p: p.stem)
def test_a_run_on_every_source_of_input(workbench, own_page, own_folder, model):
    shutil.copy(model, own_folder)
    workbench.open(model)
    name, shape, *_ = workbench.table("Inputs")[0]
    workbench.run_code(
        f"real = np.random.default_rng(1).random({shape}, np.float32)\n"
        "planar = ops.to_format(ops.with_format(real, 'NHWC'), 'NCHW')\n"
        "coarse = ops.quantize(real[:, ::-1])"
    )
    workbench.tool("Model")
    workbench.choose("Model file", model.name)
    given = []
    for origin in [
        "random values",
        "zeros",
        "the image photo.jpg",
        "planar",
        "coarse",
        "a drawing",
    ]:
        workbench.tool("Model")
        workbench.choose(INPUT, origin)
        if origin == "a drawing":
            workbench.stroke((0.2, 0.2), (0.7, 0.8))
        given.append(bytes(check_run(workbench, own_page)))
    assert len(set(given)) == len(given)
    workbench.tool("Model")
    workbench.choose(INPUT, name)
    assert bytes(check_run(workbench, own_page)) == given[-1]


def test_a_runs_tensors_and_their_difference(workbench, own_page):
    workbench.open(MODELS / "multi_fp32.ms")
    workbench.press("Run this model")
    workbench.field("Keep every intermediate tensor").check()
    workbench.press("Run model")
    workbench.select("fc_op", "Layers of")
    workbench.tool("Compare")
    workbench.choose("Tensor B", "Run of multi_fp32.ms/scores")
    workbench.press("Compare")
    workbench.field("Search tensors").fill("[2, 32]")
    workbench.tool("Save")
    workbench.choose("What", "4 tensors that the list shows")
    saved_both_ways(workbench, own_page)


def test_two_files_of_one_name(workbench, own_page, own_folder):
    for served, value in [("same.npy", 1.0), ("same (2).npy", 2.0)]:
        picked = npy("same.npy", np.full(2, value))
        (own_folder / served).write_bytes(picked["buffer"])
        workbench.open(picked)
    workbench.run_code('y = tensors["same"] - tensors["same.npy (2)/same"]')
    assert np.load(io.BytesIO(saved_both_ways(workbench, own_page, ".npy"))).tolist() == [-1, -1]
