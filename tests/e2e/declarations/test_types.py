"""What `mstensor types` writes, held against the real compiler and against real calls."""

import json
import re
import shutil
from pathlib import Path

import pytest

from mstensor.cli import main
from tests.e2e.declarations.cases import REFUSED, RETURNED, TYPED, UNTYPED, module_of
from tests.e2e.install.commands import NODE_BIN, run
from tests.paths import ROOT

HERE = Path(__file__).parent
TSC = [NODE_BIN / "tsc", "--strict", "--module", "nodenext", "--target", "es2022"]
TSC += ["--lib", "es2023,esnext.disposable,dom", "--types", "node"]


@pytest.fixture
def app(tmp_path):
    modules = tmp_path / "node_modules"
    modules.mkdir()
    (modules / "mstensor").symlink_to(ROOT)
    (modules / "@types").symlink_to(ROOT / "node_modules" / "@types")
    (tmp_path / "package.json").write_text('{ "type": "module" }')
    return tmp_path


def test_the_types_are_those_of_the_real_values(app):
    shutil.copytree(HERE / "kit", app / "kit")
    shutil.copy(HERE / "calls.ts", app)
    assert main(["types", str(app / "kit"), str(app / "kit.d.ts")]) == 0
    run(*TSC, "calls.ts", cwd=app)
    real = set(run("node", "calls.js", cwd=app).split())
    text = (app / "kit.d.ts").read_text()
    declared = set(re.findall(r"^  readonly (\w+):", text.split("export default")[1], re.MULTILINE))
    # What is left out are libraries' names, and those that only annotations use.
    assert real ^ declared == {
        *("AsyncIterator", "Awaitable", "Callable", "Iterable", "Iterator", "dataclass"),
        *("Id", "Mode", "Options"),
    }
    assert "   * Subtracts the mean.\n   *\n   * Then multiplies by `gain`.\n" in text
    assert "  /** In pixels. */\n  width: number;" in text


def test_the_types_and_the_bridge_agree_with_the_table_of_cases(app):
    cases = TYPED + UNTYPED + REFUSED
    python = [module_of(cases), "def takes(path: Path, image: np.ndarray): ..."]
    script = [
        'import { equal, throws } from "node:assert/strict";',
        'import { readFileSync } from "node:fs";',
        'import { load } from "mstensor";',
        'import type Cases from "./cases.js";',
        "const rt = await load();",
        'const py = await rt.module<Cases>(readFileSync("cases.py", "utf8"));',
        "(file: File, image: ImageData | VideoFrame | ImageBitmap) => py.takes(file, image);",
    ]
    for number, (value, _, expected) in enumerate(cases):
        call, text = f"py.f{number}({value})", json.dumps(expected)
        script += ["// @ts-expect-error"] * (number >= len(TYPED))
        if number < len(cases) - len(REFUSED):
            script.append(f"equal({call}, {text});")
        else:
            script.append(f"throws(() => {call}, (error) => `${{error}}`.includes({text}));")
    for number, (value, annotation, kind, expected) in enumerate(RETURNED):
        python.append(f"def g{number}() -> {annotation}: return {value}")
        script.append(f"equal(py.g{number}() satisfies {kind}, {expected});")
    (app / "cases.py").write_text("\n".join(python))
    (app / "run.ts").write_text("\n".join([*script, "rt.dispose();"]))
    assert main(["types", str(app / "cases.py"), str(app / "cases.d.ts")]) == 0
    run(*TSC, "run.ts", cwd=app)
    run("node", "run.js", cwd=app)


