"""JSON: one record, a list of them, JSON Lines, the layouts that pandas writes, or a FHIR bundle."""

import json
import re
from collections import Counter
from typing import Any

from cvd_core import limits
from cvd_core.errors import InputError
from cvd_core.records.formats.fhir import read_bundle
from cvd_core.records.formats.header import sheet_of_grid
from cvd_core.records.sheet import Sheet, check_size, sheet_of_rows

_SPACE = re.compile(r"\s*")


def read_json(name: str, text: str) -> Sheet:
    limits.DOCUMENT_BYTES.check(len(text), name)
    try:
        documents = _documents(name, text)
        return _sheet(name, documents[0] if len(documents) == 1 else documents)
    except json.JSONDecodeError as error:
        raise InputError(f"{name} is not valid JSON: {error}.") from error
    except RecursionError as error:
        raise InputError(f"{name} is nested too deeply to be a table.") from error
    except UnicodeEncodeError as error:
        raise InputError(f"{name} has a \\u escape that stands for no character.") from error


def _documents(name: str, text: str) -> list[Any]:
    """Numbers are kept as they were written, as in every other format."""

    def unrepeated(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        members = dict(pairs)
        if len(members) < len(pairs):
            key = Counter(key for key, _ in pairs).most_common(1)[0][0]
            raise InputError(f'{name} gives "{key}" twice in one object. Keep one.')
        return members

    decoder = json.JSONDecoder(
        parse_float=str, parse_int=str, parse_constant=str, object_pairs_hook=unrepeated
    )
    documents, at = [], 0
    while (at := _SPACE.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        document, at = decoder.raw_decode(text, at)
        documents.append(document)
    return documents


def _sheet(name: str, document: Any) -> Sheet:
    if isinstance(document, dict):
        if "resourceType" in document:
            return read_bundle(name, document)
        return _sheet(name, _unwrapped(name, document))
    if _all(document, list):
        return sheet_of_grid(name, [[_text(cell) for cell in row] for row in document])
    if not _all(document, dict):
        raise InputError(f"{name} holds no records. Give one object, or a list with one object for each row.")
    records = [_flat(record) for record in document]
    headings = list(dict.fromkeys(key for record in records for key in record))
    check_size(len(records), len(headings), name)
    return sheet_of_rows(name, headings, [[record.get(key, "") for key in headings] for record in records])


def _unwrapped(name: str, document: dict[str, Any]) -> Any:
    """The rows that an object holds, or the object itself as the only row."""
    values = list(document.values())
    if isinstance(document.get("columns"), list) and _all(document.get("data"), list):
        return [document["columns"], *document["data"]]
    tables = [value for value in values if _all(value, dict)]
    if len(tables) == 1 and not {"age", "sex"} & {key.lower() for key in document}:
        return tables[0]
    if len(values) == 1 and isinstance(values[0], dict) and not all(map(str.isdigit, values[0])):
        return values[0]
    if _all(values, list):
        if len(set(map(len, values))) > 1:
            raise InputError(
                f"The lists in {name} differ in length, so they are not the columns of one table."
            )
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    if _all(values, dict) and all(key.isdigit() for value in values for key in value):
        rows = dict.fromkeys(key for value in values for key in value)
        check_size(len(rows), len(values), name)
        return [{heading: cells.get(row) for heading, cells in document.items()} for row in rows]
    if _all(values, dict) and all(value.keys() & values[0].keys() for value in values):
        return [{"id": key, **record} for key, record in document.items()]
    return [document]


def _all(items: Any, kind: type) -> bool:
    return isinstance(items, list) and bool(items) and all(isinstance(item, kind) for item in items)


def _flat(record: dict[str, Any], prefix: str = "") -> dict[str, str]:
    cells = {}
    for key, value in record.items():
        if not isinstance(value, dict):
            cells[prefix + key] = _text(value)
        elif value.keys() == {"value", "unit"}:
            cells[prefix + key] = f"{value['value']} {_text(value['unit'])}" if value["value"] else ""
        else:
            cells |= _flat(value, f"{prefix}{key}.")
    return cells


def _text(value: Any) -> str:
    return value if isinstance(value, str) else "" if value is None else json.dumps(value)
