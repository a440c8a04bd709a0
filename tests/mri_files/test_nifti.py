import nibabel
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cvd_core.errors import InputError
from cvd_core.files import InputFile
from cvd_core.imaging.exports.nifti import mask_nifti
from cvd_core.imaging.readers import ChoiceError, ReadOptions, files_under, read_study
from cvd_core.imaging.readers.mask import read_mask
from tests.mri_files.scanner import (
    acdc_image,
    cine,
    labels,
    nifti_file,
    nifti_image,
    oblique_affine,
    opened_nifti,
    write,
    zipped,
)

PIXELS = cine()


def read(image, **options):
    return read_study([nifti_file(image)], ReadOptions(**options))


@given(st.permutations(range(3)), st.tuples(*[st.sampled_from((1, -1))] * 3), st.booleans())
def test_any_axis_order_or_flip_gives_the_same_study_and_a_mask_on_its_own_grid(order, signs, placeholder):
    plain = acdc_image(PIXELS) if placeholder else nifti_image(PIXELS)
    turned = plain.as_reoriented(np.column_stack([order, signs]))
    turned.header["pixdim"][1:4] = np.array([1.25, 1.5, 10])[np.argsort(order)]
    study = read(turned)
    assert np.array_equal(study.pixels, PIXELS)
    assert study.geometry.spacing_mm == pytest.approx((1.25, 1.5, 10))
    assert study.geometry.orientation_known != placeholder
    assert np.allclose(study.geometry.affine, read(plain).geometry.affine, atol=1e-3)

    data = mask_nifti(study, study.pixels % 4)
    exported = opened_nifti(data)
    assert np.array_equal(exported.dataobj, np.asarray(turned.dataobj) % 4)
    assert exported.shape == study.input_shape
    assert np.allclose(exported.affine, turned.affine, atol=1e-4)
    assert exported.header.get_zooms() == turned.header.get_zooms()
    assert study.input_spacing_mm[:2] == pytest.approx([mm for mm in turned.header.get_zooms()[:3] if mm < 9])
    assert np.array_equal(read_mask(InputFile("mask.nii.gz", data), study), PIXELS % 4)


@pytest.mark.parametrize(("unit", "mm"), [("meter", 1000), ("micron", 0.001), ("mm", 1)])
def test_units(unit, mm):
    affine = np.diag([1 / mm] * 3 + [1]) @ oblique_affine()
    geometry = read(nifti_image(PIXELS, affine, unit=unit)).geometry
    assert np.allclose(geometry.affine, oblique_affine(), atol=1e-3)


def test_a_placeholder_affine_with_pixdim_in_metres():
    image = nifti_image(PIXELS, np.eye(4), pixdim=(0.0015, 0.0015, 0.008), unit="meter")
    assert read(image).geometry.spacing_mm == pytest.approx((1.5, 1.5, 8))


@pytest.mark.parametrize("pixdim", [(2, 2, 8), (1, 1, 1)])
def test_any_other_disagreement_needs_a_choice(pixdim):
    image = nifti_image(PIXELS, pixdim=pixdim)
    with pytest.raises(ChoiceError, match=r"--spacing-from affine \(1.25 x 1.5 x 10 mm\)") as refusal:
        read(image)
    assert refusal.value.option == "spacing_from"
    assert read(image, spacing_from="affine").geometry.spacing_mm == pytest.approx((1.25, 1.5, 10))
    assert read(image, spacing_from="pixdim").geometry.voxel_ml == (0.032 if pixdim[0] == 2 else None)
    assert read(image, pixel_mm=1.4, slice_mm=9).geometry.spacing_mm == (1.4, 1.4, 9)


@pytest.mark.parametrize(
    ("pixdim", "expected"),
    [
        ((1, 1, 1), (None, None, None)),
        ((0, 0, 0), (None, None, None)),
        ((0.0015, 0.0015, 0.01), (None, None, None)),
        ((1.5, 1.5, 1), (1.5, 1.5, None)),
        ((1, 1, 8), (1, 1, 8)),
    ],
)
def test_a_spacing_is_never_guessed(pixdim, expected):
    study = read(nifti_image(PIXELS, np.diag([-1.0, -1, 1, 1]), pixdim))
    assert study.geometry.spacing_mm == expected
    assert np.array_equal(study.pixels, PIXELS)
    assert study.with_spacing(2, 5).geometry.voxel_ml == 0.02


def test_a_given_spacing_wins_with_a_note_unless_the_files_are_trusted():
    study = read(acdc_image(PIXELS), pixel_mm=2)
    assert study.geometry.pixel_mm == (2, 2)
    assert study.notes == ("The pixel size was given as 2 mm; the files say 1.25 x 1.5 mm.",)
    assert read(acdc_image(PIXELS), pixel_mm=2, trust_files=True).geometry.pixel_mm == (1.25, 1.5)


@pytest.mark.parametrize("mm", [0, -1, 135, float("nan")])
def test_an_impossible_spacing_is_refused(mm):
    with pytest.raises(InputError, match=r"pixel size must be from 0\.1 to 6 mm"):
        ReadOptions(pixel_mm=mm)


def test_a_qform_alone_and_frame_times():
    image = nibabel.Nifti1Image(PIXELS, None)
    image.set_qform(oblique_affine() @ np.diag([1, 1, -1, 1]), code=1)
    image.header.set_xyzt_units("mm", "sec")
    image.header["pixdim"][4] = 0.035
    study = read(image)
    assert np.array_equal(study.pixels, PIXELS[:, :, ::-1])
    assert study.geometry.affine[:3, :3] == pytest.approx(oblique_affine()[:3, :3], abs=1e-3)
    assert study.geometry.frame_times_ms == (0, 35, 70, 105)


