"""Small tables for the readers' tests."""

import io

import numpy as np
import pandas as pd

from cvd_core.files import InputFile
from cvd_core.records.cohort import load_cohort
from cvd_core.records.fields import MODEL_FIELDS
from cvd_core.records.options import ReadOptions
from cvd_core.records.reader import read_records

MODEL_COLUMNS = list(MODEL_FIELDS)


def text_file(text, name="table.csv"):
    return InputFile(name, text.encode())


def read_text(text, name="table.csv", **arguments):
    return read_records(text_file(text, name), ReadOptions.from_arguments(**arguments))


def csv_file(frame, **options):
    return text_file(frame.to_csv(index=False, **options))


def xlsx_file(sheets, **options):
    buffer = io.BytesIO()
    with pd.ExcelWriter(buffer) as writer:
        for title, frame in sheets.items():
            frame.to_excel(writer, sheet_name=title, index=False, **options)
    return InputFile("table.xlsx", buffer.getvalue())


def made_up_patients(rows, seed=0):
    """Each value is a real patient's, drawn apart from the others: the hardest case for a chance match."""
    rng, cohort = np.random.default_rng(seed), load_cohort()
    frame = pd.DataFrame({name: rng.choice(cohort[name], rows) for name in MODEL_FIELDS})
    frame.insert(0, "id", [f"{number:06}" for number in range(rows)])
    return frame


def assert_same_values(frame, expected):
    np.testing.assert_allclose(frame[MODEL_COLUMNS].to_numpy(), expected[MODEL_COLUMNS].to_numpy(), atol=1e-9)
