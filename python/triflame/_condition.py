"""The warning for a matrix that is singular to working precision."""

from typing import Any

import numpy as np

from . import _native
from ._arrays import Array, Library
from ._errors import name_member, warn

# The kinds of factors, as _native.rcond numbers them.
TRIANGLE, CHOLESKY, LU = range(3)

LARGEST_WITHOUT_PROBE = 64  # Up to this order, the library's estimate is quicker than a probe.
PROBE_MARGIN = 1000  # A probe may fall short of the condition number by so many times the order.


def _warn(a: Array, member: int, rcond: float) -> None:
    warn(
        f"An ill-conditioned matrix detected: {name_member(a, member)} has rcond = {rcond:.3g}, "
        "so the result may have no correct digit."
    )


def _largest(library: Library, values: Any) -> tuple[int, float]:
    """Give the place and the value of the largest number that is not NaN."""
    xp = np if isinstance(values, np.ndarray) else library.xp
    values = xp.where(values == values, values, 0).reshape(-1)
    if len(values) == 0:
        return 0, 0.0
    member = int(values.argmax()) if len(values) > 1 else 0
    return member, float(values[member])


def check_inverse(library: Library, x: Array, norms_before: Any) -> None:
    """Warn by the norms of the matrices and of their inverses `x`."""
    norms = library.norms(x)
    if type(norms) is float:
        member, condition = 0, norms_before * norms
    else:
        with np.errstate(all="ignore"):
            member, condition = _largest(library, norms_before * norms)
    if condition * library.epsilon(x) > 1:
        _warn(x, member, 1 / condition)


def _probe(library: Library, factors: Array, kind: int, lower: bool) -> Array:
    """Give |A v| |inv(A) v| / |v|^2 for each member, with an irregular v: a lower bound."""
    triangles = {
        TRIANGLE: [(lower, False, 0)],
        CHOLESKY: [(lower, False, 2 * (not lower)), (lower, False, 2 * bool(lower))],
        LU: [(True, True, 0), (False, False, 0)],
    }[kind]
    steps = library.arange(factors.shape[-1], library.dtypes[1])
    v = library.xp.cos(0.618 * steps * steps)[:, None]
    v = library.xp.broadcast_to(v, tuple(factors.shape[:-1]) + (1,))
    product, solution = library.copy(v, factors.dtype), library.copy(v, factors.dtype)
    for options, reversed_options in zip(triangles, triangles[::-1]):
        library.run(_native.trsm, factors, solution, *options)
        library.run(_native.trmm, factors, product, *reversed_options)
    with np.errstate(all="ignore"):
        bounds = library.xp.amax(abs(product), -2) * library.xp.amax(abs(solution), -2)
    return library.xp.nan_to_num(bounds, nan=np.inf)  # as after an overflow


def check_factors(library: Library, factors: Array, kind: int, lower: bool) -> None:
    """Warn by the library's estimate, for the member that a cheap probe finds the worst."""
    n, epsilon = factors.shape[-1], library.epsilon(factors)
    member, worst = 0, factors
    if factors.ndim > 2 or n > LARGEST_WITHOUT_PROBE:
        member, bound = _largest(library, _probe(library, factors, kind, lower))
        if bound * epsilon * n * PROBE_MARGIN < 1:
            return
        worst = factors[tuple(map(int, np.unravel_index(member, tuple(factors.shape[:-2]))))]
    rcond = library.run(_native.rcond, worst, lower, kind)
    if rcond < epsilon:
        _warn(factors, member, rcond)
