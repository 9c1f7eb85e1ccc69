"""A folder that looks, to a snippet, like a checkout that has been built and installed."""

import gzip
import os
import re
import shlex
import shutil
import struct
import subprocess
import sys
from pathlib import Path

from stand_in import SOURCE

BUILD = Path(os.environ["TRIFLAME_BUILD"])
SYSTEM_PATH = f"/usr/bin:{os.environ['PATH']}"
ORDER = 100

# The reader's own programs, which the manual names but does not show.
PROGRAMS = {
    ".py": "from scipy import linalg\nassert linalg.cholesky([[4.0]]) == 2\n",
    ".f90": "real(8) :: a(1) = 4\ncall dpotrf('L', 1, a, 1, info)\nif (a(1) /= 2) stop 1\nend\n",
    ".c": "#include <FLAME.h>\nint main(void) { return !FLA_Version(); }\n",
}


def write_stand_in(path: Path, name: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        f"#!{sys.executable} -BS\n"
        "import sys\n"
        f"sys.path.insert(0, {str(Path(__file__).resolve().parent)!r})\n"
        f"__import__('stand_in').stand_in({name!r}, sys.argv[1:])\n"
    )
    path.chmod(0o755)


def prepare_home(home: Path, python: str | None) -> dict[str, str]:
    """Installs the build under test, and returns the environment of a user who has done so.

    Unless `python` is given, Python is the system's, with the package from `make python`.
    """
    prefix = home / ".local"
    subprocess.run(
        [os.environ["MAKE"], "-s", f"O={os.path.relpath(BUILD)}", "install", f"prefix={prefix}"],
        check=True,
    )
    for name in ("triflame", "make", "sudo", "apt", "apt-get", "pip", "pip3"):
        write_stand_in(home / "bin" / name, name)
    for name in ("python", "python3"):
        (home / "bin" / name).write_text(
            '#!/bin/sh\n'
            'case "$1 $2" in "-m pip") shift 2; exec pip "$@" ;; esac\n'
            # A real environment would put a real pip ahead of the stand-in.
            'case "$1 $2" in "-m venv") mkdir -p "$3/bin"; exec touch "$3/bin/activate" ;; esac\n'
            f'exec {shlex.quote(python or shutil.which("python3", path=SYSTEM_PATH))} "$@"\n')
        (home / "bin" / name).chmod(0o755)
    return os.environ | ({} if python else {"PYTHONPATH": str(BUILD / "python")}) | {
        "HOME": str(home),
        "PATH": f"{home}/bin:{SYSTEM_PATH}",
        "PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig",
        "PYTHONDONTWRITEBYTECODE": "1",
    }


def prepare_checkout(folder: Path) -> None:
    write_stand_in(folder / "build/bin/triflame", "triflame")
    (folder / "build/lib").symlink_to(BUILD / "lib")
    for name in ("examples", "include"):
        (folder / name).symlink_to(SOURCE / name)
    for script in (SOURCE / "configure", *SOURCE.glob(".ci/run"), *SOURCE.glob("scripts/*")):
        name = str(script.relative_to(SOURCE))
        write_stand_in(folder / name, name)


def matrix_file(name: str) -> bytes:
    """diag(1, 2, ...) is triangular and positive definite. b and x get one column, X eight."""
    n = {"b": 1, "x": 1, "X": 8}.get(name.partition(".")[0], ORDER)
    if ".npy" in name:
        header = f"{{'descr': '<f8', 'fortran_order': False, 'shape': ({ORDER}, {n})}}"
        values = [(i + 1) * (i == j) for i in range(ORDER) for j in range(n)]
        data = b"\x93NUMPY\1\0\x76\0" + f"{header:117}\n".encode()
        data += struct.pack(f"<{len(values)}d", *values)
    else:
        lines = ["%%MatrixMarket matrix coordinate real general", f"{ORDER} {n} {n}"]
        data = "\n".join(lines + [f"{k} {k} {k}" for k in range(1, n + 1)] + [""]).encode()
    return gzip.compress(data) if name.endswith(".gz") else data


def provide_inputs(folder: Path, code: str) -> None:
    """Makes up each file that the code names without a folder, unless it is there."""
    for name in re.findall(r"(?<![\w/.$-])\w[\w-]*\.(?:(?:mtx|npy)(?:\.gz)?|py|f90|c)\b", code):
        path = folder / name
        if not path.exists():
            program = PROGRAMS.get(path.suffix)
            path.write_bytes(program.encode() if program else matrix_file(name))
