"""`mstensor check`: its targets, inputs, verdicts and reports."""

import os
import re
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import mstensor
from mstensor.check import causes
from mstensor.cli import main
from tests.paths import DIST, ROOT

PIPELINE = """
    import ctypes as C, time
    import numpy as np

    def total(n):
        started = time.perf_counter()
        spare = np.empty(n)
        values = np.arange(n, dtype=C.c_long)
        added = values.sum(dtype=C.c_long)
        return added

    def mean(n):
        print("working")
        return {"mean": total(n) / n, "sizes": [n, float(n)]}
"""
# Each case of a test gives the two sides' results as Python source.
EITHER = """
    import collections, dataclasses, fractions, logging, os, re, sys
    from collections import OrderedDict as Ordered
    from pathlib import Path
    import numpy as np
    from mstensor import Tensor

    @dataclasses.dataclass
    class Box:
        side: object

    class Plain:
        def __init__(self, x):
            self.x = x

    class Forgetful(Plain):
        def __getstate__(self):
            return None

    class Alike(Plain):
        def __repr__(self):
            return "alike"

    @dataclasses.dataclass
    class Late:
        given: dataclasses.InitVar[int]

        def __post_init__(self, given):
            self.hidden = given

    class Row(list): pass
    class Table(dict): __slots__ = ["tag"]
    class Word(str): pass
    class Grid(np.ndarray): pass

    def grid(value):
        return np.array([value]).view(Grid)

    def tagged(value, tag):
        value.tag = tag
        return value

    def refilled(first):
        buffer = np.array([first])
        yield buffer
        buffer[0] = 0

    def fail(error):
        raise error

    def either(desktop, runtime):
        return eval(runtime if sys.platform == "emscripten" else desktop)
"""


def test_as_a_user_runs_it(project, tmp_path):
    project({"src/pipeline.py": PIPELINE})
    (tmp_path / "node_modules").mkdir()
    (tmp_path / "node_modules" / "mstensor").symlink_to(ROOT)
    env = os.environ | {"PYTHONPATH": str(ROOT / "py_src"), "MSTENSOR_ASSETS": ""}
    command = [sys.executable, "-m", "mstensor", "check", "pipeline.py:mean", "100000"]
    done = subprocess.run(command, cwd=tmp_path / "src", env=env, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, "")
    assert done.stdout.count("working") == 1
    assert re.search(r"printed to stdout +text +same", done.stdout)
    assert re.search(r"result\['mean'\] .* largest error 4.29e\+04  DIFFERS", done.stdout)
    assert (
        "The values first differ at pipeline.py:8\n"
        "    added = values.sum(dtype=C.c_long)\n"
        "  added\n"
        "    desktop: 4999950000 (int64)\n"
        "    runtime: 704982704 (int32)\n"
        "Likely cause: 32 bits in sys.maxsize"
    ) in done.stdout
    assert re.search(r"Time, desktop: [\d.,]+ ms .*\nTime, runtime: [\d.,]+ ms", done.stdout)


def test_a_narrower_integer_is_a_note(project, check):
    project({"pipeline.py": PIPELINE})
    status, text = check("pipeline.py:total", 10)
    assert status == 0
    assert "Note: result: int64 on the desktop, int32 in the runtime, with equal values" in text


@pytest.mark.parametrize("target", ["kit:run", "kit/:run", "kit/__init__.py:run", "kit.steps:step"])
def test_a_package_with_a_data_file(target, project, check):
    project(
        {
            "kit/__init__.py": "from .steps import step\n\ndef run():\n    return step()",
            "kit/count.txt": "70000",
            "kit/steps.py": """
                from pathlib import Path
                import ctypes as C, numpy as np
                COUNT = np.array([int(Path(__file__).with_name("count.txt").read_text())], C.c_long)
                SQUARE = COUNT * COUNT

                def step():
                    return SQUARE
            """,
        }
    )
    status, text = check(target)
    assert status == 1
    assert "first differ at kit/steps.py:4\n" in text


