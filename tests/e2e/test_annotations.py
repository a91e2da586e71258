"""Annotations say which kind of number a JavaScript number is, however deep they sit."""

import pytest

PRELUDE = """
import dataclasses, enum, typing
from collections.abc import Awaitable, Callable
from typing import *
import numpy as np
import numpy.typing as npt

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
@dataclasses.dataclass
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
"""

CASES = [
    ("2", "np.float32", "np.float32(2.0)"),
    ("0.5", "np.float16 | None", "np.float16(0.5)"),
    ("[-0, NaN]", "list[np.float64]", "[np.float64(-0.0), np.float64(nan)]"),
    ("2", "np.floating[Any]", "2.0"),
    ("2", "np.float32 | np.float64", "2.0"),
    ("2", "np.int32", "np.int32(2)"),
    ("2n ** 63n", "np.uint64", f"np.uint64({2**63})"),
    ("2", "np.integer", "2"),
    ("2", "int | np.float32", "2"),
    ("true", "np.bool_", "np.True_"),
    ("2n", "float", "2"),
    ("2", "complex", "2.0"),
    ("[2, [3]]", "npt.ArrayLike", "[2, [3]]"),
    ("[[2]]", "npt.NDArray[np.float32]", "[[2]]"),
    ("[1, null]", "list[Level | None]", "[<Level.LOW: 1>, None]"),
    ("'fast'", "Mode", "<Mode.FAST: 'fast'>"),
    ("'other'", "Mode", "'other'"),
    ("'other'", "Mode | str", "'other'"),
    ("({ 7: 2, [-1]: 2, '07': 2 })", "dict[int, float]", "{7: 2.0, -1: 2.0, '07': 2.0}"),
    ("({ 7: 2 })", "dict[int | str, float]", "{'7': 2.0}"),
    ("2", "Gain", "2.0"),
    ("2", "Real", "2.0"),
    ("[1, 2]", "Pair[float]", "(1.0, 2.0)"),
    ("({ gain: 2, count: 2, other: 2 })", "Options", "{'gain': 2.0, 'count': 2, 'other': 2}"),
    ("[{ bias: 2, steps: [1] }]", "list[Options]", "[{'bias': np.float32(2.0), 'steps': [1.0]}]"),
    ("({ inner: { inner: { gain: 2 } } })", "Options | None",
     "{'inner': {'inner': {'gain': 2.0}}}"),
    ("({ low: 2 })", "Range[float]", "{'low': 2.0}"),
    ("({ low: 2, gain: 2 })", "Range[int] | Base", "{'low': 2, 'gain': 2.0}"),
    ("[2, 2]", "Point", "Point(x=2.0, n=2)"),
    ("({ gain: 2, at: { x: 1 }, made: 3 })", "Config",
     "Config(gain=2.0, at=Point(x=1.0, n=0), made=3)"),
    ("({ gain: 2 })", "Config | dict", "{'gain': 2.0}"),
]  # fmt: skip


@pytest.mark.parametrize("header", ["", "from __future__ import annotations"])
def test_values(any_js, header):
    functions = [f"def f{i}(value: {case[1]}): return repr(value)" for i, case in enumerate(CASES)]
    calls = ", ".join(f"await py.f{i}({case[0]})" for i, case in enumerate(CASES))
    found = any_js(
        f"using py = await rt.module(source); return [{calls}]",
        source="\n".join([header, PRELUDE, *functions]),
    )
    assert found == [case[2] for case in CASES]


def test_uint8_does_not_wrap_wherever_the_float_is_declared(any_js):
    source = f"""{PRELUDE}
GAIN: float = 1.0
def scalar(a, k: np.float32): return a * k
def field(a, options: Options): return a * options["gain"]
def unpacked(a, **options: Unpack[Options]): return a * options["gain"]
async def asked(a, ask: Callable[[], Awaitable[float]]): return a * await ask()
def by_global(a): return a * GAIN
class Scaler:
    gain: float
    @property
    def level(self): return self.gain
    @level.setter
    def level(self, value: float): self.gain = value
    def apply(self, a): return a * self.gain
"""
    assert (
        any_js(
            """using py = await rt.module(source);
            using scaler = await py.Scaler();
            const a = new Uint8Array([200]);
            const after = async (object, name, call) => (await object.$set(name, 2), call(a));
            const results = [await py.scalar(a, 2), await py.field(a, { gain: 2 }),
                await py.unpacked.withKeywords(a, { gain: 2 }), await py.asked(a, async () => 2),
                await after(py, "GAIN", py.by_global), await after(scaler, "gain", scaler.apply),
                await after(scaler, "level", scaler.apply)];
            return results.map((result) => { using _ = result; return values(result)[0]; });""",
            source=source,
        )
        == [400] * 7
    )


@pytest.mark.parametrize(
    ("value", "dtype"), [("300", "uint8"), ("2.5", "int32"), ("NaN", "int64"), ("1e40", "float32")]
)
def test_a_number_that_does_not_fit_is_refused(page_js, value, dtype):
    failure = page_js(
        f"""using py = await rt.module("import numpy as np\\ndef f(k: np.{dtype}): pass");
        return caught(() => py.f({value}));"""
    )
    assert f"that np.{dtype} can hold" in failure["message"]


def test_annotations_do_not_keep_a_module_alive(page_js):
    assert page_js(
        """using watcher = await rt.module(`
            import gc, weakref
            def watch(value): global seen; seen = weakref.ref(value)
            def is_gone(): gc.collect(); return seen() is None`);
        {
            using py = await rt.module(`
                import dataclasses
                @dataclasses.dataclass
                class Config:
                    gain: float
                    def twice(self): return 2 * self.gain
                def f(config: Config): return config.twice()`);
            py.f({ gain: 1 });
            watcher.watch(py.f);
        }
        return watcher.is_gone();"""
    )


def test_odd_annotations_and_owners_stop_no_call(page_js):
    source = f"""{PRELUDE}
import enum, types
from unittest.mock import Mock
@dataclasses.dataclass
class Odd[**P, T, *Ts]:
    call: Callable[P, T]
    many: tuple[*Ts]
    grows: "Odd[P, list[T]] | None"
class Broken:
    extra: 1 / 0
class Shaped(Protocol[Real]):
    def __iter__(self): ...
type Json = dict[str, Json] | list[Json] | float | None
def f(a: Odd[[int], float, int, str], b: Shaped[float], c: Json, d: Literal[1, "x y"],
      e: type[Config], g: Callable, h: enum.IntEnum, *i: *tuple[int, float], **j: Unpack["Gone"]):
    return repr(c)
def owners(): return [f, Odd, Broken(), np, Mock(), types.SimpleNamespace()]
"""
    assert page_js(
        """using py = await rt.module(source);
        using builtins = await rt.import("builtins");
        using owners = py.owners();
        using _ = builtins.type(1);
        return [py.f(null, null, [1], 1, 1, 1, 1),
            owners.map((owner) => (owner.$set("extra", 2), owner.$get("extra")))];""",
        source=source,
    ) == ["[1.0]", [2] * 6]


@pytest.mark.parametrize("given", ["x", "[x]", "{ w: x }"])
def test_write_asks_for_tensors_and_so_keeps_their_metadata(page_js, given):
    assert page_js(
        f"""using x = rt.tensor({{ name: "w", shape: [1, 1], dtype: "int8", format: "NC",
            quantParams: [{{ scale: 0.5 }}] }});
        using back = await rt.read(await rt.write({given}, "safetensors"));
        return [back[0].name, back[0].format === Format.NC, back[0].quantParams[0].scale];"""
    ) == ["w", True, 0.5]
