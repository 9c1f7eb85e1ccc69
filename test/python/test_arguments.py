"""Unusual arguments give SciPy's result, and bad ones its exceptions, with nothing on stderr."""

import array
import doctest
import inspect
import sys
import threading
import time
import tracemalloc
import warnings

import numpy as np
import pytest
import scipy.linalg
import scipy.sparse
from scipy.linalg import LinAlgError, LinAlgWarning

import triflame
from support import assert_agree, definite, general, kernel_matrix, needs_recent_scipy

A = np.array([[4.0, 2.0], [2.0, 10.0]])
B = np.array([8.0, 22.0])
L = np.array([[2.0, 0.0], [1.0, 4.0]])

# Each gives the arguments for a matrix a and a vector b.
CALLS = {
    "solve_triangular": lambda a, b: (a, b),
    "cholesky": lambda a, b: (a,),
    "cho_solve": lambda a, b: ((a, True), b),
    "lu_factor": lambda a, b: (a,),
    "lu_solve": lambda a, b: ((a, np.arange(len(a), dtype=np.int32)), b),
    "solve": lambda a, b: (a, b),
    "inv": lambda a, b: (a,),
    "qr": lambda a, b: (a,),
}
ALL_CALLS = CALLS | {
    "cho_factor": lambda a, b: (a,),
    "cholesky_ex": lambda a, b: (a,),
    "cho_inverse": lambda a, b: ((a, True),),
    "cho_update": lambda a, b: ((a, True), b),
    "cho_downdate": lambda a, b: ((a, True), b / 100),
    "inv_triangular": lambda a, b: (a,),
    "lstsq": lambda a, b: (a, b),
}


@pytest.fixture(autouse=True)
def nothing_is_printed(capfd):
    yield
    assert "triflame" not in capfd.readouterr().err


def theirs(name, *arguments):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        return getattr(scipy.linalg, name)(*arguments)


@needs_recent_scipy
@pytest.mark.parametrize("name", [*CALLS, "cho_factor", "lstsq"])
def test_the_parameters_are_scipys(name):
    ours = inspect.signature(getattr(triflame, name)).parameters
    expected = inspect.signature(getattr(scipy.linalg, name)).parameters
    assert [key for key in ours if key != "check_pivots"] == list(expected)
    assert all(ours[key].default == expected[key].default for key in expected if key != "lwork")


@needs_recent_scipy
@pytest.mark.parametrize("name", CALLS)
def test_any_mix_of_types_gives_scipys_type(name):
    types = "? b B h i l L e f d g F D G".split()
    for first in types:
        for second in types:
            arguments = CALLS[name](np.triu(A).astype(first), B.astype(second))
            if name != "cholesky" or first != "?":
                assert_agree(getattr(triflame, name)(*arguments), theirs(name, *arguments))


def test_lists_buffers_subclasses_and_dlpack_are_taken():
    class OnlyDLPack:
        def __dlpack__(self, **options):
            return A.__dlpack__(**options)

        def __dlpack_device__(self):
            return A.__dlpack_device__()

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", PendingDeprecationWarning)
        matrix = np.matrix(A)
    for a in A.tolist(), memoryview(A), matrix, OnlyDLPack():
        x = triflame.solve(a, array.array("d", B))
        assert type(x) is np.ndarray
        assert_agree(x, np.array([1.0, 2.0]))


@needs_recent_scipy
def test_negative_zero_and_overlapping_strides():
    assert_agree(triflame.solve_triangular(L, np.array([9.0, 2.0])[::-1], lower=True), [1.0, 2.0])
    windows = np.lib.stride_tricks.sliding_window_view(np.array([5.0, 1, 2, 9, 4]), 3)
    for a in np.broadcast_to(2.0, (3, 3)), np.broadcast_to([1.0, 2, 3], (4, 3, 3)), windows:
        b = np.broadcast_to(1.0, (3, 2))
        expected = scipy.linalg.solve_triangular(a, b)
        assert_agree(triflame.solve_triangular(a, b, overwrite_b=True), expected)


