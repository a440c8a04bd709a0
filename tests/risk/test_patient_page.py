import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from cvd_core.case import Case
from cvd_core.paths import dashboard_root
from cvd_core.records.field import Field
from cvd_core.risk.examples import EXAMPLES
from cvd_core.risk.options import RiskOptions
from cvd_core.systems.trained import fit_model, save_model

EXAMPLE = "Man, 60, typical angina, history only"


def page_with(case):
    page = AppTest.from_file(dashboard_root() / "pages" / "patient.py", default_timeout=60)
    page.session_state["case"], page.session_state["cases_opened"] = case, 1
    return page.run()


def named(widgets, label):
    return next(widget for widget in widgets if widget.label.startswith(label))


def shows_risk(page):
    assert not page.exception
    return len(page.get("plotly_chart")) == 1


def test_nothing_clinical_is_prefilled():
    page = page_with(Case())
    assert {widget.value for widget in page.number_input} == {None}
    assert page.session_state["case"].record == {} and not shows_risk(page)


@pytest.mark.parametrize(("button", "keeps_mri"), [("Another patient", False), ("The same patient", True)])
def test_a_new_record_never_joins_an_mri_unasked(button, keeps_mri):
    case = Case("A", {"age": 40.0, "sex": 0.0, "chest_pain": 1.0}, mri="a reading")
    page = named(page_with(case).selectbox, "Example").select(EXAMPLE).run()
    assert page.session_state["case"] is case and case.record["age"] == 40 and not shows_risk(page)
    page = named(page.button, button).click().run()
    assert page.session_state["case"].record == EXAMPLES[EXAMPLE] and shows_risk(page)
    assert (page.session_state["case"].mri is not None) == keeps_mri


def test_cholesterol_can_be_typed_in_either_unit():
    page = page_with(Case(record={"cholesterol_mg_dl": 200.0}))
    page.session_state["lipid-unit"] = "mmol/L"
    box = named(page.run().number_input, "Total cholesterol (mmol/L)")
    assert box.value == pytest.approx(5.17, abs=0.01)
    record = box.set_value(6.0).run().session_state["case"].record
    assert record["cholesterol_mg_dl"] == pytest.approx(232, abs=0.1)


def test_what_if_leaves_the_record_alone():
    page = page_with(Case(record=dict(EXAMPLES[EXAMPLE])))
    page.multiselect[0].select("age").run()
    page = next(box for box in page.number_input if "what-if" in box.key).set_value(40.0).run()
    assert any("for this patient: −" in text.value for text in page.markdown)
    assert page.session_state["case"].record == EXAMPLES[EXAMPLE]


def test_a_saved_model_has_its_own_form_whose_age_is_not_the_records():
    X = pd.DataFrame({"age": np.linspace(15_000, 25_000, 100)})
    save_model(
        fit_model("logistic", [Field("age", "Age")], X, X["age"] > 20_000, outcome="event", name="ward")
    )
    page = page_with(Case(record={"age": 60.0}, risk_options=RiskOptions("ward")))
    (box,) = page.number_input
    assert box.value is None and not shows_risk(page)
    page = box.set_value(30_000.0).run()
    assert shows_risk(page) and page.session_state["case"].record["age"] == 60
    assert "15000 to 25000" in page.warning[0].value
