"""`import onnxruntime` in Pyodide does what the desktop's does."""

import json
import runpy
import shutil
import subprocess
from pathlib import Path

import numpy as np
import onnx
import onnx.parser
import pytest

from tests.paths import DATA, DIST, ROOT

HERE = Path(__file__).parent
MIXED = """
<ir_version: 8, opset_import: ["" : 18], producer_name: "tests", domain: "org.example",
 model_version: 300, doc_string: "Größe", metadata_props: ["names": "{0: 'person'}"]>
mixed (float[batch, 3] x, int64[?] ids, bool flag)
    => (float[batch, 3] y, float[batch, ?] picked, bool flipped, float16[batch, 3] half) {
  y = Add(x, bias)
  picked = Gather<axis = 1>(x, ids)
  flipped = Not(flag)
  half = Cast<to = 10>(x)
}"""
NONZERO = """<ir_version: 8, opset_import: ["" : 18]>
g (float[3] x) => (int64[1, ?] y) { y = NonZero(x) }"""
OPTIONAL = """<ir_version: 8, opset_import: ["" : 18]>
g (optional(float[3]) extra, float[3] x) => (float[3] y, bool has) {
  y = Neg(x)
  has = OptionalHasElement(extra)
}"""
FETCH_FILES = """const files = {};
for (const name of names) files[`${folder}/${name}`] = await fetchBytes(`/${folder}/${name}`);"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory, shared_site):
    """The script and its models, served under the folder's name."""
    folder = tmp_path_factory.mktemp("probe")
    model = onnx.parser.parse_model(MIXED)
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.float32([1, 2, 3]), "bias"))
    onnx.save(model, folder / "mixed.onnx")
    external = {"save_as_external_data": True, "location": "weights.data", "size_threshold": 0}
    onnx.save(model, folder / "external.onnx", **external)
    model = onnx.parser.parse_model(MIXED)
    bias = onnx.numpy_helper.from_array(np.float32([4, 5, 6]), "value")
    model.graph.node.insert(0, onnx.helper.make_node("Constant", [], ["bias"], value=bias))
    external |= {"location": "constant.data", "convert_attribute": True}
    onnx.save(model, folder / "constant.onnx", **external)
    onnx.save(onnx.parser.parse_model(NONZERO), folder / "nonzero.onnx")
    onnx.save(onnx.parser.parse_model(OPTIONAL), folder / "optional.onnx")
    shutil.copy(HERE / "probes.py", folder)
    shutil.copy(DATA / "models" / "mlp_fp32.ms", folder / "model.ms")
    shared_site.mounts[f"/{folder.name}/"] = folder
    return folder


def served(folder):
    return {"folder": folder.name, "names": [path.name for path in folder.glob("*.*")]}


def check_against_the_desktop(text, folder):
    found = json.loads(text)
    expected = json.loads(runpy.run_path(str(folder / "probes.py"))["results"]())
    np.testing.assert_allclose(found.pop("ms"), expected.pop("ms"), atol=1e-6)
    ours, theirs = found.pop("faults"), expected.pop("faults")
    assert found == expected
    assert [fault[:2] for fault in ours] == [fault[:2] for fault in theirs]
    for our, their in zip(ours[:8], theirs, strict=False):
        assert our[2].startswith(their[2])
    assert ours[3][2].endswith("for input: x")


@pytest.mark.parametrize("start", ["load", "spawn"])
def test_in_each_browser(any_spare_tab, folder, start):
    script = f"""{FETCH_FILES}
        const runtime = await {start}({{ files }});
        return (await runtime.import(`${{folder}}.probes`)).results();"""
    check_against_the_desktop(any_spare_tab(script, **served(folder)), folder)


def test_in_node(folder):
    script = f"""import {{ readFileSync }} from "node:fs";
        import {{ load }} from {json.dumps((DIST / "index.js").as_uri())};
        const names = {json.dumps(served(folder)["names"])};
        const files = Object.fromEntries(names.map((name) => [name, readFileSync(name)]));
        console.log((await (await load({{ files }})).import("probes")).results());
        if (globalThis.Worker) throw new Error("the engine left a global behind");"""
    command = ["node", "--input-type=module", "--eval", script]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    check_against_the_desktop(done.stdout, folder)


@pytest.fixture
def python(page_js, folder):
    """Gives an expression's value or its error, with `ort` and the bytes of both models at hand."""

    def evaluate(expression):
        return page_js(
            """using py = await rt.module(`
                import copy, importlib.metadata, numpy as np, onnxruntime as ort
                def evaluate(expression, onnx, ms):
                    scope = globals() | {"onnx": onnx, "ms": ms}
                    scope["session"] = ort.InferenceSession(onnx)
                    try: return eval(expression, scope)
                    except Exception as error: return f"{type(error).__name__}: {error}"`);
            const [onnx, ms] = await Promise.all(
              ["mixed.onnx", "model.ms"].map((name) => fetchBytes(`/${folder}/${name}`)));
            return py.evaluate(expression, onnx, ms);""",
            expression=expression,
            folder=folder.name,
        )

    return evaluate


@pytest.mark.parametrize(
    ("expression", "subject"),
    [
        ("ort.OrtValue", "onnxruntime.OrtValue"),
        ("exec('from onnxruntime import IOBinding')", "onnxruntime.IOBinding"),
        ("exec('import onnxruntime.quantization')", "onnxruntime.quantization"),
        ("session.io_binding()", "InferenceSession.io_binding"),
        ("ort.RunOptions().add_active_adapter", "RunOptions.add_active_adapter"),
        ("ort.InferenceSession(onnx, disabled_optimizers=[])", "disabled_optimizers"),
        ("ort.SessionOptions().register_custom_ops_library", "register_custom_ops_library"),
        ("setattr(ort.SessionOptions(), 'enable_profiling', True)", "enable_profiling"),
    ],
)
def test_anything_else_says_that_it_is_not_supported(python, expression, subject):
    assert f"{subject} is not supported" in python(expression)


