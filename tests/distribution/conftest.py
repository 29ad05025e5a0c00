"""Seamline as users install it, outside the checkout: `pytest tests/distribution`.

These need uv, a package index, and a clone with its history. The git URL gives the last commit.
"""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.services import program

PROJECT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def outside_the_checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)


@pytest.fixture(scope="session")
def install(tmp_path_factory):
    """Installs a requirement in an environment of its own, and returns its command."""

    def installed(requirement):
        folder, uv = tmp_path_factory.mktemp("environment"), program("uv")
        subprocess.run([uv, "venv", "-q", "--python", sys.executable, folder], check=True)
        command = [uv, "pip", "install", "-q", "--compile-bytecode", "--python", folder]
        subprocess.run([*command, requirement], check=True)
        return (str(folder / "bin" / "seamline"),)

    return installed


@pytest.fixture(scope="session")
def from_wheel(install, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([program("uv"), "build", "-q", "--out-dir", folder, PROJECT], check=True)
    return install(*folder.glob("*.whl"))


@pytest.fixture(scope="session")
def from_git(install):
    def installed(revision):
        commit = subprocess.check_output(["git", "rev-parse", revision], cwd=PROJECT, text=True)
        return install(f"git+{PROJECT.as_uri()}@{commit.strip()}")

    return installed
