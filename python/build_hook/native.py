"""Builds the package with configure and make, and gives it copies of OpenBLAS and hwloc."""

import importlib.metadata
import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import NoReturn

from project import SOURCE, files_under, make_variable

# Under its own name, threadpoolctl and the drop-in would take it for the program's BLAS.
OPENBLAS = "libtriflame_openblas.so"


def stop(reason: str) -> NoReturn:
    sys.exit(f"\nTriflame cannot be built: {reason}")


def require(found: object, what: str, on_debian: str, on_fedora: str) -> None:
    if not found:
        stop(f"{what} is missing. To get it, run\n"
             f"  on Debian or Ubuntu:  sudo apt-get install {on_debian}\n"
             f"  on Fedora:            sudo dnf install {on_fedora}")


def compiler() -> list[str]:
    return shlex.split(os.environ.get("CC") or "cc")


def flags(*variables: str) -> list[str]:
    return [flag for variable in variables for flag in shlex.split(os.environ.get(variable, ""))]


def has_header(name: str) -> bool:
    command = [*compiler(), *flags("CPPFLAGS", "CFLAGS"), "-E", "-x", "c", "-"]
    return subprocess.run(command, input=f"#include <{name}>\n", text=True,
                          capture_output=True).returncode == 0


def check_prerequisites() -> None:
    if sys.platform != "linux" or platform.libc_ver()[0] != "glibc":
        stop("it needs Linux with the GNU C library.")
    if sysconfig.get_config_var("Py_GIL_DISABLED"):
        stop("a free-threaded Python has no stable ABI. Use an ordinary build of Python.")
    require(shutil.which(compiler()[0]) and has_header("stdio.h"),
            f"a C compiler ({compiler()[0]})", "build-essential", "gcc")
    require(shutil.which("make"), "make", "make", "make")
    python = f"python{sysconfig.get_python_version()}"
    require(Path(sysconfig.get_path("include"), "Python.h").exists(), "Python.h",
            f"{python}-dev", f"{python}-devel")
    require(has_header("hwloc.h"), "hwloc.h", "libhwloc-dev", "hwloc-devel")
    require(has_header("zlib.h"), "zlib.h", "zlib1g-dev", "zlib-devel")


def openblas_files(pattern: str) -> list[Path]:
    try:
        files = importlib.metadata.files("scipy-openblas32") or []
    except importlib.metadata.PackageNotFoundError:
        stop("scipy-openblas32 is missing. Run pip install scipy-openblas32, "
             "or leave out --no-build-isolation.")
    return [Path(file.locate()) for file in files if file.match(pattern)]


def licences() -> dict[str, Path]:
    """The licences of Triflame and of the libraries that the wheel has copies of."""
    return {"LICENSE": SOURCE / "LICENSE",
            "LICENSE-OpenBLAS.txt": openblas_files("LICENSE*")[0],
            "LICENSE-hwloc.txt": SOURCE / "python/build_hook/hwloc-licence.txt"}


def run(command: list[str], folder: Path) -> None:
    print(shlex.join(command), flush=True)
    if subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL).returncode != 0:
        stop(f"{command[0]} failed, for the reason above.")


def copy_openblas(folder: Path) -> None:
    """On some processors it comes with a Fortran runtime, which it finds in its own folder."""
    for library in openblas_files("lib/*.so*"):
        name = OPENBLAS if library.name.startswith("libscipy_openblas") else library.name
        shutil.copyfile(library, folder / name)


def copy_hwloc(folder: Path) -> str:
    """Returns the copy's name. That is new, so that the program's own hwloc is left alone."""
    probe = folder / "probe"
    trace = subprocess.run(
        [*compiler(), *flags("LDFLAGS"), "-shared", "-lhwloc", "-Wl,--trace", "-o", probe],
        text=True, capture_output=True).stdout
    probe.unlink(missing_ok=True)
    paths = re.findall(r"/.*/libhwloc\.so", trace)
    require(paths, "libhwloc.so", "libhwloc-dev", "hwloc-devel")
    library = Path(paths[0]).read_bytes()
    soname: bytes = re.findall(rb"libhwloc\.so\.\d+(?=\0)", library)[0]

    # A name of the same length can be replaced where it lies.
    name = soname.replace(b"libhwloc", b"libtfhwl")
    (folder / name.decode()).write_bytes(library.replace(soname + b"\0", name + b"\0", 1))
    return name.decode()


def cuda_options() -> list[str]:
    generations = os.environ.get("TRIFLAME_CUDA_ARCHS", "").strip()
    if generations == "none":
        return ["--without-cuda"]
    return ["--with-cuda", f"--with-cuda-archs={generations}"] if generations else []


def configure(folder: Path) -> None:
    """Leaves a folder alone if it was configured alike, so that make can keep its objects."""
    command = [
        "source/configure", "--prefix=/nonexistent", "--without-cholmod", *cuda_options(),
        f"--with-openblas={OPENBLAS}", "--with-openblas-prefix=scipy_",
        f"CC={shlex.join(compiler())}",
        f"CFLAGS={os.environ.get('CFLAGS', '-O2')}", f"CPPFLAGS={os.environ.get('CPPFLAGS', '')}",
        f"LDFLAGS=-Lbundled -Wl,-rpath-link,bundled {os.environ.get('LDFLAGS', '')}",
    ]
    settings = repr([str(SOURCE), command, os.environ.get("NVCC")])
    record = folder / "configured"
    if not record.exists() or record.read_text("utf-8") != settings:
        record.unlink(missing_ok=True)
        run(command, folder)
        record.write_text(settings, "utf-8")


def build_package(folder: Path) -> dict[str, Path]:
    """Builds in `folder`, and returns the files to install by their names in the wheel."""
    check_prerequisites()
    bundled = folder / "bundled"
    if folder.exists() and not bundled.exists() and any(folder.iterdir()):
        stop(f"TRIFLAME_BUILD_DIR is {folder}, which holds other files. Name a new folder.")
    bundled.mkdir(parents=True, exist_ok=True)
    for stale in [*bundled.iterdir(), folder / "source"]:
        stale.unlink(missing_ok=True)
    # Through this link, make never sees a space in the source's path.
    (folder / "source").symlink_to(SOURCE)
    copy_openblas(bundled)
    hwloc = copy_hwloc(bundled)
    configure(folder)
    run(["make", f"-j{len(os.sched_getaffinity(0))}", "python", "O=build", "WHEEL=yes",
         f"HWLOC_LIBS=-l:{hwloc}", f"PYTHON={sys.executable}"], folder)

    tree = folder / "build/python"
    for library in bundled.iterdir():
        shutil.copy(library, tree / "triflame/lib")
    run([str(tree / "triflame/bin/triflame"), "--version"], folder)
    has_cuda = make_variable(folder / "Makefile", "NVCC")
    print(f"The wheel has {'the' if has_cuda else 'no'} CUDA module.")
    files = {str(path.relative_to(tree)): path for path in files_under(tree)}
    return files | {"_triflame_command.py": SOURCE / "python/_triflame_command.py"}
