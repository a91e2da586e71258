"""Runs one of ONNX's node tests. The same code runs on the desktop and in the runtime."""

import pickle
from pathlib import Path

import onnxruntime


def run(model, feeds):
    """The outputs for each feed, or the fault as text."""
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    try:
        session = onnxruntime.InferenceSession(model, options)
        return [session.run(None, feed) for feed in pickle.loads(feeds)]
    except Exception as error:
        return f"{type(error).__name__}: {error}"


def run_all():
    cases = pickle.loads(Path("cases.pickle").read_bytes())
    return pickle.dumps([run(*case) for case in cases])
