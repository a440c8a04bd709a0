import csv
import io
import json

import highdicom
import numpy as np
import pydicom
import pytest

from cvd_core.errors import InputError
from cvd_core.files import InputFile
from cvd_core.imaging.exports.dicom_seg import can_export_seg, mask_seg
from cvd_core.imaging.exports.measurements import measurements_csv
from cvd_core.imaging.exports.nifti import mask_nifti
from cvd_core.imaging.exports.parts import study_from_parts, study_to_parts
from cvd_core.imaging.readers import files_under, read_study
from cvd_core.imaging.readers.mask import read_mask
from tests.mri_files.scanner import (
    AXIAL,
    acdc_image,
    cine,
    enhanced,
    labels,
    nifti_file,
    nifti_image,
    opened_nifti,
    picture,
    saved,
    series,
    series_per_slice,
)

PIXELS = cine(3, 2, (19, 17))  # an odd number of pixels, so that SEG frames do not start on a byte
MASK = labels(PIXELS.shape)
MASK[:, :, 1, 1] = 0
STUDIES = {
    "classic": lambda: saved(
        series(PIXELS, PixelSpacing=[2, 1.25], PatientName="Tést^Ünë", SpecificCharacterSet="ISO_IR 100")
    ),
    "series per slice": lambda: saved(series_per_slice(PIXELS)),
    "enhanced": lambda: saved([enhanced(PIXELS)]),
    "nifti": lambda: [nifti_file(nifti_image(PIXELS))],
    "acdc": lambda: [nifti_file(acdc_image(PIXELS))],
    "picture": lambda: [picture(PIXELS[:, :, 0, 0].T)],
}
DICOM = list(STUDIES)[:3]


def study_of(kind):
    return read_study(STUDIES[kind]())


@pytest.mark.parametrize("kind", STUDIES)
def test_a_nifti_mask_lies_on_the_inputs_grid_and_loads_again(kind):
    study = study_of(kind)
    mask = labels(study.pixels.shape)
    data = mask_nifti(study, mask)
    image = opened_nifti(data)
    assert np.array_equal(image.dataobj, mask)
    assert image.get_data_dtype() == np.uint8
    assert image.header.get_zooms()[:3] == pytest.approx([mm or 1 for mm in study.geometry.spacing_mm])
    assert kind == "acdc" or np.allclose(image.affine, study.geometry.affine, atol=1e-3)
    assert np.array_equal(read_mask(InputFile("mask.nii.gz", data), study), mask)


@pytest.mark.parametrize("kind", DICOM)
@pytest.mark.parametrize("mask", [MASK, np.zeros_like(MASK)])
def test_a_seg_loads_again(kind, mask):
    study = study_of(kind)
    assert np.array_equal(read_mask(InputFile("seg", mask_seg(study, mask, "1")), study), mask)


def test_highdicom_finds_each_frame_of_a_seg_by_its_source_image():
    files = STUDIES["classic"]()
    images = [pydicom.dcmread(io.BytesIO(file.data)) for file in files]
    seg = highdicom.seg.segread(io.BytesIO(mask_seg(read_study(files), MASK, "v7", edited=True)))
    planes = seg.get_pixels_by_source_instance(
        [image.SOPInstanceUID for image in images], combine_segments=True
    )
    assert np.array_equal(planes.reshape(3, 2, 17, 19).transpose(3, 2, 0, 1), MASK)
    for keyword in ("PatientName", "PatientID", "StudyInstanceUID", "FrameOfReferenceUID"):
        assert seg[keyword].value == images[0][keyword].value
    shared, last = seg.SharedFunctionalGroupsSequence[0], seg.PerFrameFunctionalGroupsSequence[-1]
    assert shared.PixelMeasuresSequence[0].PixelSpacing == [2, 1.25]
    assert list(shared.PlaneOrientationSequence[0].ImageOrientationPatient) == pytest.approx(
        list(images[0].ImageOrientationPatient), abs=1e-5
    )
    assert last.PlanePositionSequence[0].ImagePositionPatient == images[-1].ImagePositionPatient
    cavity = seg.get_segment_description(3)
    assert cavity.segmented_property_type == pydicom.sr.codedict.codes.SCT.LeftVentricle
    assert cavity.algorithm_type.value == "SEMIAUTOMATIC"


