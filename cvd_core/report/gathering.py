"""One case from the files named on a command line."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from cvd_core.case import Case
from cvd_core.case_file import EXTENSION, read_case
from cvd_core.errors import InputError
from cvd_core.files import InputFile
from cvd_core.imaging import readers
from cvd_core.imaging.reading import analyse
from cvd_core.records import formats
from cvd_core.records.options import ReadOptions
from cvd_core.records.reader import Records, read_records
from cvd_core.risk import eligibility
from cvd_core.risk.options import RiskOptions
from cvd_core.systems.trained import load_model


def gather_case(
    paths: Sequence[Path],
    patient_id: str | None,
    risk_choices: Mapping[str, Any],
    table_options: ReadOptions,
    image_options: readers.ReadOptions,
) -> tuple[Case, list[str]]:
    """The case, and what the table's reader had to say. A choice that is None changes nothing."""
    if saved := _ending_in(paths, [EXTENSION]):
        if len(paths) > 1 or patient_id is not None:
            raise InputError(f"{saved[0].name} is a whole case. Give it alone, without other files or --id.")
        case = read_case(InputFile.read(saved[0]))
        case.risk_options = _chosen(case.risk_options or RiskOptions(), risk_choices)
        return case, []
    options, record_paths = _chosen(RiskOptions(), risk_choices), _ending_in(paths, formats.EXTENSIONS)
    case, notes = Case(patient_id or "", risk_options=options), []
    if len(record_paths) > 1:
        raise InputError(f"A report takes one table of records; received {len(record_paths)}.")
    if record_paths:
        model = load_model(options.model)
        records = read_records(InputFile.read(record_paths[0]), table_options, eligibility.own_fields(model))
        row = _row_of(records, patient_id)
        if problem := records.problem.iloc[row]:
            raise InputError(problem)
        case.record = eligibility.record_for(model, records.frame, row)
        if "id" in records.mapping.values():
            case.patient_id = str(records.frame["id"].iloc[row])
        notes = list(filter(None, (*records.notes, records.warning.iloc[row])))
    if image_paths := [path for path in paths if path not in record_paths]:
        case.mri = analyse(readers.read_study(readers.files_under(*image_paths), image_options))
        case.patient_id = case.patient_id or case.mri.study.patient.id or ""
    return case, notes


def _ending_in(paths: Sequence[Path], extensions: Sequence[str]) -> list[Path]:
    return [path for path in paths if path.suffix[1:].lower() in extensions and not path.is_dir()]


def _chosen(options: RiskOptions, choices: Mapping[str, Any]) -> RiskOptions:
    """A new choice of population takes the place of the old one."""
    given = {name: value for name, value in choices.items() if value is not None}
    return replace(RiskOptions(options.model) if given.keys() - {"model"} else options, **given)


def _row_of(records: Records, patient_id: str | None) -> int:
    ids = records.frame["id"]
    if len(ids) == 1 and (patient_id is None or "id" not in records.mapping.values()):
        return 0
    if patient_id is None:
        raise InputError(
            f"The table has {len(ids):,} patients. Choose one with --id, such as {ids.iloc[0]!r}."
        )
    rows = np.flatnonzero(ids == patient_id)
    if len(rows) != 1:
        raise InputError(
            f"A report needs exactly one row with the id {patient_id!r}; the table has {len(rows)}."
        )
    return int(rows[0])
