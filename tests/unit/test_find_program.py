"""The tests install system packages only if CI or the user asks. Here sudo only takes notes."""

import shutil
import subprocess

import pytest

from tests.paths import ROOT

STAND_INS = {
    "id": "echo 1000",
    "sudo": 'echo "$*" >>"$HOME/asked"',
    "apt-get": "exit 1",
    "apt-cache": "echo Version: 1",
}


@pytest.fixture
def asked_of_sudo(tmp_path):
    """Looks for a program on a system that has none."""
    for name, body in STAND_INS.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o755)
    (tmp_path / "grep").symlink_to(shutil.which("grep"))
    (tmp_path / "asked").touch()

    def find(program, **variables):
        env = {"PATH": str(tmp_path), "HOME": str(tmp_path), **variables}
        command = [ROOT / "scripts" / "find_program.sh", program]
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        return (tmp_path / "asked").read_text(), done

    return find


@pytest.mark.parametrize("program", ["chromium", "webkit", "xvfb", "flatc"])
@pytest.mark.parametrize(
    "variables", [{}, {"CI": "false"}, {"CI": "true", "INSTALL_SYSTEM_PACKAGES": "0"}]
)
def test_unasked_it_only_says_what_to_install(asked_of_sudo, program, variables):
    asked, done = asked_of_sudo(program, **variables)
    assert (asked, done.returncode) == ("", 3)
    assert "INSTALL_SYSTEM_PACKAGES=1" in done.stderr


@pytest.mark.parametrize("variables", [{"CI": "true"}, {"INSTALL_SYSTEM_PACKAGES": "1"}])
def test_asked_it_installs(asked_of_sudo, variables):
    asked, _ = asked_of_sudo("webkit", **variables)
    assert "install -y -qq webkit2gtk-driver" in asked
