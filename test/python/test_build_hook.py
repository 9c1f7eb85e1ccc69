"""The build hook names what is missing, before it compiles anything."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

HOOKS = Path(__file__).parents[2] / "python/build_hook"


def refusal(folder, **variables):
    """-S hides the installed packages, so that no build goes far."""
    outcome = subprocess.run(
        [sys.executable, "-BS", "-c", "import hooks; hooks.build_wheel('.')"], cwd=folder,
        env=os.environ | {"PYTHONPATH": str(HOOKS), **variables}, capture_output=True, text=True)
    assert outcome.returncode == 1 and "Traceback" not in outcome.stderr
    return outcome.stderr


def test_without_a_compiler(tmp_path):
    assert "apt-get install build-essential" in refusal(tmp_path, CC="absent-cc")


def test_without_make(tmp_path):
    compiler = shutil.which("cc", path=os.defpath)
    assert "apt-get install make" in refusal(tmp_path, PATH=str(tmp_path), CC=compiler)


@pytest.mark.parametrize("header, package", [("zlib.h", "zlib1g-dev"), ("hwloc.h", "libhwloc-dev")])
def test_without_a_header(tmp_path, header, package):
    (tmp_path / header).write_text("#include <absent.h>\n")
    assert f"apt-get install {package}" in refusal(tmp_path, CPPFLAGS=f"-I{tmp_path}")


def test_without_openblas(tmp_path):
    assert "pip install scipy-openblas32" in refusal(tmp_path)


def test_a_folder_with_other_files_is_left_alone(tmp_path):
    (tmp_path / "source").write_text("mine")
    assert "holds other files" in refusal(tmp_path, TRIFLAME_BUILD_DIR=str(tmp_path))
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
