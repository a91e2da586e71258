import numpy as np
import pytest

from tests.e2e.ohos.cases import CASES, CNN, MLP, arrays, feeds
from tests.ms_builder import Builder


def check_rows(case, outputs, count):
    (rows,) = arrays(outputs)
    assert len(rows) == count
    for row in rows:
        case.check([row[None]])


def test_a_static_model_is_resized_at_once(ohos):
    resized, old, new, outputs = ohos(
        """const model = await open("models/cnn_fp32"), inputs = model.getInputs();
        const dims = [[3, 16, 20, 3]];
        const resized = model.resize(inputs, dims);
        dims[0][0] = 9;
        const [input] = model.getInputs();
        const outputs = await model.predict(fed(model, [hexes[0].repeat(3)]));
        return [resized, inputs[0].shape, [input.shape, input.dataSize], packed(outputs)];""",
        hexes=feeds(CNN)["hexes"],
    )
    assert (resized, old, new) == (True, [1, 16, 20, 3], [[3, 16, 20, 3], 11520])
    check_rows(CNN, outputs, 3)


@pytest.mark.parametrize(
    "arguments",
    [
        "inputs, []",
        "inputs, [[1, 16, 20, 3], [1]]",
        "inputs, [[16, 20, 3]]",
        "inputs, [[1, 0, 20, 3]]",
        "inputs, [[1, -32, 20, 3]]",
        "inputs, [[-1, 16, 20, 3]]",
        "inputs, [[1, 16, 20, 4]]",
        "inputs, [[1.5, 16, 20, 3]]",
        "inputs, [[NaN, 16, 20, 3]]",
        "inputs, [['1', 16, 20, 3]]",
        "inputs, [[1, , 20, 3]]",
        "inputs, [[1, 2 ** 16, 2 ** 16, 3]]",
        "inputs, [1, 16, 20, 3]",
        "inputs, [null]",
        "inputs",
        "[], [[2, 16, 20, 3]]",
        "[{}], [[2, 16, 20, 3]]",
        "null, [[2, 16, 20, 3]]",
    ],
)
def test_a_refusal_changes_nothing(ohos, arguments):
    resized, outputs = ohos(
        f"""const model = await open("models/cnn_fp32"), inputs = model.getInputs();
        return [model.resize({arguments}), packed(await model.predict(fed(model, hexes)))];""",
        hexes=feeds(CNN)["hexes"],
    )
    assert resized is False
    CNN.check(arrays(outputs))


def test_queued_predictions_keep_their_own_shapes(ohos):
    batches = [1, 2, 3, 4, 5, 6, 7, 2, 1]
    results = ohos(
        """const model = await open("models/mlp_fp32");
        const started = batches.map((batch) => {
          model.resize(model.getInputs(), [[batch, 32]]);
          return model.predict(fed(model, [hexes[0].repeat(batch)]));
        });
        return (await Promise.all(started)).map(packed);""",
        batches=batches,
        hexes=feeds(MLP)["hexes"],
    )
    for batch, outputs in zip(batches, results, strict=True):
        check_rows(MLP, outputs, batch)


def test_models_of_one_file_are_resized_apart(ohos):
    assert ohos(
        """const first = await open("models/mlp_fp32"), second = await open("models/mlp_fp32");
        first.resize(first.getInputs(), [[5, 32]]);
        const shapeOf = async (model) => (await model.predict(model.getInputs()))[0].shape;
        return [await shapeOf(first), await shapeOf(second)];"""
    ) == [[5, 10], [1, 10]]


def test_an_impossible_shape_rejects_at_predict_until_the_next_resize(ohos):
    case = CASES["ops/attention"]
    resized, error, outputs = ohos(
        """const model = await open("ops/attention");
        const resized = model.resize(model.getInputs(), [[1, 6, 12]]);
        await sleep(0);
        const error = await caught(() => model.predict(model.getInputs()));
        return [resized, error, await run(model, feeds)];""",
        feeds=feeds(case),
    )
    assert (resized, error["code"]) == (True, -1)
    assert "[[1,6,12]]" in error["message"]
    assert "Reshape: cannot view shape" in error["message"]
    case.check(arrays(outputs))


def test_channels_may_change_where_no_weight_fixes_them(ohos):
    builder = Builder()
    builder.output("Neg", builder.input(np.ones((1, 2, 2, 3), np.float32)))
    image = np.arange(20, dtype=np.float32).reshape(1, 2, 2, 5)
    outputs = ohos(
        "return run(await ms.loadModelFromBuffer(unhex(file)), feeds)",
        file=builder.to_bytes().hex(),
        feeds={"shapes": [list(image.shape)], "hexes": [image.tobytes().hex()]},
    )
    np.testing.assert_array_equal(arrays(outputs)[0], -image)


def test_a_dynamic_input_asks_for_a_resize(ohos):
    errors = ohos(
        """const model = await open("models/dynamic_fp32"), inputs = model.getInputs();
        return [
          await caught(() => inputs[0].setData(new ArrayBuffer(128))),
          await caught(() => model.predict(inputs)),
        ];"""
    )
    assert [error["code"] for error in errors] == [1000013, 401]
    for error in errors:
        assert all(words in error["message"] for words in ('"x"', "[-1, 32]", "call resize"))


def test_a_pool_takes_a_dynamic_image_smaller_than_its_window(ohos):
    builder = Builder()
    image = np.float32([3, 9, 4, 1]).reshape(1, 2, 2, 1)
    source = builder.input(image, shape=(1, -1, -1, 1))
    builder.output("MaxPoolFusion", source, kernel_size=[3, 3], strides=[1, 1], pad=[0] * 4)
    outputs = ohos(
        "return run(await ms.loadModelFromBuffer(unhex(file)), feeds)",
        file=builder.to_bytes().hex(),
        feeds={"shapes": [list(image.shape)], "hexes": [image.tobytes().hex()]},
    )
    assert arrays(outputs)[0].tolist() == [[[[9]]]]
