"""Names the known difference that explains a finding, if its values bear that out."""

import ast
import builtins
import math
import re
from pathlib import Path
from typing import Any

import numpy as np

from .compare import Finding
from .user_code import BUILT_IN
from .values import Group, Numbers, Raised, plain

PLATFORM = "code that asks which platform or version it runs on, and gets another answer."
POINTER_SIZE = "32 bits in sys.maxsize, C's long or a compiled package's integers. Use np.int64."
TIES = 'ties in an unstable sort, whose order depends on the processor. Use kind="stable".'
PARTITION = "the order within the parts of a partition, which depends on the processor. Sort them."
SIGNS = (
    "the sign of an eigenvector or singular vector, which is arbitrary, so that one side's is "
    "mirrored. Choose it yourself, as by making each vector's largest element positive."
)
BASIS = (
    "a decomposition with several right answers: its vectors' signs and order are arbitrary, as is "
    'the basis for equal values. Sort them, or give multivariate_normal method="cholesky".'
)
QUANTISED = (
    "a dynamically quantised ONNX network. Its 8-bit steps magnify the last bits, and its products "
    "are exact in the runtime but can saturate on x86. See docs/onnxruntime.md#quantised-models."
)
ROUNDING = (
    "floating-point rounding. The two sides add in another order and have their own exp, log and "
    "sin. A subtraction of near values, a threshold or an ill-conditioned matrix magnifies that."
)
FLOAT_ERRORS = "a floating-point error that only one side reports. Test the values instead."
RANDOM = (
    "a value that changes from run to run on the desktop too, such as unseeded random numbers or "
    "the time. Seed the generator, as in np.random.default_rng(0), and send timings to `logging`."
)
SET_ORDER = "the order of a set, which follows hashes that differ in the runtime. Use sorted()."
LONG_DOUBLE = "np.longdouble, whose precision depends on the processor. Use float64."
MEMORY = "the runtime's memory, which ends at 4 GB, and at 2 GB for one array. Work in pieces."
HASH = "hash(), which has 32 bits in the runtime, and for text changes in each run. Use hashlib."
THREADS = "threads or processes, which the runtime does not have. Use a pool, or a plain loop."
MISSING = "a module that only one side has. Install it on both, with --package for the runtime."
STATE = "Freshly imported, both sides agree. So an earlier call, a patch or np.empty is the cause."

# Patterns for an exception as "Kind: message", and for the source of the code that differs.
_BY_EXCEPTION = {
    r"^FloatingPointError|^RuntimeWarning: .* encountered in": FLOAT_ERRORS,
    r"^LinAlgError: .*(Singular|positive definite)": ROUNDING,
    r"^(ModuleNotFound|Import)Error": MISSING,
    r"start new thread|does not support processes": THREADS,
    r"^MemoryError|array is too big|[Mm]aximum allowed": MEMORY,
    r"C (ssize_t|long)\b|index-sized": POINTER_SIZE,
}
_BY_SOURCE = {
    r"^hash\(": HASH,
    r"\b(c?longdouble|float128|complex256)\b": LONG_DOUBLE,
    r"\b(maxsize|c_u?long|np\.u?long|getsizeof|calcsize)\b": POINTER_SIZE,
    r"\b(platform|os\.name|sys\.version\w*|__version__)\b": PLATFORM,
}
_DECOMPOSITIONS = ("eig", "eigh", "svd", "qr", "schur", "null_space", "multivariate_normal")
# Operations whose last bits differ even for equal inputs.
_ROUNDS = (
    r"MatMult|Pow|.*(dot|mul|fft[2n]?|solve|inv|det|sin|cos|tan)h?|(exp|log)(2|10|m1|1p)?|einsum"
    r"|inner|norm|lstsq|polyfit|cholesky|eigvalsh?|co(v|rrcoef|nvolve|rrelate)|.*power|arctan2"
)


