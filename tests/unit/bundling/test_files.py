"""Which of the user's files a build takes, and what it finds that they need."""

from pathlib import Path

import pytest

from mstensor.bundling import needs
from mstensor.bundling.data_files import data_files, working_folder
from mstensor.bundling.modules import LocalModules
from mstensor.bundling.packages import Package
from mstensor.bundling.project import BuildError, find_project
from mstensor.bundling.releases import Distribution


def read(source):
    project = find_project(Path(source))
    code = LocalModules(project, needs.IN_RUNTIME, set())
    return project, code, data_files(project, code, print)


def taken(source):
    _, code, data = read(source)
    return {str(file.relative_to(Path.cwd())) for file in [*code.modules, *data]}


def test_a_script_among_a_web_apps_files(write, capsys):
    wanted = {
        "src/main.py": """import numpy, helper
from space.inner import f
def later():
    import lazy
    return open(f"tables/part-{1}.csv"), open("page.html"), open("../models/net.onnx")
load_dotenv(".env"), open("credentials.json"), "node_modules", "/etc/hostname", "../../outside.txt"
if __name__ == "__main__":
    import training""",
        **dict.fromkeys(["src/helper.py", "src/lazy.py", "src/space/inner.py", "src/w.npy"], ""),
        **dict.fromkeys(["src/labels.json", "src/tables/part-1.csv", "src/page.html"], ""),
        "models/net.onnx": "",
    }
    others = """training.py unused.py .env credentials.json server.key prod.env main.ts App.vue
        index.html package.json tsconfig.app.json main.py.d.ts other/x.csv node_modules/a/b.json
        numpy/x.csv tables/.hidden ../../outside.txt ../models/other.onnx"""
    write(wanted | {f"src/{name}": "" for name in others.split()} | {"pyproject.toml": ""})
    assert taken("src/main.py") == wanted.keys()
    told = capsys.readouterr().out
    assert "src/credentials.json may be private" in told
    assert "outside.txt is outside the project" in told


KEY = '{"private_key": "-----BEGIN PRIVATE KEY-----"}'


def test_secrets_under_other_names_stay_out(write, capsys):
    wanted = {"kit/__init__.py": "import importlib\nget = importlib.import_module"}
    wanted |= dict.fromkeys(["kit/token.py", "kit/cls_token.npy", "kit/tokens.txt"], "")
    others = "credentials.py hf_token.txt pylock.toml pip.conf requirements.txt"
    write(wanted | {f"kit/{name}": "" for name in others.split()})
    write({"kit/shop-4f2a9c.json": KEY, ".env": ""})
    Path("kit/settings.txt").symlink_to("../.env")
    assert taken("kit") == wanted.keys()
    assert "kit/shop-4f2a9c.json may be private" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("include", "names"),
    [
        (["conf/*"], "a.json b.py"),
        (["conf"], "a.json b.py"),
        (["conf/**", "!conf/b.py"], "a.json"),
        (["conf/*.pem", "conf/shop.json"], "ca.pem shop.json"),
    ],
)
def test_a_pattern_brings_no_private_file_by_chance(write, include, names):
    write({f"conf/{name}": "" for name in ("a.json", "b.py", "ca.pem", "credentials.json")})
    write({"conf/shop.json": KEY, "main.py": ""})
    write({"pyproject.toml": f"[tool.mstensor]\ninclude = {include}"})
    assert taken("main.py") == {"main.py", *(f"conf/{name}" for name in names.split())}


def test_a_named_folder_brings_its_documents(write):
    wanted = {"main.py": "glob('texts/*.md')", "texts/a.md": "", "texts/b.html": ""}
    write(wanted | {"README.md": "", "texts/run.log": ""})
    assert taken("main.py") == wanted.keys()


def test_what_a_build_wrote_is_no_data_for_the_next(write):
    wanted = dict.fromkeys(["kit/__init__.py", "kit/web/own.js", "kit/package.json"], "")
    write(wanted | {"kit/web/kit.js": "// Written by `mstensor build`.", "kit/dist/page.js": ""})
    write({"kit/web/mstensor-assets/a.bin": ""})
    write({"pyproject.toml": "[tool.mstensor]\ninclude = ['kit/web/**']"})
    assert taken("kit") == wanted.keys()


