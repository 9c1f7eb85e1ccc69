"""Makes the CUDA module use the same cuBLAS as PyTorch, CuPy and JAX.

A process has one cuBLAS of each major version, and the first to be loaded serves everyone. Those
packages are built against the one that pip or conda installed with them, and may fail with the
toolkit's.
"""

import os
import re
import sys
from collections.abc import Iterator

_PACKAGE = os.path.dirname(os.path.abspath(__file__))
_MODULE = os.path.join(_PACKAGE, "lib", "triflame", "cuda.so")
_HEADER_BYTES = 1 << 18  # A library names the ones that it needs near its start.


def _nvidia_folders(site: str, major: str) -> list[str]:
    return [os.path.join(site, "nvidia", name, "lib") for name in (f"cu{major}", "cublas")]


def _folders(major: str) -> Iterator[str]:
    for site in sys.path:
        yield from _nvidia_folders(os.path.abspath(site), major)
    if os.path.isdir(os.path.join(sys.base_prefix, "conda-meta")):
        yield os.path.join(sys.base_prefix, "lib")


def choose_cublas() -> None:
    """Loads the environment's cuBLAS now, if the CUDA module would otherwise load another."""
    if not os.path.exists(_MODULE):
        return
    with open(_MODULE, "rb") as module:
        needed = re.search(rb"libcublas\.so\.(\d+)", module.read(_HEADER_BYTES))
    if not needed:
        return
    name, major = needed[0].decode(), needed[1].decode()
    folder = next((f for f in _folders(major) if os.path.exists(os.path.join(f, name))), None)

    # In a wheel, the module's run path leads to these, at no cost until a GPU is wanted.
    if folder is None or folder in _nvidia_folders(os.path.dirname(_PACKAGE), major):
        return

    import ctypes

    try:
        ctypes.CDLL(name, os.RTLD_NOLOAD)
    except OSError:
        # Left to itself, cuBLAS would take its other half from LD_LIBRARY_PATH.
        try:
            for library in (f"libcublasLt.so.{major}", name):
                ctypes.CDLL(os.path.join(folder, library))
        except OSError:
            pass  # The CPU needs neither, and show_config says why a GPU cannot be used.
