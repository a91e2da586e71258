"""Writes tests/data/more_ops: models, with the real MindSpore Lite's outputs for them.

python -m tests.oracles.make_more_ops VENV/bin/python  # see lite.py for that environment
"""

import argparse

import numpy as np

from tests.ms_builder import Builder
from tests.oracles import built_models, converted_models
from tests.oracles.lite import Lite
from tests.paths import DATA

FOLDER = DATA / "more_ops"


def record(lite, path, model, runs):
    arrays = {}
    for run, inputs in enumerate(runs):
        for side, tensors in [("in", inputs), ("out", lite.run(model, inputs))]:
            arrays |= {f"run{run}.{side}{index}": each for index, each in enumerate(tensors)}
    path.write_bytes(model)
    np.savez_compressed(path.with_suffix(".npz"), **arrays)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", help="a Python 3.7 with mindspore-lite 2.0.0")
    FOLDER.mkdir(exist_ok=True)
    with Lite(parser.parse_args().python, time_limit=10, quantised=True) as lite:
        for name, build in built_models.MODELS.items():
            builder = Builder()
            build(builder)
            record(lite, FOLDER / f"{name}.ms", builder.to_bytes(), [builder.feeds])
        for name, (source, runs) in converted_models.MODELS.items():
            inputs = [[built_models.f32(*shape) * 3 for shape in shapes] for shapes in runs]
            record(lite, FOLDER / f"{name}.ms", lite.convert(source), inputs)


if __name__ == "__main__":
    main()
