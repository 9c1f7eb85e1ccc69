"""Which cuBLAS the CUDA module loads. It is loaded without a GPU too."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import triflame

PACKAGE = Path(triflame.__file__).parent
MODULE = PACKAGE / "lib/triflame/cuda.so"
USE_TRIFLAME = "import triflame; triflame.show_config()"
USE_TORCH = "import torch"

pytestmark = pytest.mark.skipif(not MODULE.exists(), reason="the package has no CUDA module")


def cublas_loaded_by(*statements, **variables):
    code = "\n".join([*statements, "print(open('/proc/self/maps').read())"])
    maps = subprocess.run([sys.executable, "-c", code], env=os.environ | variables, check=True,
                          stdout=subprocess.PIPE, text=True).stdout
    assert USE_TRIFLAME not in statements or "lib/triflame/cuda.so" in maps
    return {Path(path) for path in re.findall(r"/.*/libcublas.*", maps)}


def needed_name():
    return re.search(rb"libcublas\.so\.\d+", MODULE.read_bytes())[0].decode()


@pytest.fixture(scope="module")
def torchs():
    pytest.importorskip("torch")
    paths = cublas_loaded_by(USE_TORCH)
    if not any(path.name.startswith(needed_name()) for path in paths):
        pytest.skip(f"PyTorch does not use {needed_name()}")
    return paths


@pytest.mark.parametrize("order", [(USE_TORCH, USE_TRIFLAME), (USE_TRIFLAME, USE_TORCH)])
def test_it_is_pytorchs_in_either_order(torchs, order):
    assert cublas_loaded_by(*order) == torchs


def test_it_is_pips_whatever_the_library_path(torchs, tmp_path):
    if not all("nvidia" in path.parts for path in torchs):
        pytest.skip("PyTorch's cuBLAS is not from pip")
    for name in (needed_name(), needed_name().replace("cublas", "cublasLt")):
        (tmp_path / name).write_text("not a library")
    path = f"{tmp_path}:{os.environ.get('LD_LIBRARY_PATH', '')}"
    assert cublas_loaded_by(USE_TRIFLAME, LD_LIBRARY_PATH=path) == torchs


def test_it_is_pytorchs_when_they_are_installed_apart(torchs, tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "triflame")
    assert cublas_loaded_by(USE_TRIFLAME, USE_TORCH, PYTHONPATH=str(tmp_path)) == torchs


def test_importing_a_wheel_loads_none():
    if not (PACKAGE.parent / "_triflame_command.py").exists():
        pytest.skip("the package is not from a wheel")
    assert cublas_loaded_by("import triflame") == set()
