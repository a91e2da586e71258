"""The namespace, the loaders, getInputs and predict."""

import numpy as np
import pytest

from tests.e2e.ohos.cases import CASES, CNN, MLP, arrays, feeds
from tests.ms_builder import Builder

ENUMS = {
    "ThreadAffinityMode": {"NO_AFFINITIES": 0, "BIG_CORES_FIRST": 1, "LITTLE_CORES_FIRST": 2},
    "QuantizationType": {"NO_QUANT": 0, "WEIGHT_QUANT": 1, "FULL_QUANT": 2},
    "OptimizationLevel": {"O0": 0, "O2": 2, "O3": 3, "AUTO": 4},
    "PerformanceMode": {
        f"PERFORMANCE_{name}": number
        for number, name in enumerate(["NONE", "LOW", "MEDIUM", "HIGH", "EXTREME"])
    },
    "Priority": {"PRIORITY_NONE": 0, "PRIORITY_LOW": 1, "PRIORITY_MEDIUM": 2, "PRIORITY_HIGH": 3},
    "NNRTDeviceType": {
        f"NNRTDEVICE_{name}": number
        for number, name in enumerate(["OTHERS", "CPU", "GPU", "ACCELERATOR"])
    },
}
LOADERS = [
    f"load{kind}ModelFrom{source}" for kind in ("", "Train") for source in ("File", "Buffer", "Fd")
]


def test_the_namespace_has_upstreams_members(ohos):
    found = ohos(
        """const module = await import("/dist/ohos.js");
        return {
          exports: Object.keys(module),
          members: Object.keys(ms),
          enums: Object.fromEntries(enums.map((name) => [name, ms[name]])),
          shared: [module.mindSporeLite === ms, ms.DataType === DataType, ms.Format === Format],
          devices: ms.getAllNNRTDeviceDescriptions(),
        };""",
        enums=list(ENUMS),
    )
    assert found == {
        "exports": ["configure", "default", "mindSporeLite"],
        "members": sorted([*ENUMS, *LOADERS, "DataType", "Format", "getAllNNRTDeviceDescriptions"]),
        "enums": ENUMS,
        "shared": [True] * 3,
        "devices": [],
    }


@pytest.mark.parametrize(
    "loading",
    [
        "ms.loadModelFromFile(url)",
        "ms.loadModelFromFile(url.slice(1), { target: ['cpu'] })",
        "ms.loadModelFromFile(new URL(url, location.href), {})",
        "ms.loadModelFromFile(URL.createObjectURL(new Blob([buffer])), undefined)",
        "new Promise((done) => ms.loadModelFromFile(url, done))",
        "new Promise((done) => ms.loadModelFromFile(url, { target: ['cpu'] }, done))",
        "ms.loadModelFromBuffer(buffer)",
        "ms.loadModelFromBuffer(Uint8Array.of(7, ...new Uint8Array(buffer)).subarray(1))",
        "new Promise((done) => ms.loadModelFromBuffer(buffer, done))",
        "new Promise((done) => ms.loadModelFromBuffer(buffer, { target: ['cpu'] }, done))",
        """ms.loadModelFromBuffer(buffer, {
          target: ['nnrt', 'cpu'],
          nnrt: { deviceID: 0n, performanceMode: 4, priority: 3, extensions: [] },
          cpu: { threadNum: 4, threadAffinityMode: 2, threadAffinityCoreList: [0, 1],
                 precisionMode: 'preferred_fp16' },
        })""",
    ],
)
def test_each_form_of_loading(ohos, loading):
    outputs = ohos(
        f"const buffer = await fetchBytes(url); return run(await {loading}, feeds);",
        url="/data/models/mlp_fp32.ms",
        feeds=feeds(MLP),
    )
    MLP.check(arrays(outputs))


def test_a_callback_gets_one_argument_once_and_later(ohos):
    order, counts, outputs = ohos(
        """const order = [], counts = [];
        const viaCallback = (name, start) => new Promise((done) => {
          start((...args) => {
            order.push(`${name} done`);
            counts.push(args.length);
            done(args[0]);
          });
          order.push(`${name} returned`);
        });
        const model = await viaCallback("load", (f) => ms.loadModelFromFile(url, f));
        const outputs = await viaCallback("predict", (f) => model.predict(fed(model, hexes), f));
        await model.predict(model.getInputs());
        return [order, counts, packed(outputs)];""",
        url="/data/models/mlp_fp32.ms",
        hexes=feeds(MLP)["hexes"],
    )
    assert order == ["load returned", "load done", "predict returned", "predict done"]
    assert counts == [1, 1]
    MLP.check(arrays(outputs))


