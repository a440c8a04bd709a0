import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cvd_core.files import InputFile
from cvd_core.records.cohort import load_cohort
from cvd_core.records.fields import FIELDS, MG_DL_PER_MMOL_L
from cvd_core.records.frames import in_words
from cvd_core.records.questions import UnclearTable
from cvd_core.records.reader import read_copy, read_records
from tests.records.tables import MODEL_COLUMNS, assert_same_values, csv_file, made_up_patients

COHORT = load_cohort()[[*MODEL_COLUMNS, "disease"]]
KEYS = ["age", "resting_bp_mmhg", "max_heart_rate", "st_depression_mm"]


def recoded(frame, seed):
    """Every category, and the label, in numbers of its own."""
    rng, table = np.random.default_rng(seed), frame.copy()
    for name in table:
        if n_levels := 2 if name == "disease" else len(FIELDS[name].levels):
            table[name] = table[name].map(dict(enumerate(rng.choice(8, n_levels, replace=False))))
    return table


@pytest.mark.parametrize(
    ("name", "patients", "notices"),
    [
        ("copies/kaggle303.csv", 302, ["label is inverted", "earlier row: 1."]),
        ("copies/kaggle1025.csv", 302, ["label is inverted", "earlier row: 723."]),
        ("copies/combined1190.csv", 918, ["earlier row: 272.", "original is blank: 658."]),
        ("copies/fedesoriano918.csv", 918, ["wrong way", "original is blank: 659."]),
        ("copies/words920.csv", 918, ["wrong way", "earlier row: 2."]),
        ("uci/processed.cleveland.data", 303, ["no header"]),
        ("uci/processed.hungarian.data", 293, ["earlier row: 1.", "no header"]),
        ("uci/processed.switzerland.data", 123, ["no header"]),
        ("uci/processed.va.data", 199, ["earlier row: 1.", "no header"]),
    ],
)
def test_a_public_copy_gives_the_original_values(data, name, patients, notices):
    records = read_records(InputFile.read(data / "tables" / name))
    original = COHORT.iloc[records.uci_rows].reset_index(drop=True)
    assert records.uci_rows.min() >= 0 and len(set(records.uci_rows)) == patients
    held = [name for name in records.mapping.values() if name in MODEL_COLUMNS]
    assert len(held) >= 11 and not records.problem.any()
    pd.testing.assert_frame_equal(records.frame[held].where(original[held].notna()), original[held])
    assert records.outcome.tolist() == original["disease"].tolist()
    assert "own training patients" in records.notes[0]
    assert all(notice in note for notice, note in zip(notices, records.notes[1:], strict=True))


@given(seed=st.integers(0, 9999), rows=st.sampled_from([20, 35, 300]))
def test_any_coding_order_and_subset_is_learnt(seed, rows):
    patients = COHORT.sample(rows, random_state=seed)
    records = read_records(csv_file(recoded(patients, seed).sample(frac=1, axis=1, random_state=seed)))
    assert_same_values(records.frame, patients)
    assert records.outcome.tolist() == patients["disease"].tolist()


def test_columns_with_unknown_names_are_found_by_the_join():
    table = recoded(COHORT, 1).sample(frac=1, axis=1, random_state=1)
    records = read_records(csv_file(table.set_axis([f"V{at}" for at in range(14)], axis=1)))
    assert list(records.mapping.values()) == list(table)
    assert_same_values(records.frame, COHORT)


def test_scales_and_codes_for_blanks_are_learnt():
    table = recoded(COHORT, 2).rename(columns={"cholesterol_mg_dl": "chol"})
    table["chol"] /= MG_DL_PER_MMOL_L
    table["st_depression_mm"] *= 10
    table = table.fillna({name: -9 for name in table if name != "st_depression_mm"})
    assert_same_values(read_records(csv_file(table)).frame, COHORT)


def test_filled_cells_are_kept_and_pointed_out():
    records = read_records(csv_file(recoded(COHORT.fillna({"resting_bp_mmhg": 131.5, "st_slope": 1}), 3)))
    assert_same_values(records.frame, COHORT.fillna({"resting_bp_mmhg": 131.5, "st_slope": 1}))
    assert any("original is blank: 367." in note for note in records.notes)
    assert records.warning.str.contains("ST slope").tolist() == COHORT["st_slope"].isna().tolist()


def test_a_slip_in_a_copy_is_a_problem_and_not_a_new_code():
    table = recoded(COHORT.head(60), 4).astype(object)
    table.loc[5, "chest_pain"], table.loc[6, "age"] = 99, 630
    assert np.flatnonzero(read_records(csv_file(table)).problem != "").tolist() == [5, 6]


def test_words_that_were_changed_on_purpose_keep_their_meaning():
    changed = COHORT.head(100).assign(chest_pain=0.0)
    assert_same_values(read_records(csv_file(in_words(changed))).frame, changed)


def test_a_copy_that_lacks_required_columns_is_still_recognised():
    copy = read_copy(csv_file(COHORT[[*KEYS, "cholesterol_mg_dl"]].assign(target=1 - COHORT["disease"])))
    assert any("label is inverted" in note for note in copy.notes)


@pytest.mark.parametrize(
    "table",
    [
        COHORT.head(19),
        pd.concat([COHORT.head(19)] * 5),
        pd.concat([COHORT.head(40), made_up_patients(60)])[MODEL_COLUMNS],
        COHORT.assign(age=COHORT["age"] + 1),
        made_up_patients(900)[MODEL_COLUMNS],
        made_up_patients(900)[["sex", "chest_pain", *KEYS[:3]]],
    ],
    ids=["too few", "few repeated", "a minority", "other ages", "made up", "few columns"],
)
def test_other_patients_are_never_recoded(table):
    with pytest.raises(UnclearTable, match="bare category numbers"):
        read_records(csv_file(recoded(table, 5)))


def test_a_large_resample_is_recognised():
    patients = COHORT.sample(30_000, replace=True, random_state=0)
    assert_same_values(read_records(csv_file(recoded(patients, 6))).frame, patients)
