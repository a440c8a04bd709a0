"""Rewrite the table of fields in docs/records.md from their declarations."""

import re
from pathlib import Path

from cvd_core.records.field import Field
from cvd_core.records.fields import FIELDS

PAGE = Path(__file__).parents[1] / "docs" / "records.md"
_HEADER = "| Column | Meaning | Values | Other headings |\n|---|---|---|---|\n"


def with_current_table(page: str) -> str:
    table = _HEADER + "".join(map(_row, FIELDS.values()))
    return (
        re.sub(re.escape(_HEADER) + r"(\|.*\n)*", lambda _: table, page) if _HEADER in page else page + table
    )


def _row(field: Field) -> str:
    values = ", ".join(field.levels) or f"{field.low:g} to {field.high:g} {field.unit}"
    if field.other_units:
        values += f"; also {', '.join(unit for unit, _ in field.other_units)}"
    meaning = f"{field.label}. {field.help}".strip() + " Required." * field.required
    return f"| `{field.name}` | {meaning} | {values} | {', '.join(field.synonyms)} |\n"


if __name__ == "__main__":
    PAGE.write_text(with_current_table(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
