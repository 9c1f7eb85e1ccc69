"""Matrices, checks and array libraries for the tests of the package."""

import numpy as np
import pytest
import scipy

TYPES = [np.float32, np.float64, np.complex64, np.complex128]

needs_recent_scipy = pytest.mark.skipif(
    np.lib.NumpyVersion(scipy.__version__) < "1.17.0",
    reason="an older SciPy lacks the batches, empty arrays and arguments to compare with",
)


def random(rng, shape, dtype=np.float64):
    a = rng.standard_normal(shape)
    if np.dtype(dtype).kind == "c":
        a = a + 1j * rng.standard_normal(shape)
    return np.asarray(a).astype(dtype)


def adjoint(a):
    return a.conj().swapaxes(-1, -2)


def general(rng, shape, dtype=np.float64):
    """Well conditioned, and in need of pivoting."""
    n = shape[-1]
    a = random(rng, shape, dtype) / max(4 * np.sqrt(n), 1) + np.eye(shape[-2], n)
    return a[..., rng.permutation(shape[-2]), :].astype(dtype)


def definite(rng, shape, dtype=np.float64):
    a = general(rng, shape, dtype)
    a = a @ adjoint(a)
    return (a + adjoint(a)) / 2


def triangle(rng, shape, dtype=np.float64):
    """Either triangle of it is well conditioned, with or without the diagonal."""
    n = shape[-1]
    return (random(rng, shape, dtype) / max(2 * n, 4) + 2 * np.eye(n)).astype(dtype)


def kernel_matrix(n, jitter):
    x = np.linspace(0, 1, n)
    return np.exp(-0.5 * ((x[:, None] - x) / 0.2) ** 2) + jitter * np.eye(n)


def assert_agree(ours, theirs):
    """They have one shape and datatype, and differ by rounding. Tuples are compared in turn."""
    if isinstance(theirs, (tuple, list)):
        assert len(ours) == len(theirs)
        for pair in zip(ours, theirs):
            assert_agree(*pair)
        return
    ours, theirs = np.asarray(ours), np.asarray(theirs)
    assert ours.shape == theirs.shape
    if theirs.dtype.kind in "biu":
        np.testing.assert_array_equal(ours, theirs)
        return
    assert ours.dtype == theirs.dtype
    bound = 30 * max(theirs.shape[-2:] + (1,)) * np.finfo(theirs.dtype).eps
    assert np.abs(ours - theirs).max(initial=0) <= bound * np.abs(theirs).max(initial=0)


class NumPy:
    can_overwrite = True

    def __init__(self, monkeypatch):
        pass

    def put(self, a):
        return a.copy("K")

    def get(self, a):
        assert isinstance(a, (np.ndarray, np.generic))
        return a

    def call(self, function, *arguments, **options):
        """Move the arrays here and the results back, and check that no argument has changed."""
        moved = []

        def there(x):
            if isinstance(x, np.ndarray):
                moved.append((x, self.put(x)))
                return moved[-1][1]
            return tuple(map(there, x)) if isinstance(x, tuple) else x

        def back(x):
            if isinstance(x, tuple):
                return tuple(map(back, x))
            return self.get(x) if hasattr(x, "shape") else x

        result = back(function(*there(arguments), **options))
        for original, argument in moved:
            np.testing.assert_array_equal(self.get(argument), original)
        return result


class Torch(NumPy):
    device = "cpu"

    def __init__(self, monkeypatch):
        self.torch = pytest.importorskip("torch")

    def put(self, a):
        return self.torch.from_numpy(a.copy("K")).to(self.device)

    def get(self, a):
        assert isinstance(a, self.torch.Tensor) and a.device.type == self.device
        return a.numpy(force=True)


class TorchWithOwnKernels(Torch):
    """Tensors on the host, with the passes over elements that a GPU's tensors take."""

    def __init__(self, monkeypatch):
        super().__init__(monkeypatch)
        monkeypatch.setattr("triflame._arrays.torch_tensors.Torch.is_on_host", False)


class TorchOnGpu(Torch):
    device = "cuda"

    def __init__(self, monkeypatch):
        super().__init__(monkeypatch)
        if not self.torch.cuda.is_available():
            pytest.skip("there is no GPU")


class CuPy(NumPy):
    def __init__(self, monkeypatch):
        self.cupy = pytest.importorskip("cupy")
        if not self.cupy.cuda.is_available():
            pytest.skip("there is no GPU")

    def put(self, a):
        return self.cupy.array(a)

    def get(self, a):
        assert isinstance(a, self.cupy.ndarray)
        return a.get()


class Jax(NumPy):
    can_overwrite = False
    platform = "cpu"

    def __init__(self, monkeypatch):
        self.jax = pytest.importorskip("jax")
        self.jax.config.update("jax_enable_x64", True)
        try:
            self.device = self.jax.devices(self.platform)[0]
        except RuntimeError:
            pytest.skip("there is no GPU")

    def put(self, a):
        return self.jax.device_put(a.copy(), self.device)

    def get(self, a):
        assert isinstance(a, self.jax.Array) and a.device == self.device
        return np.array(a)


class JaxOnGpu(Jax):
    platform = "gpu"


PLACES = {
    "numpy": NumPy,
    "torch": Torch,
    "torch-own-kernels": TorchWithOwnKernels,
    "jax": Jax,
    "torch-gpu": TorchOnGpu,
    "cupy-gpu": CuPy,
    "jax-gpu": JaxOnGpu,
}
