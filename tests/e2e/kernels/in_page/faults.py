"""What NumPy says about calls that go wrong. The same file runs on a desktop and in a page."""

import warnings
import zlib
from itertools import product

import numpy as np

FLOAT_UFUNCS = (
    "add subtract multiply divide floor_divide remainder fmod divmod reciprocal square sqrt cbrt "
    "power float_power exp exp2 expm1 log log2 log10 log1p sin cos tan arcsin arccos arctan "
    "arctan2 sinh cosh tanh arcsinh arccosh arctanh hypot degrees radians maximum minimum fmax "
    "negative absolute floor rint sign copysign greater isfinite"
)


def said_by(function, *args):
    """The kinds of fault that the call warns of, or the name of its exception."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            function(*args)
        except Exception as error:
            return [type(error).__name__]
    return sorted({str(each.message).split(" encountered")[0] for each in caught})


def said_by_ufunc(name, letter):
    """For each awkward operand or pair: alone, amid others, and in place."""
    ufunc, largest = getattr(np, name), float(np.finfo(letter).max)
    values = [0, 1, -1, 2.5, -2.5, largest, -largest, np.inf, -np.inf, np.nan]
    said = {}
    for operands in product(values, repeat=ufunc.nin):
        amid = [np.full(70, 1.5 if name == "arccosh" else 0.5, letter) for _ in operands]
        for array, value in zip(amid, operands, strict=True):
            array[37] = value
        alone = said_by(ufunc, *np.array(operands, letter))
        said[str(operands)] = [alone, said_by(ufunc, *amid), said_by(ufunc, *amid, amid[0])]
    return said


def sums_among_gaps(letter):
    """A sum in place of long arrays with missing values, for no overflow and for one at a time."""
    rng = np.random.default_rng(0)
    found = []
    for share, place in product([0, 0.001, 0.3], [None, *range(0, 3001, 125)]):
        a, b = rng.integers(-99, 99, (2, 3001)).astype(letter)
        a[rng.random(3001) < share], b[rng.random(3001) < share] = np.nan, -np.inf
        if place is not None:
            a[place] = b[place] = np.finfo(letter).max
        found.append([said_by(np.add, a, b, a), zlib.crc32(repr(a.tolist()).encode())])
    return found


def outcome(expression):
    """What the expression warns of, and its value as Python's own numbers."""
    values = []
    said = said_by(lambda: values.append(np.asarray(eval(expression, {"np": np})).tolist()))
    return said, repr(values)


def warnings_of(source):
    """Under Python's own filters, as (message, file, line)."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("default")
        exec(compile(source, "pipeline.py", "exec"), {"np": np})
    return [(str(each.message), each.filename, each.lineno) for each in caught]


def raising(expression):
    with np.errstate(all="raise", under="ignore"):
        return outcome(expression)[0]


def ignoring(expression):
    with np.errstate(all="ignore"):
        return outcome(expression)[0]
