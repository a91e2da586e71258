"""Every `python` and `js` example in the README and in docs/ runs as it is printed.

A page's Python is one script. Each piece of JavaScript runs alone, in each browser and, unless it
uses what only a browser has, in Node. install/ runs the examples that need a bundler.
"""

import json
import re
import shlex
import subprocess
import sys

import onnx.parser
import pytest

from mstensor.cli import main
from tests.e2e.starts import ONE_FOR_EACH_BROWSER
from tests.paths import DATA, ROOT
from tests.site import BLANK

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
CHANNEL_MEANS = """
    <ir_version: 8, opset_import: ["": 17]>
    means (float[1, 3, H, W] image) => (float[1, 3] scores) {
        scores = ReduceMean <axes = [2, 3], keepdims = 0> (image)
    }"""
FILES = {
    "model.ms": (DATA / "models" / "mlp_fp32.ms").read_bytes(),
    "model.onnx": onnx.parser.parse_model(CHANNEL_MEANS).SerializeToString(),
    "photo.jpg": (ROOT / "web" / "samples" / "photo.jpg").read_bytes(),
}
IMPORTS = {
    "mstensor": "/dist/index.js",
    **{f"mstensor/{name}": f"/dist/{name}.js" for name in ("worker", "interop", "ohos", "tizen")},
    "@ohos.ai.mindSporeLite": "/dist/ohos.js",
    "@kit.MindSporeLiteKit": "/dist/ohos.js",
    "onnxruntime-web": "/node_modules/onnxruntime-web/dist/ort.wasm.bundle.min.mjs",
    "onnxruntime-web/webgpu": "/node_modules/onnxruntime-web/dist/ort.webgpu.bundle.min.mjs",
}
NEEDS_A_BROWSER = re.compile(
    r"mstensor/worker|worker: true|webgpu|\b(fromImage|toImageData|fetch)\(|\bdocument\."
)


def examples(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


SCRIPTS = {
    f"{page.name}-{number}": code
    for page in PAGES
    for number, code in enumerate(examples(page, "js"), 1)
}


@pytest.fixture
def folder(tmp_path):
    for name, content in FILES.items():
        (tmp_path / name).write_bytes(content)
    return tmp_path


@pytest.mark.parametrize(
    "doc", [page for page in PAGES if examples(page, "python")], ids=lambda page: page.name
)
def test_python(doc, folder):
    script = f"import sys; sys.path.insert(0, {str(ROOT / 'py_src')!r})\n"
    command = [sys.executable, "-W", "error", "-c", script + "\n".join(examples(doc, "python"))]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def test_the_commands_for_files(folder, monkeypatch):
    monkeypatch.chdir(folder)
    (folder / "photo.bin").write_bytes(bytes(3 * 48 * 48 * 4))
    (commands,) = examples(ROOT / "docs" / "files.md", "sh")
    for command in commands.splitlines():
        assert main(shlex.split(command.removeprefix("mstensor "))) == 0, command


@pytest.mark.parametrize("name", SCRIPTS)
@pytest.mark.parametrize("kind", ONE_FOR_EACH_BROWSER)
def test_javascript_in_a_browser(name, kind, repeat_visit, shared_site, monkeypatch):
    import_map = f'<script type="importmap">{json.dumps({"imports": IMPORTS})}</script>'
    answers = {file: (200, "application/octet-stream", content) for file, content in FILES.items()}
    answers["example.html"] = (200, "text/html", BLANK + import_map.encode())
    # As a file, so that nothing lowers it on the way.
    answers["example.js"] = (200, "text/javascript", SCRIPTS[name].encode())
    monkeypatch.setattr(shared_site, "answers", answers)
    with repeat_visit(kind, "/example.html") as tab:
        assert tab("return caught(() => import(url))", url=f"{shared_site.url}/example.js") is None


@pytest.mark.parametrize(
    "name", [name for name, code in SCRIPTS.items() if not NEEDS_A_BROWSER.search(code)]
)
def test_javascript_in_node(name, folder):
    modules = folder / "node_modules"
    modules.mkdir()
    (modules / "mstensor").symlink_to(ROOT)
    (modules / "onnxruntime-web").symlink_to(ROOT / "node_modules" / "onnxruntime-web")
    (folder / "example.mjs").write_text(SCRIPTS[name])
    result = subprocess.run(["node", "example.mjs"], cwd=folder, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    # All that console.assert does in Node.
    assert "Assertion failed" not in result.stderr


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("doc", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(doc):
    text = re.sub(r"`[^`\n]*`", "", prose(doc))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", text):
        target = doc.parent / path if path else doc
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
