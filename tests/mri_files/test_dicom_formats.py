import io
from functools import cache

import gdcm
import highdicom
import numpy as np
import pydicom
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydicom import uid
from pydicom.encaps import encapsulate, generate_frames

from cvd_core.errors import InputError
from cvd_core.files import InputFile
from cvd_core.imaging.readers import files_under, read_study
from cvd_core.imaging.study import Patient
from tests.mri_files.scanner import (
    CORNER_MM,
    SHORT_AXIS,
    cine,
    enhanced,
    normal,
    picture,
    saved,
    series,
    zipped,
)

PIXELS = cine(3, 2)


def jpeg_lossless(dataset, folder):
    """pydicom cannot encode the commonest compression in PACS exports, so GDCM does."""
    path = str(folder / "image.dcm")
    dataset.save_as(path, enforce_file_format=True)
    reader, change, writer = gdcm.ImageReader(), gdcm.ImageChangeTransferSyntax(), gdcm.ImageWriter()
    reader.SetFileName(path)
    assert reader.Read()
    change.SetTransferSyntax(gdcm.TransferSyntax(gdcm.TransferSyntax.JPEGLosslessProcess14_1))
    change.SetInput(reader.GetImage())
    assert change.Change()
    writer.SetFileName(path)
    writer.SetFile(reader.GetFile())
    writer.SetImage(change.GetOutput())
    assert writer.Write()
    return pydicom.dcmread(path)


def test_the_grid_and_geometry_of_a_classic_series():
    study = read_study(saved(series(PIXELS, depths_mm=[0, 9, 18], PixelSpacing=[2, 1.25], HeartRate=72)))
    assert np.array_equal(study.pixels, PIXELS)
    assert study.geometry.spacing_mm == (1.25, 2, 9)
    assert study.geometry.frame_times_ms == (0, 40)
    assert study.geometry.heart_rate_bpm == 72
    assert study.geometry.orientation_known
    assert (study.notes, study.warnings) == ((), ())
    lps = CORNER_MM + 3 * 1.25 * np.array(SHORT_AXIS[:3]) + 4 * 2 * np.array(SHORT_AXIS[3:]) + 18 * normal()
    assert study.geometry.affine @ [3, 4, 2, 1] == pytest.approx([-lps[0], -lps[1], lps[2], 1], abs=0.01)


@cache
def files_with_false_numbers():
    images = series(PIXELS)
    for image, number in zip(images, (4, 1, 6, 2, 5, 3), strict=True):
        image.InstanceNumber = number
    return saved(images)


@given(st.permutations(range(6)), st.booleans())
def test_names_numbers_and_order_of_files_change_nothing(order, as_zip):
    files = [InputFile(f"{name}.dcm", files_with_false_numbers()[at].data) for name, at in enumerate(order)]
    study = read_study([zipped(files)] if as_zip else files)
    assert np.array_equal(study.pixels, PIXELS)
    assert study.geometry == read_study(files_with_false_numbers()).geometry


@pytest.mark.parametrize("syntax", [None, uid.RLELossless, uid.JPEG2000Lossless, uid.JPEGLSLossless])
@pytest.mark.parametrize("multi_frame", [False, True])
def test_classic_and_enhanced_files_compressed_or_not(syntax, multi_frame):
    datasets = [enhanced(PIXELS)] if multi_frame else series(PIXELS)
    for dataset in datasets if syntax else ():
        dataset.compress(syntax)
    study = read_study(saved(datasets))
    assert np.array_equal(study.pixels, PIXELS)
    assert study.geometry.spacing_mm == (1.5, 1.5, 10)
    assert study.geometry.heart_rate_bpm == (75 if multi_frame else None)


def test_jpeg_lossless(tmp_path):
    datasets = [jpeg_lossless(image, tmp_path) for image in series(PIXELS)]
    assert datasets[0].file_meta.TransferSyntaxUID == uid.JPEGLosslessSV1
    assert np.array_equal(read_study(saved(datasets)).pixels, PIXELS)


