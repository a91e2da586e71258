"""Calls into packages with compiled code. The same file runs on a desktop and in a page."""

import boost_histogram
import contourpy
import numpy as np
from iminuit import Minuit
from iminuit.cost import LeastSquares


def results():
    generator = contourpy.contour_generator(z=np.add.outer(np.arange(4) ** 2, np.arange(5)))
    histogram = boost_histogram.Histogram(boost_histogram.axis.Integer(0, 4))
    histogram.fill(np.argsort([3.0, 1.0, 2.0, 0.5, 9.0]), weight=np.arange(5))
    x = np.arange(6)
    fit = Minuit(LeastSquares(x, 2 * x + 1, 0.1, lambda x, a, b: a * x + b), a=0, b=0).migrad()
    return [
        [line.round(9).tolist() for line in generator.lines(4.5)],
        histogram.values().tolist(),
        np.round(fit.values, 3).tolist(),
        int(np.arange(100000).sum()),
    ]
