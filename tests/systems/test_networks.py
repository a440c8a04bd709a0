import copy
from dataclasses import replace

import numpy as np
import pytest
import torch

from cvd_core.errors import InputError
from cvd_core.systems.image.autoencoder import Reconstruction
from cvd_core.systems.networks.dense import DenseNetwork, NormalisedNetwork
from cvd_core.systems.networks.gradient import descend
from cvd_core.systems.networks.pcnn import ParallelCnn, Patches
from cvd_core.systems.networks.resbigru import ResBiGru, positional_encoding
from cvd_core.systems.networks.searching import Swarm, refine, search_weights
from cvd_core.systems.networks.training import Schedule, loss_on, train, train_blind
from cvd_core.systems.rows import Rows

XOR = Rows(np.array([[0, 0], [0, 1], [1, 0], [1, 1]], np.float32), np.array([0, 1, 1, 0]))


def ready(network, seed=0):
    network.initialise(np.random.default_rng(seed))
    return network


def sample(n, columns, classes=2, seed=1):
    rng = np.random.default_rng(seed)
    return Rows(rng.normal(size=(n, columns)).astype(np.float32), np.arange(n) % classes)


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        # Two steps down w^2 from 1 at rate 0.1, by each rule's published formula.
        ("sgd", 0.8 - 0.1 * (0.5 * 2 + 1.6)),
        ("rmsprop", 0.0 - 0.1 * (0.5 * 10 + 0)),
        ("adam", 0.9 - 0.1 * (0.36 / 0.19) / np.sqrt((0.999 * 0.004 + 0.001 * 3.24) / (1 - 0.999**2))),
    ],
)
def test_gradient_steps_by_hand(method, expected):
    w = np.ones(1)
    losses = list(descend(w, lambda _: (w[0] ** 2, 2 * w), range(2), method, rate=0.1, momentum=0.5))
    assert losses[0] == 1
    assert w[0] == pytest.approx(expected, abs=1e-5)


def test_weight_decay_pulls_toward_zero():
    w = np.ones(1)
    list(descend(w, lambda _: (0.0, 0 * w), [None], "sgd", rate=0.1, weight_decay=0.5))
    assert w[0] == pytest.approx(0.95)


@pytest.mark.parametrize(
    ("network", "classes"),
    [
        (DenseNetwork((5, 4, 3, 1), loss="squared"), 2),
        (DenseNetwork((5, 4, 1), "sigmoid", class_weights=np.array([0.5, 3.0])), 2),
        (DenseNetwork((5, 4, 3), "sigmoid", loss="squared"), 3),
        (NormalisedNetwork((5, 4, 3, 3), dropout=0.3), 3),
        (ParallelCnn(5, loss="squared"), 2),
        (Reconstruction((5, 2, 5), "sigmoid"), None),
    ],
)
def test_gradient_matches_finite_differences(network, classes):
    X, y = sample(12, 5, classes or 2)
    X, y = X.astype(float), y if classes else abs(X) / 4
    ready(network)
    network.weights = network.weights + np.random.default_rng(2).normal(0, 0.1, len(network.weights))

    def loss_and_gradient():
        return network.gradient(X, y, np.random.default_rng(3))

    exact, numeric = loss_and_gradient()[1], []
    for at in range(len(exact)):
        network.weights[at] += 1e-6
        above = loss_and_gradient()[0]
        network.weights[at] -= 2e-6
        numeric.append((above - loss_and_gradient()[0]) / 2e-6)
        network.weights[at] += 1e-6
    assert abs(exact).max() > 1e-3
    np.testing.assert_allclose(exact, numeric, atol=1e-7)


def test_backpropagation_with_momentum_learns_xor():
    network = ready(DenseNetwork((2, 8, 1), loss="squared"))
    train_blind(network, XOR, Schedule(600, 4, 0.5, "sgd", momentum=0.9), np.random.default_rng(0))
    np.testing.assert_allclose(network.probabilities(XOR.X)[:, 1], XOR.y, atol=0.1)


def test_folded_batch_norm_equals_the_batch_once_its_moments_have_settled():
    network, rows = ready(NormalisedNetwork((5, 6, 4, 1))), sample(40, 5)
    losses = [network.gradient(*rows)[0] for _ in range(150)]
    assert loss_on(network.folded(), rows) == pytest.approx(losses[-1], abs=1e-4)


