from pathlib import Path

import pytest

IN_PAGE = {path.name: path.read_text() for path in Path(__file__).with_name("in_page").glob("*.py")}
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


def caller(tab):
    def call(name, *arguments):
        return tab(
            """using py = await rt.module(source);
            return JSON.parse(await py.call(files, ...name.split("."), JSON.stringify(given)));""",
            source=CALL,
            files=IN_PAGE,
            name=name,
            given=list(arguments),
        )

    return call


@pytest.fixture
def in_page(page_js):
    """Calls "module.function" of in_page/ in a page. Arguments and results cross as JSON."""
    return caller(page_js)


@pytest.fixture
def after_any_start(any_js):
    return caller(any_js)
