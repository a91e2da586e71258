"""fromImage gives a file's own pixels, or says why not, in every engine."""

import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, PngImagePlugin

from tests.e2e.starts import ONE_FOR_EACH_BROWSER
from tests.e2e.test_images import (
    AS_IT_IS,
    FILES,
    OPAQUE,
    PRELUDE,
    SOURCES,
    TRANSLUCENT,
    assert_same,
    from_image,
    pillow,
    saved,
)

pytestmark = pytest.mark.parametrize("js", ONE_FOR_EACH_BROWSER, indirect=True)

COLOUR_TYPES = {1: 0, 2: 4, 3: 2, 4: 6}
# Left, top, and the steps across and down.
ADAM7 = [
    (0, 0, 8, 8),
    (4, 0, 8, 8),
    (0, 4, 4, 8),
    (2, 0, 4, 4),
    (0, 2, 2, 4),
    (1, 0, 2, 2),
    (0, 1, 1, 2),
]


def png(samples, depth, interlaced=False, damage=lambda rows: rows, **chunks):
    """Any PNG of `[H, W, C]`, of which Pillow writes only some."""
    height, width, channels = samples.shape
    rows = b""
    for left, top, across, down in ADAM7 if interlaced else [(0, 0, 1, 1)]:
        for row in samples[top::down, left::across] if left < width else []:
            bits = np.unpackbits(row.astype(">u2").view(np.uint8)).reshape(-1, 16)
            rows += b"\0" + np.packbits(bits[:, 16 - depth :]).tobytes()
    colour_type = 3 if "PLTE" in chunks else COLOUR_TYPES[channels]
    header = struct.pack(">IIBBxxB", width, height, depth, colour_type, interlaced)
    file = io.BytesIO()
    file.write(b"\x89PNG\r\n\x1a\n")
    chunks = {"IHDR": header, **chunks, "IDAT": zlib.compress(damage(rows)), "IEND": b""}
    for name, data in chunks.items():
        PngImagePlugin.putchunk(file, name.encode(), data)
    return file.getvalue()


def noise(depth, channels, shape=(11, 13)):
    return np.random.default_rng(depth).integers(0, 2**depth, (*shape, channels))


def refusal(js, file, source="blob"):
    error = js(f"{PRELUDE} return caught(async () => rt.fromImage({source}));", file=file.hex())
    return error["message"]


def is_webkit(js):
    return js("return navigator.vendor").startswith("Apple")


@pytest.mark.parametrize("source", ["Blob", "img, loaded"])
def test_files_decode_as_in_pillow(js, source):
    for name, file in FILES.items():
        if name == "lossless WebP" and is_webkit(js):
            assert "has transparency" in refusal(js, file, SOURCES[source])
        else:
            np.testing.assert_array_equal(from_image(js, file, SOURCES[source]), pillow(file), name)


