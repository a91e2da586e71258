"""ops.resize without antialiasing, on masks and labels, and with a fit. OpenCV is the oracle."""

import doctest
import json

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from mstensor import Tensor, ops
from mstensor.ops import casts, images, metadata, quantisation
from mstensor.ops.rgba import from_image, from_rgba

FLAGS = {"nearest": cv2.INTER_NEAREST, "bilinear": cv2.INTER_LINEAR, "bicubic": cv2.INTER_CUBIC}
sizes = st.tuples(st.integers(1, 70), st.integers(1, 70))


def noise(*shape):
    return np.random.default_rng(0).integers(0, 256, shape, np.uint8)


def opencv(pixels, size, method="bilinear"):
    resized = cv2.resize(pixels, size, interpolation=FLAGS[method])
    return resized.reshape(*size[::-1], *pixels.shape[2:])


def pillow(planes, size, method):
    resample = Image.Resampling[method.upper()]
    resized = [Image.fromarray(each).resize(size, resample) for each in np.moveaxis(planes, 2, 0)]
    return np.stack(resized, axis=2)


def assert_same(ours, theirs):
    np.testing.assert_array_equal(np.asarray(ours), theirs, strict=True)


def assert_like_opencv(pixels, size, method):
    ours, theirs = ops.resize(pixels, size, method, antialias=False), opencv(pixels, size, method)
    # OpenCV's own bytes for INTER_CUBIC depend on its build.
    tolerance = 1e-5 if pixels.dtype.kind == "f" else int(method == "bicubic")
    assert ours.numpy().dtype == pixels.dtype
    np.testing.assert_allclose(ours.numpy().astype(float), theirs, rtol=0, atol=tolerance)


@pytest.mark.parametrize("method", FLAGS)
@given(old=sizes, size=sizes, channels=st.integers(1, 5), harsh=st.booleans(), real=st.booleans())
def test_without_antialiasing_it_is_opencvs(method, old, size, channels, harsh, real):
    pixels = noise(*old, channels)
    if harsh:
        pixels = (pixels >> 7) * 255
    assert_like_opencv(pixels / np.float32(255) if real else pixels, size, method)


@pytest.mark.parametrize("method", FLAGS)
@pytest.mark.parametrize("size", [(640, 360), (960, 540), (224, 224), (2001, 7)])
def test_a_frame_is_resized_as_in_opencv(method, size):
    assert_like_opencv(noise(1080, 1920, 3), size, method)


@pytest.mark.parametrize("method", FLAGS)
@pytest.mark.parametrize("channels", [1, 2, 3, 32])
def test_wide_masks_are_within_opencvs_own_spread(method, channels):
    masks = noise(9, 1000, channels) / np.float32(255)
    ours = ops.resize(masks, (1333, 20), method, antialias=False)
    np.testing.assert_allclose(ours, opencv(masks, (1333, 20), method), rtol=0, atol=1e-4)


@pytest.mark.parametrize("method", FLAGS)
@given(old=sizes, size=sizes, channels=st.sampled_from([1, 2, 4, 7]))
def test_antialiased_masks_are_pillows_channel_by_channel(method, old, size, channels):
    masks = noise(*old, channels) / np.float32(64) - 2
    ours = ops.resize(masks, size, method)
    np.testing.assert_allclose(ours, pillow(masks, size, method), rtol=0, atol=1e-5, strict=True)


@pytest.mark.parametrize("method", ["bilinear", "bicubic"])
def test_a_hole_in_a_depth_map_spreads_as_in_pillow(method):
    depth = np.ones((40, 50, 1), np.float32)
    depth[17, 23] = np.nan
    for size in [(21, 17), (50, 90)]:
        assert_same(
            np.isnan(ops.resize(depth, size, method)), np.isnan(pillow(depth, size, method))
        )


@pytest.mark.parametrize(("dtype", "tolerance"), [("float16", 2e-3), ("float64", 1e-5)])
def test_other_floats_keep_their_dtype(dtype, tolerance):
    masks = (noise(9, 11, 2) / 255).astype(dtype)
    ours = ops.resize(masks, (20, 5), antialias=False).numpy()
    assert ours.dtype == dtype
    np.testing.assert_allclose(ours, opencv(masks.astype(float), (20, 5)), atol=tolerance)


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint16", "int32", "int64", "uint64"])
@pytest.mark.parametrize("antialias", [True, False])
def test_nearest_takes_labels(dtype, antialias):
    places = np.arange(9 * 11 * 2, dtype=np.int32).reshape(9, 11, 2)
    picked = (pillow if antialias else opencv)(places, (25, 4), "nearest")
    labels = (places.ravel() + np.int64(2**60)).astype(dtype)
    ours = ops.resize(labels[places], (25, 4), "nearest", antialias=antialias)
    assert_same(ours, labels[picked])


def test_masks_need_a_label_where_their_shape_does_not_tell_the_layout():
    masks = noise(2, 32, 6, 7) / np.float32(255)
    with pytest.raises(ValueError, match="could be NCHW or NHWC; say which"):
        ops.resize(masks, (14, 12))
    ours = ops.resize(Tensor(masks, format="NCHW"), (14, 12), antialias=False).numpy()
    theirs = opencv(masks[1].transpose(1, 2, 0), (14, 12)).transpose(2, 0, 1)
    np.testing.assert_allclose(ours[1], theirs, atol=1e-5)


