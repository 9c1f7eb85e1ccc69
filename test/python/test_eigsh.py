"""The eigensolver on SciPy's sparse matrices and operators."""

import subprocess
import sys

import numpy as np
import pytest
import scipy.linalg
import scipy.sparse as sparse
import scipy.sparse.csgraph
from scipy.sparse.linalg import ArpackNoConvergence, LinearOperator, aslinearoperator

import triflame
from support import TYPES


def laplacian(n):
    return sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], (n, n))


def mesh(m, n):
    return sparse.kronsum(laplacian(m), laplacian(n)).tocsr()


def assert_pairs(w, v, a, m, which):
    a, m = a.toarray(), np.eye(len(v)) if m is None else m.toarray()
    spectrum = scipy.linalg.eigh(a.astype("D"), m.astype("D"), eigvals_only=True)
    bound = 30 * np.sqrt(len(v)) * np.finfo(w.dtype).eps * abs(spectrum).max()
    assert abs(w - (spectrum[: len(w)] if which == "SA" else spectrum[-len(w):])).max() < bound
    assert np.linalg.norm(a @ v - m @ v * w, axis=0).max() < bound
    assert abs(v.conj().T @ m @ v - np.eye(len(w))).max() < bound


@pytest.mark.parametrize("which", ["SA", "LA"])
@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("has_mass", [False, True])
def test_a_mesh_to_full_precision(which, dtype, has_mass):
    phases = sparse.diags(np.exp(1j * np.arange(300)) ** (np.dtype(dtype).kind == "c"))
    a = phases @ mesh(20, 15) @ phases.conj()
    a = (a + a.conj().T) / 2
    a = (a if np.dtype(dtype).kind == "c" else a.real).astype(dtype)
    m = sparse.diags(np.linspace(1, 2, 300)).astype(dtype) if has_mass else None
    w, v = triflame.eigsh(a, 4, m, which=which)
    assert v.dtype == dtype and w.dtype == np.finfo(dtype).dtype
    assert_pairs(w, v, a, m, which)


def test_every_kind_of_operator():
    a, m = mesh(12, 10), sparse.diags(np.linspace(1, 2, 120))
    forms = [sparse.csc_matrix, sparse.coo_array, sparse.lil_array, aslinearoperator]
    forms += [lambda x: x.toarray(), lambda x: LinearOperator(x.shape, x.dot, dtype=x.dtype)]
    for form in forms:
        assert_pairs(*triflame.eigsh(form(a), 3, form(m), which="SA"), a, m, "SA")
    assert_pairs(*triflame.eigsh(a.astype(np.int8), 3, which="LA", rng=1), a, None, "LA")
    w = triflame.eigsh(a, 2, which="SA", v0=np.ones(120), tol=1e-6, return_eigenvectors=False)
    np.testing.assert_allclose(w, np.linalg.eigvalsh(a.toarray())[1::-1], rtol=1e-9)


@pytest.mark.parametrize("which", ["SA", "LA"])
@pytest.mark.parametrize("has_vectors", [False, True])
def test_the_order_is_scipys(which, has_vectors):
    a = sparse.diags(np.arange(40) - 1.3)
    options = dict(which=which, maxiter=np.int64(999), return_eigenvectors=has_vectors)
    ours, theirs = triflame.eigsh(a, 4, **options), sparse.linalg.eigsh(a, 4, **options)
    np.testing.assert_allclose(*((ours[0], theirs[0]) if has_vectors else (ours, theirs)))


def test_a_graphs_laplacian_as_an_operator():
    # Its matvec takes only columns. Pairs converge at different times, so some blocks have one.
    edges = abs(sparse.triu(mesh(9, 7), 1))
    a, operator = (sparse.csgraph.laplacian(edges + edges.T, form=form) for form in ("array", "lo"))
    assert_pairs(*triflame.eigsh(operator, 3, which="SA"), a, None, "SA")


@pytest.mark.parametrize("n", range(150, 550, 50))
def test_the_zero_of_a_zero_row_converges_in_good_time(n):
    a = sparse.diags(np.arange(float(n)))
    assert_pairs(*triflame.eigsh(aslinearoperator(a), 3, which="SA", maxiter=900), a, None, "SA")


@pytest.mark.parametrize("seed", range(12))
def test_values_that_move_only_by_rounding_do_not_prolong_a_run(seed):
    a = sparse.diags(np.arange(1.0, 501))
    pairs = triflame.eigsh(aslinearoperator(a), 3, which="SA", maxiter=550, rng=seed)
    assert_pairs(*pairs, a, None, "SA")


@pytest.mark.parametrize("form", [sparse.csr_array, aslinearoperator])
@pytest.mark.parametrize("is_free", [False, True])
def test_unknowns_without_mass(form, is_free):
    # Every other node of a chain has no mass, which leaves a chain with springs half as stiff.
    a, j = laplacian(41).tolil(), np.arange(4)
    if is_free:
        a[0, 0] = a[-1, -1] = 1
    m = sparse.diags((np.arange(41) + is_free) % 2.0)
    w, v = triflame.eigsh(form(a.tocsr()), 4, form(m), which="SA")
    np.testing.assert_allclose(w, 1 - np.cos((j + 1 - is_free) * np.pi / 21), rtol=0, atol=1e-14)
    assert abs(a @ v - m @ v * w).max() < 1e-13
    assert abs(v.T @ m @ v - np.eye(4)).max() < 1e-13


