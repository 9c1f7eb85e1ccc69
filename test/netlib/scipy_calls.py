"""SciPy's routes into the routines of the drop-in.

scipy_calls.py save FILE     keeps the results
scipy_calls.py compare FILE  checks the results against those kept
"""

import sys
from typing import Callable, Iterator

import numpy as np
from scipy import linalg

Call = tuple[str, Callable[[], np.ndarray]]


def checked(result: np.ndarray, info: int) -> np.ndarray:
    if info != 0:
        raise ValueError(f"info is {info}")
    return result


def calls_for(letter: str, n: int) -> Iterator[Call]:
    dtype = np.dtype(dict(s="f4", d="f8", c="c8", z="c16")[letter])
    real, imag = np.random.default_rng(n).uniform(-1, 1, (2, n, n))
    b = (real + 1j * imag if letter in "cz" else real).astype(dtype)
    a = b / n + 2 * np.eye(n, dtype=dtype)
    hermitian = a + a.conj().T
    trtri = getattr(linalg.lapack, letter + "trtri")
    potri = getattr(linalg.lapack, letter + "potri")
    trmm = getattr(linalg.blas, letter + "trmm")

    yield "solve_triangular", lambda: linalg.solve_triangular(a, b, lower=True)
    yield "solve_adjoint", lambda: linalg.solve_triangular(a, b[:, 0], trans="C")
    yield "cholesky", lambda: linalg.cholesky(hermitian)
    yield "cho_solve", lambda: linalg.cho_solve((a, True), b)
    yield "trtri", lambda: checked(*trtri(a, lower=1))
    yield "potri", lambda: checked(*potri(hermitian))
    yield "trmm", lambda: trmm(0.5, a, b, side=1)

    shuffled = a[::-1]
    yield "numpy_solve", lambda: np.linalg.solve(shuffled, b)
    yield "numpy_qr", lambda: np.linalg.qr(a[:, : n // 2 + 1])[0]
    yield "lu_factor", lambda: linalg.lu_factor(shuffled)[0]
    yield "lu_solve", lambda: linalg.lu_solve(linalg.lu_factor(shuffled), b, trans=2)
    yield "inv", lambda: linalg.inv(shuffled)
    yield "qr", lambda: np.hstack(linalg.qr(a))
    yield "solve_definite", lambda: linalg.solve(hermitian, b, assume_a="pos")
    yield "eigh", lambda: linalg.eigh(b + b.conj().T, hermitian, eigvals_only=True)


def calls() -> Iterator[Call]:
    for letter in "sdcz":
        for n in (5, 300):
            for name, call in calls_for(letter, n):
                yield f"{letter}_{name}_{n}", call


def is_close(found: np.ndarray, expected: np.ndarray) -> bool:
    """Every matrix here has a condition number below 3."""
    tolerance = 30 * np.finfo(expected.dtype).eps * np.linalg.norm(expected, 1)
    return found.dtype == expected.dtype and np.linalg.norm(found - expected, 1) <= tolerance


def main(action: str, path: str) -> None:
    if action == "save":
        np.savez(path, **{name: call() for name, call in calls()})
        return
    kept = np.load(path)
    wrong = [name for name, call in calls() if not is_close(call(), kept[name])]
    if wrong:
        sys.exit(f"{action} fails for {', '.join(wrong)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
