"""Annotations say which kind of number a JavaScript number is, however deep they sit."""

import pytest

from tests.e2e.declarations.cases import PRELUDE, TYPED, UNTYPED, module_of


@pytest.mark.parametrize("header", ["", "from __future__ import annotations"])
def test_values(any_js, header):
    cases = TYPED + UNTYPED
    calls = ", ".join(f"await py.f{i}({value})" for i, (value, _, _) in enumerate(cases))
    found = any_js(
        f"using py = await rt.module(source); return [{calls}]", source=module_of(cases, header)
    )
    assert found == [expected for _, _, expected in cases]


def test_classes_that_cannot_be_told_apart_are_refused(page_js):
    failure = page_js(
        "using py = await rt.module(source); return caught(() => py.f0({ r: 2 }))",
        source=module_of([("", "Circle | Ball", "")]),
    )
    assert failure["type"] == "TypeError"
    assert "a Circle or a Ball; give each class a field that names it" in failure["message"]


def test_uint8_does_not_wrap_wherever_the_float_is_declared(any_js):
    source = f"""{PRELUDE}
GAIN: float = 1.0
def scalar(a, k: np.float32): return a * k
def field(a, options: Options): return a * options["gain"]
def unpacked(a, **options: Unpack[Options]): return a * options["gain"]
async def asked(a, ask: Callable[[], Awaitable[float]]): return a * await ask()
def by_global(a): return a * GAIN
LEVEL = 1.0
def by_plain_global(a): return a * LEVEL
def brighten(a, gain=1.0): return a * gain
class Plain:
    def __init__(self, gain=1.0, later: float | None = None): self.gain, self.later = gain, later
    def apply(self, a): return a * (self.later or self.gain)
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
            using plain = await py.Plain(2);
            const a = new Uint8Array([200]);
            const after = async (object, name, call) => (await object.$set(name, 2), call(a));
            const results = [await py.scalar(a, 2), await py.field(a, { gain: 2 }),
                await py.unpacked.withKeywords(a, { gain: 2 }), await py.asked(a, async () => 2),
                await after(py, "GAIN", py.by_global), await after(scaler, "gain", scaler.apply),
                await after(scaler, "level", scaler.apply), await py.brighten(a, 2),
                await py.brighten.withKeywords(a, { gain: 2 }), await plain.apply(a),
                await after(py, "LEVEL", py.by_plain_global),
                await after(plain, "gain", plain.apply), await after(plain, "later", plain.apply)];
            return results.map((result) => { using _ = result; return values(result)[0]; });""",
            source=source,
        )
        == [400] * 13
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
                class Gains(list[float]):
                    def first(self): return self[0]
                def f(config: Config | Gains, other=Config(1.0)): return config.twice()`);
            py.f({ gain: 1 });
            watcher.watch(py.f);
        }
        return watcher.is_gone();"""
    )


def test_a_class_finds_its_quoted_names_in_its_own_module(page_js):
    assert page_js(
        """using trees = await rt.module(`
            from dataclasses import dataclass
            @dataclass
            class Tree:
                leaves: list["Leaf"]
            @dataclass
            class Leaf:
                size: float`);
        using py = await rt.module(`
            from ${trees.$get("__name__")} import Tree
            def f(tree: Tree, path: "Path"): return repr((tree, path))`);
        return py.f({ leaves: [{ size: 2 }] }, "a");"""
    ) == ("(Tree(leaves=[Leaf(size=2.0)]), PosixPath('a'))")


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
