"""A whole fit on other array libraries, held to the fit on NumPy."""

import sys

import array_api_strict
import numpy as np
import pytest
from scipy import sparse

from featsift import PGGFE
from featsift.selectors.pggfe import elimination
from featsift.selectors.pggfe.device import Device


def fitted(container=np.asarray, **settings):
    rng = np.random.default_rng(0)
    X = rng.random((300, 14)) * (rng.random((300, 14)) < 0.5)
    Y = X[:, :6] @ rng.random((6, 4)) + rng.normal(0, 0.2, (300, 4)) > 0.9
    return PGGFE(n_features_to_select=7, **settings).fit(container(X), Y)


def assert_same_run(got, expected):
    assert got.support_.tolist() == expected.support_.tolist()
    for stage, wanted in zip(got.history_, expected.history_, strict=True):
        assert stage.loss == pytest.approx(wanted.loss, rel=1e-3)
        assert stage.confidence == pytest.approx(wanted.confidence, abs=0.01, nan_ok=True)


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_a_strict_library_on_a_device_of_its_own(container, monkeypatch):
    expected = fitted(container)
    # Arrays on this device refuse to mix with NumPy's, as those on a GPU do.
    place, host = array_api_strict.Device("device1"), array_api_strict.Device("CPU_DEVICE")
    monkeypatch.setattr(
        elimination.Device, "named", lambda _: Device(array_api_strict, place, host)
    )
    assert_same_run(fitted(container), expected)


@pytest.mark.parametrize("name", ["cpu", "cuda"])
def test_pytorch(name):
    torch = pytest.importorskip("torch")
    if name == "cuda" and not torch.cuda.is_available():
        with pytest.raises(ValueError, match="device='cuda' is not one that PyTorch can use"):
            fitted(device="cuda")
    else:
        assert_same_run(fitted(device=torch.device(name)), fitted())


def test_without_pytorch_the_error_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "array_api_compat.torch", None)
    with pytest.raises(ImportError, match="pip install torch"):
        fitted(device="cuda")
