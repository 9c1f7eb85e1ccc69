"""The structures that `assume_a` names, and finding one by looking."""

from enum import Enum

from . import _native
from ._arrays import Array, Library


class Structure(Enum):
    GENERAL = "general"
    DIAGONAL = "diagonal"
    TRIDIAGONAL = "tridiagonal"
    LOWER = "lower triangular"
    UPPER = "upper triangular"
    SYMMETRIC = "symmetric"
    HERMITIAN = "hermitian"
    DEFINITE = "positive definite"


GENERAL, DIAGONAL, TRIDIAGONAL, LOWER, UPPER, SYMMETRIC, HERMITIAN, DEFINITE = Structure
TRIANGLES = (LOWER, UPPER, DIAGONAL)

_NAMES: dict[str, Structure] = {structure.value: structure for structure in Structure} | {
    "gen": GENERAL,
    "banded": GENERAL,
    "sym": SYMMETRIC,
    "her": HERMITIAN,
    "pos": DEFINITE,
}

# By the bits of _native.structure. A Hermitian matrix is worth a try of Cholesky.
_FOUND = (UPPER, LOWER, UPPER, DEFINITE, UPPER, LOWER, UPPER, GENERAL)


class UnknownStructure(KeyError, ValueError):
    """SciPy's inv raises the first, and its solve the second."""

    __str__ = ValueError.__str__


def structure_named(assume_a: str) -> Structure:
    if assume_a not in _NAMES:
        raise UnknownStructure(f"{assume_a} is not a recognized matrix structure")
    return _NAMES[assume_a]


def guess_structure(library: Library, a: Array) -> Structure:
    """Look at host arrays alone, where a general matrix shows itself in its first elements."""
    return _FOUND[int(library.run(_native.structure, a))] if library.is_on_host else GENERAL


def complete(library: Library, a: Array, structure: Structure, lower: bool) -> Array:
    """Overwrite `a` with the whole matrix that its used elements stand for."""
    if structure is GENERAL:
        return a
    if structure in (DIAGONAL, TRIDIAGONAL):
        width = int(structure is TRIDIAGONAL)
        return library.keep_band(a, width, width)
    if structure in (LOWER, UPPER):
        return library.keep_triangle(a, structure is LOWER)
    return library.mirror(a, lower, structure is not SYMMETRIC)
