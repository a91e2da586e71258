import io
import pickle
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

import mstensor
from mstensor import FormatError, Tensor
from tests import file_cases as cases

DTYPES = st.one_of(
    hnp.boolean_dtypes(), hnp.integer_dtypes(), hnp.unsigned_integer_dtypes(), hnp.floating_dtypes()
)
ARRAYS = hnp.arrays(DTYPES, hnp.array_shapes(min_dims=0, min_side=0, max_side=3))
VALUES = np.arange(6, dtype=np.float32).reshape(2, 3)
NPY = cases.npy(VALUES)


def assert_same(ours, array):
    np.testing.assert_array_equal(ours, array.astype(array.dtype.newbyteorder("<")), strict=True)


@given(ARRAYS, st.sampled_from("CF"), st.sampled_from([1, 2, 3]))
def test_reads_what_numpy_writes(array, order, version):
    array = np.array(array, order=order)
    assert_same(mstensor.read(cases.npy(array, (version, 0)))[0].numpy(), array)
    for save in (np.savez, np.savez_compressed):
        file = io.BytesIO()
        save(file, **{"权重/é": array})
        (tensor,) = mstensor.read(file.getvalue())
        assert tensor.name == "权重/é"
        assert_same(tensor.numpy(), array)


@given(ARRAYS)
def test_numpy_reads_what_we_write(array):
    assert_same(np.load(io.BytesIO(mstensor.write(array, kind="npy"))), array)
    assert_same(np.load(io.BytesIO(mstensor.write({"权重": array}, kind="npz")))["权重"], array)


def test_an_array_of_several_pieces():
    array = np.arange(700_001, dtype=np.int32)
    assert_same(mstensor.read(mstensor.write(array, kind="npz"))[0].numpy(), array)


@pytest.mark.parametrize(
    "header",
    [
        "{'descr': '<f4', 'fortran_order': False, 'shape': (2L, 3L), }\n",
        '{"shape":(2,3,),"fortran_order":False,"descr":"=f4"}',
        "{ 'descr' : 'f4',\r\n 'fortran_order' : False,\r\n 'shape' : ( 2 , 3 ) }   \n",
        "{'descr': 'float32', 'fortran_order': False, 'shape': (2, 3)}",
    ],
)
def test_headers_of_other_writers(header):
    assert_same(mstensor.read(cases.npy_with_header(header, VALUES.tobytes()))[0].numpy(), VALUES)


def test_arrays_saved_one_after_another():
    assert [each.shape for each in mstensor.read(NPY + cases.npy(VALUES.T))] == [(2, 3), (3, 2)]


@pytest.mark.parametrize(
    "descr",
    [
        *(order + code for order in ("", "<", ">", "=", "|") for code in "?bBhHiIqQefd"),
        *("double", "single", "half", "intc", "ubyte", "longlong", "bool_", "float"),
    ],
)
def test_descriptors_that_numpy_takes(descr):
    header = f"{{'descr': '{descr}', 'fortran_order': False, 'shape': (2, 3)}}"
    data = cases.npy_with_header(header, VALUES.astype(descr).tobytes())
    assert_same(mstensor.read(data)[0].numpy(), np.load(io.BytesIO(data)))


@pytest.mark.parametrize(
    ("descr", "stored"), [("<l", "<i4"), ("<l", "<i8"), (">L", ">u4"), ("int", "<i8")]
)
def test_a_long_has_the_width_that_its_writer_gave_it(descr, stored):
    header = f"{{'descr': '{descr}', 'fortran_order': False, 'shape': (2, 3)}}"
    data = cases.npy_with_header(header, VALUES.astype(stored).tobytes())
    for tail in (b"", b"\n"):
        assert_same(mstensor.read(data + tail)[0].numpy(), VALUES.astype(stored))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("wrap", [bytes, lambda data: cases.archive({"a.npy": data})])
def test_what_follows_an_array_is_ignored_as_numpy_ignores_it(wrap):
    for tail in (b"\0", b"\n", b"\r\n"):
        assert_same(mstensor.read(wrap(NPY + tail))[0].numpy(), VALUES)
    with pytest.warns(UserWarning, match="12 bytes after"):
        assert_same(mstensor.read(wrap(NPY + VALUES[0].tobytes()))[0].numpy(), VALUES)


NOT_NUMBERS = {
    "<U4": np.array(["text"]),
    "S4": np.array([b"text"]),
    "<c8": np.ones(2, np.complex64),
    "<M8": np.array(["2020-01-01"], "datetime64[D]"),
    "structured": np.ones(2, [("x", "f4"), ("名", "i2", 3)]),
    "Python objects": np.array({"rate": 1}),
}


