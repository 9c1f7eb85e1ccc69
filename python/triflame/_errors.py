"""SciPy's exceptions and warnings, with messages that name the member of a batch."""

import sys
import warnings
from types import FrameType

import numpy as np
from numpy.linalg import LinAlgError

from ._arrays import Array
from ._native import PivotFailure


def name_member(a: Array, member: int) -> str:
    """Name the matrix that is so many from the first of `a`."""
    if a.ndim <= 2:
        return "the array"
    index = tuple(int(k) for k in np.unravel_index(member, tuple(a.shape[:-2])))
    return f"member {index[0] if len(index) == 1 else index} of the batch"


def not_definite(a: Array, failure: PivotFailure) -> LinAlgError:
    member, row = failure.args
    return LinAlgError(
        f"{row + 1}-th leading minor of {name_member(a, member)} is not positive definite, "
        "so the matrix is singular or indefinite"
    )


def singular(a: Array, failure: PivotFailure) -> LinAlgError:
    member, row = failure.args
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
