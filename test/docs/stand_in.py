"""Stands in for a command that a snippet cannot afford to run, and checks its arguments instead."""

import os
import re
import sys
from pathlib import Path

SOURCE = Path(os.environ["TRIFLAME_SOURCE"])
TRIFLAME = Path(os.environ["TRIFLAME_BUILD"]) / "bin/triflame"
PIP_OPTIONS = ("-v", "-w", "--no-deps", "--no-build-isolation", "--upgrade", "--user")
PIP_TARGETS = (".", "build", "cupy-cuda12x", "cupy-cuda13x", "jax", "threadpoolctl", "torch")


def run(program: Path, arguments: list[str]) -> None:
    os.execv(program, [str(program), *arguments])


def check_make(arguments: list[str]) -> None:
    """make -n would run the tests, as their recipe mentions $(MAKE)."""
    makefile = (SOURCE / "Makefile.in").read_text()
    targets = re.findall(r"^\.PHONY:(.*)", makefile, re.M)[0].split()
    for word in arguments:
        variable, equals, _ = word.partition("=")
        known = f"$({variable})" in makefile if equals else word in targets
        if not known and not re.fullmatch(r"-[js]\d*|\d+", word):
            sys.exit(f"the Makefile knows no {word}")


def check_script(name: str, arguments: list[str]) -> None:
    text = (SOURCE / name).read_text()
    for flag in (word.partition("=")[0] for word in arguments if word.startswith("--")):
        if not re.search(re.escape(flag) + r"(?![\w-])", text):
            sys.exit(f"{name} knows no {flag}")
    if name == "scripts/setup":
        # It reads its arguments in order, so it refuses a bad one before it comes to --help.
        run(SOURCE / name, [*arguments, "--help"])
    if name in ("scripts/build", "scripts/check"):
        check_make(arguments)


def check_pip(arguments: list[str]) -> None:
    """What is named without a scheme or a suffix must be this checkout, or a package it knows."""
    project = (SOURCE / "pyproject.toml").read_text()
    if arguments[:1] not in (["install"], ["wheel"]):
        sys.exit("a test knows only pip install and pip wheel")
    for option, word in zip(arguments, arguments[1:]):
        if option == "-w" or word in PIP_OPTIONS or re.search(r"^git\+\w+://|\.whl$|\.gz$", word):
            continue
        name, _, extra = word.rstrip("]").partition("[")
        if name not in PIP_TARGETS or (extra and f"\n{extra} = [" not in project):
            sys.exit(f"pip cannot install {word}")


def stand_in(name: str, arguments: list[str]) -> None:
    # Both programs read their options in order, and so refuse a bad one before they come to --help.
    if name == "triflame":
        needs_gpu = os.environ.get("TRIFLAME_DEVICES", "auto") not in ("auto", "cpu")
        run(TRIFLAME, arguments + ["--help"] * (needs_gpu or arguments[:1] == ["bench"]))
    elif name == "configure":
        run(SOURCE / name, ["--enable-option-checking=fatal", *arguments, "--help"])
    elif name in ("pip", "pip3"):
        check_pip(arguments)
    elif name == "make":
        check_make(arguments)
    elif (SOURCE / name).is_file():
        check_script(name, arguments)
    else:
        sys.exit(f"a test must not run {name}: let scripts/setup install the package")
