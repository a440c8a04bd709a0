from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy.ndimage import distance_transform_edt

from cvd_core.figures import mri as figures
from cvd_core.imaging.findings import findings
from tests.mri_reading.shapes import reading_of, ventricles

THICK_ON_TOP = ventricles(top_wall_mm=15)
# A usual short axis in RAS+: x runs to the patient's left and back, y towards the feet.
X, Y = np.array([-0.6, -0.8, 0.0]), np.array([0.4, -0.3, -0.866])


def thickest(plot):
    return [max(plot.segments[ring], key=lambda s: s.thickness_mm).name for ring in np.s_[:6, 6:12, 12:]]


@pytest.mark.parametrize("pixel_mm", [(1.0, 1.0), (0.8, 1.6), (1.6, 0.9)])
def test_an_even_wall_has_its_thickness_in_every_segment(pixel_mm):
    segments = findings(
        reading_of(ventricles(walls_mm=(8, 12), pixel_mm=pixel_mm), pixel_mm)
    ).bullseye.segments
    assert [segment.thickness_mm for segment in segments] == approx([8] * 16, abs=0.35)
    assert [segment.thickening_percent for segment in segments] == approx([50] * 16, abs=7)


def test_the_wall_of_a_flattened_ventricle_is_measured_across_itself():
    x, y = np.mgrid[-75:75, -75:75]
    cavity = np.hypot(x / 16, y / 34) < 1
    labels = np.select([cavity, distance_transform_edt(~cavity) < 8.4, x < -30], [3, 2, 1]).astype(np.uint8)
    segments = findings(reading_of(np.tile(labels[:, :, None, None], (3, 1)))).bullseye.segments
    assert [segment.thickness_mm for segment in segments] == approx([8] * 16, abs=0.45)


@pytest.mark.parametrize("swap", [False, True])
@pytest.mark.parametrize("steps", [(x, y, z) for x in (1, -1) for y in (1, -1) for z in (1, -1)])
def test_the_anterior_wall_is_found_under_any_flip(steps, swap):
    mask = THICK_ON_TOP[:: steps[0], :: steps[1], :: steps[2]]
    axes = [X * steps[0], Y * steps[1], np.cross(X, Y) * steps[2]]
    if swap:
        mask, axes = mask.swapaxes(0, 1), [axes[1], axes[0], axes[2]]
    plot = findings(reading_of(mask, directions=tuple(map(tuple, axes)))).bullseye
    assert thickest(plot) == ["basal anterior", "mid anterior", "apical anterior"]
    assert (plot.segments[0].number, plot.segments[0].thickness_mm) == (1, approx(15, abs=0.5))


def test_walls_are_named_only_once_the_orientation_is_confirmed():
    reading = reading_of(THICK_ON_TOP)
    unnamed = findings(reading).bullseye
    assert {(segment.name, segment.number) for segment in unnamed.segments} == {(None, None)}
    assert "Anterior" not in str(figures.bullseye(unnamed, "thickness_mm").to_dict())
    assert thickest(findings(replace(reading, anterior_clockwise=True)).bullseye)[0] == "basal anterior"
    assert thickest(findings(replace(reading, anterior_clockwise=False)).bullseye)[0] == "basal inferior"


@pytest.mark.parametrize("step", [1, -1])
def test_the_basal_ring_is_the_base_in_either_slice_order(step):
    mask = ventricles()
    mask[:, :, :3] = ventricles(walls_mm=(12, 14))[:, :, :3]
    segments = findings(reading_of(mask[:, :, ::step])).bullseye.segments
    assert [segment.thickness_mm for segment in segments] == approx([12] * 6 + [8] * 10, abs=0.35)


def test_segments_lie_where_the_aha_draws_them():
    plot = findings(replace(reading_of(THICK_ON_TOP), anterior_clockwise=True)).bullseye
    sides = {s.name: tuple(np.sign(np.round(s.centre(), 6))) for s in plot.segments}
    assert (sides["basal anterior"], sides["mid inferior"], sides["apical septal"]) == (
        (0, 1),
        (0, -1),
        (-1, 0),
    )
    assert (sides["basal anteroseptal"], sides["mid inferolateral"]) == ((-1, 1), (1, -1))
    drawn = figures.bullseye(plot, "thickness_mm")
    assert drawn.data[0].text == tuple(f"{segment.thickness_mm:.1f}" for segment in plot.segments)
