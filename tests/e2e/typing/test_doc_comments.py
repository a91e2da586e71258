"""Every public TypeScript member has a doc comment, and the types that it names are exported."""

import json
import subprocess
from pathlib import Path

from tests.paths import ROOT


def faults_in(*entries):
    command = ["node", Path(__file__).with_name("undocumented.mjs"), *entries]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout.splitlines()


def test_every_entry_point():
    exports = json.loads((ROOT / "package.json").read_text())["exports"].values()
    assert faults_in(*[ROOT / each["types"] for each in exports if "types" in each]) == []


def test_the_check_finds_each_kind_of_fault(tmp_path):
    (tmp_path / "index.d.ts").write_text('export { bare, type Thing } from "./inner.js";')
    (tmp_path / "inner.d.ts").write_text(
        """interface Base { inherited: number }
        /** Said. */ export interface Options { size: number }
        /** Said. */ export interface Thing extends Base {
            /** Said. */
            run(a: Options): void }
        export declare function bare(): void;"""
    )
    assert faults_in(tmp_path / "index.d.ts") == [
        "inner.d.ts: Options is not exported",
        "inner.d.ts: bare has no doc comment",
        "inner.d.ts: inherited has no doc comment",
        "inner.d.ts: size has no doc comment",
    ]
