"""The PDF: a page for the record and a page for the MRI, whichever of them the case has."""

import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from importlib.metadata import version

import matplotlib
from matplotlib.backends.backend_pdf import PdfPages

from cvd_core import NOTICE
from cvd_core.case import Case
from cvd_core.errors import InputError
from cvd_core.imaging.findings import case_findings
from cvd_core.paths import LOCAL_OWNER
from cvd_core.report import mri_part, risk_part
from cvd_core.report.sheet import BOTTOM, INK, LEFT, MUTED, WIDTH, Sheet, clip
from cvd_core.risk.assessment import assess
from cvd_core.risk.options import RiskOptions

_TITLE = "Cardiovascular report"
_IMAGE_DPI, _SCREEN_DPI = 250, 120
_one_at_a_time = threading.Lock()  # Matplotlib's settings are shared by all threads.


def report_pdf(case: Case, owner: str = LOCAL_OWNER) -> bytes:
    document = io.BytesIO()
    with _printing(case, owner) as sheets, PdfPages(document, metadata={"Title": _TITLE}) as pages:
        for sheet in sheets:
            pages.savefig(sheet.figure, dpi=_IMAGE_DPI)
    return document.getvalue()


def report_pictures(case: Case, owner: str = LOCAL_OWNER) -> list[bytes]:
    """Each page as a PNG, to look at before printing."""
    pictures = []
    with _printing(case, owner) as sheets:
        for sheet in sheets:
            picture = io.BytesIO()
            sheet.figure.savefig(picture, format="png", dpi=_SCREEN_DPI, pil_kwargs={"compress_level": 1})
            pictures.append(picture.getvalue())
    return pictures


@contextmanager
def _printing(case: Case, owner: str) -> Iterator[list[Sheet]]:
    if not case.record and case.mri is None:
        raise InputError("There is nothing to report. Give the case a record or an MRI.")
    assessment = assess(case.record, case.risk_options or RiskOptions(), owner) if case.record else None
    found = case_findings(case)
    sheets, versions = [], [f"CVD Dashboard {version('cvd-dashboard')}"]
    with _one_at_a_time, matplotlib.rc_context({"pdf.fonttype": 42}):  # TrueType keeps the text searchable.
        if assessment:
            sheets.append(_headed(case))
            risk_part.draw(sheets[-1], assessment)
            versions.append(f"Risk: {assessment.model_title}, {assessment.model_version}")
        if found and case.mri:
            sheets.append(_headed(case))
            mri_part.draw(sheets[-1], case.mri, found)
            versions.append(f"Contours: {found.model_version}")
        _sign(sheets[-1], versions)
        for number, sheet in enumerate(sheets, 1):
            sheet.put(f"Page {number} of {len(sheets)}", LEFT + WIDTH, 818, 6.5, ha="right", color=MUTED)
        yield sheets


def _headed(case: Case) -> Sheet:
    sheet = Sheet()
    sheet.put(_TITLE, LEFT + WIDTH, sheet.y, 9, ha="right", weight="bold", color=MUTED)
    now = datetime.now().astimezone()
    sheet.put(f"{now:%d %B %Y, %H:%M %Z}", LEFT + WIDTH, sheet.y + 12, ha="right", color=MUTED)
    sheet.put(clip(case.label, 13, WIDTH - 140, "bold"), LEFT, sheet.y + 2, 13, weight="bold")
    sheet.y += 26
    return sheet


def _sign(sheet: Sheet, versions: list[str]) -> None:
    sheet.y = BOTTOM + 30
    for words, x, width in (("Reviewed by", 0, 190), ("Signature", 205, 190), ("Date", 410, 101)):
        sheet.rule(LEFT + x, width, INK)
        sheet.put(words, LEFT + x, sheet.y + 1, 7, color=MUTED)
    sheet.y += 15
    sheet.write(f"{NOTICE} {'. '.join(versions)}.", 6.5, color=MUTED)
