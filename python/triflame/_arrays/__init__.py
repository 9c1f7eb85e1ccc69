"""The array libraries. A call's arguments decide which of them makes its copies and results."""

import sys
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from numpy import ndarray

from .library import DOUBLE, INEXACT, Array, Library
from .numpy_arrays import NUMPY

__all__ = ["NUMPY", "Array", "Library", "gather"]

Opener = Callable[[Array], Library]


@lru_cache(maxsize=64)
def _opener_for(kind: type) -> tuple[int, Opener] | None:
    """Find the library of a type of array, and its precedence. This imports no library."""

    def is_from(module: str, *names: str) -> bool:
        bases = tuple(getattr(sys.modules.get(module), name, ()) for name in names)
        return issubclass(kind, bases)

    if is_from("torch", "Tensor"):
        from .torch_tensors import Torch

        return 3, Torch
    if is_from("cupy", "ndarray"):
        from .cupy_arrays import CuPy

        return 2, CuPy
    if is_from("jax", "Array") or is_from("jax.core", "Tracer"):
        from .jax_arrays import Jax

        return 1, Jax
    return None


def _library_of(given: Sequence[Any]) -> Library:
    highest, opener, owner = 0, None, None
    for x in given:
        kind: type = type(x)
        found = _opener_for(kind)
        if found and found[0] > highest:
            (highest, opener), owner = found, x
    return opener(owner) if opener else NUMPY


def gather(
    function: str,
    given: Sequence[Any],
    waits: bool = True,
    is_differentiable: bool = False,
    integers_are_double: bool = False,
) -> tuple[Library, Any, Sequence[Array]]:
    """Give the arguments' library, the datatype to compute in, and the arguments as its arrays.

    A call that `waits` for a device is refused in a CUDA graph's capture, and one that is not
    differentiable is refused if a tensor needs a gradient. `function` names it in those errors.
    """
    library: Library = NUMPY
    for x in given:
        if type(x) is not ndarray:
            library = _library_of(given)
            given = [library.convert(x) for x in given]
            library.check_call(function, waits, is_differentiable)
            break

    bits = 0
    for a in given:
        bits |= library.type_bits[a.dtype]
    if integers_are_double and not bits & INEXACT:
        bits = DOUBLE
    return library, library.dtypes[bits & ~INEXACT], given
