"""`npx mstensor`, from the tarball, against the desktop's command."""

import shutil
import subprocess

import pytest

from mstensor.cli import main
from tests.e2e.install.commands import run
from tests.paths import DATA, ROOT

MODEL = DATA / "models" / "unicode_int8.ms"


@pytest.fixture
def folder(app):
    path = app / "données de test"
    path.mkdir()
    yield path
    shutil.rmtree(path)


def npx(*arguments, cwd):
    return run("npx", "--no", "--", "mstensor", *arguments, cwd=cwd)


def test_types(folder, tmp_path):
    shutil.copytree(ROOT / "tests" / "e2e" / "declarations" / "kit", folder / "kit")
    assert npx("types", "kit", "../données de test/kit.d.ts", cwd=folder) == ""
    assert main(["types", str(folder / "kit"), str(tmp_path / "kit.d.ts")]) == 0
    assert (folder / "kit.d.ts").read_bytes() == (tmp_path / "kit.d.ts").read_bytes()
    assert (folder / "kit.d.ts").stat().st_mode == (tmp_path / "kit.d.ts").stat().st_mode


def test_inspect_through_a_link(folder, capsys):
    (folder / "link.ms").symlink_to(MODEL)
    assert main(["inspect", str(MODEL)]) == 0
    assert npx("inspect", "link.ms", cwd=folder) == capsys.readouterr().out


@pytest.mark.parametrize("name", ["weights.safetensors", "model.onnx"])
def test_convert_between_absolute_paths(name, folder, tmp_path):
    (tmp_path / name).write_bytes(b"old")
    npx("convert", MODEL, tmp_path / name, cwd=folder)
    assert main(["convert", str(MODEL), str(folder / name)]) == 0
    assert (tmp_path / name).read_bytes() == (folder / name).read_bytes()
    assert [each.name for each in tmp_path.iterdir()] == [name]


def test_compare_starts_the_engine(folder):
    models = DATA / "models"
    files = [models / name for name in ("cnn_fp32.ms", "cnn_fp16.ms", "cnn_fp32.in0.npy")]
    assert "Conv2DFusion" in npx("compare", *files, cwd=folder)


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["inspect", "absent.npy"], 1, "mstensor: absent.npy: No such file"),
        (["check", "pipeline.py:f"], 2, "a desktop's Python"),
        (["typo"], 2, "usage: mstensor"),
    ],
)
def test_failures(arguments, status, words, app):
    command = [app / "node_modules" / ".bin" / "mstensor", *arguments]
    done = subprocess.run(command, cwd=app, capture_output=True, text=True)
    assert (done.returncode, done.stdout, words in done.stderr) == (status, "", True), done.stderr
