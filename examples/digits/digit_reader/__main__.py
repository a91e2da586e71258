"""The pipeline on a desktop. Usage: python -m digit_reader PHOTO"""

import json
import sys
from dataclasses import asdict

import numpy as np
from PIL import Image, ImageOps

from . import read_digits

photo = np.asarray(ImageOps.exif_transpose(Image.open(sys.argv[-1])).convert("RGB"))
print(json.dumps([asdict(reading) for reading in read_digits(photo)], indent=2))
