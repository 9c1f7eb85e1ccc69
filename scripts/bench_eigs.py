#!/usr/bin/python3
"""Times FLA_Lobpcg beside SciPy or PyTorch. It uses the library in build/, so run make first.

By default the peer is lobpcg, on the 7-point Laplacian of a cube. Both get the same random start
and no preconditioner, and must reach the same residual norms. Each result is checked against the
exact eigenvalues.

With --table, Triflame has its default options, and solves meshes and graphs beside SciPy's
shift-invert eigsh. That is too slow for a solid, where the peer is Triflame's Jacobi preconditioner
or another build. Each run has a process of its own, and the two must agree.

Triflame starts and ends with NumPy's arrays in host memory, and runs where TRIFLAME_DEVICES says.
PyTorch's operands are on the GPU before its clock starts, and stay there.
"""

import argparse
import ctypes
import importlib
import multiprocessing
import re
import resource
import statistics
import sys
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from ctypes import c_double, c_int, c_ulong, c_void_p
from pathlib import Path
from typing import Any, Callable, NamedTuple, Optional

import numpy
import scipy.sparse.linalg
from numpy.typing import NDArray

from eigenproblems import Array, Pencil, hub, laplacian, laplacian_values, steel_block, tree

FLA_SUCCESS, FLA_NOT_CONVERGED, FLA_DOUBLE = -1, -70, 101
FLA_PRECONDITIONER_AUTO, FLA_PRECONDITIONER_NONE, FLA_PRECONDITIONER_JACOBI = 0, 601, 602
TOLERANCE = 1e-6
MOST_ITERATIONS = 10000
Monitor = ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p)


class Obj(ctypes.Structure):
    _fields_ = [("words", c_ulong * 8)]


class Operator(ctypes.Structure):
    _fields_ = [("matrix", c_void_p), ("apply", c_void_p), ("context", c_void_p)]


class Options(ctypes.Structure):
    _fields_ = [
        ("largest", c_int),
        ("B", Operator),
        ("tolerance", c_double),
        ("absolute_tolerance", c_double),
        ("max_iterations", c_ulong),
        ("start", Obj),
        ("trusts_start", c_int),
        ("seed", c_ulong),
        ("preconditioner", c_int),
        ("precondition_and_context", c_void_p * 2),
        ("monitor", c_void_p),
        ("monitor_context", c_void_p),
        ("spare", c_ulong * 16),
    ]


class Result(ctypes.Structure):
    _fields_ = [
        ("pairs_and_arrays", c_ulong * 5),
        ("iterations", c_ulong),
        ("history_to_was_stopped", c_ulong * 5),
        ("device", ctypes.c_char * 32),
    ]


class Solution(NamedTuple):
    values: Array
    vectors: Array
    iterations: int
    seconds: float
    device: str


library = ctypes.CDLL(str(Path(__file__).resolve().parent.parent / "build/lib/libtriflame.so"))


def succeed(status: int) -> None:
    if status not in (FLA_SUCCESS, FLA_NOT_CONVERGED):
        sys.exit(1)  # the library has said why


def address(array: NDArray[Any]) -> c_void_p:
    return c_void_p(array.ctypes.data)


def object_over(array: Array) -> Obj:
    obj = Obj()
    m, n = map(c_ulong, array.shape)
    succeed(library.FLA_Obj_create_without_buffer(FLA_DOUBLE, m, n, ctypes.byref(obj)))
    succeed(library.FLA_Obj_attach_buffer(address(array), n, c_ulong(1), ctypes.byref(obj)))
    return obj


def sparse_from(M: Any) -> c_void_p:
    matrix = c_void_p()
    if M is not None:
        n = c_ulong(M.shape[0])
        arrays = map(address, (M.indptr, M.indices, M.data))
        succeed(library.FLA_Sparse_create_from_csr(FLA_DOUBLE, n, n, *arrays, ctypes.byref(matrix)))
    return matrix


