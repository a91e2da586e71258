"""Resolving and locking, with an index and a stand-in for Pyodide's packages in folders."""

import hashlib
import json
import re
import shutil
import tomllib
from dataclasses import replace
from pathlib import Path

import pytest
from packaging.pylock import Pylock

from mstensor.bundling.downloads import Downloads
from mstensor.bundling.index import Index
from mstensor.bundling.lock import locked
from mstensor.bundling.packages import installed
from mstensor.bundling.project import BuildError, find_lock, find_project
from mstensor.bundling.releases import Distribution, Releases
from mstensor.bundling.settings import index_settings
from tests.wheels import wheel

# The tag of no computer that runs this.
COMPILED = "cp39-cp39-manylinux1_s390x"
WASM = "cp314-cp314-pyemscripten_2026_0_wasm32"


class World:
    def __init__(self, folder, computer, write):
        self.folder, self.computer, self.write = folder, computer, write
        self.built = {}
        computer.environ["PIP_INDEX_URL"] = (folder / "simple").as_uri()

    def publish(self, name, version, *requires, index="simple", **options):
        filename, content = wheel(name, version, requires=requires, **options)
        (self.folder / index / name).mkdir(parents=True, exist_ok=True)
        (self.folder / index / name / filename).write_bytes(content)
        return self.folder / index / name / filename

    def build_in_pyodide(self, name, version, *requires, depends=(), **entry):
        filename, content = wheel(name, version, requires=requires, tag=WASM)
        entry = {"file_name": filename, "version": version, "depends": depends} | entry
        (self.folder / "pyodide").mkdir(exist_ok=True)
        (self.folder / "pyodide" / entry["file_name"]).write_bytes(content)
        self.built[name] = entry | {"sha256": hashlib.sha256(content).hexdigest()}

    def lock(self, *dependencies, more="", source="main.py"):
        if source == "main.py":
            declared = f"[project]\ndependencies = {json.dumps(dependencies)}\n{more}"
            self.write({"main.py": "", "pyproject.toml": declared})
        project = find_project(Path(source))
        settings = index_settings(project, self.computer)
        downloads = Downloads(self.computer, settings)
        pyodide = Distribution(f"{(self.folder / 'pyodide').as_uri()}/", self.built)
        self.releases = Releases(Index(settings, downloads), pyodide, downloads)
        self.last = locked(project, self.releases, self.computer)
        return [
            f"{each}" + " (pyodide)" * (each.origin == "pyodide") for each in self.last.releases
        ]

    def refusal(self, *dependencies, **options):
        with pytest.raises(BuildError) as caught:
            self.lock(*dependencies, **options)
        return str(caught.value)

    def install(self):
        return installed(self.last.releases, self.releases, self.computer)


@pytest.fixture
def world(tmp_path, computer, write):
    return World(tmp_path, computer, write)


def test_it_goes_back_on_a_conflict_and_follows_extras_and_markers(world):
    world.publish("a", "2.0", "c>=2")
    world.publish("a", "1.0", "c", "d; extra == 'more'", "absent; extra == 'other'")
    world.publish("b", "1.0", "c<2", "absent; python_version < '3'", "numpy>=1.20")
    for version in ("1.0", "1.5", "1.9rc1", "2.0"):
        world.publish("c", version)
    world.publish("d", "1.0", "a")
    assert world.lock("A[more]", "b") == ["a 1.0", "b 1.0", "c 1.5", "d 1.0"]
    lock = Pylock.from_dict(tomllib.loads(Path("pylock.toml").read_text()))
    (file,) = lock.packages[0].wheels
    assert file.hashes == {"sha256": hashlib.sha256(Path(file.path).read_bytes()).hexdigest()}


def test_the_index_wins_and_pyodide_serves_for_what_only_it_builds(world):
    world.publish("pure", "1.0")
    world.build_in_pyodide("pure", "2.0", depends=["bloat"])
    world.publish("fast", "3.0", tag=COMPILED)
    world.publish("fast", "0.1")
    needs = ["pure>=1", "numpy<2", "threads"]
    world.build_in_pyodide("fast", "2.0", *needs, depends=["pure", "numpy", "libfast"])
    world.publish("libfast", "9.0")
    world.build_in_pyodide("libfast", "1.0", package_type="shared_library", file_name="lib.zip")
    world.publish("front", "2.0", "native")
    world.build_in_pyodide("front", "1.0")
    assert world.lock("fast", "front") == [
        *("fast 2.0 (pyodide)", "front 1.0 (pyodide)", "libfast 1.0 (pyodide)", "pure 1.0")
    ]
    Pylock.from_dict(tomllib.loads(Path("pylock.toml").read_text()))
    assert b'"/usr/lib/libfast.py"' in world.install()[2].image


def test_what_cannot_run_is_refused_with_who_needs_it_unless_it_is_excluded(world):
    world.publish("app", "1.0", "embed")
    world.publish("embed", "2.0", "Torch>=2")
    world.publish("embed", "0.1")
    world.publish("torch", "2.5", tag=COMPILED)
    message = world.refusal("app")
    assert "needs app 1.0, which needs embed 2.0, which needs torch>=2" in message
    assert "It is compiled" in message
    assert 'exclude = ["torch"] under [tool.mstensor] in pyproject.toml' in message
    assert not Path("pylock.toml").exists()
    assert world.lock("app", more="[tool.mstensor]\nexclude = ['TORCH']") == [
        "app 1.0",
        "embed 2.0",
    ]