@pytest.mark.parametrize("interlaced", [False, True])
def test_every_kind_of_png_gives_its_samples(js, interlaced):
    kinds = [
        (1, 1),
        (2, 1),
        (4, 1),
        *((depth, count) for depth in (8, 16) for count in range(1, 5)),
    ]
    for depth, channels in kinds:
        samples, top = noise(depth, channels), 65535 if depth == 16 else 255
        levels = samples * (top // (2**depth - 1))
        colours = levels[..., [0, 0, 0] if channels < 3 else [0, 1, 2]]
        chunks = {"gAMA": struct.pack(">I", 100_000), "iCCP": b"broken\0\0"}
        if channels % 2:
            chunks["tRNS"] = samples[0, 0].astype(">u2").tobytes()
            alpha = top * (samples != samples[0, 0]).any(axis=2)
        else:
            alpha = levels[..., -1]
        file = png(samples, depth, interlaced, **chunks)
        ours = from_image(js, file, options=AS_IT_IS | {"dtype": "int32"})
        np.testing.assert_array_equal(ours[0], np.dstack([colours, alpha]), f"{depth}, {channels}")


@pytest.mark.parametrize("interlaced", [False, True])
def test_palettes_keep_their_colours_under_transparency(js, interlaced):
    for depth in (1, 2, 4, 8):
        palette = noise(8, 4, (2**depth,)).astype(np.uint8)
        palette[0, 3] = 0
        chunks = {"PLTE": palette[:, :3].tobytes(), "tRNS": palette[:-1, 3].tobytes()}
        file = png(noise(depth, 1), depth, interlaced, **chunks)
        assert_same(from_image(js, file), pillow(file))


@pytest.mark.parametrize("source", ["Blob", "img, loading"])
def test_sixteen_bits_give_their_values(js, source):
    values = np.array([[0, 200, 1000, 4095, 65535]], np.uint16)
    file = saved(Image.fromarray(values))
    expected = {"uint16": values, "float32": values / np.float32(65535), "uint8": values >> 8}
    for dtype, theirs in expected.items():
        ours = from_image(js, file, SOURCES[source], {"channels": "GRAY", "dtype": dtype})
        assert_same(ours[0, 0], theirs.astype(dtype))


@pytest.mark.parametrize(
    ("image", "format", "options"),
    [
        (OPAQUE, "JPEG", {}),
        (OPAQUE, "PNG", {}),
        (TRANSLUCENT, "PNG", {}),
        (OPAQUE, "WEBP", {"lossless": True}),
        (TRANSLUCENT, "WEBP", {"exact": True}),
    ],
)
def test_orientation_is_applied_once(js, image, format, options):
    for orientation in range(1, 10):
        file = saved(image, format, orientation, **options)
        assert_same(from_image(js, file), pillow(file))
    file = saved(image, format, 6, **options)
    assert_same(from_image(js, file, "img()"), pillow(file))


@pytest.mark.parametrize("format", ["PNG", "GIF", "WEBP"])
def test_an_animation_gives_its_first_frame(js, format):
    more = {"save_all": True, "append_images": [OPAQUE.rotate(180)], "lossless": True}
    file = saved(OPAQUE, format, **more)
    assert_same(from_image(js, file), pillow(file))


@pytest.mark.parametrize(("mode", "tolerance"), [("L", 0), ("CMYK", 1)])
def test_a_jpeg_need_not_be_rgb(js, mode, tolerance):
    file = saved(OPAQUE.convert(mode), "JPEG")
    np.testing.assert_allclose(from_image(js, file).astype(int), pillow(file), atol=tolerance)


def test_a_gifs_transparent_pixels_are_black(js):
    file = saved(OPAQUE.quantize(8), "GIF", transparency=2)
    theirs = pillow(file)
    assert_same(from_image(js, file), theirs * (theirs[..., 3:] > 0))


def test_a_bitmap_with_transparency_is_exact_or_refused(js):
    file = saved(TRANSLUCENT)
    if is_webkit(js):
        assert "pass its file as a Blob" in refusal(js, file, SOURCES["ImageBitmap"])
    else:
        assert_same(from_image(js, file, SOURCES["ImageBitmap"]), pillow(file))


@pytest.mark.parametrize("name", ["PNG", "JPEG", "WebP", "GIF", "BMP"])
def test_a_cut_file_is_called_that(js, name):
    js.expect_errors("Image corrupt or truncated")
    file = saved(OPAQUE, name)
    for length in (22, len(file) // 2, len(file) - 20):
        assert f"the {name} is cut short" in refusal(js, file[:length])
    assert f"the {name} is cut short" in refusal(js, file[:-20], "img()")


def test_what_follows_the_pixels_does_not_matter(js):
    for name in ("PNG", "JPEG", "WebP", "GIF", "BMP"):
        file = saved(OPAQUE, name, lossless=True)
        assert_same(from_image(js, file + b"more"), pillow(file))
    assert_same(from_image(js, saved(OPAQUE)[:-12]), pillow(saved(OPAQUE)))


@pytest.mark.parametrize(("depth", "channels"), [(8, 3), (8, 4), (16, 1)])
def test_a_damaged_png_is_called_that(js, depth, channels):
    samples = noise(depth, channels, (90, 70))
    samples[..., 3:] = 255
    flipped = bytearray(png(samples, depth))
    flipped[len(flipped) // 2] ^= 1
    short = png(samples, depth, damage=lambda rows: rows[:-3])
    unknown_filter = png(samples, depth, damage=lambda rows: b"\7" + rows[1:])
    half = png(samples, depth, damage=lambda rows: rows[: len(rows) // 2])
    passes = png(samples, depth, True, damage=lambda rows: rows[: len(rows) // 2])
    for file in (flipped, short, unknown_filter, half, passes):
        assert "damaged" in refusal(js, file)


def test_a_wrong_checksum_is_called_damage(js):
    file = bytearray(saved(OPAQUE.resize((300, 200), Image.Resampling.BICUBIC)))
    file[file.index(b"IDAT", file.index(b"IDAT") + 4) - 5] ^= 1
    assert "the PNG is damaged" in refusal(js, file)


def test_other_files_are_named(js):
    assert "it is empty" in refusal(js, b"")
    assert "it is a web page" in refusal(js, b"<!DOCTYPE html><title>Not found</title>")
    assert "does not start as a PNG" in refusal(js, b"just some text")
    assert "it is HEIC" in refusal(js, b"\0\0\0\x18ftypheic" + bytes(40))


def test_sources_may_come_from_an_iframe(js):
    file = saved(OPAQUE)
    sources = [
        "new inner.Blob([blob])",
        'new inner.File([blob], "photo.png")',
        "Object.assign(new inner.Image(), { src: URL.createObjectURL(blob) })",
        "await inner.createImageBitmap(blob)",
        'await drawnOn(inner.document.createElement("canvas"))',
    ]
    js('document.body.append(document.createElement("iframe"))')
    for source in sources:
        assert_same(
            from_image(js, file, f"await (async (inner) => {source})(frames[0])"), pillow(file)
        )
    js('document.querySelector("iframe").remove()')


def test_an_img_whose_url_is_revoked_is_still_read(js):
    js.expect_errors("ERR_FILE_NOT_FOUND")
    source = "await loaded(img()).then((each) => (URL.revokeObjectURL(each.src), each))"
    assert_same(from_image(js, saved(OPAQUE), source), pillow(saved(OPAQUE)))


def test_an_img_is_read_from_its_server_only_if_that_sends_the_same(js, shared_site, monkeypatch):
    def serve(file):
        monkeypatch.setitem(shared_site.answers, "camera.png", (200, "image/png", file))

    monkeypatch.setitem(shared_site.headers, "Cache-Control", "no-store")
    serve(FILES["gamma"])
    assert_same(from_image(js, b"", 'img("/1/camera.png")'), pillow(FILES["gamma"]))
    serve(saved(OPAQUE))
    js(f'{PRELUDE} globalThis.shown = await loaded(img("/2/camera.png"));', file="")
    serve(saved(OPAQUE.rotate(180)))
    assert_same(from_image(js, b"", "shown"), pillow(saved(OPAQUE)))
