"""Triangular linear algebra for NumPy, PyTorch, CuPy and JAX arrays, on the cores and on GPUs.

A function that SciPy has takes SciPy's arguments, and gives its results and exceptions:

>>> import numpy as np
>>> from triflame import cho_factor, cho_solve
>>> cho_solve(cho_factor(np.array([[4.0, 2.0], [2.0, 10.0]])), np.array([8.0, 22.0]))
array([1., 2.])

Leading dimensions are a batch, and broadcast. The result is the caller's kind of array, on the
caller's device, and the work goes into the caller's current stream.
"""

from numpy.linalg import LinAlgError

from ._cholesky import (
    cho_downdate,
    cho_factor,
    cho_inverse,
    cho_solve,
    cho_update,
    cholesky,
    cholesky_ex,
)
from ._config import show_config
from ._cublas import choose_cublas as _choose_cublas
from ._eigenvalues import eigsh
from ._errors import warning_category as _warning_category
from ._lu import lu_factor, lu_solve
from ._native import version as __version__
from ._qr import lstsq, qr
from ._systems import inv, solve
from ._threadpool import register_with_threadpoolctl as _register_with_threadpoolctl
from ._triangular import inv_triangular, solve_triangular

__all__ = [
    "LinAlgError",
    "__version__",
    "cho_downdate",
    "cho_factor",
    "cho_inverse",
    "cho_solve",
    "cho_update",
    "cholesky",
    "cholesky_ex",
    "eigsh",
    "inv",
    "inv_triangular",
    "lstsq",
    "lu_factor",
    "lu_solve",
    "qr",
    "show_config",
    "solve",
    "solve_triangular",
]

_choose_cublas()
_register_with_threadpoolctl()


def __getattr__(name: str) -> type[Warning]:
    """Give SciPy's LinAlgWarning when it is asked for, since SciPy is slow to import."""
    if name == "LinAlgWarning":
        return _warning_category()
    raise AttributeError(f"module 'triflame' has no attribute {name!r}")
