import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cvd_core.errors import InputError
from cvd_core.files import InputFile
from cvd_core.records.field import Field
from cvd_core.records.fields import FIELDS
from cvd_core.records.frames import in_words, record_at
from cvd_core.records.questions import UnclearTable
from cvd_core.records.reader import read_records
from cvd_core.records.template import template_csv
from tests.records.tables import assert_same_values, csv_file, made_up_patients, read_text, text_file

REQUIRED = {"age": 60, "sex": 1, "chest_pain": 3}
CODED = "age,sex,cp,thal\n61,1,4,7\n48,0,1,3\n"


def with_column(heading, *cells, **arguments):
    rows = "".join(f"60;male;typical angina;{cell}\n" for cell in cells)
    return read_text(f"age;sex;chest_pain;{heading}\n{rows}", **arguments)


@pytest.mark.parametrize(
    ("heading", "cell", "name", "value"),
    [
        ("cholesterol_mmol_l", "5.172", "cholesterol_mg_dl", 200),
        ("Total Cholesterol [mmol/l]", "5,17", "cholesterol_mg_dl", 199.92),
        ("chol", "200", "cholesterol_mg_dl", 200),
        ("cholesterol_mg_dl", "5.172 mmol/L", "cholesterol_mg_dl", 200),
        ("HDL (mmol/L)", "1.293", "hdl_mg_dl", 50),
        ("Blood pressure", "142/88", "resting_bp_mmhg", 142),
        ("SBP", "142 mmHg", "resting_bp_mmhg", 142),
        ("Weight (lb)", "200", "weight_kg", 90.72),
        ("height", "1.8", "height_cm", 180),
        ("oldpeak", "−0.5", "st_depression_mm", -0.5),
        ("Fasting glucose (mmol/L)", "6.6", "fasting_glucose_high", 0),
        ("Fasting glucose (mmol/L)", "6.8", "fasting_glucose_high", 1),
        ("fbs", "121", "fasting_glucose_high", 1),
        ("fasting blood sugar", "> 120 mg/dl", "fasting_glucose_high", 1),
        ("Exercise angina (Y/N)", " Y ", "exercise_angina", 1),
        ("exercise_angina", "0", "exercise_angina", 0),
        ("resting_ecg", "st-t abnormality", "resting_ecg", 1),
        ("st_slope", "down", "st_slope", 2),
        ("calcified_vessels", "2.0", "calcified_vessels", 2),
        ("Smoking status", "Ex-smoker", "smoking", 1),
        ("region", "very_high", "region", 3),
    ],
)
def test_a_cell_is_read_in_its_clinical_meaning(heading, cell, name, value):
    records = with_column(heading, cell)
    assert record_at(records.frame, 0) == pytest.approx({**REQUIRED, name: value}, abs=0.01)
    assert records.problem[0] == ""


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        ("chol", "0"),
        ("sbp", "0"),
        ("chol", "n/a"),
        ("thal", "?"),
        ("egfr", ">60"),
        ("Pressure (diastolic)", "80"),
    ],
)
def test_what_was_not_measured_is_blank(heading, cell):
    records = with_column(heading, cell)
    assert (record_at(records.frame, 0), records.problem[0]) == (REQUIRED, "")


@pytest.mark.parametrize(
    ("heading", "good", "bad", "rule"),
    [
        ("resting_bp_mmhg", "120", "1200", "50 to 300 mmHg"),
        ("cholesterol_mg_dl", "200", "5.2", "40 to 1200 mg/dL"),
        ("cholesterol_mmol_l", "5", "200", "mmol/L"),
        ("cholesterol_mmol_l", "5", "5,172", "decimals or thousands"),
        ("max_heart_rate", "150", "fast", "not a number"),
        ("max_heart_rate", "150", "inf", "not a number"),
        ("calcified_vessels", "1", "4", "0, 1, 2 or 3"),
        ("thallium", "normal", "7", "normal, fixed defect or reversible defect"),
        ("acute_symptoms", "no", "perhaps", "no or yes"),
    ],
)
def test_an_impossible_value_is_reported_by_row_and_column(heading, good, bad, rule):
    records = with_column(heading, good, bad, good)
    assert (records.problem != "").tolist() == [False, True, False]
    assert all(part in records.problem[1] for part in ("Row 2", heading, bad, rule))
    assert record_at(records.frame, 1) == REQUIRED


