"""The QR factorization, and least squares."""

from typing import Any

import numpy as np
from numpy.linalg import LinAlgError

from . import _native
from ._arrays import NUMPY, Array, Library, gather
from ._errors import name_member
from ._shapes import broadcast, right_hand_sides, shaped_like

MODES = ("full", "qr", "r", "raw", "economic")


def _not_a_matrix(a: Array) -> ValueError:
    return ValueError(f"Expected at least a 2-D array, but the shape is {tuple(a.shape)}")


def qr(
    a: Array,
    overwrite_a: bool = False,
    lwork: int | None = None,
    mode: str = "full",
    pivoting: bool = False,
    check_finite: bool = True,
) -> tuple[Any, ...]:
    """Factor a matrix as Q R, as `scipy.linalg.qr` does, and with the same signs.

    Parameters
    ----------
    a : (..., m, n) array
    overwrite_a : bool
        Allow the factors to replace `a`.
    lwork : None or -1
        Triflame sizes its own workspace, so no other value is supported.
    mode : {'full', 'economic', 'r', 'raw'}
        What to return. Below, k is min(m, n).
    pivoting : False
        Column pivoting is not supported.
    check_finite : bool
        Refuse infinities and NaNs.

    Returns
    -------
    q : (..., m, m) array
        With 'economic' it is (..., m, k). With 'r' it is left out of the tuple. With 'raw' it is
        the pair of LAPACK's ``geqrf``: the reflectors, and their taus.
    r : (..., m, n) array
        With 'economic' or 'raw' it is (..., k, n).

    Examples
    --------
    >>> q, r = qr([[3], [4]], mode="economic")
    >>> r
    array([[-5.]])
    """
    if mode not in MODES:
        raise ValueError(f"Mode argument should be one of {list(MODES)}")
    if pivoting:
        raise NotImplementedError("triflame.qr does not support pivoting")
    if lwork is not None and lwork != -1:
        raise NotImplementedError("triflame.qr sizes its own workspace, so it takes no lwork")
    library, dtype, (a,) = gather("qr", (a,))
    shape = a.shape
    if len(shape) < 2:
        raise _not_a_matrix(a)
    a = library.output(a, dtype, overwrite_a, check_finite, True)
    batch, m, n = shape[:-2], shape[-2], shape[-1]
    k = m if m < n else n
    tau = library.empty(batch + (k,), dtype)
    if mode == "economic" and n <= m:
        r = library.empty(batch + (n, n), dtype)
        library.run(_native.qr, a, tau, a, r)
        return a, r
    if mode == "r":
        library.run(_native.qr, a, tau, None, None)
        return (library.keep_band(a, 0, n),)
    if mode == "raw":
        r = library.empty_by_columns(batch + (k, n), dtype)
        library.run(_native.qr_without_q, a, tau, r)
        return (a, tau), r
    square = batch + (m, m)
    q = library.empty_by_columns(square, dtype) if k else library.identity(square, dtype)
    library.run(_native.qr, a, tau, q, None)
    return q, library.keep_band(a, 0, n)


def _solve_members(library: Library, a: Array, y: Array) -> Array:
    """Give the solutions. With a tall `a`, `y` becomes Q^H y."""
    m, n = a.shape[-2:]
    x = library.empty_by_columns(tuple(y.shape[:-2]) + (n, y.shape[-1]), y.dtype)
    if 0 in a.shape or 0 in y.shape:
        return library.xp.zeros_like(x)
    height = int(library.run(_native.height_of_t, a[(0,) * (a.ndim - 2)]))
    t = library.empty_by_columns((height, min(m, n)), a.dtype)
    try:
        library.run(_native.least_squares, a, t, y, x)
    except _native.PivotFailure as failure:
        member, _ = failure.args
        message = _native.last_message()
        raise LinAlgError(
            f"lstsq needs full rank, which {name_member(a, member)} lacks: {message}"
        ) from None
    return x


def lstsq(
    a: Array,
    b: Array,
    cond: None = None,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
    lapack_driver: None = None,
) -> tuple[Array, Array, Any, None]:
    """Minimize ``|a @ x - b|`` for an `a` of full rank, as `scipy.linalg.lstsq` does.

    A wide `a` gives the solution of least norm. The method is QR, so there are no singular values.

    Parameters
    ----------
    a : (..., m, n) array
    b : (m,) or (..., m, k) array
    cond, lapack_driver : None
        No other value is supported.
    overwrite_a, overwrite_b : bool
        Allow `a` and `b` to be used as workspace.
    check_finite : bool
        Refuse infinities and NaNs.

    Returns
    -------
    x : (..., n) or (..., n, k) array
    residues : (...) or (..., k) array
        The squared norm of each column of ``b - a @ x``. It is real, and empty unless m > n.
    rank : int
        min(m, n). As in SciPy, a NumPy batch has an array with it for each member.
    s : None

    Raises
    ------
    LinAlgError
        If the rank is deficient to working precision.

    Examples
    --------
    >>> x, residues, rank, _ = lstsq([[1, 0], [1, 1], [1, 2]], [1, 3, 5])
    >>> x.round(12)
    array([1., 2.])
    """
    if lapack_driver not in (None, "gelsd", "gelsy", "gelss"):
        raise ValueError(f'LAPACK driver "{lapack_driver}" is not found')
    if cond is not None or lapack_driver is not None:
        raise NotImplementedError("triflame.lstsq supports neither cond nor lapack_driver")
    library, dtype, (a, b) = gather("lstsq", (a, b), integers_are_double=True)
    if a.ndim < 2:
        raise _not_a_matrix(a)
    b = b if b.ndim else b.reshape(1)
    m, n = a.shape[-2:]
    column = b[:, None] if b.ndim == 1 else b
    y = right_hand_sides(library, a, column, dtype, overwrite_b, check_finite, True)
    a = broadcast(library, a, y.shape[:-2])
    a = library.output(a, dtype, overwrite_a, check_finite, m >= n)

    x = _solve_members(library, a, y)
    residues = (abs(y[..., n:, :]) ** 2).sum(-2)
    residues = residues[..., :0] if m <= n else residues[..., 0][()] if b.ndim == 1 else residues
    rank = np.full(a.shape[:-2], min(m, n)) if a.ndim > 2 and library is NUMPY else min(m, n)
    return shaped_like(b, x), residues, rank, None
