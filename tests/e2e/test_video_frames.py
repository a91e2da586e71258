"""fromImage on a VideoFrame, in every engine."""

import cv2
import numpy as np
import pytest

from tests.e2e.starts import ONE_FOR_EACH_BROWSER
from tests.e2e.test_image_files import is_webkit
from tests.e2e.test_images import (
    AS_IT_IS,
    OPAQUE,
    PRELUDE,
    TRANSLUCENT,
    assert_same,
    from_image,
    saved,
)

pytestmark = pytest.mark.parametrize("js", ONE_FOR_EACH_BROWSER, indirect=True)


@pytest.mark.parametrize("format", ["RGBA", "RGBX", "BGRA", "BGRX"])
def test_a_frame_gives_its_own_bytes_and_may_be_closed_at_once(js, format):
    pixels = np.asarray(TRANSLUCENT if "A" in format else OPAQUE.convert("RGBA"))
    ours, placement, error = js(
        """const init = { format, codedWidth: 63, codedHeight: 41, timestamp: 0 };
        const frame = new VideoFrame(unhex(bytes), init);
        const pending = rt.fromImage(frame, options);
        frame.close();
        using x = await pending;
        return [hex(x.getData()), x.placement, await caught(() => rt.fromImage(frame))];""",
        format=format,
        bytes=(pixels[..., [2, 1, 0, 3]] if "BGR" in format else pixels).tobytes().hex(),
        options=AS_IT_IS | {"size": {"width": 63, "height": 63}, "fit": "contain", "pad": 114},
    )
    expected = np.pad(pixels, [(11, 11), (0, 0), (0, 0)], constant_values=114)
    assert bytes.fromhex(ours) == expected.tobytes()
    assert placement == {"scaleX": 1, "scaleY": 1, "left": 0, "top": 11, "width": 63, "height": 41}
    assert "a closed VideoFrame" in error["message"]


def test_a_frames_unused_byte_is_never_taken_for_alpha(js):
    outcome = js(
        """const init = { format: "RGBX", codedWidth: 2, codedHeight: 2, timestamp: 0 };
        const frame = new VideoFrame(unhex("5f82c200".repeat(4)), init);
        const read = (x) => [hex(x.getData()), x.dispose()][0];
        const pending = rt.fromImage(frame, options).then(read, ({ message }) => message);
        frame.close();
        return pending;""",
        options=AS_IT_IS,
    )
    assert ("make the frame as RGBA" if is_webkit(js) else "5f82c2ff" * 4) in outcome


def test_a_yuv_frame_gives_what_a_canvas_draws(js):
    ours, drawn = js(
        """const bytes = Uint8Array.from({ length: 64 * 48 * 1.5 }, (_, at) => at * 7);
        const init = { format: "I420", codedWidth: 64, codedHeight: 48, timestamp: 0 };
        const frame = new VideoFrame(bytes, { ...init, displayWidth: 96, displayHeight: 48 });
        const context = new OffscreenCanvas(96, 48).getContext("2d", { willReadFrequently: true });
        context.drawImage(frame, 0, 0);
        using x = await rt.fromImage(frame, options);
        frame.close();
        return [hex(x.getData()), hex(context.getImageData(0, 0, 96, 48).data)];""",
        options=AS_IT_IS,
    )
    assert ours == drawn


@pytest.mark.parametrize(
    "init",
    [
        {},
        {"rotation": 90, "flip": True},
        {"displayWidth": 126, "displayHeight": 41},
    ],
)
def test_a_frame_of_a_canvas_gives_what_it_shows(js, init):
    ours, drawn = js(
        f"""{PRELUDE}
        const canvas = await drawnOn(new OffscreenCanvas(1, 1));
        const whole = new VideoFrame(canvas, {{ timestamp: 0 }});
        const frame = new VideoFrame(whole, init);
        const {{ displayWidth: width, displayHeight: height }} = frame;
        const context = new OffscreenCanvas(width, height).getContext("2d");
        context.drawImage(frame, 0, 0);
        using x = await rt.fromImage(frame, options);
        for (const each of [whole, frame]) each.close();
        return [hex(x.getData()), hex(context.getImageData(0, 0, width, height).data)];""",
        file=saved(OPAQUE).hex(),
        init=init,
        options=AS_IT_IS,
    )
    assert ours == drawn


