"""mstensor/tizen, against the examples and results of Tizen's API reference."""

import pytest

from tests.unit.test_tizen import ITEM_SIZES

PRELUDE = """
const { createML } = await import("/dist/tizen.js");
const ml = createML(rt);
const infoOf = (...entries) => {
    const info = new ml.TensorsInfo();
    for (const entry of entries) info.addTensorInfo(...entry);
    return info;
};
const counting = (...dimensions) => {
    const data = infoOf(["t", "UINT8", dimensions]).getTensorsData();
    data.setTensorRawData(0, [...Array(data.tensorsInfo.getTensorSize(0)).keys()]);
    return data;
};
const listed = (data) => [...data.getTensorRawData(0).data];
"""


@pytest.fixture
def tizen(page_js):
    return lambda body, **arguments: page_js(f"{PRELUDE} {{ {body} }}", **arguments)


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("return [new ml.TensorsInfo().count, info.count]", [0, 1]),
        ('return [info.addTensorInfo(null, "INT8", [1]), info.getTensorName(1)]', [1, ""]),
        ("return info.getDimensions(0)", [2, 2, 1, 1]),
        (
            'return ["0", " 0 ", 0.9, -0.5, false, null, 0n].map((i) => info.getTensorSize(i))',
            [4] * 7,
        ),
        ('return [info.getTensorName("0"), info.getTensorSize("-1")]', ["t", 4]),
        ('info.setDimensions("0", ["3", 2.5, true]); return info.getDimensions("0")', [3, 2, 1, 1]),
        ('return info.getTensorName(info.addTensorInfo(7, "INT8", ["1"]))', "7"),
        ('info.setTensorName("0", 0); return info.getTensorName(0)', "0"),
        ('info.setTensorType("0", ["INT8"]); return info.getTensorType("0")', "INT8"),
        (
            """using data = info.getTensorsData();
            data.setTensorRawData("0", [9], ["1", "1"], ["1", "-1"]);
            return [...data.getTensorRawData("0", [0, "1"], null).data];""",
            [0, 9],
        ),
        ('return ml.checkNNFWAvailability("TENSORFLOW_LITE", "CPU")', False),
        ('return ml.checkNNFWAvailability("ANY", "ANY", "custom")', False),
        ("return [info.getTensorName(0), info.getTensorType(0)]", ["t", "UINT8"]),
        ("info.setDimensions(0, [4, 4]); return info.getDimensions(0)", [4, 4, 1, 1]),
        ("info.setDimensions(0, Int32Array.of(5)); return info.getDimensions(0)", [5, 1, 1, 1]),
        ('info.setTensorName(0, "新しい"); return info.getTensorName(0)', "新しい"),
        ('info.setTensorType(0, "UINT16"); return info.getTensorType(0)', "UINT16"),
        (
            """info.addTensorInfo("u", "FLOAT32", [3, 2]);
            return [0, 1, -1].map((index) => info.getTensorSize(index));""",
            [4, 24, 28],
        ),
        (
            """const copy = info.clone();
            info.setDimensions(0, [9]);
            info.dispose();
            const isInfo = copy instanceof ml.TensorsInfo;
            return [isInfo, copy.getTensorName(0), copy.getDimensions(0)];""",
            [True, "t", [2, 2, 1, 1]],
        ),
        (
            """return [
                infoOf(["other", "UINT8", [2, 2, 1]]), infoOf(["t", "INT8", [2, 2]]),
                infoOf(["t", "UINT8", [4]]), infoOf(),
            ].map((other) => info.equals(other));""",
            [True, False, False, False],
        ),
        (
            """using data = info.getTensorsData();
            using second = info.getTensorsData();
            second.setTensorRawData(0, [1, 2, 3, 4]);
            data.tensorsInfo.setDimensions(0, [7]);
            const same = data.tensorsInfo.equals(info);
            info.dispose();
            return [data.count, same, data.tensorsInfo.getTensorName(0), listed(data)];""",
            [1, True, "t", [0, 0, 0, 0]],
        ),
    ],
)
def test_tensors_info(tizen, script, expected):
    assert tizen(f'using info = infoOf(["t", "UINT8", [2, 2]]); {script}') == expected


