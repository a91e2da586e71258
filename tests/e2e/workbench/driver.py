"""The workbench, worked as a person works it."""

import io
import re

import numpy as np
from playwright.sync_api import expect

from tests.e2e.tab import Tab
from tests.paths import DATA

MODELS = DATA / "models"
INPUT = re.compile("^Input ")
SAMPLES = ("photo.jpg", "digits.ms")
HOLD = """([owner, method]) => {
    const holder = owner ? window[owner].prototype : window;
    const original = holder[method];
    const gate = new Promise((open) => (window.letGo = open));
    holder[method] = function (...given) {
        holder[method] = original;
        window.isHeld = true;
        return gate.then(() => original.apply(this, given));
    };
    window.isHeld = false;
}"""


def file(name, content, mime_type=""):
    return {"name": name, "mimeType": mime_type, "buffer": bytes(content)}


def npy(name, array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return file(name, buffer.getvalue())


def npz(name, arrays):
    buffer = io.BytesIO()
    np.savez(buffer, **arrays)
    return file(name, buffer.getvalue())


class Workbench(Tab):
    def __init__(self, page, url):
        super().__init__(page, url)
        self.status = page.get_by_role("status", name="Activity")
        self.list = page.get_by_role("listbox", name="Tensors")
        self.viewer = page.get_by_role("region", name="Viewer")
        self.title = self.viewer.get_by_role("heading", level=2)
        self.editor = page.get_by_role("textbox", name="Python code")
        self.output = page.get_by_role("log", name="Output")
        self.alert = page.get_by_role("alert")

    def settle(self):
        """Waits until three frames in a row show nothing at work."""
        self.page.evaluate("window.quietFrames = 0")
        self.page.wait_for_function(
            """() => {
                const busy = document.querySelector("[aria-busy=true], progress");
                quietFrames = busy ? 0 : quietFrames + 1;
                return quietFrames > 3;
            }"""
        )

    def hold(self, owner, method):
        """The next call of a browser's function sets `isHeld`, and waits for `letGo()`."""
        self.page.evaluate(HOLD, [owner, method])

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def press(self, name):
        self.button(name).click()
        self.settle()

    def field(self, label):
        return self.page.get_by_label(label, exact=isinstance(label, str)).filter(visible=True)

    def choose(self, label, option):
        self.field(label).select_option(label=option)
        self.settle()

    def tool(self, name):
        self.page.get_by_role("tab", name=name).click()
        self.settle()

    def open(self, *files):
        """Paths, or what `file` makes."""
        if any(isinstance(each, dict) for each in files):
            files = [
                each if isinstance(each, dict) else file(each.name, each.read_bytes())
                for each in files
            ]
        self.page.get_by_label("Files to open").set_input_files(files)
        self.settle()

    def drop(self, dropped, target="body"):
        transfer = self.page.evaluate_handle(
            """([name, bytes]) => {
                const transfer = new DataTransfer();
                transfer.items.add(new File([Uint8Array.from(bytes)], name));
                return transfer;
            }""",
            [dropped["name"], list(dropped["buffer"])],
        )
        self.page.dispatch_event(target, "dragover", {"dataTransfer": transfer})
        expect(self.page.get_by_text("Drop to open")).to_be_visible()
        self.page.dispatch_event(target, "drop", {"dataTransfer": transfer})

    def drop_from_disk(self, *paths):
        """As the system drops them, which is the only way in for a folder."""
        session = self.page.context.new_cdp_session(self.page)
        data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
        for kind in ("dragEnter", "dragOver", "drop"):
            session.send("Input.dispatchDragEvent", {"type": kind, "x": 9, "y": 9, "data": data})
        session.detach()

    def hold_key(self, key):
        for _ in range(4):
            self.page.keyboard.down(key)
            self.settle()
        self.page.keyboard.up(key)

    def names(self, kind="item"):
        """Of the list's rows in sight: its tensors, or with "group" its files."""
        return self.list.locator(f".{kind} .name").all_text_contents()

    def select(self, name, within=""):
        self.field("Search tensors").fill(f"{within} {name}")
        self.list.get_by_text(name, exact=True).first.click()
        self.field("Search tensors").fill("")
        self.settle()

    def figures(self, label):
        region = self.page.get_by_role("region", name=label, exact=True)
        terms, values = (region.locator(tag).all_text_contents() for tag in ("dt", "dd"))
        return dict(zip(terms, values, strict=True))

    def table(self, label):
        return self.page.locator(f'table[aria-label="{label}"]').evaluate(
            """(table) => [...table.tBodies[0].rows]
                .map((row) => [...row.querySelectorAll("td")].map((cell) => cell.textContent))
                .filter((row) => row.length)"""
        )

    def pixels(self):
        width, data = self.viewer.locator("figure canvas").evaluate(
            """(canvas) => [
                canvas.width,
                [...canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data],
            ]"""
        )
        return np.array(data, np.uint8).reshape(-1, width, 4)

    def start_code(self, code):
        self.tool("Python")
        self.editor.fill(code)
        self.button("Run").click()

    def run_code(self, code):
        self.start_code(code)
        self.settle()
        return self.output.inner_text()

    def save(self, kind=None):
        """The download's name and bytes."""
        self.tool("Save")
        if kind:
            self.choose("File type", kind)
        with self.page.expect_download() as waiting:
            self.press("Save")
        return waiting.value.suggested_filename, waiting.value.path().read_bytes()

    def array(self, name, within=""):
        """Its stored values."""
        self.select(name, within)
        self.tool("Save")
        self.choose("File type", ".npy")
        if self.field("Quantised values").count():
            self.choose("Quantised values", "stored")
        return np.load(io.BytesIO(self.save()[1]))

    def snippet(self):
        return self.page.get_by_role("region", name="JavaScript").locator("pre").text_content()

    def run_model(self, *origins):
        """Runs the model that the viewer shows, with an option's text for each input."""
        self.press("Run this model")
        for position, origin in enumerate(origins):
            self.field(INPUT).nth(position).select_option(label=origin)
        self.press("Run model")

    def origins(self):
        return self.field(INPUT).evaluate_all(
            "(all) => all.map((each) => each.selectedOptions[0].text)"
        )

    def stroke(self, *points):
        """On the drawing pad, by shares of its side."""
        box, mouse = self.field("Drawing pad").bounding_box(), self.page.mouse
        for number, (x, y) in enumerate(points):
            mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"])
            if not number:
                mouse.down()
        mouse.up()

    def tidy(self):
        """Closes all but the samples, which are last in the list."""
        self.field("Search tensors").fill("")
        self.field("Sort by").select_option("file order")
        if self.field("What").count():
            self.field("What").select_option(index=0)
        for name in ("Dismiss", "Cancel", "Discard"):
            while self.button(name).count():
                self.button(name).first.click()
        while True:
            self.list.press("Home")
            self.settle()
            if self.title.text_content() in SAMPLES:
                return
            self.page.get_by_role("button", name=re.compile("^Close")).click()