def test_baseline_jpeg():
    grey = (PIXELS[:, :, :1, :1] // 4).astype(np.uint8)
    (image,) = series(grey)
    image.PixelData = encapsulate([picture(grey[:, :, 0, 0].T, "x.jpg").data])
    image.file_meta.TransferSyntaxUID = uid.JPEGBaseline8Bit
    assert np.abs(read_study(saved([image])).pixels - grey.astype(int)).max() <= 2


@pytest.mark.parametrize(
    "syntax", [uid.ImplicitVRLittleEndian, uid.DeflatedExplicitVRLittleEndian, uid.ExplicitVRBigEndian]
)
def test_uncompressed_transfer_syntaxes(syntax):
    images = series(PIXELS.byteswap() if syntax == uid.ExplicitVRBigEndian else PIXELS)
    for image in images:
        image.file_meta.TransferSyntaxUID = syntax
    pixels = read_study(saved(images)).pixels
    assert np.array_equal(pixels, PIXELS)
    assert pixels.dtype.isnative


def test_files_without_preamble():
    images = series(PIXELS)
    for image in images:
        del image.file_meta
    assert np.array_equal(
        read_study(saved(images, enforce_file_format=False, implicit_vr=True)).pixels, PIXELS
    )


@pytest.mark.filterwarnings("ignore")
def test_highdicoms_legacy_converted_multi_frame():
    images = [pydicom.dcmread(io.BytesIO(file.data)) for file in saved(series(PIXELS))]
    converted = highdicom.legacy.LegacyConvertedEnhancedMRImage(
        images, uid.generate_uid(), 1, uid.generate_uid(), 1
    )
    study = read_study(saved([converted]))
    assert np.array_equal(study.pixels, PIXELS)
    assert study.geometry.frame_times_ms == (0, 40)


def test_each_images_own_rescale_slope():
    images = series(PIXELS, RescaleSlope=2, RescaleIntercept=-10)
    images[-1].RescaleSlope = 0.5
    expected = PIXELS * 2.0 - 10
    expected[:, :, -1, -1] = PIXELS[:, :, -1, -1] * 0.5 - 10
    assert np.array_equal(read_study(saved(images)).pixels, expected)


def test_monochrome1_is_turned_back():
    files = saved(series(4095 - PIXELS, PhotometricInterpretation="MONOCHROME1"))
    assert np.array_equal(read_study(files).pixels, PIXELS)


def test_bits_above_those_stored_are_no_signal():
    signed = PIXELS.astype(np.int16) - 500
    images = series(signed & 0x0FFF | 0x4000)
    for image in images:
        image.BitsStored, image.HighBit = 12, 11
    assert np.array_equal(read_study(saved(images)).pixels, signed)


@pytest.mark.parametrize("kept_bytes", [140, 200, 500, -2400, -100, -1])
@pytest.mark.parametrize("syntax", [None, uid.JPEG2000Lossless])
def test_a_truncated_file_is_named(kept_bytes, syntax):
    images = series(PIXELS)
    if syntax:
        images[2].compress(syntax)
        kept_bytes -= 12 * (kept_bytes < 0)
    files = saved(images)
    files[2] = InputFile("export/broken", files[2].data[:kept_bytes])
    with pytest.raises(InputError, match="export/broken is truncated"):
        read_study(files)


def test_an_empty_file_is_named():
    with pytest.raises(InputError, match=r"7\.dcm is truncated"):
        read_study([*saved(series(PIXELS)), InputFile("7.dcm", b"")])


def test_a_code_stream_larger_than_its_header_is_not_decoded():
    (image,), (large,) = series(cine(1, 1)), series(cine(1, 1, (64, 64)))
    image.compress(uid.JPEG2000Lossless)
    large.compress(uid.JPEG2000Lossless)
    image.PixelData = encapsulate(list(generate_frames(large.PixelData)))
    with pytest.raises(InputError, match="not of the size that its header declares"):
        read_study(saved([image]))


@cache
def small_files():
    return saved([enhanced(cine(3, 2, (16, 16))), *series(cine(1, 1, (16, 16)))])


@pytest.mark.parametrize("which", [0, 1])
def test_random_damage_never_escapes_as_another_error(which):
    rng, whole = np.random.default_rng(0), np.frombuffer(small_files()[which].data, np.uint8)
    refused = 0
    for _ in range(100):
        data = whole.copy()
        data[rng.integers(132, len(data) - 512 * (1 if which else 6), 3)] = rng.integers(0, 256, 3)
        try:
            assert read_study([InputFile("x", data.tobytes())]).pixels.ndim == 4
        except InputError:
            refused += 1
    assert 0 < refused < 100


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [
        (
            {"PatientAge": "063Y", "PatientSize": 1.7, "PatientWeight": 70},
            Patient("P1", "female", 63, 170, 70),
        ),
        ({"PatientBirthDate": "19600103", "PatientSex": "M"}, Patient("P1", "male", 63)),
        ({"PatientSex": "O", "PatientSize": 170, "PatientWeight": 0}, Patient("P1")),
    ],
)
def test_patient_details(attributes, expected):
    assert read_study(saved(series(cine(1, 1), **attributes))).patient == expected


def test_disagreements_with_a_record():
    patient = Patient("P1", "female", 63)
    assert patient.disagreements(" p1", "female", 64) == patient.disagreements() == []
    identifier, sex, age = patient.disagreements("P2", "male", 50)
    assert "P1" in identifier and "P2" in identifier
    assert "female" in sex
    assert "63" in age and "50" in age


@pytest.mark.filterwarnings("error")
def test_sunnybrook_matches_pydicom_without_a_warning(data):
    import zipfile

    path = data / "sunnybrook" / "SCD0000101.zip"
    study = read_study(files_under(path))
    assert study.pixels.shape == (256, 256, 12, 20)
    assert study.geometry.spacing_mm == pytest.approx((1.367, 1.367, 10), abs=0.001)
    assert study.notes == ()
    with zipfile.ZipFile(path) as archive:
        image = pydicom.dcmread(io.BytesIO(archive.read("SCD0000101/48.dcm")))
    assert np.array_equal(study.pixels[:, :, -3, 7], image.pixel_array.T)
