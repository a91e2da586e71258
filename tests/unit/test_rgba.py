"""The Python behind fromImage and toImageData."""

import numpy as np
import pytest
from PIL import Image

from mstensor import Format, Tensor, ops
from mstensor.ops.rgba import from_rgba, to_rgba

# Read-only, so that any write to the caller's pixels fails.
PIXELS = np.random.default_rng(0).integers(0, 256, (21, 30, 4), np.uint8)
PIXELS.flags.writeable = False
MODES = {"RGB": "RGB", "BGR": "RGB", "RGBA": "RGBA", "GRAY": "L", "grey": "L", "L": "L"}


def pillow(channels, size=(30, 21), resample="nearest"):
    image = Image.fromarray(PIXELS).convert(MODES[channels])
    pixels = np.atleast_3d(image.resize(size, Image.Resampling[resample.upper()]))
    return pixels[..., ::-1] if channels == "BGR" else pixels


@pytest.mark.parametrize("channels", MODES)
@pytest.mark.parametrize("resample", ["nearest", "bilinear", "bicubic"])
@pytest.mark.parametrize("size", [(30, 21), (13, 8), (41, 50)])
def test_bytes_equal_pillows_convert_then_resize(channels, resample, size):
    result = from_rgba(
        PIXELS,
        size={"width": size[0], "height": size[1]},
        resample=resample,
        channels=channels,
        dtype="uint8",
        format="NHWC",
    )
    np.testing.assert_array_equal(result, pillow(channels, size, resample)[None], strict=True)
    assert not np.shares_memory(result.numpy(), PIXELS)


@pytest.mark.parametrize("channels", ["RGB", "BGR", "RGBA", "L"])
@pytest.mark.parametrize("format", [Format.NCHW, Format.NHWC])
@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_floats_equal_the_public_operations_bit_for_bit(channels, format, dtype):
    source = pillow(channels)
    count = source.shape[2]
    mean, std = [0.485, 0.456, 0.406, 0.5][:count], [0.229, 0.224, 0.225, 0.3][:count]
    window = ops.crop(ops.resize(source, (20, 16)), 2, 3, 11, 12)
    expected = ops.astype(ops.normalize(ops.to_tensor(window, format), mean, std), dtype)
    result = from_rgba(
        PIXELS,
        size={"width": 20, "height": 16},
        crop={"left": 3, "top": 2, "width": 12, "height": 11},
        channels=channels,
        dtype=dtype,
        mean=mean,
        std=std,
        format=format,
        name="input",
    )
    assert result.equals(expected)
    assert (result.name, result.format) == ("input", format)


def test_the_default_is_rgb_nchw_from_0_to_1():
    result = from_rgba(PIXELS)
    assert (result.shape, result.format) == ((1, 3, 21, 30), Format.NCHW)
    assert result.equals(ops.to_tensor(pillow("RGB")))


def test_mean_or_std_may_stand_alone():
    plain = from_rgba(PIXELS).numpy()
    np.testing.assert_array_equal(from_rgba(PIXELS, mean=0.5), plain - 0.5)
    np.testing.assert_array_equal(from_rgba(PIXELS, std=0.5), plain * 2)


