"""Each name here is released for good, so a new one is a decision and none may go."""

import pytest

SHARED = "dispose fromImage import module ops read record stats tensor toImageData write"


@pytest.mark.parametrize(
    ("entry", "names"),
    [
        ("index", "DataType DisposedError Format PythonError RuntimeCrashedError load"),
        ("worker", "spawn"),
        ("interop", "fromOrt fromTfjs toOrt toTfjs"),
        ("ohos", "configure default mindSporeLite"),
        ("tizen", "createML"),
    ],
)
def test_entry_points(page_js, entry, names):
    assert page_js(f"return Object.keys(await import('/dist/{entry}.js'))") == names.split()


def test_runtimes(page_js, worker_js):
    assert set(page_js("return Object.keys(rt)")) == {*SHARED.split(), "pyodide"}
    assert set(worker_js("return Object.keys(rt)")) == {*SHARED.split(), "cancel", "terminate"}


def test_tensors_and_records(page_js):
    tensor, record = page_js(
        """using tensor = rt.tensor({ shape: [] });
        using record = rt.record();
        const names = (object) => Object.getOwnPropertyNames(object).sort().join(" ");
        return [names(Object.getPrototypeOf(tensor)) + names(tensor), names(record)];"""
    )
    assert tensor == (
        "byteStrides clone constructor copyTo dataSize device dispose dtype elementNum equals "
        "format getData itemSize name quantAxis quantParams setData shape strides toJSON "
        "toTypedArray"
    )
    assert record == (
        "data dataType dims dispose format name nodeType quantParams toBytes toTensor update"
    )
