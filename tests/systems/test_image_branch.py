import json

import numpy as np
import pandas as pd
import pytest
import torch
from PIL import Image
from safetensors.torch import save_file

from cvd_core.errors import InputError
from cvd_core.evaluation.metrics import auc, dice
from cvd_core.evaluation.splits import holdout
from cvd_core.records.field import Field
from cvd_core.systems.image import autoencoder, branch, fuzzy, vgg
from cvd_core.systems.image.cohort import read_cohort, read_patient, square_view
from cvd_core.systems.image.intensity import clean, match_histogram, normalise, quantile_curve
from cvd_core.systems.image.tissue import Budget, cluster_slice
from cvd_core.systems.networks.training import Schedule

RADII = np.hypot(*np.mgrid[-32:32, -32:32])


def discs(radius, seed=0):
    """Air, a grey body, and a bright pool of this radius."""
    tissues = (RADII < 26).astype(int) + (radius > RADII)
    return tissues, 20 + 90 * tissues + np.random.default_rng(seed).normal(0, 6, tissues.shape)


def test_cleaning_removes_a_speck_and_scales_to_one():
    image = np.repeat([[10.0], [30.0]], 4, axis=0) * np.ones(8)
    image[1, 3] = 999
    np.testing.assert_allclose(clean(image), np.repeat([[0], [1]], 4, axis=0) * np.ones(8), atol=1e-6)
    np.testing.assert_allclose(normalise(np.array([2.0, 3, 6])), [0, 0.25, 1], atol=1e-6)


def test_histogram_matching_leaves_an_image_alone_and_undoes_a_gamma():
    image = np.random.default_rng(0).random((16, 16))
    for source in (image, image**3):
        np.testing.assert_allclose(match_histogram(source, quantile_curve(image)), image, atol=1e-6)


def test_distances_1_and_2_give_memberships_08_and_02():
    found = fuzzy.memberships_at(np.zeros((1, 2)), np.array([[1.0, 0], [0, 2]]))
    np.testing.assert_allclose(found.ravel(), [0.8, 0.2])


@pytest.mark.parametrize("seed", range(3))
def test_clustering_recovers_three_blobs(seed):
    rng = np.random.default_rng(seed)
    truth = np.array([[1, 1], [5, 5], [9, 9]])
    found = fuzzy.cluster(np.repeat(truth, 200, axis=0) + rng.normal(0, 0.4, (600, 2)), 3, 300, rng)
    assert np.linalg.norm(found.centres[found.centres[:, 0].argsort()] - truth, axis=1).max() < 0.4
    assert (np.diff(found.costs) <= 1e-9).all()
    np.testing.assert_allclose(found.memberships.sum(axis=0), 1)


def test_fine_tuning_on_labels_puts_them_into_the_codes():
    rng = np.random.default_rng(0)
    X = rng.random((600, 25), np.float32)
    labels = (X[:, 12] > 0.5).astype(int)

    def separation(given):
        codes = autoencoder.codes(autoencoder.train_encoder(X, given, Schedule(15, 64, 0.02), rng), X)
        return max(abs(auc(labels, code) - 0.5) for code in codes.T)

    assert separation(labels) > 0.45 > separation(None)


def test_one_slice_is_sorted_into_its_tissues_darkest_first():
    tissues, image = discs(12)
    found = cluster_slice(image)
    assert min(dice(found.labels == at, tissues == at) for at in range(3)) > 0.85
    assert found.background == 0
    assert found.foreground[0, 0] == 0 and found.foreground[32, 32] > 0.9


def test_a_blank_slice_is_all_background():
    assert not cluster_slice(np.zeros((8, 8), np.uint8)).foreground.any()


def test_a_view_keeps_physical_size_and_centre():
    image = np.zeros((100, 50))
    image[30:70, 15:35] = 1
    inside = np.argwhere(square_view(image, (1.25, 2.5), 1) > 0.5)
    assert (inside.min(axis=0).tolist(), inside.max(axis=0).tolist()) == ([92, 92], [131, 131])


def test_vgg19_has_its_sixteen_convolutions():
    with torch.device("meta"):
        layers = vgg.convolutions()
    assert sum(weight.numel() for weight in layers.parameters()) == 20_024_384
    assert list(layers.state_dict())[-1] == "34.bias"


def test_pretrained_weights_are_read_from_a_folder_and_used(tmp_path, monkeypatch):
    monkeypatch.setattr(vgg, "_GROUPS", tuple((count, 3) for count, _ in vgg._GROUPS))
    weights = vgg.convolutions().state_dict()
    for name, weight in weights.items():
        (torch.nn.init.dirac_ if name.endswith("weight") else torch.nn.init.zeros_)(weight)
    save_file(
        {f"features.{name}": weight for name, weight in weights.items()}, tmp_path / "model.safetensors"
    )
    image = np.zeros((1, 224, 224), np.float32)
    image[0, 40, 70] = 1
    expected = np.zeros((1, 49, 3))
    expected[0, 1 * 7 + 2] = (1 - np.array([0.485, 0.456, 0.406])) / [0.229, 0.224, 0.225]
    np.testing.assert_allclose(vgg.PretrainedVgg(str(tmp_path)).cells(image), expected, atol=1e-5)


