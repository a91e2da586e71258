"""`predict` refuses one of our tensors that contradicts its input, and takes plain bytes."""

import numpy as np
import pytest

from mstensor.formats.ms import ModelFile
from tests.e2e.ohos.cases import CASES, CNN, arrays, feeds
from tests.ms_builder import Builder

# The input is float32 [1, 16, 20, 3], NHWC.
PREDICT = """const model = await open("models/cnn_fp32"), data = unhex(hexes[0]);
using input = rt.tensor({{ data, ...{} }});
"""


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ("{ shape: [1, 3, 16, 20], format: 'NCHW' }", 'pass { format: "NHWC" } to fromImage'),
        ("{ shape: [1, 16, 20, 3], format: 'NCHW' }", "A reshape moves no data"),
        ("{ shape: [1, 3, 16, 20] }", "its axes in another order"),
        ("{ shape: [3, 16, 20] }", "transpose"),
        ("{ shape: [1, 20, 16, 3], format: 'NHWC' }", "or resize the model"),
        ("{ shape: [1, 3, 32, 10], format: 'NCHW' }", "expected NHWC [1, 16, 20, 3], got NCHW"),
        ("{ shape: [1, 32, 10, 3], format: 'NHWC' }", "or resize the model"),
        ("{ shape: [1, 16, 20, 3], dtype: 'int32' }", 'ops.astype(tensor, "float32")'),
        ("{ shape: [960], dtype: 'int32' }", "expected float32, got int32"),
        ("{ shape: [1920], dtype: 'float16' }", "got float16"),
        ("{ shape: [1, 32, 40, 3], dtype: 'uint8', format: 'NHWC' }", "got uint8"),
    ],
)
def test_a_contradiction_is_refused_with_its_remedy(ohos, spec, words):
    script = f"{PREDICT.format(spec)} return caught(() => model.predict([input]));"
    error = ohos(script, hexes=feeds(CNN)["hexes"])
    assert (error["name"], error["code"]) == ("BusinessError", 401)
    assert words in error["message"]


@pytest.mark.parametrize(
    "spec",
    [
        "{ shape: [960] }",
        "{ shape: [1, 960], format: 'NCHW' }",
        "{ shape: [16, 20, 3] }",
        "{ shape: [320, 3] }",
        "{ shape: [1, 16, 20, 3], format: 'NHWC' }",
        "{ shape: [3840], dtype: 'uint8' }",
        "{ shape: [960, 4], dtype: 'uint8' }",
    ],
)
def test_the_same_elements_in_the_same_order_are_taken(ohos, spec):
    script = f"{PREDICT.format(spec)} return packed(await model.predict([input]));"
    CNN.check(arrays(ohos(script, hexes=feeds(CNN)["hexes"])))


@pytest.mark.parametrize(
    ("spec", "remedies"),
    [
        ("{ shape: [1, 16, 20, 3], dtype: 'uint8' }", ["ops.astype"]),
        ("{ shape: [960], dtype: 'float64' }", ["ops.astype"]),
        ("{ shape: [1, 8, 8, 3], format: 'NHWC' }", ["resize the image"]),
        ("{ shape: [1, 3, 16, 20], dtype: 'uint8', format: 'NCHW' }", ["astype", "toFormat"]),
    ],
)
def test_a_wrong_size_keeps_its_code_and_names_its_cause(ohos, spec, remedies):
    error = ohos(
        f"""const model = await open("models/cnn_fp32");
        using input = rt.tensor({spec});
        return caught(() => model.predict([input]));"""
    )
    assert error["code"] == 1000013
    assert all(words in error["message"] for words in ["needs 3840 bytes", *remedies])