@needs_recent_scipy
@pytest.mark.parametrize("name", ALL_CALLS)
def test_empty_arrays(name, place):
    for batch, n in ((), 0), ((3,), 0), ((0,), 2), ((2, 0), 2):
        a, b = np.ones(batch + (n, n), np.float32), np.ones(n, np.float32)
        arguments = ALL_CALLS[name](a, b) if name != "lu_solve" else ((a, b.astype(int)), b)
        result = place.call(getattr(triflame, name), *arguments)
        if name in CALLS and not batch:
            assert_agree(result, theirs(name, *arguments))
        first = result[0] if isinstance(result, tuple) else result
        assert first.shape in (a.shape, a.shape[:-1]) and first.dtype == np.float32


@needs_recent_scipy
def test_empty_rectangles():
    for shape in (3, 0), (0, 3):
        for mode in "full", "economic", "r", "raw":
            a = np.ones(shape)
            assert_agree(triflame.qr(a, mode=mode), scipy.linalg.qr(a, mode=mode))
        b = np.ones((shape[0], 2))
        assert_agree(triflame.lstsq(a, b)[:3], scipy.linalg.lstsq(a, b)[:3])


@pytest.mark.parametrize("name", ALL_CALLS)
def test_what_is_no_matrix_is_refused(name):
    bad = [np.array([["a", "b"], ["c", "d"]]), A.astype(object), np.ma.array(A), np.ones(3)]
    bad += [A.astype("m8[s]"), [[1, 2], [3]]]
    bad += [] if name in ("lu_factor", "qr", "lstsq") else [np.ones((2, 3))]
    for a in bad + [scipy.sparse.csr_array(A)]:
        arguments = ALL_CALLS[name](a, B) if name != "lu_solve" else ((a, [0, 1]), B)
        with pytest.raises(ValueError):
            getattr(triflame, name)(*arguments)


@pytest.mark.parametrize("name", sorted(set(ALL_CALLS) - {"cholesky_ex"}))
def test_infinities_and_nans_are_refused(name, place):
    for value, dtype in (np.nan, "d"), (-np.inf, "f"), (complex(0, np.inf), "F"):
        a, b = 3 * np.eye(5, dtype=dtype), np.ones(5, dtype)
        (b if name == "lu_solve" else a)[-1, ...] = value
        with pytest.raises(ValueError, match="must not contain infs or NaNs"):
            place.call(getattr(triflame, name), *ALL_CALLS[name](a, b))


def test_the_largest_numbers_are_finite(place):
    a = np.triu(np.full((3, 3), np.finfo("f").max))
    assert_agree(place.call(triflame.solve_triangular, a, a), np.eye(3, dtype="f"))


def test_shapes_must_fit():
    for b in np.ones(3), np.ones((3, 2)), 1.0:
        with pytest.raises(ValueError, match="incompatible"):
            triflame.solve_triangular(A, b)
    with pytest.raises(ValueError, match="broadcast"):
        triflame.solve(np.stack([A] * 3), np.ones((4, 2, 1)))
    with pytest.raises(ValueError, match="incompatible"):
        triflame.lu_solve((A, [0]), B)
    assert_agree(triflame.solve(2, [2, 4, 6]), [1.0, 2.0, 3.0])


@pytest.mark.parametrize("trans", [0, 1])
def test_pivots_outside_the_matrix_are_refused(trans, place):
    for pivots in [2, 1], [0, -1], [2**31 - 1, 1]:
        with pytest.raises(ValueError, match="must be from i to 1"):
            place.call(triflame.lu_solve, (A, np.array(pivots)), B, trans)


