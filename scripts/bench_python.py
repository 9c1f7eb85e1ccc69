#!/usr/bin/env python3
"""Times the Python package beside SciPy, PyTorch and the C library, and checks every result.

Usage: scripts/bench_python.py [small] [cores] [batches] [large] [inverse]

  small    each function at order 4 in NumPy, beside scipy.linalg
  cores    in place on NumPy arrays, beside the same call made in C
  batches  in place on batches of CUDA tensors, beside the same call made in C
  large    the same on one large CUDA tensor
  inverse  cho_inverse(cho_factor(K)) on CUDA tensors, beside PyTorch's own

With no argument it runs all that this machine can. The two sides take turns, and each time is a
median. The C side goes through ctypes, on objects that are made before the clock starts.
"""

import ctypes
import statistics
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import scipy.linalg

import triflame

LOWER, LEFT, PLAIN, NONUNIT = 300, 210, 400, 501  # as in FLAME.h
DATATYPES = {"float32": 100, "float64": 101, "int32": 104}


class Object(ctypes.Structure):
    _fields_ = [("words", ctypes.c_uint64 * 8)]


class Batch(ctypes.Structure):
    _fields_ = [("first", Object), ("count", ctypes.c_ulong), ("stride", ctypes.c_ulong)]


C = ctypes.CDLL("libtriflame.so.0")  # the copy that the package has loaded
ONE = Object.in_dll(C, "FLA_ONE")


def report(name: str, ours: float, peer: float, error: float, bound: float) -> None:
    unit, scale = ("us", 1e6) if peer < 1e-4 else ("ms", 1e3)
    times = f"{ours * scale:9.3f} {peer * scale:9.3f} {unit}"
    print(f"{name:38} {times} {peer / ours:7.2f}x   {error:.1e}", flush=True)
    if not error <= bound:
        sys.exit(f"{name}: the results differ by more than {bound:.1e}")


def heading(title: str, peer: str) -> None:
    print(f"\n{title:38} {'Triflame':>9} {peer:>9}    speed-up   difference")


def take_turns(sides: Sequence[Callable[[], float]], turns: int) -> list[float]:
    """Give each side's median time. The first turn is a warm-up."""
    times = [[side() for side in sides] for _ in range(turns + 1)]
    return [statistics.median(column) for column in zip(*times[1:])]


def difference(ours: Any, theirs: Any) -> float:
    if isinstance(ours, tuple):
        return difference(ours[0], theirs[0])
    return float(abs(ours - theirs).max() / abs(theirs).max())


def small() -> None:
    def repeat(function: Callable[..., Any], arguments: tuple[Any, ...]) -> float:
        start = time.perf_counter()
        for _ in range(200):
            function(*arguments)
        return (time.perf_counter() - start) / 200

    heading("Order 4, NumPy", "SciPy")
    a, b = 4 * np.eye(4) + np.random.default_rng(0).random((4, 4)), np.ones(4)
    k = a @ a.T
    for label, arguments in [
        ("solve_triangular", (a, b)),
        ("cholesky", (k,)),
        ("cho_factor", (k,)),
        ("cho_solve", ((scipy.linalg.cholesky(k), False), b)),
        ("lu_factor", (a,)),
        ("lu_solve", (scipy.linalg.lu_factor(a), b)),
        ("solve", (a, b)),
        ("solve, positive definite", (k, b)),
        ("inv", (a,)),
        ("inv, positive definite", (k,)),
        ("qr", (a,)),
        ("lstsq", (np.vstack([a, k]), np.ones(8))),
    ]:
        functions = [getattr(module, label.split(",")[0]) for module in (triflame, scipy.linalg)]
        ours, peer = take_turns([partial(repeat, f, arguments) for f in functions], 101)
        report(label, ours, peer, difference(*(f(*arguments) for f in functions)), 1e-13)


