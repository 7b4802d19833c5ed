import numpy as np
import pytest
import torch

from harness.problems.hot_leg.surrogates.pod_training import _leading_modes


def modes_of(snapshots, rank):
    return _leading_modes(torch.tensor(snapshots), rank, torch.Generator().manual_seed(0)).numpy()


@pytest.mark.parametrize("runs", [12, 90])
@pytest.mark.parametrize("decay", [0.2, 0.8])
def test_modes_are_the_leading_singular_vectors_in_order(runs, decay):
    rng = np.random.default_rng(0)
    left, right = (np.linalg.qr(rng.normal(size=(size, runs))).Q for size in (runs, 300))
    modes = modes_of(left * decay ** np.arange(runs) @ right.T, 8)
    assert np.abs(modes @ right[:, :8]) == pytest.approx(np.eye(8), abs=1e-5)


@pytest.mark.parametrize("runs", [12, 90])
@pytest.mark.parametrize("size", [0.0, 1.0])
def test_a_field_with_fewer_modes_than_asked_for_still_gets_an_orthonormal_basis(runs, size):
    snapshots = size * np.outer(np.linspace(-1, 1, runs), np.sin(np.arange(300)))
    modes = modes_of(snapshots, 8)
    assert modes @ modes.T == pytest.approx(np.eye(8), abs=1e-12)
    assert snapshots @ modes.T @ modes == pytest.approx(snapshots, abs=1e-12)
