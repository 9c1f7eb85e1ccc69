"""The hooks that pip calls to make a wheel or an sdist, as PEP 517 defines them."""

import base64
import hashlib
import io
import os
import stat
import sysconfig
import tarfile
import tempfile
import zipfile
from pathlib import Path

import native
import project

DIST_INFO = f"{project.NAME_AND_VERSION}.dist-info"

# The wheel needs a C library as new as this machine's, so it makes no manylinux promise.
TAG = "cp311-abi3-" + sysconfig.get_platform().replace("-", "_")


def metadata_files() -> dict[str, str]:
    return {
        f"{DIST_INFO}/METADATA": project.core_metadata(),
        f"{DIST_INFO}/entry_points.txt": project.entry_points(),
        f"{DIST_INFO}/WHEEL":
            f"Wheel-Version: 1.0\nGenerator: triflame\nRoot-Is-Purelib: false\nTag: {TAG}\n",
    }


def add_to_wheel(wheel: zipfile.ZipFile, name: str, data: bytes, executable: bool = False) -> str:
    """Returns the file's line of the RECORD."""
    member = zipfile.ZipInfo(name)
    member.external_attr = (stat.S_IFREG | (0o755 if executable else 0o644)) << 16
    wheel.writestr(member, data, zipfile.ZIP_DEFLATED)
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(data)}\n"


def write_wheel(path: Path, files: dict[str, Path]) -> None:
    with zipfile.ZipFile(path, "w") as wheel:
        record = [add_to_wheel(wheel, name, file.read_bytes(), os.access(file, os.X_OK))
                  for name, file in files.items()]
        record += [add_to_wheel(wheel, name, text.encode())
                   for name, text in metadata_files().items()]
        record.append(f"{DIST_INFO}/RECORD,,\n")
        add_to_wheel(wheel, f"{DIST_INFO}/RECORD", "".join(record).encode())


def prepare_metadata_for_build_wheel(metadata_directory: str,
                                     config_settings: object = None) -> str:
    Path(metadata_directory, DIST_INFO).mkdir(parents=True, exist_ok=True)
    for name, text in metadata_files().items():
        Path(metadata_directory, name).write_text(text, "utf-8")
    return DIST_INFO


def build_wheel(wheel_directory: str, config_settings: object = None,
                metadata_directory: str | None = None) -> str:
    name = f"{project.NAME_AND_VERSION}-{TAG}.whl"
    with tempfile.TemporaryDirectory(prefix="triflame-") as scratch:
        folder = Path(os.environ.get("TRIFLAME_BUILD_DIR") or scratch).resolve()
        files = native.build_package(folder)
        files |= {f"{DIST_INFO}/licenses/{file_name}": path
                  for file_name, path in native.licences().items()}
        write_wheel(Path(wheel_directory, name), files)
    return name


def without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    name = f"{project.NAME_AND_VERSION}.tar.gz"
    metadata = project.core_metadata().encode()
    with tarfile.open(Path(sdist_directory, name), "w:gz") as archive:
        for path in project.distributed_files():
            archive.add(path, f"{project.NAME_AND_VERSION}/{path.relative_to(project.SOURCE)}",
                        filter=without_owner)
        member = tarfile.TarInfo(f"{project.NAME_AND_VERSION}/PKG-INFO")
        member.size = len(metadata)
        archive.addfile(member, io.BytesIO(metadata))
    return name