def likely(found: Finding, node: Any = None, operands: Any = (), rounded_at: str = "") -> str:
    """`node` computed the value from `operands`. `rounded_at` is where last bits first differed."""
    code = ast.unparse(node) if node else ""
    by_source = next((cause for key, cause in _BY_SOURCE.items() if re.search(key, code)), "")
    if errors := [each for each in (found.desktop, found.runtime) if isinstance(each, Raised)]:
        text = f"{errors[0].kind}: {errors[0].message}"
        return next((why for key, why in _BY_EXCEPTION.items() if re.search(key, text)), by_source)
    # Only the outermost operation can be at fault, since its parts were found equal.
    called = ast.unparse(node.func).rpartition(".")[2] if isinstance(node, ast.Call) else ""
    rounds = re.fullmatch(_ROUNDS, called or type(getattr(node, "op", None)).__name__)
    arrays = [array for each in operands if (array := _as_array(each)).size]
    desktop, runtime = _as_array(found.desktop), _as_array(found.runtime)
    is_comparable = desktop.size > 0 and desktop.shape == runtime.shape
    if any(each.dtype.char in "gG" for each in arrays):
        return LONG_DOUBLE
    is_unstable = called == "argsort" and not re.search("'stable'|'mergesort'|stable=True", code)
    if is_unstable and any(np.unique(each).size < each.size for each in arrays):
        return TIES
    if called in ("partition", "argpartition") and is_comparable:
        return PARTITION
    if called in _DECOMPOSITIONS and is_comparable and not _is_near(desktop, runtime):
        return SIGNS if _is_near(abs(desktop), abs(runtime)) else BASIS
    if (desktop.dtype.name, runtime.dtype.name) in (("int64", "int32"), ("uint64", "uint32")):
        # The narrower type is at fault only where a value does not fit it.
        by_source = POINTER_SIZE if (desktop.astype(runtime.dtype) != desktop).any() else ""
    if by_source:
        return by_source
    kinds = {each.kind if isinstance(each, Group) else type(each).__name__ for each in operands}
    if kinds & {"set", "frozenset"} and not rounds:
        return SET_ORDER
    if called and any(map(_has_quantised_network, operands)):
        return QUANTISED
    floats = [each for each in (desktop, *arrays) if each.size and each.dtype.kind in "fc"]
    # Python's and NumPy's other operations are exact, so they differ only if their inputs do.
    is_known = not called or any(hasattr(each, called) for each in (np, np.ndarray, math, builtins))
    callee = next((each for each in operands if getattr(each, "__name__", 0) == called), None)
    is_known &= (getattr(callee, "__module__", None) or "numpy").partition(".")[0] in BUILT_IN
    is_near = is_comparable and desktop.dtype.kind in "fc" and _is_near(desktop, runtime)
    if floats and (rounds or is_near or (rounded_at and is_known)):
        where = f" The last bits first differ at {rounded_at}." if rounded_at else ""
        is_narrow = any(each.real.itemsize < 8 for each in floats)
        remedy = "Compute in float64" if is_narrow else "Use a stabler formula"
        return f"{ROUNDING}{where} {remedy}, or allow for it with rtol and atol."
    return ""


def _as_array(value: Any) -> np.ndarray:
    """Empty for anything but numbers."""
    value = plain(value, "step") if type(value) in (list, tuple) else value
    value = value.array if isinstance(value, Numbers) else value
    array = np.asarray(value if isinstance(value, np.ndarray | np.generic | int | float) else [])
    return array if array.dtype.kind in "iubfc" else np.empty(0)


def _is_near(desktop: np.ndarray, runtime: np.ndarray) -> bool:
    limit = np.sqrt(np.finfo(np.result_type(desktop, np.float32)).eps)
    return bool(np.abs(desktop - runtime).max() <= limit * np.abs(desktop).max())


def _has_quantised_network(value: Any, depth: int = 3) -> bool:
    """Whether it is such an ONNX Runtime session, or a library's object that holds one."""
    names = getattr(value, "__dict__", {}) if not isinstance(value, type | type(np)) else {}
    if "_model_path" in names:
        model = names.get("_model_bytes") or Path(names["_model_path"]).read_bytes()
        return b"DynamicQuantize" in model
    return depth > 0 and any(_has_quantised_network(each, depth - 1) for each in names.values())
