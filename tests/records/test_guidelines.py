import numpy as np
import pandas as pd
import pytest

from cvd_core.records.fields import FIELDS, MG_DL_PER_MMOL_L
from cvd_core.records.frames import frame_of
from cvd_core.risk.guidelines import SCORES, guideline_results, guideline_scores
from cvd_core.risk.guidelines.prevent import OUTCOMES
from cvd_core.risk.guidelines.score import coefficients

PATIENT = {
    **{"age": 55, "sex": "female", "chest_pain": "typical angina", "race": "White", "region": "low"},
    **{"resting_bp_mmhg": 120, "cholesterol_mg_dl": 213, "hdl_mg_dl": 50, "egfr": 90, "smoking": "never"},
    **dict.fromkeys(
        ["diabetes", "hypertension", "bp_treated", "statin", "dyslipidaemia", "family_history"], 0
    ),
}
RISK_FACTORS = ["family_history", "smoking", "dyslipidaemia", "hypertension", "diabetes"]


def record(**changes):
    given = {name: value for name, value in (PATIENT | changes).items() if value is not None}
    return {
        name: FIELDS[name].code(value) if isinstance(value, str) else value for name, value in given.items()
    }


def result(name, **changes):
    return next(each for each in guideline_results(record(**changes)) if each.name == name)


def lipids(total_mmol_l, hdl_mmol_l):
    return {"cholesterol_mg_dl": total_mmol_l * MG_DL_PER_MMOL_L, "hdl_mg_dl": hdl_mmol_l * MG_DL_PER_MMOL_L}


def shared(row):
    return {
        "sex": row.sex,
        "age": row.age,
        "resting_bp_mmhg": row.sbp,
        "smoking": 2 * row.smoker,
        "diabetes": row.diabetes,
    }


def assert_reproduces(probability, row):
    assert 100 * probability == pytest.approx(row.risk_percent, abs=row.precision / 2 + 1e-3), row


@pytest.fixture
def examples(data):
    folder = data.parent / "equations"
    if not folder.is_dir():
        pytest.skip("There is no folder of worked examples beside CVD_DATA")
    return lambda name: pd.read_csv(folder / f"{name}.csv")


def test_every_prevent_example(examples):
    rows = examples("prevent_examples").query("model == 'base'")
    assert len(rows) == 12
    for row in rows.itertuples():
        body = {"height_cm": 200, "weight_kg": 4 * row.bmi, "egfr": row.egfr}
        blood = {"cholesterol_mg_dl": row.tc_mgdl, "hdl_mg_dl": row.hdl_mgdl}
        found = result(
            "prevent", **shared(row), **body, **blood, bp_treated=row.bp_treated, statin=row.statin
        )
        risks = {"Cardiovascular disease, 10 years": found.probability, **found.details}
        assert_reproduces(risks[f"{OUTCOMES[row.outcome]}, {row.horizon_years} years"], row)


def test_every_prevent_coefficient(examples):
    for row in examples("prevent_coefficients").query("model == 'base'").itertuples():
        equation = coefficients("prevent")[f"{row.outcome} {row.horizon_years} {row.sex}"]
        assert equation[row.term.replace("age_sq", "age*age")] == pytest.approx(row.coefficient)


def test_every_pooled_cohort_example(examples):
    for row in examples("pce_examples").itertuples():
        blood = {"cholesterol_mg_dl": row.tc_mgdl, "hdl_mg_dl": row.hdl_mgdl}
        found = result("pooled_cohort", **shared(row), **blood, race=row.race, bp_treated=row.treated)
        assert_reproduces(found.probability, row)


def test_every_score2_example(examples):
    for row in examples("score2_examples").itertuples():
        found = result("score2", **shared(row), **lipids(row.tc_mmol, row.hdl_mmol), region=row.region)
        assert_reproduces(found.probability, row)


def test_every_cell_of_the_esc_table_at_both_its_edges(examples):
    table = examples("esc2024_table")
    for edge in (0, -1):
        patients = [
            record(
                age=int(row.age_band.split("-")[edge]),
                sex=row.sex,
                chest_pain=int(row.symptom_score[-1]),
                **dict.fromkeys(RISK_FACTORS[: int(row.risk_factor_count[edge])], 1),
            )
            for row in table.itertuples()
        ]
        np.testing.assert_allclose(100 * guideline_scores(frame_of(patients))["esc2024"], table["percent"])


