"""What is particular to PyTorch, CuPy and JAX: their odd arrays, devices, streams and graphs."""

import subprocess
import sys

import numpy as np
import pytest

import triflame
from support import CuPy, Jax, TorchOnGpu, assert_agree, definite, general, random

L = [[2.0, 0.0], [1.0, 4.0]]


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture
def cuda(monkeypatch):
    return TorchOnGpu(monkeypatch).torch


@pytest.fixture
def cupy(monkeypatch):
    return CuPy(monkeypatch).cupy


def test_no_other_library_is_imported():
    code = "import sys, triflame; triflame.inv([[1.0]]); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "triflame" in modules and not {"torch", "cupy", "jax", "scipy"} & set(modules)


def test_odd_tensors(torch):
    a, b = torch.tensor([[2, 0], [1j, 4]]), torch.tensor([2, 9j])
    for x, y in (a.conj(), b), (a, b.conj()), (a.conj().imag + 3, b.conj().imag):
        expected = np.linalg.solve(np.tril(x.numpy(force=True)), y.numpy(force=True))
        assert_agree(triflame.solve_triangular(x, y, lower=True, overwrite_b=True), expected)
    for dtype, result in (torch.bfloat16, "f"), (torch.float16, "f"), (torch.int64, "d"):
        x = triflame.solve_triangular(torch.tensor(L).to(dtype), np.int8([2, 9]), lower=True)
        assert_agree(x.numpy(), np.array([1, 2], result))
    expanded = torch.tensor([2.0]).expand(2)
    triflame.solve_triangular(torch.tensor(L), expanded, lower=True, overwrite_b=True)
    assert expanded.tolist() == [2, 2]
    with torch.inference_mode():
        assert triflame.cholesky(4 * torch.eye(1), overwrite_a=True).item() == 2
    for bad in torch.eye(2).to_sparse(), torch.eye(2, device="meta"):
        with pytest.raises(ValueError):
            triflame.inv(bad)


def test_only_a_tensor_with_no_gaps_is_overwritten(torch):
    def members(*batch):
        return (4 * torch.eye(3)).expand(*batch, 3, 3).clone()

    for a, is_packed in [
        (members().mT, True),
        (members(2, 1, 4).mT, True),
        (members(4)[::4].mT, True),
        (members(4)[::2].mT, False),
        (members(2, 4).transpose(0, 1).mT, False),
        (members(4)[:, :2, :2].mT, False),
        (members().mT.expand(2, 3, 3), False),
    ]:
        c = triflame.cholesky(a, overwrite_a=True)
        assert (c is a) == is_packed and c.max() == 2 and a.max() == (2 if is_packed else 4)


@pytest.mark.filterwarnings("ignore:.*(FakeTensor|jit.trace)")
def test_tensors_without_elements_are_refused(torch):
    from torch._subclasses import FakeTensorMode

    freed = torch.ones(3, 2, 2)[1]
    freed.untyped_storage().resize_(0)
    with pytest.raises(RuntimeError, match="none in memory"):
        triflame.solve_triangular(freed, torch.ones(2))
    with FakeTensorMode(), pytest.raises(RuntimeError, match="none in memory"):
        triflame.inv(torch.eye(2))
    for transform in torch.func.functionalize, torch.vmap:
        with pytest.raises(RuntimeError, match="none in memory"):
            transform(triflame.inv)(torch.ones(1, 1, 1))
    if hasattr(torch.jit, "trace"):  # Recent releases have none.
        with pytest.raises(RuntimeError, match="cannot record"):
            torch.jit.trace(lambda a: triflame.cholesky(a), torch.eye(2))


def test_eigsh_widens_half_precision(torch):
    for a in torch.tensor([[2, 1], [1, 2]]).bfloat16(), np.float16([[2, 1], [1, 2]]):
        assert_agree(triflame.eigsh(a, 1, which="LA")[0], np.float32([3]))


def test_jax_in_single_precision_and_under_a_trace(monkeypatch):
    jax = Jax(monkeypatch).jax
    jax.config.update("jax_enable_x64", False)
    x = triflame.solve(jax.numpy.array([[2, 0], [1, 4]]), [2, 9])
    assert isinstance(x, jax.Array)
    assert_agree(x, np.float32([1, 2]))
    for transform in jax.jit, jax.jacobian:
        with pytest.raises(TypeError, match="concrete"):
            transform(triflame.inv)(jax.numpy.eye(2))
    constant = jax.numpy.eye(2)
    with pytest.raises(TypeError, match="concrete"):
        jax.jit(lambda scale: scale * triflame.cholesky(constant))(1.0)


def test_arrays_on_different_devices_are_refused(cuda, cupy):
    on_gpu = cuda.tensor(L, device="cuda")
    for a in on_gpu, cupy.array(L):
        for b in np.ones(2), cuda.ones(2):
            for arguments in (a, b), (b * b[:, None], a):
                with pytest.raises(ValueError, match="different devices"):
                    triflame.solve(*arguments)
    for b in [2, 9], cupy.array([2.0, 9.0]):
        x = triflame.solve_triangular(on_gpu, b, lower=True)
        assert x.is_cuda and x.tolist() == [1, 2]


