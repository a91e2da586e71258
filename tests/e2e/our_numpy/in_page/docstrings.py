"""The values of the examples in NumPy's docstrings. The same file runs on both sides."""

import contextlib
import doctest
import importlib
import io
import re
import tempfile
import warnings

import numpy as np

MODULES = "linalg fft random ma polynomial strings char rec emath lib.stride_tricks lib.npyio"
CLASSES = [np.ndarray, np.ufunc, np.ma.MaskedArray, np.random.Generator, np.random.RandomState]
# These reach for the network, draw, or show memory that nothing has set.
LEFT_OUT = re.compile(
    r"https?://|ftp://|DataSource|matplotlib|empty|masked_all|np\.(nd|rec)array\(|\.test\("
)


def docstrings():
    owners = {"np": np, **{each.__name__: each for each in CLASSES}}
    for name in MODULES.split():
        owners[name] = getattr(np, name, None) or importlib.import_module(f"numpy.{name}")
    seen = set()
    for prefix, owner in owners.items():
        for name in sorted(getattr(owner, "__all__", None) or dir(owner)):
            text = getattr(getattr(owner, name, None), "__doc__", None)
            if isinstance(text, str) and text not in seen and not name.startswith("_"):
                seen.add(text)
                with contextlib.suppress(ValueError):
                    yield f"{prefix}.{name}", doctest.DocTestParser().get_examples(text)


def described(value):
    """Floats as a list, for a comparison that allows for rounding, and all else as text."""
    if isinstance(value, tuple | list):
        return {"parts": [described(each) for each in value]}
    if not isinstance(value, np.ndarray | np.generic | float | complex):
        return {"text": re.sub(r"0x[0-9a-fA-F]+", "", repr(value))}
    array = np.ma.filled(value) if np.ma.isMaskedArray(value) else np.asarray(value)
    head, flat = f"{array.dtype} {array.shape}", np.asarray(array).ravel()[:1000]
    if array.dtype.kind not in "fc":
        return {"text": f"{head} {flat.tolist()}"}
    return {"text": head, "floats": np.nan_to_num(flat.astype(complex).view(float)).tolist()}


def value_of(source, names):
    try:
        code = compile(source, "example", "eval")
    except SyntaxError:
        return exec(source, names)
    return eval(code, names)


def values():
    found, default_rng = {}, np.random.default_rng
    np.random.default_rng = lambda seed=0: default_rng(seed)
    try:
        for name, examples in docstrings():
            if any(LEFT_OUT.search(example.source) for example in examples):
                continue
            names = {"np": np}
            np.random.seed(0)
            with contextlib.ExitStack() as stack:
                stack.enter_context(
                    contextlib.chdir(stack.enter_context(tempfile.TemporaryDirectory()))
                )
                stack.enter_context(contextlib.redirect_stdout(io.StringIO()))
                stack.enter_context(warnings.catch_warnings(action="ignore"))
                stack.enter_context(np.printoptions())
                stack.enter_context(np.errstate())
                for number, example in enumerate(examples):
                    with contextlib.suppress(Exception):
                        if (value := value_of(example.source, names)) is not None:
                            found[f"{name} {number}: {example.source.strip()}"] = described(value)
    finally:
        np.random.default_rng = default_rng
    return found
