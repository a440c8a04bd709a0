"""All that stands still during a breath-hold: chest wall, lung and upper abdomen."""

import numpy as np

from cvd_core.imaging.phantom.canvas import (
    BLOOD,
    FAT,
    LIVER,
    LUNG,
    MUSCLE,
    SPLEEN,
    X_MM,
    Y_MM,
    cover,
    ellipse,
    outline,
    paint,
    texture,
)

_BODY = (
    *((-104, 260), (-112, 110), (-110, 10), (-98, -70), (-60, -135), (-30, -185), (-20, -260)),
    *((170, -260), (168, -160), (178, -70), (181, 50), (174, 260)),
)
_RIB_CAGE = (
    *((-82, 260), (-89, 110), (-87, 5), (-70, -55), (-28, -102), (30, -116), (92, -86), (134, -24)),
    *((152, 50), (146, 260)),
)
_ARMPIT = ((-22, -142), (20, -166), (70, -156), (112, -116), (136, -66), (88, -112), (34, -136))
_ABDOMEN = (
    *((-130, 260), (-130, 88), (-62, 68), (-20, 50), (16, 36), (52, 20), (96, 12), (136, 30), (170, 80)),
    (170, 260),
)
_LIVER = (
    *((-120, 260), (-120, 85), (-62, 68), (-20, 50), (14, 37), (44, 26), (24, 54), (10, 92), (-22, 130)),
    *((-40, 175), (-52, 260)),
)
_SPLEEN = ((76, 20), (104, 16), (136, 34), (152, 72), (140, 106), (124, 80), (98, 66), (96, 42))
_FAT_PAD = ((-120, 100), (-115, 0), (-76, 2), (-52, 22), (-20, 34), (-10, 52), (-50, 72))


