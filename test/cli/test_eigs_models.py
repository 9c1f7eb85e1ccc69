#!/usr/bin/python3
"""triflame eigs on finite-element models and graphs, with and without the CHOLMOD module."""

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, os.path.join(os.environ["TRIFLAME_SOURCE"], "scripts"))
try:
    import numpy as np
    import scipy.io
    import scipy.sparse.linalg
    from eigenproblems import Pencil, beam, hub, laplacian, laplacian_values, steel_block, tree
except ImportError:
    print("1..1\nok 1 # SKIP models: SciPy is not installed")
    sys.exit()

BUILD = Path(os.environ["TRIFLAME_BUILD"])
COMMAND = str(BUILD / "bin" / "triflame")
BARE_COMMAND = "bare/bin/triflame"


class Skip(Exception):
    pass


def copy_without_modules():
    Path("bare/lib").mkdir(parents=True)
    shutil.copytree(BUILD / "bin", "bare/bin")
    shutil.copy(BUILD / "lib" / "libtriflame.so.0", "bare/lib")


def need_module():
    if not (BUILD / "lib" / "triflame" / "cholmod.so").exists():
        raise Skip("there is no CHOLMOD module")


def arguments_for(pencil, k):
    for name, M in zip("AB", pencil):
        if M is not None:
            scipy.io.mmwrite(f"{name}.mtx", M, precision=17, symmetry="general")
    return ["eigs", "A.mtx", "-k", str(k)] + ["--mass", "B.mtx"] * (pencil.B is not None)


def run(command, arguments):
    done = subprocess.run([command, *arguments], capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    iterations = int(re.search(r"# iterations +(\d+)", done.stdout)[1])
    return np.loadtxt(done.stdout.splitlines(), ndmin=2)[:, 1], iterations, done.stderr


def check_against_shift_invert(pencil, k=10, commands=(COMMAND, BARE_COMMAND)):
    arguments = arguments_for(pencil, k)
    for command in commands:
        values, iterations, _ = run(command, arguments)
        B = None if pencil.B is None else pencil.B.tocsc()
        right = scipy.sparse.linalg.eigsh(pencil.A.tocsc(), k + 4, B, sigma=-values[-1] / 100)[0]
        np.testing.assert_allclose(values, np.sort(right)[:k], rtol=1e-7, atol=1e-9 * values[-1])
        assert iterations < 60, iterations


def plates_and_solids_may_be_clamped_or_free():
    for clamped in True, False:
        check_against_shift_invert(steel_block((30, 10), (4, 1), clamped))
        check_against_shift_invert(steel_block((8, 4, 3), (3, 1, 1), clamped))


def rotations_and_nodes_may_lack_mass():
    for clamped in True, False:
        check_against_shift_invert(beam(60, clamped))
        K, M = steel_block((7, 4, 3), (3, 1, 1), clamped)
        masses = M.sum(axis=1).A1 * (np.arange(K.shape[0]) // 3 % 3 == 0)
        check_against_shift_invert(Pencil(K, scipy.sparse.diags(masses).tocsr()))


def graphs_with_a_wide_band_get_a_factor():
    need_module()
    for A in hub(20000), tree(20000):
        check_against_shift_invert(Pencil(A), 8, [COMMAND])


def a_dear_factor_is_made_once_jacobi_proves_slow():
    values, _, log = run(BARE_COMMAND, arguments_for(Pencil(hub(6000)), 2))
    assert re.findall(r"preconditioner (\w+)", log)[0] == "jacobi", log
    assert re.findall(r"preconditioner (\w+)", log)[-1] == "cholesky", log
    right = scipy.sparse.linalg.eigsh(hub(6000).tocsc(), 2, sigma=-1e-6)[0]
    np.testing.assert_allclose(values, np.sort(right), rtol=1e-7, atol=1e-14)


def a_zero_converges_soon_after_a_late_factor():
    arguments = arguments_for(Pencil(hub(8000)), 1) + ["--seed", "3"]
    value, iterations, log = run(BARE_COMMAND, arguments)
    factored = int(re.search(r"iteration (\d+):.*cholesky", log)[1])
    assert factored > 200 and iterations < factored + 60, (iterations, log)
    assert abs(value[0]) < 1e-14


def a_cube_is_left_to_sweeps_of_jacobi():
    values, iterations, log = run(BARE_COMMAND, arguments_for(Pencil(laplacian(28)), 4))
    assert set(re.findall(r"preconditioner (\w+)", log)) == {"jacobi"}, log
    assert iterations < 80, iterations
    np.testing.assert_allclose(values, laplacian_values(28, 4), rtol=1e-8)


def a_collected_pair_with_lumped_masses_is_solved():
    if "TRIFLAME_TEST_DATA" not in os.environ:
        raise Skip("TRIFLAME_TEST_DATA is not set")
    K, M = (f"{os.environ['TRIFLAME_TEST_DATA']}/matrices/bcsst{kind}13.mtx" for kind in "km")
    for command in COMMAND, BARE_COMMAND:
        values = run(command, ["eigs", K, "--mass", M])[0]
        np.testing.assert_allclose(values[:3], [1475.340746, 2233.317755, 2481.522853], rtol=1e-9)


def an_interrupted_run_gives_what_it_has():
    arguments = arguments_for(Pencil(laplacian(30000, 1)), 2) + ["-o", "X.npy"]
    with subprocess.Popen(
        [COMMAND, *arguments, "--precond", "none", "--maxiter", "1000000", "--history", "h.csv"],
        stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        first = process.stderr.readline()
        process.send_signal(signal.SIGINT)
        out, err = process.communicate(timeout=100)
    assert "preconditioner none" in first, first
    assert process.returncode == 1 and "interrupted, and not converged" in err, err
    assert "# interrupted" in out and "# not converged: 1 2\n" in out, out

    X, printed = np.load("X.npy"), np.loadtxt(out.splitlines())
    np.testing.assert_allclose(np.diag(X.T @ (laplacian(30000, 1) @ X)), printed[:, 1], rtol=1e-9)
    history = np.loadtxt("h.csv", delimiter=",", skiprows=1, ndmin=2)
    np.testing.assert_allclose(history[-1, 1:], printed[:, 2], rtol=0.01)
    values = run(COMMAND, arguments + ["--start", "X.npy"])[0]
    np.testing.assert_allclose(values, laplacian_values(30000, 2, 1), rtol=1e-6)


def main():
    tests = [plates_and_solids_may_be_clamped_or_free, rotations_and_nodes_may_lack_mass,
             graphs_with_a_wide_band_get_a_factor, a_dear_factor_is_made_once_jacobi_proves_slow,
             a_zero_converges_soon_after_a_late_factor, a_cube_is_left_to_sweeps_of_jacobi,
             a_collected_pair_with_lumped_masses_is_solved, an_interrupted_run_gives_what_it_has]
    print(f"1..{len(tests)}")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        copy_without_modules()
        for number, test in enumerate(tests, 1):
            try:
                test()
                print("ok", number, "-", test.__name__)
            except Skip as why:
                print("ok", number, "# SKIP", f"{test.__name__}: {why}")
            except AssertionError:
                print("not ok", number, "-", test.__name__)
                print(*(f"# {line}" for line in traceback.format_exc().splitlines()), sep="\n")


if __name__ == "__main__":
    main()
