"""What Python's values become in JavaScript."""

import pytest

PRELUDE = """
import collections, dataclasses, enum, weakref
import numpy as np
from mstensor import DataType, QuantParam, Tensor

@dataclasses.dataclass
class Box:
    label: str
    scores: object
"""


def returning(expression):
    return f"{PRELUDE}\ndef f(): return {expression}"


@pytest.mark.parametrize(
    ("python", "javascript"),
    [
        ("None", "null"),
        ("True, np.bool_(False)", "[true, false]"),
        ("np.int32(-1), np.uint32(2**32 - 1), np.float16(0.5)", "[-1, 2 ** 32 - 1, 0.5]"),
        ("np.float32(0.1)", "Math.fround(0.1)"),
        ("np.int64(-1), np.uint64(2**64 - 1)", "[-1, 2n ** 64n - 1n]"),
        ("np.int64(2**53 - 1), np.int64(-(2**53))", "[2 ** 53 - 1, -(2n ** 53n)]"),
        ("np.arange(3).argmax(), np.ones(3, np.int64).sum()", "[2, 3]"),
        ("2**53 - 1, -(2**53) - 1, 10**5000", "[2 ** 53 - 1, -(2n ** 53n) - 1n, 10n ** 5000n]"),
        ("np.nan, -np.inf, -0.0, 1e300", "[NaN, -Infinity, -0, 1e300]"),
        (r"'\"\0\U0001F600', np.str_('a')", r"['\"\0\u{1F600}', 'a']"),
        ("DataType.NUMBER_TYPE_INT8", "32"),
        ("{'a': [1, (2,)], 3: {'dtype': None}}", "({ 3: { dtype: null }, a: [1, [2]] })"),
        ("{'__proto__': {'x': 1}}", """JSON.parse('{"__proto__": {"x": 1}}')"""),
        ("Box('cat', [0.5])", "({ label: 'cat', scores: [0.5] })"),
        ("collections.namedtuple('P', 'x y')(1, 2)", "[1, 2]"),
        ("b'ab', bytearray(b'c'), b''", "['6162', '63', ''].map(unhex)"),
    ],
)
def test_values(any_js, python, javascript):
    actual, expected = any_js(
        f"""using py = await rt.module(source);
        const show = (value) => JSON.stringify(value, (_, item) =>
            item instanceof ArrayBuffer ? `bytes ${{hex(item)}}`
            : typeof item === "object" ? item
            : `${{typeof item}} ${{Object.is(item, -0) ? "-0" : item}}`);
        return [show(await py.f()), show({javascript})];""",
        source=returning(python),
    )
    assert actual == expected


@pytest.mark.parametrize(
    ("python", "kind", "words"),
    [
        ("np.ones(2, complex)", "TypeError", ".real and .imag"),
        ("np.complex64(1)", "TypeError", ".real and .imag"),
        ("[np.ones(2), np.array([None])]", "TypeError", "tolist()"),
        ("np.array(['a'])", "TypeError", "tolist()"),
        ("np.ma.masked_less(np.arange(3), 1)", "TypeError", "mask"),
        ("np.zeros((1,) * 33)", "ValueError", "32 axes"),
        ("{1: 0, '1': 1}", "TypeError", "one key"),
        ("{(1, 2): 0}", "TypeError", "str or int"),
        ("(lambda a: (a.extend([a, a]), a)[1])([])", "ValueError", "holds itself"),
    ],
)
def test_what_javascript_cannot_hold_is_refused(any_js, python, kind, words):
    failure = any_js(
        "using py = await rt.module(source); return caught(() => py.f())", source=returning(python)
    )
    assert failure["type"] == kind
    assert words in failure["message"]


