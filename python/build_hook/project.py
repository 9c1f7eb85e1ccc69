"""What the source tree says about the package."""

import re
import tomllib
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
PROJECT = tomllib.loads((SOURCE / "pyproject.toml").read_text("utf-8"))["project"]
VERSION = re.findall(r'#define TRIFLAME_VERSION "(.*)"',
                     (SOURCE / "include/flame/library.h").read_text("utf-8"))[0]
NAME_AND_VERSION = f"{PROJECT['name']}-{VERSION}"


def make_variable(makefile: Path, name: str) -> str:
    """The text that a makefile assigns to a variable."""
    text = makefile.read_text("utf-8").replace("\\\n", "")
    return str(re.findall(rf"^{name} =(.*)", text, re.M)[0].strip())


def files_under(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file()
                  and path.parent.name != "__pycache__" and not path.name.endswith("~"))


def distributed_files() -> list[Path]:
    """The files that `make dist` takes."""
    patterns = make_variable(SOURCE / "Makefile.in", "DISTRIBUTED").split()
    entries = [entry for pattern in patterns for entry in sorted(SOURCE.glob(pattern))]
    return [path for entry in entries
            for path in (files_under(entry) if entry.is_dir() else [entry])]


def core_metadata() -> str:
    fields = [
        ("Metadata-Version", "2.2"),
        ("Name", PROJECT["name"]),
        ("Version", VERSION),
        ("Summary", PROJECT["description"]),
        ("License", "BSD-3-Clause"),
        ("Requires-Python", PROJECT["requires-python"]),
        ("Description-Content-Type", "text/markdown"),
        *(("Classifier", classifier) for classifier in PROJECT["classifiers"]),
        *(("Requires-Dist", requirement) for requirement in PROJECT["dependencies"]),
    ]
    for extra, requirements in PROJECT["optional-dependencies"].items():
        fields.append(("Provides-Extra", extra))
        fields += [("Requires-Dist", f'{name}; extra == "{extra}"') for name in requirements]
    headers = "".join(f"{name}: {value}\n" for name, value in fields)
    return f"{headers}\n{(SOURCE / PROJECT['readme']).read_text('utf-8')}"


def entry_points() -> str:
    lines = (f"{name} = {function}\n" for name, function in PROJECT["scripts"].items())
    return "[console_scripts]\n" + "".join(lines)