def test_nifti_2_big_endian_scaled_and_five_axes():
    image = nibabel.Nifti2Image(PIXELS[:, :, :, None], oblique_affine(), nibabel.Nifti2Header(endianness=">"))
    image.set_data_dtype(np.int16)
    image.header.set_slope_inter(0.5, 3)
    study = read_study([nifti_file(image, "cine.nii")])
    assert np.array_equal(study.pixels, PIXELS * 0.5 + 3)
    mask = labels(PIXELS.shape)
    assert np.array_equal(read_mask(InputFile("m", mask_nifti(study, mask)), study), mask)


def test_values_that_are_not_finite_become_black():
    pixels = PIXELS.astype(np.float32)
    pixels[0, 0, 0, :2] = np.nan, np.inf
    study = read(nifti_image(pixels))
    assert np.array_equal(study.pixels, PIXELS)
    assert "2 voxels" in study.notes[0]


def test_frames_follow_the_order_given_and_a_folders_natural_order(tmp_path):
    files = [
        nifti_file(acdc_image(PIXELS[..., at]), f"p/t{name}.nii.gz") for at, name in enumerate((1, 2, 9, 10))
    ]
    assert np.array_equal(read_study(files[::-1]).pixels, PIXELS[..., ::-1])
    write(files, tmp_path)
    assert np.array_equal(read_study(files_under(tmp_path / "p")).pixels, PIXELS)
    assert np.array_equal(read_study([zipped(files[::-1])]).pixels, PIXELS)


def test_the_official_acdc_folder():
    def named(pixels, name):
        return nifti_file(acdc_image(pixels), f"patient007/patient007_{name}.nii.gz")

    info = InputFile(
        "patient007/Info.cfg", b"ED: 1\r\nES: 3\r\nGroup: DCM\r\nHeight: 173.0\r\nWeight: 107.0\r\n"
    )
    files = [info, InputFile("patient007/MANDATORY_CITATION.md", b"Cite")]
    for frame in (0, 2):
        files += [
            named(PIXELS[..., frame], f"frame0{frame + 1}"),
            named(PIXELS[..., 0] % 4, f"frame0{frame + 1}_gt"),
        ]
    assert np.array_equal(read_study(files).pixels, PIXELS[..., [0, 2]])
    assert read_study(files[:4]).name == "patient007_frame01"
    study = read_study([*files, named(PIXELS, "4d")])
    assert np.array_equal(study.pixels, PIXELS)
    assert (study.name, study.patient.height_cm, study.patient.weight_kg) == ("patient007", 173, 107)


def test_a_mask_among_the_images_is_not_a_frame():
    image = nifti_file(acdc_image(PIXELS[..., 0]), "heart.nii.gz")
    study = read_study([image])
    exported = InputFile("renamed.nii.gz", mask_nifti(study, study.pixels % 4))
    foreign = nifti_file(acdc_image(PIXELS[..., 0] % 4), "contours.nii.gz")
    assert np.array_equal(read_study([exported, foreign, image]).pixels, PIXELS[..., :1])
    with pytest.raises(InputError, match="is a mask, not an image"):
        read_study([exported])


@pytest.mark.parametrize(
    ("second", "name", "message"),
    [
        (acdc_image(PIXELS[:, :, 1:, 0]), "b.nii", "the shapes"),
        (nifti_image(PIXELS[..., 0], np.diag([-1.0, -1, 1, 1]), (2, 2, 10)), "b.nii", "the spacings"),
        (nifti_image(PIXELS[..., 0]), "b.nii", "different orientations"),
        (acdc_image(PIXELS[..., 0]), "patient002_ES.nii", r"more than one patient \(patient001, patient002"),
    ],
)
def test_frames_of_different_studies_are_refused(second, name, message):
    with pytest.raises(InputError, match=message):
        read_study([nifti_file(acdc_image(PIXELS[..., 0]), "patient001_ED.nii"), nifti_file(second, name)])


@pytest.mark.parametrize("name", ["cine.nii", "cine.nii.gz"])
@pytest.mark.parametrize("kept_bytes", [0, 100, 5000, -3])
def test_a_truncated_file_is_named(name, kept_bytes):
    with pytest.raises(InputError, match=f"{name} is truncated"):
        read_study([InputFile(name, nifti_file(nifti_image(PIXELS), name).data[:kept_bytes])])


@pytest.mark.filterwarnings("error")
def test_a_randomly_damaged_header_never_escapes_as_another_error():
    rng, whole = np.random.default_rng(0), np.frombuffer(nifti_image(PIXELS).to_bytes(), np.uint8)
    refused = 0
    for _ in range(200):
        data = whole.copy()
        data[rng.integers(0, 344, 6)] = rng.integers(0, 256, 6)
        try:
            study = read_study([InputFile("x.nii", data.tobytes())])
            assert mask_nifti(study, np.zeros(study.pixels.shape, np.uint8))
        except InputError:
            refused += 1
    assert 0 < refused < 200


def test_acdc_volumes_match_the_experts(data):
    folder = data / "acdc" / "train" / "patient001"
    study = read_study(files_under(folder / "patient001_ED.nii.gz"))
    mask = read_mask(InputFile.read(folder / "patient001_ED_gt.nii.gz"), study)
    assert np.count_nonzero(mask == 3) * study.geometry.voxel_ml == pytest.approx(295.5, abs=0.1)
    assert read_study(files_under(folder)).pixels.shape == (216, 256, 10, 2)
