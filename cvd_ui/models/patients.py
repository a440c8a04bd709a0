"""The patients that a model is judged on: those of its cross-validation, or an uploaded cohort."""

import streamlit as st

from cvd_core.evaluation.performance import Performance
from cvd_core.records.reader import read_records
from cvd_core.systems.trained import ModelCard, load_model
from cvd_core.training.external import External, own_outcome, validate_externally
from cvd_core.training.shipped import validation_of
from cvd_ui.draw import plain
from cvd_ui.memory import remembered
from cvd_ui.records.upload import upload_records
from cvd_ui.session import owner
from cvd_ui.train.table_upload import upload_table

_LABEL = "Table of patients with outcomes"
_INTERVALS = "Intervals are 95%."


def cross_validated(card: ModelCard) -> Performance | None:
    validation = validation_of(card)
    if validation is None:
        st.info("This model has no cross-validation. Upload a cohort with outcomes to judge it.")
        return None
    basis = f"{validation.cohort}: {_counts(validation.performance, card)}"
    st.caption(plain(f"{basis} Held-out predictions of {validation.protocol}. {_INTERVALS}"))
    if validation.warnings:
        st.warning("  \n".join(map(plain, validation.warnings)))
    return validation.performance


def uploaded(card: ModelCard) -> Performance | None:
    upload, verdict = st.columns([3, 2], gap="large")
    with upload:
        found = _on_own_columns(card) if own_outcome(card) else _on_patient_records(card)
    if found is None:
        return None
    if found.seen_in_training:
        verdict.error("These look like the model's own training patients, so the figures are no validation.")
    else:
        verdict.info(
            "The figures are a validation only if none of these patients was in the training cohort."
        )
    verdict.caption(plain(" ".join(["Scored:", _counts(found.performance, card), *found.notes, _INTERVALS])))
    return found.performance


def _on_patient_records(card: ModelCard) -> External | None:
    records = upload_records("models:records", _LABEL)
    if records is None:
        return None
    return remembered(
        "models:external",
        (card.version, records),
        lambda: validate_externally(load_model(card.name, owner()), records),
    )


def _on_own_columns(card: ModelCard) -> External | None:
    table = upload_table("models:own", f"{_LABEL}, in the training table's columns")
    if table is None:
        return None
    return remembered(
        "models:external",
        (card.version, table),
        lambda: validate_externally(
            load_model(card.name, owner()), read_records(table.file, fields=card.fields), table.rows
        ),
    )


def _counts(performance: Performance, card: ModelCard) -> str:
    return f"{performance.n_rows:,} rows, {performance.n_positive:,} with the outcome ({card.outcome})."
