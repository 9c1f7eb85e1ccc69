#!/usr/bin/env python3
"""Times the Python package beside SciPy, PyTorch and the C library, and checks every result.

Usage: scripts/bench_python.py [small] [cores] [batches] [large] [pinned] [inverse] [factors]

  small    each function at order 4 in NumPy, beside scipy.linalg
  cores    in place on NumPy arrays, beside the same call made in C
  batches  in place on batches of CUDA tensors, beside the same call made in C
  large    the same on one large CUDA tensor
  pinned   the same on one large tensor in pinned host memory
  inverse  cho_inverse(cho_factor(K)) on CUDA tensors, beside PyTorch's own
  factors  LU and QR of order 8192 in NumPy, beside C; TRIFLAME_DEVICES=cpu keeps them on the cores

With no argument it runs them all, or without a GPU the first two. The sides take turns, and each
time is a median.

The C side makes the calls that `triflame bench` times, through ctypes, which adds about 1 us. Its
objects, pivots and statuses are made before the clock starts. It never reads the statuses, so on a
GPU it does not wait for a batch or a solve. Python does, to raise for a zero pivot, except in the
rows that say "unchecked". They have check_pivots=False. All rows have check_finite=False.
"""

import ctypes
import os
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
BURST_SECONDS, LONGEST_BURST = 1e-3, 64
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
    print(f"{name:50} {times} {peer / ours:7.2f}x   {error:.1e}", flush=True)
    if not error <= bound:
        sys.exit(f"{name}: the results differ by more than {bound:.1e}")


def heading(title: str, peer: str) -> None:
    print(f"\n{title:50} {'Triflame':>9} {peer:>9}    speed-up   difference")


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
    wait: Callable[[], None] = lambda: None

    def address(self, a: Any) -> ctypes.c_void_p:
        return ctypes.c_void_p(a.ctypes.data if self.xp is np else a.data_ptr())

    def by_columns(self, shape: tuple[int, ...], dtype: Any) -> Any:
        shape = shape[:-2] + (shape[-1], shape[-2])
        return self.xp.empty(shape, dtype=dtype, **self.options).swapaxes(-1, -2)

    def random(self, shape: tuple[int, ...], dtype: Any, diagonal: float) -> Any:
        a = self.by_columns(shape, dtype)
        if self.xp is np:
            a[...] = np.random.default_rng(0).random(shape)
        else:
            a.mT.copy_(self.xp.rand(a.mT.shape, dtype=dtype, device="cuda"))
        steps = list(range(min(shape[-2:])))
        a[..., steps, steps] += diagonal
        return a

    def wrap(self, a: Any) -> Object | Batch:
        """Give the C library's view of a matrix or a batch with column-major members."""
        first, size = Object(), ctypes.c_ulong
        m, n = a.shape[-2:]
        datatype = DATATYPES[str(a.dtype).removeprefix("torch.")]
        C.FLA_Obj_create_without_buffer(datatype, size(m), size(n), ctypes.byref(first))
        if "device" in self.options:
            place = self.address(a), size(1), size(m), None
            C.FLA_Obj_attach_cuda_buffer(*place, ctypes.byref(first))
        else:
            C.FLA_Obj_attach_buffer(self.address(a), size(1), size(m), ctypes.byref(first))
        return first if a.ndim == 2 else Batch(first, len(a), m * n)


Call = Callable[[], Any]


@dataclass
class Row:
    """A function, with every argument but the array that it overwrites."""

    function: Any
    given: Any
    bind_in_c: Callable[[Object | Batch], Call]  # gives the C call on a view of that array
    may_skip_pivots: bool = False


def rows(memory: Memory, shape: tuple[int, ...], dtype: Any, names: str) -> Iterator[Row]:
    batch, n = shape[:-2], shape[-1]
    integers = [memory.by_columns(batch + (k, 1), memory.xp.int32) for k in (n, 1)]
    p, statuses = memory.wrap(integers[0]), [memory.address(integers[1])] * bool(batch)

    def c(name: str, *arguments: Any) -> Call:
        return partial(getattr(C, f"FLA_{name}{'_batch' * bool(batch)}"), *arguments)

    def c_inverse(X: Object | Batch) -> Call:
        factor, invert = c("LU_piv", X, p), c("LU_piv_inv", X, p)
        return lambda: min(factor(), invert())

    on_a: dict[str, Any] = {"overwrite_a": True, "check_finite": False}
    on_b: dict[str, Any] = {"overwrite_b": True, "check_finite": False}
    for name in names.split():
        a = memory.random(shape, dtype, 0 if name in ("lu", "inv", "qr") else n)
        A = memory.wrap(a)
        ours: Any
        if name == "chol":
            ours = partial(triflame.cho_factor, lower=True, **on_a)
            if batch:
                ours = partial(triflame.cholesky_ex, lower=True, overwrite_a=True, clean=False)
            yield Row(ours, a, lambda X: c("Chol", LOWER, X, *statuses))
        elif name == "trinv":
            ours = partial(triflame.inv_triangular, lower=True, clean=False, **on_a)
            yield Row(ours, a, lambda X: c("Trinv", LOWER, NONUNIT, X, *statuses), bool(batch))
        elif name == "trsm":
            ours = partial(triflame.solve_triangular, a, lower=True, **on_b)
            yield Row(ours, a, partial(c, "Trsm", LEFT, LOWER, PLAIN, NONUNIT, ONE, A), True)
        elif name == "chol_solve":
            ours = partial(triflame.cho_solve, (a, True), **on_b)
            column = memory.random(batch + (n, 1), dtype, 0)
            yield Row(ours, column, partial(c, "Chol_solve", LOWER, A))
        elif name == "lu":
            ours = partial(triflame.lu_factor, **on_a)
            yield Row(ours, a, lambda X: c("LU_piv", X, p, *statuses), bool(batch))
        elif name == "inv":
            yield Row(partial(triflame.inv, assume_a="gen", **on_a), a, c_inverse)
        else:
            T = Object()
            C.FLA_QR_UT_create_T(A, ctypes.byref(T))
            height = C.FLA_Obj_length(T)
            triangles = memory.by_columns((height, n), dtype)
            ours = partial(triflame.qr, mode="raw", **on_a)
            yield Row(ours, a, lambda X: c("QR_UT", X, memory.wrap(triangles)))


