import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cvd_core.errors import InputError
from cvd_core.files import InputFile
from cvd_core.imaging.readers import ChoiceError, ReadOptions, read_study
from tests.mri_files.scanner import (
    AXIAL,
    CORNER_MM,
    LONG_AXIS,
    SHORT_AXIS,
    cine,
    normal,
    picture,
    saved,
    series,
    series_per_slice,
    zipped,
)

PIXELS = cine(5, 3, (18, 16))
OTHER = cine(7, 3, (18, 16), seed=9)


@pytest.fixture(scope="module")
def examination():
    """A whole visit, in which slice 2 was breathed on and taken again at the end."""
    blurred = PIXELS.copy()
    blurred[:, :, 2] = OTHER[:, :, 0]
    return saved(
        [
            *series(OTHER[:, :, :6, :1], 1, orientation=AXIAL),
            *series(OTHER[:, :, :3, :1], 2),
            *series(OTHER[:, :, :1], 3, orientation=LONG_AXIS),
            *series_per_slice(blurred),
            *series(PIXELS[:, :, [2]], 20, [20.3], step_ms=38, SeriesDescription="again"),
            *series(OTHER[:, :, :3], 21, SeriesDescription="sa_tagging"),
            *series(OTHER, 22, orientation=AXIAL),
        ]
    )


def test_the_short_axis_is_found_and_the_rest_is_named(examination):
    study = read_study(examination)
    assert np.array_equal(study.pixels, PIXELS)
    assert study.geometry.slice_mm == pytest.approx(10, abs=0.01)
    left_out, repeat = study.notes
    assert all(f"series {number}" in left_out.partition("Left out")[2] for number in (1, 2, 3, 21, 22))
    assert "kept the later one (series 20) and left out series 7" in repeat


@given(st.randoms(use_true_random=True))
def test_shuffling_an_examination_changes_nothing(examination, random):
    study, shuffled = read_study(examination), read_study(random.sample(examination, len(examination)))
    assert np.array_equal(shuffled.pixels, study.pixels)
    assert (shuffled.notes, shuffled.stacks, shuffled.source) == (study.notes, study.stacks, study.source)


def test_another_stack_can_be_picked(examination):
    (choice,) = (stack for stack in read_study(examination).stacks if stack.label.startswith("series 3,"))
    study = read_study(examination, ReadOptions(stack=choice.value))
    assert np.array_equal(study.pixels, OTHER[:, :, :1])
    assert study.stack == choice.value
    assert "not a short-axis" in study.notes[-1]
    with pytest.raises(ChoiceError, match=r"no stack 9\. Choose one: --stack 1 \(series 5-20"):
        read_study(examination, ReadOptions(stack="9"))


@pytest.mark.parametrize(
    "told_apart_by",
    [{"minute": 30, "step_ms": 37}, {"AcquisitionNumber": 2, "step_ms": 37}, {"InstanceNumber": 99}],
)
def test_a_repeat_within_one_series(told_apart_by):
    images = series(PIXELS)
    uid = images[0].SeriesInstanceUID
    images += series(OTHER[:, :, :1], 1, [10], SeriesInstanceUID=uid, **told_apart_by)
    study = read_study(saved(images))
    assert np.array_equal(study.pixels[:, :, 1], OTHER[:, :, 0])
    assert np.array_equal(study.pixels[:, :, 2:], PIXELS[:, :, 2:])
    assert "was repeated" in study.notes[0]


def test_the_clock_outranks_the_series_number():
    study = read_study(saved(series_per_slice(PIXELS) + series(OTHER[:, :, :1], 2, [10], minute=50)))
    assert np.array_equal(study.pixels[:, :, 1], OTHER[:, :, 0])


def test_an_aborted_repeat_gives_way_to_the_complete_slice():
    study = read_study(saved(series_per_slice(PIXELS) + series(OTHER[:, :, :1, :2], 20, [10])))
    assert np.array_equal(study.pixels, PIXELS)
    assert "kept the complete one" in study.notes[0]


def test_of_two_whole_stacks_the_later_is_read_and_the_earlier_offered():
    files = saved(series(OTHER[:, :, :5], 1, 10 * np.arange(5) + 4) + series(PIXELS, 2))
    assert np.array_equal(read_study(files).pixels, PIXELS)
    assert np.array_equal(read_study(files, ReadOptions(stack="2")).pixels, OTHER[:, :, :5])


def test_a_stack_in_two_series_is_joined():
    images = series(PIXELS[:, :, :3], 1) + series(PIXELS[:, :, 3:], 2, [30, 40])
    assert np.array_equal(read_study(saved(images)).pixels, PIXELS)


def test_a_series_for_each_cardiac_phase():
    pixels = cine(3, 4, (16, 16))
    images = [image for at in range(4) for image in series(pixels[..., [at]], 9 - at, TriggerTime=50 * at)]
    study = read_study(saved(images))
    assert np.array_equal(study.pixels, pixels)
    assert study.notes == ()


def test_a_trial_slice_between_two_others_is_left_out():
    study = read_study(saved(series(OTHER[:, :, :1], 1, [15]) + series(PIXELS, 2)))
    assert np.array_equal(study.pixels, PIXELS)
    assert "between two slices" in study.notes[0]


