"""Runs an unchanged Python program with Triflame's drop-in ahead of its BLAS and LAPACK."""

import fcntl
import os
import re
import sys
from pathlib import Path
from typing import NoReturn

USAGE = """\
usage: python -m triflame SCRIPT [ARGUMENT...]
       python -m triflame -m MODULE [ARGUMENT...]
       python -m triflame -c CODE [ARGUMENT...]

Runs the program as python would, with Triflame computing the factorizations and triangular
routines that NumPy and SciPy call. Set TRIFLAME_LOG_CALLS=1 to see each call."""

DROP_IN = Path(__file__).absolute().parent / "lib" / "libtriflame_netlib.so.0"


def names_a_program(arguments: list[str]) -> bool:
    if not arguments or arguments in (["-m"], ["-c"]):
        return False
    return arguments[0].startswith(("-m", "-c")) or not arguments[0].startswith("-")


def interpreter_options() -> list[str]:
    """The words before `-m triflame`, which may be run together with them, as in `-Bmtriflame`."""
    *options, last = sys.orig_argv[1:len(sys.orig_argv) - len(sys.argv) + 1]
    flags = (last if last.startswith("-") else options.pop()).partition("m")[0]
    return options if flags == "-" else [*options, flags]


def path_for_the_loader(library: Path) -> str:
    """LD_PRELOAD has no quoting, so an awkward folder is named by a descriptor that stays open."""
    if not re.search("[ :$]", str(library)):
        return str(library)
    # The copy survives exec, and cannot take the number of a closed standard stream.
    folder = fcntl.fcntl(os.open(library.parent, os.O_PATH), fcntl.F_DUPFD, 10)
    return f"{os.path.realpath('/proc/self')}/fd/{folder}/{library.name}"


def with_preloaded(library: str, others: str) -> str:
    """The library comes before any preloaded BLAS, but AddressSanitizer has to be first."""
    first, *rest = re.split("[ :]", others, maxsplit=1)
    parts = [first, library, *rest] if "asan" in Path(first).name else [library, others]
    return ":".join(filter(None, parts))


def main(arguments: list[str]) -> NoReturn:
    if not names_a_program(arguments):
        wants_help = arguments in (["-h"], ["--help"])
        print(USAGE, file=sys.stdout if wants_help else sys.stderr)
        sys.exit(0 if wants_help else 2)
    if not os.access(DROP_IN, os.R_OK):
        sys.exit(f"triflame: cannot read {DROP_IN}; install the package again")
    preload = with_preloaded(path_for_the_loader(DROP_IN), os.environ.get("LD_PRELOAD", ""))
    command = [sys.executable, *interpreter_options(), *arguments]
    os.execve(sys.executable, command, {**os.environ, "LD_PRELOAD": preload})


if __name__ == "__main__":
    main(sys.argv[1:])
