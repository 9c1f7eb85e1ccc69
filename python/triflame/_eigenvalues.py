"""Extreme eigenpairs of a large Hermitian matrix."""

from collections.abc import Callable
from typing import Any

import numpy as np

from . import _native
from ._arrays import NUMPY, Array, Library, gather


def _csr_arrays(matrix: Any, dtype: Any) -> tuple[Array, Array, Array]:
    from scipy.sparse import csr_array

    csr = csr_array(matrix)
    # SciPy lets a program change these arrays, so their lengths are not taken on trust.
    if len(csr.indptr) != csr.shape[0] + 1 or csr.indptr[-1] > min(len(csr.indices), len(csr.data)):
        raise ValueError("the arrays of a sparse matrix do not agree in their lengths")
    return (
        np.ascontiguousarray(csr.indptr, np.int64),
        np.ascontiguousarray(csr.indices, np.int64),
        np.ascontiguousarray(csr.data, dtype),
    )


def _callback(operator: Any, dtype: Any) -> Callable[..., None]:
    n, has_matmat = operator.shape[0], _has_matmat(operator)

    def apply(x: memoryview, x_stride: int, y: memoryview, y_stride: int, columns: int) -> None:
        def matrix(data: memoryview, stride: int) -> Array:
            strides = (dtype.itemsize, stride * dtype.itemsize)
            return np.ndarray((n, columns), dtype, data, strides=strides)

        # The operator gets a copy, since it might keep or change its argument.
        block = matrix(x, x_stride).copy("F")
        if has_matmat:
            product = operator.matmat(block)
        else:
            product = np.stack([operator.matvec(column) for column in block.T], 1)
        np.copyto(matrix(y, y_stride), np.asarray(product).reshape(n, columns), "same_kind")

    return apply


def _has_matmat(operator: Any) -> bool:
    """Say whether an operator, and each one that it is made of, has a matmat of its own.

    The default one may give a matvec columns of shape (n, 1), which SciPy's eigsh never does.
    """
    from scipy.sparse.linalg import LinearOperator

    given = getattr(operator, "_CustomLinearOperator__matmat_impl", True)
    if given is None or type(operator)._matmat is LinearOperator._matmat:
        return False
    parts = getattr(operator, "args", None)
    return not isinstance(parts, tuple) or all(
        _has_matmat(part) for part in parts if isinstance(part, LinearOperator)
    )


def _as_operator(given: Any) -> tuple[Library | None, Any]:
    """Give a sparse matrix, a LinearOperator or a NumPy array, and the library of a dense one."""
    from scipy.sparse import issparse
    from scipy.sparse.linalg import aslinearoperator

    if issparse(given):
        return None, given
    if hasattr(given, "matvec"):
        return None, aslinearoperator(given)
    library, dtype, (dense,) = gather("eigsh", (given,), integers_are_double=True)
    return library, library.to_numpy(library.input(dense, dtype, False))


def _check_arguments(operators: list[Any], k: int, maxiter: int | None, tol: float) -> None:
    shape = operators[0].shape
    if len(shape) != 2 or shape[0] != shape[1]:
        raise ValueError(f"expected square matrix (shape={shape})")
    if operators[-1].shape != shape:
        raise ValueError(f"wrong M dimensions {operators[-1].shape}, should be {shape}")
    if not 0 < k <= shape[0]:
        raise ValueError(f"k must be greater than 0, and at most {shape[0]}")
    if maxiter is not None and maxiter <= 0:
        raise ValueError(f"maxiter must be positive, maxiter={maxiter}")
    if not tol >= 0:
        raise ValueError(f"tol must not be negative, tol={tol}")


