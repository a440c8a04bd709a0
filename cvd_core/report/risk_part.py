"""The report's page on the patient's record."""

import math
from collections.abc import Sequence

from cvd_core.figures import printed
from cvd_core.figures.explanations import waterfall_steps
from cvd_core.report.sheet import LEADING, LEFT, MUTED, SIZE, WIDTH, Sheet, clip
from cvd_core.risk.assessment import Assessment
from cvd_core.risk.guidelines import GuidelineResult
from cvd_core.risk.reasons import percent

_ROW = SIZE * LEADING
_MOST_BARS, _MOST_INPUTS = 10, 36


def draw(sheet: Sheet, assessment: Assessment) -> None:
    sheet.heading(
        clip(f"Probability of {assessment.outcome[:1].lower()}{assessment.outcome[1:]}", 9.5, WIDTH, "bold")
    )
    if assessment.probability is None:
        sheet.write(f"No probability is given. {assessment.problem}")
    else:
        _headline(sheet, assessment, assessment.probability)
        _reasons(sheet, assessment)
    _inputs(sheet, assessment.inputs)
    _guidelines(sheet, assessment.guidelines)
    if assessment.warnings:
        sheet.heading("Warnings")
        sheet.fit(assessment.warnings)


def _headline(sheet: Sheet, assessment: Assessment, probability: float) -> None:
    top = sheet.y
    sheet.put(percent(probability), LEFT, top - 2, 24, weight="bold")
    if assessment.interval:
        low, high = map(percent, assessment.interval)
        sheet.write(f"95% interval {low} to {high}", 9, LEFT + 100, WIDTH - 100, weight="bold")
    sheet.write(f"Holds for: {assessment.population}", SIZE, LEFT + 100, WIDTH - 100)
    sheet.y = max(sheet.y, top + 32)


def _reasons(sheet: Sheet, assessment: Assessment) -> None:
    sheet.write(assessment.sentence)
    sheet.y += 3
    steps = waterfall_steps(assessment.reasons, _MOST_BARS)
    labels = ["Starting point", *(label for label, _ in steps), "This patient"]
    axes = sheet.axes(LEFT + 240, WIDTH - 240, _ROW * len(labels))
    printed.waterfall(axes, assessment.base, [effect for _, effect in steps])
    for label in labels:
        sheet.put(clip(label, 7.5, 234), LEFT + 234, sheet.y, 7.5, ha="right")
        sheet.y += _ROW
    sheet.y += 3
    sheet.write(
        "Steps are SHAP values in percentage points: associations, not effects of treatment.", 7, color=MUTED
    )


def _inputs(sheet: Sheet, inputs: Sequence[tuple[str, str]]) -> None:
    sheet.heading("Recorded findings")
    shown = inputs[:_MOST_INPUTS]
    rows = math.ceil(len(shown) / 2)
    for place, (label, value) in enumerate(shown):
        x, y = LEFT + place // rows * (WIDTH + 10) / 2, sheet.y + place % rows * 10
        sheet.put(clip(label, 7.5, 170), x, y, 7.5, color=MUTED)
        sheet.put(clip(value, 7.5, 85), x + 170, y, 7.5)
    sheet.y += rows * 10
    if len(inputs) > len(shown):
        sheet.write(f"{len(inputs) - len(shown)} more do not fit here: see the dashboard.", 7, color=MUTED)


def _guidelines(sheet: Sheet, results: Sequence[GuidelineResult]) -> None:
    sheet.heading("Guideline scores")
    for result in results:
        sheet.put(result.title, LEFT, sheet.y, weight="bold")
        x, width = LEFT + 170, WIDTH - 170
        if result.probability is None:
            sheet.write(f"Not given. {result.reason}", 7, x, width, color=MUTED)
        else:
            sheet.write(
                ", ".join(filter(None, (percent(result.probability), result.band))),
                SIZE,
                x,
                width,
                weight="bold",
            )
            sheet.y -= 2
            sheet.write(f"{result.predicts}. Bands: {result.bands}.", 7, x, width, color=MUTED)
