"""In single precision on a GPU, each operation's residual is at most twice that of IEEE products.

The library's own tests check the products. These check whole operations, at an order whose
residuals only a GPU can compute in good time.
"""

import pytest

import triflame
from support import TorchOnGpu

N = 6200


def definite(torch, kind, dtype):
    """Give a positive definite matrix, rounded to single precision."""
    options = {"dtype": torch.float64, "device": "cuda"}
    torch.manual_seed(0)
    if kind in ("smooth kernel", "narrow kernel"):
        x = torch.linspace(0, 1, N, **options)
        a = torch.exp(-(((x[:, None] - x) / (0.2 if kind == "smooth kernel" else 0.02)) ** 2))
        a.diagonal().add_(0.05)
    else:
        x = (torch.rand if kind == "positive" else torch.randn)(N, N, **options)
        a = x @ x.T / N
        a.diagonal().add_(0.5)
    if kind == "badly scaled":
        scales = torch.exp2(40 * torch.rand(N, **options) - 20)
        a *= scales * scales[:, None]
    if dtype.is_complex:
        phases = torch.exp(6j * torch.rand(N, **options))
        a = phases[:, None] * a * phases.conj()
    return (a * 2.0**-115 if kind == "nearly underflowing" else a).to(dtype)


def residuals(torch, a, factor):
    """Give each operation's residual, with its elements relative to the diagonal of `a`."""
    wide = torch.complex128 if a.is_complex() else torch.float64
    exact, lower = a.to(wide), factor.to(wide)
    roots = exact.diagonal().real.sqrt()
    identity = torch.eye(N, device="cuda")

    def size(residual, left=1, right=1):
        scaled = residual / (roots[:, None] ** left * roots**right)
        return torch.linalg.matrix_norm(scaled, 1).item()

    c = triflame.cholesky(a, lower=True).to(wide)
    x = triflame.solve_triangular(factor, a, lower=True).to(wide)
    sizes = {"chol": size(c @ c.mH - exact), "trsm": size(lower @ x - exact)}
    bound = N * 2.0**-23 * (lower.abs() @ x.abs()) + N * 2.0**-149
    assert ((lower @ x - exact).abs() <= bound).all()

    x = triflame.inv_triangular(factor, lower=True).to(wide)
    sizes["trinv"] = size(x @ lower - identity, 0, 0)
    x = triflame.cho_inverse((factor, True)).to(wide)
    sizes["inverse"] = size(lower @ (lower.mH @ x) - identity, 1, -1)
    q, r = triflame.qr(a)
    sizes["qr"] = size(q.to(wide) @ r.to(wide) - exact, 0, 1)
    lu, pivots = triflame.lu_factor(a)
    order = list(range(N))
    for row, other in enumerate(pivots.tolist()):
        order[row], order[other] = order[other], order[row]
    lu = lu.to(wide)
    sizes["lu"] = size((lu.tril(-1) + identity) @ lu.triu() - exact[order], 0, 1)
    return sizes


@pytest.mark.parametrize("dtype", ["float32", "complex64"])
@pytest.mark.parametrize(
    "kind",
    ["signed", "positive", "smooth kernel", "narrow kernel", "badly scaled", "nearly underflowing"],
)
def test_residuals_on_the_gpu(kind, dtype, monkeypatch):
    torch = TorchOnGpu(monkeypatch).torch
    a = definite(torch, kind, getattr(torch, dtype))
    factor = triflame.cholesky(a, lower=True)
    split = residuals(torch, a, factor)
    monkeypatch.setenv("TRIFLAME_IEEE_PRODUCTS", "1")
    ieee = residuals(torch, a, factor)
    if split == ieee:
        pytest.skip("this card does not split its products")
    ratios = {name: round(split[name] / ieee[name], 2) for name in split}
    print(kind, dtype, ratios)
    assert all(ratio <= 2 for ratio in ratios.values()), ratios
