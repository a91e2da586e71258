"""A first visit in the browsers that Playwright does not drive."""

import pytest

VISIT = """
    const all = (selector) => [...document.querySelectorAll(selector)];
    async function shown(selector, text = "") {
        for (const end = Date.now() + 300_000; Date.now() < end; await sleep(50)) {
            const problem = all("[role=alert], .traceback")[0];
            if (problem) throw new Error(problem.textContent);
            const found = all(selector).find((each) => each.textContent.includes(text));
            if (found) return found;
        }
        throw new Error(`never saw ${selector} with "${text}" in ${document.body.innerText}`);
    }
    const press = async (text) => (await shown("button", text)).click();

    await shown("[role=log]", "% is edge");
    await shown(".histogram canvas");

    await press("Draw a digit");
    const pad = await shown(".pad canvas");
    for (let step = 0; step < 11; step++) {
        pad.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowDown", shiftKey: true }));
        await sleep(20);
    }
    const digit = (await shown(".answer[aria-busy=false] li b")).textContent;

    const picked = new DataTransfer();
    for (const name of ["twin_float.ms", "twin_int8.ms"]) {
        picked.items.add(new File([await fetchBytes(`/data/quantised/${name}`)], name));
    }
    const picker = await shown("input[type=file]");
    picker.files = picked.files;
    picker.dispatchEvent(new Event("change"));
    await shown("h2", "twin_int8.ms");
    for (const text of ["Compare", "Layer by layer", "Compare layers"]) await press(text);
    await shown(".panes > :last-child canvas");
    return [digit, (await shown("p[role=status]")).textContent];
"""


@pytest.mark.parametrize("kind", ["firefox", "webkit"])
def test_runs_python_reads_a_digit_and_compares_layers(kind, new_tab, site):
    tab = new_tab(kind, f"{site.url}/dist/workbench/")
    try:
        digit, summary = tab(VISIT)
    finally:
        tab.close()
    assert digit == "1"
    assert summary.startswith("11 layers match")
    tab.check_console()
