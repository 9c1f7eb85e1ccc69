#!/usr/bin/env python3
"""Compiles or runs each block of code in the manual, and each example in the command's help.

docs/contributing.md has the rules. Given an interpreter that has the package, this runs only the
blocks of Python, in that interpreter.
"""

import os
import re
import shutil
import string
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path
from typing import Callable, Iterator, NamedTuple

from playground import BUILD, prepare_checkout, prepare_home, provide_inputs
from stand_in import SOURCE, TRIFLAME

COMPILE = "cc -std=c11 -Wall -Wextra -Werror snippet.c $(pkg-config --cflags --libs triflame)"
NO_GPU = "no NVIDIA driver|not compiled with CUDA|No CUDA GPUs|cudaError(InsufficientDriver|NoDev)"


class Snippet(NamedTuple):
    page: str
    line: int
    language: str
    code: str


class Failure(Exception):
    pass


class Skipped(Exception):
    pass


def snippets_in(page: str, text: str) -> Iterator[Snippet]:
    for block in re.finditer(r"^ *```(\w*).*?\n(.*?)^ *```$", text, re.M | re.S):
        line = text.count("\n", 0, block.start()) + 1
        yield Snippet(page, line, block[1], textwrap.dedent(block[2]))


def help_of(*command: str) -> str:
    return subprocess.run([TRIFLAME, *command, "--help"], capture_output=True, text=True).stdout


def help_examples() -> Iterator[Snippet]:
    commands = re.findall(r"^  (\w+) ", help_of().partition("Commands")[2].split("\n\n")[0], re.M)
    assert "inv" in commands, "the help lists no commands"
    for command in [[], *([name] for name in commands)]:
        found = re.search(r"^Examples?:\n((?:  .*\n)+)", help_of(*command), re.M)
        code = found[1] if found else "echo the help has no example; false"
        yield Snippet(" ".join(["triflame", *command, "--help"]), 1, "sh", code)


def flattened(code: str) -> str:
    return " ".join(code.split())


def is_excerpt(code: str) -> bool:
    sources = (
        path
        for folder in ("examples", "include", "src", "test")
        for path in (SOURCE / folder).rglob("*.[ch]*")
    )
    return any(flattened(code) in flattened(path.read_text(errors="replace")) for path in sources)


