"""PyTorch's tensors."""

from collections.abc import Callable
from typing import Any

import torch
from torch.autograd import forward_ad
from torch.autograd.graph import increment_version
from torch.utils.dlpack import to_dlpack

from .library import (
    COMPLEX,
    DOUBLE,
    INEXACT,
    Array,
    Library,
    Shape,
    is_packed_by_columns,
    suits_blas,
)
from .numpy_arrays import as_numpy


class TorchTypeBits(dict[Any, int]):
    def __missing__(self, dtype: Any) -> int:
        if dtype.is_complex:
            bits = INEXACT | COMPLEX | DOUBLE * (dtype.itemsize > 8)
        elif dtype.is_floating_point:
            bits = INEXACT | DOUBLE * (dtype.itemsize > 4)
        else:
            bits = DOUBLE * (dtype.itemsize > 2)
        self[dtype] = bits
        return int(bits)


def _holds_its_values(a: Array) -> bool:
    """A lazy conjugate or negative does not."""
    return not (a.is_conj() or a.is_neg())


def _export(a: Array) -> Any:
    """DLPack would give an address even for a tensor that has none."""
    try:
        has_memory = a.untyped_storage().data_ptr() or not a.numel()
    except RuntimeError:
        has_memory = False
    if not has_memory:
        raise RuntimeError(
            "Triflame needs a tensor's elements, and this one has none in memory, as under "
            "vmap, functionalize or export"
        )
    return to_dlpack(a)


class Torch(Library):
    xp = torch
    type_bits = TorchTypeBits()
    dtypes = [torch.float32, torch.float64, torch.complex64, torch.complex128]
    int32 = torch.int32
    stream = 0

    def __init__(self, owner: Array) -> None:
        self.device = owner.device
        if owner.is_cuda:
            self.is_on_host = False
            self.cuda_device = index = self.device.index
            # torch.cuda.current_stream gives the same, but takes as long as a kernel's launch.
            self.stream = torch._C._cuda_getCurrentRawStream(index)
        elif not owner.is_cpu:
            raise ValueError(f"tensors must be on the host or on a CUDA device, not {self.device}")

    def convert(self, x: Any) -> Array:
        if not isinstance(x, torch.Tensor):
            return torch.from_dlpack(x) if self.check_device(x) else self.from_numpy(as_numpy(x))
        if x.device != self.device:
            raise ValueError(f"the arrays are on different devices: {self.device} and {x.device}")
        if x.layout is not torch.strided:
            raise ValueError("Sparse tensors are not supported: convert one with to_dense()")
        if x.requires_grad and torch.is_grad_enabled():
            self.needs_gradient = True
        elif forward_ad._current_level >= 0 and forward_ad.unpack_dual(x).tangent is not None:
            self.needs_gradient = True
        return x

    def check_call(self, function: str, waits: bool, is_differentiable: bool) -> None:
        if torch.jit.is_tracing():
            raise RuntimeError(f"torch.jit.trace cannot record triflame.{function}")
        # torch.func wraps even the copies of constants, and only a Function sees inside them.
        if is_differentiable and torch._C._are_functorch_transforms_active():
            self.needs_gradient = True
        super().check_call(function, waits, is_differentiable)

    def from_numpy(self, a: Array) -> Array:
        return torch.from_numpy(a.astype(a.dtype.newbyteorder("="), "C")).to(self.device)

    def to_numpy(self, a: Array) -> Array:
        return a.numpy(force=True)

    def run(self, routine: Callable[..., float], *arguments: Any) -> float:
        exported = [_export(x) if isinstance(x, torch.Tensor) else x for x in arguments]
        return routine(*exported, self.stream)

    def is_capturing(self) -> bool:
        # The default stream, which is 0, cannot be captured.
        return bool(self.stream and torch.cuda.is_current_stream_capturing())

    def copy(self, a: Array, dtype: Any, by_columns: bool = False) -> Array:
        if a.ndim >= 2 and (by_columns or 0 < a.stride(-2) < a.stride(-1)):
            return self.empty_by_columns(a.shape, dtype).copy_(a)
        return self.empty(a.shape, dtype).copy_(a)

    def empty(self, shape: Shape, dtype: Any) -> Array:
        return torch.empty(size=shape, dtype=dtype, device=self.device)

    def is_readable(self, a: Array) -> bool:
        return _holds_its_values(a) and (a.is_contiguous() or suits_blas(a.shape, a.stride(), 1))

    def take_over(self, a: Array, by_columns: bool) -> bool:
        is_packed = (not by_columns or a.ndim < 2) and a.is_contiguous()
        if not (is_packed or is_packed_by_columns(a.shape, a.stride(), 1)):
            return False
        if a.requires_grad or not _holds_its_values(a):
            return False
        increment_version(a)  # so that autograd notices, if it has saved the old values
        return True

    def may_overlap(self, a: Array, b: Array) -> bool:
        first, second = a.untyped_storage(), b.untyped_storage()
        gap = second.data_ptr() - first.data_ptr()
        return bool(-second.nbytes() < gap < first.nbytes())

    def arange(self, n: int, dtype: Any) -> Array:
        return torch.arange(n, dtype=dtype, device=self.device)

    def sums_of_columns(self, a: Array) -> Array:
        return torch.linalg.vector_norm(a, 1, -2)

    def keep_band_on_device(self, a: Array, below: int, above: int) -> Array:
        if a.stride(-2) < a.stride(-1):  # PyTorch's kernels go along the rows.
            self.keep_band_on_device(a.mT, above, below)
            return a
        if below < a.shape[-2] - 1:
            a.triu_(-below)
        return a.tril_(above) if above < a.shape[-1] - 1 else a

    def set_unit_diagonal(self, a: Array) -> Array:
        a.diagonal(0, -2, -1).fill_(1)
        return a

    def take_rows(self, a: Array, rows: Array) -> Array:
        return torch.take_along_dim(a, rows, -2)
