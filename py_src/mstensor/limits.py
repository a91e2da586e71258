"""The limits that every tensor and file obeys; docs/limits.md lists them all."""

import sys

MAX_RANK = 32
# Upstream's dataSize, and each axis of its shape, is an int32.
MAX_TENSOR_BYTES = 2**31 - 1
MAX_AXIS_LENGTH = 2**31 - 1

# All that wasm32 can address.
MAX_FILE_BYTES = 2**32 - 1
# A file that is read, or written to bytes, is one buffer. In Pyodide that is half as large.
MAX_BUFFER_BYTES = min(MAX_FILE_BYTES, sys.maxsize)
MAX_TENSORS = 100_000
MAX_NODES = 100_000
MAX_QUANT_PARAMS = 2_000_000
MAX_NPY_HEADER_BYTES = 65_535
MAX_SAFETENSORS_HEADER_BYTES = 100_000_000
MAX_HEADER_DEPTH = 16
# A file's compressed tensors may together decode to the allowance plus a multiple of its size.
DECODED_ALLOWANCE_BYTES = 2**29
MAX_DECODED_RATIO = 32
# FSE decodes one element at a time, so this bounds time. The converter stays below half of it.
MAX_FSE_ELEMENTS_PER_BYTE = 256


def max_decoded_bytes(file_size: int) -> int:
    return min(DECODED_ALLOWANCE_BYTES + MAX_DECODED_RATIO * file_size, MAX_FILE_BYTES)