SMOKER = {"age": 50, "smoking": "current", "resting_bp_mmhg": 140, **lipids(5.5, 1.3)}
DIABETIC = {"age": 50, "cholesterol_mg_dl": 200, "hdl_mg_dl": 45, "resting_bp_mmhg": 160, "diabetes": 1}


@pytest.mark.parametrize(
    ("name", "changes", "percent", "band"),
    [
        ("esc2024", {"age": 60, "sex": "male"}, 32, "moderate"),
        ("esc2024", {"age": 35, "smoking": "past", "diabetes": 1}, 5, "very low"),
        ("esc2024", {"age": 80, "sex": "male", "chest_pain": "non-anginal"}, 15, "low"),
        (
            "esc2024",
            {"age": 80, "sex": "male", "chest_pain": "none", "exertional_dyspnoea": 1},
            22,
            "moderate",
        ),
        ("prevent", {**DIABETIC, "bp_treated": 1}, 14.7, "intermediate"),
        ("pooled_cohort", {}, 2.1, "low"),
        ("pooled_cohort", {"race": "other"}, 2.1, "low"),
        ("pooled_cohort", {"sex": "male", "race": "Black"}, 6.1, "borderline"),
        ("score2", SMOKER, 4.2, "low to moderate"),
        ("score2", {**SMOKER, "sex": "male", "region": "very high"}, 14.0, "very high"),
        ("score2", {**SMOKER, "age": 75}, 15.2, "very high"),
    ],
)
def test_published_values_and_their_bands(name, changes, percent, band):
    found = result(name, **changes)
    assert (round(100 * found.probability, 1), found.band, found.reason) == (percent, band, "")


def test_score2s_bands_depend_on_age():
    assert [result("score2", age=age).bands.split(",")[0][-4:] for age in (49, 69, 70)] == [
        "2.5%",
        "r 5%",
        "7.5%",
    ]


@pytest.mark.parametrize(
    ("changes", "absent", "reason"),
    [
        ({"acute_symptoms": 1}, {"esc2024"}, "acute"),
        ({"known_coronary_disease": 1}, set(SCORES), "known"),
        ({"known_cvd": 1}, set(SCORES) - {"esc2024"}, "known"),
        ({"chest_pain": "none"}, {"esc2024"}, "chest pain or exertional dyspnoea"),
        ({"age": 39}, {"pooled_cohort", "score2"}, "ages 40"),
        ({"age": 80}, {"pooled_cohort", "prevent"}, "to 79"),
        ({"age": 90}, set(SCORES), "ages"),
        ({"diabetes": 1}, {"score2"}, "diabetes"),
        ({"resting_bp_mmhg": 185}, {"score2"}, "100 to 179"),
        ({"cholesterol_mg_dl": 330}, set(SCORES) - {"esc2024"}, "cholesterol"),
        ({"egfr": 10}, {"prevent"}, "eGFR"),
        ({"height_cm": 160, "weight_kg": 120}, {"prevent"}, "body mass"),
        ({"smoking": None}, set(SCORES), "Needs: smoking."),
        ({"race": None}, {"pooled_cohort"}, "Needs: race."),
    ],
)
def test_a_score_appears_only_for_its_own_patients(changes, absent, reason):
    left_out = [each for each in guideline_results(record(**changes)) if each.probability is None]
    assert {each.name for each in left_out} == absent
    assert all(reason in each.reason and not each.band for each in left_out)


def test_prevent_gives_only_the_further_risks_that_it_can():
    assert "Stroke, 30 years" in result("prevent", age=59).details
    assert list(result("prevent", age=60).details) == [
        f"{OUTCOMES[outcome]}, 10 years" for outcome in ("ascvd", "chd", "stroke")
    ]


def test_a_table_gives_what_its_rows_give_alone():
    patients = [record(age=age, sex=age % 2, egfr=None if age % 3 else 50) for age in range(25, 95, 7)]
    table = guideline_scores(frame_of(patients))
    for (_, row), patient in zip(table.iterrows(), patients, strict=True):
        for each in guideline_results(patient):
            assert row[each.name] == pytest.approx(np.nan if each.reason else each.probability, nan_ok=True)
            assert (row[f"{each.name}_band"], row[f"{each.name}_reason"]) == (each.band, each.reason)
