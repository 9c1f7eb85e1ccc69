#!/usr/bin/env python3
"""Each public function has a comment in its header: beside it, or above it in its paragraph."""

import os
import re
from pathlib import Path
from typing import Iterator

HEADERS = sorted(Path(os.environ["TRIFLAME_SOURCE"]).glob("include/**/*.h"))
DECLARATION = re.compile(r"^(?!typedef)\w[\w *]*\b(FLA(?:SH)?_\w+)\([^;]*;( */\*)?", re.M)


def uncommented(header: str) -> Iterator[str]:
    for paragraph in header.split("\n\n"):
        functions = list(DECLARATION.finditer(paragraph))
        if functions:
            for function in functions:
                if not function[2] and not re.search(r"^/\*", paragraph[: function.start()], re.M):
                    yield function[1]


def main() -> None:
    sample = "/* a */\nint FLA_a(int,\n int);\nint FLA_b();\n\nint FLA_c(); /* c */\nint *FLA_d();"
    assert list(uncommented(sample)) == ["FLA_d"]
    print(f"1..{len(HEADERS)}")
    for number, header in enumerate(HEADERS, 1):
        bare = list(uncommented(header.read_text()))
        print("not ok" if bare else "ok", number, "-", header.name)
        for name in bare:
            print(f"# {name} has no comment")


if __name__ == "__main__":
    main()