def test_an_option_that_is_not_supported_raises():
    for function, arguments, options in [
        (triflame.qr, (A,), {"pivoting": True}),
        (triflame.qr, (A,), {"lwork": 100}),
        (triflame.lstsq, (A, B), {"cond": 1e-3}),
        (triflame.lstsq, (A, B), {"lapack_driver": "gelsy"}),
        (triflame.solve, (1j * A, B), {"transposed": True}),
    ]:
        with pytest.raises(NotImplementedError):
            function(*arguments, **options)
    for function, arguments, options, error in [
        (triflame.qr, (A,), {"mode": "reduced"}, ValueError),
        (triflame.solve, (A, B), {"assume_a": "nice"}, ValueError),
        (triflame.inv, (A,), {"assume_a": "nice"}, KeyError),
        (triflame.solve_triangular, (A, B), {"trans": 3}, ValueError),
    ]:
        with pytest.raises(error):
            function(*arguments, **options)


@pytest.mark.parametrize("batch, index", [((), ()), ((9,), (7,)), ((3, 4), (2, 1))])
def test_a_failure_names_its_member_and_row(batch, index, place):
    name = {0: "the array", 1: "member 7 ", 2: r"member \(2, 1\) "}[len(batch)]
    a, b = np.broadcast_to(np.eye(3), batch + (3, 3)).copy(), np.ones(3)
    a[index][1, 1] = 0
    for function, arguments, options, message in [
        (triflame.cholesky, (a,), {}, f"2-th leading minor of {name}"),
        (triflame.inv, (a,), {"assume_a": "pos"}, f"2-th leading minor of {name}"),
        (triflame.cho_downdate, ((a + np.eye(3), True), b * [0, 1.5, 0]), {}, f"2-th .* {name}"),
        (triflame.solve_triangular, (a, b), {}, f"diagonal 1 of {name}"),
        (triflame.inv_triangular, (a,), {}, f"diagonal 1 of {name}"),
        (triflame.cho_inverse, ((a, False),), {}, f"diagonal 1 of {name}"),
        (triflame.solve, (a, b), {"assume_a": "gen"}, f"singular.* of {name}"),
        (triflame.inv, (a,), {}, f"singular.* of {name}"),
        (triflame.lstsq, (a, b), {}, f"{name}.*has rank 2"),
    ]:
        with pytest.raises(LinAlgError, match=message):
            place.call(function, *arguments, **options)
    with pytest.warns(LinAlgWarning, match="Diagonal number 2 is exactly zero") as caught:
        lu, _ = place.call(triflame.lu_factor, a)
    assert_agree(lu, a)
    assert caught[0].filename.endswith("support.py")


def test_a_zero_pivot_may_go_unchecked(place):
    x = place.call(triflame.solve_triangular, np.diag([1.0, 0.0]), B, check_pivots=False)
    assert not np.isfinite(x).all()
    a = np.array([np.triu(A), np.zeros((2, 2)), np.triu(A)])
    x = place.call(triflame.inv_triangular, a, check_pivots=False)
    assert_agree(x[::2], np.linalg.inv(a[::2]))
    assert_agree(place.call(triflame.inv_triangular, a[0], check_pivots=False), x[0])
    for given in a, a[0], a[1]:
        assert_agree(place.call(triflame.lu_factor, given, check_pivots=False)[0], given)


@pytest.mark.parametrize("step", [1, 2])
def test_a_refused_solve_overwrites_no_member(step, place):
    """With a step, the members are not equally spaced, and take several calls of the library."""
    a = np.broadcast_to(2 * np.eye(3), (3 * step, 700, 3, 3)).copy()
    a[2 * step, 5, 0, 0] = a[step, 650, 2, 2] = 0
    b = place.put(np.ones((3, 700, 3, 2)))
    with pytest.raises(LinAlgError, match=r"diagonal 2 of member \(1, 650\)"):
        triflame.solve_triangular(place.put(a)[::step], b, overwrite_b=True)
    assert (place.get(b) == 1).all()


