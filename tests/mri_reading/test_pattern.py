import itertools
import json
import math

import numpy as np
import pytest
from pytest import approx

from cvd_core.errors import InputError
from cvd_core.imaging.findings import findings
from cvd_core.imaging.pattern import verdict
from cvd_core.imaging.pattern.features import FEATURES, model_inputs
from cvd_core.imaging.pattern.model import GROUPS, SHIPPED, load_model
from cvd_core.imaging.pattern.training import mask_features
from tests.mri_reading.shapes import reading_of, ventricles

DILATED = reading_of(ventricles((37, 34), (7, 7.6)))


def test_a_large_weak_ventricle_resembles_dilated_cardiomyopathy():
    pattern = findings(DILATED).pattern
    assert (pattern.state, pattern.likeliest) == ("resembles", "DCM")
    assert list(pattern.probabilities) == ["NOR", "MINF", "DCM", "HCM", "RV"]
    assert sum(pattern.probabilities.values()) == approx(1)


def test_a_thick_wall_resembles_hypertrophic_cardiomyopathy():
    assert findings(reading_of(ventricles((24, 13), (16, 21)))).pattern.likeliest == "HCM"


def test_reasons_are_the_shapley_values_of_the_shown_probability():
    pattern, model, n = findings(DILATED).pattern, load_model(), len(FEATURES)
    coalitions = np.array(list(itertools.product([False, True], repeat=n)))
    mixed = np.where(coalitions[:, None], model_inputs(pattern.features), model.group_means)
    worth = model.probabilities(mixed.reshape(-1, n))[:, 2].reshape(len(coalitions), -1).mean(axis=1)
    effects = {reason.label: reason.effect for reason in pattern.reasons}
    for member, feature in zip(coalitions.T, FEATURES.values(), strict=True):
        weights = [1 / (n * math.comb(n - 1, size)) for size in coalitions[~member].sum(axis=1)]
        assert effects[feature.label] == approx((worth[member] - worth[~member]) @ weights, abs=1e-6)
    assert pattern.base + sum(effects.values()) == approx(pattern.probabilities["DCM"])


@pytest.mark.parametrize(
    ("limit", "value", "words"), [("CONFIDENT", 1.0, "between"), ("STRANGE_SD", 0.1, "unlike")]
)
def test_a_close_call_or_a_strange_heart_is_indeterminate(monkeypatch, limit, value, words):
    monkeypatch.setattr(verdict, limit, value)
    pattern = findings(DILATED).pattern
    assert pattern.state == "indeterminate" and words in pattern.sentence


def test_a_child_gets_no_pattern():
    pattern = findings(DILATED, age=12).pattern
    assert (pattern.state, pattern.probabilities, pattern.reasons) == ("withheld", None, ())


def test_a_newer_model_file_is_refused(tmp_path):
    (tmp_path / "new.json").write_text(json.dumps(json.loads(SHIPPED.read_text()) | {"version": 99}))
    with pytest.raises(InputError, match="another version"):
        load_model(tmp_path / "new.json")


def test_the_command_trains_a_model_that_names_unseen_patients(cvd, data, tmp_path):
    lines = (data / "acdc/patients.csv").read_text().splitlines()
    training = [line for line in lines if ",train," in line]
    (tmp_path / "half.csv").write_text("\n".join([lines[0], *training[::2]]))
    options = ("--patients", tmp_path / "half.csv", "--repeats", 1, "-o", tmp_path / "model.json")
    result = cvd("train-pattern", data / "acdc/train", *options)
    assert result.returncode == 0 and json.loads(result.stdout)["patients"] == 50
    unseen = [line.split(",") for line in training[1::4]]
    inputs = model_inputs(np.array([mask_features(data / "acdc/train" / row[0]) for row in unseen]))
    named = np.array(list(GROUPS))[load_model(tmp_path / "model.json").probabilities(inputs).argmax(axis=1)]
    assert np.mean(named == [row[2] for row in unseen]) >= 0.8


def test_the_command_refuses_a_table_without_groups(cvd, tmp_path):
    (tmp_path / "bad.csv").write_text("patient,height_cm\na,170\n")
    result = cvd("train-pattern", tmp_path, "--patients", tmp_path / "bad.csv", "-o", tmp_path / "model.json")
    assert result.returncode == 1 and "patient and group" in result.stderr
