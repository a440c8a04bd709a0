import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cvd_core.errors import InputError
from cvd_core.files import InputFile
from cvd_core.paths import asset
from cvd_core.records.reader import read_copy
from cvd_core.records.tables import read_table
from cvd_core.training.dataset import bundled_dataset, prepare_dataset
from tests.training.cohorts import ward_cohort


def from_file(path, target, positive=None, drop=()):
    file = InputFile.read(path)
    return prepare_dataset(read_table(file), target, positive, drop, file.name, read_copy(file))


def test_fields_are_inferred_for_a_form():
    table = ward_cohort()
    table.loc[0, "ward"] = f" {table.loc[0, 'ward'].upper()}."
    dataset = prepare_dataset(table, "EVENT")
    age, sex, marker, ward = dataset.fields
    assert (marker.label, marker.decimals, age.decimals) == ("Marker ng ml", 2, 0)
    assert (sex.levels, ward.levels, ward.ordered) == (("F", "M"), ("east", "north", "west"), False)
    assert [ward.show(code) for code in dataset.X["ward"]] == ward_cohort()["ward"].tolist()
    assert dataset.y.tolist() == (table["event"] == "yes").tolist()
    assert (dataset.outcome, dataset.left_out, dataset.leaks) == (
        "event = yes",
        {"Patient ID": "identifier"},
        {},
    )


def test_a_table_in_the_records_own_columns_keeps_their_meaning():
    dataset, bundled = (
        from_file(asset("cohort", "uci_heart_disease.csv"), "disease", drop=["hospital"]),
        bundled_dataset(),
    )
    pd.testing.assert_frame_equal(dataset.X, bundled.X)
    assert [field.title for field in dataset.fields] == [field.title for field in bundled.fields]
    assert dataset.groups["Hospital"].nunique() == 4


@pytest.mark.parametrize(
    ("values", "positive", "message"),
    [
        ([1, 2], None, "Say which of these count as positive"),
        ([0, 1, 2], None, "Say which of these count as positive"),
        (["alive", "dead"], ["daed"], 'and not "daed"'),
        ([0, 1], ["2"], "Say which of these count as positive"),
        ([0, 1], ["0", "1"], "Leave at least one as negative"),
        ([1], None, "with and without the outcome"),
    ],
)
def test_an_unclear_outcome_is_never_guessed(values, positive, message):
    with pytest.raises(InputError, match=message):
        prepare_dataset(ward_cohort().assign(event=np.resize(values, 200)), "event", positive)


def test_blank_outcomes_are_left_out_and_told():
    dataset = prepare_dataset(
        ward_cohort().assign(event=np.resize([0, 1, 2, np.nan], 200)), "event", ["1.0", "2"]
    )
    assert (len(dataset.y), dataset.y.sum()) == (150, 100)
    assert "Rows left out because the outcome is blank: 50." in dataset.notes


@given(st.integers(0, 50))
def test_duplicates_go_whatever_their_identifier_and_the_order_of_rows_and_columns(seed):
    table = ward_cohort()
    again = table.head(40).assign(**{"Patient ID": [f"Q{number}" for number in range(40)]})
    mixed = pd.concat([table, again, table.tail(10)]).sample(frac=1, random_state=seed)
    dataset = prepare_dataset(mixed.sample(frac=1, axis=1, random_state=seed), "event")
    assert (len(dataset.y), dataset.n_duplicates, dataset.y.sum()) == (
        200,
        50,
        (table["event"] == "yes").sum(),
    )


def test_patients_who_are_alike_only_because_the_columns_are_coarse_all_stay():
    table = ward_cohort()
    dataset = prepare_dataset(pd.concat([table, table.head(5)]), "event", drop=["age", "marker_ng_ml"])
    assert (len(dataset.y), dataset.n_duplicates) == (200, 5)


