"""Modules and other Python objects, through their handles."""

import pytest

STREAM = """
import functools
import numpy as np

LIMIT = 3
def _private(): pass
def then(resolve): raise AssertionError("a module was awaited through its then")
def adder(n): return lambda x: x + n

class Extractor:
    def __init__(self, rate): self.rate, self.chunks = rate, []
    def push(self, chunk): self.chunks.append(chunk); return len(self.chunks)
    def dispose(self): return "Python's own"
    @staticmethod
    def version(): return 2
    @property
    def trap(self): raise AssertionError("a property was run")
    @functools.cached_property
    def lazy(self): raise AssertionError("a property was run")

def rate_of(extractor): return extractor.rate
"""


def test_methods_attributes_and_state(any_js):
    assert any_js(
        """using py = await rt.module(source);
        using extractor = await py.Extractor(16000);
        await extractor.push(1);
        await extractor.$set("rate", 8000);
        using add = await py.adder(2);
        return [Object.keys(py), Object.keys(extractor), await extractor.push(2),
            await py.rate_of(extractor), await py.$get("LIMIT"), await extractor.dispose(),
            await add(3)];""",
        source=STREAM,
    ) == [
        ["adder", "Extractor", "rate_of"],
        ["dispose", "push", "version"],
        *[2, 8000, 3, "Python's own", 5],
    ]


def test_all_decides_what_is_public(any_js):
    assert any_js(
        """using py = await rt.module(
            "__all__ = ['_a', 'N']\\nN = 1\\ndef _a(): pass\\ndef b(): pass");
        using np = await rt.import("numpy");
        using x = rt.tensor({ shape: [2, 2], data: [1, 2, 3, 4] });
        using sums = await np.sum.withKeywords(x, { axis: 0 });
        return [Object.keys(py), values(sums)];"""
    ) == [["_a"], [4, 6]]


def test_a_disposed_object_throws(any_js):
    assert (
        any_js(
            """const py = await rt.module("def f(*a): pass");
        using other = await rt.module("def f(*a): pass");
        py.$dispose();
        py.$dispose();
        const uses = [() => py.f(), () => py.$get("f"), () => other.f(py)];
        return (await Promise.all(uses.map(caught))).map(({ name }) => name);"""
        )
        == ["DisposedError"] * 3
    )


PLAIN = 'def f():\n    return """é\n  \nb"""\n'


@pytest.mark.parametrize(
    "source",
    [
        PLAIN,
        "\ufeff" + PLAIN,
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        "# -*- coding: latin-1 -*-\n" + PLAIN,
        '\n    def f():\n        return "é\\n  \\nb"\n  ',
        "import asyncio\nawait asyncio.sleep(0)\n" + PLAIN,
    ],
)
def test_source_as_people_save_it(any_js, source):
    script = "using py = await rt.module(source); return await py.f()"
    assert any_js(script, source=source) == "é\n  \nb"


def test_modules_are_apart_and_can_pickle_their_classes(any_js):
    assert any_js(
        """using a = await rt.module(`
            import pickle
            class Point: x = 1
            def f(): return pickle.loads(pickle.dumps(Point())).x`);
        using b = await rt.module("def f(): return 'Point' in globals()");
        return [await a.f(), await b.f()];"""
    ) == [1, False]


def test_faults_in_loading(any_js):
    syntax, missing, not_text = any_js(
        """return [await caught(() => rt.module("x = 1\\ndef f(:")),
            await caught(() => rt.import("no.such")), await caught(() => rt.module(1))];"""
    )
    assert syntax["type"] == "SyntaxError"
    assert "line 2\n    def f(:" in syntax["traceback"]
    assert (missing["type"], not_text["type"]) == ("ModuleNotFoundError", "TypeError")


def test_a_callable_may_have_methods_with_the_names_that_functions_use(any_js):
    names = ["prototype", "name", "length", "call", "bind", "arguments", "caller", "constructor"]
    methods = "".join(f"    def {name}(self): return {name!r}\n" for name in names)
    assert any_js(
        """using py = await rt.module(source);
        using made = await new py.Callable();
        return await Promise.all([made(), ...names.map((name) => made[name]())]);""",
        source=f"class Callable:\n    def __call__(self): return 1\n{methods}",
        names=names,
    ) == [1, *names]
