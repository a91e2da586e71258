"""The page's own work must not grow with the data: few rows, and no large copy on its thread."""

import numpy as np
import pytest
import safetensors.numpy
from playwright.sync_api import expect

from tests.e2e.workbench.driver import file

COUNT_BYTES_SENT = """() => {
    const { arrayBuffer } = Blob.prototype;
    const sizes = [];
    Blob.prototype.arrayBuffer = function () {
        sizes.push(this.size);
        return arrayBuffer.call(this);
    };
    return { sizes, stop: () => { Blob.prototype.arrayBuffer = arrayBuffer; } };
}"""


def test_two_thousand_tensors(workbench):
    arrays = {f"layer.{index:04}": np.full(4, index, np.int32) for index in range(2000)}
    workbench.open(file("many.safetensors", safetensors.numpy.save(arrays)))
    assert len(workbench.names()) < 40
    workbench.field("Search tensors").fill("layer.")
    workbench.list.press("End")
    workbench.settle()
    assert workbench.table("Values") == [["1999"] * 4]
    expect(workbench.list.get_by_text("layer.1999")).to_be_in_viewport()
    assert len(workbench.names()) < 40


def test_fifty_million_elements(workbench, tmp_path):
    array = np.zeros((5000, 10_000), np.float32)
    array[1, 1], array[4999, 9999], array[3, 3] = -1e6, 6e6, np.nan
    np.save(tmp_path / "large.npy", array)
    counter = workbench.page.evaluate_handle(COUNT_BYTES_SENT)
    workbench.open(tmp_path / "large.npy")
    shown = workbench.figures("Statistics")
    assert [float(shown[key]) for key in ("min", "max", "NaN")] == [-1e6, 6e6, 1]
    assert float(shown["mean"]) == pytest.approx(0.1)
    expect(workbench.viewer).to_contain_text("sampled: 1 in 5 rows, 1 in 10 columns")
    workbench.field("Row").fill("4999")
    workbench.field("Column").fill("9999")
    expect(workbench.viewer.locator("[aria-current=true]")).to_have_text(str(array[-1, -1]))
    sizes = counter.evaluate("({ sizes, stop }) => (stop(), sizes)")
    assert max(sizes) <= 2**22
    assert sum(sizes) == pytest.approx((tmp_path / "large.npy").stat().st_size, abs=100)
    (tmp_path / "large.npy").unlink()
