"""Solves and inverses of square matrices, by the method that their structure allows."""

from numpy.linalg import LinAlgError

from . import _native
from ._arrays import Array, Library, gather
from ._cholesky import run_definite
from ._condition import CHOLESKY, LU, TRIANGLE, check_factors, check_inverse
from ._errors import finish, singular, start
from ._lu import allocate_pivots, solve_with_lu
from ._shapes import at_least_2d, check_square, right_hand_sides, shaped_like
from ._structure import (
    DEFINITE,
    DIAGONAL,
    GENERAL,
    LOWER,
    TRIANGLES,
    Structure,
    complete,
    guess_structure,
    structure_named,
)
from ._triangular import check_diagonal, invert

# LU works on columns. As in SciPy, it does not overwrite a matrix that is stored by rows.
IN_ANY_LAYOUT = (DEFINITE, *TRIANGLES)


def factor_by_lu(library: Library, a: Array) -> Array:
    """Overwrite `a` with its factors, and give the pivots."""
    pivots = allocate_pivots(library, a)
    if failure := finish(library, a, start(library, _native.lu, (a, pivots))):
        raise singular(a, failure)
    return pivots


def _solve(
    library: Library,
    a: Array,
    x: Array,
    structure: Structure,
    lower: bool,
    overwrite_a: bool,
    trans: int,
) -> Array:
    """Overwrite `x` with the solutions. If a factorization fails, `x` is as it was."""
    if structure is DIAGONAL or structure not in TRIANGLES:
        a = library.output(a, a.dtype, overwrite_a, False, structure not in IN_ANY_LAYOUT)
    if structure is DEFINITE:
        run_definite(library, _native.chol, a, lower)
        check_factors(library, a, CHOLESKY, lower)
        library.run(_native.chol_solve, a, x, lower)
        return x
    if structure in TRIANGLES:
        a = complete(library, a, structure, lower) if structure is DIAGONAL else a
        check_diagonal(library, a)
        check_factors(library, a, TRIANGLE, structure is LOWER)
        library.run(_native.trsm, a, x, structure is LOWER, False, trans)
        return x
    a = complete(library, a, structure, lower)
    pivots = factor_by_lu(library, a)
    check_factors(library, a, LU, lower)
    return solve_with_lu(library, a, pivots, x, trans)


def solve(
    a: Array,
    b: Array,
    lower: bool = False,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
    assume_a: str | None = None,
    transposed: bool = False,
) -> Array:
    """Solve ``a @ x = b`` for a square `a`, as `scipy.linalg.solve` does.

    Parameters
    ----------
    a : (..., n, n) array
    b : (n,) or (..., n, k) array
    lower : bool
        Use the lower triangle of a symmetric, Hermitian or positive definite `a`.
    overwrite_a, overwrite_b : bool
        Allow the factors to replace `a`, and the solution to replace `b`.
    check_finite : bool
        Refuse infinities and NaNs.
    assume_a : str, optional
        'pos' or 'positive definite' takes Cholesky. 'lower triangular', 'upper triangular' and
        'diagonal' take a triangular solve. 'gen' or 'general', 'sym' or 'symmetric', 'her' or
        'hermitian', 'tridiagonal' and 'banded' take a dense LU. Only the elements that the
        structure has are used. By default, an array on a GPU takes LU. A host array is examined,
        and takes a triangular solve or a try of Cholesky if all the members of its batch allow it.
    transposed : bool
        Solve with the transpose of a real `a`.

    Returns
    -------
    x : (..., n) or (..., n, k) array

    Raises
    ------
    LinAlgError
        If a matrix is singular, or is said to be positive definite and is not.

    Warns
    -----
    LinAlgWarning
        If a matrix is singular to working precision. In a batch, the condition is estimated only
        for the member that a quick probe finds the worst.

    Examples
    --------
    >>> solve([[1, 2], [4, 4]], [5, 12])
    array([1., 2.])
    """
    given = None if assume_a is None else structure_named(assume_a)
    library, dtype, (a, b) = gather(
        "solve", (a, b), is_differentiable=True, integers_are_double=True
    )
    a = at_least_2d(a)
    b = b if b.ndim else b.reshape(1)
    check_square(a)
    if transposed and dtype in library.dtypes[2:]:
        raise NotImplementedError(
            "transposed is for real matrices: scipy.linalg.solve can currently take no others"
        )
    if a.shape == (1, 1) and b.shape[-min(b.ndim, 2)] != 1:
        # A number divides a b of any shape.
        x = solve(a, b.reshape(1, -1), check_finite=check_finite, assume_a=assume_a)
        return x.reshape(b.shape)
    if library.needs_gradient:
        from . import _gradients

        a, b = a.to(dtype), b.to(dtype)
        return _gradients.solve(a, b, given or GENERAL, lower, transposed, check_finite)

    ready = library.input(a, dtype, check_finite)
    overwrite_a = overwrite_a or ready is not a
    x = right_hand_sides(library, ready, b, dtype, overwrite_b, check_finite, overwrite_b)
    if 0 in x.shape:
        return shaped_like(b, x)
    structure = given or guess_structure(library, ready)
    if structure is DEFINITE and not given:
        try:
            return shaped_like(b, _solve(library, ready, x, DEFINITE, lower, False, 0))
        except LinAlgError:
            structure = GENERAL
    trans = int(bool(transposed))
    return shaped_like(b, _solve(library, ready, x, structure, lower, overwrite_a, trans))


