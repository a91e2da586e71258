"""Each fault has its code, prints nothing, and leaves the rest working."""

import pytest

from tests.e2e.ohos.cases import MLP, arrays, feeds
from tests.ms_builder import Builder
from tests.paths import needs_public

SET_UP = """const url = "/data/models/mlp_fp32.ms", buffer = await fetchBytes(url);
const model = await ms.loadModelFromBuffer(buffer), inputs = model.getInputs();"""


def check(error, code, words):
    assert (error["name"], error["code"]) == ("BusinessError", code)
    assert words in error["message"]


@pytest.mark.parametrize(
    ("call", "code", "words"),
    [
        ("ms.loadModelFromFile('')", 1000000, 'a model\'s path, got ""'),
        ("ms.loadModelFromFile(null)", 1000000, "got null"),
        ("ms.loadModelFromFile('/data/models/mlp_fp32.in0.npy')", 1000002, "mlp_fp32.in0.npy"),
        ("ms.loadModelFromFile('/')", 1000000, "an HTML page"),
        ("ms.loadModelFromFile(buffer)", 1000003, "a path or URL, got ArrayBuffer"),
        ("ms.loadModelFromBuffer(url)", 1000003, "an ArrayBuffer, got"),
        ("ms.loadModelFromBuffer()", 1000004, "got undefined"),
        ("ms.loadModelFromBuffer(null)", 1000004, "got null"),
        ("ms.loadModelFromBuffer(new ArrayBuffer(0))", 1000004, "empty"),
        ("ms.loadModelFromBuffer((buffer.transfer(), buffer))", 1000004, "detached"),
        ("ms.loadModelFromBuffer(new ArrayBuffer(64))", 1000005, "MSL2"),
        ("ms.loadModelFromBuffer(buffer.slice(0, 900))", 1000005, "truncated"),
        ("ms.loadModelFromFd(3)", 1000007, "in a browser"),
        ("ms.loadModelFromFile(url, {}, 'done')", 401, "a callback"),
        ("ms.loadTrainModelFromFile(url)", 1000009, "training is not supported"),
        ("ms.loadTrainModelFromBuffer(buffer, {})", 1000011, "training is not supported"),
        ("ms.loadTrainModelFromFd(3)", 1000012, "training is not supported"),
        ("model.predict()", 401, "an array of 1 input tensor, got undefined"),
        ("model.predict([])", 401, "1 input tensor, got 0"),
        ("model.predict([...inputs, ...inputs])", 401, "got 2"),
        ("model.predict(inputs[0])", 401, "an array"),
        ("model.predict([buffer])", 401, "got ArrayBuffer at index 0"),
        ("model.predict(Array(1))", 401, "got undefined at index 0"),
        ("model.predict(inputs, 1)", 401, "a callback, got 1"),
        ("model.predict([{ getData() {} }])", 401, 'tensor "x"'),
        ("model.predict([{ getData: () => new Int32Array(32) }])", 401, "got Int32Array"),
        ("model.predict((inputs[0].dispose(), inputs))", 401, "was disposed"),
        ("model.predict([{ getData: () => new ArrayBuffer(4) }])", 1000013, "128 bytes, got 4"),
    ],
)
def test_a_promise_rejects(ohos, call, code, words):
    error = ohos(f"{SET_UP} const promise = {call}; return caught(() => promise);")
    check(error, code, words)


@pytest.mark.parametrize(
    ("context", "words"),
    [
        ("null", "context: expected an object, got null"),
        ("'cpu'", "context: expected an object"),
        ("{ target: 'cpu' }", "context.target: expected an array"),
        ("{ target: [] }", '"cpu" among the targets'),
        ("{ target: ['nnrt'] }", "no NNRT device"),
        ("{ target: ['cpu', 'gpu'] }", 'context.target[1]: expected "cpu" or "nnrt", got "gpu"'),
        ("{ cpu: null }", "context.cpu"),
        ("{ cpu: { threadNum: -1 } }", "threadNum"),
        ("{ cpu: { threadAffinityMode: 3 } }", "threadAffinityMode: expected one of 0, 1, 2"),
        ("{ cpu: { threadAffinityCoreList: 0 } }", "threadAffinityCoreList"),
        ("{ cpu: { precisionMode: 16 } }", "precisionMode"),
        ("{ nnrt: { performanceMode: 5 } }", "performanceMode"),
        ("{ signal: true }", "context.signal: expected an AbortSignal"),
        ("{ nnrt: { priority: 4 } }", "priority"),
    ],
)
def test_a_bad_context(ohos, context, words):
    error = ohos(f"{SET_UP} return caught(() => ms.loadModelFromBuffer(buffer, {context}));")
    check(error, 1000001, words)


