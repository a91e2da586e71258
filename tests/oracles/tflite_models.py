"""Writes small TFLite models to a folder. Runs on a Python with tensorflow-cpu 2.15.1."""

import sys
from pathlib import Path

import numpy as np
import tensorflow as tf
from tensorflow.keras import layers

FOLDER = Path(sys.argv[1])
IMAGE = (1, 8, 8, 4)
random = np.random.RandomState(0)
tf.keras.utils.set_random_seed(0)


def write(name, network, shape=IMAGE, int8=True, ports=tf.float32):
    x = tf.keras.Input(shape[1:], batch_size=1)
    model = tf.keras.Model(x, network(x))
    for weight in model.weights:
        if "bias" in weight.name or "alpha" in weight.name:
            weight.assign(random.standard_normal(weight.shape) / 10)
    converter = tf.lite.TFLiteConverter.from_keras_model(model)
    if int8:
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
        samples = random.uniform(-1, 1, (8, 1, *shape)).astype(np.float32)
        converter.representative_dataset = lambda: map(list, samples)
        converter.inference_input_type = converter.inference_output_type = ports
    (FOLDER / f"{name}.tflite").write_bytes(converter.convert())


def conv(x, channels=8, kernel=3, **settings):
    return layers.Conv2D(channels, kernel, padding="same", **settings)(x)


def classifier(x):
    x = conv(x, activation=tf.nn.relu6)
    y = layers.DepthwiseConv2D(3, padding="same", activation="relu")(x)
    x = layers.MaxPool2D()(x + conv(y, kernel=1))
    return layers.Dense(5, activation="softmax")(layers.Flatten()(x))


def arithmetic(x):
    a, b = conv(x), conv(x, dilation_rate=2)
    gated = [tf.sigmoid(a), a * tf.nn.relu6(a + 3) * (1 / 6), tf.nn.relu6(a * 4)]
    return [*gated, a - b, a * b, a * np.arange(8, dtype=np.float32), tf.abs(b)]


def movements(x):
    x = conv(x)
    return [
        conv(tf.concat([x, conv(x, 4, 1, activation="relu")], -1)),
        tf.pad(x, [(0, 0), (1, 2), (0, 1), (0, 0)]),
        tf.transpose(x, [0, 3, 1, 2]),
        x[:, 1:5, ::2],
        tf.gather(x, [0, 3], axis=1),
        tf.nn.depth_to_space(x, 2),
        tf.compat.v1.image.resize_bilinear(x, [13, 13], align_corners=True),
        layers.AveragePooling2D(3, 2, "same")(x),
        layers.GlobalAveragePooling2D()(x),
        tf.reduce_max(x, [1, 2]),
    ]


def attention(x):
    x = layers.Dense(8)(x)
    return tf.nn.softmax(tf.matmul(x, layers.Dense(8)(x), transpose_b=True)) @ x


def prelu(x):
    return layers.PReLU(shared_axes=[1, 2])(conv(x))


write("classifier_int8", classifier, ports=tf.int8)
write("classifier_uint8", classifier, ports=tf.uint8)
write("arithmetic", arithmetic)
write("movements", movements)
write("attention", attention, (1, 5, 6))
write("prelu", prelu, int8=False)
