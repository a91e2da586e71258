"""fromImage and toImageData, with Pillow as the oracle."""

import io
import struct
import subprocess
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image, ImageCms, ImageOps, PngImagePlugin

from mstensor.ops.rgba import from_rgba
from tests.e2e.conftest import checked
from tests.paths import DIST, ROOT

PHOTO = Image.open(ROOT / "web" / "samples" / "photo.jpg")
# Every alpha, under colours that multiplying by it would round.
TRANSLUCENT = Image.fromarray(np.random.default_rng(0).integers(0, 256, (41, 63, 4), np.uint8))
OPAQUE = TRANSLUCENT.convert("RGB")
ORIENTATION = 274

PRELUDE = """
const blob = new Blob([unhex(file)]);
const img = (url = URL.createObjectURL(blob), more = {}) =>
    Object.assign(new Image(), more, { src: url });
const loaded = async (image) => (await image.decode(), image);
const drawnOn = async (canvas) => {
    const bitmap = await createImageBitmap(blob);
    Object.assign(canvas, { width: bitmap.width, height: bitmap.height });
    canvas.getContext("2d").drawImage(bitmap, 0, 0);
    return canvas;
};
"""
FILE_SOURCES = {
    "Blob": "blob",
    "File": 'new File([blob], "photo")',
    "img, loaded": "await loaded(img())",
    "img, loading": "img()",
    "img, lazy": 'img(undefined, { loading: "lazy" })',
    "img, resized": """await loaded(document.body.appendChild(
        img(undefined, { width: 7, height: 9, style: "width: 20px" })))""",
    "img, 2x": 'img("", { srcset: `${URL.createObjectURL(blob)} 2x` })',
    "img, replaced": """Object.assign(
        await loaded(img("/samples/photo.jpg")), { src: URL.createObjectURL(blob) })""",
    "ImageBitmap": 'await createImageBitmap(blob, { premultiplyAlpha: "none" })',
}
DRAWN_SOURCES = {
    "ImageBitmap, default": "await createImageBitmap(blob)",
    "canvas": 'await drawnOn(document.createElement("canvas"))',
    "OffscreenCanvas": "await drawnOn(new OffscreenCanvas(1, 1))",
    "ImageData": """await drawnOn(new OffscreenCanvas(1, 1)).then(
        (canvas) => canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height))""",
}
SOURCES = FILE_SOURCES | DRAWN_SOURCES
AS_IT_IS = {"channels": "RGBA", "dtype": "uint8", "format": "NHWC"}


def saved(image, format="PNG", orientation=None, **options):
    if orientation:
        options["exif"] = Image.Exif()
        options["exif"][ORIENTATION] = orientation
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def pillow(file):
    return np.asarray(ImageOps.exif_transpose(Image.open(io.BytesIO(file))).convert("RGBA"))[None]


def from_image(tab, file, source="blob", options=AS_IT_IS):
    shape, dtype, data = tab(
        f"""{PRELUDE}
        using x = await rt.fromImage({source}, options);
        return [x.shape, dtypeName(x), hex(x.getData())];""",
        file=file.hex(),
        options=options,
    )
    return np.frombuffer(bytes.fromhex(data), dtype).reshape(shape)


def assert_same(ours, theirs):
    np.testing.assert_array_equal(ours, theirs, strict=True)


@pytest.fixture(params=["snapshot", "worker"])
def either_js(request, shared_tab):
    yield from checked(shared_tab(request.param))


@pytest.mark.parametrize("source", SOURCES)
def test_a_photo_larger_than_a_default_canvas_is_read_whole(either_js, source):
    file = saved(PHOTO.crop((0, 0, 333, 171)), compress_level=1)
    assert_same(from_image(either_js, file, SOURCES[source]), pillow(file))


@pytest.mark.parametrize("source", FILE_SOURCES)
def test_colours_under_transparency_are_exact(either_js, source):
    file = saved(TRANSLUCENT)
    assert_same(from_image(either_js, file, SOURCES[source]), pillow(file))


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("source", ["Blob", "img, loading", "ImageBitmap"])
@pytest.mark.parametrize(("image", "format"), [(OPAQUE, "JPEG"), (TRANSLUCENT, "PNG")])
def test_exif_orientation_is_honoured(page_js, image, format, source, orientation):
    file = saved(image, format, orientation)
    assert_same(from_image(page_js, file, SOURCES[source]), pillow(file))


def linear_gamma():
    chunks = PngImagePlugin.PngInfo()
    chunks.add(b"gAMA", (100_000).to_bytes(4, "big"))
    return chunks


def swapped_primaries():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    return profile.replace(b"rXYZ", b"....").replace(b"bXYZ", b"rXYZ").replace(b"....", b"bXYZ")


def sixteen_bit_png(pixels):
    """Pillow reads such a file, but cannot write one."""
    height, width, _ = pixels.shape
    rows = b"".join(b"\0" + row.repeat(2).tobytes() for row in pixels)
    file = io.BytesIO(b"\x89PNG\r\n\x1a\n")
    file.seek(0, io.SEEK_END)
    PngImagePlugin.putchunk(file, b"IHDR", struct.pack(">IIBBxxx", width, height, 16, 6))
    PngImagePlugin.putchunk(file, b"IDAT", zlib.compress(rows))
    PngImagePlugin.putchunk(file, b"IEND")
    return file.getvalue()