def _invert_by_lu(library: Library, a: Array) -> Array:
    if a.ndim > 2:
        x = library.identity(a.shape, a.dtype, True)
        library.run(_native.lu_solve, a, factor_by_lu(library, a), x)
        return x
    try:
        library.run(_native.invert_by_lu, a, library.empty(a.shape[:1], library.int32))
    except _native.PivotFailure as failure:
        raise singular(a, failure.args) from None
    return a


def _invert(
    library: Library, a: Array, structure: Structure, lower: bool, overwrite_a: bool, is_whole: bool
) -> Array:
    takes_lu = structure is GENERAL or structure not in IN_ANY_LAYOUT
    x = library.output(a, a.dtype, overwrite_a, False, takes_lu)
    x = x if is_whole else complete(library, x, structure, lower)
    norms = library.norms(x)
    if takes_lu:
        x = _invert_by_lu(library, x)
    elif structure is DEFINITE:
        run_definite(library, _native.spdinv, x, lower)
        x = library.mirror(x, lower)
    else:
        invert(library, x, structure is LOWER)
    check_inverse(library, x, norms)
    return x


def inv(
    a: Array,
    overwrite_a: bool = False,
    check_finite: bool = True,
    *,
    assume_a: str | None = None,
    lower: bool = False,
) -> Array:
    """Invert a square matrix, as `scipy.linalg.inv` does.

    Parameters
    ----------
    a : (..., n, n) array
    overwrite_a : bool
        Allow the inverse to replace `a`.
    check_finite : bool
        Refuse infinities and NaNs.
    assume_a : str, optional
        The structure, as for `solve`.
    lower : bool
        Use the lower triangle of a symmetric, Hermitian or positive definite `a`.

    Returns
    -------
    x : (..., n, n) array

    Raises
    ------
    LinAlgError
        If a matrix is singular, or is said to be positive definite and is not.

    Warns
    -----
    LinAlgWarning
        If a matrix is singular to working precision.

    Examples
    --------
    >>> inv([[1, 1], [1, 5]], assume_a="pos")
    array([[ 1.25, -0.25],
           [-0.25,  0.25]])
    """
    given = None if assume_a is None else structure_named(assume_a)
    library, dtype, (a,) = gather("inv", (a,))
    check_square(a)
    ready = library.input(a, dtype, check_finite)
    structure = given or guess_structure(library, ready)
    if structure is DEFINITE and not given:
        try:
            return _invert(library, ready, DEFINITE, lower, False, True)
        except LinAlgError:
            structure = GENERAL
    return _invert(library, ready, structure, lower, overwrite_a or ready is not a, not given)
