import json
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from cvd_core.errors import InputError
from cvd_core.imaging.edits import Exclusion, LoadedMask, PhaseChoice, Stroke
from cvd_core.imaging.findings import findings
from cvd_core.imaging.reading import reanalyse
from cvd_core.imaging.reading_parts import from_parts, to_parts
from tests.mri_reading.shapes import cylinder_ml, reading_of, ventricles

READING = reading_of(ventricles((26, 25.5, 17), (8, 8, 11.5)))
CORNER = np.argwhere(np.ones((10, 20)))


def edv(reading):
    return findings(reading).values["lv_edv_ml"]


def test_a_stroke_changes_the_volume_and_undo_restores_it():
    edited = READING.with_edit(Stroke(3, 0, 3, CORNER))
    assert edv(edited) - edv(READING) == approx(2.0)
    assert findings(edited).as_json()["edits"] == ["LV cavity painted on slice 4, frame 1"]
    assert findings(edited.undone()).as_json() == findings(READING).as_json()
    assert not READING.mask[:10, :20].any()


def test_correcting_the_ed_frame_does_not_move_ed_to_an_uncorrected_one():
    cleared = READING.with_edit(Stroke(0, 0, 0, np.argwhere(READING.mask[:, :, 0, 0])))
    assert findings(cleared).ed_frame == 0
    assert edv(READING) - edv(cleared) == approx(cylinder_ml(26, [1]), rel=0.01)


def test_an_excluded_slice_leaves_every_frame_and_comes_back_with_its_strokes():
    painted = READING.with_edit(Stroke(0, 0, 3, CORNER))
    excluded = painted.with_edit(Exclusion(0))
    assert not excluded.mask[:, :, 0].any()
    assert np.array_equal(excluded.with_edit(Exclusion(0, excluded=False)).mask, painted.mask)


def test_chosen_phases_are_used_and_reversed_ones_give_no_ejection_fraction():
    assert edv(READING.with_edit(PhaseChoice("ed", 1))) == approx(cylinder_ml(25.5), rel=0.01)
    found = findings(READING.with_edit(PhaseChoice("ed", 2)).with_edit(PhaseChoice("es", 0)))
    assert found.values["lv_ef_percent"] is None
    assert "contraction" in {flag.check for flag in found.flags if flag.failed}


def test_a_loaded_mask_replaces_earlier_strokes_but_not_later_ones():
    smaller = ventricles((22, 21, 15), (8, 8, 11))
    reading = READING.with_edit(Stroke(1, 0, 3, CORNER)).with_edit(LoadedMask("old.nii.gz", smaller))
    assert np.array_equal(reading.mask, smaller)
    assert edv(reading.with_edit(Stroke(1, 0, 3, CORNER))) - edv(reading) == approx(2.0)


def test_a_new_slice_spacing_scales_the_volume_and_keeps_the_edits():
    edited = READING.with_edit(Exclusion(0))
    assert edv(reanalyse(edited, edited.study.with_spacing(slice_mm=5), "default")) == approx(edv(edited) / 2)


@pytest.mark.parametrize(
    "edit",
    [
        Stroke(9, 0, 3, CORNER),
        Stroke(0, 0, 4, CORNER),
        Stroke(0, 0, 3, CORNER - 1),
        Stroke(0, 0, 3, CORNER + 140),
        Exclusion(-1),
        PhaseChoice("ed", 3),
        LoadedMask("other", np.zeros((4, 4, 9, 3), np.uint8)),
    ],
)
def test_an_edit_outside_the_study_is_refused(edit):
    with pytest.raises(InputError):
        READING.with_edit(edit)


def test_parts_keep_everything():
    reading = replace(READING, anterior_clockwise=False)
    for edit in (
        LoadedMask("m", READING.mask[::-1]),
        Stroke(1, 0, 2, CORNER),
        Exclusion(8),
        PhaseChoice("ed", 1),
    ):
        reading = reading.with_edit(edit)
    header, arrays = to_parts(reading)
    restored = from_parts(json.loads(json.dumps(header)), arrays)
    assert findings(restored).as_json() == findings(reading).as_json()
    assert np.array_equal(restored.study.pixels, reading.study.pixels)
    assert np.array_equal(restored.undone().undone().undone().undone().mask, READING.mask)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"version": 99}, "newer"),
        ({"edits": [{"kind": "Other"}]}, "damaged"),
        ({"network": "../x"}, "damaged"),
    ],
)
def test_unusable_parts_are_refused(change, words):
    header, arrays = to_parts(READING)
    with pytest.raises(InputError, match=words):
        from_parts(header | change, arrays)
