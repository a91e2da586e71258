"""Runs models of the kinds that people export. It runs on a desktop too, which is the oracle."""

from pathlib import Path

import numpy as np
import onnxruntime as ort

HERE = Path(__file__).parent
ROWS = np.float32([[2, -1], [0, 4], [-8, 0.5]])
WEIGHTS_FOLDER = "session.model_external_initializers_file_folder_path"


def opened(name, options=None):
    return ort.InferenceSession(HERE / f"{name}.onnx", options)


def plain(value):
    """With every type in sight."""
    if isinstance(value, np.ndarray):
        return [value.dtype.name, list(value.shape), plain(value.tolist())]
    if isinstance(value, dict):
        return ["dict", plain([list(item) for item in value.items()])]
    return list(map(plain, value)) if isinstance(value, list) else repr(value)


def fault(work):
    try:
        work()
    except Exception as error:
        return type(error).__name__
    raise AssertionError("expected a fault")


def classifiers():
    found = []
    for session in map(opened, ["words", "numbers", "heads"]):
        names = [port.name for port in session.get_outputs()]
        found += [[port.name, port.type, port.shape] for port in session.get_outputs()]
        for rows in (ROWS, ROWS, -ROWS, ROWS[:1]):
            found += [session.run(wanted, {"x": rows}) for wanted in (None, names[::-1], names[1:])]
        found.append(fault(lambda session=session: session.run(["typo"], {"x": ROWS})))
    return found


def strings():
    session = opened("strings")
    texts = ["", "é", "\ufeff" + "long " * 9, '"日本語"\n', "😀"]
    feeds = [texts, texts[::-1], np.array(texts), np.array([*texts, 3], object)[::2], []]
    return [
        session.get_inputs()[0].type,
        *(session.run(None, {"x": feed}) for feed in feeds),
        # Equal shapes and only numbers out, yet another answer.
        *(session.run(["same"], {"x": [text]}) for text in ("a", "é")),
        fault(lambda: session.run(None, {"x": np.ones(2)})),
        fault(lambda: opened("location").run(None, {"x": np.array(["1", "2"])})),
    ]


def optionals():
    session = opened("optional")
    absent = [session.run(["has"], feed) for feed in ({"x": None}, {})]
    return [*absent, session.run(None, {"x": ROWS[0]})]


def run_options():
    session, options, feed = opened("location"), ort.RunOptions(), {"x": ROWS[0]}
    options.log_severity_level, options.logid = 4, "mine"
    options.add_run_config_entry("key", "value")
    found = [session.run(None, feed, options), options.get_run_config_entry("key")]
    options.terminate = True
    found.append(fault(lambda: session.run(None, feed, run_options=options)))
    options.terminate = False
    found.append(session.run(None, feed, options))
    return [*found, fault(lambda: session.run(None, feed, 3))]


def versions():
    return [opened(name).run(None, {"x": ROWS[0]}) for name in ("ir14", "opset28")]


def weights():
    options = ort.SessionOptions()
    options.add_session_config_entry(WEIGHTS_FOLDER, str(HERE / "other"))
    sessions = [opened(name) for name in ("location", "function", "branch")]
    sessions += [opened("branch", options)]
    sessions += [ort.InferenceSession((HERE / "branch.onnx").read_bytes(), options)]
    return [session.run(None, {"x": ROWS[0]}) for session in sessions]


def result(name):
    return plain(globals()[name]())
