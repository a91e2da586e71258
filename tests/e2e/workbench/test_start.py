import numpy as np
import pytest
from playwright.sync_api import expect

from tests.e2e.workbench.driver import Workbench, npy
from tests.paths import DIST

SAVED_CODE = "localStorage.getItem('mstensor-workbench.code')"
HOLD_DOWNLOADS = """{
    const { fetch } = window;
    const gate = new Promise((open) => (window.letDownloadsGo = open));
    window.fetch = (...request) => gate.then(() => fetch(...request));
}"""


def test_opens_with_the_example_run_and_keeps_edited_code(newcomer, host):
    requests = []
    newcomer.page.on("request", lambda request: requests.append((request.method, request.url)))
    workbench = newcomer()
    workbench.settle()
    assert workbench.title.text_content() == "edges"
    assert "% is edge" in workbench.output.inner_text()
    assert workbench.names("group") == ["Python results", "photo.jpg", "digits.ms"]
    assert workbench.figures("Getters")["shape"] == "[400, 600]"
    expect(workbench.viewer.get_by_role("img", name="Histogram").locator("canvas")).to_be_visible()
    expect(workbench.page.get_by_role("contentinfo")).to_contain_text("Rachel Michetti")
    expect(workbench.page.get_by_role("contentinfo")).to_contain_text("MNIST")
    fetched = {(method, url.removeprefix("blob:")[: len(host.url)]) for method, url in requests}
    assert fetched == {("GET", host.url)}

    example = workbench.editor.inner_text()
    workbench.editor.fill("while True: pass  # é")
    assert workbench.page.evaluate(SAVED_CODE) == "while True: pass  # é"
    workbench.page.reload()
    workbench.settle()
    assert workbench.editor.inner_text() == "while True: pass  # é"
    assert "has not run yet" in workbench.output.inner_text()
    workbench.press("Restore the example")
    assert workbench.editor.inner_text() == example
    workbench.page.reload()
    workbench.button("Undo").click()
    expect(workbench.editor).to_have_text("while True: pass  # é")


def test_code_that_the_first_release_saved_opens_and_two_tabs_keep_their_own(newcomer, profile):
    saved = '# é "{x}"\ny = tensors["photo"] * 2'
    newcomer.page.evaluate("(code) => localStorage.setItem('mstensor-workbench.code', code)", saved)
    newcomer.page.add_init_script(HOLD_DOWNLOADS)
    first = newcomer()
    with profile.new_page() as page:
        page.add_init_script(HOLD_DOWNLOADS)
        second = Workbench(page, first.page.url)
        expect(second.editor.locator(".cm-line")).to_have_text(saved.split("\n"))
        for tab, code in [(first, "a = 1"), (second, "b = 1"), (first, "a = 2"), (second, "b = 2")]:
            tab.page.bring_to_front()
            tab.editor.fill(code)
            for each in (first, second):
                each.page.wait_for_function(f"{SAVED_CODE} === {code!r}", polling=50)
        first.page.reload()
        expect(first.editor).to_have_text("a = 2")
        page.bring_to_front()
        expect(page.locator(".aside-code code")).to_have_text(["a = 2"])
        second.button("Open").click()
        expect(second.editor).to_have_text("a = 2")
        expect(page.locator(".aside-code code")).to_have_text(["b = 2"])


@pytest.mark.parametrize("language", ["C", "en_US.UTF-8", ""])
def test_shows_in_a_language_that_intl_refuses(newcomer, language):
    newcomer.page.add_init_script(HOLD_DOWNLOADS)
    newcomer.page.add_init_script(
        f"Object.defineProperty(Navigator.prototype, 'language', {{ get: () => {language!r} }})"
    )
    workbench = newcomer()
    expect(workbench.editor).to_contain_text("Real NumPy")
    if language == "C":
        workbench.page.evaluate("letDownloadsGo()")
        expect(workbench.viewer.locator(".histogram canvas")).to_be_visible()


def test_a_file_dropped_during_start_up_waits_its_turn(newcomer):
    newcomer.page.add_init_script(HOLD_DOWNLOADS)
    workbench = newcomer()
    workbench.drop(npy("early.npy", np.arange(6, dtype=np.int16)))
    expect(workbench.status).to_contain_text("early.npy is waiting its turn")
    expect(workbench.status.get_by_role("progressbar")).to_be_visible()
    workbench.page.evaluate("letDownloadsGo()")
    workbench.settle()
    assert workbench.title.text_content() == "early"
    assert workbench.table("Values") == [list("012345")]
    assert "edges" in workbench.names()


def test_a_failed_start_says_so_and_is_tried_again(newcomer):
    newcomer.page.route("**/*.wasm", lambda route: route.fulfill(status=503))
    workbench = newcomer()
    workbench.expect_errors("503")
    workbench.settle()
    workbench.open(npy("late.npy", np.arange(3)))
    expect(workbench.alert).to_have_count(1)
    expect(workbench.alert).to_contain_text("Could not start Python")
    expect(workbench.alert).not_to_contain_text("`assets`")
    newcomer.page.unroute("**/*.wasm")
    workbench.press("Retry")
    expect(workbench.alert).to_have_count(0)
    assert workbench.title.text_content() == "late"
    assert "edges" in workbench.names()

    newcomer.page.route("**/onnxruntime*.wasm", lambda route: route.fulfill(status=503))
    workbench.select("digits.ms")
    workbench.run_model("zeros")
    assert workbench.alert.inner_text().endswith("Check your connection, and try again.")
    newcomer.page.unroute("**/onnxruntime*.wasm")
    workbench.press("Run model")
    expect(workbench.page.get_by_role("list", name="Top classes")).to_be_visible()


def test_says_what_it_takes_and_links_to_its_manual(workbench):
    expect(workbench.page.get_by_role("banner")).to_contain_text("Look inside tensor files")
    expect(workbench.status).to_contain_text(".ms, .npy, .npz, .safetensors")
    with workbench.page.expect_popup() as opened:
        workbench.page.get_by_role("link", name="Manual").click()
    with opened.value as manual:
        expect(manual.get_by_role("heading", name="Layer by layer")).to_be_visible()


def test_ships_licences_and_no_second_runtime():
    folder = DIST / "workbench"
    assert {path.suffix for path in folder.iterdir()} == {
        ".html",
        ".css",
        ".js",
        ".jpg",
        ".ms",
        ".txt",
    }
    assert '"../worker.js"' in (folder / "main.js").read_text()
    assert '"../ohos.js"' in (folder / "main.js").read_text()
    assert [path.name for path in folder.glob("*.js")] == ["main.js"]
    notices = (folder / "licences.txt").read_text()
    for library in ("preact", "@codemirror/view", "uplot", "d3-scale-chromatic"):
        assert f"{library} " in notices
