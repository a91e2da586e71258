"""ops.resize, crop, to_tensor and normalize. Pillow is the oracle."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from mstensor import Format, QuantParam, Tensor, ops
from tests.paths import ROOT

METHODS = ["nearest", "bilinear", "bicubic"]
MEAN, STD = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
sides = st.integers(1, 70)


def noise(*shape, seed=0):
    return np.random.default_rng(seed).integers(0, 256, shape, np.uint8)


def pillow_resize(pixels, size, method):
    return np.asarray(Image.fromarray(pixels).resize(size, Image.Resampling[method.upper()]))


def assert_same(tensor, expected):
    np.testing.assert_array_equal(tensor.numpy(), expected, strict=True)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("channels", [(), (3,), (4,)], ids=["grey", "rgb", "rgba"])
@given(old=st.tuples(sides, sides), size=st.tuples(sides, sides), harsh=st.booleans())
def test_resize_equals_pillow(method, channels, old, size, harsh):
    pixels = noise(*old, *channels)
    if harsh:  # black and white alone make bicubic overshoot furthest
        pixels = (pixels >> 7) * 255
    assert_same(ops.resize(pixels, size, method), pillow_resize(pixels, size, method))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("shape", "size"),
    [
        ((1080, 1920, 3), (224, 224)),
        ((1601, 701, 4), (699, 9)),
        ((9, 7, 3), (1001, 903)),
        ((20000, 2), (3, 1)),
        ((2, 20000, 4), (1, 3)),
        ((30, 40, 4), (40, 30)),
        ((30, 40, 4), (40, 31)),
        ((30, 40, 4), (39, 30)),
        # On either side of the shrinkage at which the vertical pass goes first.
        ((50, 40, 3), (30, 30)),
        ((51, 40, 3), (30, 30)),
    ],
)
def test_resize_equals_pillow_at_extreme_sizes(method, shape, size):
    pixels = noise(*shape)
    assert_same(ops.resize(pixels, size, method), pillow_resize(pixels, size, method))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA"])
def test_resize_equals_pillow_on_a_photo(method, mode):
    with Image.open(ROOT / "web" / "samples" / "photo.jpg") as photo:
        pixels = np.asarray(photo.convert(mode))
    assert_same(ops.resize(pixels, (341, 256), method), pillow_resize(pixels, (341, 256), method))


def test_resize_weights_every_colour_by_every_alpha_as_pillow_does():
    colour, alpha = np.indices((256, 256), np.uint8)
    pixels = np.stack([colour, colour, colour, alpha], axis=-1).repeat(2, axis=0)
    assert_same(ops.resize(pixels, (256, 513)), pillow_resize(pixels, (256, 513), "bilinear"))


@pytest.mark.parametrize("format", [Format.NHWC, Format.NCHW])
@pytest.mark.parametrize("labelled", [True, False])
def test_resize_keeps_the_batch_layout_and_name(format, labelled):
    order = (0, 1, 2, 3) if format is Format.NHWC else (0, 3, 1, 2)
    batch = noise(2, 9, 11, 3)
    label = format if labelled else Format.DEFAULT_FORMAT
    source = Tensor(batch.transpose(order), name="photo", format=label)
    result = ops.resize(source, {"height": 4, "width": 6}, Image.Resampling.BICUBIC)
    expected = np.stack([pillow_resize(each, (6, 4), "bicubic") for each in batch])
    assert_same(result, expected.transpose(order))
    assert (result.name, result.format) == ("photo", format)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ((224, 224), TypeError, r"size \(width, height\).*got 224"),
        (((224,),), ValueError, r"\(width, height\)"),
        (((0, 5),), ValueError, "1 or more"),
        (((2.5, 5),), TypeError, "integers"),
        (({"w": 2, "h": 2},), TypeError, "a width and a height"),
        (((50000, 50000),), ValueError, "at most 2147483647 bytes"),
        (((2, 2), "lanczos"), ValueError, "nearest, bilinear, bicubic; got 'lanczos'"),
        (((2, 2), 2), ValueError, "got 2"),
    ],
)
def test_resize_refuses_bad_arguments(arguments, error, message):
    with pytest.raises(error, match=f"tensor 'photo': .*{message}"):
        ops.resize(Tensor(noise(5, 6, 3), name="photo"), *arguments)


@pytest.mark.parametrize(
    ("image", "error", "message"),
    [
        (np.zeros((5, 6, 3), np.int32), TypeError, "uint8 pixels.*got int32"),
        (noise(5), ValueError, "rank 2, 3 or 4"),
        (noise(3, 8, 8), ValueError, "1, 3 or 4 channels.*read as HWC"),
        (noise(0, 8, 3), ValueError, "at least one pixel"),
        (noise(1, 3, 8, 4), ValueError, "could be NCHW or NHWC; .*with_format"),
        (Tensor(noise(1, 8, 8, 3), format="NCHW"), ValueError, "read as NCHW"),
        (Tensor(noise(8, 8, 3), format="NHWC"), ValueError, "needs rank 4"),
        (Tensor(noise(1, 8, 8, 3), format="KHWC"), ValueError, "NCHW or NHWC, got KHWC"),
    ],
)
def test_what_is_not_a_uint8_image_is_refused(image, error, message):
    with pytest.raises(error, match=message):
        ops.resize(image, (2, 2))
    with pytest.raises(error, match=message):
        ops.to_tensor(image)


@pytest.mark.parametrize("channels", [(), (3,), (4,)])
def test_crop_equals_pillow(channels):
    pixels = noise(9, 12, *channels)
    assert_same(
        ops.crop(pixels, 1, 2, 3, 10), np.asarray(Image.fromarray(pixels).crop((2, 1, 12, 4)))
    )


def test_crop_takes_any_dtype_and_keeps_metadata():
    values = np.arange(24, dtype=np.int8).reshape(1, 1, 4, 6)
    source = Tensor(values, format="NCHW", quant_params=[QuantParam(0.5)])
    result = ops.crop(source, top=2, left=3, height=1, width=2)
    assert_same(result, np.array([[[[15, 16]]]], np.int8))
    assert (result.format, result.quant_params) == (Format.NCHW, source.quant_params)


@pytest.mark.parametrize(
    "window",
    [(-1, 0, 2, 2), (0, -1, 2, 2), (4, 0, 2, 2), (0, 5, 2, 2), (0, 0, 0, 2), (3, 3, 1, -1)],
)
def test_crop_must_lie_inside_the_image(window):
    with pytest.raises(ValueError, match="inside width 6 and height 5"):
        ops.crop(noise(5, 6, 3), *window)


def test_crop_refuses_fractions():
    with pytest.raises(TypeError, match=r"left as an integer, got 0\.5"):
        ops.crop(noise(5, 6, 3), 0, 0.5, 2, 2)


def test_to_tensor_multiplies_by_the_float32_reciprocal():
    values = np.arange(256, dtype=np.uint8).reshape(16, 16)
    result = ops.to_tensor(values)
    assert_same(result, values[None, None] * np.float32(1 / 255))
    assert result.numpy().max() == 1


@pytest.mark.parametrize("source", ["NHWC", "NCHW"])
@pytest.mark.parametrize("target", ["NHWC", "NCHW"])
def test_to_tensor_moves_the_data(source, target):
    batch = noise(2, 3, 4, 3)
    layouts = {"NHWC": batch, "NCHW": batch.transpose(0, 3, 1, 2)}
    result = ops.to_tensor(Tensor(layouts[source], name="x", format=source), target)
    assert_same(result, layouts[target] * np.float32(1 / 255))
    assert (result.name, result.format.name) == ("x", target)


def test_to_tensor_needs_an_image_format():
    with pytest.raises(ValueError, match="NCHW or NHWC, got DEFAULT_FORMAT"):
        ops.to_tensor(noise(5, 6, 3), Format.DEFAULT_FORMAT)


@pytest.mark.parametrize("format", ["NHWC", "NCHW"])
def test_normalize_follows_upstreams_formula(format):
    values = np.random.default_rng(0).random((2, 3, 3, 3), np.float32)
    axes = (3,) if format == "NHWC" else (3, 1, 1)
    mean, std = np.float32(MEAN).reshape(axes), np.float32(STD).reshape(axes)
    result = ops.normalize(Tensor(values, format=format), MEAN, STD)
    assert_same(result, (values - mean) * (1 / std))


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_normalize_takes_one_number_for_all_channels(dtype):
    assert_same(ops.normalize(np.array([[0, 1]], dtype), 0.5, 0.25), np.array([[-2, 2]], dtype))


@pytest.mark.parametrize(
    ("mean", "std", "error", "message"),
    [
        ([0.5, 0.5], 1, ValueError, "each of 3 channels"),
        ([123.7, 116.3, 103.5], 58, ValueError, "mean from 0 to 1.*by 255"),
        (float("nan"), 1, ValueError, "mean from 0 to 1"),
        (0, [1, 0, 1], ValueError, "std to be finite and above 0"),
        (0, -1, ValueError, "above 0"),
        (0, 1e-60, ValueError, "above 0"),
        (0, float("inf"), ValueError, "finite"),
        ("0.5", 1, TypeError, "mean as numbers"),
    ],
)
def test_normalize_refuses_bad_statistics(mean, std, error, message):
    with pytest.raises(error, match=message):
        ops.normalize(np.zeros((5, 6, 3), np.float32), mean, std)


def test_normalize_refuses_bytes():
    with pytest.raises(TypeError, match="got uint8; call to_tensor first"):
        ops.normalize(noise(5, 6, 3), MEAN, STD)


@pytest.mark.parametrize(
    ("dtype", "operation"),
    [
        ("uint8", lambda x: ops.resize(x, (6, 5))),
        ("uint8", lambda x: ops.resize(x, (6, 7))),
        ("uint8", lambda x: ops.crop(x, 0, 0, 5, 6)),
        ("float32", lambda x: ops.normalize(x, 0.5, 0.5)),
    ],
)
def test_results_leave_their_source_alone(dtype, operation):
    source = noise(5, 6, 4).astype(dtype)
    operation(source).numpy()[...] = 0
    np.testing.assert_array_equal(source, noise(5, 6, 4))
