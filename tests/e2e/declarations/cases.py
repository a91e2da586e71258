"""What each annotation means. The bridge and the generated types must both agree with this.

A case is a value in JavaScript, a parameter's annotation or default, and what Python gets.
"""

PRELUDE = """
import collections, dataclasses, enum, numbers, os, pathlib, typing
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import *
import numpy as np
import numpy.typing as npt
from mstensor import DataType, QuantParam

class Base(TypedDict):
    gain: float
class Options(Base, total=False):
    count: int
    bias: NotRequired[np.float32]
    steps: ReadOnly[list[float]]
    inner: "Options"
class Range[T](TypedDict):
    low: T
class Point(NamedTuple):
    x: float
    n: int = 0
@dataclass
class Config:
    gain: float
    at: Point | None = None
    made: int = dataclasses.field(default=0, init=False)
class Level(enum.IntEnum):
    LOW = 1
class Mode(str, enum.Enum):
    FAST = "fast"
Gain = NewType("Gain", float)
Real = TypeVar("Real", bound=float)
type Pair[T] = tuple[T, T]
type Nested = list[Nested] | float

@dataclass
class Circle:
    r: float
@dataclass
class Square:
    side: float
    turn: float = 0
@dataclass
class Ball:
    r: float
@dataclass
class Disc:
    r: float
    hole: float = 0.0
@dataclass
class Word:
    r: str
@dataclass
class Group:
    parts: "list[Circle | Square | Group]"
    rest: Self | None = None
@dataclass
class Blur:
    kind: Literal["blur"]
    size: float
@dataclass
class Crop:
    kind: Literal["crop"]
    size: int
class Louder(TypedDict):
    kind: Literal["louder"]
    by: float
class Shift(TypedDict):
    kind: Literal["shift"]
    by: int
class Span(NamedTuple):
    start: float
    stop: float
    step: float
Loose = collections.namedtuple("Loose", "x n", defaults=[0.0, 0])
class Ratio(float, enum.Enum):
    ONE = 1.0
class Metres(float):
    def __repr__(self): return f"{float(self)} m"
class Gains(list[float]):
    def __repr__(self): return f"Gains({list(self)})"
"""

