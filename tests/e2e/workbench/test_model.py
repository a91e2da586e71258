import io
import math
import re

import cv2
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.e2e.workbench.driver import INPUT, MODELS, file, npy
from tests.ms_builder import Builder

RING = [(0.5 + 0.2 * math.sin(turn / 2), 0.5 - 0.3 * math.cos(turn / 2)) for turn in range(14)]
STROKES = {
    "0": [RING],
    "4": [[(0.45, 0.15), (0.25, 0.58), (0.75, 0.58)], [(0.62, 0.2), (0.6, 0.87)]],
    "7": [[(0.25, 0.2), (0.72, 0.2), (0.42, 0.85)]],
}


def top_classes(workbench):
    return workbench.page.get_by_role("list", name="Top classes").locator("b")


def run(workbench, model):
    workbench.open(MODELS / f"{model}.ms")
    workbench.run_model()


def test_reads_a_digit_drawn_by_mouse_or_keyboard(workbench):
    workbench.press("Draw a digit")
    expect(workbench.page.get_by_text("99.0% of 1,000 held-out")).to_be_visible()
    pad = workbench.field("Drawing pad")
    for digit, strokes in STROKES.items():
        for stroke in strokes:
            workbench.stroke(*stroke)
        workbench.settle()
        assert top_classes(workbench).first.text_content() == digit
        expect(workbench.page.get_by_text(re.compile(r"predict took \d+\.\d ms"))).to_be_visible()
        workbench.press("Clear")
    for _ in range(11):
        pad.press("Shift+ArrowDown")
    workbench.settle()
    assert top_classes(workbench).first.text_content() == "1"


@pytest.mark.parametrize("model", ["cnn_fp32", "dynamic_fp32", "multi_fp32"])
def test_gives_mindspore_lites_outputs_for_open_tensors(workbench, model):
    inputs = sorted(MODELS.glob(f"{model}.in*.npy"))
    workbench.open(*inputs, MODELS / f"{model}.ms")
    names = [row[0] for row in workbench.table("Outputs")]
    workbench.run_model(*(path.stem for path in inputs))
    for name, path in zip(names, sorted(MODELS.glob(f"{model}.out*.npy")), strict=True):
        np.testing.assert_allclose(workbench.array(name, "Run of"), np.load(path), 1e-4, 1e-5)


def test_top_classes_take_names_from_a_file(workbench):
    workbench.open(MODELS / "mlp_fp32.in0.npy")
    run(workbench, "mlp_fp32")
    best = np.argsort(-np.load(MODELS / "mlp_fp32.out0.npy")[0])[:5]
    expect(top_classes(workbench)).to_have_text([str(index) for index in best])
    labels = "\r\n".join(f"<é{index}>" for index in range(10))
    for encoding in ("utf-8", "utf-8-sig"):
        workbench.field(re.compile("^Class names")).set_input_files(
            file("labels.txt", labels.encode(encoding))
        )
        expect(top_classes(workbench)).to_have_text([f"<é{index}>" for index in best])
    warning = workbench.page.get_by_role("region", name="Outputs").locator(".warning")
    expect(warning).to_have_count(0)
    workbench.field(re.compile("^Class names")).set_input_files(
        file("labels.txt", f"background\n{labels}\n".encode())
    )
    expect(warning).to_contain_text("11 names for 10 scores")


def test_class_names_break_between_words(phone):
    run(phone, "mlp_fp32")
    phone.field(re.compile("^Class names")).set_input_files(
        file("labels.txt", b"electroencephalograph, Staffordshire bullterrier\n" * 10)
    )
    expect(top_classes(phone).first).to_contain_text("electro")
    word_lines = """({ firstChild: text }) => [...text.data.matchAll(/\\S+/g)].map((word) => {
        const range = new Range();
        range.setStart(text, word.index);
        range.setEnd(text, word.index + word[0].length);
        return range.getClientRects().length;
    })"""
    assert top_classes(phone).first.evaluate(word_lines) == [1, 1, 1]


