"""What JavaScript's values become in Python."""

import pytest

SHOW = """
from __future__ import annotations
import typing
from collections.abc import Sequence
import numpy as np
from mstensor import Tensor
if typing.TYPE_CHECKING:
    from nowhere import Missing

def text(value):
    if isinstance(value, np.ndarray):
        return f"{value.dtype}{value.tolist()}"
    if isinstance(value, Tensor):
        return f"Tensor {value.name}"
    if isinstance(value, (list, tuple)):
        return f"{type(value).__name__}({', '.join(map(text, value))})"
    return repr(value)
"""


@pytest.mark.parametrize(
    ("value", "annotation", "expected"),
    [
        ("2", "", "2"),
        ("2.5", "", "2.5"),
        ("2 ** 53 - 1", "", "9007199254740991"),
        ("2 ** 53", "", "9007199254740992.0"),
        ("[NaN, -Infinity, -0]", "", "list(nan, -inf, 0)"),
        ("[2, -0]", "list[float]", "list(2.0, -0.0)"),
        ("2", "float", "2.0"),
        ("2", "float | None", "2.0"),
        ("2", "typing.Annotated[float, 'm']", "2.0"),
        ("2", "int | float", "2"),
        ("2", "float | Missing[int].x", "2.0"),
        ("2", "'any prose'", "2"),
        ("-(2n ** 70n)", "", str(-(2**70))),
        (r"'a\"\\\0\u{1F600}\ud800'", "", repr('a"\\\0\U0001f600\ud800')),
        ("[true, null, undefined]", "", "list(True, None, None)"),
        ("[1, [2]]", "tuple", "tuple(1, list(2))"),
        ("[1, 2]", "tuple[int, float]", "tuple(1, 2.0)"),
        ("[[1], [2]]", "Sequence[tuple[float, ...]]", "list(tuple(1.0), tuple(2.0))"),
        ("({ a: 1, b: { tensor: null } })", "", "{'a': 1, 'b': {'tensor': None}}"),
        ("({ a: 1 })", "dict[str, float]", "{'a': 1.0}"),
        ("new Int16Array([9, 1, 2]).subarray(1)", "", "int16[1, 2]"),
        ("new BigUint64Array([2n ** 63n])", "", f"uint64[{2**63}]"),
        ("new Float16Array([0.5])", "", "float16[0.5]"),
        ("new Uint8Array([1, 2]).buffer", "", r"b'\x01\x02'"),
        ("new ArrayBuffer(0)", "", "b''"),
        ("new ImageData(new Uint8ClampedArray([1, 2, 3, 4, 5, 6, 7, 8]), 2)", "",
         "uint8[[[1, 2, 3, 4], [5, 6, 7, 8]]]"),
        ("x", "", "float32[1.0, 2.0]"),
        ("x", "Tensor", "Tensor x"),
        ("[x, x]", "list[Tensor] | None", "list(Tensor x, Tensor x)"),
    ],
)  # fmt: skip
def test_values(any_js, value, annotation, expected):
    source = f"{SHOW}\ndef show(value{annotation and ': '}{annotation}): return text(value)"
    assert (
        any_js(
            f"""using py = await rt.module(source);
        using x = rt.tensor({{ name: "x", shape: [2], data: [1, 2] }});
        const value = {value};
        return [await py.show(value), await py.show.withKeywords({{ value }})];""",
            source=source,
        )
        == [expected] * 2
    )


def test_annotations_of_classes_methods_and_wrapped_functions(any_js):
    source = """
        import dataclasses, functools

        @dataclasses.dataclass
        class Gain:
            level: float

        class Scaler:
            def __init__(self, gain: float, *rest: float, **named: float):
                self.seen = repr([gain, rest, named])
            def scale(self, by: float, late: NeverDefined = None): return repr(by)

        @functools.cache
        def cached(x: float): return repr(x)

        def level(make): return repr(make.__name__)
    """
    assert any_js(
        """using py = await rt.module(source);
        using scaler = await py.Scaler.withKeywords(1, 2, { k: 3 });
        return [await scaler.$get("seen"), await scaler.scale(4), await py.cached(5),
            await py.level(py.Gain)];""",
        source=source,
    ) == ["[1.0, (2.0,), {'k': 3.0}]", "4.0", "5.0", "'Gain'"]


def test_python_works_on_the_tensors_own_memory(js):
    assert js(
        """using t = rt.tensor({ shape: [2, 2], data: [1, 2, 3, 4] });
        using py = await rt.module(`
            def keep(a):
                global kept
                kept = a
                a *= 2
                a.flags.writeable = False
            def total(): return kept.sum()
            def bump(a): a += 1`);
        py.keep(t);
        const doubled = values(t);
        t.setData(new Float32Array([1, 1, 1, 1]));
        py.bump(t);
        return [doubled, py.total(), t.shape];"""
    ) == [[2, 4, 6, 8], 8, [2, 2]]


def test_a_typed_array_is_a_copy(any_js):
    assert any_js(
        """const data = new Float32Array([1, 2]);
        using py = await rt.module("def zero(a): a[:] = 0");
        await py.zero(data);
        return [...data];"""
    ) == [1, 2]


@pytest.mark.parametrize(
    ("value", "error"),
    [
        ("new Map()", "TypeError"),
        ("new Date()", "TypeError"),
        ("Symbol()", "TypeError"),
        ("new Proxy(py, {})", "TypeError"),
        ("((a) => (a.buffer.transfer(), a))(new Int8Array(1))", "TypeError"),
        ("[Promise.resolve()]", "TypeError"),
        ("((a) => (a.push(a, a), a))([])", "RangeError"),
        ("JSON.parse('['.repeat(1e5) + ']'.repeat(1e5))", "RangeError"),
    ],
)
def test_what_has_no_rule_is_refused(any_js, value, error):
    failure = any_js(
        f"""using py = await rt.module("def f(*a): pass");
        return caught(() => py.f(() => {{}}, {value}));"""
    )
    assert failure["name"] == error


def test_a_method_has_its_annotations_bound_and_unbound(any_js):
    assert (
        any_js(
            """using py = await rt.module(
            "class G:\\n def scale(self, a, k: float): return repr((a, k))");
        using g = await py.G();
        using G = await py.$get("G");
        return [await g.scale(1, 2), await G.scale(g, 1, 2), await g.scale(1, 2)];"""
        )
        == ["(1, 2.0)"] * 3
    )


def test_a_record_is_itself_in_python(any_js):
    assert any_js(
        """using py = await rt.module("def f(record): return [type(record).__name__, record.name]");
        using record = await rt.record({ name: "r" });
        return await py.f(record);"""
    ) == ["TensorRecord", "r"]
