"""The Cholesky factorization, and what is done with a factor."""

from collections.abc import Callable
from typing import Any

import numpy as np

from . import _native
from ._arrays import NUMPY, Array, Library, gather
from ._errors import finish, not_definite, start
from ._shapes import (
    at_least_2d,
    broadcast,
    check_rows,
    check_square,
    right_hand_sides,
    shaped_like,
    try_in_place,
)
from ._triangular import invert


def run_definite(library: Library, routine: Callable[..., float], a: Array, lower: bool) -> None:
    """Run Cholesky, or the inverse that starts with it."""
    if failure := finish(library, a, start(library, routine, (a,), lower)):
        raise not_definite(a, failure)


def _unpack(c_and_lower: tuple[Array, Any]) -> tuple[Array, bool]:
    c, lower = c_and_lower
    if type(lower) is bool:
        return c, lower
    # SciPy's cho_factor repeats the flag for each member.
    flags = np.asarray(lower, bool)
    if flags.any() and not flags.all():
        raise ValueError("the factors of a batch must all be lower, or all upper")
    return c, bool(flags.any())


def cholesky(
    a: Array, lower: bool = False, overwrite_a: bool = False, check_finite: bool = True
) -> Array:
    """Factor a positive definite matrix, as `scipy.linalg.cholesky` does.

    Parameters
    ----------
    a : (..., n, n) array
        Only the triangle that the factor replaces is used.
    lower : bool
        Give L, where ``a = L @ L.conj().T``, and not U, where ``a = U.conj().T @ U``.
    overwrite_a : bool
        Allow the factor to replace `a`.
    check_finite : bool
        Refuse infinities and NaNs.

    Returns
    -------
    c : (..., n, n) array
        The factor, with zeros in the other triangle.

    Raises
    ------
    LinAlgError
        If a matrix is not positive definite.

    Examples
    --------
    >>> cholesky([[4, 2], [2, 10]], lower=True)
    array([[2., 0.],
           [1., 3.]])
    """
    library, dtype, (a,) = gather("cholesky", (a,), is_differentiable=True)
    a = at_least_2d(a)
    check_square(a)
    if library.needs_gradient:
        from . import _gradients

        return _gradients.Cholesky.apply(a.to(dtype), lower, check_finite)

    c = library.output(a, dtype, overwrite_a, check_finite)
    run_definite(library, _native.chol, c, lower)
    return library.keep_triangle(c, lower)


def cho_factor(
    a: Array, lower: bool = False, overwrite_a: bool = False, check_finite: bool = True
) -> tuple[Array, Any]:
    """Factor a positive definite matrix for `cho_solve`, as `scipy.linalg.cho_factor` does.

    The arguments and the exception are those of `cholesky`. For a gradient, call that, and give
    ``(c, lower)`` to `cho_solve`.

    Returns
    -------
    c : (..., n, n) array
        The factor. If it has replaced `a`, the other triangle is as it was.
    lower : bool
        As in SciPy, a NumPy batch has an array with this flag for each member.

    Examples
    --------
    >>> cho_factor([[4, 2], [2, 10]])
    (array([[2., 1.],
           [0., 3.]]), False)
    """
    library, dtype, (a,) = gather("cho_factor", (a,))
    a = at_least_2d(a)
    check_square(a)
    c = library.output(a, dtype, overwrite_a, check_finite)
    run_definite(library, _native.chol, c, lower)
    if c is not a:
        c = library.keep_triangle(c, lower)
    return c, np.full(c.shape[:-2], lower) if c.ndim > 2 and library is NUMPY else lower


def cholesky_ex(
    a: Array, lower: bool = False, overwrite_a: bool = False, *, clean: bool = True
) -> tuple[Array, Array]:
    """Factor like `cholesky`, but report each failure in an array.

    It raises nothing for a matrix that is not positive definite or not finite. On a GPU it only
    queues its work, so it can be captured in a CUDA graph.

    Parameters
    ----------
    a, lower, overwrite_a
        As for `cholesky`.
    clean : bool
        Write zeros to the other triangle. If this is false, that triangle is undefined, which
        saves a pass over the array.

    Returns
    -------
    c : (..., n, n) array
        The factors. That of a failed member is undefined, and spoils no other.
    info : (...) array of int32
        As in LAPACK: 0, or the order of the first leading minor that is not positive definite.

    Examples
    --------
    >>> c, info = cholesky_ex([[[4, 2], [2, 10]], [[1, 1], [1, 1]]])
    >>> info
    array([0, 2], dtype=int32)
    """
    library, dtype, (a,) = gather("cholesky_ex", (a,), waits=False)
    check_square(a)
    c = library.output(a, dtype, overwrite_a, False)
    shape = tuple(c.shape)
    info = library.empty(shape[:-2], library.int32)
    if shape[-1] == 0:
        return c, library.xp.zeros_like(info)
    library.run(_native.chol, c, info, lower)
    info = library.increment(info)  # The library's status is -1, or the row from 0.
    return library.keep_triangle(c, lower) if clean else c, info


