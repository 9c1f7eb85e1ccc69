#!/usr/bin/env python3
"""A linear-attention layer with the delta rule, computed in chunks, by Triflame and by PyTorch.

Usage: linear_attention.py [TOKENS]

The layer keeps a state S. Each token has a key k, a value v, a query q and a rate beta:

    S += beta k (v - S' k)'        output = S' q

Within a chunk of 64 tokens, those steps become matrix products and the inverse of one unit lower
triangle. Every chunk of every head has such a triangle, and they are all inverted as one batch.
It runs on a GPU if there is one.
"""

import sys
import time
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

import triflame

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
CHUNK, WIDTH = 64, 64
HEADS = 128 if DEVICE == "cuda" else 8  # of all the sequences together

Inverse = Callable[[Tensor], Any]


def by_triflame(a: Tensor) -> Any:
    return triflame.inv_triangular(a, lower=True, unit_diagonal=True, check_finite=False)


def by_pytorch(a: Tensor) -> Any:
    identity = torch.eye(CHUNK, device=DEVICE)
    return torch.linalg.solve_triangular(a, identity, upper=False, unitriangular=True)


def in_chunks(x: Tensor) -> Tensor:
    return x.reshape(len(x), -1, CHUNK, x.shape[-1])


def triangles(k: Tensor, beta: Tensor) -> Tensor:
    """Below its diagonal, each says how the tokens of a chunk correct the later ones."""
    return in_chunks(beta * k) @ in_chunks(k).mT


def chunked_layer(inverse: Inverse, q: Tensor, k: Tensor, v: Tensor, beta: Tensor) -> Tensor:
    t = inverse(triangles(k, beta))
    w, u = t @ in_chunks(beta * k), t @ in_chunks(beta * v)
    q, k = in_chunks(q), in_chunks(k)
    scores = (q @ k.mT).tril()
    state, outputs = torch.zeros(len(q), WIDTH, WIDTH, device=DEVICE), []
    for j in range(q.shape[1]):
        changes = u[:, j] - w[:, j] @ state
        outputs.append(q[:, j] @ state + scores[:, j] @ changes)
        state = state + k[:, j].mT @ changes
    return torch.cat(outputs, 1)


def token_by_token(q: Tensor, k: Tensor, v: Tensor, beta: Tensor) -> Tensor:
    state, outputs = torch.zeros(len(q), WIDTH, WIDTH, device=DEVICE), []
    for token in zip(*(x.split(1, 1) for x in (q, k, v, beta))):
        query, key, value, rate = token
        state = state + key.mT @ (rate * (value - key @ state))
        outputs.append(query @ state)
    return torch.cat(outputs, 1)


def milliseconds(call: Callable[[], Tensor]) -> float:
    times = []
    for _ in range(8):
        start = time.perf_counter()
        call()[(0,) * 3].sum().item()  # Reading a number waits for the device.
        times.append(time.perf_counter() - start)
    return 1000 * min(times)


def main() -> None:
    tokens = max(int(sys.argv[1]) // CHUNK, 1) * CHUNK if len(sys.argv) > 1 else 8192
    torch.manual_seed(0)
    q, k, v = (torch.randn(HEADS, tokens, WIDTH, device=DEVICE) for _ in range(3))
    k, beta = k / k.norm(dim=-1, keepdim=True), torch.rand(HEADS, tokens, 1, device=DEVICE)
    a = triangles(k, beta)
    expected = token_by_token(*(x[:, : 4 * CHUNK] for x in (q, k, v, beta)))

    print(f"{a.shape[0] * a.shape[1]} triangles of order {CHUNK} on the {DEVICE} device")
    for name, inverse in ("Triflame", by_triflame), ("PyTorch", by_pytorch):
        outputs = chunked_layer(inverse, q, k, v, beta)[:, : 4 * CHUNK]
        error = ((outputs - expected).norm() / expected.norm()).item()
        alone = milliseconds(lambda: inverse(a))
        whole = milliseconds(lambda: chunked_layer(inverse, q, k, v, beta))
        print(f"{name}: inverses {alone:.2f} ms, whole layer {whole:.2f} ms, error {error:.1e}")
        if not error < 1e-5:
            sys.exit("the chunks do not agree with the recurrence")


if __name__ == "__main__":
    main()
