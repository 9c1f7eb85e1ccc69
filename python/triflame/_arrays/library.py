"""What Triflame needs of an array library: copies, a few passes over elements, and a way in."""

import cmath
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np

from .. import _native

Array: TypeAlias = Any
"""An array of NumPy, PyTorch, CuPy or JAX. An argument may be whatever NumPy makes one of."""

Shape: TypeAlias = tuple[int, ...]

# The datatype of a call is the union of its arguments' bits.
DOUBLE, COMPLEX, INEXACT = 1, 2, 4

# DLPack's numbers for the kinds of memory.
HOST_MEMORIES = (1, 3)
CUDA_MEMORIES = (2, 13)

LARGE_MEMBER = 1024  # From this order on, a pass over a matrix takes longer than a launch.


class TypeBits(dict[Any, int]):
    """The bits of each NumPy datatype: those of the narrowest LAPACK type that holds it."""

    def __missing__(self, dtype: np.dtype[Any]) -> int:
        if dtype.kind in "biu":
            bits = DOUBLE * (dtype.itemsize > 2)
        elif dtype.kind == "f" or "float" in dtype.name:
            bits = INEXACT | DOUBLE * (dtype.itemsize > 4)
        elif dtype.kind == "c":
            bits = INEXACT | COMPLEX | DOUBLE * (dtype.itemsize > 8)
        else:
            raise ValueError(f"{dtype.name} arrays are not supported")
        self[dtype] = bits
        return bits


@lru_cache(maxsize=256)
def suits_blas(shape: Shape, strides: Shape, element: int) -> bool:
    """Say whether the library can read an array with these strides as it lies."""
    if any(stride < 0 or stride % element for stride in strides):
        return False
    reach = element
    for stride, size in sorted(zip(strides[-2:], shape[-2:])):
        if size > 1:
            if stride < reach:
                return False
            reach = stride * size
    return True


@lru_cache(maxsize=256)
def is_packed_by_columns(shape: Shape, strides: Shape, element: int) -> bool:
    """The same as whether ``a.mT`` is contiguous, without the time that it takes to make a view."""
    if len(shape) < 2:
        return False
    reach = element
    for axis in -2, -1, *range(len(shape) - 3, -1, -1):
        if shape[axis] > 1 and strides[axis] != reach:
            return False
        reach *= shape[axis]
    return True


