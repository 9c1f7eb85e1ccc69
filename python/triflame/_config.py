"""The description of the library and of the machine that it runs on."""

from collections.abc import Iterator
from typing import Any, Literal, overload

from . import _native


def _lines(config: dict[str, Any]) -> Iterator[tuple[str, object]]:
    yield "version", f"Triflame {config['version']}"
    yield "processor", config["processor"]
    yield "threads", config["threads"]
    yield "blas", config["blas"] or config["blas error"]
    for device in config["devices"]:
        yield "device", (f"{device['label']}, {device['name']}, "
                         f"{device['free memory'] / 2**30:.1f} GiB free, {device['libraries']}")
    if not config["devices"]:
        yield "device", f"none: {config['devices error'] or 'the settings allow none'}"
    for device in config["unusable devices"]:
        yield "unusable", f"{device['label']}: {device['error']}"


@overload
def show_config(mode: Literal["stdout"] = "stdout") -> None: ...


@overload
def show_config(mode: Literal["dicts"]) -> dict[str, Any]: ...


def show_config(mode: str = "stdout") -> dict[str, Any] | None:
    """Show the version, the processor, the threads, the BLAS, and each GPU or why there is none.

    This starts the GPUs that ``TRIFLAME_DEVICES`` allows.

    Parameters
    ----------
    mode : {"stdout", "dicts"}
        Whether to print the description or to return it.

    Returns
    -------
    dict or None
        With ``mode="dicts"``, the keys are ``"version"``, ``"processor"``, ``"threads"``,
        ``"blas"``, ``"blas error"``, ``"devices"``, ``"unusable devices"`` and
        ``"devices error"``. An error is a text or None. A device has a ``"label"``, a ``"name"``,
        its ``"free memory"`` in bytes and its vendor's ``"libraries"``. An unusable one has a
        ``"label"`` and an ``"error"``.

    Examples
    --------
    >>> import triflame
    >>> triflame.show_config(mode="dicts")["threads"] >= 1
    True
    """
    if mode not in ("stdout", "dicts"):
        raise ValueError(f"mode must be 'stdout' or 'dicts', not {mode!r}")
    config = _native.describe_machine()
    if mode == "dicts":
        return config
    for name, value in _lines(config):
        print(f"{name:10} {value}")
    return None
