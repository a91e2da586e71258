"""What reading files costs: python -m tests.bench.bench_files

Times are processor time and memory is what tracemalloc sees, so a busy machine matters little.
"""

import io
import sys
import time
import tracemalloc
from functools import partial

import numpy as np
import safetensors.numpy

from tests.paths import ROOT

sys.path.insert(0, str(ROOT / "py_src"))

import mstensor
from mstensor import QuantParam
from mstensor.formats.tensor_table import TensorTable
from tests import file_cases as cases

MB = 10**6


def milliseconds(*actions, rounds=5):
    """The best time of each, taking turns."""
    best = [float("inf")] * len(actions)
    for _ in range(rounds):
        for index, action in enumerate(actions):
            start = time.process_time()
            action()
            best[index] = min(best[index], 1000 * (time.process_time() - start))
    return best


def peak_megabytes(action):
    tracemalloc.start()
    action()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / MB


def arrays(count, size=MB):
    values = np.random.default_rng(0).random(size // 4, np.float32)
    return {f"w{index}": values for index in range(count)}


def model(count, size=MB):
    return cases.model([cases.constant(each, name) for name, each in arrays(count, size).items()])


def written(kind, count, size=MB):
    return mstensor.write(arrays(count, size), kind=kind)


def compressed(count):
    file = io.BytesIO()
    np.savez_compressed(file, **arrays(count))
    return file.getvalue()


def packed(encode, compress_type, count):
    values = np.random.default_rng(0).normal(0, 1, count).round().astype(int).tolist()
    params = (QuantParam(0.5, 0, 4),)
    table = TensorTable("w", cases.INT8, (count,), 1, encode(values), params)
    table.compress_type = compress_type
    return cases.model([table])


def per_channel(count):
    params = tuple(map(QuantParam, range(count)))
    return cases.model([cases.constant(np.zeros(count, np.int8), quant_params=params)])


# Each: the kind, how to make a file, and the argument for the smaller of the two.
SCALING = {
    ".ms, 50 MB": ("ms", model, 5),
    ".ms, 5,000 tensors": ("ms", partial(model, size=16), 500),
    ".ms, 20,000 quant params": ("ms", per_channel, 2000),
    "bit-packed, 1M values": ("ms", partial(packed, partial(cases.bit_packed, bits=4), 0), 10**5),
    "INDEXING, 1M values": ("ms", partial(packed, partial(cases.indexed, bits=4), 1), 10**5),
    "SPARSE, 1M values": ("ms", partial(packed, lambda each: cases.sparse(each, 4, 3), 2), 10**5),
    "FSE, 1M values": ("ms", partial(packed, cases.fse_coded, cases.FSE_INT), 10**5),
    "record, 50 MB": ("record", partial(written, "record", 1), 5 * MB),
    ".npy, 50 MB": ("npy", partial(written, "npy", 1), 5 * MB),
    ".npz, 50 MB": ("npz", partial(written, "npz"), 5),
    ".npz, compressed, 10 MB": ("npz", compressed, 1),
    ".npz, 5,000 tensors": ("npz", partial(written, "npz", size=16), 500),
    ".safetensors, 50 MB": ("safetensors", partial(written, "safetensors"), 5),
    ".safetensors, 5,000 tensors": ("safetensors", partial(written, "safetensors", size=16), 500),
}
PEERS = {
    "npy": ("np.load", 1, lambda data: np.load(io.BytesIO(data))),
    "npz": ("np.load", 50, lambda data: dict(np.load(io.BytesIO(data)))),
    "safetensors": ("safetensors.numpy.load", 50, safetensors.numpy.load),
}


def scaling_rows(label, kind, make, scale):
    small, large = (partial(mstensor.read, make(n), kind=kind) for n in (scale, 10 * scale))
    # Ten results are held at once, so that the small file too needs fresh pages and cold caches.
    ours, ten_small = milliseconds(large, lambda: [small() for _ in range(10)])
    yield f"read {label}: time", "a tenth of it", ours, ten_small / 10, "ms", 12
    memory = peak_megabytes(large), peak_megabytes(small)
    yield f"read {label}: memory", "a tenth of it", *memory, "MB", 12


def rows():
    """(measure, peer, ours, theirs, unit, target ratio)"""
    data = model(50)
    size = len(data) / MB
    reading = size + peak_megabytes(partial(mstensor.read, data))
    yield "read a 50 MB .ms: peak memory, file included", "the file", reading, size, "MB", 2.5
    listing = peak_megabytes(partial(mstensor.ModelFile, data))
    yield "list a 50 MB .ms: peak memory", "the file", listing, size, "MB", 0.01
    for kind, (peer, count, load) in PEERS.items():
        data = written(kind, count, 50 * MB // count)
        times = milliseconds(partial(mstensor.read, data), partial(load, data))
        yield f"read a 50 MB .{kind}: time", peer, *times, "ms", 1.5
    for label, case in SCALING.items():
        yield from scaling_rows(label, *case)


if __name__ == "__main__":
    for measure, peer, ours, theirs, unit, target in rows():
        print(
            f"{measure:46} {ours:8.2f} {unit} / {theirs:7.2f} {unit} = {ours / theirs:6.3f} "
            f"(at most {target}) against {peer}"
        )