KEYWORDS = """
    abstract any arguments asserts bigint boolean case catch const constructor debugger declare
    default delete do enum eval export extends false function get implements infer instanceof
    interface keyof let module namespace never new null number object of package private protected
    public readonly require set static string super switch symbol this throw true type typeof
    undefined unique unknown var void
""".split()  # noqa: SIM905
ODD = {
    "keywords": "".join(
        f"def {word}({word}: int): ...\ndef f_{word}(a, {word}=1): ...\n"
        f"def g_{word}(*{word}): ...\nclass T_{word}(NamedTuple):\n    {word}: int\n"
        for word in KEYWORDS
    ),
    "names": "def delete(function: int, class_: int, *var, **new): ...\ndef größe(é: str): ...",
    "class_names": "class string: ...\nclass Record: ...\nclass MSTensor: ...\nclass _A: ...",
    "prose": "def f(a: 'a list of things', b: 3, c: print(1), d: 'list[') -> '': ...",
    "unbound": "def f(a: Missing, b: np.ndarray, c: lib.T[int]) -> Callable[..., Tensor]: ...",
    "bare": "from typing import *\ndef f(a: list, b: dict, c: tuple, d: Set) -> Tuple[()]: ...",
    "circles": "A = B\nB = A\nC = 'C | int'\nclass D(D): ...\ndef f(a: A, c: C, d: D) -> C: ...",
    "growing": "class G[T]:\n    def more(self) -> G[list[T]]: ...\ndef f() -> G[int]: ...",
    "aliases": "type Tree[T] = T | list[Tree[T]]\ndef f[N: float](t: Tree[N]) -> Tree[str]: ...",
    "records": (
        "from typing import *\nimport collections\nP = collections.namedtuple('P', 'x y')\n"
        "D = TypedDict('D', {'a-b': int}, total=False)\ndef f(p: P, d: D) -> tuple[P, D]: ..."
    ),
    "literals": "from typing import *\ndef f(a: Literal['\"', '*/', None, b'x', 2**70]): ...",
    "unions": "def f(a: list[Callable[[], int] | tuple[int, ...]]) -> list[list[int] | None]: ...",
    "defaults": "def f(a: int = None, *b: int | str, c: dict[Literal['x'], int] = {}): ...",
    "waits": "import asyncio\nawait asyncio.sleep(0)\nraise SystemExit('it ran')",
    "3-d model": "__all__ = ['sqrt']\nfrom math import sqrt",
    "empty": "",
}


def test_odd_modules_give_files_that_compile(app):
    for name, source in ODD.items():
        (app / f"{name}.py").write_text(source, encoding="utf-8")
        assert main(["types", str(app / f"{name}.py"), str(app / f"{name}.d.ts")]) == 0
    run(*TSC, "--noEmit", *(f"{name}.d.ts" for name in ODD), cwd=app)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: f"# coding: cp1252\n{text}".encode("cp1252"),
    ],
)
def test_a_file_as_windows_saves_it(saved, tmp_path, capsys):
    text, file, printed = 'def f():\n    """Café.\n\n    More."""\n', tmp_path / "m.py", []
    for content in (text.encode(), saved(text)):
        file.write_bytes(content)
        assert main(["types", str(file)]) == 0
        printed.append(capsys.readouterr().out)
    assert printed[0] == printed[1]
    assert "Café" in printed[0]


@pytest.mark.parametrize(
    ("source", "output", "words"),
    [
        ("broken.py", "old.d.ts", "not valid Python: invalid syntax (broken.py, line 2)"),
        ("absent.py", "old.d.ts", "absent.py: No such file"),
        ("old.d.ts", "broken.py", "expected an output such as pipeline.d.ts"),
    ],
)
def test_a_refusal_loses_nothing(source, output, words, tmp_path, capsys):
    files = {tmp_path / "broken.py": "x = 1\ndef", tmp_path / "old.d.ts": "old"}
    for path, text in files.items():
        path.write_text(text)
    assert main(["types", str(tmp_path / source), str(tmp_path / output)]) == 1
    assert words in capsys.readouterr().err
    assert {path: path.read_text() for path in files} == files


def test_a_class_that_the_bridge_cannot_see_is_warned_of(tmp_path, capsys):
    shutil.copy(HERE / "kit" / "shapes.py", tmp_path)
    source = "if TYPE_CHECKING:\n    from shapes import Box\ndef f(a: 'Box', b: 'list[Box]'): ..."
    (tmp_path / "m.py").write_text(source)
    assert main(["types", str(tmp_path / "m.py")]) == 0
    assert capsys.readouterr().err.count("m.py imports Box only under TYPE_CHECKING") == 1
