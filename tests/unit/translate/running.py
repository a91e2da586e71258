"""Runs translated models on the desktop's onnxruntime."""

import onnx
import onnxruntime


def session(model):
    onnx.checker.check_model(model, full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model, options)


def run(model, inputs):
    engine = session(model)
    names = [port.name for port in engine.get_inputs()]
    return engine.run(None, dict(zip(names, inputs, strict=True)))
