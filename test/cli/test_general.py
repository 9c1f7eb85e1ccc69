#!/usr/bin/python3
"""inv and solve on general and oblong matrices, against NumPy."""

import itertools
import os
import subprocess
import sys
import tempfile

try:
    import numpy as np
except ImportError:
    print("1..1\nok 1 # SKIP general matrices: NumPy is not installed")
    sys.exit()

COMMAND = os.path.join(os.environ["TRIFLAME_BUILD"], "bin", "triflame")
TYPES = (np.float32, np.float64, np.complex64, np.complex128)
RANDOM = np.random.default_rng(1)


def run(words, *matrices, status=0):
    """Returns the result, and what was said."""
    names = [f"{k}.npy" for k in range(len(matrices))]
    for name, matrix in zip(names, matrices):
        np.save(name, matrix)
    done = subprocess.run([COMMAND, *words.split(), *names, "-o", "X.npy"], capture_output=True,
                          text=True, env=dict(os.environ, TRIFLAME_DEVICES="cpu"))
    assert done.returncode == status, f"{words}: {done.stderr}"
    if status != 0:
        assert done.stderr.count("\n") == 1 and not os.path.exists("X.npy"), done.stderr
        return None, done.stderr
    X = np.load("X.npy")
    os.remove("X.npy")
    return X, done.stderr


def figure(text, name):
    return next(float(line.split()[-1]) for line in text.splitlines() if line.startswith(name))


def noise(dtype, *shape):
    imaginary = 1j if np.issubdtype(dtype, np.complexfloating) else 0
    return (RANDOM.normal(size=shape) + imaginary * RANDOM.normal(size=shape)).astype(dtype)


def assert_close(X, expected, text, condition=1):
    eps = np.finfo(X.dtype).eps
    assert X.shape == expected.shape, text
    assert np.linalg.norm(X - expected) <= 30 * eps * condition * np.linalg.norm(expected), text
    assert figure(text, "residual") < 10 * eps and "warning" not in text, text