@pytest.mark.filterwarnings("error")
def test_a_seg_of_sunnybrook_keeps_its_odd_identifiers_and_drops_its_invalid_dates(data):
    study = read_study(files_under(data / "sunnybrook" / "SCD0000101.zip"))
    mask = np.zeros(study.pixels.shape, np.uint8)
    mask[100:120, 90:130, 4:6, 7] = 3
    seg = mask_seg(study, mask, "1")
    dataset = pydicom.dcmread(io.BytesIO(seg))
    assert (dataset.StudyDate, dataset.PatientBirthDate, dataset.NumberOfFrames) == ("", "", 2)
    assert dataset.StudyInstanceUID == "2.16.124.113543.6006.99.08980635789900778171"
    assert np.array_equal(read_mask(InputFile("seg", seg), study), mask)


def test_a_seg_needs_dicom_images_with_identifiers_of_their_own():
    assert not can_export_seg(read_study(saved(series(PIXELS, SOPInstanceUID="1.2.3"))))
    with pytest.raises(InputError, match="needs DICOM images"):
        mask_seg(study_of("nifti"), MASK, "1")


def test_a_mask_that_another_tool_reoriented_is_put_back():
    study = study_of("classic")
    turned = opened_nifti(mask_nifti(study, MASK)).as_reoriented([[1, -1], [0, 1], [2, -1]])
    assert np.array_equal(read_mask(nifti_file(turned), study), MASK)


def test_masks_of_other_studies_are_refused():
    def exported(datasets, export=mask_nifti):
        return InputFile("m", export(read_study(saved(datasets)), MASK))

    seg = exported(series(PIXELS), lambda study, mask: mask_seg(study, mask, "1"))
    for file, kind, message in (
        (seg, "classic", "outlines other images"),
        (seg, "nifti", "refers to DICOM images"),
        (exported(series(PIXELS, orientation=AXIAL)), "classic", "oriented differently"),
        (exported(series(PIXELS, depths_mm=[30, 40, 50])), "classic", "30 mm away"),
        (nifti_file(acdc_image(MASK[..., 0])), "acdc", "its shape is"),
        (nifti_file(nifti_image(MASK, np.eye(4), (2, 2, 10))), "acdc", "its pixels are"),
        (nifti_file(acdc_image(PIXELS)), "acdc", "A mask holds only"),
        (nifti_file(acdc_image(MASK / 2)), "acdc", "A mask holds only"),
        (STUDIES["classic"]()[0], "classic", "not a Segmentation"),
        (STUDIES["picture"]()[0], "picture", "is not a mask"),
    ):
        with pytest.raises(InputError, match=message):
            read_mask(file, study_of(kind))


def test_a_truncated_seg_is_named():
    study = study_of("classic")
    with pytest.raises(InputError, match="seg is truncated"):
        read_mask(InputFile("seg", mask_seg(study, MASK, "1")[:-30]), study)


@pytest.mark.parametrize("kind", STUDIES)
def test_a_study_survives_plain_parts(kind):
    study = study_of(kind)
    header, pixels = study_to_parts(study)
    again = study_from_parts(json.loads(json.dumps(header)), pixels)
    assert again.pixels is study.pixels
    assert {**vars(again), "pixels": None} == {**vars(study), "pixels": None}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "saved in format 2"),
        ({"version": None}, "damaged"),
        ({"notes": [1]}, "damaged"),
        ({"geometry": {}}, "damaged"),
        ({"source": {"header_hex": "00", "order": [0, 0, 2], "flips": [False] * 3}}, "damaged"),
        ({"source": {"attributes": {}, "positions_mm": [], "images": [], "resampled": []}}, "damaged"),
    ],
)
def test_newer_or_altered_parts_are_refused(change, message):
    header, pixels = study_to_parts(study_of("classic"))
    with pytest.raises(InputError, match=message):
        study_from_parts(header | change, pixels)


def test_the_table_is_flat_and_safe_in_a_spreadsheet():
    diagnosis = {"NOR": 0.5, "MINF": 0.2, "DCM": 0.1, "HCM": 0.1, "RV": 0.1}
    whole = {"ed_frame": 3, "spacing_mm": [1.5, 2, None], "diagnosis": diagnosis, "warnings": ["A.", "B."]}
    table = measurements_csv([{"patient": "=1+1"}, {"patient": "b", **whole, "volume_curve": {}}])
    failed, measured = csv.DictReader(io.StringIO(table.decode()))
    assert (failed["patient"], failed["ed_frame"]) == ("'=1+1", "")
    assert measured == {
        **{
            "patient": "b",
            "ed_frame": "3",
            "spacing_x_mm": "1.5",
            "spacing_y_mm": "2",
            "spacing_slice_mm": "",
        },
        **{f"diagnosis_{code}": str(share) for code, share in diagnosis.items()},
        "warnings": "A. | B.",
    }
