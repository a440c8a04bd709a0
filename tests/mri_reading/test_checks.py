from dataclasses import replace

import numpy as np
import pytest

from cvd_core.imaging.edits import Exclusion, Stroke
from cvd_core.imaging.findings import findings
from tests.mri_reading.shapes import reading_of, section, ventricles

HEART = ventricles()


def flags(reading):
    return {flag.check: (flag.failed, flag.slices) for flag in findings(reading).flags}


def changed(index, labels):
    mask = HEART.copy()
    mask[index] = labels
    return reading_of(mask)


@pytest.mark.parametrize("step", [1, -1])
def test_a_whole_heart_passes(step):
    assert flags(reading_of(HEART[:, :, ::step])) == {}


@pytest.mark.parametrize(
    ("kept", "check", "expected"),
    [
        (np.s_[:-3], "apex", (True, (5,))),
        (np.s_[5::-1], "apex", (True, (0,))),
        (np.s_[2:], "base", (False, (0,))),
        (np.s_[:3:-1], "base", (True, (4,))),
    ],
)
def test_a_short_stack_is_flagged_at_the_right_end(kept, check, expected):
    assert flags(reading_of(HEART[:, :, kept]))[check] == expected


def test_a_broken_ring_is_flagged_except_at_the_base():
    broken = HEART.copy()
    lateral = broken[105:, :, [0, 4], 0]
    broken[105:, :, [0, 4], 0] = np.where(lateral == 2, 0, lateral)
    found = findings(reading_of(broken))
    assert flags(reading_of(broken)) == {"ring": (True, (4,))}
    assert "slice 5" in found.warnings[0]
    assert (found.pattern.state, found.as_json()["diagnosis"]) == ("withheld", None)


def test_a_gap_is_flagged_whether_missed_or_excluded():
    assert flags(changed(np.s_[:, :, 3, 1], 0))["gap"] == (True, (3,))
    assert flags(reading_of(HEART).with_edit(Exclusion(3)))["gap"] == (True, (3,))
    assert flags(changed(np.s_[:, :, 7, 1], 0))["gap"] == (False, (7,))


def test_a_contour_apart_from_the_heart_is_flagged():
    assert flags(changed(np.s_[60:90, 125:145, 4, 0], 1)) == {"island": (False, (4,))}


def test_a_slice_out_of_line_with_its_neighbours_is_doubtful():
    assert flags(changed(np.s_[:, :, 3, 0], section(14, 8, 30)))["doubt"] == (False, (3,))


def test_an_unsure_slice_is_doubtful_until_the_reader_paints_it():
    reading = reading_of(HEART)
    reading.segmentation.uncertainty[:, :, 1, 0] = 255 * (HEART[:, :, 1, 0] == 1)
    assert flags(reading) == {"doubt": (False, (1,))}
    assert flags(reading.with_edit(Stroke(1, 0, 0, np.array([[0, 0]])))) == {}


@pytest.mark.parametrize("spread", [0, 60])
def test_a_blank_or_noisy_slice_is_flagged(spread):
    reading = reading_of(HEART)
    reading.study.pixels[:, :, 6] = np.random.default_rng(0).normal(100, spread, (150, 150, 2))
    assert flags(reading) == {"noise": (True, (6,))}


def test_masses_and_stroke_volumes_that_disagree_are_flagged():
    assert flags(reading_of(ventricles(walls_mm=(8, 7)))) == {"mass": (True, ())}
    small_rv = HEART.copy()
    small_rv[:50] = np.where(HEART[:50] == 1, 0, HEART[:50])
    assert flags(reading_of(small_rv)) == {"stroke_volume": (False, ())}


def test_a_frame_that_jumps_is_flagged():
    cavities = 22 + 4 * np.cos(np.arange(12) * np.pi / 6)
    cavities[1] = 12
    found = findings(reading_of(ventricles(cavities, [9] * 12, (2.0, 2.0)), (2.0, 2.0)))
    assert any(flag.failed and flag.message.endswith("in frame 2.") for flag in found.flags)


def test_a_wrong_spacing_and_wide_gaps_fail():
    assert flags(reading_of(HEART, (3.0, 3.0)))["size"] == (True, ())
    wide = reading_of(HEART, slice_mm=17.0, thickness_mm=6.0)
    assert flags(wide)["spacing"] == (True, ())
    assert "spacing" not in flags(replace(wide, study=wide.study.with_spacing(slice_mm=10)))