@dataclass
class Memory:
    """Where the arrays of a table are."""

    xp: Any
    options: dict[str, Any]
    wait: Callable[[], None]

    def address(self, a: Any) -> ctypes.c_void_p:
        return ctypes.c_void_p(a.ctypes.data if self.xp is np else a.data_ptr())

    def by_columns(self, shape: tuple[int, ...], dtype: Any) -> Any:
        shape = shape[:-2] + (shape[-1], shape[-2])
        return self.xp.zeros(shape, dtype=dtype, **self.options).swapaxes(-1, -2)

    def random(self, shape: tuple[int, ...], dtype: Any, diagonal: float) -> Any:
        a = self.by_columns(shape, dtype)
        a[...] = np.random.default_rng(0).random(shape) if self.xp is np else a.uniform_()
        steps = list(range(min(shape[-2:])))
        a[..., steps, steps] += diagonal
        return a

    def wrap(self, a: Any) -> Object | Batch:
        """Give the C library's view of a matrix or a batch with column-major members."""
        first, size = Object(), ctypes.c_ulong
        m, n = a.shape[-2:]
        datatype = DATATYPES[str(a.dtype).removeprefix("torch.")]
        C.FLA_Obj_create_without_buffer(datatype, size(m), size(n), ctypes.byref(first))
        if self.xp is np:
            C.FLA_Obj_attach_buffer(self.address(a), size(1), size(m), ctypes.byref(first))
        else:
            place = self.address(a), size(1), size(m), None
            C.FLA_Obj_attach_cuda_buffer(*place, ctypes.byref(first))
        return first if a.ndim == 2 else Batch(first, len(a), m * n)


# A name, the input that is overwritten, and the two calls on an array and on its C view.
Row = tuple[str, Any, Callable[[Any], Any], Callable[[Any], int]]
IN_PLACE: dict[str, Any] = {"check_finite": False}


def rows(memory: Memory, batch: tuple[int, ...], n: int, dtype: Any) -> Iterator[Row]:
    a = memory.random(batch + (n, n), dtype, n)
    pivots = memory.by_columns(batch + (n, 1), memory.xp.int32)
    A, p, suffix = memory.wrap(a), memory.wrap(pivots), "_batch" * bool(batch)
    unasked = [None] * bool(batch)  # With no statuses, a batch call waits for its first failure.

    def c(name: str, *arguments: Any) -> int:
        return int(getattr(C, f"FLA_{name}{suffix}")(*arguments))

    if batch:
        statuses = memory.address(pivots)
        ours = partial(triflame.cholesky_ex, lower=True, overwrite_a=True, clean=False)
        yield "cholesky_ex", a, ours, lambda X: c("Chol", LOWER, X, statuses)
    else:
        factor = partial(triflame.cho_factor, lower=True, overwrite_a=True, **IN_PLACE)
        yield "cho_factor", a, factor, lambda X: c("Chol", LOWER, X)
    invert = partial(triflame.inv_triangular, lower=True, overwrite_a=True, clean=False, **IN_PLACE)
    yield "inv_triangular", a, invert, lambda X: c("Trinv", LOWER, NONUNIT, X, *unasked)
    solve = partial(triflame.solve_triangular, a, lower=True, overwrite_b=True, **IN_PLACE)
    unchecked = partial(solve, check_pivots=False)
    for name, ours in ("solve_triangular", solve), ("check_pivots=False", unchecked):
        yield name, a, ours, lambda X: c("Trsm", LEFT, LOWER, PLAIN, NONUNIT, ONE, A, X)
    general = memory.random(batch + (n, n), dtype, 0)
    lu = partial(triflame.lu_factor, overwrite_a=True, **IN_PLACE)
    yield "lu_factor", general, lu, lambda X: c("LU_piv", X, p, *unasked)
    if batch:
        column = memory.random(batch + (n, 1), dtype, 0)
        solve = partial(triflame.cho_solve, (a, True), overwrite_b=True, **IN_PLACE)
        yield "cho_solve", column, solve, lambda X: c("Chol_solve", LOWER, A, X)
        return

    inverse = partial(triflame.inv, overwrite_a=True, assume_a="gen", **IN_PLACE)
    yield "inv", general, inverse, lambda X: min(c("LU_piv", X, p), c("LU_piv_inv", X, p))
    taus = memory.by_columns((n, 1), dtype)
    t, qr = memory.wrap(taus), partial(triflame.qr, overwrite_a=True, mode="r", **IN_PLACE)
    yield "qr", general, qr, lambda X: c("QR_lapack", X, t, None, None)


