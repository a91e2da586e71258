"""Which kernel replaces what in NumPy. Importing this records it all, and changes nothing yet."""

from itertools import product

import numpy as np

from . import products, reductions, selection
from .native import KERNELS, LOOPS, multiarray, simd

switch_over = simd.switch_over

# For each dtype's letter, how the names of its kernels may end, the most particular first.
_ENDINGS = {
    "?": ["bool"],
    "b": ["i8", "bits8"],
    "B": ["u8", "bits8"],
    "h": ["i16", "bits16"],
    "H": ["u16", "bits16"],
    "i": ["i32", "bits32"],
    "I": ["u32", "bits32"],
    "l": ["i32", "bits32"],
    "L": ["u32", "bits32"],
    "q": ["i64", "bits64"],
    "Q": ["u64", "bits64"],
    "e": ["f16"],
    "f": ["f32"],
    "d": ["f64"],
    "g": [],
    "F": ["c64"],
    "D": ["c128"],
}
# Here "l" is C's long. To np.dtype it is the default integer.
_DTYPES = {letter: np.dtype(letter) for letter in _ENDINGS} | {
    "l": np.dtype(np.int32),
    "L": np.dtype(np.uint32),
}
_LETTERS = {type(dtype): letter for letter, dtype in _DTYPES.items()}
_NUMBERS = {type(dtype): dtype.num for dtype in _DTYPES.values()}
_SAME_ON_BOOLEANS = {
    "bitwise_and": "logical_and",
    "bitwise_or": "logical_or",
    "invert": "logical_not",
}

# Those that can turn finite numbers into others, by where an infinity is a division by zero:
# nowhere, where the first input is 0, where the second is, and everywhere. The order is C's.
_FAULTING = (
    "add subtract multiply square sqrt remainder fmod exp exp2 expm1 sin cos tan arcsin arccos "
    "sinh cosh arccosh hypot logaddexp logaddexp2 ldexp degrees rad2deg nextafter",
    "reciprocal power float_power",
    "divide floor_divide divmod",
    "log log2 log10 log1p arctanh",
)
_POLES = {name: pole for pole, names in enumerate(_FAULTING) for name in names.split()}
# Their one kernel serves these dtypes. The two that conjugate leave complex numbers to NumPy.
_PRODUCTS = dict.fromkeys(["matmul", "matvec"], "iIlLqQefdFD")
_PRODUCTS |= dict.fromkeys(["vecmat", "vecdot"], "iIlLqQefd")
_COMPARISONS = "equal not_equal less less_equal greater greater_equal"


def _kernel_for(name: str, letter: str) -> int | None:
    if letter in _PRODUCTS.get(name, ""):
        return KERNELS[name]
    if letter == "?":
        name = _SAME_ON_BOOLEANS.get(name, name)
    for ending in _ENDINGS.get(letter, ()):
        if kernel := KERNELS.get(f"{name}_{ending}"):
            return kernel
    return KERNELS["guarded"] if name in _POLES and letter in "efdgFD" else None


def _indexed_kernel_for(name: str, letter: str) -> int | None:
    if name not in _POLES:
        return None
    return _kernel_for(f"{name}_at", letter) or (
        KERNELS["guarded_at"] if letter in "efdgFD" else None
    )


def _place_loops() -> None:
    names = {name.rpartition("_")[0] for name in KERNELS} | {*_POLES, *_PRODUCTS, "invert"}
    for name in sorted(names):
        ufunc = getattr(multiarray, name, None)
        if not isinstance(ufunc, np.ufunc):
            continue
        for dtypes, (_, method) in simd.methods_of(ufunc).items():
            letter = _LETTERS.get(dtypes[0])
            is_uniform = dtypes[ufunc.nin - 1] is dtypes[0] or name == "ldexp"
            if letter and is_uniform and (kernel := _kernel_for(name, letter)):
                types = bytes([_NUMBERS[dtype] for dtype in dtypes])
                pole = _POLES.get(name, 0)
                LOOPS[ufunc, letter] = simd.replace_loop(method, ufunc.nin, types, kernel, pole)
                if kernel := _indexed_kernel_for(name, letter):
                    simd.replace_indexed_loop(method, kernel)
        if name == "matmul" or not (ufunc.signature or ufunc.nargs > 3 or name == "ldexp"):
            loops = [LOOPS[ufunc, letter] for letter in "?Bilqfd" if (ufunc, letter) in LOOPS]
            simd.add_shortcuts(ufunc, loops)


def _place_listed_loops() -> None:
    for name in _COMPARISONS.split():
        ufunc = getattr(np, name)
        listed = ufunc.types
        for letter in "bBhHiIlLqQ":
            if kernel := _kernel_for(name, letter):
                simd.replace_listed_loop(ufunc, listed.index(f"{letter}{letter}->?"), kernel)


def _place_dtype_functions() -> None:
    for name, letter in product(("argmax", "argmin", "dot"), _ENDINGS):
        if kernel := _kernel_for(name, letter):
            simd.replace_dtype_function(_DTYPES[letter], name, kernel)


def _place_casts() -> None:
    # Two of NumPy's types may have one name, as C's int and long do.
    named: dict[str, list[type]] = {}
    for letter, dtype in _DTYPES.items():
        name = "bool" if letter == "?" else f"{dtype.kind}{8 * dtype.itemsize}"
        named.setdefault(name, []).append(type(dtype))
    for name, kernel in KERNELS.items():
        if name.startswith("cast_"):
            _, sources, targets = name.split("_")
            for source, target in product(named[sources], named[targets]):
                simd.replace_cast(multiarray._get_castingimpl(source, target), kernel)


def _place_sorts() -> None:
    sorts = [KERNELS[name] for name in ("sort", "argsort", "partition", "argpartition")]
    for letter in "bBhHiIlLqQfd":
        simd.replace_sorts(_DTYPES[letter], *sorts)


def _place_hooks() -> None:
    for name, function, route in (
        ("dot", multiarray.dot, products.dot),
        ("array_dot", np.ndarray.dot, products.dot),
        ("inner", multiarray.inner, products.inner),
        ("convolve", multiarray.correlate, products.correlate),
        ("correlate", multiarray.correlate2, products.correlate),
        ("einsum", multiarray.c_einsum, products.einsum),
        ("where", multiarray.where, selection.where),
        ("reduce", np.ufunc.reduce, reductions.reduce),
        ("accumulate", np.ufunc.accumulate, None),
        ("argmax", np.ndarray.argmax, None),
        ("argmin", np.ndarray.argmin, None),
        ("get_item", "__getitem__", None),
        ("set_item", "__setitem__", None),
        ("take", np.ndarray.take, None),
        ("nonzero", np.ndarray.nonzero, None),
        ("bincount", multiarray.bincount, None),
    ):
        simd.add_hook(KERNELS[f"hook_{name}"], function, route)


_place_loops()
_place_listed_loops()
_place_dtype_functions()
_place_casts()
_place_sorts()
_place_hooks()
