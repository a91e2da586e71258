"""Files for the readers' tests: models around given tables, and encoders written bit by bit."""

import io
import json
import struct
import zipfile
from collections import Counter

import flatbuffers
import numpy as np

from mstensor.formats.tensor_table import TensorTable, build_offsets, build_table

INT8, INT16, INT32, FLOAT32 = 32, 33, 34, 43
INDEXING, SPARSE, FSE, FSE_INT = 1, 2, 3, 5
QUANT_WEIGHT = 4


def constant(array, name="w", **fields):
    data_type = {"int8": INT8, "int16": INT16, "int32": INT32, "float32": FLOAT32}[array.dtype.name]
    defaults = {"data_type": data_type, "dims": array.shape, "data": array.tobytes()}
    return TensorTable(name=name, **(defaults | fields))


def node(tag, inputs, quant_type=QUANT_WEIGHT, **attributes):
    """`attributes` are the operator's scalars, as slot3=True; an int is an int64."""
    return tag, inputs, quant_type, attributes


def model(tables, nodes=(), *, version="MindSpore Lite 2.0.0", order=None, flag=None):
    """`order` lists the tables, which may repeat; `flag` is a bool slot of the graph to set."""
    builder = flatbuffers.Builder(sum(len(table.data) for table in tables) + 1024)
    text = builder.CreateString(version)
    built = [build_table(builder, table) for table in tables]
    tensors = build_offsets(builder, built if order is None else [built[each] for each in order])
    operators = build_offsets(builder, [_node(builder, *each) for each in nodes])
    builder.StartObject(11)
    for slot, offset in [(1, text), (7, tensors), (6, operators)]:
        builder.PrependUOffsetTRelativeSlot(slot, offset, 0)
    if flag:
        builder.PrependBoolSlot(flag, True, False)
    builder.Finish(builder.EndObject(), b"MSL2")
    return bytes(builder.Output())


def _node(builder, tag, inputs, quant_type, attributes):
    indices = builder.CreateNumpyVector(np.array(inputs, np.uint32))
    builder.StartObject(16)
    for key, value in attributes.items():
        add = builder.PrependBoolSlot if isinstance(value, bool) else builder.PrependInt64Slot
        add(int(key.removeprefix("slot")), value, 0)
    operator = builder.EndObject()
    builder.StartObject(2)
    builder.PrependUint8Slot(0, tag, 0)
    builder.PrependUOffsetTRelativeSlot(1, operator, 0)
    primitive = builder.EndObject()
    builder.StartObject(6)
    builder.PrependUOffsetTRelativeSlot(2, primitive, 0)
    builder.PrependUOffsetTRelativeSlot(3, indices, 0)
    builder.PrependInt32Slot(5, quant_type, 0)
    return builder.EndObject()


def bit_packed(values, bits):
    stream = "".join(f"{value + 2 ** (bits - 1):0{bits}b}" for value in reversed(values))
    word = 8 if bits < 8 else 16
    return int(stream, 2).to_bytes(-(-len(stream) // word) * word // 8, "little")


def indexed(values, bits):
    return high_bit_first(_table_and_indices(values, bits))


def sparse(values, bits, gap_bits, filler=0):
    entries, gaps, gap = [], [], 0
    for value in values:
        if value == filler and gap < 2**gap_bits - 1:
            gap += 1
        else:
            entries.append(value)
            gaps.append((gap, gap_bits))
            gap = 0
    head = [(gap_bits, 8), (len(entries), 32)]
    return high_bit_first(head + _table_and_indices(entries, bits) + gaps)


def high_bit_first(fields):
    stream = "".join(f"{value:0{width}b}" for value, width in fields if width)
    stream += "0" * (-len(stream) % 8)
    return int(stream, 2).to_bytes(len(stream) // 8, "big")


def _table_and_indices(values, bits):
    table = {value: index for index, value in enumerate(sorted(set(values)) or [0])}
    width = (len(table) - 1).bit_length()
    return [
        (len(table) % 2**bits, bits),
        *((value + 2 ** (bits - 1), bits) for value in table),
        *((table[value], width) for value in values),
    ]


def fse_coded(values, code="i"):
    """Textbook tANS. `code` is the struct code of the symbols' values."""
    counts = Counter(values)
    state_bits = len(counts).bit_length() + 3
    size = 2**state_bits
    frequency = {each: 1 + n * (size - len(counts)) // len(values) for each, n in counts.items()}
    frequency[values[0]] += size - sum(frequency.values())
    states, position = {each: [] for each in counts}, 0
    for value, count in frequency.items():
        for _ in range(count):
            states[value].append(position)
            position = (position + size // 2 + size // 8 + 3) % size
    states = {value: sorted(places) for value, places in states.items()}
    state, pieces = size, []
    for value in values:
        width = 0
        while state >> width >= 2 * frequency[value]:
            width += 1
        pieces.append(f"{state:b}"[-width:] if width else "")
        state = size + states[value][(state >> width) - frequency[value]]
    stream = "".join(pieces) + f"{state:b}"[1:]
    whole = len(stream) // 64 * 64
    words = [int(stream[start : start + 64], 2) for start in range(0, whole, 64)]
    count, padding = len(counts), 4 * (len(counts) % 2)
    return struct.pack(
        f"<HHI{count}I{padding}x{count}{code}{padding}x{len(words)}QQB",
        *(count, state_bits, len(words) + 1, *frequency.values(), *frequency, *words),
        *(int(stream[whole:].ljust(64, "0"), 2), len(stream) - whole),
    )


def npy(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


def npy_with_header(header, data=b""):
    return b"\x93NUMPY\2\0" + struct.pack("<I", len(header)) + header.encode() + data


def archive(members, method=zipfile.ZIP_STORED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as zipped:
        for name, content in members.items():
            zipped.writestr(zipfile.ZipInfo(name), content, method)
    return file.getvalue()


def safetensors_with_header(header, data=b""):
    text = header if isinstance(header, bytes) else json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + data
