"""The package as users get it, in folders outside the checkout."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from numpy_build.__main__ import CACHE
from tests.e2e.install.commands import npm_install, run
from tests.paths import ROOT


def app_with(package, folder, **variables):
    """The files of app/, with `package` installed and nothing else."""
    shutil.copytree(Path(__file__).with_name("app"), folder, dirs_exist_ok=True)
    npm_install(package, folder, **variables)
    return folder


@pytest.fixture(scope="session")
def tarball(fresh_build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pack")
    run("npm", "pack", ROOT, cwd=folder)
    return next(folder.glob("*.tgz"))


@pytest.fixture(scope="session")
def app(tarball, tmp_path_factory):
    return app_with(tarball, tmp_path_factory.mktemp("app"))


@pytest.fixture(scope="session")
def git_url(tmp_path_factory):
    """A repository whose one commit holds the work tree, as it is now."""
    folder = tmp_path_factory.mktemp("repository")
    run("git", "init", cwd=folder)
    git = ["git", f"--git-dir={folder / '.git'}", f"--work-tree={ROOT}"]
    run(*git, "add", "--all", cwd=ROOT)
    author = ["-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    run(*git, *author, "commit", "--no-verify", "--message=The work tree", cwd=ROOT)
    return f"git+{folder.as_uri()}"


@pytest.fixture
def app_from_git(git_url, tmp_path):
    # Spares the build a download of Python 3.14, and the compiling of NumPy.
    path = f"{Path(sys.base_prefix, 'bin')}{os.pathsep}{os.environ['PATH']}"
    return app_with(git_url, tmp_path, PATH=path, XDG_CACHE_HOME=str(CACHE.parent))
