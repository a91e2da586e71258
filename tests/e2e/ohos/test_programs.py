"""Whole programs: one written for a device, one in a worker and one in Node."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from tests.e2e.ohos.cases import CNN, MLP, arrays, feeds
from tests.paths import ROOT

HERE = Path(__file__).parent
TOOLS = ROOT / "node_modules" / ".bin"
ALIASES = ["@ohos.ai.mindSporeLite", "@kit.MindSporeLiteKit"]


@pytest.fixture
def project(tmp_path):
    """A user's folder, with the package installed."""
    (tmp_path / "node_modules").mkdir()
    (tmp_path / "node_modules" / "mstensor").symlink_to(ROOT)
    return tmp_path


def call(project, *command):
    done = subprocess.run(command, cwd=project, capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    return done.stdout


def test_a_devices_program_passes_the_type_checker(project):
    shutil.copy(HERE / "app.ts", project)
    options = {
        "strict": True,
        "noEmit": True,
        "target": "esnext",
        "module": "esnext",
        "types": [],
        "paths": {name: ["./node_modules/mstensor/dist/types/ohos.d.ts"] for name in ALIASES},
    }
    config = {"compilerOptions": options, "files": ["app.ts"]}
    (project / "tsconfig.json").write_text(json.dumps(config))
    files = call(project, TOOLS / "tsc", "--listFiles").splitlines()
    # Users have neither the engine's types nor Pyodide's.
    assert any(path.endswith("ohos.d.ts") for path in files)
    assert [path for path in files if "onnxruntime" in path or "/pyodide/" in path] == []


def test_a_devices_program_runs_with_two_aliases(project, site, visit):
    shutil.copy(HERE / "app.ts", project)
    aliases = dict.fromkeys(ALIASES, "mstensor/ohos")
    output = {"entryFileNames": "app.js"}
    bundling = {"input": "app.ts", "preserveEntrySignatures": "strict", "output": output}
    config = {"base": "./", "resolve": {"alias": aliases}, "build": {"rollupOptions": bundling}}
    (project / "vite.config.mjs").write_text(f"export default {json.dumps(config)};")
    call(project, TOOLS / "vite", "build", "--logLevel", "error")
    site.mounts["/app/"] = project / "dist"

    results = visit()(
        """const app = await import("/app/app.js"), url = "/data/models/cnn_fp32.ms";
        return [
          await app.classify(await fetchBytes(url), unhex(image)),
          await new Promise((done) => app.classifyThen(url, unhex(image), done)),
        ];""",
        image=feeds(CNN)["hexes"][0],
    )

    for scores in results:
        CNN.check([np.float32([scores])])


def test_in_a_worker(spare_tab):
    outputs = spare_tab(
        """const worker = new Worker("/tests/e2e/ohos/in-worker.js", { type: "module" });
        worker.postMessage({ name, feeds });
        return new Promise((resolve, reject) => {
          worker.onmessage = ({ data }) => resolve(data);
          worker.onerror = ({ message }) => reject(new Error(message));
        });""",
        name=CNN.name,
        feeds=feeds(CNN),
    )
    CNN.check(arrays(outputs))


def test_in_node_which_then_exits(project):
    shutil.copy(HERE / "in-node.mjs", project)
    name = "模型 #1 100%.ms"
    shutil.copy(MLP.model, project / name)

    found = json.loads(call(project, "node", "in-node.mjs", name, feeds(MLP)["hexes"][0]))

    assert len(found["results"]) == 5
    for outputs in found["results"]:
        MLP.check(arrays(outputs))
    assert found["identifier"] == "MSL2", "the descriptor's position moved"
    assert found["codes"] == {
        "missing": 1000000,
        "folder": 1000000,
        "script": 1000002,
        "closedFd": 1000007,
        "zeroFd": 1000007,
        "scriptFd": 1000007,
    }
    assert found["thrown"] == found["codes"]
