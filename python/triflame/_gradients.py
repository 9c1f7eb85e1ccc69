"""Derivatives for PyTorch's autograd. This module is imported when a tensor first needs one.

Each is the derivative of what the function really reads: the other triangle gets zeros. A backward
pass is made of differentiable solves, so it can be differentiated again.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.autograd import Function

from . import _cholesky, _native, _triangular
from ._arrays import Library, gather
from ._condition import CHOLESKY, LU, TRIANGLE, check_factors
from ._lu import solve_with_lu
from ._shapes import check_rows, right_hand_sides, shaped_like
from ._structure import (
    DEFINITE,
    DIAGONAL,
    GENERAL,
    LOWER,
    SYMMETRIC,
    TRIANGLES,
    TRIDIAGONAL,
    Structure,
)
from ._systems import factor_by_lu


def _triangle(a: Tensor, lower: bool, is_strict: bool = False) -> Tensor:
    return a.tril(-int(is_strict)) if lower else a.triu(int(is_strict))


def _as_columns(a: Tensor, b: Tensor) -> Tensor:
    check_rows(a, b)
    return b[:, None] if b.ndim == 1 else b


class Inspection(Function):
    """Runs a check on tensors as they are stored. Under torch.func, only a Function sees that."""

    @staticmethod
    def forward(check: Callable[..., None], *tensors: Tensor) -> None:
        library, dtype, arrays = gather("", [a.detach() for a in tensors], waits=False)
        check(library, dtype, *arrays)

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        pass


def check_system(a: Tensor, b: Tensor, check_finite: bool, check_pivots: bool = False) -> None:
    """Make the checks of the elements that the solves below leave out."""

    def check(library: Library, dtype: Any, a: Tensor, b: Tensor) -> None:
        a = library.input(a, dtype, check_finite)
        if check_finite:
            library.input(b, dtype, True)
        if check_pivots:
            _triangular.check_diagonal(library, a)

    if check_finite or check_pivots:
        Inspection.apply(check, a, b)


def _check_condition(factors: Tensor, kind: int, lower: bool) -> None:
    def check(library: Library, dtype: Any, factors: Tensor) -> None:
        check_factors(library, library.input(factors, dtype, False), kind, lower)

    if factors.numel():
        Inspection.apply(check, factors)


class TriangularSolve(Function):
    """X = inv(A) B."""

    @staticmethod
    def forward(a: Tensor, b: Tensor, lower: bool, unit_diagonal: bool) -> Any:
        library, dtype, _ = gather("", (a, b), waits=False, is_differentiable=True)
        trans = 2 * a.is_conj()  # A lazy adjoint need not be copied.
        x = right_hand_sides(library, a, b, dtype, False, False)
        a = library.input(a.mH if trans else a, dtype, False)
        library.run(_native.trsm, a, x, bool(lower) != bool(trans), unit_diagonal, trans)
        return x

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        a, _, ctx.lower, ctx.unit_diagonal = inputs
        ctx.save_for_backward(a, output)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> Any:
        a, x = ctx.saved_tensors
        for_b = _divide(a.mH, gradients[0], not ctx.lower, ctx.unit_diagonal)
        if not ctx.needs_input_grad[0]:
            return None, for_b, None, None
        return -_triangle(for_b @ x.mH, ctx.lower, ctx.unit_diagonal), for_b, None, None


def _divide(a: Tensor, b: Tensor, lower: bool, unit_diagonal: bool = False) -> Any:
    return TriangularSolve.apply(a, b, lower, unit_diagonal)


def solve_triangular(a: Tensor, b: Tensor, trans: int, lower: bool, unit_diagonal: bool) -> Any:
    columns = _as_columns(a, b)
    if trans:
        a, lower = a.mT if trans == 1 else a.mH, not lower
    return shaped_like(b, _divide(a, columns, lower, unit_diagonal))


def cho_solve(c: Tensor, b: Tensor, lower: bool, check_finite: bool) -> Any:
    columns = _as_columns(c, b)
    check_system(c, b, check_finite)
    factor = c if lower else c.mH
    return shaped_like(b, _divide(factor.mH, _divide(factor, columns, True), False))


class TriangularInverse(Function):
    @staticmethod
    def forward(
        a: Tensor, lower: bool, unit_diagonal: bool, check_finite: bool, check_pivots: bool
    ) -> Any:
        return _triangular.inv_triangular(
            a.detach(), lower, unit_diagonal, False, check_finite, check_pivots=check_pivots
        )

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        a, ctx.lower, ctx.unit_diagonal, _, _ = inputs
        ctx.save_for_backward(a)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> Any:
        (a,) = ctx.saved_tensors
        half = _divide(a, gradients[0].mH, ctx.lower, ctx.unit_diagonal)
        whole = _divide(a.mH, half.mH, not ctx.lower, ctx.unit_diagonal)  # inv(A') G inv(A')
        return -_triangle(whole, ctx.lower, ctx.unit_diagonal), None, None, None, None


class Cholesky(Function):
    @staticmethod
    def forward(a: Tensor, lower: bool, check_finite: bool) -> Any:
        return _cholesky.cholesky(a.detach(), lower, False, check_finite)

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        ctx.lower = inputs[1]
        ctx.save_for_backward(output)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> Any:
        (c,), (gradient,) = ctx.saved_tensors, gradients
        factor, gradient = (c, gradient) if ctx.lower else (c.mH, gradient.mH)
        product = (factor.mH @ gradient).tril()
        product.diagonal(0, -2, -1).mul_(0.5)
        half = _divide(factor.mH, product + product.mH, False)
        whole = _triangle(_divide(factor.mH, half.mH, False), ctx.lower)
        whole.diagonal(0, -2, -1).mul_(0.5)  # The other elements each stand for two.
        return whole, None, None


class CholeskyInverse(Function):
    """Y = inv(L L')."""

    @staticmethod
    def forward(factor: Tensor, check_finite: bool) -> Any:
        return _cholesky.cho_inverse((factor.detach(), True), False, check_finite)

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        ctx.save_for_backward(inputs[0], output)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> Any:
        (factor, inverse), (gradient,) = ctx.saved_tensors, gradients
        return -(inverse @ _divide(factor, gradient + gradient.mH, True).mH).tril(), None


def cho_inverse(c: Tensor, lower: bool, check_finite: bool) -> Any:
    return CholeskyInverse.apply(c if lower else c.mH, check_finite)


class Factored(Function):
    """The LU factors and pivots of A, which count as constants."""

    @staticmethod
    def forward(a: Tensor) -> Any:
        library, dtype, _ = gather("solve", (a,), is_differentiable=True)
        lu = library.copy(a, dtype, True)
        return lu, factor_by_lu(library, lu)

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        ctx.mark_non_differentiable(*output)


class GeneralSolve(Function):
    """X = inv(A) B or inv(A') B, given the factors of A. A is there only to take the gradient."""

    @staticmethod
    def forward(a: Tensor, b: Tensor, lu: Tensor, pivots: Tensor, is_adjoint: bool) -> Any:
        library, dtype, _ = gather("solve", (lu, b), is_differentiable=True)
        x = right_hand_sides(library, lu, b, dtype, False, False)
        return solve_with_lu(library, lu, pivots, x, 2 * is_adjoint)

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        a, _, lu, pivots, ctx.is_adjoint = inputs
        ctx.save_for_backward(a, lu, pivots, output)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> Any:
        a, lu, pivots, x = ctx.saved_tensors
        for_b = GeneralSolve.apply(a, gradients[0], lu, pivots, not ctx.is_adjoint)
        if not ctx.needs_input_grad[0]:
            return None, for_b, None, None, None
        return -(x @ for_b.mH if ctx.is_adjoint else for_b @ x.mH), for_b, None, None, None


def _complete(a: Tensor, structure: Structure, lower: bool) -> Tensor:
    """Build the whole matrix that the used elements of `a` stand for, in differentiable steps."""
    if structure is GENERAL:
        return a
    if structure is TRIDIAGONAL:
        return a.tril(1).triu(-1)
    strict, diagonal = _triangle(a, lower, True), a.diagonal(0, -2, -1)
    if structure is SYMMETRIC:
        return strict + strict.mT + torch.diag_embed(diagonal)
    return strict + strict.mH + torch.diag_embed(diagonal.real)


def solve(
    a: Tensor, b: Tensor, structure: Structure, lower: bool, transposed: bool, check_finite: bool
) -> Any:
    columns = _as_columns(a, b)
    check_system(a, b, check_finite, structure in TRIANGLES)
    if structure is DEFINITE:
        c = Cholesky.apply(a, lower, False)
        _check_condition(c, CHOLESKY, lower)
        return cho_solve(c, b, lower, False)
    if structure in TRIANGLES:
        a, lower = a.tril().triu() if structure is DIAGONAL else a, structure is LOWER
        _check_condition(a, TRIANGLE, lower)
        return solve_triangular(a, b, int(bool(transposed)), lower, False)
    a = _complete(a, structure, lower)
    lu, pivots = Factored.apply(a)
    _check_condition(lu, LU, False)
    return shaped_like(b, GeneralSolve.apply(a, columns, lu, pivots, bool(transposed)))