@pytest.mark.parametrize("count", [1, 1000])
def test_torch_work_follows_the_current_stream(cuda, count):
    a = cuda.tensor([L] * count, device="cuda")
    b, late = cuda.zeros(count, 2, 1, device="cuda"), cuda.tensor([[6.0], [35.0]], device="cuda")
    cuda.cuda.synchronize()
    for _ in range(3):
        with cuda.cuda.stream(cuda.cuda.Stream()):
            b.zero_()
            cuda.cuda._sleep(50_000_000)
            b.copy_(late)
            x = triflame.cho_solve((a, True), b, overwrite_b=True, check_finite=False)
            assert (x + 0).tolist() == [[[0.5], [2]]] * count


def test_cupy_work_follows_the_current_stream(cupy):
    spin = cupy.RawKernel(
        'extern "C" __global__ void spin() { long t = clock64(); while (clock64() - t < 5e7); }',
        "spin",
    )
    a, b, late = cupy.array(L), cupy.zeros(2), cupy.array([6.0, 35.0])
    cupy.cuda.runtime.deviceSynchronize()
    for _ in range(3):
        with cupy.cuda.Stream(non_blocking=True):
            b.fill(0)
            spin((1,), (1,), ())
            b[...] = late
            x = triflame.cho_solve((a, True), b, overwrite_b=True, check_finite=False)
            assert (x + 0).tolist() == [0.5, 2]


@pytest.mark.parametrize("shape", [(20, 20), (700, 700), (500, 24, 24), (3, 200, 200)])
def test_a_cuda_graph_replays_a_factorization_and_a_solve(cuda, shape):
    rng = np.random.default_rng(0)
    a = cuda.zeros(shape, dtype=cuda.float64, device="cuda")
    b = cuda.zeros(shape[:-1] + (2,), dtype=cuda.float64, device="cuda")
    graph = cuda.cuda.CUDAGraph()
    with cuda.cuda.graph(graph):
        c, info = triflame.cholesky_ex(a, lower=True)
        for call in triflame.cholesky, triflame.inv, lambda c: triflame.cho_solve((c, True), b):
            with pytest.raises(RuntimeError, match="cannot be captured"):
                call(c)
        x = triflame.cho_solve((c, True), b, check_finite=False)
        unchecked = {"lower": True, "check_finite": False, "check_pivots": False}
        half = triflame.solve_triangular(c, b, **unchecked)
        again = triflame.solve_triangular(c, half, "T", **unchecked)
    for _ in range(2):
        given = definite(rng, shape), random(rng, tuple(b.shape))
        a.copy_(cuda.from_numpy(given[0])), b.copy_(cuda.from_numpy(given[1]))
        graph.replay()
        assert_agree(x.cpu().numpy(), np.linalg.solve(*given))
        assert_agree(again.cpu().numpy(), np.linalg.solve(*given))
        assert not info.any()
    a.neg_()
    graph.replay()
    assert (info == 1).all()


@pytest.mark.parametrize("shape", [(20, 20), (1100, 1100), (500, 24, 24), (3, 200, 200)])
def test_a_cuda_graph_replays_unchecked_calls(cuda, shape):
    a = cuda.zeros(shape, dtype=cuda.float64, device="cuda")
    graph = cuda.cuda.CUDAGraph()
    with cuda.cuda.graph(graph):
        for call in triflame.lu_factor, triflame.inv_triangular:
            with pytest.raises(RuntimeError, match="cannot be captured"):
                call(a, check_finite=False)
        lu, piv = triflame.lu_factor(a, check_finite=False, check_pivots=False)
        x = triflame.inv_triangular(lu, check_finite=False, check_pivots=False)
    given = general(np.random.default_rng(0), shape)
    a.copy_(cuda.from_numpy(given))
    graph.replay()
    expected = triflame.lu_factor(given)
    assert_agree((lu.cpu().numpy(), piv.cpu().numpy()), expected)
    assert_agree(x.cpu().numpy(), np.linalg.inv(np.triu(expected[0])))


def test_a_cupy_graph_replays_a_solve(cupy):
    a, b = cupy.array([[4.0, 2.0], [2.0, 10.0]]), cupy.zeros(2)
    with cupy.cuda.Stream(non_blocking=True) as stream:
        cupy.cuda.runtime.deviceSynchronize()
        # CuPy compiles its kernels and fills its pool beforehand.
        triflame.cho_solve((triflame.cholesky_ex(a)[0], False), b)
        stream.begin_capture()
        c, info = triflame.cholesky_ex(a)
        with pytest.raises(RuntimeError, match="cannot be captured"):
            triflame.cholesky(a)
        x = triflame.cho_solve((c, False), b, check_finite=False)
        graph = stream.end_capture()
        b[...] = cupy.array([8.0, 22.0])
        graph.launch(stream)
        assert_agree(x.get(), np.array([1.0, 2.0]))


def test_large_matrices_on_the_gpu(cuda):
    n = 2500
    x = cuda.randn(n, n, dtype=cuda.complex128, device="cuda") / n**0.5
    identity = cuda.eye(n, dtype=x.dtype, device="cuda")
    a = x @ x.mH + identity
    q, r = triflame.qr(x.real)
    for product, expected in [
        (a @ triflame.cho_inverse(triflame.cho_factor(a)), identity),
        (a @ triflame.inv(a, assume_a="pos", lower=True), identity),
        (a @ triflame.inv(a), identity),
        (a @ triflame.solve(a, x), x),
        (q @ r, x.real),
    ]:
        assert (product - expected).abs().max() < n * 2.0**-52
