"""The types of Python and its libraries that the bridge has a rule for, by their short names."""

from typing import NamedTuple

from ..annotation_rules import PATHS


class Crossing(NamedTuple):
    given: tuple[str, ...]
    returned: tuple[str, ...]


def _all(names: str, given: str, returned: str = "") -> dict[str, Crossing]:
    crossing = Crossing(tuple(given.split(" | ")), tuple((returned or given).split(" | ")))
    return dict.fromkeys(names.split(), crossing)


_WHOLE = "number | bigint"
SIMPLE = {
    **_all("str LiteralString AnyStr Text", "string"),
    **_all("bool", "boolean"),
    **_all("float Real SupportsFloat", "number"),
    **_all("int Integral Number SupportsInt SupportsIndex", _WHOLE, "number"),
    **_all("bytes bytearray memoryview Buffer", "ArrayBuffer | DataView", "ArrayBuffer"),
    **_all(" ".join(PATHS), "string | Blob | PyHandle", "PyHandle"),
    **_all("NoReturn Never", "never"),
    **_all("NoneType", "null | undefined", "null"),
}
NUMPY = {
    **_all("ndarray NDArray", "TensorLike", "MSTensor"),
    **_all("ArrayLike", "TensorLike | number | bigint | boolean | readonly unknown[]", "unknown"),
    **_all("DTypeLike", "string", "unknown"),
    **_all("bool bool_", "boolean"),
    **_all("str_", "string"),
    **_all("float16 float32 float64 half single double longdouble floating", "number"),
    **_all("int8 int16 int32 int64 uint8 uint16 uint32 uint64", _WHOLE, "number"),
    **_all("byte ubyte short ushort intc uintc long ulong longlong ulonglong", _WHOLE, "number"),
    **_all("intp uintp int_ uint integer signedinteger unsignedinteger number", _WHOLE, "number"),
}
OURS = {
    **_all("Tensor", "TensorLike", "MSTensor"),
    **_all("QuantParam", "Partial<QuantParam>", "QuantParam"),
    **_all("DataType", "DataType"),
    **_all("Format", "Format"),
}

# What comes back as an array. Any other iterable comes back as a handle.
LISTS = ("list", "List", "Sequence", "MutableSequence")
# A list is one of these, and so is a generator or a set.
ANY_ITERABLES = ("Iterable", "Collection", "Container", "Reversible")
ONLY_HANDLES = ("Iterator", "Generator", "range", "KeysView", "ValuesView", "ItemsView")
ASYNC_ITERABLES = ("AsyncIterable", "AsyncIterator", "AsyncGenerator")
AWAITABLES = ("Awaitable", "Coroutine", "Future", "Task")


def crossing_of(dotted: str) -> Crossing | None:
    package, name = dotted.partition(".")[0], dotted.rpartition(".")[2]
    if package == "numpy" or package in ("np", "npt"):
        return NUMPY.get(name)
    if package == "mstensor" or dotted in ("Tensor", "QuantParam"):
        return OURS.get(name)
    return SIMPLE.get(name)
