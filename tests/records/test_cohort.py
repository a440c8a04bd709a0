import numpy as np
import pandas as pd

from cvd_core.records.cohort import load_cohort
from cvd_core.records.fields import FIELDS, MODEL_FIELDS
from tests.records.tables import MODEL_COLUMNS

HOSPITALS = {
    "cleveland": "Cleveland",
    "hungarian": "Budapest",
    "switzerland": "Zurich and Basel",
    "va": "Long Beach",
}


def test_the_cohort_is_the_918_distinct_patients():
    cohort = load_cohort()
    assert list(cohort) == ["id", *FIELDS, "hospital", "disease"]
    assert (len(cohort), cohort["disease"].sum(), cohort["id"].nunique()) == (918, 508, 918)
    assert not cohort.duplicated(MODEL_COLUMNS).any()
    assert cohort.groupby("chest_pain")["disease"].mean().idxmax() == FIELDS["chest_pain"].code(
        "typical angina"
    )


def test_changing_a_loaded_cohort_leaves_the_next_one_whole():
    cohort = load_cohort()
    cohort.loc[0, "age"] = 20
    assert load_cohort().loc[0, "age"] == 63


def test_every_value_is_the_one_in_ucis_own_files(data):
    names = [*MODEL_FIELDS, "disease"]
    parts = [
        pd.read_csv(data / f"tables/uci/processed.{file}.data", names=names, na_values="?").assign(
            hospital=name
        )
        for file, name in HOSPITALS.items()
    ]
    original = pd.concat(parts).drop_duplicates()
    original[["chest_pain", "st_slope"]] -= 1
    original["thallium"] = original["thallium"].map({3: 0, 6: 1, 7: 2})
    original = original.replace({"cholesterol_mg_dl": {0: np.nan}, "resting_bp_mmhg": {0: np.nan}})
    original["disease"] = original["disease"].clip(upper=1)
    cohort = load_cohort()
    np.testing.assert_array_equal(cohort[names].to_numpy(), original[names].to_numpy())
    assert cohort["hospital"].tolist() == original["hospital"].tolist()