@pytest.mark.parametrize(
    ("dimensions", "region", "data", "shape"),
    [
        ([2, 3], [], [0, 1, 2, 3, 4, 5], [2, 3, 1, 1]),
        ([3, 3], [[1, 1], [1, 1]], [4], [1, 1, 1, 1]),
        ([3, 3], [[1, 1]], [4, 5, 7, 8], [2, 2, 1, 1]),
        ([3, 3], [[0, 1], [-1, 1]], [3, 4, 5], [3, 1, 1, 1]),
        ([4, 4], [[1, 0], [3, 2]], [1, 2, 3, 5, 6, 7], [3, 2, 1, 1]),
        ([4, 4], [[1, 0], [1, 1]], [1], [1, 1, 1, 1]),
        ([3, 4, 2, 2], [[1, 2, 0, 0], [1, 1, 1, 1]], [7], [1, 1, 1, 1]),
        ([3, 4, 2, 2], [[0, 1, 1, 1], [1, 1, 1, 1]], [39], [1, 1, 1, 1]),
    ],
)
def test_documented_reads(tizen, dimensions, region, data, shape):
    raw = tizen(
        """using data = counting(...dimensions);
        const raw = data.getTensorRawData(0, ...region);
        return { ...raw, data: [...raw.data] };""",
        dimensions=dimensions,
        region=region,
    )
    assert raw == {"data": data, "size": len(data), "shape": shape}


def test_documented_writes(tizen):
    states = tizen(
        """using data = counting(3, 3);
        return [[[13], [1, 1], [1, 1]], [[22], [2, 2]], [[10, 11, 12], [0, 1], [-1, 1]]].map(
            (write) => (data.setTensorRawData(0, ...write), listed(data)));"""
    )
    assert states == [
        [0, 1, 2, 3, 13, 5, 6, 7, 8],
        [0, 1, 2, 3, 13, 5, 6, 7, 22],
        [0, 1, 2, 10, 11, 12, 6, 7, 22],
    ]


@pytest.mark.parametrize(("type", "item_size"), ITEM_SIZES.items())
def test_each_type_has_its_typed_array(tizen, type, item_size):
    results = tizen(
        """using data = infoOf([null, type, [3]]).getTensorsData();
        data.setTensorRawData(0, [1, 2, 127]);
        const { data: array, size } = data.getTensorRawData(0);
        data.setTensorRawData(0, array.subarray(1), [0], [2]);
        const afterView = listed(data).map(Number);
        data.setTensorRawData(0, array.buffer);
        array.reverse();
        return [array.constructor.name, size, afterView, listed(data).map(Number)];""",
        type=type,
    )
    array = f"{'Big' * (type.endswith('INT64'))}{type.capitalize()}Array"
    assert results == [array, 3 * item_size, [2, 127, 127], [1, 2, 127]]


def test_64_bit_integers_keep_every_digit(tizen):
    digits = tizen(
        """using data = infoOf([null, "UINT64", [2]]).getTensorsData();
        data.setTensorRawData(0, [2n ** 64n - 1n, 2 ** 53 - 1]);
        return listed(data).map(String);"""
    )
    assert digits == [str(2**64 - 1), str(2**53 - 1)]