def test_a_ms_file_is_taken_as_it_is(python):
    files = [np.load(DATA / "models" / f"mlp_fp32.{name}0.npy") for name in ("in", "out")]
    found = python(f"ort.InferenceSession(ms).run(None, {{'x': {files[0].tolist()}}})[0].tolist()")
    np.testing.assert_allclose(found, files[1], atol=1e-6)


def test_the_version_is_the_engines(python):
    pinned = json.loads((ROOT / "package.json").read_text())["devDependencies"]["onnxruntime-web"]
    assert python("[ort.__version__, importlib.metadata.version('onnxruntime')]") == [pinned] * 2


def test_sessions_go_with_their_objects_and_with_their_runtime(spare_tab):
    model = onnx.parser.parse_model(
        '<ir_version: 8, opset_import: ["" : 18]> g (float[1] x) => (float[?] y) { y = Add(x, w) }'
    )
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.ones(2**20, np.float32), "w"))
    spare_tab.page.route("**/big.onnx", lambda route: route.fulfill(body=model.SerializeToString()))
    sizes = spare_tab(
        """const memories = new Set(), { Memory } = WebAssembly;
        WebAssembly.Memory = new Proxy(Memory, {
          construct(_, [limits]) {
            const memory = new Memory(limits);
            if (limits.shared) memories.add(memory);
            return memory;
          },
        });
        const size = () => [...memories].reduce((sum, each) => sum + each.buffer.byteLength, 0);
        const files = { "big.onnx": await fetchBytes("/big.onnx") }, sizes = [];
        for (let round = 0; round < 2; round++) {
          const runtime = await load({ files });
          const py = await runtime.module(`
            import gc, onnxruntime
            gc.disable()
            kept = [onnxruntime.InferenceSession("big.onnx") for _ in range(8)]
            def churn(count):
                for _ in range(count):
                    onnxruntime.InferenceSession("big.onnx").run(None, {"x": [1]})`);
          for (const count of [2, 20]) {
            py.churn(count);
            sizes.push(size());
          }
          runtime.dispose();
        }
        return sizes;"""
    )
    assert 32 * 2**20 < sizes[0] > sizes[-1] - 16 * 2**20


def test_on_a_pages_own_pyodide_sessions_outlive_a_runtime(spare_tab, folder):
    source = """import onnxruntime
def opened(): return onnxruntime.InferenceSession("nonzero.onnx")
kept = opened()
def both(): return [int(s.run(None, {"x": [0, 0, 1]})[0].item()) for s in (kept, opened())]"""
    found = spare_tab(
        """const { loadPyodide } = await import("/node_modules/pyodide/pyodide.mjs");
        const pyodide = await loadPyodide(), found = [];
        const files = { "app.py": source, "nonzero.onnx": await fetchBytes(url) };
        for (let round = 0; round < 2; round++) {
          const runtime = await load({ pyodide, files });
          found.push((await runtime.import("app")).both());
          runtime.dispose();
        }
        return found;""",
        source=source,
        url=f"/{folder.name}/nonzero.onnx",
    )
    assert found == [[2, 2], [2, 2]]


def test_sessions_in_cycles_do_not_pile_up(page_js):
    model = onnx.parser.parse_model(
        '<ir_version: 8, opset_import: ["" : 18]> g (float[1] x) => (float[1] y) { y = Neg(x) }'
    )
    most_live = page_js(
        """using py = await rt.module(`
            import weakref, onnxruntime
            def churn(model):
                # A doc string of 16 MB.
                model = bytes(model) + bytes([0x32, 0x80, 0x80, 0x80, 8]) + b" " * 2**24
                live, counts = weakref.WeakSet(), []
                for _ in range(12):
                    session = onnxruntime.InferenceSession(model)
                    session.itself = session
                    live.add(session)
                    counts.append(len(live))
                return max(counts)`);
        return py.churn(unhex(model));""",
        model=model.SerializeToString().hex(),
    )
    assert most_live <= 5


def test_sentence_embeddings_agree_with_the_desktop(spare_tab, shared_site, tmp_path):
    from huggingface_hub import hf_hub_download

    folder = tmp_path / "minilm"
    folder.mkdir()
    try:
        for name in ("tokenizer.json", "onnx/model.onnx"):
            shutil.copy(hf_hub_download("Xenova/all-MiniLM-L6-v2", name), folder)
    except OSError as error:
        pytest.skip(f"Hugging Face's hub is out of reach: {error}")
    shutil.copy(HERE / "embeddings.py", folder)
    shared_site.mounts["/minilm/"] = folder
    sentences = ["A cat sleeps on the sofa.", "The kitten is napping on a couch!", "Tax is due."]

    found = spare_tab(
        f"""{FETCH_FILES}
        const py = await (await load({{ files }})).import("minilm.embeddings");
        return values(py.embed(texts));""",
        texts=sentences,
        **served(folder),
    )

    expected = runpy.run_path(str(folder / "embeddings.py"))["embed"](sentences)
    np.testing.assert_allclose(np.reshape(found, (3, 384)), expected, rtol=0, atol=1e-5)
    assert expected[0] @ expected[1] > 0.5 > 0.2 > expected[0] @ expected[2]