def run_lobpcg(pencil: Pencil, X: Array, options: Options) -> Solution:
    """The time includes taking over the matrices and checking them. A trusted start is X."""
    began = time.perf_counter()
    A, B = map(sparse_from, pencil)
    values = numpy.empty((X.shape[1], 1))
    objects = object_over(values), object_over(X)
    options.B = Operator(B)
    if options.trusts_start:
        options.start = objects[1]
    result = ctypes.POINTER(Result)()
    succeed(library.FLA_Lobpcg(Operator(A), ctypes.byref(options), *objects, ctypes.byref(result)))
    seconds = time.perf_counter() - began
    facts = result.contents
    solution = Solution(values[:, 0], X, facts.iterations, seconds, facts.device.decode())
    library.FLA_Lobpcg_result_free(result)
    for matrix in A, B:
        library.FLA_Sparse_free(ctypes.byref(matrix))
    for obj in objects:
        library.FLA_Obj_free_without_buffer(ctypes.byref(obj))
    return solution


def with_triflame(A: Any, X: Array, limit: int, monitor: Any = None) -> Solution:
    options = Options(
        absolute_tolerance=TOLERANCE,
        max_iterations=limit,
        trusts_start=1,
        preconditioner=FLA_PRECONDITIONER_NONE,
        monitor=ctypes.cast(monitor, c_void_p),
    )
    return run_lobpcg(Pencil(A), X, options)


def with_scipy(A: Any, X: Array, limit: int) -> Solution:
    began = time.perf_counter()
    values, vectors, history = scipy.sparse.linalg.lobpcg(
        A, X, tol=TOLERANCE, maxiter=limit, largest=False, retResidualNormsHistory=True
    )
    return Solution(values, vectors, len(history), time.perf_counter() - began, "cpu")


def with_torch(A: Any, X: Array, limit: int) -> Solution:
    """Its tolerance is relative to this estimate of A's norm."""
    torch = importlib.import_module("torch")
    norm = numpy.linalg.norm(A @ X) / numpy.linalg.norm(X)
    matrix = torch.sparse_csr_tensor(A.indptr, A.indices, A.data, A.shape, device="cuda")
    guesses = torch.from_numpy(X).cuda()
    steps: list[Any] = []
    torch.cuda.synchronize()
    began = time.perf_counter()
    values, vectors = torch.lobpcg(
        matrix, X=guesses, niter=limit, tol=TOLERANCE / norm, largest=False, tracker=steps.append
    )
    torch.cuda.synchronize()
    seconds = time.perf_counter() - began
    return Solution(values.cpu().numpy(), vectors.cpu().numpy(), len(steps) - 1, seconds, "cuda:0")


Solver = Callable[[Any, Array, int], Solution]
PEERS: dict[str, Solver] = {"scipy": with_scipy, "torch": with_torch}


def start(n: int, k: int, seed: int) -> Array:
    return numpy.random.default_rng(seed).standard_normal((n, k))


def compare(peer: str, side: int, k: int, repeats: int) -> None:
    A = laplacian(side)
    solvers: dict[str, Solver] = {
        "Triflame": with_triflame,
        f"{peer} {importlib.import_module(peer).__version__}": PEERS[peer],
    }
    times: dict[str, list[float]] = {name: [] for name in solvers}
    with warnings.catch_warnings(action="ignore"):  # that a warm-up has not converged
        for solve in solvers.values():
            solve(A, start(side**3, k, 0), 3)
    print(f"n = {side}^3, k = {k}\n{'':20} ran on seconds iterations  residual     error")
    for seed in range(repeats):
        for name, solve in solvers.items():
            values, X, steps, seconds, device = solve(A, start(side**3, k, seed), MOST_ITERATIONS)
            times[name].append(seconds)
            residual = numpy.linalg.norm(A @ X - X * values, axis=0).max()
            error = abs(numpy.sort(values) - laplacian_values(side, k)).max()
            print(f"{name:20} {device:6} {seconds:7.2f} {steps:10} {residual:9.1e} {error:9.1e}")
            if not error <= TOLERANCE or (solve is with_triflame and not residual <= TOLERANCE):
                sys.exit(f"{name}'s result is wrong")
    ours, theirs = (statistics.median(seconds) for seconds in times.values())
    print(f"medians {ours:.2f} s and {theirs:.2f} s: speed-up {theirs / ours:.2f}")