def test_preprocesses_an_image_as_pillow_does(workbench, own_folder, own_page):
    image = Image.fromarray(np.random.default_rng(0).integers(0, 256, (48, 90, 3), np.uint8))
    image.save(own_folder / "noise.png")
    workbench.open(own_folder / "noise.png")
    run(workbench, "cnn_fp32")
    expected = np.asarray(image.resize((20, 16), Image.BILINEAR)) / 255
    np.testing.assert_allclose(workbench.array("image", "Run of")[0], expected, atol=1e-6)

    workbench.tool("Model")
    choices = {"Fit": "centre crop", "Resample": "bicubic", "Channels": "BGR"}
    for label, option in (choices | {"Range": "mean and std"}).items():
        workbench.choose(label, option)
    workbench.field("Mean, of 0 to 1").fill("0,5")
    workbench.press("Run model")
    assert "expected the mean as one number" in workbench.alert.inner_text()
    workbench.field("Mean, of 0 to 1").fill("128")
    workbench.press("Run model")
    assert workbench.alert.inner_text().startswith("expected each mean from 0 to 1")
    workbench.field("Mean, of 0 to 1").fill("[0.1, 0.2, 0.3]")
    workbench.press("Run model")
    probabilities = own_page(workbench.snippet(), "[...new Float32Array(outputs[0].getData())]")
    window = np.asarray(image.resize((30, 16), Image.BICUBIC))[:, 5:25, ::-1]
    expected = (window / 255 - [0.1, 0.2, 0.3]) / 0.5
    np.testing.assert_allclose(workbench.array("image", "Run of")[0], expected, atol=1e-6)
    assert workbench.array("probs", "Run of")[0].tolist() == probabilities


def test_an_input_that_does_not_fit_is_refused(workbench):
    workbench.open(npy("wrong.npy", np.zeros((4, 8))), npy("halves.npy", np.full((2, 5), 0.5)))
    run(workbench, "multi_fp32")
    expect(workbench.page.get_by_role("region", name="Outputs")).to_contain_text("scores [2, 32]")
    # Its one vector holds indices.
    assert top_classes(workbench).count() == 0
    for name, message in [("wrong", "needs shape [2, 5]"), ("halves", "cannot hold")]:
        workbench.field(INPUT).nth(1).select_option(label=name)
        workbench.press("Run model")
        assert message in workbench.alert.inner_text()


def test_a_letterbox_is_opencvs(workbench):
    pixels = np.random.default_rng(0).integers(0, 256, (24, 60, 3), np.uint8)
    workbench.open(file("wide.png", cv2.imencode(".png", pixels[..., ::-1])[1], "image/png"))
    run(workbench, "cnn_fp32")
    for label, option in {"Fit": "letterbox", "Resize as": "OpenCV", "Range": "0 to 255"}.items():
        workbench.choose(label, option)
    workbench.field("Pad, of 0 to 255").fill("114")
    workbench.press("Run model")
    expected = np.pad(cv2.resize(pixels, (20, 8)), [(4, 4), (0, 0), (0, 0)], constant_values=114)
    np.testing.assert_allclose(workbench.array("image", "Run of")[0], expected, atol=1)


def test_scores_go_when_what_they_answer_changes_and_stay_with_their_model(workbench):
    run(workbench, "cnn_fp32")
    workbench.choose("Range", "-1 to 1")
    assert top_classes(workbench).count() == 0
    assert workbench.page.get_by_role("region", name="JavaScript").count() == 0
    workbench.press("Run model")
    best = top_classes(workbench).all_text_contents()
    assert len(best) == 5
    workbench.choose("Model file", "digits.ms")
    workbench.choose("Model file", "cnn_fp32.ms")
    assert workbench.field("Range").input_value() == "signed"
    assert top_classes(workbench).all_text_contents() == best
    workbench.choose(INPUT, "zeros")
    assert top_classes(workbench).count() == 0


def test_only_an_evident_input_is_preset(workbench):
    workbench.open(*sorted(MODELS.glob("multi_fp32.*.npy")), MODELS / "multi_fp32.ms")
    workbench.run_model()
    assert workbench.origins() == ["multi_fp32.in0", "choose…", "multi_fp32.in2"]
    expect(workbench.alert).to_contain_text("input ids: choose one")


def test_one_file_is_not_preset_for_two_inputs(workbench):
    model, x = Builder(), np.zeros((2, 3), np.float32)
    model.output("Concat", model.input(x, "a"), model.input(x, "b"), axis=0)
    workbench.open(npy("x.npy", x), file("two.ms", model.to_bytes()))
    workbench.press("Run this model")
    assert workbench.origins() == ["choose…", "choose…"]


def test_flat_data_is_read_in_the_layout_that_the_user_gives(workbench):
    image = np.load(MODELS / "cnn_fp32.in0.npy")
    workbench.open(npy("flat.npy", image.transpose(0, 3, 1, 2).ravel()), MODELS / "cnn_fp32.ms")
    workbench.press("Run this model")
    expect(workbench.page.get_by_text("This flat data is read as NHWC.")).to_be_visible()
    workbench.choose("Layout", "NCHW")
    workbench.press("Run model")
    expected = np.load(MODELS / "cnn_fp32.out0.npy")
    np.testing.assert_allclose(workbench.array("probs", "Run of"), expected, 1e-4, 1e-5)