def test_cholesky_ex_reports_each_member(place):
    a = np.array([A, np.ones((2, 2)), np.full((2, 2), np.nan)] * 3)
    c, info = place.call(triflame.cholesky_ex, a, lower=True)
    assert info.dtype == np.int32 and info.tolist() == [0, 2, 1] * 3
    assert_agree(c[::3], np.array([[[2.0, 0.0], [1.0, 3.0]]] * 3))


def test_an_indefinite_matrix_survives_the_try_of_cholesky():
    a = np.asfortranarray([[1.0, 2.0], [2.0, 1.0]])
    assert_agree(triflame.solve(a.copy("F"), [5, 4], overwrite_a=True), [1.0, 2.0])
    assert_agree(triflame.inv(a, overwrite_a=True), np.array([[-1, 2], [2, -1]]) / 3)


@pytest.mark.parametrize("n", [14, 80])
@pytest.mark.parametrize("batch", [(), (6,)])
@pytest.mark.parametrize("structure", [None, "gen", "pos", "lower triangular"])
def test_only_a_nearly_singular_matrix_gives_a_warning(n, batch, structure, place):
    a, b = np.broadcast_to(kernel_matrix(n, 1e-3), batch + (n, n)).copy(), np.ones(n)
    a += np.eye(n) * (structure == "lower triangular") * n
    calls = [(triflame.solve, (a, b)), (triflame.inv, (a,))]
    for function, arguments in calls:
        place.call(function, *arguments, assume_a=structure)
    scales = np.where(np.arange(n) == 5, 1e-10, 1)
    a[(4,) * len(batch)] *= scales * scales[:, None]
    for function, arguments in calls:
        with pytest.warns(LinAlgWarning, match="member 4" if batch else "the array has rcond"):
            place.call(function, *arguments, assume_a=structure)


@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize("batch", [(), (6,)])
def test_inverses_of_kernel_matrices_have_small_residuals(lower, batch, place):
    a = np.broadcast_to(kernel_matrix(200, 1e-10), batch + (200, 200)).copy()
    factor = place.call(triflame.cholesky, a, lower)
    for x in (
        place.call(triflame.cho_inverse, (factor, lower)),
        place.call(triflame.inv, a, assume_a="pos", lower=lower),
    ):
        matrices = a @ x - np.eye(200), a, x
        residual, size, inverse = (np.linalg.norm(y, 1, (-2, -1)) for y in matrices)
        assert np.all(residual < 200 * np.finfo("d").eps * size * inverse)


def test_overwriting_is_in_place(place):
    a, b = np.stack([A, 2 * A]), np.ones((2, 2, 3))
    for function, arguments, options in [
        (triflame.cholesky, (a,), {"overwrite_a": True}),
        (triflame.inv_triangular, (a,), {"overwrite_a": True}),
        (triflame.inv, (a,), {"overwrite_a": True, "assume_a": "pos"}),
        (triflame.solve_triangular, (a, b), {"overwrite_b": True}),
    ]:
        moved = [place.put(x) for x in arguments]
        result = place.get(function(*moved, **options))
        expected = result if place.can_overwrite else arguments[-1]
        np.testing.assert_array_equal(place.get(moved[-1]), expected)


def awkward_systems():
    """Pairs of a and b, made anew each time, since a solve may overwrite them."""
    frozen, shared, wide = B.copy(), A.copy(), np.ones((2, 4))
    frozen.flags.writeable = False
    unaligned = np.zeros(17, "B")[1:].view("d")
    unaligned[:] = B
    yield from ((A.astype(first), B.astype(second)) for first in "ifdDO" for second in "ifdD")
    yield from ((A, b) for b in (frozen, unaligned, B.astype(">d"), B.copy()[::-1], wide[:, ::2]))
    yield from ((A, np.ones(shape)) for shape in [(), 3, 0, (1, 2), (2, 0), (2, 1), (3, 2, 2)])
    for shape in 2, (2, 3), (0, 0), (1, 1), (3, 2, 2):
        yield np.ones(shape), B.copy()
    yield from [(shared, shared), (A[::-1], B.copy()), (np.broadcast_to(2.0, (2, 2)), B.copy())]


