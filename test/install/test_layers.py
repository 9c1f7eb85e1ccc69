#!/usr/bin/env python3
"""Includes point down the list of layers, and the command includes only base and FLAME.h."""

import os
import re
from pathlib import Path
from typing import Iterator

SOURCE = Path(os.environ["TRIFLAME_SOURCE"]) / "src"
INCLUDE = re.compile(r'^\s*#\s*(?:include|define\s+TYPED_LOOPS)\s*["<]([^">]+)[">]', re.M)
KINDS = ["c", "h", "cu", "cuh"]

# From the bottom. Folders in one layer may include each other.
LAYERS = [
    ["base"],
    ["kernels"],
    ["backends"],
    ["supermatrix"],
    ["dispatch"],
    ["batch"],
    ["blas"],
    ["lapack"],
    ["eigen"],
    ["io", "utilities"],
    ["mpi"],
    ["netlib", "scalapack"],
    ["cli", "bench"],
]
HEIGHT = {folder: height for height, layer in enumerate(LAYERS) for folder in layer}
COMMAND = LAYERS[-1]


def may_include(folder: str, other: str) -> bool:
    if folder in COMMAND:
        return other == "base" or other in COMMAND
    return other in HEIGHT and HEIGHT[other] <= HEIGHT[folder]


def violations(path: Path, text: str) -> Iterator[str]:
    folder = path.relative_to(SOURCE).parts[0]
    if folder not in HEIGHT:
        yield f"src/{folder} is in no layer"
        return
    for name in INCLUDE.findall(text):
        headers = [(start / name).resolve() for start in (path.parent, SOURCE)]
        found = [header for header in headers if header.is_file()]
        if name.startswith("flame/"):
            is_allowed = False  # FLAME.h includes these
        elif found:
            other = os.path.relpath(found[0], SOURCE.resolve()).split("/")[0]
            is_allowed = may_include(folder, other)
        else:
            is_allowed = True  # FLAME.h, or one of the system's
        if not is_allowed:
            yield f"src/{path.relative_to(SOURCE)} includes {name}"


def check_the_check() -> None:
    sample = '#include <math.h>\n#include "base/tile.h"\n#include "../cli/cli.h"\n'
    sample += '#include "io/formats.h"\n#include "FLAME.h"\n'
    for folder, count in ("kernels", 2), ("utilities", 1), ("bench", 1), ("new", 1):
        assert len(list(violations(SOURCE / folder / "sample.c", sample))) == count, folder


def main() -> None:
    check_the_check()
    folders = sorted(path for path in SOURCE.iterdir() if path.is_dir())
    print(f"1..{len(folders)}")
    for number, folder in enumerate(folders, 1):
        files = sorted(path for kind in KINDS for path in folder.rglob(f"*.{kind}"))
        found = [line for path in files for line in violations(path, path.read_text())]
        print("not ok" if found else "ok", number, "-", folder.name)
        for line in found:
            print("#", line)


if __name__ == "__main__":
    main()
