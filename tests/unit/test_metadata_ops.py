"""rename, with_quant_params, with_format, to_format and reshape."""

import itertools

import numpy as np
import pytest

from mstensor import Format, QuantParam, Tensor, ops

PARAMS = tuple(QuantParam(scale) for scale in (1.0, 2.0, 3.0))


def image(format="NCHW"):
    values = np.arange(120, dtype=np.int8).reshape(2, 3, 4, 5)
    return Tensor(values, name="x", format=format, quant_params=PARAMS, quant_axis=1)


def metadata(tensor):
    members = ("name", "shape", "format", "quant_params", "quant_axis")
    return {member: getattr(tensor, member) for member in members}


@pytest.mark.parametrize(
    ("operation", "arguments", "changes"),
    [
        (ops.rename, ["y"], {"name": "y"}),
        (ops.with_format, ["NHWC"], {"format": Format.NHWC}),
        (ops.with_format, [-1], {"format": Format.DEFAULT_FORMAT}),
        (ops.to_format, ["NCHW"], {}),
        (ops.with_quant_params, [[]], {"quant_params": (), "quant_axis": None}),
        (ops.with_quant_params, [PARAMS[:2], 0], {"quant_params": PARAMS[:2], "quant_axis": 0}),
        (ops.reshape, [[2, 3, -1, 2]], {"shape": (2, 3, 10, 2)}),
        (
            ops.reshape,
            [[1, 2, 3, 4, 5]],
            {"shape": (1, 2, 3, 4, 5), "format": Format.DEFAULT_FORMAT, "quant_axis": 2},
        ),
    ],
)
def test_the_result_shares_memory_and_the_source_keeps_its_metadata(operation, arguments, changes):
    source = image()
    result = operation(source, *arguments)
    assert metadata(result) == metadata(image()) | changes
    assert metadata(source) == metadata(image())
    assert result.get_data() == bytes(range(120))
    assert np.shares_memory(result.numpy(), source.numpy())


def test_operations_take_plain_arrays():
    assert ops.reshape(np.zeros((2, 3)), [-1]).shape == (6,)
    with pytest.raises(TypeError, match="got list"):
        ops.rename([1], "x")


@pytest.mark.parametrize("format", ["NCHW", "NHWC"])
@pytest.mark.parametrize("rank", [0, 3, 5])
def test_image_labels_need_rank_4(format, rank):
    with pytest.raises(
        ValueError, match=f"tensor 'x': format {format} needs rank 4, got rank {rank}"
    ):
        ops.with_format(Tensor.zeros([1] * rank, name="x"), format)


def test_to_format_moves_data_and_the_quant_axis():
    result = ops.to_format(image(), Format.NHWC)
    np.testing.assert_array_equal(result, image().numpy().transpose(0, 2, 3, 1), strict=True)
    assert (result.format, result.quant_axis, result.quant_params) == (Format.NHWC, 3, PARAMS)


@pytest.mark.parametrize(
    ("source", "target"),
    list(itertools.permutations(["HWKC", "HWCK", "KCHW", "CKHW", "KHWC", "CHWK"], 2)),
)
def test_to_format_between_weight_layouts(source, target):
    result = ops.to_format(image(source), target)
    np.testing.assert_array_equal(result, np.einsum(f"{source}->{target}", image().numpy()))
    assert target[result.quant_axis] == source[1]


@pytest.mark.parametrize(
    ("tensor", "target", "message"),
    [
        (image("DEFAULT_FORMAT"), "NHWC", "with_format sets the label"),
        (image(), "DEFAULT_FORMAT", "same axes"),
        (image(), "KHWC", "got NCHW to KHWC"),
        (image(), "NC4HW4", "channel padding"),
        (Tensor.zeros([2, 3], format="NCHW"), "NHWC", "needs rank 4, got rank 2"),
    ],
)
def test_to_format_refuses_what_it_cannot_transpose(tensor, target, message):
    with pytest.raises(ValueError, match=message):
        ops.to_format(tensor, target)


@pytest.mark.parametrize(
    ("old", "asked", "new"), [((), [-1], (1,)), ((1, 1), [], ()), ((0, 6), [-1, 2], (0, 2))]
)
def test_reshape_of_scalars_and_empty_tensors(old, asked, new):
    assert ops.reshape(Tensor.zeros(old), asked).shape == new


@pytest.mark.parametrize(
    ("shape", "message"),
    [
        ([121], "120 elements"),
        ([7, -1], r"120 elements.*got \(7, -1\)"),
        ([-1, -1], "at most one -1"),
        ([-2, -60], "at most one -1"),
        ([0, -1], "no -1 beside"),
        ([3, 40], "keeps quant axis 1"),
        ([120], "dequantize it first"),
    ],
)
def test_a_bad_reshape_is_refused(shape, message):
    with pytest.raises(ValueError, match=f"tensor 'x': expected .*{message}"):
        ops.reshape(image(), shape)
