"""NumPy's arrays, and whatever it can make one of."""

import operator
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _native
from .library import Array, Library, Shape, is_packed_by_columns, suits_blas


def as_numpy(x: Any) -> Array:
    sparse = sys.modules.get("scipy.sparse")
    if sparse and sparse.issparse(x):
        raise ValueError("Sparse arrays are not supported here: convert one with toarray()")
    if isinstance(x, np.ma.MaskedArray):
        raise ValueError("masked arrays are not supported")
    if hasattr(x, "__dlpack__") and not hasattr(x, "__array__"):
        return np.from_dlpack(x)
    return np.asarray(x)


class NumPyLike(Library):
    """A library whose arrays have NumPy's methods, flags and strides."""

    def copy(self, a: Array, dtype: Any, by_columns: bool = False) -> Array:
        if a.ndim <= 2:
            return a.astype(dtype, "F" if by_columns else "K")
        if by_columns or a.strides[-2] < a.strides[-1]:
            return a.swapaxes(-1, -2).astype(dtype, "C").swapaxes(-1, -2)
        return a.astype(dtype, "C")

    def empty(self, shape: Shape, dtype: Any) -> Array:
        return self.xp.empty(shape, dtype)

    def from_numpy(self, a: Array) -> Array:
        return self.xp.asarray(a)

    def is_readable(self, a: Array) -> bool:
        return suits_blas(a.shape, a.strides, a.itemsize)

    def take_over(self, a: Array, by_columns: bool) -> bool:
        if a.ndim < 2 or not by_columns and a.flags.c_contiguous:
            return bool(a.flags.c_contiguous)
        return is_packed_by_columns(a.shape, a.strides, a.itemsize)

    def may_overlap(self, a: Array, b: Array) -> bool:
        return bool(self.xp.may_share_memory(a, b))

    def arange(self, n: int, dtype: Any) -> Array:
        return self.xp.arange(n, dtype=dtype)


class NumPy(NumPyLike):
    xp = np

    # These need no adapting, and a method's own frame would slow small calls.
    run: Any = operator.call
    empty: Any = staticmethod(np.empty)
    may_overlap: Any = staticmethod(np.may_share_memory)
    has_nonfinite: Any = _native.has_nonfinite

    def convert(self, x: Any) -> Array:
        if hasattr(x, "__dlpack_device__") and not isinstance(x, np.ndarray):
            self.check_device(x)
        return as_numpy(x)

    def empty_by_columns(self, shape: Shape, dtype: Any) -> Array:
        if len(shape) == 2:
            return np.empty(shape, dtype, "F")
        return super().empty_by_columns(shape, dtype)

    def is_readable(self, a: NDArray[Any]) -> bool:
        flags = a.flags
        return flags.aligned and (flags.forc or super().is_readable(a))

    def take_over(self, a: NDArray[Any], by_columns: bool) -> bool:
        flags = a.flags
        if a.ndim == 2:  # whose flags say it sooner
            return flags.behaved and (flags.f_contiguous if by_columns else flags.forc)
        return flags.behaved and super().take_over(a, by_columns)


NUMPY = NumPy()
