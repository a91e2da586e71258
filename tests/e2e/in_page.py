"""Runs the modules of a test folder's in_page/ in a browser."""

CALL = """
import importlib, json, sys, tempfile
from pathlib import Path

def call(files, module, function, arguments):
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            Path(folder, name).write_text(text)
        sys.path.insert(0, folder)
        try:
            imported = importlib.import_module(module)
        finally:
            sys.path.remove(folder)
    return json.dumps(getattr(imported, function)(*json.loads(arguments)))
"""


def caller(tab, test_file):
    """Calls "module.function" of the in_page/ beside a test. Values cross as JSON."""
    files = {path.name: path.read_text() for path in (test_file.parent / "in_page").glob("*.py")}

    def call(name, *arguments):
        return tab(
            """using py = await rt.module(source);
            return JSON.parse(await py.call(files, ...name.split("."), JSON.stringify(given)));""",
            source=CALL,
            files=files,
            name=name,
            given=list(arguments),
        )

    return call
