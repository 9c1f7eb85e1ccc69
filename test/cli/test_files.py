#!/usr/bin/python3
"""The command on files that NumPy, SciPy and Python's archivers write."""

import bz2
import gzip
import io
import lzma
import os
import subprocess
import sys
import tarfile
import tempfile
import traceback
import unittest
import zipfile
from pathlib import Path

try:
    import numpy as np
    import scipy.io
    import scipy.sparse
except ImportError:
    print("1..1\nok 1 # SKIP files of other programs: SciPy is not installed")
    sys.exit()

COMMAND = os.path.join(os.environ["TRIFLAME_BUILD"], "bin", "triflame")
RELEASED = Path(os.environ["TRIFLAME_SOURCE"], "test/io/version_0.1")
A = np.array([[4, 2, 0], [2, 10, 3], [0, 3, 17.25]])
TABLE = b"4,2,0\n2,10,3\n0,3,17.25\n"
MARKET = b"%%MatrixMarket matrix array real symmetric\n3 3\n4\n2\n0\n10\n3\n17.25\n"
OTHER = b"%%MatrixMarket matrix array real general\n1 1\n7\n"


def run(*arguments, status=0, piped=b"", **settings):
    done = subprocess.run([COMMAND, *map(str, arguments)], input=piped, capture_output=True,
                          env=dict(os.environ, TRIFLAME_DEVICES="cpu", **settings))
    assert done.returncode == status, (arguments, done.stderr)
    return done.stdout.decode(), done.stderr.decode()


def assert_holds(path, matrix=A, **options):
    """A solve with the identity gives back the matrix as it was read."""
    np.save("I.npy", np.eye(len(matrix), dtype="f4"))
    run("solve", "I.npy", path, "-o", "read.npy", **options)
    np.testing.assert_array_equal(np.load("read.npy"), matrix, str(path))


def assert_refused(path, words, **options):
    _, message = run("inv", path, status=2, **options)
    assert words in message and message.count("\n") == 1, message


def write_zip(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def write_tar(path, members):
    with tarfile.open(path, "w:" + path.partition(".tar")[2][1:]) as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))


def compressed_files_are_read_and_verified():
    for module in (gzip, bz2, lzma):
        packed = module.compress(TABLE)
        assert_holds("-", piped=packed)
        assert_refused("-", "/dev/stdin", piped=packed[:-3])
        for at in range(len(packed) - 9, len(packed) - 5):
            damaged = bytearray(packed)
            damaged[at] ^= 1
            assert_refused("-", "/dev/stdin", piped=damaged)


def an_archive_gives_its_one_matrix():
    collection = {"K/K_b.mtx": OTHER, "K/K_names.txt": b"a\n", "K/K.mtx": MARKET}
    for path in ("K.tar", "K.tar.gz", "K.tar.bz2", "K.tar.xz"):
        write_tar(path, collection)
        assert_holds(path)
        assert_holds("-", piped=Path(path).read_bytes())
    write_zip("A.zip", {"d/": b"", "README.md": b"1", "__MACOSX/._A.csv": b"\0", "d/A.csv": TABLE})
    assert_holds("A.zip")
    assert not os.path.exists("d") and not os.path.exists("K")
    write_zip("twice.zip", {"A.csv.gz": gzip.compress(TABLE)})
    assert_refused("twice.zip", "unpack the archive")

    damaged = bytearray(Path("K.tar.gz").read_bytes())
    damaged[-6] ^= 1
    assert_refused("-", "corrupt", piped=damaged)


def a_member_can_be_named():
    write_zip("two.zip", {"d/größe.csv": TABLE, "d/b.mtx": OTHER, "e/b.mtx": b"1,2\n3\n"})
    for name in ("d/größe.csv", "größe.csv", "größe", "größe:header=no"):
        assert_holds("two.zip:" + name)
    assert_holds("two.zip:d/b", [[7]])
    assert_holds("/dev/stdin:größe", piped=Path("two.zip").read_bytes())
    assert_refused("two.zip", "name one by adding :d/größe.csv")
    assert_refused("two.zip:b", "2 members could be meant (d/b.mtx, e/b.mtx)")
    assert_refused("two.zip:c", "no such member; it holds d/größe.csv, d/b.mtx, e/b.mtx")
    assert_refused("two.zip:e/b", "two.zip:e/b.mtx: line 2")
    Path("12:30.csv").write_bytes(TABLE)
    assert_holds("12:30.csv")
    assert_refused("12:30.csv:K", "is no archive")
    write_zip("book.xlsx", {"xl/workbook.xml": b"<a/>", "xl/styles.xml": b"<a/>"})
    assert_refused("book.xlsx", "save the sheet as CSV")


