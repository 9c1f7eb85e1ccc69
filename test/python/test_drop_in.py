"""`python -m triflame`, with the NumPy and SciPy of this interpreter."""

import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import triflame

PACKAGE = Path(triflame.__file__).parent
DROP_IN = PACKAGE / "lib" / "libtriflame_netlib.so.0"

SOLVES = """
import numpy as np, scipy.linalg as sl
for n in 5, 300:
    for kind in "fdFD":
        real, imag = np.random.default_rng(n).uniform(-1, 1, (2, n, n)) / n
        a = (2 * np.eye(n) + (real + 1j * imag if kind.isupper() else real)).astype(kind)
        h, one = a + a.conj().T, np.eye(n, dtype=kind)
        factor, (q, r) = np.linalg.cholesky(h), sl.qr(a)
        for residual in (
            a[::-1] @ np.linalg.inv(a[::-1]) - one,
            a[::-1] @ sl.lu_solve(sl.lu_factor(a[::-1]), one) - one,
            h @ sl.cho_solve(sl.cho_factor(h), one) - one,
            factor @ factor.conj().T - h,
            q @ r - a,
        ):
            assert np.linalg.norm(residual, 1) < 30 * n * np.finfo(kind).eps
"""


def python(*arguments, cwd=None, **variables):
    return subprocess.run([sys.executable, *arguments], cwd=cwd, env={**os.environ, **variables},
                          capture_output=True, text=True, timeout=120)


def logged(*arguments, **variables):
    run = python("-m", "triflame", *arguments, TRIFLAME_LOG_CALLS="1", **variables)
    assert run.returncode == 0, run.stderr
    return run.stderr


def assert_solves_arrive(log, computed_by):
    for routine in "gesv", "getrf", "getrs", "potrf", "potrs", "geqrf":
        assert re.search(rf"z{routine}_(64_)?, 300 x 300, .*: {computed_by}$", log, re.M), routine
    assert not re.search(r"64_, .* 32-bit", log)


def launcher_in(folder):
    """A package with nothing but the launcher, and an empty folder for its libraries."""
    (folder / "triflame" / "lib").mkdir(parents=True)
    (folder / "triflame" / "__init__.py").touch()
    shutil.copy(PACKAGE / "__main__.py", folder / "triflame")
    return folder / "triflame" / "lib"


def test_the_calls_of_numpy_and_scipy_arrive():
    log = logged("-c", SOLVES)
    assert_solves_arrive(log, "Triflame")
    assert "warning" not in log


def test_calls_fall_to_their_own_blas_without_the_library(tmp_path):
    lib = launcher_in(tmp_path)
    shutil.copy(DROP_IN, lib)
    shutil.copy(DROP_IN, lib / "libtriflame.so.0")  # which loads, but lacks every function
    log = logged("-c", SOLVES, cwd=tmp_path)
    assert_solves_arrive(log, "the next BLAS")
    assert log.count("warning") == 1


@pytest.mark.parametrize("block_size", ["", "64"])
def test_the_private_openblas_never_calls_the_drop_in(block_size):
    log = logged("-c", """
import numpy as np
from scipy.linalg import lapack
for n in 100, 400:
    a = np.random.default_rng(0).uniform(-1, 1, (n, n)) + n * np.eye(n)
    lapack.zgeqrf(a, lwork=n), lapack.dsygst(a, a), lapack.dposv(a, a), lapack.dgesv(a, a)
""", TRIFLAME_BLOCK_SIZE=block_size)
    assert re.findall(r"triflame: (?:scipy_)?(\w+?)_", log) == 2 * [
        "zgeqrf", "dsygst", "dposv", "dgesv"]


def test_a_bad_argument_gives_one_line_and_its_position():
    log = logged("-c", """
import numpy as np
from scipy.linalg import lapack
assert lapack.dgetri(np.eye(2), np.array([0, 7]))[1] == -4
""")
    assert log.count("triflame: DGETRI: argument 4 is not valid\n") == 1


@pytest.mark.parametrize("program",
                         [["show.py"], ["-m", "show"], ["-mshow"], ["-c", "import show"]])
@pytest.mark.parametrize("options, launcher", [
    ([], ["-m", "triflame"]),
    (["-OO", "-X", "utf8", "-W", "ignore::ImportWarning", "-u"], ["-mtriflame"]),
    (["-B"], ["-Om", "triflame"]),
    (["-B"], ["-Omtriflame"]),
])
def test_a_program_sees_what_it_would_see_alone(tmp_path, program, options, launcher):
    (tmp_path / "show.py").write_text(
        "import sys\n"
        "print(__name__, sys.argv, sys.path, sys.prefix, sys.flags, sys.warnoptions)\n"
        "sys.exit(7)\n")
    arguments = [*program, "two words", "", "-m", "triflame", "--help"]
    joined = ["-O"] if launcher[0].startswith("-O") else []
    alone = python(*options, *joined, *arguments, cwd=tmp_path)
    under = python(*options, *launcher, *arguments, cwd=tmp_path)
    assert (under.returncode, under.stdout, under.stderr) == (7, alone.stdout, "")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_reaches_the_program_and_shows_in_its_status(number):
    code = "import os, time; print(os.getpid(), flush=True); time.sleep(60)"
    with subprocess.Popen([sys.executable, "-m", "triflame", "-c", code], stdout=subprocess.PIPE,
                          preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as child:
        assert int(child.stdout.readline()) == child.pid
        child.send_signal(number)
        assert child.wait(30) == -number


@pytest.mark.parametrize("others, expected", [
    ("", "{}"),
    ("libz.so.1 libm.so.6", "{}:libz.so.1 libm.so.6"),
    ("./libasan.so.8 libm.so.6", "./libasan.so.8:{}:libm.so.6"),
])
def test_other_preloaded_libraries_stay(tmp_path, others, expected):
    shutil.copy(DROP_IN, tmp_path / "libasan.so.8")
    run = python("-m", "triflame", "-c", "import os; print(os.environ['LD_PRELOAD'])",
                 cwd=tmp_path, LD_PRELOAD=others)
    assert run.stderr == ""
    before, after = expected.split("{}")
    assert re.fullmatch(f"{before}[^:]*/{DROP_IN.name}{after}\n", run.stdout)


@pytest.mark.parametrize("name", ["two words", "a:b", "$LIB"])
def test_the_folder_may_have_any_name_even_for_a_child(tmp_path, name):
    lib = launcher_in(tmp_path / name)
    lib.rmdir()
    lib.symlink_to(DROP_IN.parent)
    child = "import numpy; assert numpy.linalg.cholesky(4 * numpy.eye(300)).trace() == 600"
    parent = f"import subprocess, sys; subprocess.check_call([sys.executable, '-c', {child!r}])"
    log = logged("-c", f"{parent}; {child}", cwd=tmp_path / name)
    assert re.fullmatch(r"(triflame: \w*dpotrf_\w*, 300 x 300, .*: Triflame\n){2}", log)


def test_a_missing_library_is_an_error(tmp_path):
    launcher_in(tmp_path)
    run = python("-m", "triflame", "-c", "print('ran')", cwd=tmp_path)
    assert (run.returncode, run.stdout) == (1, "")
    assert DROP_IN.name in run.stderr


@pytest.mark.parametrize("arguments", [[], ["-m"], ["-c"], ["--version"]])
def test_anything_else_gets_the_usage(arguments):
    run = python("-m", "triflame", *arguments)
    assert (run.returncode, run.stdout) == (2, "")
    assert run.stderr.startswith("usage: python -m triflame")
    assert python("-m", "triflame", "--help").stdout == run.stderr