def test_visits_of_one_patient_are_known_as_such():
    table = ward_cohort().assign(**{"Patient ID": np.arange(200) // 10})
    assert prepare_dataset(table, "event").patients.tolist() == table["Patient ID"].tolist()


def test_identifiers_are_found_by_heading_or_by_pattern_and_measurements_are_not():
    rng = np.random.default_rng(0)
    identifiers = {
        "MRN": rng.integers(1, 9000, 200),
        "LastName": [f"name {number}" for number in rng.integers(0, 90, 200)],
        "k": rng.permutation(200) + 1000,
        "ref": rng.choice(np.arange(10**7, 2 * 10**7, 997), 200, replace=False),
    }
    others = {
        "lipid": rng.integers(0, 300, 200),
        "PT": rng.integers(10, 90, 200),
        "site_id": rng.integers(0, 4, 200),
        "visit": pd.date_range("2020", periods=200),
    }
    dataset = prepare_dataset(ward_cohort().assign(**identifiers, **others, same=1), "event")
    expected = dict.fromkeys(["Patient ID", *identifiers], "identifier")
    assert dataset.left_out == expected | {"visit": "dates", "same": "a single value"}


def test_a_word_among_numbers_is_refused_with_its_place():
    table = ward_cohort().astype({"marker_ng_ml": "str"})
    table.loc[6, "marker_ng_ml"] = "<0.5"
    with pytest.raises(InputError, match=r'"marker_ng_ml" holds numbers, but data row 7 has "<0\.5"'):
        prepare_dataset(table, "event")
    assert len(prepare_dataset(table, "event", drop=["marker_ng_ml"]).fields) == 3


def test_units_typed_beside_numbers_do_not_turn_them_into_categories():
    table = ward_cohort()
    with pytest.raises(InputError, match='"age" holds numbers, but data row 1 has'):
        prepare_dataset(table.assign(age=table["age"].astype(str) + " years"), "event")


def test_a_row_of_units_changes_nothing():
    table = ward_cohort()
    with_units = pd.concat([pd.DataFrame({"age": ["years"]}), table.astype("str")])[table.columns]
    pd.testing.assert_frame_equal(prepare_dataset(with_units, "event").X, prepare_dataset(table, "event").X)


def test_a_cholesterol_of_zero_is_blank():
    dataset = prepare_dataset(ward_cohort().assign(Chol=np.resize([0, *range(150, 249)], 200)), "event")
    assert (dataset.X["Chol"].isna().sum(), dataset.fields[-1].zero_is_blank) == (2, True)


def test_each_way_of_giving_the_outcome_away_is_pointed_out():
    table, rng = ward_cohort(400), np.random.default_rng(1)
    ill = (table["event"] == "yes").to_numpy()
    leaks = {
        "score": 4 * ill + rng.normal(size=400),
        "unit": np.where(ill, rng.choice(["a", "c"], 400), rng.choice(["b", "d"], 400)),
        "FollowUpDays": rng.exponential(np.where(ill, 30, 120)),
        "cause": np.where(ill, rng.choice(["x", "y"], 400), None),
        "walked home": ~ill & (rng.random(400) < 0.3),
        "autopsy": ill & (rng.random(400) < 0.3),
    }
    for name, values in leaks.items():
        dataset = prepare_dataset(table.assign(noise=rng.random(400), **{name: values}), "event")
        assert list(dataset.leaks) == [name]
        assert name in dataset.warnings[0]


def test_follow_up_time_is_caught_in_the_heart_failure_cohort(data):
    dataset = from_file(data / "tables/cohorts/heart_failure.csv", "DEATH_EVENT")
    assert list(dataset.leaks) == ["time"]
    assert "AUC 0.836" in dataset.leaks["time"]


def test_the_other_outcomes_are_caught_in_the_infarction_cohort(data):
    path = data / "tables/cohorts/infarction_complications.csv"
    dataset = from_file(path, "LET_IS", list("1234567"))
    assert (dataset.y.sum(), dataset.left_out) == (271, {"ID": "identifier"})
    assert set(pd.read_csv(path).columns[-12:-1]) <= set(dataset.leaks)
    assert len(dataset.leaks) < 20


def test_the_large_cohort_loses_only_its_identifier_and_its_duplicates(data):
    dataset = from_file(data / "tables/cohorts/cardio_train.csv", "cardio")
    assert (len(dataset.y), dataset.n_duplicates, dataset.left_out) == (69_976, 24, {"id": "identifier"})
    assert not dataset.warnings
    assert any('"ap_hi" lies far outside' in note for note in dataset.notes)


@pytest.mark.parametrize(
    ("name", "target", "positive", "rows", "duplicates", "inverted", "filled"),
    [
        ("kaggle303", "target", None, 302, 1, True, False),
        ("kaggle1025", "target", None, 302, 723, True, False),
        ("kaggle1025", "target", ["0"], 302, 723, False, False),
        ("combined1190", "target", None, 918, 272, False, True),
        ("fedesoriano918", "HeartDisease", None, 918, 0, False, True),
        ("words920", "num", list("1234"), 918, 2, False, False),
    ],
)
def test_the_faults_of_each_copy_are_told(data, name, target, positive, rows, duplicates, inverted, filled):
    dataset = from_file(data / f"tables/copies/{name}.csv", target, positive)
    told = " ".join(dataset.warnings)
    assert (len(dataset.y), dataset.n_duplicates) == (rows, duplicates)
    assert ("copy of the UCI" in told, "inverted" in told, "filled in" in told) == (True, inverted, filled)
