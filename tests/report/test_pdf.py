import io
from dataclasses import replace

import pytest
from pypdf import PdfReader

from cvd_core import NOTICE
from cvd_core.case import Case
from cvd_core.errors import InputError
from cvd_core.imaging.edits import Exclusion
from cvd_core.imaging.findings import case_findings
from cvd_core.report import sheet
from cvd_core.report.pdf import report_pdf
from cvd_core.risk.assessment import assess
from cvd_core.risk.reasons import percent
from tests.report.cases import RECORD, full_case


def pages_of(pdf):
    return [" ".join(page.extract_text().split()) for page in PdfReader(io.BytesIO(pdf)).pages]


def test_the_report_says_what_the_pages_say():
    case = full_case()
    risk, found = assess(case.record, case.risk_options), case_findings(case)
    first, second = pages_of(report_pdf(case))
    for words in ("A-0042", percent(risk.probability), *map(percent, risk.interval), risk.population):
        assert words in first
    assert all(label in first for label, _ in risk.inputs)
    assert all(f"{percent(score.probability)}, {score.band}" in first for score in risk.guidelines)
    assert all(row.measured.text in second for row in found.rows)
    for words in (*found.warnings, *found.edits, found.model_version, risk.model_version, NOTICE):
        assert words in second
    assert all(words in second for words in ("A-0042", "End-systole", "Wall thickness", "Signature"))


def test_a_refused_patient_gets_the_reason_and_no_figure():
    [page] = pages_of(report_pdf(Case(record={**RECORD, "acute_symptoms": 1.0})))
    assert "No probability is given. Acute symptoms" in page
    assert "interval" not in page and "Signature" in page


def test_a_name_stays_text():
    [page] = pages_of(report_pdf(Case(r"$\frac{a$ <b>Zoë</b> 李", dict(RECORD))))
    assert r"$\frac{a$ <b>Zoë</b> [U+674E]" in page


def test_a_flood_of_edits_keeps_to_two_pages_and_says_what_is_left_out():
    reading = full_case().mri
    edits = tuple(Exclusion(0, excluded=bool(n % 2)) for n in range(300))
    pages = pages_of(report_pdf(full_case(mri=replace(reading, edits=edits))))
    assert len(pages) == 2 and "more do not fit here" in pages[1]


def test_wrapped_text_keeps_inside_the_margins():
    page = sheet.Sheet()
    page.write("Wide WORDS, little ones, " * 20 + "M" * 200)
    page.figure.set_dpi(720)  # Coarser pixels would round each letter up.
    right = max(text.get_window_extent().x1 for text in page.figure.texts) / 10
    assert 0.95 * sheet.WIDTH < right - sheet.LEFT < 1.01 * sheet.WIDTH


def test_an_empty_case_has_no_report():
    with pytest.raises(InputError, match="nothing to report"):
        report_pdf(Case())


def test_the_command_takes_one_row_and_saves_a_case_that_reports_alike(cvd, tmp_path):
    table, pdf, saved = tmp_path / "clinic.csv", tmp_path / "out.pdf", tmp_path / "kept.cvdcase"
    table.write_text("id,age,sex,chest_pain\n007,61,male,typical angina\n008,44,female,non-anginal\n")
    assert "Choose one with --id" in cvd("report", table, "-o", pdf).stderr
    assert "overwrite" in cvd("report", table, "--id", "008", "-o", table).stderr
    assert (
        cvd("report", table, "--id", "008", "--prevalence", 0.2, "-o", pdf, "--save-case", saved).returncode
        == 0
    )
    [page] = pages_of(pdf.read_bytes())
    assert "008" in page and "44 years" in page and "prevalence 20%" in page
    assert cvd("report", saved, "-o", pdf).returncode == 0
    assert pages_of(pdf.read_bytes())[0].partition("Probability")[2] == page.partition("Probability")[2]