class Torso:
    """`depths_mm` runs from the base of the heart towards its apex; `image` is (slice, y, x)."""

    def __init__(self, depths_mm: np.ndarray, rng: np.random.Generator) -> None:
        self._depth = (depths_mm[:, None, None] - 45).astype(np.float32)
        self._broad, self._coarse, self._fine, self._streaks = (
            texture(rng, len(depths_mm), grain_mm)
            for grain_mm in ((25, 22, 22), (9, 8, 8), (4, 2.6, 2.6), (12, 16, 5))
        )
        self.image = np.zeros_like(self._broad)
        # The apex lies against the chest wall, so the wall closes in on the heart slice by slice.
        in_front = cover(X_MM - 45, 110)
        self._narrowing_mm = 0.05 * self._depth + 0.0085 * np.maximum(self._depth + 32, 0) ** 2 * in_front + 5
        self._cage = outline(_RIB_CAGE) + 1.2 * self._broad + self._narrowing_mm
        self._chest_wall()
        self._lung()
        self._abdomen()

    def _chest_wall(self) -> None:
        skin = outline(_BODY) + 1.1 * self._broad + self._narrowing_mm
        fat = FAT * (1 + 0.035 * self._fine - 0.22 * cover(np.abs(self._coarse) - 0.05, 0.3))
        fibres = np.sin(skin / 1.1 + 3 * self._broad) * cover(-self._coarse, 2)
        muscle = MUSCLE * (1 + 0.12 * self._broad + 0.1 * self._fine + 0.25 * fibres)
        paint(self.image, cover(skin), 0.25)
        paint(self.image, cover(skin + 1.2), fat)
        paint(self.image, cover(skin + 10 - 1.3 * self._broad + 0.02 * X_MM, 2.5), muscle)
        between_muscles = np.abs(skin + 27 + 3.5 * self._broad) - 0.8 - 1.3 * self._coarse
        paint(self.image, 0.8 * cover(between_muscles, 4), fat)
        armpit = outline(_ARMPIT) + 2 * self._broad + 1.2 * self._coarse
        paint(
            self.image, cover(armpit, 5) * cover(0.7 * self._coarse + 0.5 * self._fine - 1.5, 1.2), 0.9 * fat
        )
        paint(
            self.image,
            cover(ellipse(X_MM - 34, Y_MM + 198, 22, 20) + 0.1 * self._depth + 2 * self._broad, 5),
            (0.7 + 0.06 * self._coarse) * fat,
        )
        self._ribs(fat)

    def _ribs(self, fat: np.ndarray) -> None:
        along = np.cos(19 * np.arctan2(Y_MM - 30, X_MM - 30) + 0.03 * self._depth + 0.4 * self._broad)
        paint(self.image, 0.6 * cover(np.abs(self._cage - 4) - 1.2 - self._coarse + 1.5 * along, 3), fat)
        rib = np.sqrt((self._cage - 6) ** 2 + 30 * (1 - along)) - 4.6 + 0.5 * self._coarse
        paint(self.image, cover(rib, 3), 0.05)
        paint(self.image, cover(rib + 2, 3), -0.22 + 0.06 * self._fine)

    def _lung(self) -> None:
        hilum = np.exp(-((X_MM - 35) ** 2 + (Y_MM + 25) ** 2) / 65**2)
        vessels = cover(3.5 - 1.3 * hilum + 0.004 * self._depth - self._fine, 2)
        paint(
            self.image, cover(self._cage, 3), LUNG * (1.2 + 0.2 * self._coarse + 0.6 * hilum) + 0.7 * vessels
        )
        paint(self.image, cover(ellipse(X_MM + 2, Y_MM - 38, 36, 14, -22), 4), MUSCLE)  # the diaphragm
        front = np.maximum(outline(_FAT_PAD) + 1.5 * self._broad, self._cage + 1)
        septa = cover(np.abs(self._broad + 0.15 * self._coarse) - 0.02, 0.25)
        paint(
            self.image, cover(front, 4), FAT * (0.7 + 0.025 * self._fine + 0.03 * self._coarse - 0.25 * septa)
        )

    def _abdomen(self) -> None:
        dome = 1.0 * self._broad + 0.03 * self._depth
        abdomen = np.maximum(outline(_ABDOMEN) + dome, self._cage)
        organs = FAT * (0.72 + 0.06 * self._fine)
        loops = np.abs(self._broad + 0.35 * self._coarse)
        paint(organs, cover(0.3 - loops, 0.35), 0.33 + 0.07 * self._streaks + 0.07 * self._fine)
        paint(organs, cover(1.7 - self._fine, 1), 0.5)
        for distance_mm, signal in self._organs(dome):
            paint(organs, cover(distance_mm - 2 - 1.5 * self._coarse, 4), 0.7 * FAT)
            paint(organs, cover(distance_mm + 0.4 * self._coarse, 3.5), signal)
        paint(self.image, cover(abdomen, 3), MUSCLE)
        paint(self.image, cover(abdomen + 2.5, 2.5), organs)

    def _organs(self, dome: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
        """Each organ's distance and signal, from the deepest to the topmost."""
        broad, coarse, fine, depth = self._broad, self._coarse, self._fine, self._depth
        kidney = ellipse(X_MM - 100, Y_MM - 122, 33, 23, -25) + 2 * broad + 0.1 * depth
        renal = 0.43 + 0.04 * coarse - (0.8 + 0.25 * fine) * cover(kidney + 15 + 2 * coarse, 4)
        stomach = ellipse(X_MM - 60, Y_MM - 54, 31, 24, -30) + 2 * broad - 0.05 * depth
        contents = 0.22 + cover(stomach + 6 + 1.3 * fine, 3) * (0.22 + 0.07 * coarse + 0.1 * fine)
        veins = cover(2.2 - 0.6 * coarse - 0.5 * fine + 0.6 * self._streaks, 1.5)
        aorta = ellipse(X_MM - 40 - 0.1 * depth, Y_MM - 128 - 0.4 * depth, 9, 13, 15)
        return [
            (kidney, renal),
            (aorta, BLOOD * (0.9 + 0.02 * fine)),
            (outline(_SPLEEN) + dome, SPLEEN * (1 + 0.03 * fine)),
            (stomach, contents),
            (outline(_LIVER) + dome, LIVER * (0.92 + 0.05 * fine + 0.06 * broad) + 0.5 * veins),
        ]
