#!/usr/bin/python3
"""The summary's residual and condition, for entries at both ends of each type's range."""

import os
import subprocess
import sys
import tempfile

try:
    import numpy as np
except ImportError:
    print("1..1\nok 1 # SKIP the summary at extreme scales: NumPy is not installed")
    sys.exit()

COMMAND = os.path.join(os.environ["TRIFLAME_BUILD"], "bin", "triflame")
TYPES = (np.float32, np.float64, np.complex64, np.complex128)


def summary(command, *matrices):
    """Returns the residual, the condition and the whole text."""
    names = [f"{k}.npy" for k in range(len(matrices))]
    for name, matrix in zip(names, matrices):
        np.save(name, matrix)
    run = subprocess.run([COMMAND, command, *names, "-o", "out.npy"], capture_output=True,
                         text=True, env=dict(os.environ, TRIFLAME_DEVICES="cpu"))
    assert run.returncode == 0, run.stderr
    lines = dict(line.split(None, 1) for line in run.stderr.splitlines())
    return float(lines["residual"]), float(lines["condition"]), run.stderr


def scale_changes_nothing(dtype):
    info = np.finfo(dtype)
    upper = np.triu(np.ones((3, 3)))
    definite = (np.eye(3) + 1) / 2
    x = np.array([1, -1, 1])
    for scale in (float(info.max), float(info.tiny) * 4, float(info.tiny) / 1024):
        for matrix, condition in ((upper, 6), (upper.T, 6), (definite, 5)):
            A = (scale * matrix).astype(dtype)
            runs = [("solve", A, (scale * (matrix @ x)).astype(dtype))]
            runs += [("inv", A)] if scale >= info.tiny else []
            runs += [("chol", A)] if matrix is definite else []
            for run in runs:
                residual, found, text = summary(*run)
                bound = 4 * info.eps * max(1, float(info.tiny) / scale)
                assert residual < bound and found == condition, f"{run}\n{text}"


def a_huge_solution_has_a_true_residual(dtype):
    info = np.finfo(dtype)
    A = np.tril(np.ones((9, 9), dtype)) / 7 + np.eye(9, dtype=dtype)
    residual, _, text = summary("solve", A, np.full(9, info.max, dtype))
    assert 0 < residual < 4 * info.eps, text


def a_solution_that_underflows_is_told(dtype):
    info = np.finfo(dtype)
    residual, _, text = summary("solve", np.full((1, 1), info.max, dtype),
                                np.full(1, info.tiny, dtype))
    assert residual == 1 and "larger than rounding" in text, text


def a_condition_out_of_range_is_finite(dtype):
    info = np.finfo(dtype)
    A = np.diag(np.array([info.max / 4, info.tiny * 4], dtype))
    for run in (("inv", A), ("chol", A), ("solve", A, A)):
        residual, condition, text = summary(*run)
        assert residual < info.eps and 1 / info.eps < condition <= 1e308, text


def a_phase_leaves_the_condition(dtype):
    phase = np.exp(0.25j * np.pi) if np.issubdtype(dtype, np.complexfloating) else -1
    A = (phase * np.triu(np.ones((3, 3)))).astype(dtype)
    for run in (("inv", A), ("solve", A, A)):
        _, condition, text = summary(*run)
        assert condition == 6, text


def main():
    tests = (scale_changes_nothing, a_huge_solution_has_a_true_residual,
             a_solution_that_underflows_is_told, a_condition_out_of_range_is_finite,
             a_phase_leaves_the_condition)
    print(f"1..{len(tests)}")
    for number, test in enumerate(tests, 1):
        try:
            for dtype in TYPES:
                test(dtype)
            print(f"ok {number} - {test.__name__}")
        except AssertionError as error:
            print(f"not ok {number} - {test.__name__} in {dtype.__name__}")
            print("# " + str(error).replace("\n", "\n# "))


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    main()