class Reader:
    """Follows the manual, with a folder for each page."""

    def __init__(self, home: Path, python: str | None) -> None:
        self.home = home
        self.environment = prepare_home(home, python)
        self.modules = "numpy|scipy|torch|cupy|jax|threadpoolctl"
        if not python and not os.environ["HAVE_PYTHON"]:
            self.modules += "|triflame"

    def run(self, folder: Path, script: str) -> None:
        outcome = subprocess.run(
            ["bash", "-o", "pipefail", "-exc", script],
            cwd=folder, env=self.environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
            text=True,
        )
        if outcome.returncode == 0:
            return
        missing = re.search(rf"No module named '?({self.modules})'?$", outcome.stderr, re.M)
        if missing:
            raise Skipped(f"this Python has no {missing[1]}")
        if re.search(rf"^[\w.]*Error: .*({NO_GPU})", outcome.stderr, re.M):
            raise Skipped("there is no GPU")
        raise Failure(outcome.stderr)

    def try_shell(self, folder: Path, code: str) -> None:
        for program in re.findall(r"\bgfortran\b|^dot\b", code, re.M):
            if not shutil.which(program):
                raise Skipped(f"{program} is not installed")
        if "triflame-mpi" in code and not (BUILD / "lib/libtriflame_mpi.so").exists():
            raise Skipped("this build has no MPI libraries")
        # The shell's -e overlooks a failure before &&, so each such line also tests its status.
        self.run(folder, re.sub(r"^([^#\n]*&&[^#\n]*[^#\n\\&| ]) *(#.*)?$", r"\1 || exit", code,
                                flags=re.M))

    def try_c(self, folder: Path, code: str) -> None:
        source = folder / "snippet.c"
        if re.search(r"\bmain\(", code):
            source.write_text(code)
            self.run(folder, f"{COMPILE} -lm -o snippet; ./snippet")
        elif not is_excerpt(code):
            if not re.search(r"^\{", code, re.M):
                code = f"void snippet(void) {{\n{code}}}\n"
            objects = ", ".join(string.ascii_uppercase + "bxy")
            source.write_text(f"#include <FLAME.h>\nextern FLA_Obj {objects};\n{code}")
            self.run(folder, f": this is no excerpt; {COMPILE} -Wno-unused -fsyntax-only")

    def try_python(self, folder: Path, code: str) -> None:
        """A block that imports nothing continues the one before it."""
        program = folder / "snippet.py"
        if program.exists() and not re.search(r"^(import|from) ", code, re.M):
            code = program.read_text() + code
        program.write_text(code)
        self.run(folder, "python3 snippet.py")

    def try_text(self, _: Path, text: str) -> None:
        """Output, or a synopsis, whose flags must be in the help."""
        for command, rest in re.findall(r"^triflame (\w+)(.*(?:\n +.*)*)", text, re.M):
            shown = help_of(command)
            if not shown:
                raise Failure(f"there is no command {command}")
            for flag in re.findall(r"(?<![\w-])--?[a-z][\w-]*", rest):
                if flag not in re.findall(r"-[\w-]+", shown):
                    raise Failure(f"triflame {command} --help does not show {flag}")

    def follow(self, snippet: Snippet) -> None:
        rules = {"sh": self.try_shell, "c": self.try_c, "python": self.try_python,
                 "": self.try_text, "text": self.try_text}
        folder = self.home / "pages" / re.sub(r"\W", "_", snippet.page)
        if snippet.language not in rules:
            raise Failure(f"a block's language must be one of {list(rules)}")
        if not folder.exists():
            prepare_checkout(folder)
        provide_inputs(folder, snippet.code)
        rules[snippet.language](folder, snippet.code)

    def catches_mistakes(self) -> None:
        mistakes = [
            ("sh", "triflame inv A.mtx --lowre"),
            ("sh", "triflame bench trinv --sizes big && true\ntrue"),
            ("sh", "./configure --with-magic"),
            ("sh", "make instal"),
            ("sh", "scripts/setup --everything"),
            ("sh", "pip install triflame"),
            ("sh", "python3 -m pip install '.[tset]'"),
            ("python", "import torch\nmistake ="),
            ("python", "import nummpy"),
            ("c", "FLA_Trinv(A);\n"),
            ("c", "int main(void) { return 1; }"),
            ("", "triflame inv A [--right]"),
            ("c", "int mistake = ;\n"),
            ("bash", "true"),
        ]
        for language, code in mistakes:
            try:
                self.follow(Snippet("mistakes", 1, language, code))
            except Failure:
                continue
            raise Failure(f"this went unnoticed: {code}")


def report(number: int, name: str, trial: Callable[[], None]) -> None:
    try:
        trial()
        print(f"ok {number} - {name}")
    except Skipped as reason:
        print(f"ok {number} # SKIP {name}: {reason}")
    except Failure as failure:
        print(f"not ok {number} - {name}\n{textwrap.indent(str(failure), '# ')}")


def main() -> None:
    python = sys.argv[1] if len(sys.argv) > 1 else None
    snippets = list(help_examples())
    for page in [SOURCE / "README.md", *sorted(SOURCE.glob("docs/*.md"))]:
        snippets += snippets_in(str(page.relative_to(SOURCE)), page.read_text())
    if python:
        snippets = [snippet for snippet in snippets if snippet.language == "python"]
    print(f"1..{len(snippets) + 1}")
    with tempfile.TemporaryDirectory() as home:
        reader = Reader(Path(home), python)
        report(1, "mistakes are caught", reader.catches_mistakes)
        for number, snippet in enumerate(snippets, 2):
            report(number, f"{snippet.page}:{snippet.line}", lambda: reader.follow(snippet))


if __name__ == "__main__":
    main()