def compare_in_place(memory: Memory, batch: tuple[int, ...], n: int, dtype: Any) -> None:
    """As in `triflame bench`, a turn on a batch is a burst of calls, on copies of the input."""
    for name, given, in_python, in_c in rows(memory, batch, n, dtype):
        copies = [memory.by_columns(given.shape, dtype) for _ in range(8 if batch else 1)]
        objects = [memory.wrap(x) for x in copies]

        def burst(call: Callable[[Any], Any], arguments: list[Any]) -> float:
            for x in copies:
                x[...] = given
            memory.wait()
            start = time.perf_counter()
            for argument in arguments:
                call(argument)
            memory.wait()
            return (time.perf_counter() - start) / len(copies)

        sides = [partial(burst, in_python, copies), partial(burst, in_c, objects)]
        ours, peer = take_turns(sides, 3 if n > 8192 else 7)
        used = memory.xp.triu if name == "qr" else lambda x: x
        expected = used(copies[0] + 0)
        sides[0]()
        kind = str(copies[0].dtype).removeprefix("torch.")
        report(f"{name}, {kind}, n = {n}", ours, peer, difference(used(copies[0]), expected), 1e-6)


def cores() -> None:
    memory = Memory(np, {}, lambda: None)
    heading("NumPy, in place, 4096 members or one", "C")
    for batch, n in ((4096,), 4), ((4096,), 16), ((512,), 64), ((), 1024):
        compare_in_place(memory, batch, n, np.float64)


def on_gpu() -> Memory:
    import torch

    return Memory(torch, {"device": "cuda"}, torch.cuda.synchronize)


def batches() -> None:
    memory = on_gpu()
    heading("CUDA, in place, 2^26 elements", "C")
    for n in 8, 16, 32, 64, 128, 256:
        for dtype in memory.xp.float32, memory.xp.float64:
            compare_in_place(memory, (min(2**26 // n**2, 2**18),), n, dtype)


def large() -> None:
    memory = on_gpu()
    heading("CUDA, in place, one matrix", "C")
    for n in 4096, 16384:
        compare_in_place(memory, (), n, memory.xp.float64)


def inverse() -> None:
    torch = on_gpu().xp
    heading("Inverse of a kernel matrix, CUDA", "PyTorch")
    for n in 4096, 16384:
        x = torch.rand(n, 3, dtype=torch.float64, device="cuda")
        k = torch.exp(-8 * torch.cdist(x, x) ** 2)
        k.diagonal().add_(1e-2)
        sides: list[Callable[[], Any]] = [
            lambda: triflame.cho_inverse(triflame.cho_factor(k)),
            lambda: torch.cholesky_inverse(torch.linalg.cholesky(k)),
        ]

        def timed(side: Callable[[], Any]) -> float:
            torch.cuda.synchronize()
            start = time.perf_counter()
            side()
            torch.cuda.synchronize()
            return time.perf_counter() - start

        ours, peer = take_turns([partial(timed, side) for side in sides], 3 if n > 8192 else 15)
        report(f"float64, n = {n}", ours, peer, difference(sides[0](), sides[1]()), 1e-8)


def main() -> None:
    tables = {table.__name__: table for table in (small, cores, batches, large, inverse)}
    if not set(sys.argv[1:]) <= set(tables):
        print(__doc__)
        sys.exit(sys.argv[1] not in ("-h", "--help"))
    has_gpu = bool(triflame.show_config("dicts")["devices"])
    triflame.show_config()
    for name in sys.argv[1:] or list(tables)[: None if has_gpu else 2]:
        tables[name]()


if __name__ == "__main__":
    main()
