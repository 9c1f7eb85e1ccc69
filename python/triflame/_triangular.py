"""Solves with a triangle, and its inverse."""

from numpy.linalg import LinAlgError

from . import _native
from ._arrays import Array, Library, gather
from ._errors import finish, singular, start
from ._shapes import check_square, right_hand_sides, shaped_like, transposition, try_in_place


def _zero_on_diagonal(a: Array) -> LinAlgError:
    first = int((1 * (a.diagonal(0, -2, -1) == 0)).reshape(-1).argmax())
    return singular(a, divmod(first, a.shape[-1]))


def check_diagonal(library: Library, a: Array) -> None:
    try:
        library.run(_native.find_zero_pivot, a)
    except _native.PivotFailure:
        raise _zero_on_diagonal(a) from None


def invert(
    library: Library, a: Array, lower: bool, unit_diagonal: bool = False, check_pivots: bool = True
) -> None:
    if unit_diagonal:  # It cannot fail, so nothing waits for a device.
        library.run(_native.trinv, a, None, lower, True)
        return
    outcome = start(library, _native.trinv, (a,), lower, False, may_wait=check_pivots)
    if check_pivots and (failure := finish(library, a, outcome)):
        raise singular(a, failure)


def solve_triangular(
    a: Array,
    b: Array,
    trans: int | str = 0,
    lower: bool = False,
    unit_diagonal: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
    *,
    check_pivots: bool = True,
) -> Array:
    """Solve ``a @ x = b`` for a triangular `a`, as `scipy.linalg.solve_triangular` does.

    Parameters
    ----------
    a : (..., n, n) array
        Only one triangle is used.
    b : (n,) or (..., n, k) array
    trans : {0, 1, 2, 'N', 'T', 'C'}
        Solve with `a`, its transpose, or its conjugate transpose.
    lower : bool
        Use the lower triangle, and not the upper one.
    unit_diagonal : bool
        Take the diagonal to be ones.
    overwrite_b : bool
        Allow the solution to replace `b`.
    check_finite : bool
        Refuse infinities and NaNs.
    check_pivots : bool
        Refuse a zero on the diagonal, which would give infinities or NaNs. Without both checks,
        the call only queues its work on a GPU. SciPy has no such argument.

    Returns
    -------
    x : (..., n) or (..., n, k) array

    Raises
    ------
    LinAlgError
        If the diagonal has a zero.

    Examples
    --------
    >>> solve_triangular([[2, 0], [1, 4]], [2, 9], lower=True)
    array([1., 2.])
    """
    check_pivots = check_pivots and not unit_diagonal
    routine = _native.checked_trsm if check_pivots else _native.trsm
    trans = transposition(trans)
    options = lower, unit_diagonal, trans
    if overwrite_b and not check_finite and try_in_place(routine, a, b, options):
        return b
    waits = check_finite or check_pivots
    library, dtype, (a, b) = gather("solve_triangular", (a, b), waits, is_differentiable=True)
    check_square(a)
    if library.needs_gradient:
        from . import _gradients

        a, b = a.to(dtype), b.to(dtype)
        _gradients.check_system(a, b, check_finite, check_pivots)
        return _gradients.solve_triangular(a, b, trans, lower, unit_diagonal)

    a = library.input(a, dtype, check_finite)
    x = right_hand_sides(library, a, b, dtype, overwrite_b, check_finite)
    try:
        library.run(routine, a, x, *options)
    except _native.PivotFailure:
        raise _zero_on_diagonal(a) from None
    return shaped_like(b, x)


def inv_triangular(
    a: Array,
    lower: bool = False,
    unit_diagonal: bool = False,
    overwrite_a: bool = False,
    check_finite: bool = True,
    *,
    clean: bool = True,
    check_pivots: bool = True,
) -> Array:
    """Invert a triangular matrix.

    Parameters
    ----------
    a : (..., n, n) array
        Only one triangle is used.
    lower : bool
        Use the lower triangle, and not the upper one.
    unit_diagonal : bool
        Take the diagonal to be ones.
    overwrite_a : bool
        Allow the inverse to replace `a`.
    check_finite : bool
        Refuse infinities and NaNs.
    clean : bool
        Write zeros to the other triangle, and ones to a unit diagonal. If this is false, those
        elements are undefined, which saves a pass over the array.
    check_pivots : bool
        Refuse a zero on the diagonal. If this is false, the result for such a matrix is undefined.
        Without both checks, the call only queues its work on a GPU.

    Returns
    -------
    x : (..., n, n) array
        As with LAPACK's ``trtri``, ``x @ a - I`` is small.

    Raises
    ------
    LinAlgError
        If the diagonal has a zero.

    Examples
    --------
    >>> inv_triangular([[2, 0], [1, 4]], lower=True)
    array([[ 0.5  ,  0.   ],
           [-0.125,  0.25 ]])
    """
    waits = check_finite or check_pivots and not unit_diagonal
    library, dtype, (a,) = gather("inv_triangular", (a,), waits, is_differentiable=True)
    check_square(a)
    if library.needs_gradient:
        from . import _gradients

        options = lower, unit_diagonal, check_finite, check_pivots
        return _gradients.TriangularInverse.apply(a.to(dtype), *options)

    x = library.output(a, dtype, overwrite_a, check_finite)
    invert(library, x, lower, unit_diagonal, check_pivots)
    if not clean:
        return x
    x = library.keep_triangle(x, lower)
    return library.set_unit_diagonal(x) if unit_diagonal else x
