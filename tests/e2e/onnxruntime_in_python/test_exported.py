"""Models as people export them: classifiers, strings, new versions and weights in other files."""

import runpy
import shutil
from pathlib import Path

import numpy as np
import onnx
import onnx.parser
import pytest
from onnx.numpy_helper import from_array

from mstensor.onnx.versions import ENGINE_OPSET

# What skl2onnx writes for a classifier.
CLASSIFIER = """g (float[?, 2] x) => ({label}[?] label, seq(map({label}, float[])) probability) {{
  label, scores = ai.onnx.ml.LinearClassifier<
    classlabels_{linear} = {labels}, coefficients = [1.0, 0.0, 0.0, 1.0, -1.0, -1.0],
    intercepts = [0.0, 0.5, 0.25]>(x)
  probability = ai.onnx.ml.ZipMap<classlabels_{label}s = {labels}>(scores)
}}"""
GRAPHS = {
    "words": CLASSIFIER.format(label="string", linear="strings", labels='["zebra", "ähre", "ant"]'),
    "numbers": CLASSIFIER.format(label="int64", linear="ints", labels="[300, -1, 7]"),
    # And for one with several outputs.
    "heads": """g (float[?, 2] x) => (float[?, 2] y, seq(float[?, 2]) all) {
      y = Neg(x)
      all = SequenceConstruct(y, x, y)
    }""",
    "strings": """g (string[?] x) => (string[?] y, bool[?] same) <string mark = {"é"}> {
      y = StringConcat(x, mark)
      same = Equal(x, mark)
    }""",
    "optional": """g (optional(float[2]) x) => (optional(float[2]) y, bool has) {
      y = Identity(x)
      has = OptionalHasElement(x)
    }""",
    "location": "g (float[2] x) => (float[2] y) { location = Relu(x) y = Neg(location) }",
}
FUNCTION = """g (float[2] x) => (float[2] y) { y = local.shift(x) }
<domain: "local", opset_import: ["" : {opset}]>
shift (a) => (b) { w = Constant<value = float[2] {1, 2}>() b = Add(a, w) }"""
BRANCH = """g (float[2] x) => (float[2] y) <bool yes = {1}> {
  y = If(yes) <then_branch = a () => (float[2] p) { p = Add(x, w) },
               else_branch = b () => (float[2] q) { q = Neg(x) }>
}"""


def parsed(graph, opset=20, ir_version=10):
    imports = f'"" : {opset}, "ai.onnx.ml" : 1, "local" : 1'
    head = f"<ir_version: {ir_version}, opset_import: [{imports}]>"
    return onnx.parser.parse_model(head + graph.replace("{opset}", str(opset)))


def make_external(tensor, file):
    tensor.CopyFrom(from_array(np.float32([10, 20]), "w"))
    file.write_bytes(tensor.raw_data)
    onnx.external_data_helper.set_external_data(tensor, file.name)
    tensor.ClearField("raw_data")


@pytest.fixture(scope="module")
def folder(tmp_path_factory, shared_site):
    folder = tmp_path_factory.mktemp("exported")
    models = {name: parsed(graph) for name, graph in GRAPHS.items()}
    models["ir14"] = parsed(GRAPHS["location"], ir_version=14)
    models["opset28"] = parsed(FUNCTION, opset=28, ir_version=14)
    models["function"], models["branch"] = parsed(FUNCTION), parsed(BRANCH)
    make_external(models["function"].functions[0].node[0].attribute[0].t, folder / "function.data")
    branch = models["branch"].graph.node[0].attribute[0].g
    make_external(branch.initializer.add(), folder / "branch.data")
    (folder / "other").mkdir()
    np.float32([100, 200]).tofile(folder / "other" / "branch.data")
    for name, model in models.items():
        (folder / f"{name}.onnx").write_bytes(model.SerializeToString())
    shutil.copy(Path(__file__).with_name("exported.py"), folder)
    shared_site.mounts["/exported/"] = folder
    return folder


def test_the_results_are_the_desktops(spare_tab, folder):
    subjects = ["classifiers", "strings", "optionals", "run_options", "versions", "weights"]
    found = spare_tab(
        """const files = {};
        for (const name of names) files[`app/${name}`] = await fetchBytes(`/exported/${name}`);
        const py = await (await load({ files })).import("app.exported");
        return subjects.map((subject) => py.result(subject));""",
        names=[str(path.relative_to(folder)) for path in folder.rglob("*.*")],
        subjects=subjects,
    )
    desktop = runpy.run_path(str(folder / "exported.py"))["result"]
    for subject, result in zip(subjects, found, strict=True):
        assert result == desktop(subject), subject


@pytest.fixture
def run(page_js):
    """Gives a model's first output for the input `x`, or the fault."""
    return lambda model, x: page_js(
        """using py = await rt.module(`
            import onnxruntime
            def run(model, x):
                try: return onnxruntime.InferenceSession(model).run(None, {"x": x})[0].tolist()
                except Exception as error: return f"{type(error).__name__}: {error}"`);
        return py.run(unhex(model), x);""",
        model=model.SerializeToString().hex(),
        x=x,
    )


def test_a_model_made_with_onnxs_defaults_runs(run):
    assert run(onnx.helper.make_model(parsed(GRAPHS["location"]).graph), [-1, 2]) == [0, -2]


@pytest.mark.parametrize(
    ("body", "opset"),
    [
        ("y = Log1p(x)", 29),
        ("y = MeanVarianceNormalization<axes = [0]>(x)", 29),
        ("y = Neg(x)", 99),
    ],
)
def test_an_opset_that_the_engine_lacks_is_named_with_the_remedy(run, body, opset):
    fault = run(parsed(f"g (float[2] x) => (float[2] y) {{ {body} }}", opset), [1, 2])
    assert f"has opset {opset}, and the newest that this engine has is {ENGINE_OPSET}" in fault
    assert f"convert_version(model, {ENGINE_OPSET})" in fault


def test_a_string_is_never_cut_short(run):
    assert "'x' holds a NUL character" in run(parsed(GRAPHS["strings"]), ["a\0b"])


def test_products_by_int8_weights_are_exact(run):
    """An x86 desktop without VNNI gives 32767 for each pair."""
    model = parsed("g (uint8[1, 64] x) => (int32[1, 1] y) { y = MatMulInteger(x, w) }")
    model.graph.initializer.append(from_array(np.full((64, 1), 127, np.int8), "w"))
    assert run(model, [[255] * 64]) == [[64 * 255 * 127]]