@pytest.mark.parametrize(
    ("corner", "left", "top"),
    [({}, 12, 8), ({"x": None, "y": None}, 12, 8), ({"x": 0, "y": 3}, 0, 3)],
)
def test_a_crop_is_centred_unless_it_has_a_corner(corner, left, top):
    result = from_rgba(
        PIXELS, crop={"width": 5, "height": 4, **corner}, dtype="int32", format="NHWC"
    )
    expected = PIXELS[None, top : top + 4, left : left + 5, :3].astype(np.int32)
    np.testing.assert_array_equal(result, expected, strict=True)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"size": {"width": 2}}, TypeError, "a width and a height"),
        ({"size": {"width": 2, "height": 2, "fit": 1}}, TypeError, "'fit'"),
        ({"size": {"width": 10**5, "height": 10**5}}, ValueError, "at most"),
        ({"crop": {"width": 2, "height": 2, "right": 1}}, TypeError, "'right'"),
        ({"crop": {"width": 2, "height": 2, "left": 1}}, TypeError, "left and top"),
        ({"crop": [0, 0, 2, 2]}, TypeError, "a crop with width and height"),
        ({"crop": {"width": 31, "height": 2}}, ValueError, "inside width 30 and height 21"),
        ({"channels": "CMYK"}, ValueError, "RGB, BGR, RGBA, GRAY, GREY, L; got 'CMYK'"),
        ({"resample": "area"}, ValueError, "got 'area'"),
        ({"dtype": "int8"}, TypeError, "holds 255, got int8"),
        ({"dtype": "uint8", "mean": 0.5}, TypeError, "need a float dtype"),
        ({"channels": "L", "mean": [0.5] * 3}, ValueError, "1 channels"),
        ({"format": "HW"}, ValueError, "NCHW or NHWC"),
    ],
)
def test_bad_options_are_refused(options, error, message):
    with pytest.raises(error, match=f"image: .*{message}"):
        from_rgba(PIXELS, **options)


def test_pixels_must_be_rgba_bytes():
    with pytest.raises(ValueError, match=r"\[H, W, 4\], got shape \(21, 30, 3\)"):
        from_rgba(PIXELS[..., :3])
    with pytest.raises(TypeError, match="got float16"):
        from_rgba(PIXELS.astype(np.float16))


@pytest.mark.parametrize("channels", ["RGB", "RGBA", "L"])
@pytest.mark.parametrize("format", ["NCHW", "NHWC"])
@pytest.mark.parametrize("dtype", ["uint8", "float16", "float32", "float64"])
def test_to_rgba_undoes_from_rgba(channels, format, dtype):
    tensor = from_rgba(PIXELS, channels=channels, format=format, dtype=dtype)
    before = tensor.clone()
    expected = np.asarray(Image.fromarray(PIXELS).convert(channels).convert("RGBA"))
    for image in (tensor, tensor.numpy(), tensor.numpy()[0], tensor.numpy().squeeze()):
        np.testing.assert_array_equal(to_rgba(image), expected, strict=True)
    assert tensor.equals(before)


def test_to_rgba_rounds_and_clamps():
    grey = np.array([[-np.inf, -1, 0.4 / 255, 0.6 / 255, 1, 1e300]])
    assert to_rgba(grey)[0, :, 0].tolist() == [0, 0, 0, 1, 255, 255]


def test_the_format_option_settles_an_ambiguous_shape():
    cube = np.arange(27, dtype=np.uint8).reshape(3, 3, 3)
    assert to_rgba(cube, "NHWC")[0, 0].tolist() == [0, 1, 2, 255]
    assert to_rgba(cube, "NCHW")[0, 0].tolist() == [0, 9, 18, 255]
    assert to_rgba(Tensor(cube[None], format="NHWC"), "NCHW")[0, 0].tolist() == [0, 9, 18, 255]


@pytest.mark.parametrize(
    ("image", "error", "message"),
    [
        (np.zeros((3, 5, 4), np.uint8), ValueError, "could be NCHW or NHWC; .*format option"),
        (np.zeros((2, 5, 5, 3), np.uint8), ValueError, "a batch of 2"),
        (np.zeros((5, 5, 2), np.uint8), ValueError, "1, 3 or 4 channels"),
        (np.zeros(5, np.uint8), ValueError, "rank 2, 3 or 4"),
        (np.zeros((5, 5), np.int32), TypeError, "got int32"),
        (np.array([[0, np.nan]]), ValueError, "got NaN"),
    ],
)
def test_to_rgba_refuses_what_is_not_one_picture(image, error, message):
    with pytest.raises(error, match=message):
        to_rgba(image)
