"""The LU factorization. The library's pivots are relative to their rows, and SciPy's are not."""

from . import _native
from ._arrays import Array, Library, gather
from ._errors import finish, name_member, start, warn
from ._shapes import (
    broadcast,
    check_square,
    mismatch,
    right_hand_sides,
    shaped_like,
    transposition,
)


def allocate_pivots(library: Library, a: Array) -> Array:
    shape = tuple(a.shape)
    steps = shape[:-1] if shape[-2] <= shape[-1] else shape[:-2] + shape[-1:]
    return library.empty(steps, library.int32)


def _undo_pivots(library: Library, pivots: Array, x: Array) -> Array:
    if library.is_on_host or x.ndim <= 2 or 0 in x.shape:
        library.run(_native.undo_pivots, pivots, x)
        return x

    # That would wait for each member. A solve with the identity shows where the rows go.
    n, real = x.shape[-2], library.dtypes[0]
    rows = broadcast(library, library.arange(n, real)[:, None], x.shape[:-2])
    rows = library.copy(rows, real)
    library.run(_native.lu_solve, library.identity((n, n), real), pivots, rows)
    if library.has_nonfinite(rows):
        raise ValueError("a pivot points to an earlier row, or past the last one")
    return library.take_rows(x, rows.argsort(-2))


def solve_with_lu(library: Library, lu: Array, pivots: Array, x: Array, trans: int) -> Array:
    if trans == 0:
        library.run(_native.lu_solve, lu, pivots, x)
        return x
    library.run(_native.trsm, lu, x, False, False, trans)
    library.run(_native.trsm, lu, x, True, True, trans)
    return _undo_pivots(library, pivots, x)


def lu_factor(
    a: Array, overwrite_a: bool = False, check_finite: bool = True, *, check_pivots: bool = True
) -> tuple[Array, Array]:
    """Factor a matrix as P L U with partial pivoting, as `scipy.linalg.lu_factor` does.

    Parameters
    ----------
    a : (..., m, n) array
    overwrite_a : bool
        Allow the factors to replace `a`.
    check_finite : bool
        Refuse infinities and NaNs.
    check_pivots : bool
        Warn of a zero pivot. Without both checks, the call only queues its work on a GPU. SciPy
        has no such argument.

    Returns
    -------
    lu : (..., m, n) array
        U on and above the diagonal, and L below it. L's diagonal is ones.
    piv : (..., min(m, n)) array of int32
        Step i swapped rows i and ``piv[i]``.

    Warns
    -----
    LinAlgWarning
        If a pivot is exactly zero. The factorization is complete all the same.

    Examples
    --------
    >>> lu_factor([[1, 2], [4, 4]])
    (array([[4.  , 4.  ],
           [0.25, 1.  ]]), array([1, 1], dtype=int32))
    """
    library, dtype, (a,) = gather("lu_factor", (a,), check_finite or check_pivots)
    if a.ndim < 2:
        raise ValueError(f"expected a matrix, but the shape is {tuple(a.shape)}")
    lu = library.output(a, dtype, overwrite_a, check_finite, a.ndim == 2 and not overwrite_a)
    pivots = allocate_pivots(library, lu)
    outcome = start(library, _native.lu, (lu, pivots), may_wait=check_pivots)
    library.run(_native.to_scipy_pivots, pivots)
    if check_pivots and (failure := finish(library, lu, outcome)):
        where = f" It is {name_member(lu, failure[0])}." if lu.ndim > 2 else ""
        warn(f"Diagonal number {failure[1] + 1} is exactly zero. Singular matrix.{where}")
    return lu, pivots


def lu_solve(
    lu_and_piv: tuple[Array, Array],
    b: Array,
    trans: int | str = 0,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> Array:
    """Solve ``a @ x = b`` from the LU factors of `a`, as `scipy.linalg.lu_solve` does.

    Parameters
    ----------
    lu_and_piv : ((..., n, n) array, (..., n) array)
        The factors and the pivots, as `lu_factor` gives them.
    b : (n,) or (..., n, k) array
    trans : {0, 1, 2}
        Solve with `a`, its transpose, or its conjugate transpose.
    overwrite_b : bool
        Allow the solution to replace `b`.
    check_finite : bool
        Refuse infinities and NaNs in `b`.

    Returns
    -------
    x : (..., n) or (..., n, k) array

    Examples
    --------
    >>> lu_solve(lu_factor([[1, 2], [4, 4]]), [5, 12])
    array([1., 2.])
    """
    lu, piv = lu_and_piv
    library, dtype, (lu, b) = gather("lu_solve", (lu, b))
    piv = library.convert(piv)
    check_square(lu)
    trans = transposition(trans)
    n = lu.shape[-1]
    if piv.shape[-1:] != (n,):
        raise mismatch(lu, piv)

    lu = broadcast(library, library.input(lu, dtype, False), piv.shape[:-1])
    x = right_hand_sides(library, lu, b, dtype, overwrite_b, check_finite)
    pivots = library.copy(piv, library.int32)
    pivots -= library.arange(n, library.int32)
    try:
        return shaped_like(b, solve_with_lu(library, lu, pivots, x, trans))
    except ValueError as error:  # The library's message counts each pivot from its own row.
        raise ValueError(f"pivots count from 0, and piv[i] must be from i to {n - 1}") from error
