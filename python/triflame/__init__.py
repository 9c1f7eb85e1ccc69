"""Triangular linear algebra for NumPy, PyTorch, CuPy and JAX arrays, on the cores and on GPUs.

A function that SciPy has takes SciPy's arguments, and gives its results and exceptions:

>>> import numpy as np
>>> from triflame import cho_factor, cho_solve
>>> cho_solve(cho_factor(np.array([[4.0, 2.0], [2.0, 10.0]])), np.array([8.0, 22.0]))
array([1., 2.])

Leading dimensions are a batch, and broadcast. The result is the caller's kind of array, on the
caller's device, and the work goes into the caller's current stream.

Notes
-----
**Arrays.** The arrays of a call must be on one device, and lists go to that device. With arrays of
several libraries, the result is PyTorch's, or else CuPy's, or else JAX's. Any other host array with
DLPack or the buffer protocol gives a NumPy result. CuPy's arrays must be on the current device. A
call on JAX's arrays waits for its inputs and for its result.

**Types.** The types combine as in SciPy. Half precision is computed in single, and extended
precision in double. The last bits of a member of a batch may differ from those of a single call.

**Copies.** An input is read where it lies, unless it has another type, negative or overlapping
strides, or unaligned elements. The result is the only other large array, with these exceptions:

- `solve` and `lstsq` need a copy of `a` for its factors, unless `overwrite_a` allows otherwise.
- A batch needs one more array of its size in `cho_inverse`, and in an `inv` that takes LU. On a GPU
  it also needs one to fill in a Hermitian matrix.
- On a GPU, CuPy needs one for the norms of `inv`, and JAX needs one for most steps.

**Overwriting.** `overwrite_a` and its kin let a result replace an input that is writable, has the
right type and has no gaps. Use the returned array in any case. After an exception, an array that
could be overwritten is undefined.

`qr`, `lstsq`, and the LU in `solve` and `inv` overwrite only matrices that are stored
by columns. `solve` overwrites only such a `b`. A JAX array, or a tensor that requires a gradient,
is never overwritten.

**Gradients.** A function that reads one triangle gives the other a gradient of zero. PyTorch's own
`cholesky` instead shares the gradient between the triangles. The two agree for any parameter that
moves both triangles alike. The solves of the backward pass are Triflame's too.

**Threads.** The GIL is released during all but the smallest calls. Once this package is imported,
threadpoolctl lists it with ``user_api="blas"`` and ``internal_api="triflame"``.

**Errors.** Nothing is printed. `LinAlgError` and `LinAlgWarning` are SciPy's own classes.

- `LinAlgError`: a matrix is singular, is not positive definite, or lacks full rank.
- `LinAlgWarning`: a matrix is singular to working precision.
- `ValueError`: a wrong shape or type, an infinity or a NaN, or arrays on different devices.
- `NotImplementedError`: an argument that SciPy supports and Triflame does not.
- `MemoryError`: there is no memory.
- `RuntimeError`: a device has failed, or a call that must wait was made in a CUDA graph's capture.
- `RuntimeWarning`: the library cannot follow a setting.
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

# The reference lists the functions in this order.
__all__ = [
    "solve",
    "inv",
    "solve_triangular",
    "inv_triangular",
    "lu_factor",
    "lu_solve",
    "cholesky",
    "cholesky_ex",
    "cho_factor",
    "cho_solve",
    "cho_inverse",
    "cho_update",
    "cho_downdate",
    "lstsq",
    "qr",
    "eigsh",
    "show_config",
    "LinAlgError",
    "__version__",
]

_choose_cublas()
_register_with_threadpoolctl()


def __getattr__(name: str) -> type[Warning]:
    """Give SciPy's LinAlgWarning when it is asked for, since SciPy is slow to import."""
    if name == "LinAlgWarning":
        return _warning_category()
    raise AttributeError(f"module 'triflame' has no attribute {name!r}")