# The types accept these.
TYPED = [
    ("2", "np.float32", "np.float32(2.0)"),
    ("0.5", "np.float16 | None", "np.float16(0.5)"),
    ("[-0, NaN]", "list[np.float64]", "[np.float64(-0.0), np.float64(nan)]"),
    ("2", "np.floating[Any]", "2.0"),
    ("2", "np.float32 | np.float64", "2.0"),
    ("2", "np.int32", "np.int32(2)"),
    ("2n ** 63n", "np.uint64", "np.uint64(9223372036854775808)"),
    ("2", "np.integer", "2"),
    ("2", "int | np.float32", "2"),
    ("true", "np.bool_", "np.True_"),
    ("2", "complex", "2.0"),
    ("[2, [3]]", "npt.ArrayLike", "[2, [3]]"),
    ("[1, null]", "list[Level | None]", "[<Level.LOW: 1>, None]"),
    ("'fast'", "Mode", "<Mode.FAST: 'fast'>"),
    ("'other'", "Mode | str", "'other'"),
    ("({ 7: 2, [-1]: 2, '07': 2 })", "dict[int, float]", "{7: 2.0, -1: 2.0, '07': 2.0}"),
    ("({ 7: 2 })", "dict[int | str, float]", "{'7': 2.0}"),
    ("2", "Gain", "2.0"),
    ("2", "Real", "2.0"),
    ("[1, 2]", "Pair[float]", "(1.0, 2.0)"),
    ("({ low: 2 })", "Range[float]", "{'low': 2.0}"),
    ("({ low: 2, gain: 2 })", "Range[int] | Base", "{'low': 2, 'gain': 2.0}"),
    ("[2, 2]", "Point", "Point(x=2.0, n=2)"),
    ("({ gain: 2 })", "Config | dict", "{'gain': 2.0}"),
    ("({ r: 2 })", "Circle | Square", "Circle(r=2.0)"),
    ("({ side: 2 })", "Circle | Square | None", "Square(side=2.0, turn=0)"),
    ("({ r: 2 })", "Disc | Circle", "Circle(r=2.0)"),
    ("({ r: 2, hole: 1 })", "Circle | Disc", "Disc(r=2.0, hole=1.0)"),
    ("[{ r: 'a' }, { r: 2 }]", "list[Circle | Word]", "[Word(r='a'), Circle(r=2.0)]"),
    ("({ kind: 'crop', size: 2 })", "Blur | Crop", "Crop(kind='crop', size=2)"),
    ("({ kind: 'blur', size: 2 })", "Crop | Blur", "Blur(kind='blur', size=2.0)"),
    ("({ kind: 'louder', by: 2 })", "Shift | Louder", "{'kind': 'louder', 'by': 2.0}"),
    ("({ r: 2 })", "Circle | list[Circle]", "Circle(r=2.0)"),
    ("[{ r: 2 }]", "Circle | list[Circle]", "[Circle(r=2.0)]"),
    ("({ r: { r: 2 } })", "Circle | dict[str, Circle]", "{'r': Circle(r=2.0)}"),
    ("({ r: 2 })", "Circle | dict[str, Circle]", "Circle(r=2.0)"),
    ("({ r: 2 })", "Base | Circle", "Circle(r=2.0)"),
    ("({ r: 2 })", "QuantParam | Circle", "Circle(r=2.0)"),
    ("({ parts: [{ parts: [{ r: 1 }] }], rest: { parts: [] } })", "Group",
     "Group(parts=[Group(parts=[Circle(r=1.0)], rest=None)], rest=Group(parts=[], rest=None))"),
    ("[1, 2, 3]", "Point | Span", "Span(start=1.0, stop=2.0, step=3.0)"),
    ("[1, 2]", "Circle | Point", "Point(x=1.0, n=2)"),
    ("[1, 2]", "tuple[float, float] | tuple[int, int, int]", "(1.0, 2.0)"),
    ("[1, 2.5]", "list[int] | list[float]", "[1.0, 2.5]"),
    ("[1, 2]", "list[float] | list[int]", "[1, 2]"),
    ("[[[[[[[[[2]]]]]]]]]", "Nested", "[[[[[[[[[2.0]]]]]]]]]"),
    ("['a', 'a']", "set[str]", "{'a'}"),
    ("[[1, 2]]", "AbstractSet[tuple[int, float]] | None", "{(1, 2.0)}"),
    ("['a']", "str | MutableSet[str]", "{'a'}"),
    ("[2]", "frozenset[float]", "frozenset({2.0})"),
    ("[2]", "collections.deque[float]", "deque([2.0])"),
    ("[2]", "Iterable[float]", "[2.0]"),
    ("[2]", "Gains", "Gains([2.0])"),
    ("({ a: 2 })", "collections.OrderedDict[str, float]", "OrderedDict({'a': 2.0})"),
    ("({ a: [2] })", "DefaultDict[str, list[float]]", "defaultdict(<class 'list'>, {'a': [2.0]})"),
    ("({ 7: 2 })", "collections.Counter[int]", "Counter({7: 2})"),
    ("({ 0.5: 1, 2: 1 })", "dict[float, int]", "{2.0: 1, 0.5: 1}"),
    ("({ fast: 1 })", "Mapping[Mode, int]", "{<Mode.FAST: 'fast'>: 1}"),
    ("({ 1: 1 })", "dict[Level, int]", "{<Level.LOW: 1>: 1}"),
    ("({ 1: 1 })", "dict[Literal[1, 2], int]", "{1: 1}"),
    ("[1, 'fast']", "list[Level | Mode]", "[<Level.LOW: 1>, <Mode.FAST: 'fast'>]"),
    ("'fast'", "Literal[Mode.FAST]", "<Mode.FAST: 'fast'>"),
    ("1", "Ratio", "<Ratio.ONE: 1.0>"),
    ("43", "DataType", "<DataType.NUMBER_TYPE_FLOAT32: 43>"),
    ("2", "Metres", "2.0 m"),
    ("2", "np.int64", "np.int64(2)"),
    ("'a'", "np.str_", "np.str_('a')"),
    ("new ArrayBuffer(1)", "bytearray", "bytearray(b'\\x00')"),
    ("'a/b.wav'", "Path", "PosixPath('a/b.wav')"),
    ("['a', null]", "list[os.PathLike[str] | None]", "[PosixPath('a'), None]"),
    ("'a'", "pathlib.PurePosixPath", "PurePosixPath('a')"),
    ("'a'", "str | Path", "'a'"),
    ("2", "= 1.0", "2.0"),
    ("-0", "= np.float32(1)", "-0.0"),
    ("2n", "= 1.0", "2"),
    ("2", "= 1", "2"),
    ("2", "= None", "2"),
    ("2", "Any = 1.0", "2.0"),
    ("2", "numbers.Real = 1.0", "2.0"),
    ("2", "npt.ArrayLike = 1.0", "2.0"),
    ("2", "int | float = 1.0", "2"),
    ("[1, 2, 3]", "= (0.5, 0.5)", "(1.0, 2.0, 3.0)"),
    ("2", "= (0.5, 0.5)", "2.0"),
    ("[1, 2]", "= (0.5, 1)", "(1.0, 2)"),
    ("[1, 2]", "= (1, 1)", "[1, 2]"),
    ("[[1]]", "= np.eye(2)", "[[1.0]]"),
    ("({ gain: 2, n: 2 })", "= {'gain': 1.0, 'n': 1}", "{'gain': 2.0, 'n': 2}"),
    ("({ r: 2 })", "= Circle(1.0)", "Circle(r=2.0)"),
    ("'a'", "= Path('out')", "PosixPath('a')"),
    ("[2, 2]", "Loose", "Loose(x=2.0, n=2)"),
]  # fmt: skip

