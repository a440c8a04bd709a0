import json
from dataclasses import replace

import nibabel
import numpy as np
import pytest
import torch

from cvd_core.errors import InputError
from cvd_core.imaging.unet import weights
from cvd_core.imaging.unet.training import trainer
from cvd_core.imaging.unet.training.acdc import read_patients
from cvd_core.imaging.unet.training.recipes import OUTLINER, PARTS, Recipe
from cvd_core.paths import asset

CPU = torch.device("cpu")
TINY = replace(OUTLINER, side=32, pixel_mm=3.0, widths=(16, 16), runs=4, run_length=2, steps=120, shift_mm=8)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Patients 4, 5 and 6 in ACDC's official layout: a bright disc in a dark ring, beside a grey one."""
    root = tmp_path_factory.mktemp("acdc")
    x, y = np.mgrid[-24:24, -24:24]
    for number in (4, 5, 6):
        (root / f"patient00{number}").mkdir()
        for frame, radius in (("01", 7), ("12", 4)):
            labels = np.select(
                [np.hypot(x, y) < radius, np.hypot(x, y) < 10, np.hypot(x - 13, y) < 7], [3, 2, 1]
            )
            for suffix, array in (("", np.array([60, 150, 10, 250])[labels]), ("_gt", labels)):
                image = nibabel.Nifti1Image(np.dstack([array] * 3).astype(np.uint8), np.eye(4))
                image.header["pixdim"][1:4] = 3, 3, 10
                image.to_filename(
                    root / f"patient00{number}" / f"patient00{number}_frame{frame}{suffix}.nii.gz"
                )
    return root


def test_interrupted_training_resumes_learns_and_leaves_its_fold_out(folder, tmp_path, monkeypatch):
    patients, path, steps = read_patients(folder), tmp_path / "net.safetensors", []
    assert patients[0].spacing_mm == (3, 3, 10)

    def interrupt(done, total):
        if done == 5:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(trainer, "CHECKPOINT_SECONDS", 0)
        trainer.train(patients, TINY, path, CPU, interrupt)
    with pytest.raises(InputError, match="other settings"):
        trainer.train(patients, replace(TINY, steps=9), path, CPU, interrupt)
    trainer.train(patients, TINY, path, CPU, lambda done, total: steps.append(done))

    network, header = weights.open_network(path)
    assert steps == list(range(6, 121)) and header["patients"] == 2
    image = torch.from_numpy(patients[1].pixels[8:40, 8:40, 0, 0]).float()
    labels = network(((image - image.mean()) / image.std())[None, None], torch.zeros(1)).argmax(1)[0]
    assert (labels.numpy() == patients[1].mask[8:40, 8:40, 0, 0]).mean() > 0.9


def test_the_command_trains_and_scores_only_the_held_out_patient(cvd, folder, tmp_path):
    done = cvd("train-unet", folder, "--steps", 1, "--members", 1, "--device", "cpu", "-o", tmp_path / "net")
    assert json.loads(done.stdout)["patients"] == 1
    assert sorted(path.stem for path in (tmp_path / "net").iterdir()) == ["localiser", "outliner-0"]
    assert "has no patient folders" in cvd("train-unet", tmp_path).stderr


def test_weights_of_a_newer_format_are_refused(tmp_path):
    weights.write_tensors(tmp_path / "net", {}, {"format_version": weights.FORMAT_VERSION + 1})
    with pytest.raises(InputError, match="newer release"):
        weights.open_network(tmp_path / "net")


@pytest.mark.parametrize("network", PARTS)
def test_the_shipped_weights_were_trained_by_the_recipes_in_the_code(network):
    paths = sorted(asset("unet", network).glob("*.safetensors"))
    stored = {path.stem: weights.read_tensors(path)[1]["recipe"] for path in paths}
    assert len(stored) >= 2
    for name, recipe in stored.items():
        assert Recipe.from_json(recipe) == PARTS[network][name]