def test_an_image_needs_the_models_layout(ohos):
    error, direct, mended = ohos(
        """const model = await open("models/cnn_fp32");
        const photo = await (await fetch("/samples/photo.jpg")).blob(), size = [20, 16];
        using planes = await rt.fromImage(photo, { size });
        using pixels = await rt.fromImage(photo, { size, format: "NHWC" });
        using moved = rt.ops.toFormat(planes, "NHWC");
        return [
          await caught(() => model.predict([planes])),
          packed(await model.predict([pixels])),
          packed(await model.predict([moved])),
        ];"""
    )
    assert 'ops.toFormat(tensor, "NHWC")' in error["message"]
    assert direct == mended


@pytest.mark.parametrize(
    ("shape", "given", "is_refused"),
    [
        ([1, 3, 3, 3], [1, 3, 3, 3], True),
        ([1, 2, 3, 1], [1, 1, 2, 3], False),
        ([1, 8, 8, 16], [1, 8, 8, 16], True),
        # The file's label cannot be meant.
        ([1, 3, 8, 8], [1, 3, 8, 8], False),
    ],
)
def test_a_label_counts_where_it_changes_the_order(ohos, shape, given, is_refused):
    builder = Builder()
    builder.output("Abs", builder.input(np.zeros(shape, np.float32)))
    error = ohos(
        """const model = await ms.loadModelFromBuffer(unhex(file));
        using input = rt.tensor({ shape, format: "NCHW" });
        return caught(() => model.predict([input]));""",
        file=builder.to_bytes().hex(),
        shape=given,
    )
    assert bool(error) == is_refused


@pytest.mark.parametrize("dtype", ["int8", "uint8"])
def test_quantised_ports_carry_their_params_and_refuse_others(ohos, dtype):
    case = CASES[f"quantised/tflite_classifier_{dtype}_ports"]
    params, total, outputs, error = ohos(
        """const model = await open(name), [input] = fed(model, hexes);
        using real = rt.ops.dequantize(input);
        using again = rt.ops.quantize(real, input.quantParams, null, input.dtype);
        using other = rt.ops.withQuantParams(again, [{ scale: 2 * input.quantParams[0].scale }]);
        const [output] = await model.predict([again]);
        using scores = rt.ops.dequantize(output);
        return [
          [input, output].map((each) => each.quantParams.map((p) => [p.scale, p.zeroPoint])),
          values(scores).reduce((sum, score) => sum + score),
          packed([output]),
          await caught(() => model.predict([other])),
        ];""",
        name=case.name,
        hexes=feeds(case)["hexes"],
    )
    model = ModelFile(case.model)
    ports = [*model.inputs, *model.outputs]
    assert params == [[[p.scale, p.zero_point] for p in port.quant_params] for port in ports]
    assert total == pytest.approx(1, abs=0.05)
    case.check(arrays(outputs))
    assert (error["code"], "the input's own quantParams" in error["message"]) == (401, True)


def test_any_true_byte_counts_as_one(ohos):
    builder = Builder()
    builder.output("LogicalNot", builder.input([True, True, False]), dtype="bool")
    assert ohos(
        """const model = await ms.loadModelFromBuffer(unhex(file));
        return values((await model.predict(fed(model, ["ff0200"])))[0]);""",
        file=builder.to_bytes().hex(),
    ) == [0, 0, 1]


def test_a_setting_stands_in_for_an_nnrt_device(ohos):
    count, outputs, afterwards = ohos(
        """const url = "/data/models/cnn_fp32.ms";
        configure({ nnrt: true });
        const devices = ms.getAllNNRTDeviceDescriptions();
        const context = { target: ["nnrt"], nnrt: { deviceID: devices[0].deviceID() } };
        const loading = ms.loadModelFromFile(url, context);
        configure({ nnrt: undefined });
        const afterwards = await caught(() => ms.loadModelFromFile(url, context));
        return [devices.length, await run(await loading, feeds), afterwards.message];""",
        feeds=feeds(CNN),
    )
    CNN.check(arrays(outputs))
    assert (count, "configure({ nnrt: true })" in afterwards) == (1, True)