def test_a_row_lists_all_its_problems_and_keeps_its_place():
    records = read_text("id,age,sex,chest_pain\n007,,x,none\n1e3,50,F,none\n,50,F,none\n1e3,51,F,none\n")
    assert records.frame["id"].tolist() == ["007", "1e3", "row 3", "1e3"]
    assert records.problem[0] == (
        'Row 1: Column "age": it is blank, but required. Column "sex": "x" is not one of female or male.'
    )
    assert records.warning.str.contains("identifier").tolist() == [False, True, False, True]


def test_one_repeated_identifier_among_many_is_noticed():
    patients = in_words(made_up_patients(200))
    patients.loc[150, "id"] = patients.loc[149, "id"]
    assert np.flatnonzero(read_records(csv_file(patients)).warning != "").tolist() == [149, 150]


def test_cholesterol_may_come_in_either_column_but_must_agree():
    records = with_column("cholesterol_mg_dl;cholesterol_mmol_l", "200;", ";5.172", "200;5.2", "200;7")
    assert records.frame["cholesterol_mg_dl"].tolist() == pytest.approx([200, 200, 200, np.nan], nan_ok=True)
    assert records.problem.str.contains("disagree").tolist() == [False, False, False, True]


def test_any_column_can_exclude_a_patient():
    records = with_column("known CAD;prior MI", "no;yes", "no;no", "yes;")
    assert records.frame["known_coronary_disease"].tolist() == [1, 0, 1]


def test_hdl_cannot_exceed_total_cholesterol():
    assert "HDL" in with_column("chol;hdl", "120;150").problem[0]


def test_a_region_that_is_not_score2s_costs_no_probability():
    records = with_column("region", "North")
    assert records.problem[0] == "" and "North" in records.warning[0]


def test_bare_numbers_need_confirmation():
    with pytest.raises(UnclearTable, match=r'(?s)"sex" holds bare.*"cp" holds bare.*--codes uci'):
        read_text(CODED)
    with pytest.raises(UnclearTable, match="exang"):
        with_column("exang", 1, 2)


@pytest.mark.parametrize(
    ("codes", "pain"),
    [(["uci"], [3, 0]), (["uci-documented"], [0, 3]), (["uci", "cp:1=atypical,4=non-anginal"], [1, 2])],
)
def test_confirmed_codes_are_applied(codes, pain):
    frame = read_text(CODED, codes=codes).frame
    assert frame[["chest_pain", "sex", "thallium"]].T.to_numpy().tolist() == [pain, [1, 0], [2, 0]]


def test_a_confirmed_coding_that_does_not_fit_is_asked_about_again():
    with pytest.raises(UnclearTable, match="cp"):
        read_text("age,sex,cp\n60,1,0\n61,1,0\n62,0,1\n63,0,2\n64,1,3\n", codes=["uci"])


def test_a_unit_is_not_guessed():
    with pytest.raises(UnclearTable, match="mmol/L or g/L"):
        with_column("cholesterol", 5.172)
    told = with_column("cholesterol", 5.172, units=["cholesterol=mmol/l"])
    assert told.frame["cholesterol_mg_dl"][0] == pytest.approx(200)
    weighed = with_column("weight", 160)
    assert record_at(weighed.frame, 0) == REQUIRED and "kg or lb" in weighed.notes[0]


