"""The types of Python and its libraries that the bridge has a rule for, by their short names."""

from typing import NamedTuple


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
    **_all("NoReturn Never", "never"),
    **_all("NoneType", "null | undefined", "null"),
}
NUMPY = {
    **_all("ndarray NDArray", "TensorLike", "MSTensor"),
    **_all("ArrayLike", "TensorLike | number | bigint | boolean | readonly unknown[]", "unknown"),
    **_all("DTypeLike", "string", "unknown"),
    **_all("bool bool_", "boolean"),
    **_all("str_", "string"),
    **_all("float16 float32 float64 half single double floating", "number"),
    **_all("int8 int16 int32 uint8 uint16 uint32 byte ubyte short ushort", _WHOLE, "number"),
    **_all("intc uintc intp uintp int_ uint long ulong", _WHOLE, "number"),
    **_all("int64 uint64 longlong ulonglong", _WHOLE, "number"),
    **_all("integer signedinteger unsignedinteger number", _WHOLE),
}
OURS = {
    **_all("Tensor", "TensorLike", "MSTensor"),
    **_all("QuantParam", "Partial<QuantParam>", "QuantParam"),
    **_all("DataType", "DataType"),
    **_all("Format", "Format"),
}

WRAPPERS = ("Annotated", "Final", "ClassVar", "Required", "NotRequired", "ReadOnly", "InitVar")
LISTS = ("list", "List", "Sequence", "MutableSequence")
DICTS = (
    *("dict", "Dict", "Mapping", "MutableMapping"),
    *("defaultdict", "DefaultDict", "OrderedDict", "Counter"),
)
# A list is one of these, and so is a generator or a set.
ANY_ITERABLES = ("Iterable", "Collection", "Reversible")
# These come back as handles, and a parameter takes an array as well.
COLLECTIONS = (
    *("set", "Set", "frozenset", "FrozenSet", "AbstractSet", "MutableSet"),
    *("deque", "Deque", "KeysView", "ValuesView", "range"),
)
ITERATORS = ("Iterator", "Generator")
ASYNC_ITERABLES = ("AsyncIterable", "AsyncIterator", "AsyncGenerator")
AWAITABLES = ("Awaitable", "Coroutine", "Future", "Task")


def crossing_of(dotted: str) -> Crossing | None:
    package, name = dotted.partition(".")[0], dotted.rpartition(".")[2]
    if package == "numpy" or package in ("np", "npt"):
        return NUMPY.get(name)
    if package == "mstensor" or dotted in ("Tensor", "QuantParam"):
        return OURS.get(name)
    return SIMPLE.get(name)