def test_the_buffer_may_be_reused_as_soon_as_the_loader_returns(ohos):
    outputs = ohos(
        """const buffer = variant(await fetchBytes("/data/models/cnn_fp32.ms"), 1);
        const loading = ms.loadModelFromBuffer(buffer);
        new Uint8Array(buffer).fill(0);
        const model = await loading;
        buffer.transfer();
        model.resize(model.getInputs(), [[2, 16, 20, 3]]);
        return packed(await model.predict(fed(model, [hexes[0].repeat(2)])));""",
        hexes=feeds(CNN)["hexes"],
    )
    for row in arrays(outputs)[0]:
        CNN.check([row[None]])


def test_a_buffer_that_has_changed_is_a_new_model(ohos):
    outputs = ohos(
        """const buffer = new ArrayBuffer(files[0].length / 2), results = [];
        const models = [];
        for (const file of files) {
          new Uint8Array(buffer).setFromHex(file);
          models.push(await ms.loadModelFromBuffer(buffer));
        }
        for (const model of models) results.push(...(await model.predict(model.getInputs())));
        return results.map(values);""",
        files=[adding(1).hex(), adding(2).hex(), adding(1).hex()],
    )
    assert outputs == [[1, 1], [2, 2], [1, 1]]


def adding(number):
    builder = Builder()
    return builder.output("AddFusion", builder.input([0.0, 0.0]), [float(number)] * 2).to_bytes()


def test_get_inputs_gives_fresh_tensors(ohos):
    assert ohos(
        """const model = await open("models/mlp_fp32");
        const [first] = fed(model, hexes);
        await model.predict([first]);
        const [second] = model.getInputs();
        return [first === second, values(first).some(Boolean), values(second).some(Boolean)];""",
        hexes=feeds(MLP)["hexes"],
    ) == [False, True, False]


@pytest.mark.parametrize(
    ("source", "spoil"),
    [
        ("fed(model, hexes)[0]", "input.setData(new ArrayBuffer(128))"),
        ("fed(model, hexes)[0]", "input.dispose()"),
        ("rt.tensor({ shape: [128], dtype: 'uint8', data: buffer })", "input.dispose()"),
        ("{ getData: () => buffer }", "new Uint8Array(buffer).fill(0)"),
        ("{ getData: () => new Float32Array(buffer) }", "buffer.transfer()"),
    ],
)
def test_predict_takes_any_get_data_and_copies_before_it_returns(ohos, source, spoil):
    outputs = ohos(
        f"""const model = await open("models/mlp_fp32"), buffer = unhex(hexes[0]);
        const input = {source}, inputs = [input];
        const predicting = model.predict(inputs);
        {spoil};
        inputs.pop();
        return packed(await predicting);""",
        hexes=feeds(MLP)["hexes"],
    )
    MLP.check(arrays(outputs))


def test_overlapping_predictions_each_get_their_own_result(ohos):
    cases = [MLP, CNN, CASES["models/multi_fp32"]]
    results = ohos(
        """const models = await Promise.all(cases.map(({ name }) => open(name)));
        const started = [];
        for (let round = 0; round < 10; round++) {
          for (const [index, model] of models.entries()) {
            const inputs = round % 2 ? model.getInputs() : fed(model, cases[index].hexes);
            started.push(model.predict(inputs));
          }
        }
        return (await Promise.all(started)).map(packed);""",
        cases=[{"name": case.name, **feeds(case)} for case in cases],
    )
    for index, case in enumerate(cases):
        recorded, of_zeros = results[index::6], results[index + 3 :: 6]
        for outputs in recorded:
            case.check(arrays(outputs))
        assert of_zeros == [of_zeros[0]] * 5
        assert of_zeros[0] != recorded[0]


def test_outputs_are_ordinary_tensors(ohos):
    best, again = ohos(
        """const model = await open("models/mlp_fp32"), inputs = fed(model, hexes);
        const [output] = await model.predict(inputs);
        using py = await rt.module("def best(a): return int(a.argmax())");
        const best = py.best(output);
        output.setData(new ArrayBuffer(output.dataSize));
        return [best, packed(await model.predict(inputs))];""",
        hexes=feeds(MLP)["hexes"],
    )
    assert best == np.argmax(MLP.outputs[0])
    MLP.check(arrays(again))


def test_a_loop_of_predictions_lets_timers_run(ohos):
    assert ohos(
        """const model = await open("models/mlp_fp32"), inputs = model.getInputs();
        let isStopped = false;
        setTimeout(() => { isStopped = true; });
        for (let round = 0; round < 1e5 && !isStopped; round++) await model.predict(inputs);
        return isStopped;"""
    )