FILES = {
    "grey": saved(OPAQUE.convert("L")),
    "grey with alpha": saved(TRANSLUCENT.convert("LA")),
    "one bit": saved(OPAQUE.convert("1")),
    "palette with alpha": saved(TRANSLUCENT.quantize(64)),
    "gamma": saved(TRANSLUCENT, pnginfo=linear_gamma()),
    "colour profile": saved(OPAQUE, "JPEG", icc_profile=swapped_primaries()),
    "progressive JPEG": saved(PHOTO, "JPEG", progressive=True),
    "16 bits with alpha": sixteen_bit_png(np.asarray(TRANSLUCENT)),
    "WebP with alpha": saved(TRANSLUCENT, "WEBP", exact=True, icc_profile=swapped_primaries()),
    "lossless WebP": saved(TRANSLUCENT, "WEBP", lossless=True, exact=True),
    "16 bits": sixteen_bit_png(np.asarray(OPAQUE.convert("RGBA"))),
    "GIF": saved(OPAQUE, "GIF"),
    "BMP": saved(OPAQUE, "BMP"),
    "BMP of 32 bits": saved(TRANSLUCENT, "BMP"),
    "wider than a texture": saved(TRANSLUCENT.resize((20_000, 2), Image.Resampling.NEAREST)),
}


@pytest.mark.parametrize("resample", ["nearest", "bilinear", "bicubic"])
@pytest.mark.parametrize(("channels", "mode"), [("RGB", "RGB"), ("RGBA", "RGBA"), ("GRAY", "L")])
@pytest.mark.parametrize("size", [(17, 12), (90, 77)])
def test_resizing_equals_pillows(page_js, resample, channels, mode, size):
    options = {"size": {"width": size[0], "height": size[1]}, "resample": resample}
    ours = from_image(
        page_js, saved(TRANSLUCENT), options=AS_IT_IS | options | {"channels": channels}
    )
    theirs = TRANSLUCENT.convert(mode).resize(size, Image.Resampling[resample.upper()])
    assert_same(ours, np.atleast_3d(theirs)[None])


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"mean": [0.485, 0.456, 0.406], "std": [0.229, 0.224, 0.225]},
        {"channels": "BGR", "format": "NHWC", "dtype": "float16", "mean": 0.5, "std": 0.5},
        {"size": {"width": 40, "height": 30}, "crop": {"width": 24, "height": 24}, "mean": 0.3},
    ],
)
def test_floats_have_the_desktops_bits(either_js, options):
    desktop = from_rgba(np.asarray(TRANSLUCENT), **options).numpy()
    assert_same(from_image(either_js, saved(TRANSLUCENT), options=options), desktop)


def test_ops_resize_takes_options_and_tells_the_placement(either_js):
    pixels = np.asarray(OPAQUE)
    data, placement, error = either_js(
        """using x = rt.tensor({ shape: [41, 63, 3], dtype: "uint8", data: unhex(bytes) });
        using y = await rt.ops.resize(x, [21, 20], undefined, options);
        const typo = await caught(() => rt.ops.resize(x, [2, 2], "nearest", { fitt: "cover" }));
        return [hex(y.getData()), await rt.ops.placement(x, [21, 20], "contain"), typo];""",
        bytes=pixels.tobytes().hex(),
        options={"antialias": False, "fit": "contain", "pad": 114},
    )
    theirs = np.pad(cv2.resize(pixels, (21, 14)), [(3, 3), (0, 0), (0, 0)], constant_values=114)
    assert bytes.fromhex(data) == theirs.tobytes()
    assert (placement["scaleX"], placement["scaleY"], placement["top"]) == (1 / 3, 14 / 41, 3)
    assert 'got "fitt"' in error["message"]


def test_a_canvas_is_read_as_it_was_at_the_call(either_js):
    ours, canvas = either_js(
        f"""{PRELUDE}
        const context = (await drawnOn(new OffscreenCanvas(1, 1))).getContext("2d");
        const before = context.getImageData(0, 0, 63, 41);
        const pending = rt.fromImage(context.canvas, options);
        context.reset();
        using x = await pending;
        return [hex(x.getData()), hex(before.data)];""",
        file=saved(TRANSLUCENT).hex(),
        options=AS_IT_IS,
    )
    assert ours == canvas


