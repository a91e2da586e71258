from importlib.resources import files

import contourpy
import nibabel
import numpy as np

from .routes import route

surveys = []


def survey(heights):
    grid = heights.reshape(4, 4)
    level = float((files(__name__) / "tables" / "level.txt").read_text())
    stored = nibabel.Nifti1Image(grid, np.eye(4)).to_bytes()
    surveys.append(grid)
    return {
        "contour": contourpy.contour_generator(z=grid).lines(level)[0].tolist(),
        "route": route(grid),
        "total": float(nibabel.Nifti1Image.from_bytes(stored).get_fdata().sum()),
    }
