"""Writes the benchmark's ResNet-18 and MobileNetV2, with seeded weights, to build/bench-models.

    python -m tests.oracles.make_bench_models VENV/bin/python  # see lite.py for that environment

For each: NAME.onnx (NCHW input), the real converter's NAME.ms (NHWC input), NAME.in0.npy (NHWC)
and the real runtime's NAME.out0.npy. native.json holds its times for a prediction, by thread count.
"""

import argparse
import json
import math

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from tests.oracles.lite import Lite
from tests.paths import ROOT

FOLDER = ROOT / "build" / "bench-models"
REPEATS = 30


class Network:
    """Layers as PyTorch exports them for inference, with batch norms folded in."""

    def __init__(self):
        self.nodes, self.weights, self.channels = [], [], {"x": 3}
        self.random = np.random.RandomState(0)

    def constant(self, array):
        self.weights.append(numpy_helper.from_array(np.float32(array), f"w{len(self.weights)}"))
        return self.weights[-1].name

    def weight(self, *shape):
        return self.constant(self.random.standard_normal(shape) / math.sqrt(math.prod(shape[1:])))

    def bias(self, count):
        return self.constant(self.random.standard_normal(count) / 10)

    def node(self, op, *inputs, channels=None, **attributes):
        name = f"{op}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(op, inputs, [f"{name}_out"], name, **attributes))
        self.channels[f"{name}_out"] = channels or self.channels[inputs[0]]
        return f"{name}_out"

    def conv(self, x, channels, kernel, stride=1, group=1):
        return self.node(
            "Conv",
            x,
            self.weight(channels, self.channels[x] // group, kernel, kernel),
            self.bias(channels),
            channels=channels,
            kernel_shape=[kernel] * 2,
            strides=[stride] * 2,
            dilations=[1, 1],
            pads=[kernel // 2] * 4,
            group=group,
        )

    def relu6(self, x):
        return self.node("Clip", x, self.constant(0), self.constant(6))

    def classifier(self, x):
        x = self.node("Flatten", self.node("GlobalAveragePool", x))
        y = self.node("Gemm", x, self.weight(1000, self.channels[x]), self.bias(1000), transB=1)
        ports = [
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)]
            for name, shape in [("x", [1, 3, 224, 224]), (y, [1, 1000])]
        ]
        graph = helper.make_graph(self.nodes, "network", *ports, self.weights)
        opsets = [helper.make_opsetid("", 13)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString()


def resnet18():
    net = Network()
    x = net.node("Relu", net.conv("x", 64, 7, 2))
    x = net.node("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    for channels in (64, 64, 128, 128, 256, 256, 512, 512):
        stride = 1 if channels == net.channels[x] else 2
        y = net.conv(net.node("Relu", net.conv(x, channels, 3, stride)), channels, 3)
        shortcut = x if stride == 1 else net.conv(x, channels, 1, stride)
        x = net.node("Relu", net.node("Add", y, shortcut))
    return net.classifier(x)


def mobilenet_v2():
    net = Network()
    x = net.relu6(net.conv("x", 32, 3, 2))
    stages = [(16, 1, 1), (24, 2, 2), (32, 3, 2), (64, 4, 2), (96, 3, 1), (160, 3, 2), (320, 1, 1)]
    for channels, blocks, stride in stages:
        for block in range(blocks):
            y = x if channels == 16 else net.relu6(net.conv(x, 6 * net.channels[x], 1))
            width = net.channels[y]
            y = net.relu6(net.conv(y, width, 3, 1 if block else stride, group=width))
            y = net.conv(y, channels, 1)
            x = net.node("Add", x, y) if block else y
    return net.classifier(net.relu6(net.conv(x, 1280, 1)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", help="a Python 3.7 with mindspore-lite 2.0.0")
    image = np.random.RandomState(1).standard_normal((1, 224, 224, 3)).astype(np.float32)
    FOLDER.mkdir(parents=True, exist_ok=True)
    timings = {}
    with Lite(parser.parse_args().python) as lite:
        for build in (resnet18, mobilenet_v2):
            name, source = build.__name__, build()
            model = lite.convert(source)
            (FOLDER / f"{name}.onnx").write_bytes(source)
            (FOLDER / f"{name}.ms").write_bytes(model)
            timings[name] = {}
            for threads in (1, 2):
                (output,), seconds = lite.timed_run(model, [image], REPEATS, threads)
                timings[name][threads] = {
                    "median_ms": round(1000 * np.median(seconds), 2),
                    "min_ms": round(1000 * seconds.min(), 2),
                }
            np.save(FOLDER / f"{name}.in0.npy", image)
            np.save(FOLDER / f"{name}.out0.npy", output)
    (FOLDER / "native.json").write_text(json.dumps(timings, indent=2) + "\n")


if __name__ == "__main__":
    main()
