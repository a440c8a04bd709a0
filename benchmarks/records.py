"""The speed of reading tables, of the guideline scores, and of the Cohort page."""

import io
import json
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from benchmarks.timing import command_seconds, result, seconds
from cvd_core.files import InputFile
from cvd_core.records.cohort import load_cohort
from cvd_core.records.fields import MODEL_FIELDS
from cvd_core.records.frames import in_words
from cvd_core.records.reader import read_records
from cvd_core.records.spreadsheet import to_csv
from cvd_core.records.template import template_csv
from cvd_core.risk.guidelines import guideline_scores
from cvd_core.risk.options import RiskOptions
from cvd_core.risk.scoring import score_records
from cvd_core.systems.trained import load_model
from tests.browser import driver
from tests.records.tables import csv_file, made_up_patients, text_file, xlsx_file

SIZES = (1_000, 10_000)


def measure() -> list[dict]:
    with tempfile.TemporaryDirectory() as folder:
        formats = [row for size in SIZES for row in _formats(Path(folder), size)]
        return [*_target(), *formats, *_guidelines(), *_page(Path(folder))]


def _copy(rows: int) -> InputFile:
    return csv_file(load_cohort()[[*MODEL_FIELDS, "disease"]].sample(rows, replace=True, random_state=0))


def _target(rows: int = 100_000) -> list[dict]:
    def side_by_side(kind: str, file: InputFile) -> dict:
        model, values = load_model("default"), read_records(file).frame[list(MODEL_FIELDS)]
        return result(
            f"Read and score {kind}",
            "python",
            rows,
            seconds(lambda: score_records(read_records(file), RiskOptions()), 9),
            peer="pandas.read_csv plus the bare model",
            peer_seconds=seconds(lambda: (pd.read_csv(io.BytesIO(file.data)), model.predict(values)), 9),
            note="Target: at most twice the peer",
        )

    new = csv_file(in_words(made_up_patients(rows)))
    return [side_by_side("new patients", new), side_by_side("a copy of UCI in number codes", _copy(rows))]


def _bundle(patients: pd.DataFrame) -> InputFile:
    """Each finding is an Observation that is named by its field."""
    resources = []
    for patient in patients.to_dict("records"):
        name, sex = patient.pop("id"), patient.pop("sex")
        resources.append({"resourceType": "Patient", "id": name, "gender": sex})
        about = {"resourceType": "Observation", "subject": {"reference": f"Patient/{name}"}}
        given = {field: str(value) for field, value in patient.items() if pd.notna(value)}
        resources += [
            {**about, "code": {"text": field}, "valueString": text} for field, text in given.items()
        ]
    return text_file(json.dumps({"resourceType": "Bundle", "entry": [{"resource": r} for r in resources]}))


def _formats(folder: Path, size: int) -> list[dict]:
    patients = in_words(made_up_patients(size))
    files: dict[str, tuple[InputFile, Callable | None]] = {
        "CSV": (csv_file(patients), pd.read_csv),
        "a copy of UCI": (_copy(size), pd.read_csv),
        "XLSX": (xlsx_file({"Patients": patients}), pd.read_excel),
        "JSON": (text_file(patients.to_json(orient="records")), pd.read_json),
        "a FHIR bundle": (_bundle(patients), None),
    }
    rows = []
    for kind, (file, peer) in files.items():
        row = result(f"Read {kind}", "python", size, seconds(lambda file=file: read_records(file), 1))
        if peer:
            took = seconds(lambda file=file, peer=peer: peer(io.BytesIO(file.data)), 1)
            row |= {"peer": f"pandas.{peer.__name__}, which checks nothing", "peer_seconds": took}
        (path := folder / file.name).write_bytes(file.data)
        took = command_seconds("risk", path, "-o", folder / "out.csv")
        rows += [row, result(f"Read and score {kind}", "command", size, took)]
    return rows


def _guidelines() -> list[dict]:
    patient, rows = read_records(InputFile("template.csv", template_csv())).frame, []
    for size in (10_000, 100_000):
        frame = patient.iloc[[0] * size].reset_index(drop=True)
        rows.append(
            result("All four guideline scores", "python", size, seconds(lambda f=frame: guideline_scores(f)))
        )
        rows.append(result("Write CSV", "python", size, seconds(lambda f=frame: to_csv(in_words(f)))))
    return rows


def _page(folder: Path) -> list[dict]:
    rows = []
    with driver.serve(folder / "home") as (url, _), driver.chromium() as browser:
        page = driver.new_visitor(browser)
        page.goto(f"{url}/cohort")
        page.get_by_role("radio", name="Uploaded").click()

        def until(selector: str, act: Callable, *arguments: object) -> float:
            driver.settle(page)
            start = time.perf_counter()
            act(*arguments)
            page.locator(selector).first.wait_for()
            return time.perf_counter() - start

        for size in SIZES:
            (path := folder / f"{size}.csv").write_bytes(csv_file(in_words(made_up_patients(size))).data)
            upload = page.locator("input[type=file]").set_input_files
            rows.append(
                result("Upload to worklist", "page", size, until(f"text={size:,} of {size:,}", upload, path))
            )
            charts = {
                "Distributions": "histograms",
                "Correlations": "correlations",
                "Explanations": "beeswarm",
            }
            for tab, key in charts.items():
                took = until(f"[class*='{key}'] .main-svg", page.get_by_role("tab", name=tab).click)
                rows.append(result(f"Cohort: {tab.lower()}", "page", size, took))
            page.get_by_role("tab", name="Worklist").click()
    return rows
