"""CuPy's arrays."""

from collections.abc import Callable
from typing import Any

import cupy

from .library import Array
from .numpy_arrays import NumPyLike, as_numpy

NO_SYNCHRONIZATION = -1  # as the stream of __dlpack__


class CuPy(NumPyLike):
    xp = cupy
    is_on_host = False

    def __init__(self, owner: Array) -> None:
        # As in CuPy's own functions, the arrays must be on the current device.
        self.cuda_device = cupy.cuda.get_device_id()
        self.stream = cupy.cuda.get_current_stream()

    def convert(self, x: Any) -> Array:
        if not self.check_device(x):
            return self.from_numpy(as_numpy(x))
        return x if isinstance(x, cupy.ndarray) else cupy.from_dlpack(x)

    def to_numpy(self, a: Array) -> Array:
        return a.get()

    def run(self, routine: Callable[..., float], *arguments: Any) -> float:
        exported = [
            x.__dlpack__(stream=NO_SYNCHRONIZATION) if isinstance(x, cupy.ndarray) else x
            for x in arguments
        ]
        return routine(*exported, self.stream.ptr)

    def is_capturing(self) -> bool:
        return bool(self.stream.is_capturing())
