"""JAX's arrays. They never change, so the extension writes only copies that nobody else has."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp

from .. import _native
from .library import CUDA_MEMORIES, Array, Library, Shape
from .numpy_arrays import as_numpy


def _check_concrete(x: Any) -> None:
    if isinstance(x, jax.core.Tracer):
        raise TypeError(
            "Triflame takes concrete JAX arrays, so it cannot run inside jit, grad or vmap"
        )


def _export(a: Array) -> Any:
    _check_concrete(a)  # Inside jit, even the copy of a concrete array is not.
    return a.block_until_ready().__dlpack__()


class Jax(Library):
    xp = jnp

    def __init__(self, owner: Array) -> None:
        _check_concrete(owner)
        memory, index = owner.__dlpack_device__()
        self.device = owner.device
        self.cuda_device = index if memory in CUDA_MEMORIES else None
        self.is_on_host = self.cuda_device is None
        # These are single precision unless the program has turned on jax_enable_x64.
        self.dtypes = [jax.dtypes.canonicalize_dtype(dtype) for dtype in Library.dtypes]

    def convert(self, x: Any) -> Array:
        _check_concrete(x)
        if self.check_device(x) or isinstance(x, jax.Array):
            return x if isinstance(x, jax.Array) else jnp.from_dlpack(x)
        return self.from_numpy(as_numpy(x))

    def from_numpy(self, a: Array) -> Array:
        return jax.device_put(a.astype(a.dtype.newbyteorder("=")), self.device)

    def run(self, routine: Callable[..., float], *arguments: Any) -> float:
        """JAX keeps its streams to itself, so the call waits before and after its work."""
        exported = [_export(x) if isinstance(x, jax.Array) else x for x in arguments]
        try:
            return routine(*exported)
        finally:
            if self.cuda_device is not None:
                _native.wait(exported[0])

    def copy(self, a: Array, dtype: Any, by_columns: bool = False) -> Array:
        return jnp.array(a, dtype, copy=True)

    def empty(self, shape: Shape, dtype: Any) -> Array:
        # The copy is sure to have memory of its own.
        return self.copy(jnp.zeros(shape, dtype, device=self.device), dtype)

    def empty_by_columns(self, shape: Shape, dtype: Any) -> Array:
        return self.empty(shape, dtype)

    def is_readable(self, a: Array) -> bool:
        return True

    def take_over(self, a: Array, by_columns: bool) -> bool:
        return False

    def may_overlap(self, a: Array, b: Array) -> bool:
        return False

    def arange(self, n: int, dtype: Any) -> Array:
        return jnp.arange(n, dtype=dtype, device=self.device)

    def sums_of_columns(self, a: Array) -> Array:
        # JAX does not know that the extension may overwrite `a` next.
        return super().sums_of_columns(a).block_until_ready()

    def assign(self, a: Array, index: Any, value: Any) -> Array:
        return a.at[index].set(value)

    def keep_band_on_device(self, a: Array, below: int, above: int) -> Array:
        return jnp.triu(jnp.tril(a, above), -below)
