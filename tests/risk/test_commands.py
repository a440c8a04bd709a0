import json

import numpy as np
import pandas as pd
import pytest

from cvd_core.files import InputFile
from cvd_core.records.cohort import load_cohort
from cvd_core.records.field import Field
from cvd_core.records.frames import in_words
from cvd_core.records.reader import read_records
from cvd_core.risk.assessment import assess
from cvd_core.risk.options import RiskOptions
from cvd_core.risk.population import Population
from cvd_core.risk.scoring import score_records
from cvd_core.systems.trained import fit_model, load_model, save_model

CLINIC = """id,age,sex,chest_pain,resting_bp_mmhg,acute_symptoms
007,60,male,typical angina,,no
=1+1,88,female,none,130,
c,55,male,atypical angina,1450,no
d,55,male,atypical angina,120,yes
"""


@pytest.fixture
def risk(cvd, tmp_path):
    def run(text, *options):
        (tmp_path / "in.csv").write_text(text)
        result, out = (
            cvd("risk", tmp_path / "in.csv", "-o", tmp_path / "out.csv", *options),
            tmp_path / "out.csv",
        )
        return result, pd.read_csv(out, dtype={"id": str}) if out.exists() else None

    return run


def test_every_row_is_written_in_order_and_failures_say_why(risk):
    result, table = risk(CLINIC, "--explain", "--prevalence", "0.15")
    assert result.returncode == 3
    assert list(table["id"]) == ["007", "'=1+1", "c", "d"]
    page = assess({"age": 60, "sex": 1, "chest_pain": 3}, RiskOptions(prevalence=0.15))
    assert list(table.iloc[0, 1:4]) == pytest.approx([page.probability, *page.interval], abs=1e-6)
    assert list(table["probability"].isna()) == list(table["problem"].notna()) == [False, False, True, True]
    assert "resting_bp_mmhg" in table["problem"][2] and "Acute symptoms" in table["problem"][3]
    assert "28 to 77 years" in table["warning"][1] and "no chest pain" in table["warning"][1]
    assert set(table["population"]) == {"a local population (prevalence 15%)"}
    parts = table.filter(like="shap_")
    assert parts.shape[1] == 14 and parts[2:].isna().all(axis=None)
    assert list(parts[:2].sum(axis=1)) == pytest.approx(list(table["probability"][:2]), abs=1e-5)


def test_a_file_with_no_usable_row_fails(risk):
    result, table = risk("age,sex,chest_pain\n600,male,none\n", "--explain")
    assert result.returncode == 1 and table["probability"].isna().all()


@pytest.mark.parametrize(
    ("options", "words"),
    [(("--prevalence", "15"), "Give 15% as 0.15"), (("--model", "oracle"), "no model called 'oracle'")],
)
def test_bad_options_are_named(risk, options, words):
    result, table = risk(CLINIC, *options)
    assert result.returncode == 1 and words in result.stderr and table is None


def test_the_input_is_never_overwritten(cvd, tmp_path):
    (path := tmp_path / "in.csv").write_text(CLINIC)
    assert cvd("risk", path, "-o", path).returncode == 1
    assert path.read_text() == CLINIC


def test_bare_codes_need_confirming(risk):
    coded = "years,sex,cp\n60,1,4\n"
    assert risk(coded, "--column", "years=age")[0].returncode == 1
    _, table = risk(coded, "--column", "years=age", "--codes", "uci")
    typical = assess({"age": 60, "sex": 1, "chest_pain": 3}, RiskOptions())
    assert table["probability"][0] == pytest.approx(typical.probability, abs=1e-6)


def test_an_own_cohorts_model_reads_its_own_columns(risk):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"age": rng.uniform(15_000, 25_000, 200).round(), "dose": rng.normal(size=200)})
    own = fit_model(
        "default", [Field(name, name) for name in X], X, X["dose"] > 0, outcome="event", name="ward"
    )
    save_model(own)
    result, table = risk(X[:3].to_csv(index=False), "--model", "ward")
    assert result.returncode == 0
    assert list(table["probability"]) == pytest.approx(own.predict(X[:3]), abs=1e-6)
    assert assess({"age": 60}, RiskOptions("ward")).probability is None
    typed = {f"{own.version}/{name}": value for name, value in X.iloc[0].items()}
    assert assess(typed, RiskOptions("ward")).probability == pytest.approx(table["probability"][0], abs=1e-6)


def site_table(size, truth):
    """New patients, whose outcomes follow `truth` applied to the default model."""
    rng = np.random.default_rng(0)
    rows = load_cohort().drop(columns=["id", "hospital"]).apply(lambda column: rng.choice(column, size))
    rows["disease"] = np.where(
        rng.random(size) < truth.adjust(load_model("default").predict(rows)), "yes", "no"
    )
    return in_words(rows).dropna(axis=1, how="all").to_csv(index=False)


@pytest.mark.parametrize(("size", "truth", "slope"), [(4000, (-1, 0.7), 0.7), (180, (-1, 1), 1)])
def test_recalibration_recovers_a_sites_line(cvd, risk, tmp_path, size, truth, slope):
    (tmp_path / "site.csv").write_text(text := site_table(size, Population("", *truth)))
    assert cvd("recalibrate", tmp_path / "site.csv", "-o", tmp_path / "site.json").returncode == 0
    site = json.loads((tmp_path / "site.json").read_text())
    assert site["intercept"] == pytest.approx(-1, abs=7 / size**0.5)
    assert site["slope"] == pytest.approx(slope, abs=0.07)
    _, table = risk(text, "--recalibration", tmp_path / "site.json")
    assert table["probability"].mean() == pytest.approx(site["prevalence"], abs=0.002)


def test_recalibration_refuses_inverted_outcomes_and_the_training_patients(cvd, tmp_path):
    (path := tmp_path / "site.csv").write_text(site_table(300, Population("", 0, -1)))
    assert "wrong way round" in cvd("recalibrate", path).stderr
    path.write_text(in_words(load_cohort()).dropna(axis=1, how="all").to_csv(index=False))
    assert "Recalibrate on the site's own" in cvd("recalibrate", path).stderr


@pytest.mark.parametrize("name", ["kaggle303", "kaggle1025", "combined1190", "fedesoriano918", "words920"])
def test_a_copy_gives_the_originals_probabilities(data, model, name):
    records = read_records(InputFile.read(data / "tables" / "copies" / f"{name}.csv"))
    names = [field.name for field in model.fields]
    original = load_cohort().iloc[records.uci_rows][names].reset_index(drop=True)
    original.loc[:, records.frame[names].isna().all()] = np.nan
    same = (original.fillna(-99) == records.frame[names].fillna(-99)).all(axis=1)
    assert same.sum() > 290
    found = score_records(records, RiskOptions())["probability"][same]
    assert found.to_numpy() == pytest.approx(model.predict(original[same]), abs=1e-6)