def test_a_frame_gives_its_visible_part(js):
    frame = """await drawnOn(new OffscreenCanvas(1, 1)).then((canvas) => {
        const visibleRect = { x: 4, y: 2, width: 30, height: 20 };
        const whole = new VideoFrame(canvas, { timestamp: 0 });
        globalThis.part = new VideoFrame(whole, { visibleRect });
        whole.close();
        return part;
    })"""
    ours = from_image(js, saved(OPAQUE), frame)
    js("part.close()")
    assert_same(ours[0], np.asarray(OPAQUE.convert("RGBA"))[2:22, 4:34])


def test_frames_leave_nothing_in_the_heap(js):
    growth = js(
        """using heap = await rt.module(source);
        const init = { format: "I420", codedWidth: 64, codedHeight: 48, timestamp: 0 };
        const options = { size: { width: 32, height: 32 }, fit: "contain", mean: 0.5 };
        const play = async (count) => {
            for (let index = 0; index < count; index++) {
                const frame = new VideoFrame(new Uint8Array(64 * 48 * 1.5), init);
                (await rt.fromImage(frame, options)).dispose();
                frame.close();
            }
            return heap.blocks();
        };
        const before = await play(100);
        return (await play(300)) - before;""",
        source="from sys import getallocatedblocks as blocks",
    )
    assert growth < 100


def test_dark_translucent_bytes_are_not_taken_for_a_canvas(js):
    assert js(
        """const init = { format: "RGBA", codedWidth: 1, codedHeight: 1, timestamp: 0 };
        const frame = new VideoFrame(Uint8Array.of(100, 50, 25, 128), init);
        using x = await rt.fromImage(frame, options);
        frame.close();
        return values(x);""",
        options=AS_IT_IS,
    ) == [100, 50, 25, 128]


@pytest.mark.parametrize("colour", [[200, 100, 50, 128], [10, 20, 30, 200], [255, 255, 255, 254]])
def test_a_frame_of_a_translucent_canvas_gives_what_the_canvas_does(js, colour):
    ours, drawn = js(
        """const context = new OffscreenCanvas(2, 2).getContext("2d");
        const pixels = Uint8ClampedArray.from(Array(4).fill(colour).flat());
        context.putImageData(new ImageData(pixels, 2), 0, 0);
        const frame = new VideoFrame(context.canvas, { timestamp: 0 });
        using x = await rt.fromImage(frame, options);
        frame.close();
        return [values(x), [...context.getImageData(0, 0, 2, 2).data]];""",
        colour=colour,
        options=AS_IT_IS,
    )
    assert ours == drawn


@pytest.mark.parametrize(
    ("preload", "event"),
    [("metadata", "loadedmetadata"), ("metadata", "loadeddata"), ("auto", "loadeddata")],
)
def test_a_video_that_has_not_played_gives_its_first_frame(js, tmp_path, preload, event):
    file = tmp_path / "clip.webm"
    writer = cv2.VideoWriter(str(file), cv2.VideoWriter_fourcc(*"VP80"), 10, (64, 48))
    for bgr in [(50, 100, 200), *[(255, 0, 0)] * 9]:
        writer.write(np.full((48, 64, 3), bgr, np.uint8))
    writer.release()
    shape, pixel, time = js(
        """const video = Object.assign(document.createElement("video"), { preload });
        video.src = URL.createObjectURL(new Blob([unhex(file)], { type: "video/webm" }));
        await new Promise((resolve, reject) => {
            video.addEventListener(event, resolve);
            video.onerror = () => reject(new Error(video.error.message));
        });
        await sleep(50);
        using x = await rt.fromImage(video, options);
        return [x.shape, values(x).slice(0, 4), video.currentTime];""",
        file=file.read_bytes().hex(),
        preload=preload,
        event=event,
        options=AS_IT_IS,
    )
    assert (shape, time) == ([1, 48, 64, 4], 0)
    assert pixel == pytest.approx([200, 100, 50, 255], abs=12)
