import numpy as np
import pandas as pd
import pytest

from cvd_core.errors import InputError
from cvd_core.records.cohort import load_cohort
from cvd_core.records.frames import in_words
from cvd_core.systems.trained import fit_model, load_model, save_model
from cvd_core.systems.updating import update_model
from tests.systems.cohorts import FIELDS, cohort

OLD, NEW = cohort(120), cohort(120, seed=1)


@pytest.fixture(scope="module")
def undertrained():
    options = {"tuner": None, "epochs": 1, "width": 16, "learning_rate": 0.02}
    summary = {"target": {"column": "ill", "positive": ["1"], "negative": ["0"]}}
    return fit_model("da-resbigru", FIELDS, *OLD, outcome="ill", name="first", summary=summary, **options)


def test_a_helpful_update_is_kept_in_a_copy_with_the_preprocessing_frozen(undertrained):
    before = undertrained.predict(NEW[0])
    updated, update = update_model(undertrained, NEW, OLD, "second")
    assert update.kept and update.loss_after < update.loss_before
    assert (updated.n_rows, updated.summary["updated_from"]) == (240, undertrained.version)
    assert updated.version != undertrained.version
    assert np.array_equal(undertrained.predict(NEW[0]), before)
    table = NEW[0].to_numpy()
    assert np.array_equal(updated.estimator.encoder_(table), undertrained.estimator.encoder_(table))


def test_a_harmful_update_is_dropped(undertrained, monkeypatch):
    monkeypatch.setitem(undertrained.estimator.settings_, "learning_rate", 1e4)
    updated, update = update_model(undertrained, NEW, OLD, "second")
    assert not update.kept
    assert np.array_equal(updated.predict(NEW[0]), undertrained.predict(NEW[0]))


def test_old_patients_are_not_new(undertrained):
    with pytest.raises(InputError, match="among the old ones"):
        update_model(undertrained, OLD, OLD, "second")


def test_the_command_updates_an_own_model_twice(undertrained, cvd, tmp_path):
    save_model(undertrained)
    for name, (X, y) in {"old": OLD, "new": NEW, "newer": cohort(120, seed=2)}.items():
        X.assign(site=X["site"].map(dict(enumerate("abc"))), ill=y).to_csv(
            tmp_path / f"{name}.csv", index=False
        )
    assert "--replay" in cvd("update", "first", tmp_path / "new.csv", "--name", "second").stderr
    for start, file, name in (("first", "new.csv", "second"), ("second", "newer.csv", "third")):
        done = cvd("update", start, tmp_path / file, "--replay", tmp_path / "old.csv", "--name", name)
        assert "Validation loss" in done.stdout, done.stderr
    assert load_model("second").n_rows == 240


def test_the_command_replays_the_bundled_cohort_for_the_shipped_model(cvd, tmp_path):
    patients = load_cohort().sample(40, random_state=0)
    older = patients.assign(age=patients["age"] + 3, resting_bp_mmhg=patients["resting_bp_mmhg"] + 1)
    words = in_words(older.drop(columns=["hospital", "disease"]))
    pd.concat([words, patients["disease"]], axis=1).to_csv(tmp_path / "new.csv", index=False)
    done = cvd("update", "da-resbigru", tmp_path / "new.csv", "--name", "ours")
    assert done.returncode == 0, done.stderr
    assert "Validation loss" in done.stdout


def test_other_systems_are_not_updated(cvd, tmp_path):
    assert "Only da-resbigru" in cvd("update", "forest", tmp_path / "new.csv", "--name", "ours").stderr
