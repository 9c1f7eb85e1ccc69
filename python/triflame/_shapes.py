"""Checks of shapes, and the right-hand sides of a batch."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ._arrays import Array, Library
from ._native import PivotFailure

TRANSPOSITIONS = {0: 0, 1: 1, 2: 2, "N": 0, "T": 1, "C": 2}


def check_square(a: Array) -> None:
    shape = a.shape
    if len(shape) < 2 or shape[-1] != shape[-2]:
        raise ValueError(f"Expected a square matrix or batch of them, not shape {tuple(shape)}")


def at_least_2d(a: Array) -> Array:
    return a if a.ndim >= 2 else a.reshape(1, -1)


def transposition(trans: int | str) -> int:
    if trans not in TRANSPOSITIONS:
        raise ValueError(f"trans must be 0, 1, 2, 'N', 'T' or 'C', not {trans!r}")
    return TRANSPOSITIONS[trans]


def mismatch(a: Array, b: Array) -> ValueError:
    return ValueError(f"Shape mismatch: {tuple(a.shape)} and {tuple(b.shape)} are incompatible")


def check_rows(a: Array, b: Array) -> None:
    shape = b.shape
    if not shape or shape[-2 if len(shape) > 1 else 0] != a.shape[-2]:
        raise mismatch(a, b)


def broadcast(library: Library, a: Array, batch: tuple[int, ...]) -> Array:
    """Give the matrices `a` the leading dimensions that they have in common with those."""
    own = tuple(a.shape)[:-2]
    if own == batch or not batch:
        return a
    return library.xp.broadcast_to(a, np.broadcast_shapes(own, batch) + tuple(a.shape[-2:]))


def right_hand_sides(
    library: Library,
    a: Array,
    b: Array,
    dtype: Any,
    overwrite: bool,
    check_finite: bool,
    by_columns: bool = False,
) -> Array:
    """Give b as an array for the solutions to overwrite. In a batch, a vector becomes a column."""
    check_rows(a, b)
    if a.ndim > 2:
        # PyTorch's own shapes are slow to slice.
        b = broadcast(library, b[:, None] if b.ndim == 1 else b, tuple(a.shape)[:-2])
    overwrite = overwrite and not library.may_overlap(a, b)
    return library.output(b, dtype, overwrite, check_finite, by_columns)


def try_in_place(routine: Callable[..., float], a: Any, b: Any, options: tuple[Any, ...]) -> bool:
    """Solve with one contiguous NumPy matrix, without the preparations that slow a short call.

    Arrays that need those, or that have a fault, are refused before anything is written.
    """
    if type(a) is not np.ndarray or type(b) is not np.ndarray:
        return False
    if not (a.ndim == 2 >= b.ndim > 0 and a.size and b.size and a.flags.forc and b.flags.forc):
        return False
    try:
        routine(a, b, *options)
    except (ValueError, PivotFailure):
        return False
    return True


def shaped_like(b: Array, x: Array) -> Array:
    """Make the solutions vectors again if b was one."""
    return x[..., 0] if b.ndim == 1 and x.ndim > 1 else x