def compare(memory: Memory, row: Row, turns: int) -> None:
    """As in `triflame bench`, short calls are timed in bursts of 1 ms, on copies of the input."""
    copies = [memory.by_columns(row.given.shape, row.given.dtype)]

    def burst(calls: list[Call]) -> float:
        for x in copies:
            x[...] = row.given
        memory.wait()
        start = time.perf_counter()
        for call in calls:
            call()
        memory.wait()
        return (time.perf_counter() - start) / len(calls)

    def in_c() -> list[Call]:
        return [row.bind_in_c(memory.wrap(x)) for x in copies]

    seconds = min(burst(in_c()) for _ in range(2))
    count = min(int(BURST_SECONDS / seconds), LONGEST_BURST) if seconds < BURST_SECONDS / 3 else 1
    copies += [memory.by_columns(row.given.shape, row.given.dtype) for _ in range(count - 1)]

    name = row.function.func.__name__
    sides: dict[str, list[Call]] = {"C": in_c(), name: [partial(row.function, x) for x in copies]}
    if row.may_skip_pivots:
        sides[f"{name} unchecked"] = [partial(row.function, x, check_pivots=False) for x in copies]
    times = dict(zip(sides, take_turns([partial(burst, side) for side in sides.values()], turns)))

    def result(side: str) -> Any:
        burst(sides[side])
        x = copies[-1]
        return x + 0 if memory.xp is np else x.to("cuda", copy=True)

    expected, kind = result("C"), str(row.given.dtype).removeprefix("torch.")
    for side in list(sides)[1:]:
        ours = result(side)
        if name == "qr":  # LAPACK and the UT transform may give R's last row different signs.
            ours, expected = abs(ours), abs(expected)
        label = f"{side}, {kind}, {' x '.join(map(str, row.given.shape[-2:]))}"
        report(label, times[side], times["C"], difference(ours, expected), 1e-6)


def compare_rows(
    memory: Memory, shape: tuple[int, ...], dtype: Any, names: str, turns: int = 25
) -> None:
    for row in rows(memory, shape, dtype, names):
        compare(memory, row, turns)


def cores() -> None:
    memory = Memory(np, {})
    heading("NumPy, in place, 16384 members", "C")
    for n in 4, 8, 16, 32:
        compare_rows(memory, (16384, n, n), np.float64, "chol trinv trsm chol_solve", 9)
    heading("NumPy, in place, one matrix", "C")
    for n in 128, 512:
        compare_rows(memory, (n, n), np.float64, "trsm", 101)
    compare_rows(memory, (1024, 1024), np.float64, "chol trinv trsm lu inv qr")


def factors() -> None:
    heading("NumPy, in place, one large matrix", "C")
    compare_rows(Memory(np, {}), (8192, 8192), np.float64, "lu qr", 2)


def on_gpu() -> Memory:
    # PyTorch's threads would spin after a copy on the host, and slow the call that follows.
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    import torch

    return Memory(torch, {"device": "cuda"}, torch.cuda.synchronize)


def batches() -> None:
    memory = on_gpu()
    heading("CUDA, in place, 2^26 elements", "C")
    for n in 8, 16, 32, 64, 128, 256:
        shape = min(2**26 // n**2, 2**18), n, n
        for dtype in memory.xp.float32, memory.xp.float64:
            compare_rows(memory, shape, dtype, "chol trinv trsm chol_solve lu")


def large() -> None:
    memory = on_gpu()
    double = memory.xp.float64
    heading("CUDA, in place, one matrix", "C")
    compare_rows(memory, (4096, 4096), double, "chol trinv trsm lu inv qr")
    compare_rows(memory, (2**20, 256), double, "qr", 3)
    compare_rows(memory, (16384, 16384), memory.xp.float32, "chol trinv trsm", 3)
    compare_rows(memory, (16384, 16384), double, "chol trinv trsm lu inv qr", 3)


def pinned() -> None:
    torch = on_gpu().xp
    memory = Memory(torch, {"pin_memory": True})
    heading("Pinned host memory, in place", "C")
    compare_rows(memory, (4096, 4096), torch.float64, "chol")
    compare_rows(memory, (16384, 16384), torch.float64, "trinv lu", 3)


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
    functions = small, cores, batches, large, pinned, inverse, factors
    tables = {table.__name__: table for table in functions}
    if not set(sys.argv[1:]) <= set(tables):
        print(__doc__)
        sys.exit(sys.argv[1] not in ("-h", "--help"))
    has_gpu = bool(triflame.show_config("dicts")["devices"])
    triflame.show_config()
    for name in sys.argv[1:] or list(tables)[: None if has_gpu else 2]:
        tables[name]()


if __name__ == "__main__":
    main()
