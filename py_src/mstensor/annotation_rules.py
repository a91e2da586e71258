"""The rules for annotations that the bridge and `declarations/` share, by each type's short name.

The bridge reads live annotations and `declarations/` reads source, so names are what both have.
tests/e2e/declarations/cases.py holds the two to the same results.
"""

from collections import Counter, OrderedDict, defaultdict, deque

# These say something about their first argument, and nothing about its values.
QUALIFIERS = ("Annotated", "ClassVar", "Final", "InitVar", "NotRequired", "ReadOnly", "Required")

# The class that is made of a JavaScript array.
FROM_ARRAY: dict[str, type] = {
    **dict.fromkeys(("list", "List", "Sequence", "MutableSequence"), list),
    **dict.fromkeys(("Iterable", "Collection", "Container", "Reversible"), list),
    **dict.fromkeys(("tuple", "Tuple"), tuple),
    **dict.fromkeys(("set", "Set", "AbstractSet", "MutableSet"), set),
    **dict.fromkeys(("frozenset", "FrozenSet"), frozenset),
    **dict.fromkeys(("deque", "Deque"), deque),
}
# The class that is made of a plain object.
FROM_OBJECT: dict[str, type] = {
    **dict.fromkeys(("dict", "Dict", "Mapping", "MutableMapping"), dict),
    **dict.fromkeys(("defaultdict", "DefaultDict"), defaultdict),
    "OrderedDict": OrderedDict,
    "Counter": Counter,
}
# A string or a File is a path for these.
PATHS = ("Path", "PosixPath", "PurePath", "PurePosixPath", "PathLike")