def test_a_video_gives_its_frame_at_its_own_size(either_js):
    source = """await drawnOn(document.createElement("canvas")).then(async (canvas) => {
        const video = Object.assign(document.createElement("video"), { muted: true, width: 10 });
        video.srcObject = canvas.captureStream();
        await video.play();
        return video;
    })"""
    file = saved(PHOTO.crop((0, 0, 320, 180)))
    ours = from_image(either_js, file, source)
    assert ours.shape == (1, 180, 320, 4)
    # A browser may keep a video's frames as YUV.
    assert np.abs(ours.astype(int) - pillow(file)).mean() < 3


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ('new File(["text"], "a.jpg")', 'can decode, got "a.jpg" of 4 bytes'),
        ("new Blob()", "a Blob of 0 bytes"),
        ("blob.slice(0, blob.size / 2)", "can decode"),
        ("new Image()", "got one with no src"),
        ('img("data:image/png,text")', "got data:image/png,text"),
        ('document.createElement("video")', "no frame yet"),
        ("new OffscreenCanvas(0, 5)", "at least one pixel, got a 0 x 5 canvas"),
        ('Object.assign(document.createElement("canvas"), { height: 0 })', "a 300 x 0 canvas"),
        ("await createImageBitmap(blob).then((each) => (each.close(), each))", "closed"),
        ('"photo.jpg"', 'img, video or Blob, got "photo.jpg"'),
        ("null", "got null"),
        ("blob, { sise: 1 }", 'got "sise"'),
        ("blob, { crop: { width: 64, height: 1 } }", "inside width 63 and height 41"),
    ],
)
def test_what_has_no_pixels_gets_a_clear_error(either_js, source, message):
    script = f"{PRELUDE} return caught(async () => rt.fromImage({source}));"
    assert message in either_js(script, file=saved(OPAQUE).hex())["message"]


def test_an_image_too_large_for_a_canvas_is_not_read_as_blank(page_js):
    file = saved(Image.new("RGB", (70_000, 1), "red"))
    error = page_js(f"{PRELUDE} return caught(() => rt.fromImage(blob));", file=file.hex())
    assert "70000 x 1 image exactly: it is too large" in error["message"]


def test_a_bitmap_that_has_lost_its_colours_names_the_remedy(page_js):
    script = f"{PRELUDE} return caught(async () => rt.fromImage(await createImageBitmap(blob)));"
    assert 'premultiplyAlpha: "none"' in page_js(script, file=saved(TRANSLUCENT).hex())["message"]


def test_without_video_frames_only_a_webps_transparency_is_an_error(page_js):
    errors = page_js(
        """const { VideoFrame } = globalThis;
        delete globalThis.VideoFrame;
        const read = async (file) => (await rt.fromImage(new Blob([unhex(file)]))).dispose();
        const errors = await Promise.all(files.map((file) => caught(() => read(file))));
        globalThis.VideoFrame = VideoFrame;
        return errors;""",
        files=[saved(TRANSLUCENT).hex(), FILES["lossless WebP"].hex()],
    )
    assert errors[0] is None
    assert "has transparency" in errors[1]["message"]


def test_another_origins_image_names_the_remedy(page_js, site):
    script = f"{PRELUDE} return caught(() => rt.fromImage(img(url)));"
    error = page_js(script, file="", url=f"{site.url}/samples/photo.jpg")
    assert "crossOrigin" in error["message"]


def test_the_png_decoder_is_fetched_only_for_a_file_that_needs_it(spare_tab):
    fetches = spare_tab(
        """using rt = await load();
        const fetches = [];
        for (const file of files) {
            (await rt.fromImage(new Blob([unhex(file)]))).dispose();
            const entries = performance.getEntriesByType("resource");
            fetches.push(entries.filter(({ name }) => name.includes("fast-png")).length);
        }
        return fetches;""",
        files=[saved(each).hex() for each in (OPAQUE.convert("RGBA"), TRANSLUCENT, TRANSLUCENT)],
    )
    assert fetches == [0, 1, 1]


def test_node_is_told_what_to_do_instead():
    script = f"""
        const rt = await (await import("{(DIST / "index.js").as_uri()}")).load();
        await rt.fromImage(new Blob()).catch((error) => console.log(error.message));"""
    command = ["node", "--input-type=module", "--eval", script]
    assert "needs a browser. In Node, decode" in subprocess.check_output(command, text=True)


@pytest.mark.parametrize(("channels", "mode"), [("RGB", "RGB"), ("RGBA", "RGBA"), ("GRAY", "L")])
@pytest.mark.parametrize("layout", [{}, {"format": "NHWC", "dtype": "uint8"}])
def test_to_image_data_undoes_from_image(either_js, channels, mode, layout):
    size, data = either_js(
        f"""{PRELUDE}
        using x = await rt.fromImage(blob, options);
        const image = await rt.toImageData(x);
        return image instanceof ImageData && [[image.width, image.height], hex(image.data)];""",
        file=saved(TRANSLUCENT).hex(),
        options={"channels": channels, **layout},
    )
    assert tuple(size) == TRANSLUCENT.size
    assert bytes.fromhex(data) == TRANSLUCENT.convert(mode).convert("RGBA").tobytes()


def test_to_image_data_asks_for_an_ambiguous_layout(either_js):
    error, size = either_js(
        """using x = rt.tensor({ shape: [3, 8, 4] });
        const { width, height } = await rt.toImageData(x, { format: "NCHW" });
        return [await caught(() => rt.toImageData(x)), [width, height]];"""
    )
    assert "could be NCHW or NHWC" in error["message"]
    assert size == [4, 8]
