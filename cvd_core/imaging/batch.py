"""Many studies, each to a folder of its own, resumably and with one table of all their measurements."""

import math
import re
import shutil
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cvd_core.errors import CvdError, InputError
from cvd_core.files import InputFile, write_whole
from cvd_core.imaging.exports import results
from cvd_core.imaging.exports.measurements import measurements_csv
from cvd_core.imaging.exports.results import Job, Result
from cvd_core.imaging.readers import ReadOptions
from cvd_core.imaging.readers.folders import as_text, is_clutter, name_order, study_name
from cvd_core.imaging.readers.kinds import is_mask_name
from cvd_core.parallel import run_all
from cvd_core.records.tables import read_table

_STUDY_FILE = re.compile(r"\.(zip|png|jpe?g|nii(\.gz)?)$", re.IGNORECASE)
_BODY_COLUMNS = ("height_cm", "weight_kg")
_NOT_REACHED = "The batch was interrupted before this study. Run it again."


@dataclass
class Report:
    """By the name of each study's output folder."""

    names: list[str]
    measurements: dict[str, dict[str, Any]] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)
    n_reused: int = 0
    notes: list[str] = field(default_factory=list)


def run_batch(
    root: Path,
    output: Path,
    options: ReadOptions | None = None,
    network: str = "default",
    patients: InputFile | None = None,
    scheduler: str | None = None,
    workers: int | None = None,
    progress: Callable[[float, float], None] = lambda done, total: None,
) -> Report:
    """Workers only read and compute; this process alone writes, so one that dies spoils nothing."""
    options = options or ReadOptions(trust_files=True)
    results.check_network(network)
    studies, notes = find_studies(root.resolve(), output.resolve())
    report = Report(list(studies), notes=notes)
    bodies = _bodies(patients, studies, report) if patients else {}
    jobs = {
        name: Job((path,), options, network, bodies.get(name, {}))
        for name, path in studies.items()
        if name not in report.problems
    }
    for leftover in output.glob(f".*{results.PARTIAL}"):
        shutil.rmtree(leftover) if leftover.is_dir() else leftover.unlink()
    for name, job in jobs.items():
        if measurements := results.stored_measurements(job, output / name):
            report.measurements[name] = measurements
    report.n_reused = len(report.measurements)
    waiting = [(name, job) for name, job in jobs.items() if name not in report.measurements]
    progress(len(studies) - len(waiting), len(studies))
    _write_table(report, output)
    try:
        with closing(run_all(_run, waiting, scheduler if waiting else None, workers)) as outcomes:
            for (name, _), result, error in outcomes:
                _record(report, output / name, result, error)
                progress(len(report.measurements) + len(report.problems), len(studies))
    finally:
        _write_table(report, output)
    for name in report.problems:
        _clear(output / name)
    return report


def find_studies(root: Path, output: Path) -> tuple[dict[str, Path], list[str]]:
    """Each study's path by the name of its output folder, and notes on names and files passed over."""
    if not root.is_dir():
        raise InputError(f"{root} is not a folder. For one study, use cvd segment.")
    if _lies_among_studies(output, root):
        raise InputError(
            f"The results would be mixed with the studies in {root}. Give another output folder."
        )
    entries = [path for path in root.iterdir() if path != output and not is_clutter(path.name)]
    paths = [path for path in entries if path.is_dir() or _is_study_file(path)]
    if not paths:
        raise InputError(f"{root} has no subfolder, zip, NIfTI or picture. For one study, use cvd segment.")
    studies: dict[str, Path] = {}
    notes = []
    taken = {results.CSV}
    for path in sorted(paths, key=lambda path: (path.is_file(), name_order(path.name))):
        name = _stem(path)
        while name.casefold() in taken:  # some file systems ignore case
            name += "_" + (path.name.rpartition(".")[2] if path.is_file() else "folder")
        if name != _stem(path):
            notes.append(f"{path.name} is written as {name}, since its name was taken.")
        taken.add(name.casefold())
        studies[name] = path
    if loose := [path for path in entries if path.suffix.lower() in (".dcm", ".ima") and path.is_file()]:
        notes.append(f"Passed over {len(loose)} loose DICOM files. Put each study in a folder of its own.")
    return dict(sorted(studies.items(), key=lambda study: name_order(study[0]))), notes


def _lies_among_studies(output: Path, root: Path) -> bool:
    """Directly inside `root` there may be a new or empty folder, or that of an earlier batch."""
    if output.parent != root:
        return output.is_relative_to(root)
    return output.is_dir() and any(output.iterdir()) and not (output / results.CSV).is_file()


def _is_study_file(path: Path) -> bool:
    return bool(_STUDY_FILE.search(path.name)) and not is_mask_name(path.name)


def _stem(path: Path) -> str:
    return as_text(path.name if path.is_dir() else study_name(path.name))


def _bodies(patients: InputFile, studies: dict[str, Path], report: Report) -> dict[str, dict[str, float]]:
    """Each study's height and weight. A row that cannot be used is that study's problem."""
    table = read_table(patients).rename(columns=lambda heading: str(heading).strip().lower())
    if any(list(table.columns).count(column) != 1 for column in ("patient", *_BODY_COLUMNS)):
        raise InputError(
            f"{patients.name} needs the columns patient, height_cm and weight_kg; "
            f"it has {', '.join(table.columns)}."
        )
    rows: dict[str, list[dict[str, Any]]] = {}
    for patient, body in zip(table["patient"], table[list(_BODY_COLUMNS)].to_dict("records"), strict=True):
        rows.setdefault(str(patient).strip(), []).append(body)
    bodies = {}
    for name, path in studies.items():
        own = rows.get(name) or rows.get(path.name) or rows.get(_stem(path))
        if own is None:
            report.notes.append(f"{patients.name} has no row for {name}.")
            continue
        try:
            (bodies[name],) = (dict(body) for body in {_numbers(row) for row in own})
        except ValueError:
            report.problems[name] = f"{patients.name} must give it one height and one weight, as numbers."
    return bodies


def _numbers(body: dict[str, Any]) -> tuple[tuple[str, float], ...]:
    return tuple((column, float(value)) for column, value in body.items() if not math.isnan(float(value)))


def _run(named: tuple[str, Job]) -> Result:
    return results.run_job(named[1])


def _record(report: Report, folder: Path, result: Result | None, error: BaseException | None) -> None:
    if result is None:
        expected = isinstance(error, CvdError | OSError)
        report.problems[folder.name] = as_text(str(error)) if expected else f"Unexpected failure: {error!r}"
        return
    _clear(folder)
    results.write_result(result, folder)
    report.measurements[folder.name] = result.measurements


def _clear(folder: Path) -> None:
    """Take away a result that no longer belongs to the input."""
    results.remove_result(folder)
    with suppress(OSError):
        folder.rmdir()


def _write_table(report: Report, output: Path) -> None:
    rows = [
        {"patient": name, **report.measurements[name], "problem": None}
        if name in report.measurements
        else {"patient": name, "problem": report.problems.get(name, _NOT_REACHED)}
        for name in report.names
    ]
    write_whole(output / results.CSV, measurements_csv(rows))