def dense_npz_files_are_read():
    np.savez("one.npz", data=A)
    np.savez_compressed("two.npz", K=A, b=A[0])
    assert_holds("one.npz")
    assert_holds("two.npz:K")
    assert_holds("two.npz:b", A[0])
    assert_refused("two.npz", "(K.npy, b.npy)")
    packed = Path("one.npz").read_bytes()
    assert_refused("-", "cannot unpack", piped=packed.replace(A[2, 2].tobytes(), bytes(8)))
    assert_refused("-", "cannot unpack", piped=packed[:200])


def sparse_npz_files_are_read():
    dense = np.triu(np.arange(24).reshape(4, 6) % 7, -1)
    for dtype in (np.int32, np.float32, np.complex128):
        matrix = (dense * (1 + 2j) if dtype is np.complex128 else dense).astype(dtype)
        stored = scipy.sparse.csr_matrix(matrix)
        for sparse in (stored, stored.tocsc(), stored.tocoo(), stored.todia(),
                       stored.tobsr((2, 3))):
            scipy.sparse.save_npz("S.npz", sparse)
            assert_holds("S.npz", matrix)


def eigs_reads_sparse_npz_files():
    n = 200
    K = scipy.sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], (n, n))
    scipy.sparse.save_npz("K.npz", K.tocsc())
    scipy.sparse.save_npz("M.npz", 2 * scipy.sparse.identity(n))
    printed, _ = run("eigs", "K.npz", "--mass", "M.npz", "-k", 2, "-o", "modes.csv")
    values = np.loadtxt(io.StringIO(printed))[:, 1]
    np.testing.assert_allclose(values, 1 - np.cos(np.pi * np.array([1, 2]) / (n + 1)), rtol=1e-7)
    modes = np.loadtxt("modes.csv", delimiter=",")
    np.testing.assert_allclose(K @ modes, 2 * modes * values, atol=1e-9)
    _, progress = run("eigs", "K.npz", "-k", 2, "--start", "modes.csv")
    assert "iteration 0: 2 of 2 converged" in progress, progress


def a_faulty_sparse_npz_is_refused():
    parts = dict(format="csr", shape=[2, 2], data=[1.0, 1.0], indices=[0, 1], indptr=[0, 1, 2])
    for change, words in ((dict(indices=[0, 2]), "indices.npy holds 2"),
                          (dict(indptr=[0, 2, 1]), "indptr.npy holds 1"),
                          (dict(indptr=[0, 2]), "indptr.npy has 2 entries, not 3"),
                          (dict(format="coo"), "lacks its row.npy"),
                          (dict(format="lil"), 'format is "lil"'),
                          (dict(shape=[2, 10**12]), "at most 2147483647")):
        np.savez("S.npz", **parts | change)
        assert_refused("S.npz", words)


def huge_claims_are_refused():
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        header, dict(descr="<f8", fortran_order=False, shape=(10**7, 10**7)))
    write_zip("huge.npz", {"A.npy": header.getvalue()})
    assert_refused("huge.npz", "needs 800 TB")
    member = tarfile.TarInfo("A.csv")
    member.size = 2**60
    assert_refused("-", "cannot unpack", piped=member.tobuf(tarfile.GNU_FORMAT) + TABLE)


def a_written_table_keeps_every_bit():
    random = np.random.default_rng(1)
    real = random.standard_normal((3, 4)) * 10.0 ** random.integers(-30, 30, (3, 4))
    for matrix in (real, real.astype("f4"), real + 1j / real, np.arange(12.0).reshape(3, 4)):
        np.save("I.npy", np.eye(3, dtype="f4"))
        np.save("B.npy", matrix)
        run("solve", "I.npy", "B.npy", "-o", "B.csv")
        wide = np.promote_types(matrix.dtype, float)
        np.testing.assert_array_equal(np.loadtxt("B.csv", wide, delimiter=","), matrix)
        assert_holds("B.csv", matrix)


def a_table_that_is_not_square_gets_advice():
    Path("years.csv").write_text("2019,2023\n4,2\n2,10\n")
    assert_refused("years.csv:decimal=point", "not square: add :header=yes")
    assert_refused("-", "not square: add :labels=yes", piped=b"7,4,2\n3,2,10\n")