def test_visits_on_two_days_need_a_choice():
    files = saved(series(PIXELS) + series(OTHER, 2, StudyDate="20250607"))
    with pytest.raises(ChoiceError, match="more than one day") as refusal:
        read_study(files)
    (first_visit,) = (choice for choice in refusal.value.choices if "20240102" in choice.label)
    assert np.array_equal(read_study(files, ReadOptions(stack=first_visit.value)).pixels, PIXELS)


def test_a_slice_with_rows_and_columns_swapped_is_put_on_the_grid():
    images = series(PIXELS[:, :, :4])
    swapped = (*SHORT_AXIS[3:], *SHORT_AXIS[:3])
    position_mm = (CORNER_MM + 40 * normal()).round(4).tolist()
    images += series(
        PIXELS[:, :, 4:].swapaxes(0, 1), 2, orientation=swapped, ImagePositionPatient=position_mm
    )
    study = read_study(saved(images))
    assert np.abs(study.pixels - PIXELS).max() < 1
    assert "slice 5" in study.notes[0]


def test_pitch_comes_from_positions_and_wide_gaps_are_warned_of():
    study = read_study(saved(series(PIXELS, 1, 17 * np.arange(5), SliceThickness=6, SpacingBetweenSlices=6)))
    assert study.geometry.slice_mm == 17
    assert study.warnings == ("The 6 mm slices lie 17 mm apart: the gaps are too wide for reliable volumes.",)


def test_uneven_slices_are_pointed_out():
    study = read_study(saved(series(PIXELS, 1, [0, 10, 20, 33, 43])))
    assert study.geometry.slice_mm == 10.75
    assert "10.0 to 13.0 mm" in study.notes[0]


@pytest.mark.parametrize(
    ("depths_mm", "message"),
    [([0, 10, 30, 40, 50], "1 between slices 2 and 3"), ([0, 10, 40], "2 between slices 2 and 3")],
)
def test_missing_slices_are_named(depths_mm, message):
    with pytest.raises(InputError, match=f"Slices are missing.*{message}"):
        read_study(saved(series(PIXELS[:, :, : len(depths_mm)], 1, depths_mm)))


@pytest.mark.parametrize("lost", [1, 2])
def test_ragged_frames_are_named(lost):
    images = series(PIXELS)
    del images[3 : 3 + lost]
    with pytest.raises(InputError, match=rf"most have 3, but the slice at .* \(series 1\) has {3 - lost}"):
        read_study(saved(images))


def test_other_phases_missing_from_each_slice_are_noticed():
    images = series(cine(2, 8, (16, 16)))
    del images[14], images[1]
    with pytest.raises(InputError, match="trigger times do not line up"):
        read_study(saved(images))


@pytest.mark.parametrize(("detail", "names"), [("PatientID", "P1, P2"), ("PatientName", "P2, Test")])
def test_two_patients_are_named(detail, names):
    with pytest.raises(InputError, match=rf"more than one patient \({names}"):
        read_study(saved(series(PIXELS) + series(OTHER[:, :, :1], 2, **{detail: "P2"})))


def test_frames_without_trigger_times():
    pixels = cine(3, 4, (16, 16))
    images = series(pixels, TriggerTime=None)
    study = read_study(saved(images[::-1]))
    assert np.array_equal(study.pixels, pixels)
    assert study.geometry.frame_times_ms is None
    assert "no trigger times" in study.notes[0]
    for number, image in enumerate(images):
        image.TemporalPositionIdentifier = 4 - number % 4
    assert np.array_equal(read_study(saved(images)).pixels, pixels[..., ::-1])


def test_what_the_files_do_not_say_stays_unknown():
    geometry = read_study(saved(series(PIXELS[:, :, :1], PixelSpacing=None))).geometry
    assert geometry.spacing_mm == (None, None, None)
    assert not read_study(saved(series(PIXELS, orientation=AXIAL))).geometry.orientation_known
    unplaced = saved(series(PIXELS, ImagePositionPatient=None))
    assert read_study(unplaced[:1]).pixels.shape == (18, 16, 1, 1)
    with pytest.raises(InputError, match=r"15 files \(without a position\)"):
        read_study(unplaced)


def test_strays_and_copies_change_nothing():
    (report,) = series(OTHER[:, :, :1, :1], 90, SOPClassUID="1.2.840.10008.5.1.4.1.1.88.11", Modality="SR")
    del report.PixelData
    files = saved([*series(PIXELS), report, *series(OTHER[:, :, :1, :1], 91, Modality="CT")])
    clutter = ["__MACOSX/export/._IM1.dcm", "export/.DS_Store", "DICOMDIR", "export/Thumbs.db", "README.txt"]
    strays = [InputFile(name, b"\x00\x05\x16\x07 not an image") for name in clutter]
    study = read_study([zipped([*files, *strays, picture(np.zeros((20, 20), np.uint8))]), files[0]])
    assert np.array_equal(study.pixels, PIXELS)
    assert study.notes == (
        "Left out 1 file (Basic Text SR), 1 file (copies of other images), 1 file (modality CT, not MR).",
        "Left out 2 other files: README.txt, slice.png.",
    )
