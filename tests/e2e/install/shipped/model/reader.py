from pathlib import Path

import numpy as np
import onnxruntime
import terrain

session = onnxruntime.InferenceSession(Path(__file__).with_name("digits.onnx"))


def classes():
    return session.run(None, {"image": np.zeros((1, 28, 28, 1), np.float32)})[0].size


def surveys():
    return len(terrain.surveys)


def fail():
    return 1 / 0