def computed_covariances_are_factored():
    random = np.random.default_rng(2)
    Q = np.linalg.qr(random.standard_normal((50, 50)))[0]
    np.save("inverse.npy", np.linalg.inv(Q * np.geomspace(1, 1e5, 50) @ Q.T))
    X = random.standard_normal((500, 50)).astype("f4")
    product = X.T * random.random(500).astype("f4") @ X
    scipy.io.mmwrite("product.mtx", product, symmetry="general")
    for path, matrix in (("inverse.npy", np.load("inverse.npy")), ("product.mtx", product)):
        _, summary = run("chol", path, "-o", "L.npy")
        assert "asymmetry" in summary and "warning" not in summary, summary
        np.testing.assert_allclose(np.load("L.npy"), np.linalg.cholesky(matrix), atol=1e-4)
    assert "general" in run("inv", "product.mtx")[1]


def without_libarchive():
    """Settings under which a library of that name is found first, and has none of its functions."""
    os.makedirs("stub", exist_ok=True)
    subprocess.run("cc -shared -x c /dev/null -o stub/libarchive.so.13".split(), check=True)
    return dict(LD_LIBRARY_PATH=os.path.abspath("stub"))


def only_archives_need_libarchive():
    settings = without_libarchive()
    assert_holds("-", piped=gzip.compress(TABLE), **settings)
    np.savez("A.npz", A)
    assert_refused("A.npz", "install libarchive", **settings)


def files_of_version_0_1_are_read_whole():
    """That version wrote these files. The zeros could pass for the end of a tar file."""
    small = np.array([[0.1, -2e-300], [1 / 3, 7e22]])
    zeros = np.zeros((2, 50000))
    zeros[-1, -1] = 5
    matrices = dict(real=small, complex=small * (1 + 2j), zeros=zeros)
    paths = sorted(RELEASED.iterdir())
    assert len(paths) == 10
    for settings in ({}, without_libarchive()):
        for path in paths:
            assert_holds(path, matrices[path.name.partition(".")[0]], **settings)


def an_array_may_hold_the_bytes_of_an_archive():
    write_zip("inner.zip", {"A.mtx": OTHER})
    payload = Path("inner.zip").read_bytes() + b"\nbegin 644 A\n"
    array = np.frombuffer(payload, np.uint8)[None]
    np.save("outer.npy", array)
    assert_holds("outer.npy", array)


def saved_samples_are_read_or_refused_as_named():
    if not os.environ.get("TRIFLAME_TEST_DATA"):
        raise unittest.SkipTest("TRIFLAME_TEST_DATA is not set")
    causes = dict(cut_short="cut off", empty_cell="empty", matlab="MATLAB", ragged="same number",
                  rutherford_boeing="Rutherford-Boeing", two_arrays="name one", utf16="UTF-16",
                  zero_based="counts from 1")
    paths = sorted(Path(os.environ["TRIFLAME_TEST_DATA"], "saved").iterdir())
    assert paths
    for path in paths:
        if path.name.startswith("refuse_"):
            cause = causes.get(path.stem.removeprefix("refuse_"), "")
            assert cause in run("inv", path, status=2)[1].replace(str(path), "")
            run("eigs", path, "-k", 1, status=2)
        else:
            assert_holds(path)
            smallest = np.loadtxt(io.StringIO(run("eigs", path, "-k", 1)[0]))[1]
            np.testing.assert_allclose(smallest, np.linalg.eigvalsh(A)[0])


TESTS = (compressed_files_are_read_and_verified, an_archive_gives_its_one_matrix,
         a_member_can_be_named, dense_npz_files_are_read, sparse_npz_files_are_read,
         eigs_reads_sparse_npz_files, a_faulty_sparse_npz_is_refused, huge_claims_are_refused,
         a_written_table_keeps_every_bit, computed_covariances_are_factored,
         a_table_that_is_not_square_gets_advice, only_archives_need_libarchive,
         files_of_version_0_1_are_read_whole,
         an_array_may_hold_the_bytes_of_an_archive, saved_samples_are_read_or_refused_as_named)

with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    print(f"1..{len(TESTS)}")
    for number, test in enumerate(TESTS, 1):
        try:
            test()
            print(f"ok {number} - {test.__name__}")
        except unittest.SkipTest as reason:
            print(f"ok {number} # SKIP {test.__name__}: {reason}")
        except AssertionError:
            print(f"not ok {number} - {test.__name__}")
            print("# " + traceback.format_exc().replace("\n", "\n# "))