def cho_solve(
    c_and_lower: tuple[Array, Any], b: Array, overwrite_b: bool = False, check_finite: bool = True
) -> Array:
    """Solve ``a @ x = b`` from the Cholesky factor of `a`, as `scipy.linalg.cho_solve` does.

    Parameters
    ----------
    c_and_lower : ((..., n, n) array, bool)
        The factor, and whether it is the lower triangle, as `cho_factor` gives them.
    b : (n,) or (..., n, k) array
    overwrite_b : bool
        Allow the solution to replace `b`.
    check_finite : bool
        Refuse infinities and NaNs. Without this check, the call only queues its work on a GPU.

    Returns
    -------
    x : (..., n) or (..., n, k) array

    Examples
    --------
    >>> cho_solve(cho_factor([[4, 2], [2, 10]]), [8, 22])
    array([1., 2.])
    """
    c, lower = _unpack(c_and_lower)
    if overwrite_b and not check_finite and try_in_place(_native.chol_solve, c, b, (lower,)):
        return b
    library, dtype, (c, b) = gather("cho_solve", (c, b), waits=check_finite, is_differentiable=True)
    check_square(c)
    if library.needs_gradient:
        from . import _gradients

        return _gradients.cho_solve(c.to(dtype), b.to(dtype), lower, check_finite)

    c = library.input(c, dtype, check_finite)
    x = right_hand_sides(library, c, b, dtype, overwrite_b, check_finite)
    library.run(_native.chol_solve, c, x, lower)
    return shaped_like(b, x)


def _square_inverse(library: Library, x: Array) -> Array:
    """Replace the lower triangle X by that of X^H X."""
    if x.ndim > 2:
        # The library has no Ttmm for batches.
        x = library.keep_triangle(x, True)
        library.run(_native.trmm, library.copy(x, x.dtype), x, True, False, 2)
        return x
    if library.is_complex(x):
        # Ttmm needs a real diagonal. The phases of the rows do not change the product.
        diagonal = x.diagonal()
        with np.errstate(all="ignore"):
            x *= (diagonal.conj() / abs(diagonal))[:, None]
    library.run(_native.ttmm, x, True)
    return x


def cho_inverse(
    c_and_lower: tuple[Array, Any], overwrite_c: bool = False, check_finite: bool = True
) -> Array:
    """Invert a positive definite matrix from its Cholesky factor.

    Parameters
    ----------
    c_and_lower : ((..., n, n) array, bool)
        The factor, and whether it is the lower triangle, as `cho_factor` gives them.
    overwrite_c : bool
        Allow the inverse to replace the factor.
    check_finite : bool
        Refuse infinities and NaNs.

    Returns
    -------
    x : (..., n, n) array
        The whole Hermitian inverse.

    Raises
    ------
    LinAlgError
        If the factor's diagonal has a zero.

    Examples
    --------
    >>> cho_inverse(cho_factor([[1, 1], [1, 5]]))
    array([[ 1.25, -0.25],
           [-0.25,  0.25]])
    """
    c, lower = _unpack(c_and_lower)
    library, dtype, (c,) = gather("cho_inverse", (c,), is_differentiable=True)
    check_square(c)
    if library.needs_gradient:
        from . import _gradients

        return _gradients.cho_inverse(c.to(dtype), lower, check_finite)

    # The product needs X L - I to be small, so an upper factor is inverted as its transpose.
    x = library.output(c if lower else c.swapaxes(-1, -2), dtype, overwrite_c, check_finite)
    invert(library, x, True)
    x = library.mirror(_square_inverse(library, x), True)
    return x if lower else x.swapaxes(-1, -2)


def _change_factor(
    function: str,
    routine: Callable[..., float],
    c_and_lower: tuple[Array, Any],
    x: Array,
    overwrite_c: bool,
    check_finite: bool,
) -> tuple[Array, bool]:
    c, lower = _unpack(c_and_lower)
    library, dtype, (c, x) = gather(function, (c, x))
    check_square(c)
    check_rows(c, x)
    x = library.input(x, dtype, check_finite)
    overwrite_c = overwrite_c and not library.may_overlap(c, x)
    c = library.output(broadcast(library, c, x.shape[:-2]), dtype, overwrite_c, check_finite)
    try:
        library.run(routine, c, x, lower)
    except _native.PivotFailure as failure:
        raise not_definite(c, failure.args) from None
    return c, lower


def cho_update(
    c_and_lower: tuple[Array, Any], x: Array, overwrite_c: bool = False, check_finite: bool = True
) -> tuple[Array, bool]:
    """Give the Cholesky factor of ``a + x @ x.conj().T`` from that of `a`, in O(k n²) operations.

    Parameters
    ----------
    c_and_lower : ((..., n, n) array, bool)
        The factor, and whether it is the lower triangle, as `cho_factor` gives them.
    x : (n,) or (..., n, k) array
        A column for each observation, whichever triangle holds the factor.
    overwrite_c : bool
        Allow the new factor to replace the old one.
    check_finite : bool
        Refuse infinities and NaNs in the factor. Those in `x` are always refused.

    Returns
    -------
    c_and_lower : ((..., n, n) array, bool)
        For `cho_solve`, or for the next update. The other triangle is as it was given.

    Examples
    --------
    >>> cho_update(([[3, 0], [1, 12]], True), [4, -7])
    (array([[ 5.,  0.],
           [-5., 13.]]), True)
    """
    routine = _native.chol_update
    return _change_factor("cho_update", routine, c_and_lower, x, overwrite_c, check_finite)


def cho_downdate(
    c_and_lower: tuple[Array, Any], x: Array, overwrite_c: bool = False, check_finite: bool = True
) -> tuple[Array, bool]:
    """Give the Cholesky factor of ``a - x @ x.conj().T`` from that of `a`.

    The arguments and the result are those of `cho_update`.

    Raises
    ------
    LinAlgError
        If the difference is not positive definite, or only by a few rounding errors.

    Examples
    --------
    >>> cho_downdate(([[5]], True), [3])
    (array([[4.]]), True)
    """
    routine = _native.chol_downdate
    return _change_factor("cho_downdate", routine, c_and_lower, x, overwrite_c, check_finite)