@pytest.mark.parametrize(
    ("desktop", "runtime", "options", "status", "words"),
    [
        ("[1, {'a': (2.0, None)}]", "[1, {'a': (2.0, None)}]", [], 0, "result[1]['a'][0]"),
        ("np.float32([np.nan, np.inf, 0])", "np.float32([np.nan, np.inf, -0.0])", [], 0, "error 0"),
        ("np.float32([1, 0])", "np.float32([1.00001, 1e-7])", [], 0, "error 1e-05"),
        ("np.float32([1e-3, 1, 1e9])", "np.float32([2e-3, 1, 1e9])", [], 1, "1 of 3 values"),
        ("8e-9", "4e-9", ["--atol", "1e-8"], 0, "error 4e-09"),
        ("[1.0, 0.0]", "[1.0, 1e-16]", ["--atol", "0"], 1, "DIFFERS"),
        ("Ordered(a=1, b=2)", "Ordered(b=2, a=1)", [], 1, "another order"),
        ("Late(1)", "Late(2)", [], 1, "result.hidden"),
        ("tagged(Row([1]), 1)", "tagged(Row([1]), 2)", [], 1, "result.tag"),
        ("tagged(Table(), 1)", "tagged(Table(), 2)", [], 1, "result.tag"),
        ("tagged(Word('a'), 1)", "tagged(Word('a'), 2)", [], 1, "result.tag"),
        ("tagged(grid(1), 1)", "tagged(grid(1), 2)", [], 1, "result.tag"),
        ("tagged(grid(1), 1)", "tagged(grid(2), 1)", [], 1, "1 of 1"),
        ("Forgetful(1)", "Forgetful(2)", [], 1, "result.x"),
        ("{Alike(1): 0, Alike(2): 0}", "{Alike(1): 0, Alike(3): 0}", [], 2, "NOT COMPARED"),
        ("refilled(1)", "refilled(2)", [], 1, "yielded[0]"),
        ("[refilled(1)]", "[refilled(2)]", [], 1, "result[0][0]"),
        (
            "(fail(OSError()) if x else 1 for x in (0, 1))",
            "(fail(OSError()) if x else 2 for x in (0, 1))",
            [],
            1,
            "1 of 1",
        ),
        (
            "Path('a/b'), re.compile('a'), range(3)",
            "Path('a/b'), re.compile('a'), range(3)",
            [],
            0,
            "same",
        ),
        ("print(1)", "print(2)", [], 1, "line 1 differs"),
        ("print(0.1, file=sys.stderr)", "print(0.2, file=sys.stderr)", [], 1, "to stderr"),
        ("sys.stdout.buffer.write(b'a')", "1", [], 1, "nothing in the runtime"),
        ("print('sum', 0.1 + 0.2)", "print('sum', 0.3)", [], 0, "printed"),
        ("print(np.float32([1.0000001, 2]))", "print(np.float32([1, 2]))", [], 0, "printed"),
        ("print(np.array([1700004e3]))", "print(np.array([1700008e3]))", [], 1, "printed"),
        ("logging.getLogger('a').error(1)", "logging.getLogger('a').error(2)", [], 0, "same"),
        ("{'a': 1, 'b': 2}", "{'b': 2, 'a': 1}", [], 0, "keys come in another order"),
        ("1.5", "1.501", [], 1, "error 0.001"),
        ("1.5", "1.501", ["--rtol", "1e-3"], 0, "error 0.001"),
        ("1.5", "1.501", ["--atol", "0.01"], 0, "error 0.001"),
        ("1.5", "1.5 + 1e-15", ["--rtol=0"], 1, "DIFFERS"),
        ("float('nan')", "1.0", ["--atol", "9"], 1, "error inf"),
        ("np.inf", "1e308", [], 1, "error inf"),
        ("np.int64(2**62)", "np.int64(2**62 + 1)", ["--rtol", "1"], 1, "error 1 "),
        ("np.int8([-128])", "np.int8([127])", [], 1, "error 255"),
        ("np.array([True])", "np.array([False])", [], 1, "1 of 1"),
        ("np.ones((2, 3))", "np.ones((3, 2))", [], 1, "shapes differ"),
        ("np.ones(2, 'f8')", "np.ones(2, 'f4')", [], 1, "float64 on the desktop, float32 in"),
        ("np.ones(2, 'i4')", "np.ones(2, 'i8')", [], 1, "int32 on the desktop, int64 in"),
        ("np.ones(2, 'u8')", "np.ones(2, 'u4')", [], 0, "Note"),
        ("np.ones(2, np.longdouble) / 3", "np.ones(2, np.longdouble) / 3", [], 0, "error"),
        ("np.array(['a', 'b'])", "np.array(['a', 'bc'])", [], 1, "1 of 2"),
        ("np.ma.array([1, 2], mask=[0, 1])", "np.ma.array([1, 2])", [], 1, "result.mask"),
        ("np.zeros(1, 'f4,i2')", "np.ones(1, 'f4,i2')", [], 1, "result['f1']"),
        ("[1, 2]", "(1, 2)", [], 1, "list of 2 ints on the desktop, tuple"),
        ("['a']", "['a', 'b']", [], 1, "only in the runtime: [1]"),
        ("{'a': 1}", "{'b': 1}", [], 1, "only on the desktop: ['a']"),
        ("{1, 2, np.int64(3)}", "{np.int32(3), 2, 1}", [], 0, "same"),
        ("Box(np.ones(1))", "Box(np.zeros(1))", [], 1, "result.side"),
        ("Plain(1)", "Plain(2)", [], 1, "result.x"),
        ("fractions.Fraction(1, 3)", "fractions.Fraction(2, 3)", [], 1, "DIFFERS"),
        ("collections.deque('ab')", "collections.deque('ac')", [], 1, "result[1]"),
        ("(x for x in 'ab')", "(x for x in 'ac')", [], 1, "yielded[1]"),
        ("Tensor(np.ones(1), name='a')", "Tensor(np.ones(1), name='b')", [], 1, "result.name"),
        ("[Box(x) for x in range(99)]", "[Box(x) for x in range(99)]", [], 0, "result[:].side"),
        ("'\\x1b[2J'", "fail(ValueError('\\x1b'))", [], 1, "only one side raised"),
        ("fail(KeyError('a'))", "fail(KeyError('a'))", [], 2, "raises on both sides"),
        ("typo", "typo", [], 2, "NameError"),
        ("fail(KeyError('a'))", "fail(OSError('a'))", [], 1, "exceptions differ"),
        ("fail(ValueError('got 1'))", "fail(ValueError('got 2'))", [], 1, "exceptions differ"),
        ("fail(ValueError(0.1 + 0.2))", "fail(ValueError(0.3))", [], 2, "both sides"),
        ("{}[1]", "{}[2]", [], 1, "exceptions differ"),
        ("open('absent')", "open('absent')", [], 2, "both sides"),
        ("print(1) or typo", "print(2) or typo", [], 1, "line 1 differs"),
        ("print(1) or typo", "print(1) or typo", [], 2, "both sides"),
        ("print(1, file=sys.__stdout__)", "print(2, file=sys.__stdout__)", [], 1, "printed"),
        ("os.write(1, b'1')", "os.write(1, b'2')", [], 1, "printed"),
        ("sys.exit(0)", "0", [], 1, "raises SystemExit"),
        ("lambda: 1", "lambda: 2", [], 2, "cannot compare result, a function"),
        ("__import__('hypothesis') and 1", "__import__('hypothesis')", [], 2, "--package"),
        ("__import__('absent')", "__import__('absent')", [], 2, "install it with pip"),
    ],
)
def test_whole_results_are_compared(desktop, runtime, options, status, words, project, check):
    project({"sides.py": EITHER})
    literals = ['"' + each.replace("\\", "\\\\") + '"' for each in (desktop, runtime)]
    got, text = check("sides.py:either", *options, *literals)
    assert (got, words in text) == (status, True), text
    assert text.replace("\n", "").isprintable()


