#!/usr/bin/python3
"""triflame eigs on seeded random problems, against LAPACK. An argument gives more seeds a kind."""

import os
import subprocess
import sys
import tempfile

try:
    import numpy as np
    import scipy.linalg
except ImportError:
    print("1..1\nok 1 # SKIP random eigenproblems: SciPy is not installed")
    sys.exit()

COMMAND = os.path.join(os.environ["TRIFLAME_BUILD"], "bin", "triflame")


def noise(rng, n, dtype):
    M = rng.standard_normal((n, n))
    return M + 1j * rng.standard_normal((n, n)) if np.dtype(dtype).kind == "c" else M


def with_values(rng, values, dtype):
    Q = np.linalg.qr(noise(rng, len(values), dtype))[0]
    return (Q * values) @ Q.conj().T


def indefinite(rng, n, dtype):
    return noise(rng, n, dtype) * (rng.random((n, n)) < 4 / n)


def graph_in_pieces(rng, n, dtype):
    weights = np.triu(rng.random((n, n)) < 1.5 / n, 1).astype(float)
    weights += weights.T
    return np.diag(weights.sum(0)) - weights


def repeated(rng, n, dtype):
    return with_values(rng, rng.integers(-2, n // 4 + 2, n), dtype)


def clustered(rng, n, dtype):
    return with_values(rng, rng.integers(1, 5, n) + 10 ** rng.uniform(-9, -1, n), dtype)


def badly_scaled(rng, n, dtype):
    d = 10 ** rng.uniform(-2, 2, n)
    return d[:, None] * (indefinite(rng, n, dtype) + 8 * np.eye(n)) * d


def try_seed(kind, seed):
    rng = np.random.default_rng(seed)
    dtype = [np.float64, np.complex128, np.float32, np.complex64][seed % 4]
    n = int(rng.integers(2, 150))
    k = int(rng.integers(1, min(n, 10) + 1))
    preconditioner = rng.choice(["auto", "auto", "none", "jacobi", "cholesky"])
    largest = rng.random() < 0.5
    arguments = ["A.npy", "-k", str(k), "--precond", preconditioner, "--maxiter", "500"]
    arguments += ["--largest"] * largest
    matrices = {"A": kind(rng, n, dtype), "B": np.eye(n)}
    if rng.random() < 0.3:
        matrices["B"] = with_values(rng, 10 ** rng.uniform(-2, 0, n), dtype)
        arguments += ["--mass", "B.npy"]
    for name, M in matrices.items():
        np.save(name, ((M + M.conj().T) / 2).astype(dtype))
    A, B = (np.load(f"{name}.npy").astype(complex) for name in matrices)

    run = subprocess.run([COMMAND, "eigs", *arguments], capture_output=True, text=True)
    if run.returncode == 1 and preconditioner in ("none", "jacobi"):
        return None if "not converged" in run.stderr else run.stderr
    if run.returncode != 0:
        return run.stderr
    found = np.loadtxt(run.stdout.splitlines(), ndmin=2)[:, 1]
    right = scipy.linalg.eigvalsh(A, B)
    eps = np.finfo(dtype).eps
    rounding = 32 * eps * abs(right).max()
    right = (right[::-1] if largest else right)[:k]
    allowed = 10 * (1e-4 if eps > 1e-10 else 1e-8) * abs(right) + rounding
    return None if all(abs(found - right) <= allowed) else f"{found} is not {right}"


def main():
    kinds = [indefinite, graph_in_pieces, repeated, clustered, badly_scaled]
    seeds = int(sys.argv[1]) if len(sys.argv) > 1 else 12
    print(f"1..{len(kinds)}")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for number, kind in enumerate(kinds, 1):
            faults = {s: try_seed(kind, s) for s in range(1000 * number, 1000 * number + seeds)}
            print("not ok" if any(faults.values()) else "ok", number, "-", kind.__name__)
            for seed, fault in faults.items():
                if fault:
                    print(f"# seed {seed}:", " ".join(fault.split()))


if __name__ == "__main__":
    main()
