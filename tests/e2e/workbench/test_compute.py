import numpy as np
import pytest
from playwright.sync_api import expect

from tests.e2e.workbench.driver import npy, npz

X = np.arange(6, dtype=np.float32).reshape(2, 3)


def test_results_join_the_list(workbench):
    workbench.open(npy("x.npy", X))
    output = workbench.run_code(
        'x = tensors["x"]\n_hidden = x + 1\nwaves = x * 1j\ntotal = x.sum(0)\ntwice = x * 2\n'
        'print("<b>sum</b>", x.sum())'
    )
    assert "<b>sum</b> 15.0" in output
    assert "waves is not listed: it holds complex numbers" in output
    assert workbench.names()[:3] == ["total", "twice", "x"]
    assert workbench.table("Values") == (X * 2).astype(str).tolist()

    workbench.run_code('twice = tensors["total"] * 2')
    assert workbench.names()[:3] == ["total", "twice", "x"]
    assert workbench.table("Values") == [["6.0", "10.0", "14.0"]]


def test_code_cannot_spoil_open_work(workbench):
    workbench.open(npy("x.npy", X))
    for _ in range(2):
        assert "21.0" in workbench.run_code('x = tensors["x"]\nx += 1\nprint(x.sum())')
    assert np.array_equal(workbench.array("x", "x.npy"), X)
    assert np.array_equal(workbench.array("x", "Python results"), X + 1)


def test_namesakes_are_told_apart_by_file(workbench):
    workbench.open(npz("a.npz", {"w": X}), npz("b.npz", {"w": X + 1}))
    expect(workbench.viewer).to_contain_text('tensors["b.npz/w"]')
    assert "6.0" in workbench.run_code('print((tensors["b.npz/w"] - tensors["w"]).sum())')
    workbench.editor.fill("")
    workbench.editor.press_sequentially('tensors["b.n')
    expect(workbench.page.locator(".cm-completionLabel").first).to_have_text("b.npz/w")
    workbench.editor.press("Escape")


def test_enter_takes_only_a_completion_that_was_chosen(workbench):
    workbench.tool("Python")
    workbench.editor.fill("")
    keys, offered = workbench.page.keyboard, workbench.page.locator(".cm-completionLabel").first

    def type_and_pause(text):
        keys.type(text, delay=40)
        expect(offered).to_be_visible()
        # The editor ignores keys that come just as its list opens.
        workbench.page.wait_for_timeout(200)

    for line in ("import numpy as np", "import time"):
        type_and_pause(line)
        keys.press("Enter")
    type_and_pause("ZeroDiv")
    keys.press("ArrowDown")
    keys.press("Enter")
    workbench.hold_key("Enter")
    expect(workbench.editor.locator(".cm-line")).to_have_text(
        ["import numpy as np", "import time", "ZeroDivisionError", *[""] * 4]
    )


@pytest.mark.parametrize(
    ("code", "line", "error"),
    [
        ("def f():\n    return 1 / 0\n\nf()", 2, "ZeroDivisionError"),
        ("a = np.ones(2)\nb = = 2", 2, "SyntaxError"),
        ("\n\nnp.zeros(3).reshape(2)", 3, "ValueError"),
        ('tensors["absent"]', 1, "no open tensor is named 'absent'"),
        ("raise SystemExit(3)", 1, "SystemExit"),
    ],
)
def test_a_traceback_points_at_the_users_line(workbench, code, line, error):
    output = workbench.run_code(code)
    assert error in output
    assert f'File "<editor>", line {line}' in output
    assert "workbench" not in output
    expect(workbench.page.locator(".failed-line")).to_have_text(code.split("\n")[line - 1])
    assert "Python results" not in workbench.names("group")


def test_stop_keeps_open_work_and_looking_goes_on_meanwhile(workbench):
    workbench.open(npy("x.npy", X))
    workbench.run_code('kept = tensors["x"] + 1')
    workbench.start_code('print("looping")\nwhile True: pass')
    expect(workbench.output).to_have_text("looping")
    workbench.list.get_by_text("x", exact=True).click()
    expect(workbench.page.get_by_role("region", name="Statistics")).to_contain_text("mean2.5")
    workbench.press("Stop")
    assert "Stopped" in workbench.output.inner_text()
    assert "36.0" in workbench.run_code('print(tensors["x"].sum() + tensors["kept"].sum())')


def test_a_flood_of_output_keeps_its_end_even_if_the_code_then_hangs(workbench):
    workbench.start_code(
        'for i in range(100_000): print(i)\nprint("end", end="")\nwhile True: pass'
    )
    expect(workbench.output).to_contain_text("99998\n99999\nend")
    workbench.press("Stop")
    output = workbench.output.inner_text()
    assert "99999\nend" in output
    assert len(output) < 51_000


def test_nothing_outlives_a_run_and_a_last_expression_is_shown(workbench):
    assert workbench.run_code("np.pi = 3\nnp.set_printoptions(precision=1)\nnp.pi").startswith(
        "3\n"
    )
    assert "array([3.14159265])" in workbench.run_code("np.array([np.pi])")