def test_training_ends_on_its_best_check_and_stops_when_patience_runs_out():
    network, rows, validation = ready(DenseNetwork((8, 32, 1))), sample(30, 8), sample(30, 8, seed=2)
    history = train(network, rows, validation, Schedule(200, 8, 0.01, patience=3), np.random.default_rng(0))
    assert len(history["epoch"]) == np.argmin(history["validation_loss"]) + 1 + 3
    assert loss_on(network, validation) == pytest.approx(min(history["validation_loss"]))


def test_a_diverging_run_leaves_usable_weights():
    network, rows = ready(DenseNetwork((8, 32, 32, 1))), sample(30, 8)
    train(network, rows, rows, Schedule(30, 8, 1e12, "sgd"), np.random.default_rng(0))
    assert np.isfinite(network.probabilities(rows.X)).all()


def test_an_impossible_schedule_is_refused():
    with pytest.raises(InputError, match="learning rate above 0"):
        Schedule(1, 8, 0.0)


def test_parallel_cnn_has_569_weights_and_equals_torch():
    network, X = ready(ParallelCnn(10)), sample(6, 10).X
    assert len(network.weights) == 569
    convolution, dense = torch.from_numpy(network.weights).split([72, 497])
    pooled = []
    for size, branch in zip((3, 5, 7), convolution.split([16, 24, 32]), strict=True):
        kernels = branch.view(4, 1, size + 1)
        sums = torch.conv1d(
            torch.from_numpy(X)[:, None], kernels[..., :-1], kernels[:, 0, -1], padding="same"
        )
        pooled.append(torch.max_pool1d(sums.relu(), 2).flatten(1))
    expected = DenseNetwork((60, 8, 1), weights=dense.numpy()).logits(torch.cat(pooled, 1).numpy())
    np.testing.assert_allclose(network.logits(X), expected, atol=1e-5)


@pytest.mark.parametrize("columns", [1, 7, 10])
def test_a_population_of_cnns_equals_its_members_one_by_one(columns):
    members, X = [ready(ParallelCnn(columns), seed) for seed in range(3)], sample(9, columns).X
    together = members[0].population_logits(np.array([each.weights for each in members]), Patches.of(X))
    np.testing.assert_allclose(together.mT, [each.logits(X) for each in members], atol=1e-5)


@pytest.mark.parametrize("network", [ParallelCnn(4, loss="squared"), DenseNetwork((4, 5, 1), "sigmoid")])
def test_a_search_leaves_the_weights_whose_loss_it_reports(network):
    rows = sample(150, 4)
    history = search_weights(ready(network), rows, Swarm("gwo", 200, 0))
    assert history["evaluations"][-1] == 200
    assert loss_on(network, rows) == pytest.approx(history["train_loss"][-1], rel=1e-4)


def test_refining_is_undone_when_it_harms_validation():
    X = sample(60, 3).X
    rows, network = Rows(X, (X[:, 0] > 0).astype(int)), ready(DenseNetwork((3, 1)))
    before = network.weights.copy()
    assert not refine(network, rows, Rows(X, 1 - rows.y), Swarm("pcso", 200, 0))
    assert np.array_equal(network.weights, before)
    assert refine(network, rows, rows, Swarm("pcso", 200, 0))


def test_attention_rows_sum_to_one_and_patients_do_not_affect_each_other():
    network, rows = ready(ResBiGru(2, width=16, n_cells=3, cell_channels=2)), sample(16, 8)
    train_blind(network, rows, Schedule(2, 8, 0.01), np.random.default_rng(0))
    for shares in network.attention(rows.X):
        assert shares.shape == (16, 5, 5)
        np.testing.assert_allclose(shares.sum(axis=-1), 1, atol=1e-5)
    np.testing.assert_allclose(network.logits(rows.X[:1]), network.logits(rows.X)[:1], atol=1e-5)


def test_a_torch_network_is_wholly_its_flat_arrays():
    network, rows = ready(ResBiGru(4, width=16)), sample(16, 4)
    untrained, twin = network.logits(rows.X), copy.deepcopy(network)
    train_blind(twin, rows, Schedule(2, 8, 0.01), np.random.default_rng(0))
    assert np.array_equal(network.logits(rows.X), untrained)
    assert not np.allclose(twin.logits(rows.X), untrained)
    assert not np.array_equal(twin.statistics, network.statistics)
    assert np.array_equal(replace(twin).logits(rows.X), twin.logits(rows.X))


def test_positional_encoding():
    np.testing.assert_allclose(
        positional_encoding(2, 4),
        [[0, 1, 0, 1], [np.sin(1), np.cos(1), np.sin(0.01), np.cos(0.01)]],
        atol=1e-6,
    )
