"""Convert digits.onnx to digits.ms and score it, with MindSpore Lite 2.0.0 on Python 3.7."""

import argparse
from pathlib import Path

import mindspore_lite as lite
import numpy as np
import onnx

MODEL = Path(__file__).with_name("digits.ms")


def convert(onnx_file: Path) -> None:
    # The converter refuses a pool that states its dilations, even as 1.
    model = onnx.load(str(onnx_file))
    for node in model.graph.node:
        for attribute in list(node.attribute):
            if (node.op_type, attribute.name) == ("MaxPool", "dilations"):
                node.attribute.remove(attribute)
    onnx.save(model, str(onnx_file))

    converter = lite.Converter()
    converter.save_type = lite.ModelType.MINDIR_LITE
    converter.convert(lite.FmkType.ONNX, str(onnx_file), str(MODEL.with_suffix("")))
    MODEL.chmod(0o644)  # the converter leaves it readable by its owner alone


def accuracy(pictures: np.ndarray, labels: np.ndarray) -> float:
    context = lite.Context()
    context.target = ["cpu"]
    context.cpu.thread_num = 1
    model = lite.Model()
    model.build_from_file(str(MODEL), lite.ModelType.MINDIR_LITE, context)
    inputs = model.get_inputs()
    answers = []
    for picture in pictures:
        inputs[0].set_data_from_numpy(picture.reshape(1, 28, 28, 1))
        answers.append(model.predict(inputs)[0].get_data_to_numpy().argmax())
    return float(np.mean(np.array(answers) == labels))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where train_digits.py wrote its files")
    folder = parser.parse_args().folder
    convert(folder / "digits.onnx")
    held_out = np.load(folder / "held_out.npz")
    for kind in ("plain", "distorted"):
        print(f"{kind}: {accuracy(held_out[kind], held_out['labels']):.1%}")


if __name__ == "__main__":
    main()
