"""The memory snapshot that makes a repeat visit quick, and all that a start must still import."""

import zipfile

import numpy as np

from tests.paths import ROOT

START = """
const rt = await load(options);
const py = await rt.module(`
    import numpy as np
    def f(): return np.linalg.det(np.eye(2) * 3).round()`);
const result = [(await census(rt)).was_restored(), py.f()];
rt.dispose();
return result;
"""
ENTRY = """
const cache = await caches.open("mstensor-snapshot");
const [key] = await cache.keys();
const entry = await cache.match(key);
const [headers, bytes] = [new Headers(entry.headers), await entry.bytes()];
headers.delete("content-length");
"""


def test_a_damaged_entry_gives_a_normal_start_and_is_made_again(visit):
    tab = visit()
    secret = "only the user's page knows this"
    tab(
        """const rt = await load({ files: { "mine.py": `SECRET = "${secret}"` } });
        await rt.import("mine");
        await snapshotStored();
        rt.dispose();""",
        secret=secret,
    )
    search = "return new TextDecoder('latin1').decode(bytes).includes(text)"
    assert not tab(ENTRY + search, text=secret)
    assert tab(ENTRY + search, text="ndarray")
    assert tab(START, options={}) == [True, 9]
    assert tab(START, options={"cache": False}) == [False, 9]

    for damage in ("bytes.subarray(0, 1e6)", "(bytes[bytes.length >> 1] ^= 1, bytes)"):
        tab(f"{ENTRY} await cache.put(key, new Response({damage}, {{ headers }}));")
        assert tab(START, options={}) == [False, 9]
        tab("await snapshotStored()")
    assert tab(START, options={}) == [True, 9]


def test_another_browsers_entry_is_replaced(visit):
    tab = visit()
    first = tab("(await load()).dispose(); return snapshotStored()")
    tab("Object.defineProperty(navigator, 'language', { value: 'xx-XX' })")
    # The page's key now differs from the worker's, which still has the old language.
    assert tab(START, options={}) == [False, 9]
    tab(
        f"""{ENTRY} await cache.delete(key);
        await cache.put("/older", new Response(bytes, {{ headers }}));"""
    )
    again = visit()
    assert again(START, options={}) == [False, 9]
    keys = again(
        """const cache = await caches.open("mstensor-snapshot");
        while (!(await cache.match(first))) await sleep(100);
        return (await cache.keys()).map((key) => key.url);""",
        first=first,
    )
    assert keys == [first]


def test_denied_storage(visit):
    tab = visit()
    tab(
        """const deny = () => Promise.reject(new DOMException("denied", "SecurityError"));
        Object.assign(caches, { open: deny, match: deny, delete: deny });"""
    )
    assert tab(START, options={}) == [False, 9]
    tab("await sleep(700)")


def test_full_storage(visit, site):
    tab = visit()
    quota = {"origin": site.url, "quotaSize": 2**20}
    tab.page.context.new_cdp_session(tab.page).send("Storage.overrideQuotaForOrigin", quota)
    with tab.page.expect_worker() as started:
        assert tab(START, options={}) == [False, 9]
    with started.value.expect_event("close", timeout=120_000):
        pass
    assert tab(START, options={}) == [False, 9]


def test_random_numbers_differ_from_start_to_start(spare_tab):
    script = """
        using rt = await load();
        const py = await rt.module(`
            import random, secrets, tempfile, uuid
            import numpy as np
            def draw(): return [random.random(), np.random.rand(), np.random.default_rng().random(),
                secrets.token_hex(), uuid.uuid4().hex, tempfile.mktemp()]`);
        return [(await census(rt)).was_restored(), ...py.draw()];"""
    first, second = spare_tab(script), spare_tab(script)
    assert first[0] and second[0]
    assert all(a != b for a, b in zip(first[1:], second[1:], strict=True))


IMPORT_ALL = """
import importlib, warnings

def failures(names):
    warnings.simplefilter("ignore")
    failed = []
    for name in names:
        try:
            importlib.import_module(name)
        except Exception:
            failed.append(name)
    return failed
"""


def test_the_standard_library_imports_as_in_stock_pyodide(spare_tab):
    with zipfile.ZipFile(ROOT / "node_modules" / "pyodide" / "python_stdlib.zip") as stock:
        paths = [name[:-3] for name in stock.namelist() if name.endswith(".py")]
    names = [path.removesuffix("/__init__").replace("/", ".") for path in paths]
    # These run a program when imported.
    names = [
        name for name in names if name not in ("antigravity", "this") and "__main__" not in name
    ]
    ours, theirs = spare_tab(
        """const ours = (await (await load()).module(source)).failures(names);
        const { loadPyodide } = await import("/node_modules/pyodide/pyodide.mjs");
        return [ours, (await loadPyodide()).runPython(source + "failures")(ours).toJs()];""",
        source=IMPORT_ALL,
        names=names,
    )
    assert ours == theirs
    assert len(ours) < len(names) / 10


def test_all_of_numpys_run_time_api_works_from_inside_a_function(any_js):
    assert any_js(
        """using py = await rt.module(`
            def f():
                import importlib.metadata
                import numpy as np
                import numpy.lib.recfunctions, numpy.linalg.lapack_lite, numpy.matlib, numpy.typing
                for name in np.__all__: getattr(np, name)
                np.testing.assert_equal(importlib.metadata.version("numpy"), np.__version__)
                generators = [np.random.MT19937, np.random.Philox, np.random.SFC64]
                assert all(np.random.Generator(each(0)).random() < 1 for each in generators)
                return [np.fft.fft([1, 2])[1].real, np.random.default_rng(0).random(),
                    np.linalg.solve([[2]], [4])[0], np.ma.masked_less([1, 5], 2).mean(),
                    np.polynomial.Polynomial([1, 2])(3)]`);
        return await py.f();"""
    ) == [-1, np.random.default_rng(0).random(), 2, 5, 7]