@pytest.mark.parametrize("seed", [15, 36])
def test_rounding_does_not_make_a_semidefinite_operator_indefinite(seed):
    # The search for the lowest eigenvalue of this M is so long that its Ritz value drifts.
    rng, n = np.random.default_rng(seed), 160
    root = np.diag(10 ** rng.uniform(-1, 1, n))
    root[rng.integers(n, size=n), np.arange(n)] += rng.normal(size=n)
    a, m = sparse.diags(np.linspace(1, 2, n)), root[:, 1:] @ root[:, 1:].T
    w, _ = triflame.eigsh(a, 2, aslinearoperator(sparse.csr_array(m)), which="SA", maxiter=10**5)
    np.testing.assert_allclose(1 / w, scipy.linalg.eigvalsh(m, a.toarray())[:-3:-1], rtol=1e-12)


def test_what_a_semidefinite_mass_rules_out():
    a, m = laplacian(3), sparse.diags([1.0, 0.0, 1.0])
    with pytest.raises(ValueError, match="2 of the eigenvalues are finite"):
        triflame.eigsh(a, 3, m, which="SA")
    with pytest.raises(ValueError, match="largest eigenvalues are infinite"):
        triflame.eigsh(a, 1, m, which="LA")
    with pytest.raises(np.linalg.LinAlgError, match="common null vector"):
        triflame.eigsh(m, 1, m, which="SA")


def test_a_matvec_gets_vectors_that_it_may_keep():
    diagonal, kept = np.arange(1.0, 51.0), []

    def matvec(x):
        kept.append(x)
        return diagonal * x

    operator = LinearOperator((50, 50), matvec, dtype=float)
    for a in operator, 2 * operator - operator:
        np.testing.assert_allclose(triflame.eigsh(a, 3, which="SA")[0], [1, 2, 3], rtol=1e-13)
    assert all(x.shape == (50,) and np.isfinite(x).all() for x in kept)


def test_a_dense_array_gives_its_own_kind(place):
    w, v = place.call(triflame.eigsh, laplacian(30).toarray(), 2, which="SA")
    assert_pairs(w, v, laplacian(30), None, "SA")


def test_an_operators_exception_comes_through():
    def matvec(x):
        raise ZeroDivisionError("from the operator")

    with pytest.raises(ZeroDivisionError, match="from the operator"):
        triflame.eigsh(LinearOperator((50, 50), matvec, dtype=float), 3, which="SA")


def test_bad_problems_are_refused(capfd):
    a = laplacian(40).tocsr()
    for arguments, options, error in [
        ((a,), {}, ValueError),
        ((a,), {"which": "LM"}, NotImplementedError),
        ((a,), {"which": "SA", "sigma": 0}, NotImplementedError),
        ((a, 0), {"which": "SA"}, ValueError),
        ((a, 41), {"which": "SA"}, ValueError),
        ((a[:30],), {"which": "SA"}, ValueError),
        ((a, 2, laplacian(3)), {"which": "SA"}, ValueError),
        ((a,), {"which": "SA", "v0": np.ones(3)}, ValueError),
        ((a,), {"which": "SA", "v0": np.ones((0, 40, 1))}, ValueError),
        ((a,), {"which": "SA", "v0": np.ones((2, 40, 1))}, ValueError),
        ((sparse.triu(a),), {"which": "SA"}, ValueError),
        ((a * np.nan,), {"which": "SA"}, ValueError),
        ((a, 2, -a), {"which": "SA"}, np.linalg.LinAlgError),
    ]:
        with pytest.raises(error):
            triflame.eigsh(*arguments, **options)
    with pytest.raises(ArpackNoConvergence) as caught:
        triflame.eigsh(aslinearoperator(laplacian(2000)), 2, which="SA", maxiter=3)
    assert caught.value.eigenvectors.shape == (2000, 0)
    assert capfd.readouterr().err == ""


def test_ctrl_c_stops_a_run():
    # Signals that come during one call of C count as one, unless that call looks for them.
    code = """if True:
        import signal, scipy.sparse as sparse, triflame

        def interrupt_the_third_time(number, frame):
            if frame.f_code.co_name == "eigsh":
                places.append(frame.f_lasti)
                if places.count(frame.f_lasti) == 3:
                    raise KeyboardInterrupt

        a = sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], (300, 300))
        a, places = sparse.kronsum(a, a).tocsr(), []
        signal.signal(signal.SIGALRM, interrupt_the_third_time)
        signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01)
        try:
            triflame.eigsh(a, 20, which="SA")
        except KeyboardInterrupt:
            print("stopped")
        signal.setitimer(signal.ITIMER_REAL, 0)
    """
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=300)
    assert (run.stdout, run.stderr) == ("stopped\n", "")
