"""The package as users get it, in folders outside the checkout."""

import shutil

import pytest

from tests.e2e.install.commands import npm_install, run
from tests.paths import ROOT


@pytest.fixture(scope="session")
def tarball(fresh_build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pack")
    run("npm", "pack", "--pack-destination", folder, cwd=ROOT)
    return next(folder.glob("*.tgz"))


@pytest.fixture(scope="session")
def app(tarball, tmp_path_factory):
    """The files of app/, with the tarball installed and nothing else."""
    folder = tmp_path_factory.mktemp("app")
    shutil.copytree(ROOT / "tests" / "e2e" / "install" / "app", folder, dirs_exist_ok=True)
    npm_install(tarball, folder)
    return folder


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