class Library(ABC):
    """An array library, on one device.

    The methods that change an array return it, since JAX gives a new one. They get only arrays
    from `output` or `empty`. On the host they are loops in the extension. On a device they are
    the array library's own kernels.
    """

    xp: Any  # the module with NumPy's functions
    type_bits: dict[Any, int] = TypeBits()
    dtypes: Sequence[Any] = [np.dtype(code) for code in "fdFD"]  # by their bits
    int32: Any = np.dtype(np.int32)
    cuda_device: int | None = None
    is_on_host = True
    needs_gradient = False

    @abstractmethod
    def convert(self, x: Any) -> Array:
        """Give an argument as an array of this library."""

    @abstractmethod
    def from_numpy(self, a: Array) -> Array:
        """Give a NumPy array as an array of this library, on its device."""

    @abstractmethod
    def run(self, routine: Callable[..., float], *arguments: Any) -> float:
        """Call a routine of the extension, in the current stream."""

    @abstractmethod
    def copy(self, a: Array, dtype: Any, by_columns: bool = False) -> Array:
        """Copy with no gaps. The members are column-major if they were, or if that is asked."""

    @abstractmethod
    def empty(self, shape: Shape, dtype: Any) -> Array:
        """Allocate, in row-major order."""

    @abstractmethod
    def is_readable(self, a: Array) -> bool:
        """Say whether the extension can read the array as it lies."""

    @abstractmethod
    def take_over(self, a: Array, by_columns: bool) -> bool:
        """Say whether a result can replace the array's elements, and prepare for that if so."""

    @abstractmethod
    def may_overlap(self, a: Array, b: Array) -> bool:
        """Say whether two arrays might share memory."""

    @abstractmethod
    def arange(self, n: int, dtype: Any) -> Array:
        """Give 0, 1, ..., n - 1."""

    def to_numpy(self, a: Array) -> Array:
        return np.asarray(a)

    def is_capturing(self) -> bool:
        return False

    def check_call(self, function: str, waits: bool, is_differentiable: bool) -> None:
        if self.needs_gradient and not is_differentiable:
            raise RuntimeError(
                f"triflame.{function} is not differentiable, but a tensor requires a gradient: "
                "detach it, or use cholesky, solve_triangular, cho_solve, inv_triangular, "
                "cho_inverse or solve"
            )
        if waits and self.cuda_device is not None and self.is_capturing():
            raise RuntimeError(
                f"triflame.{function} must wait for the device with these arguments, so it "
                "cannot be captured in a CUDA graph"
            )

    def check_device(self, x: Any) -> bool:
        """Refuse another library's array on another device. Say whether it is on this GPU."""
        if not hasattr(x, "__dlpack_device__"):
            return False
        memory, index = x.__dlpack_device__()
        device = index if memory in CUDA_MEMORIES else None
        if memory not in HOST_MEMORIES + CUDA_MEMORIES:
            raise ValueError("an array is neither on the host nor on a CUDA device")
        if device != self.cuda_device:
            places = ["cpu" if k is None else f"cuda:{k}" for k in (self.cuda_device, device)]
            raise ValueError(f"the arrays are on different devices: {' and '.join(places)}")
        return device is not None

    def input(self, a: Array, dtype: Any, check_finite: bool) -> Array:
        """Give the array, or a copy where the extension cannot read it."""
        if a.dtype != dtype or not self.is_readable(a):
            a = self.copy(a, dtype)
        if check_finite and self.has_nonfinite(a):
            raise ValueError("array must not contain infs or NaNs")
        return a

    def output(
        self, a: Array, dtype: Any, overwrite: bool, check_finite: bool, by_columns: bool = False
    ) -> Array:
        """Give an array with the same elements, for the extension to overwrite."""
        if not (overwrite and a.dtype == dtype and self.take_over(a, by_columns)):
            a = self.copy(a, dtype, by_columns)
        if check_finite and self.has_nonfinite(a):
            raise ValueError("array must not contain infs or NaNs")
        return a

    def empty_by_columns(self, shape: Shape, dtype: Any) -> Array:
        return self.empty(shape[:-2] + (shape[-1], shape[-2]), dtype).swapaxes(-1, -2)

    def identity(self, shape: Shape, dtype: Any, by_columns: bool = False) -> Array:
        ones = self.arange(shape[-2], self.int32)[:, None] == self.arange(shape[-1], self.int32)
        return self.copy(self.xp.broadcast_to(ones, shape), dtype, by_columns)

    def is_complex(self, a: Array) -> bool:
        return bool(self.type_bits[a.dtype] & COMPLEX)

    def epsilon(self, a: Array) -> float:
        return 2.0**-52 if self.type_bits[a.dtype] & DOUBLE else 2.0**-23

    def assign(self, a: Array, index: Any, value: Any) -> Array:
        a[index] = value
        return a

    def increment(self, integers: Array) -> Array:
        if self.is_on_host:
            self.run(_native.increment, integers)
        else:
            integers += 1
        return integers

    def has_nonfinite(self, a: Array) -> bool:
        if self.is_on_host:
            return bool(self.run(_native.has_nonfinite, a))
        # A sum is one pass with no temporary array. Overflow alone may spoil it.
        return not (cmath.isfinite(a.sum().item()) or self.xp.isfinite(a).all())

    def norms(self, a: Array) -> Any:
        """Give each member's 1-norm or infinity norm: the same for arrays of one layout."""
        if not self.is_on_host:
            return self.xp.amax(self.sums_of_columns(a), -1) if a.shape[-1] else 0.0
        if a.ndim == 2:
            return self.run(_native.norm, a, None)
        norms = np.zeros(a.shape[:-2])
        self.run(_native.norm, a, norms)
        return norms

    def sums_of_columns(self, a: Array) -> Array:
        return abs(a).sum(-2)

    def keep_band(self, a: Array, below: int, above: int) -> Array:
        """Clear all but the diagonal, and so many diagonals below and above it."""
        if not self.is_on_host:
            return self.keep_band_on_device(a, below, above)
        self.run(_native.keep_band, a, below, above)
        return a

    def keep_band_on_device(self, a: Array, below: int, above: int) -> Array:
        i, j = self.arange(a.shape[-2], self.int32)[:, None], self.arange(a.shape[-1], self.int32)
        self.xp.copyto(a, 0, where=(i > j + below) | (j > i + above))
        return a

    def keep_triangle(self, a: Array, lower: bool) -> Array:
        m, n = a.shape[-2:]
        return self.keep_band(a, m, 0) if lower else self.keep_band(a, 0, n)

    def set_unit_diagonal(self, a: Array) -> Array:
        steps = self.arange(a.shape[-1], self.int32)
        return self.assign(a, (..., steps, steps), 1)

    def mirror(self, a: Array, lower: bool, conjugates: bool = True) -> Array:
        """Make the members Hermitian, or else symmetric, from one triangle."""
        if self.is_on_host or a.ndim == 2 or a.shape[-1] >= LARGE_MEMBER:
            self.run(_native.mirror, a, lower, conjugates)
            return a
        # That would launch a kernel for each member.
        steps = self.arange(a.shape[-1], self.int32)
        conjugates = conjugates and self.is_complex(a)
        is_given = steps[:, None] >= steps if lower else steps[:, None] <= steps
        whole = self.xp.where(is_given, a, (a.conj() if conjugates else a).swapaxes(-1, -2))
        if conjugates:
            whole = self.xp.where(steps[:, None] == steps, whole.real, whole)
        return self.assign(a, ..., whole)

    def take_rows(self, a: Array, rows: Array) -> Array:
        return self.xp.take_along_axis(a, rows, -2)
