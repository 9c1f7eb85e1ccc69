"""Every array library that is installed, on the host and on a GPU if there is one."""

import os

# Idle threads of PyTorch and of the peers' OpenBLAS would otherwise spin after each small call.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
# JAX would otherwise take most of the GPU's memory as it starts.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

import pytest  # noqa: E402

from support import PLACES  # noqa: E402


def pytest_configure(config):
    config.addinivalue_line("filterwarnings", "error::scipy.linalg.LinAlgWarning")


@pytest.fixture(params=PLACES)
def place(request, monkeypatch):
    return PLACES[request.param](monkeypatch)
