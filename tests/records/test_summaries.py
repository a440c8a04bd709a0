import numpy as np
import pytest

from cvd_core.figures import cohort as figures
from cvd_core.records import summaries
from cvd_core.records.cohort import load_cohort
from cvd_core.records.fields import FIELDS, MODEL_FIELDS
from cvd_core.records.reader import Records
from tests.records.tables import read_text

COHORT = load_cohort()
RECORDS = Records.of(COHORT)
RECORDED = summaries.recorded_fields(RECORDS, list(FIELDS.values()))


def test_histograms_count_every_recorded_value_once():
    assert tuple(field.name for field in RECORDED) == MODEL_FIELDS
    for field in RECORDED:
        counts = summaries.histogram(RECORDS, field).counts
        assert [each.sum() for each in counts.values()] == COHORT.groupby("disease")[
            field.name
        ].count().tolist()


def test_balance_blanks_and_correlations():
    assert summaries.class_balance(RECORDS).loc[["All patients", "Cleveland"]].to_numpy().tolist() == [
        [410, 508],
        [164, 139],
    ]
    blanks = summaries.missing_shares(RECORDS, RECORDED).loc["Total cholesterol"]
    assert (blanks["All patients"], blanks["Zurich and Basel"]) == (201 / 918, 1)
    r = summaries.correlations(RECORDS, RECORDED).loc["Age", "Obstructive coronary disease"]
    assert r == pytest.approx(np.corrcoef(COHORT["age"], COHORT["disease"])[0, 1])


def test_a_hospitals_name_stays_text_in_figures():
    records = read_text("age,sex,cp,site,cad\n60,m,none,<b>A</b>,yes\n60,f,none,B,no\n")
    balance = figures.class_balance(summaries.class_balance(records))
    blanks = figures.missingness(summaries.missing_shares(records, [FIELDS["age"]]))
    assert "&lt;b&gt;A&lt;/b&gt;" in set(balance.layout.yaxis.ticktext) & set(blanks.layout.xaxis.ticktext)
    assert summaries.histogram(records, FIELDS["age"]).counts["Disease"].tolist() == [1]
