"""Failed pivots, as SciPy's exceptions and warnings that name the member of a batch."""

import sys
import warnings
from collections.abc import Callable
from types import FrameType
from typing import Any, TypeAlias

import numpy as np
from numpy.linalg import LinAlgError

from ._arrays import Array, Library
from ._native import PivotFailure, find_failure

Failure: TypeAlias = tuple[int, int]  # a member, counted through the batch, and its row


def start(
    library: Library,
    routine: Callable[..., float],
    arrays: tuple[Array, ...],
    *options: Any,
    may_wait: bool = True,
) -> Any:
    """Run a routine whose pivots can fail. Give None, a failure, or statuses for `finish`."""
    a = arrays[0]
    if (a.ndim > 2 or not (may_wait or library.is_on_host)) and 0 not in (shape := a.shape):
        statuses = library.empty(tuple(shape)[:-2], library.int32)
        has_failed = library.run(routine, *arrays, statuses, *options)
        return statuses if has_failed or not library.is_on_host else None
    try:
        library.run(routine, *arrays, None, *options)
    except PivotFailure as failure:
        return failure.args
    return None


def finish(library: Library, a: Array, outcome: Any) -> Failure | None:
    """Give the first failure of the routine on `a`. For a batch on a device, only this waits."""
    if outcome is None or isinstance(outcome, tuple):
        return outcome
    try:
        library.run(find_failure, a, outcome)
    except PivotFailure as failure:
        return failure.args
    return None


def name_member(a: Array, member: int) -> str:
    """Name the matrix that is so many from the first of `a`."""
    if a.ndim <= 2:
        return "the array"
    index = tuple(int(k) for k in np.unravel_index(member, tuple(a.shape[:-2])))
    return f"member {index[0] if len(index) == 1 else index} of the batch"


def not_definite(a: Array, failure: Failure) -> LinAlgError:
    member, row = failure
    return LinAlgError(
        f"{row + 1}-th leading minor of {name_member(a, member)} is not positive definite, "
        "so the matrix is singular or indefinite"
    )


def singular(a: Array, failure: Failure) -> LinAlgError:
    member, row = failure
    return LinAlgError(
        f"singular matrix: resolution failed at diagonal {row} of {name_member(a, member)}, "
        "where the pivot is zero"
    )


def warning_category() -> type[Warning]:
    from scipy.linalg import LinAlgWarning

    category: type[Warning] = LinAlgWarning
    return category


def warn(message: str) -> None:
    """Issue a LinAlgWarning at the line that called the package."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, warning_category(), stacklevel=level)
