"""Every fixture gives the real MindSpore Lite's outputs in Chromium."""

import json

import numpy as np
import pytest

from tests.e2e.ohos.cases import CASES, arrays, feeds
from tests.model_cases import Case, public_cases
from tests.ms_builder import Builder
from tests.paths import DATA, PUBLIC, needs_public

RUN = "return run(await ms.loadModelFromFile(url), feeds)"
RECORDINGS = {
    f"models/{path.name.partition('.')[0]}": json.loads(path.read_text())
    for path in sorted((DATA / "models").glob("*.runtime.json"))
}


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_a_model_gives_the_recorded_outputs(ohos, case):
    url = f"/data/{case.model.relative_to(DATA)}"
    case.check(arrays(ohos(RUN, url=url, feeds=feeds(case))))


@needs_public
@pytest.mark.parametrize("case", public_cases(), ids=lambda case: case.name)
def test_a_public_model_gives_the_recorded_outputs(ohos, case):
    url = f"/public/{case.model.relative_to(PUBLIC)}"
    case.check(arrays(ohos(RUN, url=url, feeds=feeds(case))))


@pytest.mark.parametrize("name", RECORDINGS)
def test_tensors_report_what_the_runtimes_do(ohos, name):
    found = ohos(
        """const model = await open(name);
        const inputs = model.getInputs().map(describeTensor);
        model.resize(model.getInputs(), feeds.shapes);
        const outputs = await model.predict(fed(model, feeds.hexes));
        return { inputs, outputs: outputs.map(describeTensor) };""",
        name=name,
        feeds=feeds(CASES[name]),
    )
    assert found == {side: RECORDINGS[name][side] for side in ("inputs", "outputs")}


def test_the_operator_models_report_the_runtimes_names_and_formats(ohos):
    entries = json.loads((DATA / "ops" / "index.json").read_text())["models"]
    static = {name: entry for name, entry in entries.items() if "resized_runs" not in entry}
    found = ohos(
        """const found = {};
        for (const [name, { hexes }] of Object.entries(cases)) {
          const model = await open(`ops/${name}`);
          const inputs = fed(model, hexes);
          const tensors = [...inputs, ...(await model.predict(inputs))];
          found[name] = tensors.map((each) => [each.name, each.format]);
        }
        return found;""",
        cases={name: feeds(CASES[f"ops/{name}"]) for name in static},
    )
    assert found == {
        name: [[each["name"], each["format_value"]] for each in entry["inputs"] + entry["outputs"]]
        for name, entry in static.items()
    }


@needs_public
def test_what_openharmonys_own_suite_asserts(ohos):
    face, pose, resized = ohos(
        """const face = await ms.loadModelFromFile("/public/ml_face_isface.ms");
        const pose = await ms.loadModelFromFile("/public/ml_headpose_pb2tflite.ms");
        const listed = (model) => model.getInputs().map(describeTensor).map(Object.values);
        return [listed(face), listed(pose), face.resize(face.getInputs(), [[1, 96, 96, 1]])];"""
    )
    assert face == [["data", [1, 48, 48, 3], 43, 1, 6912, 27648]]
    assert pose == [
        ["input_1", [1, 64, 64, 3], 43, 1, 12288, 49152],
        ["batch_normalization_8/batchnorm/add", [16], 43, 1, 16, 64],
        ["batch_normalization_1/batchnorm/add", [16], 43, 1, 16, 64],
    ]
    assert resized is False


@pytest.mark.parametrize("dtype", ["float32", "float16"])
def test_large_weights_which_reach_the_engine_beside_the_graph(ohos, dtype):
    random, builder = np.random.RandomState(0), Builder()
    image = random.randn(1, 3, 5, 32).astype(np.float32)
    kernel, matrix = (random.randn(*shape).astype(dtype) for shape in [(24, 3, 5, 32), (480, 40)])
    source = builder.input(image)
    builder.output(
        "Conv2DFusion", source, kernel, kernel_size=[3, 5], stride=[1, 1], dilation=[1, 1], group=1
    )
    builder.output("MatMulFusion", builder.node("Reshape", source, [-1, 480]), matrix)
    file = builder.to_bytes().hex()
    for images in (image, np.concatenate([image, -image])):
        rows = images.reshape(-1, 480)
        convolved = rows @ kernel.reshape(24, 480).T
        case = Case(dtype, None, [images], [convolved.reshape(-1, 1, 1, 24), rows @ matrix])
        script = "return run(await ms.loadModelFromBuffer(unhex(file)), feeds)"
        case.check(arrays(ohos(script, file=file, feeds=feeds(case))))
