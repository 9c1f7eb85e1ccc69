"""Seeded comparisons with SciPy, over shapes, types, layouts, batches and array libraries."""

import numpy as np
import pytest
import scipy.linalg

import triflame
from support import TYPES, Jax, NumPy, adjoint, assert_agree, needs_recent_scipy
from support import definite, general, random, triangle

pytestmark = needs_recent_scipy

ORDERS = [1, 2, 3, 4, 7, 16, 17, 33, 70]
BATCHES = [((), ()), ((), ()), ((), ()), ((9,), (9,)), ((2, 3), (2, 3)), ((7,), ()), ((), (6,))]
BATCHES += [((2, 1), (1, 6)), ((1,), (1,)), ((3, 1, 2), (2, 1))]


def inside_larger(a):
    whole = np.full([2 * size + 1 for size in a.shape], np.nan, a.dtype)
    part = whole[tuple(slice(1, None, 2) for _ in a.shape)]
    part[...] = a
    return part


def unaligned(a):
    shifted = np.zeros(a.nbytes + 1, np.uint8)[1:].view(a.dtype).reshape(a.shape)
    shifted[...] = a
    return shifted


def read_only(a):
    a = a.copy()
    a.flags.writeable = False
    return a


def members_by_columns(a):
    return a.swapaxes(-1, -2).copy().swapaxes(-1, -2) if a.ndim > 1 else a


SHARED_LAYOUTS = [np.ascontiguousarray, np.asfortranarray, members_by_columns]
NUMPY_LAYOUTS = [inside_larger, unaligned, read_only, lambda a: np.flip(np.flip(a).copy())]
NUMPY_LAYOUTS += [lambda a: a.astype(a.dtype.newbyteorder("S"))]