# The types refuse these, and the bridge does what it can for plain JavaScript.
UNTYPED = [
    ("2n", "float", "2"),
    ("[[2]]", "npt.NDArray[np.float32]", "[[2]]"),
    ("'other'", "Mode", "'other'"),
    ("({ gain: 2, count: 2, other: 2 })", "Options", "{'gain': 2.0, 'count': 2, 'other': 2}"),
    ("[{ bias: 2, steps: [1] }]", "list[Options]", "[{'bias': np.float32(2.0), 'steps': [1.0]}]"),
    ("({ inner: { inner: { gain: 2 } } })", "Options | None",
     "{'inner': {'inner': {'gain': 2.0}}}"),
    ("({ gain: 2, at: { x: 1 }, made: 3 })", "Config",
     "Config(gain=2.0, at=Point(x=1.0, n=0), made=3)"),
    ("[1]", "range", "[1]"),
    ("[1]", "Iterator[float]", "[1.0]"),
    ("2", "Path", "2"),
]  # fmt: skip

# Both refuse these. The last column has the words of the error.
REFUSED = [
    ("({ r: 1, edge: 2 })", "Circle | Square", "Circle(r) or Square(side, turn)"),
    ("({ kind: 'warp', size: 2 })", "Blur | Crop", "Blur(kind, size) or Crop(kind, size)"),
    ("[1, 2, 3, 4]", "Point | Span", "got 4 items"),
]

# What Python returns, its annotation, and its type and value in JavaScript.
RETURNED = [
    ("np.int64(2)", "np.int64", "number", "2"),
    ("np.uint64(2)", "np.uint64", "number", "2"),
    ("np.arange(3).argmax()", "np.intp", "number", "2"),
    ("np.float32(2)", "np.float32", "number", "2"),
    ("Ratio.ONE", "Ratio", "1", "1"),
    ("Mode.FAST", "Mode", '"fast"', '"fast"'),
    ("Metres(2)", "Metres", "number", "2"),
]


def module_of(cases, header=""):
    """Its function `f3` takes the value of case 3, and returns its `repr`."""
    parameters = (f"value{'' if spec.startswith('=') else ':'} {spec}" for _, spec, _ in cases)
    lines = (f"def f{i}({each}) -> str: return repr(value)" for i, each in enumerate(parameters))
    return "\n".join([header, PRELUDE, *lines, ""])
