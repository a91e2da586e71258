"""Every `python` and `js` example in the README and in docs/ runs as it stands."""

import json
import re
import shutil
import subprocess
import sys

import pytest

from tests.paths import DATA, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FILES = {"model.ms": DATA / "models" / "mlp_fp32.ms", "photo.jpg": ROOT / "web/samples/photo.jpg"}
IMPORTS = {
    "mstensor": "/dist/index.js",
    **{f"mstensor/{name}": f"/dist/{name}.js" for name in ("worker", "interop", "ohos", "tizen")},
    "@ohos.ai.mindSporeLite": "/dist/ohos.js",
    "@kit.MindSporeLiteKit": "/dist/ohos.js",
    "onnxruntime-web": "/node_modules/onnxruntime-web/dist/ort.wasm.bundle.min.mjs",
}


def examples(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def pages_with(language):
    return [pytest.param(page, id=page.name) for page in PAGES if examples(page, language)]


@pytest.mark.parametrize("doc", pages_with("python"))
def test_python(doc, tmp_path):
    for name, source in FILES.items():
        shutil.copy(source, tmp_path / name)
    script = f"import sys; sys.path.insert(0, {str(ROOT / 'py_src')!r})\n"
    command = [sys.executable, "-W", "error", "-c", script + "\n".join(examples(doc, "python"))]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("doc", pages_with("js"))
def test_javascript(doc, spare_tab):
    page = spare_tab.page
    for name, source in FILES.items():
        page.route(f"**/{name}", lambda route, _, source=source: route.fulfill(path=source))
    page.add_script_tag(type="importmap", content=json.dumps({"imports": IMPORTS}))
    for code in examples(doc, "js"):
        script = "return caught(() => import(URL.createObjectURL(new Blob([code], { type }))))"
        assert spare_tab(script, code=code, type="text/javascript") is None, code


@pytest.mark.parametrize("doc", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(doc):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", doc.read_text())
    assert [target for target in targets if not (doc.parent / target).exists()] == []