@pytest.mark.parametrize(
    ("call", "name"),
    [
        ('info.addTensorInfo("u", "UINT8", [2, 2, 2, 2, 2])', "InvalidValuesError"),
        ("info.setDimensions(0, [0])", "InvalidValuesError"),
        ("info.getDimensions(1)", "InvalidValuesError"),
        ("data.getTensorRawData(0, [2, 2], [2, 1])", "InvalidValuesError"),
        ("data.setTensorRawData(0, [1, 2])", "InvalidValuesError"),
        ("data.setTensorRawData(0, new Uint8Array(10))", "InvalidValuesError"),
        ("data.setTensorRawData(0, [256], [2, 2])", "InvalidValuesError"),
        ('info.setTensorType(0, "FLOAT16")', "TypeMismatchError"),
        ("info.setDimensions(0, 3)", "TypeMismatchError"),
        ("info.setDimensions(0, new Set([3]))", "TypeMismatchError"),
        ("info.addTensorInfo()", "TypeMismatchError"),
        ("info.addTensorInfoLike([1])", "TypeMismatchError"),
        ("info.equals(data)", "TypeMismatchError"),
        ("info.equals(null)", "TypeMismatchError"),
        ('info.setDimensions("first", [1])', "TypeMismatchError"),
        ("info.getDimensions()", "TypeMismatchError"),
        ("info.setTensorName(0, Symbol())", "TypeMismatchError"),
        ("info.setDimensions(2 ** 32, [1])", "InvalidValuesError"),
        ("info.setDimensions(0, [Infinity])", "InvalidValuesError"),
        ('ml.checkNNFWAvailability("tensorflow", "CPU")', "TypeMismatchError"),
        ('ml.checkNNFWAvailability("TENSORFLOW")', "TypeMismatchError"),
        ('data.setTensorRawData(0, "123456789")', "TypeMismatchError"),
        ("data.setTensor(0, info)", "TypeMismatchError"),
        ('infoOf(...Array(17).fill([null, "INT8", [1]]))', "AbortError"),
    ],
)
def test_a_refusal_has_tizens_name_and_changes_nothing(tizen, call, name):
    error, is_same, contents = tizen(
        f"""using data = counting(3, 3);
        const info = data.tensorsInfo;
        return [await caught(() => {call}), info.equals(data.tensorsInfo), listed(data)];"""
    )
    assert error["name"] == name
    assert error["code"] == {"TypeMismatchError": 17, "AbortError": 20}.get(name, 0)
    assert (is_same, contents) == (True, list(range(9)))


def test_use_after_dispose_aborts(tizen):
    errors = tizen(
        """const data = counting(2, 2);
        const info = data.tensorsInfo;
        for (const each of [data, info, data, info]) each.dispose();
        const uses = [
            () => data.getTensorRawData(0), () => data.count, () => data.tensorsInfo,
            () => info.getTensorsData(), () => info.count, () => infoOf().equals(info),
        ];
        return Promise.all(uses.map(caught));"""
    )
    assert {error["name"] for error in errors} == {"AbortError"}
    assert [error["message"] for error in errors] == [
        *["TensorsData is disposed"] * 3,
        *["TensorsInfo is disposed"] * 3,
    ]


def test_an_entry_converts_to_and_from_a_tensor(tizen):
    result = tizen(
        """const counted = Float32Array.from(Array(24).keys());
        using image = rt.tensor({ name: "image", shape: [1, 2, 4, 3], data: counted });
        using reversed = rt.ops.reshape(image, [3, 4, 2, 1]);
        const info = new ml.TensorsInfo();
        const index = info.addTensorInfoLike(image);
        using data = info.getTensorsData();
        data.setTensor(index, image);
        using back = data.getTensor(index);
        return {
            dimensions: info.getDimensions(index),
            pixel: [...data.getTensorRawData(index, [0, 2, 1], [-1, 1, 1]).data],
            back: [back.name, back.shape, back.equals(image)],
            reversed: (await caught(() => data.setTensor(index, reversed))).name,
        };"""
    )
    assert result == {
        "dimensions": [3, 4, 2, 1],
        "pixel": [18, 19, 20],
        "back": ["image", [1, 2, 4, 3], True],
        "reversed": "InvalidValuesError",
    }


@pytest.mark.parametrize(("argument", "got"), [("rt", "one from spawn()"), ("", "undefined")])
def test_only_a_runtime_on_this_thread_will_do(worker_js, argument, got):
    error = worker_js(
        f"""const {{ createML }} = await import("/dist/tizen.js");
        return caught(() => createML({argument}));"""
    )
    assert error["name"] == "TypeError"
    assert f"expected a runtime from load(), got {got}" in error["message"]
