import json

import pytest

from cvd_core.errors import InputError
from cvd_core.risk import angina, eligibility
from cvd_core.risk.assessment import assess
from cvd_core.risk.examples import EXAMPLES
from cvd_core.risk.options import Recalibration, RiskOptions

MAN = {"age": 60.0, "sex": 1.0, "chest_pain": 3.0}


def test_the_outpatient_setting_brings_the_estimate_near_the_escs():
    referred, outpatient = assess(MAN, RiskOptions()), assess(MAN, RiskOptions(setting="outpatient"))
    assert referred.probability == pytest.approx(0.87, abs=0.025)
    assert 0.32 <= outpatient.probability <= 0.39
    assert outpatient.interval[0] < outpatient.probability < outpatient.interval[1] < referred.interval[0]
    assert outpatient.population == "an outpatient clinic (prevalence 8.8%)"


@pytest.mark.parametrize("record", EXAMPLES.values())
def test_the_reasons_add_up(record):
    found = assess(record, RiskOptions(prevalence=0.2))
    assert found.base + sum(reason.effect for reason in found.reasons) == pytest.approx(found.probability)
    assert not found.warnings


@pytest.mark.parametrize(
    ("record", "words", "refused"),
    [
        (MAN | {"acute_symptoms": 1}, "urgent assessment", True),
        ({"known_coronary_disease": 1}, "already known", True),
        ({"age": 60}, "Enter sex and chest pain", False),
        (MAN | {"resting_bp_mmhg": 1450}, "between 50 and 300 mmHg, not 1450", False),
        (MAN | {"thallium": 7}, "no level 7", False),
    ],
)
def test_no_probability_and_the_reason(record, words, refused):
    found = assess(record, RiskOptions())
    assert (found.probability, found.reasons, found.refused) == (None, (), refused)
    assert words in found.problem


def test_a_patient_unlike_the_cohort_is_pointed_out():
    old = assess(MAN | {"age": 88}, RiskOptions())
    assert old.warnings == ("Age is outside the training cohort's range (28 to 77 years).",)
    at_odds = {
        "age": 29,
        "max_heart_rate": 200,
        "exercise_angina": 1,
        "st_depression_mm": 5,
        "calcified_vessels": 3,
    }
    assert assess(MAN | at_odds, RiskOptions()).warnings == (eligibility.UNUSUAL,)


def test_the_most_telling_missing_finding_is_never_imaging():
    assert "angina on exercise test would tell most" in assess(MAN, RiskOptions()).next_finding
    all_but_imaging = EXAMPLES["Man, 56, atypical angina, smoker, borderline exercise test"]
    assert assess(all_but_imaging, RiskOptions()).next_finding == ""


@pytest.mark.parametrize(
    ("answers", "pain"),
    [
        ((None, 1, 1, 1), None),
        ((0, 1, 1, 1), 0),
        ((1, 0, 0, None), 1),
        ((1, 0, 1, 0), 1),
        ((1, 1, 0, 1), 2),
        ((1, 1, 1, None), None),
        ((1, 1, 1, 1), 3),
    ],
)
def test_the_angina_questions(answers, pain):
    assert angina.chest_pain(answers) == pain


def test_options_round_trip_and_are_checked():
    options = RiskOptions(recalibration=Recalibration("another", -1.0, 0.9, 400, 0.2))
    assert RiskOptions.from_json(json.loads(json.dumps(options.as_json()))) == options
    with pytest.raises(InputError, match="another model"):
        assess(MAN, options)
    with pytest.raises(InputError, match="only one"):
        RiskOptions(setting="outpatient", prevalence=0.2)