@pytest.mark.parametrize("stored", ["raw NCHW", "unlabelled NCHW", "float64 with no batch"])
def test_the_users_file_takes_the_place_of_the_sample_photo(workbench, stored):
    image = np.load(MODELS / "cnn_fp32.in0.npy")
    planar = np.ascontiguousarray(image.transpose(0, 3, 1, 2))
    run(workbench, "cnn_fp32")
    expect(workbench.page.get_by_text("A stand-in")).to_be_visible()
    if stored == "raw NCHW":
        workbench.open(file("own.input", planar))
        workbench.press("float32 [1, 3, 16, 20] NCHW")
        workbench.press("Open as raw bytes")
    else:
        workbench.open(npy("own.npy", planar if "NCHW" in stored else image[0].astype(float)))
    assert top_classes(workbench).count() == 0
    workbench.press("Run model")
    expect(workbench.page.get_by_role("region", name="Outputs")).to_contain_text("run on own.")
    expected = np.load(MODELS / "cnn_fp32.out0.npy")
    np.testing.assert_allclose(workbench.array("probs", "Run of"), expected, 1e-4, 1e-5)


def test_nothing_stands_in_for_a_file_that_nearly_fits(workbench):
    workbench.open(npy("turned.npy", np.zeros((20, 16, 3), np.float32)))
    run(workbench, "cnn_fp32")
    assert workbench.origins() == ["choose…"]


def test_all_models_read_flat_data_in_one_layout(workbench):
    flat = npy("flat.npy", np.load(MODELS / "cnn_fp32.in0.npy").ravel())
    workbench.open(flat, MODELS / "cnn_fp32nchw.ms", MODELS / "cnn_fp32.ms")
    workbench.run_model()
    expect(workbench.alert).to_contain_text("flat could be NHWC or NCHW")
    workbench.choose("Layout", "NHWC")
    workbench.choose("Model file", "cnn_fp32nchw.ms")
    expect(workbench.page.get_by_text("as NHWC, and transposed to the model's")).to_be_visible()
    workbench.press("Run model")
    expected = np.load(MODELS / "cnn_fp32.out0.npy")
    np.testing.assert_allclose(workbench.array("probs", "Run of"), expected, 1e-4, 1e-5)


def test_a_result_of_another_shape_does_not_inherit_a_layout(workbench):
    workbench.open(MODELS / "cnn_fp32.ms")
    workbench.run_code("made = np.zeros(960, np.float32)")
    workbench.tool("Model")
    workbench.field(INPUT).select_option("tensor:made")
    workbench.press("Run model")
    expect(workbench.field("Layout")).to_have_value("NHWC")
    workbench.run_code("made = np.zeros((1, 3, 16, 20), np.float32)")
    workbench.tool("Model")
    expect(workbench.field("Layout")).to_have_value("NCHW")


def test_a_run_names_the_one_of_two_namesakes_that_it_took(workbench):
    photo = io.BytesIO()
    Image.new("RGB", (2, 2)).save(photo, "PNG")
    workbench.open(*[file("own.png", photo.getvalue())] * 2, MODELS / "cnn_fp32.ms")
    workbench.run_model("the image own.png (2)")
    expect(workbench.page.get_by_role("region", name="Outputs")).to_contain_text("own.png (2).")


def test_a_vector_is_ranked_only_if_it_holds_scores_or_the_user_asks(workbench):
    model = Builder()
    model.output("AddFusion", model.input(np.zeros((1, 3), "f4"), "x"), np.float32([-12, 30, 4.5]))
    workbench.open(file("pose.ms", model.to_bytes()))
    workbench.run_model("zeros")
    expect(workbench.page.get_by_role("region", name="Outputs")).to_contain_text("-12, 30, 4.5")
    assert top_classes(workbench).count() == 0
    workbench.field("Rank as classes").check()
    expect(top_classes(workbench)).to_have_text(["1", "2", "0"])


@pytest.mark.parametrize(
    ("origin", "held"),
    [("the image photo.jpg", ["", "createImageBitmap"]), ("zeros", ["Blob", "arrayBuffer"])],
    ids=["preparing", "loading"],
)
def test_stop_ends_a_run_and_the_next_one_works(workbench, origin, held):
    workbench.open(MODELS / "cnn_fp32.ms")
    workbench.press("Run this model")
    workbench.choose(INPUT, origin)
    workbench.hold(*held)
    workbench.button("Run model").click()
    workbench.page.wait_for_function("isHeld")
    workbench.press("Stop")
    expect(workbench.alert).to_have_text("Stopped.")
    workbench.page.evaluate("letGo()")
    assert "Run of cnn_fp32.ms" not in workbench.names("group")
    workbench.press("Run model")
    expect(top_classes(workbench)).to_have_count(5)
