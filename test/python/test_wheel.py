"""What an installed wheel holds and needs, and its command."""

import base64
import hashlib
import importlib.metadata
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import triflame

PACKAGE = Path(triflame.__file__).parent
COMMAND = Path(sys.executable).with_name("triflame")

pytestmark = pytest.mark.skipif(not (PACKAGE.parent / "_triflame_command.py").exists(),
                                reason="the package is not from a wheel")


def output_of(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


def test_the_metadata_describe_the_package():
    wheel = importlib.metadata.distribution("triflame")
    required = [re.match(r"\w+", line)[0] for line in wheel.requires if "extra" not in line]
    assert required == ["numpy", "scipy"]
    assert wheel.version == triflame.show_config("dicts")["version"]
    assert f"Tag: cp311-abi3-linux_{os.uname().machine}\n" in wheel.read_text("WHEEL")
    assert (PACKAGE / "py.typed").exists()


def test_the_record_matches_the_files():
    files = [file for file in importlib.metadata.files("triflame") if file.hash]
    assert "triflame/lib/libtriflame_netlib.so.0" in map(str, files)
    for file in files:
        digest = hashlib.sha256(file.read_binary()).digest()
        assert base64.urlsafe_b64encode(digest).decode().rstrip("=") == file.hash.value, file


@pytest.mark.parametrize("name, holder", [
    ("LICENSE", "Triflame"), ("LICENSE-OpenBLAS.txt", "OpenBLAS"), ("LICENSE-hwloc.txt", "CNRS"),
])
def test_the_licences_are_included(name, holder):
    assert holder in importlib.metadata.distribution("triflame").read_text(f"licenses/{name}")


@pytest.mark.parametrize("file", ["_native.abi3.so", "bin/triflame", "lib/libtriflame_openblas.so"])
def test_no_numerical_library_comes_from_the_system(file):
    paths = re.findall(r"=> (.*?)(?: \(0x|$)", output_of("ldd", PACKAGE / file), re.M)
    outside = [path for path in paths if not Path(path).resolve().is_relative_to(PACKAGE.resolve())]
    assert any("libc.so" in path for path in outside)
    assert not [path for path in outside if re.search("not found|blas|lapack|hwl|fortran", path)]


def test_the_wheels_own_libraries_are_used_whatever_the_library_path(tmp_path):
    for name in ("libtriflame.so.0", "libtriflame_openblas.so"):
        (tmp_path / name).write_text("not a library")
    environment = os.environ | {"LD_LIBRARY_PATH": str(tmp_path)}
    maps = output_of(sys.executable, "-c", "import triflame; triflame.show_config(); "
                     "print(open('/proc/self/maps').read())", env=environment)
    assert "triflame/lib/libtriflame_openblas.so" in maps
    assert "triflame-private-copy" in maps
    assert re.search(r"^blas +OpenBLAS", output_of(COMMAND, "info", env=environment), re.M)


def test_the_command_inverts_a_matrix(tmp_path):
    np.save(tmp_path / "a.npy", np.array([[2.0, 0], [2, 4]]))
    output_of(COMMAND, "inv", "a.npy", "-o", "x.npy", cwd=tmp_path)
    assert np.load(tmp_path / "x.npy").tolist() == [[0.5, 0], [-0.25, 0.25]]


def test_the_command_reads_archives_and_writes_tables(tmp_path):
    np.savez_compressed(tmp_path / "system.npz", a=[[2.0, 0], [2, 4]], b=[1, 3])
    output_of(COMMAND, "solve", "system.npz:a", "system.npz:b", "-o", "x.csv", cwd=tmp_path)
    assert (tmp_path / "x.csv").read_text() == "0.5\n0.5\n"


def test_the_benchmark_has_openblas_as_a_peer():
    report = output_of(COMMAND, "bench", "chol", "--sizes", "20",
                       env=os.environ | {"TRIFLAME_DEVICES": "cpu"})
    assert re.search(r"^ +20( +\S+){3} +cpu( +[-+.e\d]+){3} +[.\d]+x", report, re.M), report


def test_the_command_keeps_its_exit_status():
    direct = subprocess.run([PACKAGE / "bin/triflame", "nonsense"], capture_output=True)
    started = subprocess.run([COMMAND, "nonsense"], capture_output=True)
    assert (started.returncode, started.stderr) == (direct.returncode, direct.stderr) != (0, b"")


def test_the_command_does_not_inherit_pythons_signals():
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as closed:
        assert subprocess.run([COMMAND, "--help"], stdout=closed).returncode == -signal.SIGPIPE