def test_the_user_can_change_the_mapping():
    text = "Alter,sex,chest_pain,bp,RR\n60,m,typical,80,140\n"
    with pytest.raises(UnclearTable, match=r"no column for age.*Alter"):
        read_text(text)
    records = read_text(text, columns=["Alter=age", "RR=resting_bp_mmhg"])
    assert record_at(records.frame, 0) == {**REQUIRED, "resting_bp_mmhg": 140}
    assert records.mapping["bp"] is None


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"columns": ["nothing=age"]}, 'no column "nothing"'),
        ({"columns": ["cp=pulse"]}, 'no field "pulse"'),
        ({"columns": ["cp"]}, "HEADING=FIELD"),
        ({"units": ["age=days"]}, "takes years"),
        ({"codes": ["kaggle"]}, 'no coding "kaggle"'),
        ({"codes": ["sex:1=tall"]}, 'not "tall"'),
    ],
)
def test_a_wrong_option_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        read_text(CODED, **arguments)


@pytest.mark.parametrize(
    ("heading", "cells", "outcome"),
    [
        ("target", [0, 1], [0, 1]),
        ("num", [0, 3], [0, 1]),
        ("CAD", ["Present", "absent"], [1, 0]),
        ("target", [1, 2], None),
        ("class", [1, 2, 3, 4], None),
        ("diagnosis", ["asthma", "reflux", "normal"], None),
    ],
)
def test_the_outcome_is_read_only_where_its_meaning_is_plain(heading, cells, outcome):
    records = with_column(heading, *cells)
    assert (None if records.outcome is None else records.outcome.tolist()) == outcome
    assert not records.problem.any()


def test_the_template_fills_every_field():
    records = read_records(InputFile("template.csv", template_csv()))
    assert list(record_at(records.frame, 0)) == list(FIELDS)
    assert (records.problem[0], records.warning[0], records.notes) == ("", "", ())


def test_writing_to_one_blank_column_leaves_the_others_blank():
    frame = with_column("chol", 200).frame
    frame.loc[0, "egfr"] = 90.0
    assert record_at(frame, 0) == {**REQUIRED, "cholesterol_mg_dl": 200, "egfr": 90}


def test_a_users_own_fields_are_read_by_their_own_names():
    fields = (Field("age", "Age in days"), Field("gender", "Gender", levels=("1", "2")))
    records = read_records(text_file("GENDER,age\n2,18393\n1.0,\n3,1\n"), fields=fields)
    np.testing.assert_array_equal(records.frame[["age", "gender"]], [[18393, 1], [np.nan, 0], [1, np.nan]])
    assert (records.problem != "").tolist() == [False, False, True]
    assert "taken as blank: gender" in read_records(text_file("id,age\na,1\n"), fields=fields).notes[0]
    with pytest.raises(UnclearTable, match="no column for age in days, gender"):
        read_records(text_file("id,pulse\na,1\n"), fields=fields)


@given(seed=st.integers(0, 999), separator=st.sampled_from(",;\t|"), ending=st.sampled_from(["\n", "\r\n"]))
def test_order_and_punctuation_change_nothing(seed, separator, ending):
    patients = made_up_patients(70, seed)
    shuffled = in_words(patients).sample(frac=1, random_state=seed).sample(frac=1, axis=1, random_state=seed)
    file = csv_file(shuffled, sep=separator, decimal="," if separator == ";" else ".", lineterminator=ending)
    frame = read_records(file).frame.sort_values("id")
    assert frame["id"].tolist() == patients["id"].tolist()
    assert_same_values(frame, patients)


@given(st.lists(st.text(st.characters(codec="utf-8"), max_size=8), min_size=5, max_size=5))
def test_any_cell_gives_a_value_or_a_problem(cells):
    table = in_words(made_up_patients(3)).astype(object)
    table.loc[1, ["age", "sex", "cholesterol_mg_dl", "fasting_glucose_high", "thallium"]] = cells
    records = read_records(text_file(table.to_json(orient="records"), "table.json"))
    assert records.problem[0] == records.problem[2] == ""
    assert records.problem[1] or records.frame.loc[1, ["age", "sex"]].notna().all()
