"""The report's page on the cardiac MRI."""

from collections.abc import Sequence
from itertools import groupby

from cvd_core.figures import printed
from cvd_core.figures.mri import SCALES
from cvd_core.figures.palette import RAISES
from cvd_core.imaging.display import key_images
from cvd_core.imaging.findings import Findings
from cvd_core.imaging.measurements import normal
from cvd_core.imaging.measurements.table import Cell, Row
from cvd_core.imaging.reading import Reading
from cvd_core.report.sheet import BOTTOM, INK, LEFT, MUTED, WIDTH, Sheet, clip
from cvd_core.risk.reasons import points

_TILE, _GAP = 122, 7.5
_COLUMNS = {"Measured": 170, "Normal": 255, "Indexed": 340, "Normal, indexed": 440}
_NAMED_REASONS = 3


def draw(sheet: Sheet, reading: Reading, found: Findings) -> None:
    sheet.heading("Cardiac MRI, edited by the reader" if found.edits else "Cardiac MRI, automatic contours")
    sheet.write(clip(f"Study: {reading.study.name}", 8, WIDTH))
    if found.heart_found:
        _pictures(sheet, reading, found)
        _table(sheet, found.rows)
        sheet.write(normal.SOURCE if found.sex else "Normal ranges need the patient's sex.", 6.5, color=MUTED)
        _pattern(sheet, found)
    if found.warnings:
        sheet.heading("Warnings")
        sheet.fit(found.warnings, BOTTOM - min(80, 30 + 13 * len(found.edits)) * bool(found.edits))
    if found.edits:
        sheet.heading("The reader's edits")
        sheet.fit(found.edits)


def _pictures(sheet: Sheet, reading: Reading, found: Findings) -> None:
    captions = []

    def tile(caption: str) -> float:
        captions.append(caption)
        return LEFT + (len(captions) - 1) * (_TILE + _GAP)

    for image in key_images(reading):
        printed.overlay(sheet.axes(tile(image.title), _TILE, _TILE), image)
    for measure, scale in SCALES.items():
        if found.bullseye and any(
            getattr(segment, measure) is not None for segment in found.bullseye.segments
        ):
            axes = sheet.axes(tile(scale.title), _TILE, _TILE)
            printed.bullseye(axes, found.bullseye, measure)
    for place, caption in enumerate(captions):
        sheet.put(caption, LEFT + place * (_TILE + _GAP) + _TILE / 2, sheet.y + _TILE + 2, 6.5, ha="center")
    sheet.y += _TILE + 13
    sheet.write("Contours: LV cavity in red, epicardium in yellow, RV in blue.", 6.5, color=MUTED)


def _table(sheet: Sheet, rows: Sequence[Row]) -> None:
    for part, group in groupby(rows, lambda row: row.part):
        sheet.y += 4
        sheet.put(part, LEFT, sheet.y, weight="bold")
        for title, x in _COLUMNS.items():
            sheet.put(title, LEFT + x, sheet.y, color=MUTED)
        sheet.y += 12
        sheet.rule()
        sheet.y += 1
        for row in group:
            sheet.put(row.label, LEFT, sheet.y)
            _cell(sheet, row.measured, _COLUMNS["Measured"], _COLUMNS["Normal"])
            if row.indexed:
                _cell(sheet, row.indexed, _COLUMNS["Indexed"], _COLUMNS["Normal, indexed"])
            sheet.y += 11.5
    sheet.y += 2


def _cell(sheet: Sheet, cell: Cell, x: float, normal_x: float) -> None:
    weight, colour = ("bold", RAISES) if cell.verdict else ("normal", INK)
    sheet.put(f"{cell.text} {cell.verdict}", LEFT + x, sheet.y, weight=weight, color=colour)
    if cell.normal:
        sheet.put(str(cell.normal), LEFT + normal_x, sheet.y, color=MUTED)


def _pattern(sheet: Sheet, found: Findings) -> None:
    sheet.heading("Pattern")
    sheet.write(found.pattern.sentence)
    if found.pattern.state == "resembles":
        reasons = found.pattern.reasons[:_NAMED_REASONS]
        named = "; ".join(f"{r.label} {r.value} ({points(r.effect)} points)" for r in reasons)
        sheet.write(f"Main reasons: {named}.", 7, color=MUTED)
