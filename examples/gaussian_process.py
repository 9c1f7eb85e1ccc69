#!/usr/bin/env python3
"""Gaussian-process regression with fitted hyperparameters, by Triflame and by PyTorch alone.

Usage: gaussian_process.py [POINTS]

It fits a length scale for each input, the signal's variance and the noise's, by maximizing the
marginal likelihood with L-BFGS. It runs on a GPU if there is one.
"""

import math
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

import triflame

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
NOISE = 0.1


@dataclass
class Solver:
    name: str
    cholesky: Callable[[Tensor], Any]  # the lower factor
    solve: Callable[[Tensor, Tensor], Any]  # from that factor
    inverse: Callable[[Tensor], Any]  # likewise


TRIFLAME = Solver(
    "Triflame",
    lambda k: triflame.cholesky(k, lower=True),
    lambda c, b: triflame.cho_solve((c, True), b),
    lambda c: triflame.cho_inverse((c, True)),
)
PYTORCH = Solver(
    "PyTorch",
    torch.linalg.cholesky,
    lambda c, b: torch.cholesky_solve(b, c),
    torch.cholesky_inverse,
)


def truth(x: Tensor) -> Tensor:
    """It changes quickly with the first input, slowly with the second, and not with the third."""
    return torch.sin(9 * x[:, :1]) * torch.cos(2 * x[:, 1:2])


def covariance(logs: Tensor, x: Tensor, z: Tensor) -> Tensor:
    """The logarithms are those of three length scales, and of the signal's and noise's variance."""
    x, z = x / logs[:3].exp(), z / logs[:3].exp()
    return torch.exp(x @ z.T - (x * x).sum(1)[:, None] / 2 - (z * z).sum(1) / 2 + logs[3])


def noisy_covariance(logs: Tensor, x: Tensor) -> Tensor:
    return covariance(logs, x, x) + torch.diag(logs[4].exp().expand(len(x)))


def fit(solver: Solver, x: Tensor, y: Tensor) -> tuple[Tensor, int]:
    """Give the fitted logarithms, and how often the likelihood was evaluated."""
    logs = torch.tensor([-1, -1, -1, 0, -3], dtype=x.dtype, device=DEVICE, requires_grad=True)
    optimizer: Any = torch.optim.LBFGS([logs], max_iter=15, line_search_fn="strong_wolfe")

    def evaluate() -> Tensor:
        optimizer.zero_grad()
        k: Any = noisy_covariance(logs, x)
        c = solver.cholesky(k.detach())
        weights = solver.solve(c, y)
        # The loss's gradient in K is (inv(K) - w w') / 2n. Autograd through cholesky and cho_solve
        # gives the same, but with four times the arithmetic.
        k.backward(solver.inverse(c).addmm_(weights, weights.T, alpha=-1).div_(2 * len(x)))
        loss: Tensor = ((y * weights).sum() / 2 + c.diagonal().log().sum()) / len(x)
        return loss

    optimizer.step(evaluate)
    return logs.detach(), optimizer.state[logs]["func_evals"]


def predict(solver: Solver, logs: Tensor, x: Tensor, y: Tensor, z: Tensor) -> tuple[Tensor, Tensor]:
    """Give the posterior's mean and standard deviation at the points z."""
    c, cross = solver.cholesky(noisy_covariance(logs, x)), covariance(logs, x, z)
    variances = logs[3].exp() - (cross * solver.solve(c, cross)).sum(0)
    return cross.T @ solver.solve(c, y), variances.sqrt()[:, None]


def main() -> None:
    n = int(sys.argv[1]) if len(sys.argv) > 1 else 8000 if DEVICE == "cuda" else 1000
    torch.manual_seed(0)
    x, z = (torch.rand(count, 3, dtype=torch.float64, device=DEVICE) for count in (n, 500))
    y = truth(x) + NOISE * torch.randn_like(x[:, :1])

    print(f"{n} points on the {DEVICE} device, with a noise of {NOISE}")
    for solver in TRIFLAME, PYTORCH:
        fit(solver, x[:200], y[:200])  # Each library starts up before the clock does.
        start = time.perf_counter()
        logs, evaluations = fit(solver, x, y)
        noise = math.exp(logs[4].item() / 2)
        seconds = time.perf_counter() - start

        mean, deviation = predict(solver, logs, x, y, z)
        error = (mean - truth(z)).square().mean().sqrt().item()
        covered = ((mean - truth(z)).abs() < 2 * deviation).double().mean().item()
        scales = ", ".join(f"{scale:.2f}" for scale in logs[:3].exp().tolist())
        print(f"{solver.name}: {seconds:.2f} s for {evaluations} evaluations")
        print(f"  length scales {scales}; noise {noise:.3f}")
        print(f"  test error {error:.4f}; {covered:.0%} of the truth is within two deviations")
        if not error < NOISE:
            sys.exit("the prediction is no better than the noisy data")


if __name__ == "__main__":
    main()