@pytest.mark.parametrize(
    ("dependency", "words"),
    [
        ("old", "needs old 1.0, which needs numpy<2\nA page has numpy"),
        ("old>=3", "These versions of old run in a browser: 1.0."),
        ("typo", "has a package of that name"),
        ("old=1", "pyproject.toml: Expected"),
        ("old @ git+file:///old.git", "not a pure or wasm wheel"),
    ],
)
def test_other_refusals(world, dependency, words):
    world.publish("old", "1.0", "numpy<2")
    assert words in world.refusal(dependency)


def test_a_lock_is_kept_until_the_dependencies_change_and_then_moves_little(world):
    world.publish("a", "1.0")
    world.publish("b", "1.0", "onnxruntime>=1.17")
    assert (world.lock("a"), world.last.allows_engine) == (["a 1.0"], False)
    world.publish("a", "2.0")
    assert world.lock("a") == ["a 1.0"]
    assert (world.lock("b", "a"), world.last.allows_engine) == (["a 1.0", "b 1.0"], True)
    assert world.lock("a>1") == ["a 2.0"]
    shutil.rmtree(world.folder / "simple")
    assert world.lock("a>1") == ["a 2.0"]
    assert [package.version for package in world.install()] == ["2.0"]


def test_a_file_that_has_changed_is_refused_and_another_mirror_serves(world):
    path = world.publish("a", "1.0")
    world.publish("a", "1.0", index="mirror")
    world.lock("a")
    shutil.rmtree(world.computer.cache)
    path.write_bytes(wheel("a", "1.0", "changed = True")[1])
    with pytest.raises(BuildError, match="does not have the SHA-256"):
        world.install()
    world.computer.environ["PIP_INDEX_URL"] = str(world.folder / "mirror")
    world.lock("a")
    assert [package.name for package in world.install()] == ["a"]


def test_a_lock_without_a_hash_is_refused(world):
    world.publish("a", "1.0")
    world.lock("a")
    world.write({"pylock.toml": re.sub("[0-9a-f]{64}", "", Path("pylock.toml").read_text())})
    assert "a has no SHA-256" in world.refusal("a")


def test_a_wheels_login_stays_out_of_the_lock_and_serves_on_another_computer(world):
    filename, content = wheel("a", "1.0")
    logins = []

    def download(requests, network):
        for each in requests:
            logins.append(each["headers"].get("authorization"))
            (world.computer.cache / each["file"]).write_bytes(content)
        return [{"url": each["url"], "fault": "", "isAbsent": False} for each in requests]

    world.computer = replace(world.computer, download=download)
    for _ in range(2):
        world.lock(f"a @ https://me:word@wheels.example/{filename}")
        world.install()
        shutil.rmtree(world.computer.cache)
    assert logins == ["Basic bWU6d29yZA=="] * 2
    assert "me:word" not in Path("pylock.toml").read_text()


def test_a_wheel_may_not_write_outside_its_folder(world):
    world.publish("a", "1.0", files={"../../os.py": ""})
    world.lock("a")
    with pytest.raises(BuildError, match="outside its own folder"):
        world.install()


def test_no_other_lock_is_overwritten(world):
    world.publish("a", "1.0")
    script = '\ufeff# /// script\r\n# dependencies = [\r\n#   "a",\r\n# ]\r\n# ///\r\n'
    world.write({"one.py": script, "two.py": script, "pylock.toml": 'created-by = "uv"'})
    assert find_lock(Path("one.py")) is None
    assert world.lock(source="one.py") == ["a 1.0"]
    world.publish("a", "2.0")
    # They may share a worker.
    assert world.lock(source="two.py") == world.lock("a") == ["a 1.0"]
    assert [find_lock(Path(name)).name for name in ("one.py", "two.py", "main.py")] == [
        *("pylock.one.toml", "pylock.two.toml", "pylock.mstensor.toml")
    ]
    assert Path("pylock.toml").read_text() == 'created-by = "uv"'


@pytest.mark.parametrize(
    ("dependency", "more"),
    [("a @ ./own/{}", ""), ("a", "[tool.uv.sources]\na = {{ path = 'own/{}' }}")],
)
def test_a_wheel_of_ones_own_wins(world, dependency, more):
    world.publish("a", "2.0")
    world.publish("b", "1.0", "a")
    filename, content = wheel("a", "1.0")
    world.write({f"own/{filename}": content})
    assert world.lock("b", dependency.format(filename), more=more.format(filename))[0] == "a 1.0"
    assert f'path = "own/{filename}"' in Path("pylock.toml").read_text()
    world.write({f"own/{filename}": wheel("a", "1.0", files={"rebuilt.py": ""})[1]})
    world.lock("b", dependency.format(filename), more=more.format(filename))
    assert "rebuilt" in world.install()[0].modules


@pytest.mark.parametrize(
    ("variables", "files", "version"),
    [
        ({"UV_DEFAULT_INDEX": "URL"}, {}, "1.0"),
        ({"UV_INDEX": "own=URL"}, {}, "1.0"),
        ({"PIP_EXTRA_INDEX_URL": "URL"}, {}, "2.0"),
        ({"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": "URL/a"}, {}, "1.0"),
        ({"PIP_INDEX_URL": "", "PIP_CONFIG_FILE": "p"}, {"p": "[global]\nindex_url = URL"}, "1.0"),
        ({"UV_CONFIG_FILE": "uv.toml"}, {"uv.toml": "[[index]]\nurl = 'URL'"}, "1.0"),
    ],
)
def test_the_users_own_index_settings(world, variables, files, version):
    world.publish("a", "2.0")
    world.publish("a", "1.0", index="own")
    url = (world.folder / "own").as_uri()
    world.computer.environ.update(
        {key: text.replace("URL", url) for key, text in variables.items()}
    )
    world.write({name: text.replace("URL", url) for name, text in files.items()})
    assert world.lock("a") == [f"a {version}"]
