import numpy as np
import pytest

from cvd_core.systems.networks.dense import DenseNetwork
from cvd_core.systems.population import PopulationLoss


@pytest.mark.parametrize("loss", ["cross-entropy", "squared"])
@pytest.mark.parametrize("warm", [False, True])
@pytest.mark.parametrize(
    ("sizes", "activation", "rows"),
    [
        ((4, 16, 1), "relu", 1500),
        ((4, 3, 1), "sigmoid", 40),
        ((4, 2), "relu", 40),
        ((4, 9, 200, 5, 3), "relu", 300),
    ],
)
def test_a_batch_has_the_losses_of_its_networks_taken_one_by_one(sizes, activation, rows, warm, loss):
    rng, classes = np.random.default_rng(0), max(2, sizes[-1])
    X, y = rng.normal(size=(rows, 4)).astype(np.float32), rng.integers(0, classes, rows)
    network = DenseNetwork(sizes, activation, loss=loss, class_weights=np.arange(1.0, classes + 1))
    network.initialise(rng)
    f = PopulationLoss(network, X, y, warm)
    points = rng.uniform(-0.7, 0.7, (11, f.dim))
    expected = [network.loss_of(f.network_at(point).probabilities(X), y) for point in points]
    np.testing.assert_allclose(f(points), expected, rtol=1e-4)
    np.testing.assert_allclose(f(points[:1]), expected[:1], rtol=1e-4)


def test_the_box_spans_the_stated_weights():
    X, y, corner = np.zeros((2, 6)), np.array([0, 1]), np.ones(17)
    relu = DenseNetwork((6, 2, 1), weights=np.full(17, 2, np.float32))
    reach = np.r_[np.ones(14), np.full(3, np.sqrt(3))]
    np.testing.assert_allclose(PopulationLoss(relu, X, y).weights_at(corner), reach, rtol=1e-6)
    np.testing.assert_allclose(
        PopulationLoss(relu, X, y, warm=True).weights_at(corner), 2 + reach / 10, rtol=1e-6
    )
    assert set(PopulationLoss(DenseNetwork((6, 2, 1), "sigmoid"), X, y).weights_at(corner)) == {5}


def test_a_confident_mistake_costs_its_whole_logit():
    f = PopulationLoss(DenseNetwork((1, 1, 1)), np.array([[1000.0]]), np.array([0]))
    assert f(np.array([[1.0, 0, 1, 0], [1.0, 0, -1, 0]])) == pytest.approx([6000, 0])