def peak_bytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024


def free_gpu_bytes() -> int:
    """By the driver's count, on the first card. The library's pool keeps its peak."""
    driver = ctypes.CDLL("libcuda.so.1")
    free, total = ctypes.c_size_t(), ctypes.c_size_t()
    context = c_void_p()
    if (driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0) != 0
            or driver.cuCtxSetCurrent(context) != 0
            or driver.cuMemGetInfo_v2(ctypes.byref(free), ctypes.byref(total)) != 0):
        sys.exit("the driver does not say how much memory is free")
    return free.value


def measure_cost(side: int, k: int) -> None:
    """The clock is read after the 2nd and the 12th iteration, while no pair has converged."""
    A = laplacian(side)
    n = side**3
    clock = []

    def monitor(so_far: int, context: int) -> bool:
        clock.append(time.perf_counter())
        return True

    device = with_triflame(A, start(n, k, 0), 13, Monitor(monitor)).device
    each = (clock[12] - clock[2]) / 10
    matrices = 2 * (A.data.nbytes + A.indices.nbytes) + 3 * A.indptr.nbytes  # SciPy's and our copy
    numbers = (peak_bytes() - matrices) / 8 / n / k
    print(f"n = {n}, k = {k}, on {device}: {each:.3g} s an iteration, {each / n:.3g} s a row")
    print(f"peak host memory beyond the matrix, with X and Python: {numbers:.1f} n k numbers")
    if device != "cpu":
        free = free_gpu_bytes()
        library.FLA_Finalize()
        numbers = (free_gpu_bytes() - free - matrices / 2) / 8 / n / k
        print(f"GPU memory beyond the matrix, with handles and streams: {numbers:.1f} n k numbers")


class Row(NamedTuple):
    name: str
    make: Callable[[], Pencil]
    k: int
    shift: Optional[float]  # for SciPy, which needs one below a zero eigenvalue; None for a solid


TABLE = [
    Row("Laplacian, 500 x 500", lambda: Pencil(laplacian(500, 2)), 8, 0),
    Row("plane cantilever, 400 x 200", lambda: steel_block((400, 200), (2, 1)), 10, 0),
    Row("chain with a hub, 20000", lambda: Pencil(hub(20000)), 8, -1e-8),
    Row("random tree, 20000", lambda: Pencil(tree(20000)), 8, -1e-8),
    Row("Laplacian, 46 x 46 x 46", lambda: Pencil(laplacian(46)), 10, None),
    Row("steel cube, 32 x 32 x 31", lambda: steel_block((32, 32, 31), (1, 1, 1)), 10, None),
]
GROWTH_SIDES = 316, 470, 520, 700, 1000


class Measured(NamedTuple):
    values: Array
    seconds: float
    megabytes: float


def with_defaults(pencil: Pencil, k: int, kind: int = FLA_PRECONDITIONER_AUTO) -> Solution:
    return run_lobpcg(pencil, numpy.empty((pencil.A.shape[0], k)), Options(preconditioner=kind))


def with_jacobi(pencil: Pencil, k: int) -> Solution:
    return with_defaults(pencil, k, FLA_PRECONDITIONER_JACOBI)


def with_baseline(pencil: Pencil, k: int, path: str) -> Solution:
    global library
    library = ctypes.CDLL(path)
    return with_defaults(pencil, k)


def with_shift_invert(pencil: Pencil, k: int, shift: float) -> Solution:
    """The transposes are the same matrices, in the format that SuperLU takes."""
    began = time.perf_counter()
    B = None if pencil.B is None else pencil.B.T
    values, vectors = scipy.sparse.linalg.eigsh(pencil.A.T, k, B, sigma=shift)
    return Solution(values, vectors, 0, time.perf_counter() - began, "cpu")