def every_side_and_shape_is_solved():
    cases = itertools.product(((7, 7), (9, 4)), ("n", "t", "c"), ("", "--right"), (False, True))
    for k, (shape, trans, side, is_turned) in enumerate(cases):
        dtype = TYPES[2 + k % 2] if trans == "c" else TYPES[(k + k // 4) % 4]
        A = noise(dtype, *(shape[::-1] if is_turned else shape))
        M = {"n": A, "t": A.T, "c": A.conj().T}[trans].astype(complex)
        B = noise(dtype, 3, M.shape[1]) if side else noise(dtype, M.shape[0], 3)
        X, text = run(f"solve --trans {trans} {side}", A, B)
        expected = B @ np.linalg.pinv(M) if side else np.linalg.pinv(M) @ B
        assert_close(X, expected, text, np.linalg.cond(M))
        equations, unknowns = M.shape[::-1] if side else M.shape
        assert ("least squares" in text) == (equations > unknowns), text
        assert ("least norm" in text) == (equations < unknowns), text
        if equations > unknowns:
            misfit = np.linalg.norm((expected @ M if side else M @ expected) - B)
            assert abs(figure(text, "solution") / misfit - 1) < 1e-5, text
        elif equations == unknowns:
            assert 0.5 < figure(text, "condition") / abs(np.linalg.cond(A, 1)) < 1.06, text


def a_vector_keeps_its_shape():
    A = np.array([[1.0, 0], [1, 1], [1, 2]])
    b = np.array([6.0, 0, 0])
    for given, expected in ((b, [5, -3]), (b[None], [[5, -3]]), (b[:, None], [[5], [-3]])):
        X, text = run("solve", A, given)
        assert_close(X, np.array(expected), text)
        assert "least squares, with a residual norm of 2.44949" in text, text
    for words, row in (("solve", np.array([[3.0, 4]])), ("solve --right", np.array([[3.0], [4]]))):
        X, text = run(words, row, np.array([25.0]))
        assert_close(X, np.array([3, 4]), text)


def a_right_hand_side_may_be_all_residual():
    A = noise(np.float64, 30, 3)
    b = np.linalg.qr(A, "complete")[0][:, 3:] @ noise(np.float64, 27)
    X, text = run("solve", A, b)
    assert np.linalg.norm(X) < 1e-14 and "warning" not in text, text
    for m, n in ((3, 0), (0, 3)):
        X, text = run("solve", np.ones((m, n)), np.ones((m, 2)))
        assert X.shape == (n, 2) and not X.any(), text


def graded_columns_are_fitted():
    scales = np.array([1e-100, 1, 1e100])
    A, b = noise(np.float64, 20, 3), noise(np.float64, 20)
    X, text = run("solve", A * scales, b)
    assert_close(X * scales, np.linalg.lstsq(A, b, rcond=None)[0], text, 10)


def general_matrices_are_inverted():
    for dtype in TYPES:
        A = noise(dtype, 40, 40)
        X, text = run("inv", A)
        assert_close(X, np.linalg.inv(A.astype(complex)), text, np.linalg.cond(A))
        assert ", general," in text, text
    for A in (np.tril(np.ones((3, 3))), np.eye(3) + 1):
        X, text = run("inv --general", A)
        assert_close(X, np.linalg.inv(A), text)
        assert ", general," in text, text


def a_failed_cholesky_loses_nothing():
    X, text = run("inv", np.array([[1.0, 2], [2, 1]]))
    assert_close(X, np.array([[-1, 2], [2, -1]]) / 3, text)

    # Each fails only in its last row. The second is Hermitian only to rounding.
    for dtype, words in itertools.product(TYPES[1:3], ("inv", "solve")):
        F = noise(dtype, 300, 300)
        exact = F + F.conj().T + np.diag([100] * 299 + [-100]).astype(dtype)
        for A in (exact, exact + 8 * np.finfo(dtype).eps * np.tril(exact, -1)):
            operands = (A, F[:, :2]) if words == "solve" else (A,)
            X, text = run(words, *operands)
            assert ", general," in text and "warning" not in text, text
            assert np.array_equal(X, run(f"{words} --general", *operands)[0]), text


def singular_matrices_are_errors():
    ones = np.ones((3, 3))
    for words, operands in (("inv", (ones,)), ("solve", (ones, ones[0]))):
        assert "singular: the pivot in row 2 is zero" in run(words, *operands, status=1)[1]
    for A in (ones[:, :2], ones[:2]):
        text = run("solve", A, 2 * A[:, 0], status=1)[1]
        assert "0.npy: A is {} by {}, but has rank 1".format(*A.shape) in text, text
    huge = 1e308 * np.array([[1, 1], [-1, 1]])
    assert "LU factors overflow" in run("solve", huge, np.ones(2), status=1)[1]
    assert "overflow" in run("solve", np.full((9, 2), 1e308), np.ones(9), status=1)[1]


def bad_shapes_are_refused():
    tall = np.ones((3, 2))
    for words in ("solve --lower", "solve --spd", "solve --unit"):
        assert "3 by 2, not square" in run(words, tall, tall, status=2)[1]
    assert "3 by 2, not square" in run("inv --general", tall, status=2)[1]
    assert "is 3 by 2, so 1.npy must have 3 rows" in run("solve", tall, tall.T[:, :2], status=2)[1]
    assert "cannot go with --general" in run("inv --general --unit", tall, status=2)[1]


def growth_is_warned_of():
    """Wilkinson's matrix is well conditioned, but its last column doubles at each step of LU."""
    A = np.eye(60) - np.tril(np.ones((60, 60)), -1)
    A[:, -1] = 1
    text = run("solve", A, noise(np.float64, 60))[1]
    assert figure(text, "residual") > 1e-6 and "when the LU factors grow" in text, text
    x = noise(np.float64, 60)
    X, text = run("solve", np.vstack([A, 0 * x]), np.append(A @ x, 0))
    assert_close(X, x, text, 60)


def main():
    tests = (every_side_and_shape_is_solved, a_vector_keeps_its_shape,
             a_right_hand_side_may_be_all_residual, graded_columns_are_fitted,
             general_matrices_are_inverted, a_failed_cholesky_loses_nothing,
             singular_matrices_are_errors, bad_shapes_are_refused, growth_is_warned_of)
    print(f"1..{len(tests)}")
    for number, test in enumerate(tests, 1):
        try:
            test()
            print(f"ok {number} - {test.__name__}")
        except AssertionError as error:
            print(f"not ok {number} - {test.__name__}")
            print("# " + str(error).replace("\n", "\n# "))


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    main()