@pytest.mark.filterwarnings("ignore:Stored array in format 3.0")
@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
@pytest.mark.parametrize("cause", NOT_NUMBERS)
def test_a_member_that_is_not_numbers_is_left_out(save, cause, tmp_path):
    path = tmp_path / "run.npz"
    save(path, first=VALUES, odd=NOT_NUMBERS[cause], last=VALUES.T)
    with pytest.warns(UserWarning, match=f"of run.npz: tensor 'odd': .*{cause}") as warned:
        first, last = mstensor.read(path)
    assert [each.filename for each in warned] == [__file__]
    assert (first.name, last.name) == ("first", "last")
    assert_same(last.numpy(), VALUES.T)

    save(path, odd=NOT_NUMBERS[cause])
    with pytest.raises(FormatError, match=f"nothing in the file can be read: .*{cause}"):
        mstensor.read(path)


def test_other_files_in_an_archive_are_left_out():
    data = cases.archive({"meta.json": b"{}", "a.npy": NPY, ".keep": b""})
    with pytest.warns(UserWarning, match=r"'meta\.json'.*'\.keep'"):
        assert [each.name for each in mstensor.read(data)] == ["a"]


def test_labels_saved_after_an_array_are_left_out():
    with pytest.warns(UserWarning, match="array 2 and any after it.*<U3"):
        (tensor,) = mstensor.read(NPY + cases.npy(np.array(["cat"])))
    assert_same(tensor.numpy(), VALUES)


def test_an_archive_zipped_again_on_macos():
    members = {"w/": b"", "w/A.NPY": NPY, "__MACOSX/w/._A.NPY": b"\0\5", "w/.DS_Store": b"\0"}
    assert [each.name for each in mstensor.read(cases.archive(members))] == ["w/A"]


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_members_of_the_same_name_are_all_read():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("a.npy", NPY)
        archive.writestr("a.npy", cases.npy(VALUES.T))
    assert [each.shape for each in mstensor.read(file.getvalue())] == [(2, 3), (3, 2)]


def test_names_that_zip_cannot_hold_lose_no_tensor():
    tensors = [Tensor(VALUES, name=name) for name in ("a\0b", "a_b", "c\\d", "c/d", "file")]
    loaded = np.load(io.BytesIO(mstensor.write(tensors, kind="npz")))
    assert loaded.files == ["a_b", "a_b_1", "c/d", "c/d_1", "file"]


class Trap:
    def __reduce__(self):
        return pytest.fail, ("a pickle was loaded",)


def test_pickles_are_never_loaded():
    objects = cases.npy(np.array([Trap()]))
    checkpoint = cases.archive({"model/data.pkl": pickle.dumps(Trap())})
    for data in (objects, cases.archive({"a.npy": objects}), checkpoint, pickle.dumps(Trap())):
        for filename in (None, "a.npy"):
            with pytest.raises(FormatError, match="pickles"):
                mstensor.read(data, filename=filename)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (cases.npy(np.ones(2, np.complex64)), "<c8"),
        (cases.npy(np.array(["text"])), "<U4"),
        (cases.npy(np.ones(2, [("x", "f4")])), "structured"),
        (NPY[:-1], "needs 24 bytes, got 23"),
        (NPY.replace(b"\1\0", b"\4\0", 1), "version"),
        (NPY.replace(b"(2, 3)", b"(2  3)"), "expected a shape"),
        (NPY.replace(b"(2, 3)", b"(-2,3)"), "header"),
        (cases.archive({"a.npy": NPY, "b.txt": b"hello"}).replace(b"hello", b"jello"), "CRC"),
        (cases.archive({"a.npy": NPY, "b.npy": NPY[:-1]}), "'b': the file is truncated"),
        (cases.archive({"a.npy": NPY}).replace(b"\0\0\xa0@", b"\0\0\xa1@"), "CRC"),
        (cases.archive({"a.npy": NPY}, zipfile.ZIP_BZIP2), "method 12"),
        (cases.archive({"notes.txt": b"hello"}), "'notes.txt': expected an .npy array"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(data, cause):
    with pytest.raises(FormatError, match=cause):
        mstensor.read(data)


def test_a_damaged_directory_hides_no_member():
    data = bytearray(cases.archive({"a.npy": NPY, "b.npy": NPY}))
    # The first entry's comment now swallows the second entry.
    data[data.index(b"PK\1\2") + 32] = 51
    with pytest.raises(FormatError, match="damaged"):
        mstensor.read(data)


@pytest.mark.filterwarnings("error")
def test_members_that_overlap_are_refused():
    data = bytearray(cases.archive({"a.npy": NPY, "b.npy": NPY}))
    offset = data.rindex(b"PK\1\2") + 42
    data[offset : offset + 4] = bytes(4)
    with pytest.raises(FormatError, match="overlaps"):
        mstensor.read(data)