@pytest.mark.parametrize(
    ("code", "names"),
    [
        ("{'data': 1}, 'see data/', f'{n} data'", ""),
        ("HERE / 'data' / 'a.csv'", "a"),
        ("Path('data') / 'a.csv'", "a"),
        ("os.path.join(HERE, 'data', 'a.csv')", "a"),
        ("f'{HERE}/data/a.csv'", "a"),
        ("HERE / 'data' / name", "ab"),
        ("FOLDER = 'data'\nos.listdir(FOLDER)", "ab"),
        ("glob('data/*.csv')", "ab"),
    ],
)
def test_a_folder_comes_along_only_where_it_is_used_as_one(write, code, names):
    write({"main.py": code, "data/a.csv": "", "data/b.csv": ""})
    assert taken("main.py") == {"main.py", *(f"data/{name}.csv" for name in names)}


def test_a_package_with_what_its_project_names(write):
    wanted = {
        "src/kit/__init__.py": "from .core import f\n__all__ = ['f', 'listed']",
        "src/kit/core.py": "from . import plugins\nopen('models/a.onnx')",
        "src/kit/listed.py": b"# coding: latin-1\r\nx = '\xe9'\r\n",
        "src/kit/plugins/__init__.py": "import importlib\nget = importlib.import_module",
        **dict.fromkeys(["src/kit/plugins/one.py", "src/kit/deep/données/t.html"], ""),
        **dict.fromkeys(["models/a.onnx", "models/b.onnx", ".config"], ""),
    }
    others = "__main__.py train.py tests/big.npy __pycache__/core.pyc raw/huge.tif id_rsa"
    include = '["models/*.onnx", ".config", "!src/kit/raw"]'
    write(wanted | {f"src/kit/{name}": "" for name in others.split()})
    write({"pyproject.toml": f"\ufeff[tool.mstensor]\r\ninclude = {include}"})
    assert taken("src/kit") == taken("src/kit/core.py") == wanted.keys()
    assert read("src/kit/core.py")[1].entry == "kit.core"
    assert working_folder(*read("src/kit")) == Path.cwd()


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"main.py": "import helper", "helper.py": "\nreturn"}, "helper.py:2: not valid Python"),
        ({"main.py": "\nfrom PIL import Image"}, 'main.py:2 imports PIL.*\n.*\n.*"pillow"'),
        ({"main.py": "import signal", "signal.py": ""}, "signal.py could never be imported"),
        (
            {"main.py": "import torch", "pyproject.toml": "[tool.mstensor]\nexclude = ['torch']"},
            "imports torch, which pyproject.toml excludes",
        ),
        ({"main.py": "", "pyproject.toml": "[tool.mstensor]\ninclude = ['a']"}, "matches no file"),
        ({"main.py": "", "pyproject.toml": "[tool.mstensor]\nexlude = []"}, "got exlude"),
        ({"main.py": "", "pyproject.toml": "[tool.mstensor]\nexclude = 'a'"}, "a list of strings"),
        ({"main.py": "# /// script\n# dependencies = [\n# ///"}, "main.py: not valid TOML"),
        ({}, "expected a .py file"),
    ],
)
def test_refusals(write, files, words):
    write(files)
    with pytest.raises(BuildError, match=words):
        check("main.py")


def check(source):
    project, code, _ = read(source)
    warnings, pyodide = [], Distribution("", {"pillow": {"imports": ["PIL"]}})
    needs.check_names(code, ["signal"])
    needs.check_imports(project, code, needs.IN_RUNTIME, pyodide, warnings.append)
    return warnings


def test_an_import_that_may_never_run_is_no_error(write):
    source = "try: import fast\nexcept ImportError: pass\ndef f():\n    import plots"
    write({"main.py": source, "fast.py": "import numba", "plots.py": "import matplotlib"})
    (warning,) = check("main.py")
    assert warning.startswith("warning: plots.py:1 imports matplotlib")


@pytest.mark.parametrize(
    ("source", "is_locked", "in_package", "expected"),
    [
        ("# import onnxruntime\n'onnxruntime', 'x.ms'", True, False, []),
        ("def f():\n    import onnxruntime as ort\n'net.onnx'", False, False, ["engine"]),
        ("import importlib\nimportlib.import_module('onnxruntime'), '.onnx'", 0, 0, ["engine"]),
        ("import onnxruntime\n'a.onnx', 'net.ms'", False, False, ["engine", "translator"]),
        ("from onnxruntime import InferenceSession", False, False, ["engine", "translator"]),
        ("from mstensor import to_onnx", False, False, ["translator"]),
        ("", True, True, ["engine"]),
        ("", False, True, []),
    ],
)
def test_the_engine_and_the_translator(write, source, is_locked, in_package, expected):
    write({"main.py": source})
    package = Package("detector", "1", b"", [], in_package, False)
    assert needs.optional_files(*read("main.py"), [package], is_locked) == expected
