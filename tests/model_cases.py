"""Models with the real MindSpore Lite's outputs, for the desktop's and the browser's tests."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mstensor.formats.ms import ModelFile
from tests.paths import DATA, PUBLIC

TOLERANCE = 3e-4
# The runtime estimates Rsqrt with a processor instruction, and this model amplifies the error: the
# runtime itself misses the recording by 2e-3 on another make of processor. See test_head_pose.py.
_HEAD_POSE_TOLERANCE = 2e-3
# A sum that rounds the other way is one step off, and later layers pass that on.
_OWN_STEPS, _PUBLIC_STEPS = 3, 10


@dataclass(frozen=True)
class Case:
    """One run. If the inputs' shapes are not the file's, the model needs a resize first."""

    name: str
    model: Path
    inputs: list[np.ndarray]
    outputs: list[np.ndarray]
    tolerance: float = TOLERANCE
    # For each output of a quantised graph, how far it may be off.
    steps: tuple = ()

    def check(self, outputs):
        """Shapes, dtypes and integers are exact; floats within tolerance, relative above 1."""
        assert len(outputs) == len(self.outputs), f"{self.name}: {len(outputs)} outputs"
        for index, (found, expected) in enumerate(zip(outputs, self.outputs, strict=True)):
            what = f"{self.name}, output {index}"
            kinds = [(each.shape, each.dtype) for each in (found, expected)]
            assert kinds[0] == kinds[1], f"{what}: got {kinds[0]}, expected {kinds[1]}"
            if self.steps and self.steps[index]:
                np.testing.assert_allclose(
                    np.float64(found), expected, rtol=0, atol=self.steps[index], err_msg=what
                )
                if expected.ndim == 2 and len(expected) == 1:
                    assert expected[0, found.argmax()] == expected.max(), (
                        f"{what}: another top class"
                    )
            elif expected.dtype.kind == "f":
                scale = np.where(np.isfinite(expected), np.maximum(np.abs(expected), 1), 1)
                np.testing.assert_allclose(
                    found / scale, expected / scale, rtol=0, atol=self.tolerance, err_msg=what
                )
            else:
                np.testing.assert_array_equal(found, expected, err_msg=what)


def _numbered(folder, stem):
    arrays = []
    while (path := folder / f"{stem}{len(arrays)}.npy").exists():
        arrays.append(np.load(path))
    return arrays


def _listed(archive, prefix):
    count = sum(key.startswith(prefix) for key in archive)
    return [archive[f"{prefix}{index}"] for index in range(count)]


def _converted_models():
    folder = DATA / "models"
    for model in sorted(folder.glob("*.ms")):
        name = model.stem
        # The runtime cannot load some quantised weights, and ran a dequantised twin instead.
        outputs = _numbered(folder, f"{name}.out") or _numbered(folder, f"{name}.twin_out")
        yield Case(f"models/{name}", model, _numbered(folder, f"{name}.in"), outputs)


def _operator_models():
    folder = DATA / "ops"
    for name, entry in json.loads((folder / "index.json").read_text())["models"].items():
        for index, run in enumerate(entry.get("resized_runs", [entry])):
            inputs, outputs = (
                [np.load(folder / tensor["file"]) for tensor in run[side]]
                for side in ("inputs", "outputs")
            )
            yield Case(f"ops/{name}{_suffix(index)}", folder / f"{name}.ms", inputs, outputs)


def _recorded_models(folder):
    for model in sorted((DATA / folder).glob("*.ms")):
        with np.load(model.with_suffix(".npz")) as archive:
            runs = sorted({key.partition(".")[0] for key in archive})
            for index, run in enumerate(runs):
                inputs, outputs = _listed(archive, f"{run}.in"), _listed(archive, f"{run}.out")
                name = f"{folder}/{model.stem}{_suffix(index)}"
                yield Case(name, model, inputs, outputs, steps=_steps(model, _OWN_STEPS))


def _steps(path, count):
    """For each output, so many steps of the last quantised tensor before it; None if none is."""
    model = ModelFile(path)
    steps = {
        entry.index: entry.quant_params[0].scale
        for entry in model.tensors
        if entry.is_quantised and not entry.is_constant
    }
    for node in model.nodes:
        if node.inputs[0] in steps:
            # A probability is stored in steps of 1 / 256.
            step = 1 / 256 if node.type == "Softmax" else steps[node.inputs[0]]
            steps = dict.fromkeys(node.outputs, step) | steps
    return tuple(
        count * (1 if entry.is_quantised else steps[entry.index]) if entry.index in steps else None
        for entry in model.outputs
    )


def _suffix(run):
    return f"-resized{run}" if run else ""


def own_cases():
    return [
        *_converted_models(),
        *_operator_models(),
        *_recorded_models("more_ops"),
        *_recorded_models("quantised"),
    ]


def public_cases():
    """The third-party inference models; none where their folder is absent."""
    if not PUBLIC.is_dir():
        return []

    def raw(name, *shape):
        return np.fromfile(PUBLIC / f"{name}.input", np.float32).reshape(shape)

    def face(name):
        return [np.ascontiguousarray(raw(f"{name}_0", 1, 3, 48, 48).transpose(0, 2, 3, 1))]

    def seeded(*shape):
        return [np.random.RandomState(0).rand(*shape).astype(np.float32)]

    pose = "ml_headpose_pb2tflite"
    inputs = {
        "ml_face_isface": face("ml_face_isface"),
        "ml_face_isface_quant": face("ml_face_isface_quant"),
        pose: [raw(f"{pose}_0", 1, 64, 64, 3), raw(f"{pose}_1", 16), raw(f"{pose}_2", 16)],
        "lenet_tod_infer": seeded(2, 32, 32, 1),
        "parallel": seeded(1, 2, 4, 4),
    }
    cases = []
    for name, arrays in inputs.items():
        with np.load(PUBLIC / f"{name}.outputs.npz") as archive:
            outputs = _listed(archive, "out")
        tolerance = _HEAD_POSE_TOLERANCE if name == pose else TOLERANCE
        cases.append(Case(f"public/{name}", PUBLIC / f"{name}.ms", arrays, outputs, tolerance))
    # It has no recording: it adds 0 to its first input, and then its second.
    a, b = np.random.RandomState(0).rand(2, 1, 3, 640, 640).astype(np.float32)
    cases.append(Case("public/two_add_operators", PUBLIC / "two_add_operators.ms", [a, b], [a + b]))
    for model in sorted((PUBLIC / "converted").glob("*.ms")):
        with np.load(model.with_suffix(".npz")) as archive:
            arrays = _listed(archive, "in"), _listed(archive, "out")
        cases.append(
            Case(f"public/{model.stem}", model, *arrays, steps=_steps(model, _PUBLIC_STEPS))
        )
    return cases
