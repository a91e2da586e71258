"""Small networks as exporters write them, each with the input shapes to record.

They go through the real converter. The first shapes are the model's own unless it is dynamic, and
rank 4 is NHWC there, as the converter makes it.
"""

import numpy as np
import onnx
import onnx.parser

MODELS = {}


def add(name, shapes, text, **weights):
    MODELS[name] = parse(name, text, **weights), shapes


def parse(name, text, **weights):
    """A tuple among `weights` is the shape of a random one."""
    model = onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["": 13]> {name} {text}')
    random = np.random.RandomState(0)
    for key, value in weights.items():
        is_shape = isinstance(value, tuple)
        array = (random.standard_normal(value) / 3).astype(np.float32) if is_shape else value
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.asarray(array), key))
    for index, node in enumerate(model.graph.node):
        node.name = f"{node.op_type}_{index}"
    return model.SerializeToString()


def longs(values):
    return np.array(values, np.int64)


CONV = "strides=[1, 1], dilations=[1, 1], kernel_shape=[3, 3], pads=[1, 1, 1, 1]"

add(
    "static_network",
    [[(1, 8, 8, 3)], [(2, 7, 6, 3)], [(1, 5, 13, 3)]],
    f"""(float[1, 3, 8, 8] x) => (float[1, 4, 8, 8] map, float[1, 5] scores) {{
        a = Conv <auto_pad="SAME_UPPER", strides=[2, 2], dilations=[1, 1], kernel_shape=[3, 3]>
            (x, w1)
        b = Relu(a)
        c = MaxPool <kernel_shape=[2, 2], strides=[2, 2], ceil_mode=1> (b)
        pooled = GlobalAveragePool(c)
        gate = Sigmoid(pooled)
        d = Mul(b, gate)
        e = Conv <{CONV}> (d, w2)
        map = Resize <mode="nearest"> (e, , scales)
        flat = Flatten(pooled)
        scores = Gemm <transB=1> (flat, w3, b3)
    }}""",
    w1=(4, 3, 3, 3),
    w2=(4, 4, 3, 3),
    w3=(5, 4),
    b3=(5,),
    scales=np.float32([1, 1, 2, 2]),
)

add(
    "dynamic_attention",
    [[(1, 3, 8)], [(2, 5, 8)]],
    """(float[batch, steps, 8] x) => (float[batch, steps, 8] y, int64[batch, steps] best) {
        shape = Shape(x)
        outer = Slice(shape, zero, two, zero)
        split_shape = Concat <axis=0> (outer, heads)
        q = MatMul(x, w)
        q_split = Reshape(q, split_shape)
        q_heads = Transpose <perm=[0, 2, 1, 3]> (q_split)
        k_heads = Transpose <perm=[0, 2, 3, 1]> (q_split)
        scores = MatMul(q_heads, k_heads)
        weights = Softmax <axis=-1> (scores)
        mixed = MatMul(weights, q_heads)
        merged = Transpose <perm=[0, 2, 1, 3]> (mixed)
        joined = Reshape(merged, shape)
        count = Gather <axis=0> (shape, scalar_one)
        places = Range(scalar_zero, count, scalar_one)
        embedded = Gather <axis=0> (table, places)
        y = Add(joined, embedded)
        best = ArgMax <axis=2, keepdims=0> (y)
    }""",
    w=(8, 8),
    table=(6, 8),
    zero=longs([0]),
    two=longs([2]),
    heads=longs([2, 4]),
    scalar_zero=longs(0),
    scalar_one=longs(1),
)

add(
    "dynamic_expand",
    [[(2, 3, 4)], [(3, 1, 4)]],
    """(float[batch, steps, 4] x) => (float[batch, more, 4] y, int64[3] size, float[n] flat) {
        shape = Shape(x)
        batch = Slice(shape, zero, one, zero)
        wanted = Concat <axis=0> (batch, keep)
        rank = Shape(wanted)
        ones = ConstantOfShape <value=int64[1] {1}> (rank)
        minus = Mul(ones, minus_one)
        kept = Equal(wanted, minus)
        target = Where(kept, ones, wanted)
        tokens = Expand(token, target)
        y = Concat <axis=1> (tokens, x)
        size = Shape(y)
        flat = Reshape(y, minus_one)
    }""",
    token=(1, 1, 4),
    zero=longs([0]),
    one=longs([1]),
    keep=longs([-1, -1]),
    minus_one=longs([-1]),
)

add(
    "dynamic_squeeze",
    [[(1, 4, 5, 3)], [(2, 3, 3, 3)]],
    f"""(float[batch, 3, height, width] x) => (float[batch, 4] y) {{
        a = Conv <{CONV}> (x, w1)
        pooled = GlobalAveragePool(a)
        squeezed = Squeeze(pooled)
        y = Sigmoid(squeezed)
    }}""",
    w1=(4, 3, 3, 3),
)

add(
    "dynamic_upsampling",
    [[(1, 4, 6, 2)], [(2, 7, 5, 2)]],
    f"""(float[batch, 2, height, width] x) => (float[batch, 2, h, w] y, int64[batch, 2, h, w] k) {{
        shape = Shape(x)
        outer = Slice(shape, zero, two, zero)
        plane = Slice(shape, two, four, zero)
        real_plane = Cast <to=1> (plane)
        scaled = Mul(real_plane, factor)
        floored = Floor(scaled)
        new_plane = Cast <to=7> (floored)
        sizes = Concat <axis=0> (outer, new_plane)
        a = Conv <{CONV}> (x, w1)
        y = Resize <mode="linear"> (a, , , sizes)
        k = Cast <to=7> (y)
    }}""",
    w1=(2, 2, 3, 3),
    zero=longs([0]),
    two=longs([2]),
    four=longs([4]),
    factor=np.float32(1.5),
)
