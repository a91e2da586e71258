"""The pipeline on a desktop. Usage: python -m digit_reader MODEL PHOTO"""

import asyncio
import json
import sys
from dataclasses import asdict

import numpy as np
import onnxruntime
from PIL import Image, ImageOps

from . import read_digits

model, photo = sys.argv[1:]
session = onnxruntime.InferenceSession(model)


async def run_model(image: np.ndarray) -> np.ndarray:
    return session.run(["probabilities"], {"image": image})[0]


grey = np.asarray(ImageOps.exif_transpose(Image.open(photo)).convert("L"))
readings = asyncio.run(read_digits(grey, run_model))
print(json.dumps([asdict(reading) for reading in readings], indent=2))
