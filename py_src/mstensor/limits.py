"""The limits that every tensor obeys; docs/limits.md lists them all."""

MAX_RANK = 32
# Upstream's dataSize, and each axis of its shape, is an int32.
MAX_TENSOR_BYTES = 2**31 - 1
MAX_AXIS_LENGTH = 2**31 - 1
