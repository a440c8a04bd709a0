"""Who gets a probability from a model, and whose probability comes with a caution."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from cvd_core.records.fields import FIELDS
from cvd_core.records.frames import record_at

if TYPE_CHECKING:
    from cvd_core.records.field import Field
    from cvd_core.records.reader import Records
    from cvd_core.systems.trained import ModelCard, TrainedModel

EXCLUSIONS = {
    "acute_symptoms": "Acute symptoms need urgent assessment for an acute coronary syndrome. "
    "The model is for stable symptoms, and a low figure would be false comfort.",
    "known_coronary_disease": "Coronary disease is already known. "
    "The model is for patients in whom it is only suspected.",
}
UNUSUAL = "These findings rarely go together in the training cohort; check them."
NO_PAIN = "Few patients in the training cohort had no chest pain, and those were referred for other reasons."


def reads_patient_record(model: ModelCard) -> bool:
    """Whether the model's fields are all the patient record's, rather than the columns of some cohort."""
    return all(field.stage and field.name in FIELDS for field in model.fields)


def has_exclusions(model: ModelCard) -> bool:
    """Whether acute symptoms and known disease rule the model out, as they do any that reads chest pain."""
    return reads_patient_record(model) or any(
        field.stage and field.name == "chest_pain" for field in model.fields
    )


def own_fields(model: ModelCard) -> tuple[Field, ...] | None:
    """The fields to ask for or to read, if they are not those of the patient record."""
    if reads_patient_record(model):
        return None
    return (*model.fields, *(FIELDS[name] for name in EXCLUSIONS if has_exclusions(model)))


def record_key(model: ModelCard, field: Field) -> str:
    """A field's key in a case's record. A cohort's own `age`, perhaps in days, is kept apart from ours."""
    return field.name if field.stage else f"{model.version}/{field.name}"


def record_for(model: ModelCard, frame: pd.DataFrame, position: int) -> dict[str, float]:
    """A row of a table that was read for `model`, as a case's record."""
    if (fields := own_fields(model)) is None:
        return record_at(frame, position)
    cells = {
        record_key(model, field): frame[field.name].iloc[position] for field in fields if field.name in frame
    }
    return {key: float(value) for key, value in cells.items() if not np.isnan(value)}


def exclusions(frame: pd.DataFrame) -> dict[str, np.ndarray]:
    """Each reason to give no probability, with the rows that it applies to."""
    return {reason: frame[name].to_numpy() == 1 for name, reason in EXCLUSIONS.items() if name in frame}


def problems(records: Records) -> pd.Series:
    """Why each row gets no probability; "" for a row that gets one."""
    return with_sentences(records.problem, exclusions(records.frame))


def cautions(model: TrainedModel, frame: pd.DataFrame, unusual: np.ndarray) -> dict[str, np.ndarray]:
    """Each way of being unlike the training cohort, with the rows that it applies to."""
    found = {}
    for field, (low, high) in zip(model.fields, model.ranges, strict=False):
        values = frame[field.name].to_numpy()
        if not field.levels:
            extent = f"{field.show(low).removesuffix(field.unit).strip()} to {field.show(high)}"
            caution = f"{field.label} is outside the training cohort's range ({extent})."
            found[caution] = (values < low) | (values > high)
        elif field.stage and field.name == "chest_pain" and model.shipped:
            found[NO_PAIN] = values == field.code("none")
    return found | {UNUSUAL: unusual}


def with_sentences(texts: pd.Series, sentences: Mapping[str, np.ndarray]) -> pd.Series:
    """`texts`, with each sentence added in the rows that it applies to."""
    sentences = {
        sentence: np.flatnonzero(applies) for sentence, applies in sentences.items() if applies.any()
    }
    if not sentences:
        return texts
    codes, distinct = texts.factorize()
    words = list(distinct)
    for sentence, applies in sentences.items():
        changed, positions = np.unique(codes[applies], return_inverse=True)
        codes[applies] = len(words) + positions
        words += [f"{words[code]} {sentence}".lstrip() for code in changed]
    return pd.Series(pd.array(words, dtype="str").take(codes), index=texts.index)
