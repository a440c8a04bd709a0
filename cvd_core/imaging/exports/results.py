"""One study from its paths to a folder of results: the job of `cvd segment`, and of each study in a batch."""

import hashlib
import json
import shutil
import time
import uuid
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any

from isal import igzip

from cvd_core.errors import CvdError, InputError
from cvd_core.files import InputFile, require_apart
from cvd_core.imaging.exports.dicom_seg import can_export_seg, mask_seg
from cvd_core.imaging.exports.measurements import measurements_csv, measurements_json
from cvd_core.imaging.exports.nifti import mask_nifti
from cvd_core.imaging.findings import findings
from cvd_core.imaging.readers import ReadOptions, files_under, read_study
from cvd_core.imaging.readers.folders import paths_under
from cvd_core.imaging.readers.kinds import InflateError
from cvd_core.imaging.readers.mask import read_mask
from cvd_core.imaging.reading import Reading, analyse, from_mask
from cvd_core.imaging.unet.result import NETWORKS
from cvd_core.paths import asset

MASK, SEG, CSV, JSON = "mask.nii.gz", "segmentation.dcm", "measurements.csv", "measurements.json"
PARTIAL = ".partial"


@dataclass(frozen=True)
class Job:
    paths: tuple[Path, ...]
    options: ReadOptions = field(default_factory=ReadOptions)
    network: str = "default"
    details: dict[str, Any] = field(default_factory=dict)
    """Keyword arguments of `findings`: height, weight and the like."""
    mask: Path | None = None
    """Contours to measure in place of the network's."""


@dataclass(frozen=True)
class Result:
    measurements: dict[str, Any]
    files: dict[str, bytes]


def check_network(network: str) -> None:
    if not _weights(network):
        raise InputError(
            f"The network is {' or '.join(NETWORKS)}, or a trained folder; received {network!r}."
        )


def check_output(job: Job, folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Give a folder for the results.")
    for name in (MASK, SEG):
        require_apart(folder / name, *job.paths, *filter(None, [job.mask]))


def run_job(job: Job) -> Result:
    """Reads the job's paths and writes nothing, so that a worker which dies leaves nothing behind."""
    _warm_up(job)
    start = time.perf_counter()
    inputs = files_under(*job.paths)
    study = read_study(inputs, job.options)
    if job.mask is None:
        reading = analyse(study, job.network)
    else:
        reading = from_mask(study, read_mask(InputFile.read(job.mask), study), job.mask.name)
    measurements = findings(reading, **job.details).as_json()
    measurements["seconds"] = round(time.perf_counter() - start, 3)
    measurements["fingerprint"] = _fingerprint(job, inputs)
    return Result(measurements, _files(reading, measurements, hand_made=job.mask is not None))


def write_result(result: Result, folder: Path) -> None:
    """A new folder appears whole. In an old one, the JSON that marks a result as whole arrives last."""
    folder = folder.resolve()
    staging = (folder if folder.is_dir() else folder.parent) / f".{uuid.uuid4().hex}{PARTIAL}"
    staging.mkdir(parents=True)
    try:
        for name, data in result.files.items():
            (staging / name).write_bytes(data)
        if not folder.is_dir():
            staging.rename(folder)
            return
        remove_result(folder)
        for name in sorted(result.files, key=JSON.__eq__):
            (staging / name).replace(folder / name)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def remove_result(folder: Path) -> None:
    """Only the files that a result consists of; whatever else the folder holds stays."""
    for name in (JSON, CSV, SEG, MASK):
        (folder / name).unlink(missing_ok=True)


def stored_measurements(job: Job, folder: Path) -> dict[str, Any] | None:
    """The measurements in `folder`, if it holds a whole result of the same bytes, options and weights."""
    try:
        measurements = json.loads((folder / JSON).read_bytes())
        whole = (folder / CSV).is_file() and igzip.decompress((folder / MASK).read_bytes())
        return (
            measurements
            if whole and measurements["fingerprint"] == _fingerprint(job, files_under(*job.paths))
            else None
        )
    except (CvdError, EOFError, KeyError, OSError, TypeError, ValueError, InflateError):
        return None


def _warm_up(job: Job) -> None:
    """`seconds` leaves out imports and the loading of weights."""
    for reader in ("dicom.reader", "nifti", "picture"):
        import_module(f"cvd_core.imaging.readers.{reader}")
    for path in job.paths:
        paths_under(path)  # a wrong path is refused before the slow import below
    if job.mask is None:
        from cvd_core.imaging.unet.segment import load_network

        load_network(job.network)


def _files(reading: Reading, measurements: dict[str, Any], hand_made: bool) -> dict[str, bytes]:
    study, mask = reading.study, reading.mask
    files = {
        MASK: mask_nifti(study, mask),
        CSV: measurements_csv([{"patient": study.name, **measurements}]),
        JSON: measurements_json(measurements),
    }
    if can_export_seg(study) and reading.segmentation.heart_found:
        files[SEG] = mask_seg(study, mask, reading.segmentation.model_version, edited=hand_made)
    return files


def _fingerprint(job: Job, inputs: Sequence[InputFile]) -> str:
    contours = _weights_digest(job.network) if job.mask is None else _digest([job.mask.read_bytes()])
    settings = repr((version("cvd-dashboard"), job.options, sorted(job.details.items()), contours))
    names = repr([file.name for file in inputs])
    return _digest([settings.encode(), names.encode(), *(file.data for file in inputs)])


@cache
def _weights_digest(network: str) -> str:
    return _digest(path.read_bytes() for path in _weights(network))


def _weights(network: str) -> list[Path]:
    return sorted((asset("unet", network) if network in NETWORKS else Path(network)).glob("*.safetensors"))


def _digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()