@pytest.mark.parametrize(
    ("body", "line", "name"),
    [
        ("wrapped = (big * big) & 0xFF\nlater = big * big\nreturn wrapped, later", 2, "later"),
        ("return twice(big.max() * big[0])", 1, "big.max() * big[0]"),
        ("for _ in range(3):\n    big *= 200\nreturn big", 2, "big"),
        ("if (big * big)[0] > 2**31 - 1:\n    return 1\nreturn 0", 1, "big * big"),
        ("out = []\nfor each in big:\n    out.append(each * each)\nreturn out", 3, "each * each"),
        ("a, b = 1, big * big\nreturn b", 1, "b"),
        ("return [\n    1,\n    [x * x for x in big],\n]", 3, "the returned value[1][0]"),
        ("np.multiply(big, big, out=big)\nreturn big", 1, "np.multiply(big, big, out=big)"),
        ("out = np.empty(1)\nout[:] = big * big\nreturn out", 2, "out[:]"),
        ("yield 1\nyield big * big", 2, "the yielded value"),
        (
            "try:\n    x = np.array(2**40, C.c_long)\nexcept OverflowError:\n    x = 0\nreturn x",
            2,
            "x",
        ),
        ("a = big * big\nprint(f'{a}')", 1, "a"),
        ("log = []\nlog.append(big * big)\nreturn log", 2, "big * big"),
        ("log = []\nsize = big.nbytes\na = big * big\nlog.append(a)\nreturn log", 3, "a"),
        ("size = big.nbytes\nlogging.debug(size)\nlater = big * big\nreturn later", 3, "later"),
        ("top = np.iinfo(C.c_long).max\nx = np.minimum(big, top)\ny = x * x\nreturn y", 3, "y"),
        ("a = big * big\nb = big**2\nb += 1\nreturn a + b", 1, "a"),
        ("a = big * big\nout = []\nout.append(a)\nreturn out", 1, "a"),
        ("a = big * big\nreturn twice(a)", 1, "a"),
        (
            "a = big * big\ndef g(x):\n    return 1 if x > 2**31 - 1 else abs(0)\nreturn g(a)",
            1,
            "a",
        ),
        ("a = big * big\ndef g(x):\n    assert x < 2**31 - 1\ng(a)", 1, "a"),
        ("alias = big\nalias *= big\nreturn big", 2, "alias"),
    ],
)
def test_the_first_line_that_differs(body, line, name, project, check):
    start = "import ctypes as C, logging, numpy as np\ndef twice(x):\n    return 2 * x\ndef f():\n"
    lines = ['"""Text."""', "big = np.array([70000], C.c_long)", *body.split("\n")]
    project({"flow.py": start + "".join(f"    {each}\n" for each in lines)})
    status, text = check("flow.py:f")
    assert status == 1
    assert f"first differ at flow.py:{line + 6}\n" in text
    assert f"\n  {name}\n    desktop: " in text
    assert causes.POINTER_SIZE in text


