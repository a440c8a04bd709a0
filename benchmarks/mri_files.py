"""Reading studies, exporting masks, `cvd segment`, `cvd batch`, and memory over 50 studies in a row."""

import io
import shutil
import tempfile
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import nibabel
import numpy as np
import psutil
import pydicom

from benchmarks.timing import command_seconds, result, seconds
from cvd_core.files import InputFile
from cvd_core.imaging.exports.dicom_seg import mask_seg
from cvd_core.imaging.exports.nifti import mask_nifti
from cvd_core.imaging.exports.results import Job, run_job
from cvd_core.imaging.phantom.scan import phantom_files
from cvd_core.imaging.readers import files_under, read_study
from cvd_core.imaging.readers.mask import read_mask
from cvd_core.imaging.reading import analyse
from cvd_core.imaging.study import Study
from cvd_core.paths import public_data

Row = dict[str, Any]


def measure() -> list[Row]:
    generating = seconds(phantom_files.__wrapped__, repeats=1)
    phantom = read_study(phantom_files())
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        cine = _cine_zip(folder)
        pair = _save_nifti(phantom.pixels[..., [0, 9]], phantom, folder / "pair.nii.gz")
        tenfold = _save_nifti(phantom.pixels[..., :20], phantom, folder / "tenfold.nii.gz")
        return [
            result("Generate the phantom", "python", "240 DICOM files", generating),
            *_reading(cine, pair, tenfold),
            *_exports(phantom),
            *_commands(cine, pair, tenfold, folder),
            _memory(pair),
        ]


def _cine_zip(folder: Path) -> Path:
    """A real 240-image cine where there is public data, and otherwise the phantom."""
    if data := public_data():
        return data / "sunnybrook" / "SCD0000101.zip"
    with zipfile.ZipFile(folder / "phantom.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for file in phantom_files():
            archive.writestr(file.name, file.data)
    return folder / "phantom.zip"


def _save_nifti(pixels: np.ndarray, study: Study, path: Path) -> Path:
    nibabel.Nifti1Image(pixels, study.geometry.affine).to_filename(path)
    return path


def _reading(cine: Path, pair: Path, tenfold: Path) -> list[Row]:
    def with_pydicom() -> None:
        with zipfile.ZipFile(cine) as archive:
            np.array(
                [pydicom.dcmread(io.BytesIO(archive.read(name))).pixel_array for name in archive.namelist()]
            )

    def reading(path: Path) -> float:
        return seconds(lambda: read_study(files_under(path)))

    examination = _ten_stacks(phantom_files())
    return [
        result("Read DICOM", "python", f"{cine.name}, a whole cine", reading(cine))
        | {"peer": "zipfile and pydicom, without sorting", "peer_seconds": seconds(with_pydicom)},
        result(
            "Read DICOM", "python", "2,400 files in ten stacks", seconds(lambda: read_study(examination), 1)
        ),
        *(
            result("Read NIfTI", "python", given, reading(path))
            | {
                "peer": "nibabel",
                "peer_seconds": seconds(lambda path=path: np.asarray(nibabel.load(path).dataobj)),
            }
            for given, path in (("20 images", pair), ("200 images", tenfold))
        ),
    ]


def _ten_stacks(files: Sequence[InputFile]) -> list[InputFile]:
    uid = pydicom.dcmread(io.BytesIO(files[0].data)).SeriesInstanceUID.encode()
    return [
        InputFile(file.name, file.data.replace(uid, b"%b%d" % (uid[:-1], n)))
        for n in range(10)
        for file in files
    ]


def _exports(study: Study) -> list[Row]:
    mask = analyse(study).mask
    rows = []
    for kind, export in (
        ("NIfTI", lambda: mask_nifti(study, mask)),
        ("DICOM SEG", lambda: mask_seg(study, mask, "1")),
    ):
        file = InputFile("mask", export())
        rows += [
            result(f"Export the mask as {kind}", "python", "240 images", seconds(export)),
            result(
                f"Load a {kind} mask",
                "python",
                "240 images",
                seconds(lambda file=file: read_mask(file, study)),
            ),
        ]
    return rows


def _commands(cine: Path, pair: Path, tenfold: Path, folder: Path) -> list[Row]:
    rows = [
        result("cvd segment", "command", given, command_seconds("segment", path, "-o", folder / "one"))
        for given, path in (
            ("20 images", pair),
            ("200 images", tenfold),
            (f"{cine.name}, a whole cine", cine),
        )
    ]
    for count in (5, 50):
        root = folder / f"studies{count}"
        root.mkdir()
        for number in range(count):
            shutil.copy(pair, root / f"{number}.nii.gz")
        for feature in ("cvd batch", "cvd batch, resuming a finished run"):
            taken = command_seconds("batch", root, "-o", folder / f"results{count}")
            rows.append(result(feature, "command", f"{count} studies of 20 images", taken))
    return rows


def _memory(study: Path) -> Row:
    resident_mb = []

    def fifty() -> None:
        for _ in range(50):
            run_job(Job((study,)))
            resident_mb.append(psutil.Process().memory_info().rss / 1e6)

    taken = seconds(fifty, repeats=1, warm=False)
    note = f"resident memory {resident_mb[4]:.0f} MB after 5 studies, {resident_mb[-1]:.0f} MB after 50"
    return result("Studies in a row, in one process", "python", "50 studies of 20 images", taken, note=note)
