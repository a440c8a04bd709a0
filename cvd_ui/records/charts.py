"""The Cohort page's descriptive charts."""

from collections.abc import Sequence

import streamlit as st

from cvd_core.figures import cohort
from cvd_core.records import summaries
from cvd_core.records.field import Field
from cvd_core.records.reader import Records
from cvd_ui.draw import chart

_MOST_FIELDS = 30


def distributions(records: Records, fields: Sequence[Field]) -> None:
    panels = [summaries.histogram(records, field) for field in _drawn(fields)]
    chart(cohort.histograms(panels), key="cohort:histograms")


def class_balance(records: Records, fields: Sequence[Field]) -> None:
    if records.outcome is None:
        st.info("This table has no column that is read as the outcome.")
        return
    st.caption("Patients with and without obstructive coronary disease.")
    chart(cohort.class_balance(summaries.class_balance(records)), key="cohort:balance")


def correlations(records: Records, fields: Sequence[Field]) -> None:
    table = summaries.correlations(records, _drawn(fields))
    if table.notna().sum().sum() <= len(table):
        st.info(f"A correlation needs at least {summaries.FEWEST_PAIRS} patients with both values.")
        return
    st.caption(
        "Pearson's r, over the patients who have both values. Categories are ranked by severity; "
        "male and yes count as higher."
    )
    chart(cohort.correlation_map(table), key="cohort:correlations")


def missing_values(records: Records, fields: Sequence[Field]) -> None:
    st.caption("The share of patients for whom each finding is blank.")
    shares = summaries.missing_shares(records, fields)
    chart(cohort.missingness(shares), key="cohort:missing", width=min(1100, 400 + 140 * shares.shape[1]))


def _drawn(fields: Sequence[Field]) -> Sequence[Field]:
    if len(fields) <= _MOST_FIELDS:
        return fields
    return (
        st.multiselect(
            "Findings",
            fields,
            fields[:15],
            lambda field: field.label,
            max_selections=_MOST_FIELDS,
            key="cohort:drawn",
        )
        or fields[:15]
    )