class Trial:
    """One random choice of sizes and options."""

    def __init__(self, place, seed):
        self.place, self.rng = place, np.random.default_rng(seed)
        self.dtype = TYPES[seed % 4]
        self.n = self.choose(ORDERS)
        self.batch, self.b_batch = BATCHES[(seed // 4 + 3 * seed) % len(BATCHES)]
        self.lower = self.choose([False, True])

    def choose(self, options):
        return options[self.rng.integers(len(options))]

    def matrix(self, kind, m=None):
        return kind(self.rng, self.batch + (m or self.n, self.n), self.dtype)

    def right_hand_sides(self, m=None):
        m, columns = m or self.n, self.choose([None, 1, 5])
        shape = (m,) if columns is None else self.b_batch + (m, columns)
        return random(self.rng, shape, self.dtype)

    def ours(self, name, *arguments, **options):
        def arranged(x):
            if isinstance(x, tuple):
                return tuple(map(arranged, x))
            if not isinstance(x, np.ndarray) or x.dtype.kind not in "fc":
                return x
            is_numpy = type(self.place) is NumPy
            return self.choose(SHARED_LAYOUTS + NUMPY_LAYOUTS * is_numpy)(x)

        if type(self.place) is NumPy:
            return getattr(triflame, name)(*arranged(arguments), **options)
        return self.place.call(getattr(triflame, name), *arranged(arguments), **options)

    def compare(self, name, *arguments, **options):
        expected = getattr(scipy.linalg, name)(*arguments, **options)
        assert_agree(self.ours(name, *arguments, **options), expected)


@pytest.fixture
def trials(place):
    # JAX compiles each step for each shape.
    count = 100 if type(place) is NumPy else 3 if isinstance(place, Jax) else 24
    return (Trial(place, seed) for seed in range(count))


def with_nan_in_other_triangle(a, lower, also_diagonal=False):
    used = np.tri(a.shape[-1], k=-also_diagonal, dtype=bool)
    return np.where(used if lower else used.T, a, np.nan).astype(a.dtype)


def test_solve_triangular(trials):
    for t in trials:
        unit = t.choose([False, True])
        a = with_nan_in_other_triangle(t.matrix(triangle), t.lower, unit)
        options = dict(lower=t.lower, unit_diagonal=unit, check_finite=False)
        trans = t.choose([0, 1, 2, "N", "T", "C"])
        t.compare("solve_triangular", a, t.right_hand_sides(), trans, **options)


def test_inv_triangular(trials):
    for t in trials:
        a, unit = t.matrix(triangle), t.choose([False, True])
        identity = np.eye(t.n, dtype=t.dtype)
        expected = scipy.linalg.solve_triangular(a, identity, 0, t.lower, unit)
        a = with_nan_in_other_triangle(a, t.lower, unit)
        assert_agree(t.ours("inv_triangular", a, t.lower, unit, check_finite=False), expected)


def test_cholesky_in_its_three_forms(trials):
    for t in trials:
        a = t.matrix(definite)
        expected = scipy.linalg.cholesky(a, t.lower)
        a = with_nan_in_other_triangle(a, t.lower)
        assert_agree(t.ours("cholesky", a, t.lower, check_finite=False), expected)
        assert_agree(t.ours("cholesky_ex", a, t.lower), (expected, np.zeros(t.batch, int)))
        c, lower = t.ours("cho_factor", a, t.lower, check_finite=False)
        assert_agree(c, expected)
        assert np.all(lower == t.lower)


def test_cho_solve_and_cho_inverse(trials):
    for t in trials:
        a = t.matrix(definite)
        c = with_nan_in_other_triangle(scipy.linalg.cholesky(a, t.lower), t.lower)
        t.compare("cho_solve", (c, t.lower), t.right_hand_sides(), check_finite=False)
        inverse = t.ours("cho_inverse", (c, t.lower), check_finite=False)
        assert_agree(inverse, np.linalg.inv(a))
        np.testing.assert_array_equal(inverse, adjoint(inverse))


def test_cho_update_and_cho_downdate(trials):
    for t in trials:
        a, x = t.matrix(definite), t.right_hand_sides() / t.dtype(np.sqrt(t.n))
        columns = x.reshape(-1, 1) if x.ndim == 1 else x
        before = scipy.linalg.cholesky(a, t.lower)
        after = scipy.linalg.cholesky(a + columns @ adjoint(columns), t.lower)
        assert_agree(t.ours("cho_update", (before, t.lower), x), (after, t.lower))
        undone, _ = t.ours("cho_downdate", (after, t.lower), x)
        assert_agree(undone, np.broadcast_to(before, after.shape))


def test_lu_factor_and_lu_solve(trials):
    for t in trials:
        a = t.matrix(general)
        t.compare("lu_factor", a)
        t.compare("lu_factor", t.matrix(general, t.n + 2))
        factors = tuple(scipy.linalg.lu_factor(a))
        t.compare("lu_solve", factors, t.right_hand_sides(), t.choose([0, 1, 2]))


def structured(t, structure):
    """Give an argument with other numbers where it is not used, and the matrix that it means."""
    if structure in (None, "gen", "general", "banded"):
        a = t.matrix(t.choose([general, definite, lambda *given: np.tril(triangle(*given))]))
        return a, a
    a = t.matrix(definite if structure in ("pos", "positive definite") else triangle)
    i, j = np.indices((t.n, t.n))
    used = {"diagonal": i == j, "tridiagonal": abs(i - j) <= 1}
    used |= {"lower triangular": i >= j, "upper triangular": i <= j}
    if structure in used:
        return a, a * used[structure]
    is_used = i >= j if t.lower else i <= j
    if structure.startswith("sym"):
        return a, np.where(is_used, a, a.swapaxes(-1, -2))
    whole = np.where(i == j, a.real, np.where(is_used, a, adjoint(a)))
    return np.where(is_used, whole, 7), whole


STRUCTURES = [None, None, None, "gen", "general", "banded", "pos", "positive definite", "sym"]
STRUCTURES += ["symmetric", "her", "hermitian", "diagonal", "tridiagonal", "lower triangular"]
STRUCTURES += ["upper triangular"]


def test_solve(trials):
    for t in trials:
        structure, b = t.choose(STRUCTURES), t.right_hand_sides()
        a, whole = structured(t, structure)
        transposed = a.dtype.kind == "f" and t.choose([False, True])
        whole = whole.swapaxes(-1, -2) if transposed else whole
        columns = b[:, None] if b.ndim == 1 else b
        # NumPy 1 would take a b with fewer dimensions than a for a stack of vectors.
        expected = np.linalg.solve(whole, columns[(None,) * (whole.ndim - columns.ndim)])
        x = t.ours("solve", a, b, t.lower, assume_a=structure, transposed=transposed)
        assert_agree(x, expected[..., 0] if b.ndim == 1 else expected)
        if structure is None and t.n > 1:
            assert_agree(x, scipy.linalg.solve(a, b, transposed=transposed))


def test_inv(trials):
    for t in trials:
        structure = t.choose(STRUCTURES)
        a, whole = structured(t, structure)
        assert_agree(t.ours("inv", a, assume_a=structure, lower=t.lower), scipy.linalg.inv(whole))


@needs_recent_scipy
@pytest.mark.parametrize("dtype", "fdFD")
def test_qr_minds_the_sign_of_a_zero(dtype, place):
    for shape in (2, 2), (70, 40):
        for first in 0.0, -0.0:
            a = np.random.default_rng(1).random(shape).astype(dtype) + np.eye(*shape, dtype=dtype)
            a[0, 0] = first
            ours, expected = place.call(triflame.qr, a, mode="r"), scipy.linalg.qr(a, mode="r")
            assert np.sign(ours[0][0, 0].real) == np.sign(expected[0][0, 0].real)


def test_qr_has_lapacks_signs(trials):
    for t in trials:
        m = t.choose([t.n, t.n + 3, max(t.n - 2, 1), 3 * t.n])
        a = t.matrix(triangle) if m == t.n else t.matrix(random, m) / t.dtype(m + t.n)
        a[..., range(min(m, t.n)), range(min(m, t.n))] += t.choose([1, -4])
        a = np.triu(a) if t.choose([True, False, False, False]) else a
        mode = t.choose(["full", "economic", "r", "raw"])
        ours = t.ours("qr", a, mode=mode)
        for k in np.ndindex(t.batch):

            def member(x):
                return tuple(map(member, x)) if isinstance(x, tuple) else x[k]

            assert_agree(member(ours), scipy.linalg.qr(a[k], mode=mode))


def test_lstsq(trials):
    for t in trials:
        m = t.choose([t.n, t.n + 9, max(t.n - 2, 1), 4 * t.n + 9])
        a, b = t.matrix(general, m), t.right_hand_sides(m)
        x, residues, rank, singular_values = t.ours("lstsq", a, b)
        expected = scipy.linalg.lstsq(a, b)
        assert_agree((x, residues), (expected[0], expected[1].real))
        assert np.all(rank == expected[2]) and singular_values is None
