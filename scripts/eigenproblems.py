"""Meshes and graphs for the eigensolver's benchmark and tests, as SciPy's sparse matrices."""

import itertools
from functools import reduce
from typing import Any, NamedTuple, Sequence

import numpy
import scipy.sparse
from numpy.typing import NDArray

Array = NDArray[numpy.float64]
STEEL_MODULUS, STEEL_POISSON, STEEL_DENSITY = 210e9, 0.3, 7850.0


class Pencil(NamedTuple):
    """A x = lambda B x, where no B is the identity."""

    A: Any
    B: Any = None


def laplacian(side: int, dimensions: int = 3) -> Any:
    line = scipy.sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], (side, side), format="csr")
    return reduce(lambda a, b: scipy.sparse.kronsum(a, b, "csr"), [line] * dimensions)


def laplacian_values(side: int, k: int, dimensions: int = 3) -> Array:
    line = 4 * numpy.sin(numpy.arange(1, min(side, k) + 1) * numpy.pi / (2 * side + 2)) ** 2
    return numpy.sort(reduce(numpy.add.outer, [line] * dimensions), axis=None)[:k]


def graph_laplacian(n: int, starts: Any, ends: Any, weights: Any) -> Any:
    edges = scipy.sparse.csr_matrix((weights * numpy.ones(len(starts)), (starts, ends)), (n, n))
    edges = edges + edges.T
    return (scipy.sparse.diags(edges @ numpy.ones(n)) - edges).tocsr()


def hub(n: int) -> Any:
    """A chain whose first node is weakly tied to every tenth."""
    chain, tenths = numpy.arange(1, n), numpy.arange(10, n, 10)
    return graph_laplacian(n, chain - 1, chain, 1) + graph_laplacian(n, 0 * tenths, tenths, 1e-4)


def tree(n: int, seed: int = 0) -> Any:
    """Each node hangs from a random earlier one."""
    nodes = numpy.arange(1, n)
    return graph_laplacian(n, numpy.random.default_rng(seed).integers(nodes), nodes, 1)


def steel_element(sizes: Sequence[float]) -> tuple[Array, Array]:
    """The stiffness and mass of a bilinear element in plane stress, or of a trilinear brick."""
    d = len(sizes)
    shear = STEEL_MODULUS / (2 + 2 * STEEL_POISSON)
    lame = 2 * shear * STEEL_POISSON / (1 - (d - 1) * STEEL_POISSON)

    def integrals(i: int, j: int) -> Any:
        """Of the products of two shape functions, differentiated along the axes i and j."""
        factors = []
        for axis, h in enumerate(sizes):
            by_case = [[[h / 3, h / 6], [h / 6, h / 3]], [[-0.5, -0.5], [0.5, 0.5]],
                       [[-0.5, 0.5], [-0.5, 0.5]], [[1 / h, -1 / h], [-1 / h, 1 / h]]]
            factors.append(numpy.array(by_case[(axis == i) + 2 * (axis == j)]))
        return reduce(numpy.kron, factors)

    unit = numpy.eye(d)
    K = sum(
        numpy.kron(
            lame * integrals(i, j) + shear * integrals(j, i), numpy.outer(unit[i], unit[j]))
        + numpy.kron(shear * integrals(i, j) * (i == j), unit)
        for i, j in itertools.product(range(d), repeat=2)
    )
    return numpy.asarray(K), STEEL_DENSITY * numpy.kron(integrals(-1, -1), unit)


def assemble(element: Array, unknowns: NDArray[Any]) -> Any:
    """Each row of `unknowns` has those of one element."""
    width = unknowns.shape[1]
    places = unknowns.repeat(width, axis=1).ravel(), numpy.tile(unknowns, width).ravel()
    M = scipy.sparse.csr_matrix((numpy.tile(element.ravel(), len(unknowns)), places))
    return (M + M.T) / 2


def steel_block(counts: Sequence[int], lengths: Sequence[float], clamped: bool = True) -> Pencil:
    """A plate or a solid with so many elements along each axis. It is clamped at x = 0, or free."""
    d = len(counts)
    nodes = numpy.arange(numpy.prod(numpy.add(counts, 1)), dtype=numpy.int32)
    nodes = nodes.reshape(numpy.add(counts, 1))
    corners = [nodes[tuple(slice(c, c + count) for c, count in zip(corner, counts))].ravel()
               for corner in itertools.product((0, 1), repeat=d)]
    unknowns = numpy.stack([d * corner + axis for corner in corners for axis in range(d)], axis=1)
    first = d * nodes[0].size if clamped else 0
    elements = steel_element([length / count for length, count in zip(lengths, counts)])
    return Pencil(*(assemble(element, unknowns)[first:, first:] for element in elements))


def beam(count: int, clamped: bool = True) -> Pencil:
    """A steel rod of 2 m in bending. Its masses are lumped, so the rotations have none."""
    h, area, inertia = 2 / count, 1e-4, 1e-8 / 12
    element = numpy.array([[12, 6 * h, -12, 6 * h], [6 * h, 4 * h * h, -6 * h, 2 * h * h],
                           [-12, -6 * h, 12, -6 * h], [6 * h, 2 * h * h, -6 * h, 4 * h * h]])
    unknowns = 2 * numpy.arange(count)[:, None] + numpy.arange(4)
    K = assemble(STEEL_MODULUS * inertia / h**3 * element, unknowns)
    M = assemble(STEEL_DENSITY * area * h / 2 * numpy.diag([1.0, 0, 1, 0]), unknowns)
    first = 2 if clamped else 0
    return Pencil(K[first:, first:], M[first:, first:])