@pytest.mark.parametrize(
    ("call", "code", "words"),
    [
        ("ms.loadModelFromFile('', Boolean)", 1000000, "path"),
        ("ms.loadModelFromFile(url, { target: [] }, Boolean)", 1000001, "target"),
        ("ms.loadModelFromBuffer(null, Boolean)", 1000004, "null"),
        ("ms.loadModelFromBuffer(new ArrayBuffer(64), Boolean)", 1000005, "MSL2"),
        ("ms.loadModelFromBuffer(buffer.slice(0, 3), {}, Boolean)", 1000005, "MSL2"),
        ("ms.loadModelFromBuffer(buffer.slice(0, 8), Boolean)", 1000005, "truncated"),
        ("model.predict([], Boolean)", 401, "got 0"),
        ("model.trainMode = true", 801, "trainMode: training is not supported"),
        ("model.learningRate = 0.1", 801, "learningRate: training"),
        ("model.runStep(inputs)", 801, "runStep: training"),
        ("model.getWeights()", 801, "getWeights: training"),
        ("model.updateWeights(inputs)", 801, "updateWeights: training"),
        ("model.setupVirtualBatch(2, 0.1, 0.9)", 801, "setupVirtualBatch: training"),
        ("model.exportModel('a.ms')", 801, "exportModel: training"),
        ("model.exportWeightsCollaborateWithMicro('a.bin')", 801, "WithMicro: training"),
    ],
)
def test_a_call_throws(ohos, call, code, words):
    check(ohos(f"{SET_UP} return caught(() => {{ {call}; }});"), code, words)


def test_set_data_of_the_wrong_size(ohos):
    error = ohos(f"{SET_UP} return caught(() => inputs[0].setData(new ArrayBuffer(0)));")
    assert error["code"] == 1000013


def test_a_missing_file(ohos, page_js):
    page_js.expect_errors("404")
    error = ohos("return caught(() => ms.loadModelFromFile('/data/absent.ms'))")
    check(error, 1000000, 'cannot read "/data/absent.ms": the server answered 404')


def test_a_late_fault_of_the_callback_form_is_an_unhandled_rejection(ohos):
    calls, unhandled, taken = ohos(
        """let calls = 0;
        const cut = (await fetchBytes("/data/models/mlp_fp32.ms")).slice(0, 900);
        const start = () => ms.loadModelFromBuffer(cut, () => calls++);
        const { code } = await new Promise((done) => {
          const listen = (event) => { event.preventDefault(); done(event.reason); };
          addEventListener("unhandledrejection", listen, { once: true });
          start();
        });
        const taken = await caught(start);
        return [calls, code, taken.code];"""
    )
    assert (calls, unhandled, taken) == (0, 1000005, 1000005)


def test_one_error_lists_all_that_is_not_supported(ohos):
    builder = Builder()
    builder.output("Abs", builder.node("Custom", builder.input([1.0]), type="npu"), slot7=1)
    error = ohos(
        "return caught(() => ms.loadModelFromBuffer(unhex(file)))", file=builder.to_bytes().hex()
    )
    check(error, 1000005, "operator Custom is not supported")
    assert "\n- Abs: " in error["message"]


@needs_public
@pytest.mark.parametrize(
    ("name", "words"),
    [("conv_train_model", "training graph"), ("tinynet.om", "NPU"), ("lenet_2020_schema", "2020")],
)
def test_a_public_model_that_cannot_run(ohos, name, words):
    error = ohos("return caught(() => ms.loadModelFromFile(url))", url=f"/public/{name}.ms")
    check(error, 1000002, words)


def test_a_failed_inference_spoils_no_other(ohos):
    builder = Builder()
    builder.output("Reshape", [1.0] * 6, builder.input([2, 3]))
    before, error, after, other = ohos(
        """const model = await ms.loadModelFromBuffer(unhex(file));
        const reshape = async (...shape) =>
          (await model.predict([{ getData: () => Int32Array.from(shape).buffer }]))[0].shape;
        const other = run(await open("models/mlp_fp32"), feeds);
        return Promise.all([reshape(2, 3), caught(() => reshape(4, 4)), reshape(6, 1), other]);""",
        file=builder.to_bytes().hex(),
        feeds=feeds(MLP),
    )
    check(error, -1, "predict failed")
    assert (before, after) == ([2, 3], [6, 1])
    MLP.check(arrays(other))