def megabytes(field: str) -> float:
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 976.6


def measure_here(solve: Callable[..., Solution], pencil: Pencil, *arguments: Any) -> Measured:
    Path("/proc/self/clear_refs").write_text("5")  # this resets the peak
    before = megabytes("VmRSS")
    values, X, _, seconds, _ = solve(pencil, *arguments)
    peak = megabytes("VmHWM") - before
    BX = X if pencil.B is None else pencil.B @ X
    residuals = numpy.linalg.norm(pencil.A @ X - BX * values, axis=0)
    if not all(residuals <= TOLERANCE * values.max() * numpy.linalg.norm(BX, axis=0)):
        raise ArithmeticError(f"the residuals of {solve.__name__} are too large")
    return Measured(numpy.sort(values), seconds, peak)


def measure(solve: Callable[..., Solution], pencil: Pencil, *arguments: Any) -> Measured:
    """The memory is the peak beyond the caller's matrices."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(measure_here, solve, pencil, *arguments).result()


def check_values(found: Array, right: Array) -> None:
    if not numpy.allclose(found, right, rtol=TOLERANCE, atol=1e-9 * right[-1]):
        sys.exit(f"the eigenvalues {found} should be {right}")


def summary(runs: list[Measured]) -> tuple[float, float]:
    return statistics.median(run.seconds for run in runs), max(run.megabytes for run in runs)


def print_table(repeats: int, baseline: Optional[str]) -> None:
    print(f"{'':28}  k  seconds    MB  peer         seconds    MB  speed-up")
    for name, make, k, shift in TABLE:
        pencil = make()
        peer: tuple[Any, ...] = f"SciPy {scipy.__version__}", with_shift_invert, shift
        if shift is None:
            peer = ("baseline", with_baseline, baseline) if baseline else ("Jacobi", with_jacobi)
        ours, theirs = [], []
        for _ in range(repeats):
            ours.append(measure(with_defaults, pencil, k))
            theirs.append(measure(peer[1], pencil, k, *peer[2:]))
            check_values(ours[-1].values, theirs[-1].values)
        (a, our_memory), (b, their_memory) = summary(ours), summary(theirs)
        print(f"{name:28} {k:2} {a:8.2f} {our_memory:5.0f}  {peer[0]:12} {b:7.2f}",
              f"{their_memory:5.0f} {b / a:9.2f}", flush=True)


def print_growth() -> None:
    print("\nThe 8 smallest of the Laplacian of a square\n side  seconds    MB")
    times = []
    for side in GROWTH_SIDES:
        values, seconds, memory = measure(with_defaults, Pencil(laplacian(side, 2)), 8)
        check_values(values, laplacian_values(side, 8, 2))
        times.append(seconds)
        print(f"{side:5} {seconds:8.2f} {memory:5.0f}", flush=True)
    slope = numpy.polyfit(2 * numpy.log(GROWTH_SIDES), numpy.log(times), 1)[0]
    print(f"the time grows as n^{slope:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", choices=PEERS, default="scipy", help="torch needs a GPU (scipy)")
    parser.add_argument("--side", type=int, default=40, help="of the cube (40)")
    parser.add_argument("-k", type=int, default=16, help="the smallest pairs to find (16)")
    parser.add_argument("--repeats", type=int, default=3, help="each with another start (3)")
    parser.add_argument("--cost", action="store_true", help="only our memory and time a step")
    parser.add_argument("--table", action="store_true", help="meshes and graphs, as above")
    parser.add_argument("--baseline", metavar="SO", help="another libtriflame.so, for the solids")
    arguments = parser.parse_args()
    if arguments.table:
        print_table(arguments.repeats, arguments.baseline)
        print_growth()
    elif arguments.cost:
        measure_cost(arguments.side, arguments.k)
    else:
        compare(arguments.peer, arguments.side, arguments.k, arguments.repeats)


if __name__ == "__main__":
    main()
