"""A line of JSON and then bytes: what the build writes in Python, js/assets/header.ts reads."""

import json
import subprocess

from scripts.bundle_python import packed
from tests.paths import ROOT

FILES = {"a\nb.py": b"\n{}\n", "empty": b"", "é.bin": bytes(range(256))}
SCRIPT = """import { readFileSync } from "node:fs";
import { joinHeader, splitHeader } from "./js/assets/header.ts";
const [header, rest] = splitHeader(readFileSync(0));
process.stdout.write(joinHeader(header, [rest.subarray(0, 4), rest.subarray(4)]));"""


def test_both_languages_agree():
    bundler = [ROOT / "node_modules/.bin/esbuild", "--bundle", "--platform=node"]
    script = subprocess.check_output(bundler, input=SCRIPT, cwd=ROOT, text=True)
    bundle = packed(FILES, "lib", deflate_each=False)
    header, _, rest = subprocess.check_output(["node", "-e", script], input=bundle).partition(b"\n")
    assert json.loads(header) == {f"/lib/{name}": [len(data)] * 2 for name, data in FILES.items()}
    assert rest == b"".join(FILES.values())