@pytest.mark.parametrize(
    "expression",
    [
        "state",
        "state[:]",
        "state.reshape(2, 1)",
        "np.frombuffer(memoryview(state), 'f4')",
        "held",
        "[held]",
        "{'a': state}",
        "table",
        "Box('', state)",
        "remember(np.ones(2, 'f4'))",
        "remember(np.ones(2, 'f4'))[:]",
        "remember([np.ones(2, 'f4')])",
        "argument",
    ],
)
@pytest.mark.parametrize("keyword", ["def", "async def"])
def test_a_later_call_never_changes_an_earlier_result(js, keyword, expression):
    source = f"""{PRELUDE}
state = np.ones(2, "f4")
held = [np.ones(2, "f4")]
table = {{"a": np.ones(2, "f4")}}
remembered = []
def remember(value):
    remembered.append(value)
    return value
{keyword} f(argument): return {expression}
def change(argument):
    for each in [argument, state, held, table["a"], *remembered]:
        (each[0] if isinstance(each, list) else each)[:] = 7
"""
    assert js(
        """using py = await rt.module(source);
        using argument = rt.tensor({ shape: [2], data: [1, 1] });
        using result = await py.f(argument);
        py.change(argument);
        const find = (value) => value.getData ? value : find(Object.values(value).at(-1));
        return values(find(result));""",
        source=source,
    ) == [1, 1]


@pytest.mark.parametrize("expression", ["a", "a.reshape(2, 2)", "(1, {'k': [a]})"])
@pytest.mark.parametrize("arguments", ["", "1"])
def test_an_array_that_nothing_else_reaches_is_adopted(js, expression, arguments):
    source = f"""{PRELUDE}
from mstensor.bridge.host import address_of
def f(*_):
    global address
    a = np.arange(4.0)
    address = address_of(a)
    return {expression}
def is_same_memory(a): return address_of(a) == address
"""
    assert js(
        f"""using py = await rt.module(source);
        using result = py.f({arguments});
        const tensor = result.getData ? result : result[1].k[0];
        return [py.is_same_memory(tensor), values(tensor), tensor.name, tensor.format];""",
        source=source,
    ) == [True, [0, 1, 2, 3], "", -1]


def test_a_weakly_held_array_is_copied(js):
    source = f"""{PRELUDE}
def f():
    global weak
    a = np.ones(2)
    weak = weakref.ref(a)
    return a
def is_gone(): return weak() is None
"""
    assert js(
        "using py = await rt.module(source); using _ = py.f(); return py.is_gone()", source=source
    )


def test_a_tensor_is_shared_on_purpose(js):
    source = f"""{PRELUDE}
shared = Tensor(np.zeros((1, 2), "i1"), name="s", format="NC", quant_params=[QuantParam(0.5)])
def f(): return shared
def bump(): shared.numpy()[:] += 1
"""
    assert js(
        """using py = await rt.module(source);
        using t = py.f();
        t.setData(new Int8Array([1, 2]));
        py.bump();
        return [values(t), t.name, t.format, t.quantParams[0].scale];""",
        source=source,
    ) == [[2, 3], "s", 11, 0.5]


def test_a_container_frees_only_what_it_holds(js):
    assert js(
        """using py = await rt.module(source);
        const before = rt.stats().tensors;
        const result = py.f();
        result.inner[Symbol.dispose]();
        const left = rt.stats().tensors - before;
        result[Symbol.dispose]();
        return [left, rt.stats().tensors - before, Reflect.ownKeys({ ...result })];""",
        source=returning("{'a': np.ones(1), 'inner': [np.ones(1), object(), np.ones(1)]}"),
    ) == [1, 0, ["a", "inner"]]


@pytest.mark.parametrize("keyword", ["def", "async def"])
@pytest.mark.parametrize("exception", ["ValueError", "SystemExit", "KeyboardInterrupt"])
def test_exceptions(any_js, keyword, exception):
    source = f"""import weakref
{keyword} fail(a):
    global weak
    weak = weakref.ref(a)
    raise {exception}("no <b>")
def is_gone(): return weak() is None
"""
    failure, is_gone = any_js(
        """using py = await rt.module(source);
        return [await caught(() => py.fail(new Float32Array(1))), await py.is_gone()];""",
        source=source,
    )
    assert (failure["name"], failure["type"]) == ("PythonError", exception)
    assert (failure["message"], is_gone) == ("no <b>", True)
    assert f'line 5, in fail\n    raise {exception}("no <b>")' in failure["traceback"]
    assert "bridge" not in failure["traceback"]
