"""The mask as NIfTI, on the input's own grid."""

import numpy as np
from isal import igzip
from nibabel.nifti1 import Nifti1Header

from cvd_core.imaging.readers.nifti_file import LABEL_INTENT, parse_header
from cvd_core.imaging.sources import NiftiSource
from cvd_core.imaging.study import Geometry, Study

_DESCRIPTION = b"1 RV, 2 myocardium, 3 LV cavity"
_NO_EXTENSIONS = bytes(4)


def mask_nifti(study: Study, mask: np.ndarray) -> bytes:
    """A `.nii.gz` with four axes. A NIfTI input lends its axis order, flips, affines, spacing and units."""
    if isinstance(study.source, NiftiSource):
        header, mask = parse_header(bytes.fromhex(study.source.header_hex)), study.source.to_file_grid(mask)
    else:
        header = _new_header(study.geometry)
    header["dim"] = [4, *mask.shape, 1, 1, 1]
    header["pixdim"][1:] = np.where(header["pixdim"][1:] == 0, 1, header["pixdim"][1:])
    header.set_data_dtype(np.uint8)
    header.set_slope_inter(1, 0)
    header["vox_offset"] = header.single_vox_offset
    header["intent_code"], header["intent_name"] = LABEL_INTENT, b""
    header["descrip"], header["aux_file"] = _DESCRIPTION, b""
    header["cal_min"], header["cal_max"] = 0, 3
    voxels = mask.astype(np.uint8, copy=False).tobytes(order="F")
    return igzip.compress(header.binaryblock + _NO_EXTENSIONS + voxels, mtime=0)


def _new_header(geometry: Geometry) -> Nifti1Header:
    header = Nifti1Header()
    code = "aligned" if geometry.directions is None else "scanner"
    header.set_qform(geometry.affine, code)
    header.set_sform(geometry.affine, code)
    times_ms = geometry.frame_times_ms
    header.set_xyzt_units("mm" if geometry.pixel_mm else None, "msec" if times_ms else None)
    if times_ms:
        header["pixdim"][4] = np.diff(times_ms).mean()
    return header
