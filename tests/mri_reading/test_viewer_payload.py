import zlib

import numpy as np

from cvd_ui.mri.viewer import payload
from tests.mri_reading.shapes import reading_of, ventricles

MASK = ventricles(pixel_mm=(1.0, 2.0))
READING = reading_of(MASK, (1.0, 2.0), directions=((-0.6, -0.8, 0), (0.2, -0.15, -0.97), (0.78, -0.58, 0.25)))


def test_the_browser_can_rebuild_the_mask_on_the_images_grid():
    layout, (grey, labels, _) = payload.images_of(READING)
    left, top, width, height = layout["box"]
    rebuilt = np.zeros(MASK.shape, np.uint8)
    boxed = np.frombuffer(zlib.decompress(labels), np.uint8).reshape(2, 9, height, width)
    rebuilt[left : left + width, top : top + height] = boxed.T
    assert np.array_equal(rebuilt, MASK)
    assert np.median(np.frombuffer(grey, np.uint8).reshape(2, 9, 75, 150).T[MASK == 3]) == 255
    assert (layout["aspect"], layout["edges"]) == (2, ["PL", "I", "AR", "S"])


def test_a_very_large_study_is_thinned_for_display(monkeypatch):
    monkeypatch.setattr(payload, "MOST_GREY_BYTES", MASK.size // 3)
    layout, (grey, _, _) = payload.images_of(READING)
    assert (layout["stride"], layout["shape"], len(grey)) == (2, MASK.shape, 75 * 38 * 9 * 2)