def eigsh(
    A: Any,
    k: int = 6,
    M: Any = None,
    sigma: None = None,
    which: str | None = None,
    v0: Array = None,
    ncv: None = None,
    maxiter: int | None = None,
    tol: float = 0,
    return_eigenvectors: bool = True,
    Minv: None = None,
    OPinv: None = None,
    mode: str = "normal",
    rng: Any = None,
) -> Any:
    """Find extreme eigenpairs of ``A @ x = w * M @ x``, as `scipy.sparse.linalg.eigsh` does.

    The method is LOBPCG. It factors a sparse `A` by itself where that pays, so the smallest
    eigenvalues need no `sigma`. Ctrl-C stops it at the end of an iteration or a factorization.

    The factor is sparse with the optional CHOLMOD module, which the wheel leaves out. Otherwise it
    is a band.

    Parameters
    ----------
    A : sparse matrix, LinearOperator or (n, n) array
        A Hermitian matrix.
    k : int
        How many pairs to find.
    M : sparse matrix, LinearOperator or (n, n) array, optional
        The mass matrix. By default it is the identity. With 'SA' it may be semidefinite, as
        lumped masses are, and `k` is then at most its rank.
    which : {'SA', 'LA'}
        The smallest or the largest eigenvalues, with their signs. It is required.
    v0 : (n,) or (n, j) array, optional
        Guesses for the vectors.
    maxiter : int, optional
        The most iterations, each on all k vectors. By default it is 10000.
    tol : float
        A pair has converged if its residual is at most ``tol * abs(w)``. The default of 0 asks for
        residuals as small as rounding allows.
    return_eigenvectors : bool
    rng : seed or Generator, optional
        For the random start. By default, every run starts alike.
    sigma, ncv, Minv, OPinv, mode
        Only the defaults are supported.

    Returns
    -------
    w : (k,) array
        The eigenvalues, in ascending order. As in SciPy, those of 'SA' descend if no vectors are
        returned.
    v : (n, k) array
        Their vectors, with ``v.conj().T @ M @ v = I``.

    Raises
    ------
    scipy.sparse.linalg.ArpackNoConvergence
        If the iterations run out. It holds the pairs that have converged.

    Examples
    --------
    >>> from scipy.sparse import diags
    >>> w, v = eigsh(diags(np.arange(1.0, 101.0)), 2, which="SA")
    >>> w.round(12)
    array([1., 2.])
    """
    if which not in ("SA", "LA"):
        error = NotImplementedError if which in ("LM", "SM", "BE") else ValueError
        raise error("triflame.eigsh needs which='SA' or which='LA'")
    if any(x is not None for x in (sigma, ncv, Minv, OPinv)) or mode != "normal":
        raise NotImplementedError("triflame.eigsh takes no sigma, ncv, Minv, OPinv or mode")
    libraries, operators = zip(*map(_as_operator, [A] if M is None else [A, M]))
    _check_arguments(list(operators), k, maxiter, tol)
    n = operators[0].shape[0]
    samples = [np.empty(0, operator.dtype) for operator in operators]
    _, dtype, _ = gather("eigsh", samples, integers_are_double=True)
    if v0 is not None:
        library, _, (v0,) = gather("eigsh", (v0,))
        if v0.ndim not in (1, 2) or len(v0) != n:
            raise ValueError(f"v0 must have the shape ({n},) or ({n}, j), not {tuple(v0.shape)}")
        v0 = NUMPY.copy(library.to_numpy(v0), dtype)

    given = [(_callback if hasattr(x, "matvec") else _csr_arrays)(x, dtype) for x in operators]
    w, v = np.empty(k, np.finfo(dtype).dtype), np.empty((n, k), dtype, "F")
    has_converged = np.zeros(k, np.int32)
    is_done, iterations = _native.lobpcg(
        given[0],
        None if M is None else given[1],
        w,
        v,
        has_converged,
        v0,
        which == "LA",
        tol or NUMPY.epsilon(v),
        int(maxiter or 0),
        0 if rng is None else int(np.random.default_rng(rng).integers(1 << 63)),
    )

    order = slice(None, None, -1 if which == "LA" else 1)
    w, v, found = w[order].copy(), np.asfortranarray(v[:, order]), has_converged[order] != 0
    if not is_done:
        from scipy.sparse.linalg import ArpackNoConvergence

        message = f"No convergence ({iterations} iterations, {found.sum()}/{k} pairs converged)"
        raise ArpackNoConvergence(message, w[found], v[:, found])
    if which == "SA" and not return_eigenvectors:
        w = w[::-1].copy()  # SciPy's order
    if libraries[0]:
        w, v = libraries[0].from_numpy(w), libraries[0].from_numpy(v)
    return (w, v) if return_eigenvectors else w
