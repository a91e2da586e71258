"""A VideoFrame or ImageBitmap as an argument, and a result as pixels for a canvas."""

import itertools

import numpy as np
import pytest

from mstensor import Tensor
from mstensor.ops.rgba import to_rgba

PRELUDE = """
using py = await rt.module("def show(a): return str(a.dtype), a.shape, a.tobytes().hex()");
const bytes = Uint8Array.from({ length: 64 * 48 * 4 }, (_, at) => (at % 4 === 3 ? 255 : at * 7));
const frame = (format, more) =>
    new VideoFrame(bytes, { format, codedWidth: 64, codedHeight: 48, timestamp: 0, ...more });
"""


@pytest.mark.parametrize(
    "source",
    [
        "frame('RGBA')",
        "frame('BGRX')",
        "frame('I420')",
        "frame('NV12')",
        "frame('I420', { displayWidth: 96, displayHeight: 48 })",
        "await createImageBitmap(new ImageData(new Uint8ClampedArray(bytes), 64))",
    ],
)
def test_a_frame_is_what_a_canvas_draws_and_may_be_closed_at_once(any_js, source):
    ours, drawn, error = any_js(
        f"""{PRELUDE}
        const source = {source};
        const width = source.displayWidth ?? source.width;
        const canvas = new OffscreenCanvas(width, 48);
        const context = canvas.getContext("2d", {{ willReadFrequently: true }});
        context.drawImage(source, 0, 0);
        const pending = py.show(source);
        source.close();
        return [await pending, await py.show(context.getImageData(0, 0, width, 48)),
            await caught(() => py.show(source))];"""
    )
    assert ours == drawn
    assert "cannot pass a closed" in error["message"]


def test_a_frame_with_transparency_keeps_its_own_bytes(any_js):
    ours, given = any_js(
        f"""{PRELUDE}
        bytes.set([200, 100, 50, 3, 9, 8, 7, 0]);
        const source = frame("RGBA");
        const pending = py.show(source);
        source.close();
        return [(await pending)[2], hex(bytes)];"""
    )
    assert ours == given


def test_an_opaque_frame_needs_no_await_on_this_thread(js):
    script = f"""{PRELUDE} const source = frame("RGBA");
        return [py.show(source)[1], source.close()][0];"""
    assert js(script) == [48, 64, 4]


def test_a_frame_in_and_an_image_out_are_one_call_in_its_turn(worker_js):
    assert worker_js(
        f"""{PRELUDE}
        using filter = await rt.module(`
            calls = []
            def note(text): calls.append(text); return calls
            def invert(a): note("frame"); return 255 - a[..., :3]`);
        const {{ postMessage }} = Worker.prototype;
        let calls = 0;
        Worker.prototype.postMessage = function (message, ...rest) {{
            calls += message.path?.[0] === "call";
            postMessage.call(this, message, ...rest);
        }};
        const source = frame("I420");
        const [result, order] = await Promise.all([filter.invert(source), filter.note("next")]);
        const image = await rt.toImageData(result);
        Worker.prototype.postMessage = postMessage;
        source.close();
        return [calls, order, image.width, image.height];"""
    ) == [2, ["frame", "next"], 64, 48]


SHAPES = [
    (5, 6),
    (5, 6, 1),
    (5, 6, 3),
    (4, 5, 6),
    (1, 3, 5, 6),
    (1, 5, 6, 4),
    (3, 5, 4),
    (2, 5, 6, 3),
]
LAYOUTS = [("DEFAULT_FORMAT", None), ("NCHW", None), ("NHWC", None), ("NHWC", "NCHW")]


@pytest.mark.parametrize("dtype", ["uint8", "float16", "float32", "float64", "int16"])
def test_the_page_makes_the_pixels_that_python_does(worker_js, dtype):
    random = np.random.default_rng(0)
    cases, expected = [], []
    for shape, (label, stated) in itertools.product(SHAPES, LAYOUTS):
        # Halves, to which rounding matters, and values out of range.
        levels = random.integers(-20, 530, shape)
        array = (levels / 510 if "float" in dtype else levels).astype(dtype)
        cases.append([shape, label, stated, array.tobytes().hex()])
        try:
            expected.append(to_rgba(Tensor(array, format=label), stated).tobytes().hex())
        except (TypeError, ValueError) as error:
            expected.append(str(error))
    assert expected == worker_js(
        """return Promise.all(cases.map(([shape, format, stated, data]) =>
            rt.toImageData(rt.tensor({ shape, dtype, format, data: unhex(data) }),
                { format: stated ?? undefined })
            .then((image) => hex(image.data), ({ message }) => message)));""",
        cases=cases,
        dtype=dtype,
    )