def test_other_weights_are_refused(tmp_path):
    with pytest.raises(InputError, match="Pickled weights"):
        vgg.PretrainedVgg(str(tmp_path))
    save_file({"conv1.weight": torch.zeros(1)}, tmp_path / "model.safetensors")
    with pytest.raises(InputError, match="does not hold VGG19"):
        vgg.PretrainedVgg(str(tmp_path))


def test_fusion_uses_both_the_image_and_the_table():
    rng = np.random.default_rng(0)
    seen, recorded = rng.integers(2, size=(2, 160))
    y = 2 * seen + recorded
    cells = list((seen[:, None, None, None] + rng.normal(0, 0.2, (160, 1, 2, 3))).astype(np.float32))
    table = recorded[:, None] + rng.normal(0, 0.1, (160, 1))
    system = branch.PairedResBiGru((Field("x", "X"),), tuner=None, width=16, learning_rate=0.005, epochs=12)
    system.fit_paired(cells[:120], table[:120], y[:120], holdout(y[:120]))
    assert np.mean(system.predict_paired(cells[120:], table[120:]).argmax(axis=1) == y[120:]) > 0.9
    assert system.paired_attention(cells[:2], table[:2]).shape == (2, 3)


@pytest.fixture
def pictures(tmp_path):
    (tmp_path / "scans").mkdir()
    for at in range(9):
        image = discs(20 if at % 2 else 8, at)[1].clip(0, 255).astype(np.uint8)
        Image.fromarray(image).save(tmp_path / "scans" / f"p{at}.png")
    table = pd.DataFrame({"patient": [f"p{at}" for at in range(9)], "heart": ["small", "large"] * 4 + [None]})
    return tmp_path / "scans", table


def test_the_command_says_that_vgg19_was_not_pretrained(pictures, cvd, tmp_path, monkeypatch):
    monkeypatch.setitem(branch.BUDGETS, "quick", Budget(2_000, Schedule(2, 256, 0.02), 30))
    root, table = pictures
    table[::-1].to_csv(tmp_path / "table.csv", index=False)
    options = "--patients", tmp_path / "table.csv", "--target", "heart", "-o", tmp_path / "out.json"
    done = cvd("image-branch", root, *options, "--folds", 2, "--epochs", 1, "--no-tune")
    assert "trained from scratch" in done.stdout, done.stderr
    result = json.loads((tmp_path / "out.json").read_text())
    assert (result["pretrained"], result["n_patients"], list(result["scores"])) == (False, 8, ["image"])
    assert [(each["patient"], each["class"]) for each in result["patients"][:2]] == [
        ("p8", None),
        ("p7", "large"),
    ]
    for patient in result["patients"]:
        assert sum(patient["probabilities"]["image"].values()) == pytest.approx(1, abs=1e-3)
        assert np.sum(patient["image_attention"]) == pytest.approx(1, abs=1e-2)


@pytest.mark.parametrize(
    ("change", "columns", "message"),
    [
        (lambda table: table.assign(patient="nobody"), [], "No name in the column patient"),
        (lambda table: pd.concat([table, table[:1]]), [], "more than one row for"),
        (lambda table: table, ["heart"], "is the class"),
    ],
)
def test_images_and_rows_that_do_not_pair_are_refused(pictures, change, columns, message):
    with pytest.raises(InputError, match=message):
        read_cohort(pictures[0], change(pictures[1]), "heart", columns, 0, lambda done, total: None)


def test_an_acdc_patients_masks_lie_on_their_images(data):
    patient = read_patient(data / "acdc" / "train" / "patient001", 0)
    assert patient.images.shape == patient.masks.shape == (3, 224, 224)
    assert patient.images[patient.masks == 3].mean() > 2 * patient.images[patient.masks == 2].mean()


def test_pcso_xai_tells_acdcs_diagnoses_from_the_measurements(data, cvd, tmp_path, monkeypatch):
    from cvd_core.systems import mri_table

    make = mri_table.make_system
    brief = {"pcso-xai": {"tuning_budget": 1, "weight_budget": 30}, "logistic": {}}
    monkeypatch.setattr(mri_table, "make_system", lambda name, *rest: make(name, *rest, **brief[name]))
    patients = pd.read_csv(data / "acdc" / "patients.csv").query("split == 'train'").groupby("group").head(8)
    patients.to_csv(tmp_path / "some.csv", index=False)
    options = "--patients", tmp_path / "some.csv", "--folds", 2, "-o", tmp_path / "out.json"
    assert cvd("pcso-mri", data / "acdc" / "train", *options).returncode == 0
    result = json.loads((tmp_path / "out.json").read_text())
    assert result["scores"]["pcso-xai"]["accuracy"] > 0.7
    assert result["mean_absolute_shap"]["lv_ef_percent"] > 0.02