@pytest.mark.parametrize(
    ("shape", "size", "inner", "margins"),
    [
        ((720, 1280), (640, 640), (640, 360), (140, 140, 0, 0)),
        ((75, 50), (64, 64), (43, 64), (0, 0, 10, 11)),
        ((10, 20), (20, 15), (20, 10), (2, 3, 0, 0)),
        ((1, 500), (9, 4), (9, 1), (1, 2, 0, 0)),
    ],
)
def test_a_letterbox_is_opencvs(shape, size, inner, margins):
    pixels, pad = noise(*shape, 4), (114, 7, 200)
    bgr = pixels[..., 2::-1].copy()
    theirs = cv2.copyMakeBorder(opencv(bgr, inner), *margins, cv2.BORDER_CONSTANT, value=pad)
    options = {"size": size, "antialias": False, "fit": "contain", "pad": pad}
    assert_same(ops.resize(bgr, **options), theirs)
    ours = from_rgba(pixels, channels="BGR", mean=0.5, std=0.25, **options)
    assert ours.equals(ops.normalize(ops.to_tensor(theirs), 0.5, 0.25))
    scales = inner[0] / shape[1], inner[1] / shape[0]
    expected = ops.Placement(*scales, margins[2], margins[0], *inner)
    assert ops.placement(bgr, size, "contain") == expected


def test_cover_cuts_the_middle_out():
    pixels = noise(50, 75, 3)
    assert_same(
        ops.resize(pixels, (32, 33), fit="cover"), pillow(pixels, (50, 33), "bilinear")[:, 9:41]
    )
    assert ops.placement(pixels, (33, 33), "cover").left == -8


@pytest.mark.parametrize("fit", ["fill", "contain", "cover"])
@pytest.mark.parametrize("crop", [None, {"left": 30, "top": 45, "width": 150, "height": 140}])
def test_a_box_maps_back(fit, crop):
    pixels = np.zeros((60, 100, 4), np.uint8)
    pixels[25:35, 40:65] = 255
    options = {"size": (200, 200), "fit": fit, "crop": crop, "channels": "L"}
    tensor, text = from_image(pixels.ravel(), 60, 100, **options)
    where = json.loads(text)
    rows, columns = np.nonzero(tensor.numpy()[0, 0] > 0.5)
    xs = (np.array([columns.min(), columns.max() + 1]) - where["left"]) / where["scaleX"]
    ys = (np.array([rows.min(), rows.max() + 1]) - where["top"]) / where["scaleY"]
    np.testing.assert_allclose([*xs, *ys], [40, 65, 25, 35], atol=0.3)


def test_labels_and_masks_are_padded_in_their_own_dtype():
    options = {"size": (2, 3), "resample": "nearest", "fit": "contain"}
    assert ops.resize(np.array([[5, 6]]), pad=-1, **options).numpy()[:, 0].tolist() == [-1, 5, -1]
    assert np.isnan(ops.resize(np.ones((1, 2)), pad=np.nan, **options).numpy()[0]).all()


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"fit": "letterbox"}, ValueError, "fill, contain, cover; got 'letterbox'"),
        ({"pad": 114}, TypeError, 'add fit "contain"'),
        ({"fit": "contain", "pad": 0.45}, ValueError, "whole numbers from 0 to 255, got 0.45"),
        ({"fit": "contain", "pad": 256}, ValueError, "from 0 to 255, got 256"),
        ({"fit": "contain", "pad": [1, 2]}, ValueError, "each of 3 channels"),
        ({"antialias": "false"}, TypeError, "true or false, got 'false'"),
    ],
)
def test_bad_options_are_refused(options, error, message):
    with pytest.raises(error, match=message):
        ops.resize(noise(5, 6, 3), (4, 4), **options)
    with pytest.raises(error, match=message):
        from_rgba(noise(5, 6, 4), size=(4, 4), **options)


def test_a_fit_needs_a_size():
    with pytest.raises(TypeError, match="a size to go with fit 'cover'"):
        from_rgba(noise(5, 6, 4), fit="cover")


def test_labels_are_not_blended():
    with pytest.raises(TypeError, match='got int32; resize labels with "nearest"'):
        ops.resize(np.zeros((5, 6), np.int32), (2, 2))


@pytest.mark.parametrize("antialias", [True, False])
def test_sixteen_bits_are_resized_with_all_their_levels(antialias):
    depth = np.random.default_rng(0).integers(0, 2**16, (20, 30, 1), np.uint16)
    options = {"size": (12, 12), "fit": "contain", "pad": 114, "antialias": antialias}

    def read(dtype):
        tensor, _ = from_image(depth, 20, 30, channels="L", dtype=dtype, **options)
        return tensor.numpy()[0, 0]

    theirs = (pillow if antialias else opencv)(depth, (12, 8), "bilinear")[..., 0]
    np.testing.assert_allclose(read("int32")[2:10], theirs, rtol=0, atol=1)
    np.testing.assert_allclose(read("float32")[2:10], theirs / 65535, rtol=0, atol=2e-5)
    assert (read("uint16")[0, 0], read("float32")[0, 0]) == (114, np.float32(114 / 255))
    with pytest.raises(TypeError, match="holds 65535, got int16"):
        read("int16")


def test_sixteen_bit_colours_are_weighted_by_alpha():
    pixels = np.array([[[1000, 2000, 3000, 65534], [65535, 65535, 65535, 0]]], np.uint16)
    ours = from_rgba(pixels, size=(1, 1), channels="RGBA", dtype="uint16")
    assert ours.numpy().ravel().tolist() == [1000, 2000, 3000, 32767]


@pytest.mark.parametrize("module", [casts, images, metadata, quantisation])
def test_the_examples_in_docstrings_run(module):
    failed, attempted = doctest.testmod(module, extraglobs={"np": np})
    assert attempted and not failed
