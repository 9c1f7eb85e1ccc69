"""Every array library that is installed, on the host and on a GPU if there is one."""

import os

import pytest

from support import PLACES

# JAX would otherwise take most of the GPU's memory as it starts.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


def pytest_configure(config):
    config.addinivalue_line("filterwarnings", "error::scipy.linalg.LinAlgWarning")


@pytest.fixture(params=PLACES)
def place(request, monkeypatch):
    return PLACES[request.param](monkeypatch)
