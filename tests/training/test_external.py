import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from cvd_core.errors import InputError
from cvd_core.evaluation.metrics import auc
from cvd_core.files import InputFile
from cvd_core.paths import asset
from cvd_core.records.reader import read_records
from cvd_core.records.tables import read_table
from cvd_core.systems.trained import load_model
from cvd_core.training.card import card_text, model_card
from cvd_core.training.dataset import prepare_dataset
from cvd_core.training.external import validate_externally
from cvd_core.training.shipped import validation_of
from cvd_core.training.validation import Protocol, Validation, train
from tests.training.cohorts import ward_cohort


@pytest.fixture(scope="module")
def model():
    return train(prepare_dataset(ward_cohort(), "event"), Protocol("logistic"))


def as_file(table):
    return InputFile("cohort.csv", table.to_csv(index=False).encode())


def judged(model, table):
    return validate_externally(
        model, read_records(as_file(table), fields=model.fields), read_table(as_file(table))
    )


def test_new_patients_are_scored_without_their_duplicates_blanks_and_bad_rows(model):
    good = ward_cohort(150, seed=2)
    spoilt = ward_cohort(3, seed=3).assign(ward=["moon", "east", "east"], event=["yes", None, None])
    found = judged(model, pd.concat([spoilt, good, good.head(7)]))
    expected = prepare_dataset(good, "event")
    assert found.performance.estimates["auc"].value == pytest.approx(
        auc(expected.y, model.predict(expected.X))
    )
    assert found.performance.subgroups["Sex"]["F"].n_rows == (good["sex"] == "F").sum()
    assert [re.search(r"\d+", note)[0] for note in found.notes] == ["1", "2", "7"]
    assert not found.seen_in_training


def test_the_training_table_itself_is_recognised(model):
    assert judged(model, ward_cohort().sample(frac=1, random_state=0)).seen_in_training


def test_an_outcome_in_other_words_is_refused(model):
    with pytest.raises(InputError, match='"maybe", which the training cohort did not'):
        judged(model, ward_cohort().assign(event=np.resize(["yes", "no", "maybe"], 200)))


def test_part_of_the_bundled_cohort_is_no_validation_of_a_shipped_model():
    part = pd.read_csv(asset("cohort", "uci_heart_disease.csv")).iloc[::3]
    found = validate_externally(load_model("default"), read_records(as_file(part)))
    assert found.seen_in_training
    assert found.performance.n_positive == part["disease"].sum()
    assert len(found.performance.subgroups["Hospital"]) == 4


def test_the_card_covers_all_27_items_with_the_models_own_figures(model):
    validation = validation_of(model)
    sections = model_card(model, validation)
    assert {int(item) for section in sections for item in section.items.split(", ")} == set(range(1, 28))
    text = card_text("wards", sections)
    assert f"{validation.performance.estimates['auc']:.3f}" in text
    assert "east, north, west" in text
    assert "angiography" not in text


def test_a_validation_from_a_newer_version_is_refused(model):
    newer = model.summary["validation"] | {"format": 2}
    with pytest.raises(InputError, match="newer version"):
        validation_of(replace(model, summary={"validation": newer}))
    assert Validation.from_json(model.summary["validation"]).as_json() == model.summary["validation"]