@pytest.mark.parametrize("name", ["solve_triangular", "cho_solve"])
def test_skipping_the_check_for_infinities_changes_nothing_else(name):
    def outcome(a, b, **options):
        try:
            x = getattr(triflame, name)(*CALLS[name](a, b), overwrite_b=True, **options)
        except ValueError as error:
            return str(error), b.tolist()
        return x is b, x.dtype, x.tolist(), a.tolist(), b.tolist()

    for first, second in zip(awkward_systems(), awkward_systems()):
        assert outcome(*first, check_finite=False) == outcome(*second)


def test_a_singular_triangle_leaves_b_as_it_was():
    b = B.copy()
    with pytest.raises(LinAlgError, match="diagonal 1"):
        triflame.solve_triangular(np.diag([2.0, 0]), b, overwrite_b=True, check_finite=False)
    assert b.tolist() == B.tolist()


def test_what_must_not_be_overwritten_is_not():
    b = np.array([2.0, 9.0])
    b.flags.writeable = False
    assert_agree(triflame.solve_triangular(L, b, lower=True, overwrite_b=True), [1.0, 2.0])
    assert b.tolist() == [2, 9]
    a = np.asfortranarray(A)
    assert_agree(triflame.solve(a, a, overwrite_a=True, overwrite_b=True), np.eye(2))


def test_a_result_is_the_only_large_array():
    rng = np.random.default_rng(0)
    a, tall = definite(rng, (300, 300)), general(rng, (3000, 30))
    many = np.broadcast_to(a, (50, 300, 300))
    for call, arrays in [
        (lambda: triflame.cholesky(a), 1),
        (lambda: triflame.inv(a, assume_a="pos"), 1),
        (lambda: triflame.inv(a, assume_a="gen"), 1),
        (lambda: triflame.cho_inverse((a, False)), 1),
        (lambda: triflame.qr(tall, mode="economic"), 1),
        (lambda: triflame.solve_triangular(a[:200, :200], a[0, :200]), 0),
        (lambda: triflame.cho_solve((many, True), a[0]), 0),
        (lambda: triflame.cho_factor(a, overwrite_a=True), 0),
    ]:
        tracemalloc.start()
        call()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < (arrays + 0.25) * a.nbytes


def test_no_reference_is_kept_or_lost():
    a, b = A.copy(), B.copy()
    before = sys.getrefcount(a), sys.getrefcount(b)
    for name, arguments in ALL_CALLS.items():
        getattr(triflame, name)(*arguments(a, b))
    with pytest.raises(LinAlgError):
        triflame.solve_triangular(0 * a, b)
    assert (sys.getrefcount(a), sys.getrefcount(b)) == before


def test_other_threads_run_during_a_call():
    a = definite(np.random.default_rng(0), (500, 500))
    work, started = a.copy(), threading.Event()
    thread = threading.Thread(target=lambda: (started.wait(), seen.append(time.time())))
    seen, interval = [], sys.getswitchinterval()
    thread.start()
    sys.setswitchinterval(1000)  # Only a call that gives up the GIL now lets the thread run.
    try:
        started.set()
        for _ in range(200):
            if not seen:
                triflame.solve_triangular(a, work, 0, True, True, True, False)
        assert seen
    finally:
        sys.setswitchinterval(interval)
        thread.join()


def test_the_examples_in_the_docstrings():
    names = {name: getattr(triflame, name) for name in triflame.__all__}
    runner, finder = doctest.DocTestRunner(), doctest.DocTestFinder(recurse=False)
    for name, item in [("triflame", triflame), *names.items()]:
        if name == "triflame" or inspect.isfunction(item):
            (test,) = finder.find(item, name, globs=names | {"np": np, "triflame": triflame})
            assert test.examples, name
            assert runner.run(test).failed == 0, name