def test_values_are_shown_as_they_were_when_they_first_differed(project, check):
    source = """
        import ctypes as C, numpy as np
        WIDTH = np.dtype(C.c_long).itemsize
        def f():
            total = np.zeros(1, C.c_long)
            for _ in range(5):
                total += 10**9
            return total
    """
    project({"sums.py": source})
    text = check("sums.py:f")[1]
    assert "first differ at sums.py:6\n" in text
    assert "  total\n    desktop: [3000000000]" in text
    assert "WIDTH differs at sums.py:2, but" in text


def test_a_write_to_an_argument_counts_and_an_async_function_is_awaited(project, check):
    source = """
        import asyncio, ctypes as C
        async def f(a):
            await asyncio.sleep(0)
            a[0] = a.sum(dtype=C.c_long) >> 1
    """
    project({"writes.py": source})
    np.save("a.npy", np.int32([2**30, 2**30]))
    status, text = check("writes.py:f", "a.npy")
    assert status == 1
    assert re.search(r"argument 1 .* DIFFERS", text)
    assert "writes.py:4\n" in text


def test_inputs(project, check, tmp_path):
    project(
        {
            "options.json": '\ufeff{"é": [1]}',
            "show.py": """
                from mstensor import Tensor
                def show(*args, **kwargs):
                    return args, kwargs
                def typed(t: Tensor, gain: float):
                    return t.name, gain
                def named(b, a):
                    return a
                def text(path):
                    return open(path, "rb").read()
            """,
        }
    )
    a, b = np.ones((2, 3), np.float32), np.int64([7])
    for name in ("a.npy", "a.record", "a.raw"):
        mstensor.write(a, name)
    mstensor.write({"a": a, "b": b}, "two.safetensors")
    Image.new("P", (4, 5)).save("picture.png")

    def kinds(*arguments):
        status, text = check(*arguments)
        assert status == 0, text
        return dict(re.findall(r"^  result(\S*) +(.+?)  ", text, re.MULTILINE))

    inputs = ["a.npy", "a.record", "two.safetensors", "two.safetensors:b", "picture.png", "-1e3"]
    layout = ["--shape", "6", "--dtype", "float32"]
    assert kinds("show.py:show", *inputs, *layout, "a.raw", "k=options.json", 'q="a=b"') == {
        "[0][0]": "float32 [2, 3]",
        "[0][1]": "float32 [2, 3]",
        "[0][2]['a']": "float32 [2, 3]",
        "[0][2]['b']": "int64 [1]",
        "[0][3]": "int64 [1]",
        "[0][4]": "uint8 [5, 4, 3]",
        "[0][5]": "float",
        "[0][6]": "float32 [6]",
        "[1]['k']['é']": "list of 1 ints",
        "[1]['q']": "str",
    }
    assert kinds("show.py:typed", "a.npy", "2") == {"[0]": "str", "[1]": "float"}
    assert kinds("show.py:named", "two.safetensors") == {"": "float32 [2, 3]"}
    assert kinds("show.py:text", f'"{tmp_path / "a.raw"}"') == {"": "bytes"}
    project({"scan.nii.gz": "?", "sheet.xlsx": "PK\3\4", "scans/empty": ""})
    (tmp_path / "unnamed").write_bytes((tmp_path / "a.npy").read_bytes())
    assert kinds("show.py:text", "scan.nii.gz") == {"": "bytes"}
    paths = ["sheet.xlsx", "scans", "scans/empty", "unnamed", "scan.nii.gz"]
    assert [*kinds("show.py:show", *paths, "a.raw", *layout).values()][:6] == [
        *["str", "str", "str", "float32 [2, 3]", "str", "float32 [6]"]
    ]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["pipeline.py"], "expected FILE.py:FUNCTION"),
        (["absent.py:f"], "absent.py: no such file"),
        (["pipeline.py:typo"], "has no 'typo'; it has total, mean"),
        (["pipeline.py:total", "absent.npy"], "absent.npy: no such file, and not JSON"),
        (["pipeline.py:total", "cut.npy"], "cut.npy: "),
        (["pipeline.py:total", "1", "--rtol", "-1"], "--rtol: expected"),
        (["broken.py:f"], "SyntaxError"),
        (["json.py:f"], "rename it"),
        (["needs.py:f"], "No module named 'hypothesis'. Install"),
    ],
)
def test_what_cannot_run_says_why(arguments, words, project, check):
    needs = "import hypothesis\ndef f(): pass"
    project({"pipeline.py": PIPELINE, "broken.py": "def", "json.py": "", "needs.py": needs})
    project({"cut.npy": "?"})
    status, text = check(*arguments)
    assert (status, text.count("\n"), words in text) == (2, 1, True), text


def test_it_says_what_to_install(project, monkeypatch, capsys, tmp_path):
    project({"pipeline.py": PIPELINE})
    monkeypatch.delenv("MSTENSOR_ASSETS")
    for options in ([], ["--assets", str(tmp_path)]):
        assert main(["check", "pipeline.py:total", "1", *options]) == 2
        assert "npm install" in capsys.readouterr().err
    monkeypatch.setenv("PATH", str(tmp_path))
    assert main(["check", "pipeline.py:total", "1", "--assets", str(DIST)]) == 2
    assert "install Node 20" in capsys.readouterr().err
