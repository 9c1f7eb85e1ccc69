"""PyTorch's autograd, on the host and on a GPU."""

import numpy as np
import pytest

import triflame
from support import definite, general, random, triangle
from test_arguments import ALL_CALLS

torch = pytest.importorskip("torch")

DIFFERENTIABLE = {"cholesky", "solve_triangular", "cho_solve", "inv_triangular", "cho_inverse"}
DIFFERENTIABLE |= {"solve"}

# The leading dimensions of a, and the shape of b.
SHAPES = [((), (3,)), ((), (2, 3, 2)), ((2,), (3,)), ((2, 1), (2, 3, 1))]


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("there is no GPU")
    return request.param


@pytest.fixture(params=list(enumerate("DdDd")), ids=str)
def check(request, device):
    """Check the first and second derivatives of function(a) or function(a, b)."""
    (batch, b_shape), dtype = SHAPES[request.param[0]], request.param[1]
    rng = np.random.default_rng(request.param[0])

    def run(function, kind, takes_b=True):
        arrays = [kind(rng, batch + (3, 3), dtype)] + [random(rng, b_shape, dtype)] * takes_b
        inputs = [torch.tensor(x, device=device, requires_grad=True) for x in arrays]
        plain = function(*(x.detach() for x in inputs))
        torch.testing.assert_close(function(*inputs), plain, rtol=1e-13, atol=1e-13)
        assert torch.autograd.gradcheck(function, inputs, fast_mode=len(b_shape) + len(batch) > 1)
        assert torch.autograd.gradgradcheck(function, inputs, fast_mode=True)

    return run


@pytest.mark.parametrize("lower", [False, True])
def test_cholesky_and_its_solve_and_inverse(check, lower):
    check(lambda a: triflame.cholesky(a, lower), definite, False)
    check(lambda c, b: triflame.cho_solve((c, lower), b), triangle)
    check(lambda c: triflame.cho_inverse((c, lower)), triangle, False)


@pytest.mark.parametrize("lower, unit, trans", [(0, 0, 0), (1, 0, 1), (1, 1, 2), (0, 1, 2)])
def test_triangular_solve_and_inverse(check, lower, unit, trans):
    check(lambda a, b: triflame.solve_triangular(a, b, trans, lower, unit), triangle)
    check(lambda a: triflame.inv_triangular(a, lower, unit), triangle, False)


def test_solve(check):
    check(triflame.solve, general)
    check(lambda a, b: triflame.solve(a.real, b.real, transposed=True), general)
    for k, structure in enumerate(["pos", "sym", "her", "diagonal", "tridiagonal"]):
        check(lambda a, b: triflame.solve(a, b, k % 2, assume_a=structure), triangle)
    check(lambda a, b: triflame.solve(a, b, assume_a="lower triangular"), triangle)


def test_a_likelihood_has_pytorchs_own_gradient(device):
    x = torch.linspace(0, 1, 300, dtype=torch.float64, device=device)
    y = torch.sin(7 * x)[:, None]

    def gradient(cholesky, solve):
        logs = torch.tensor([-1.5, -4.0], dtype=x.dtype, device=device, requires_grad=True)
        kernel = torch.exp(-(((x[:, None] - x) / logs[0].exp()) ** 2))
        c = cholesky(kernel + logs[1].exp() * torch.eye(300, dtype=x.dtype, device=device))
        ((y * solve(c)).sum() / 2 + c.diagonal().log().sum()).backward()
        return logs.grad

    ours = gradient(triflame.cholesky, lambda c: triflame.cho_solve((c, False), y))
    theirs = gradient(torch.linalg.cholesky, lambda c: torch.cholesky_solve(y, c))
    torch.testing.assert_close(ours, theirs, rtol=1e-9, atol=0)


@pytest.mark.parametrize("name", [*ALL_CALLS, "eigsh"])
def test_a_gradient_is_never_dropped_in_silence(name):
    a, b = torch.eye(2, dtype=torch.float64) + 1, torch.ones(2, dtype=torch.float64)

    def call(a):
        if name == "eigsh":
            return triflame.eigsh(a, 1, which="SA")
        return getattr(triflame, name)(*ALL_CALLS[name](a, b))

    with torch.autograd.forward_ad.dual_level(), pytest.raises(RuntimeError):
        call(torch.autograd.forward_ad.make_dual(a, a))
    a.requires_grad_()
    with torch.no_grad():
        call(a)
    if name in DIFFERENTIABLE:
        assert call(a).requires_grad
    else:
        with pytest.raises(RuntimeError, match="not differentiable"):
            call(a)


def test_a_tensor_that_autograd_needs_is_safe_from_overwriting():
    a = (torch.eye(2) + 1).requires_grad_()
    with torch.no_grad():
        triflame.cholesky(a, overwrite_a=True)
    triflame.cholesky(a, overwrite_a=True)
    assert a.tolist() == [[2, 1], [1, 2]]

    saved = torch.eye(2) + 1
    product = (a * saved).sum()
    triflame.cholesky(saved, overwrite_a=True)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        product.backward()


def test_failures_are_those_of_the_plain_calls():
    zeros, b = torch.zeros(2, 2, requires_grad=True), torch.ones(2)
    for call in triflame.solve, triflame.solve_triangular:
        with pytest.raises(triflame.LinAlgError):
            call(zeros, b)
        with pytest.raises(ValueError, match="NaN"):
            call(zeros + torch.eye(2), b / 0)
    with pytest.warns(triflame.LinAlgWarning):
        triflame.solve(zeros + torch.diag(torch.tensor([1, 1e-20])), b)


def test_torch_func_grad():
    a, b = torch.eye(2, dtype=torch.float64) + 1, torch.ones(2, dtype=torch.float64)
    ours = torch.func.grad(lambda a: triflame.solve(a, b).sum())(a)
    torch.testing.assert_close(ours, torch.func.grad(lambda a: torch.linalg.solve(a, b).sum())(a))
    ours = torch.func.grad(lambda b: triflame.cho_solve((triflame.cholesky(a), False), b).sum())(b)
    torch.testing.assert_close(ours, torch.linalg.solve(a, b))
