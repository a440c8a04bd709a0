"""How often the quality checks speak, on intact and on damaged studies.

Run `python -m benchmarks.mri_check_rates` with `CVD_DATA` set. Each study is damaged and then contoured.
"""

from collections import Counter
from dataclasses import replace

import numpy as np

from cvd_core.imaging.edits import Stroke
from cvd_core.imaging.findings import findings
from cvd_core.imaging.readers import files_under, read_study
from cvd_core.imaging.reading import analyse
from cvd_core.imaging.unet.result import BACKGROUND, LV, MYOCARDIUM
from cvd_core.paths import public_data


def cut(kept):
    return lambda study: analyse(replace(study, pixels=study.pixels[:, :, kept]))


def noisy(share):
    """Add noise to the middle slice, with this share of the study's standard deviation."""

    def damage(study):
        pixels, middle = study.pixels.astype(np.float32), study.pixels.shape[2] // 2
        noise = np.random.default_rng(0).normal(0, share * pixels.std(), pixels[:, :, middle].shape)
        pixels[:, :, middle] = np.abs(pixels[:, :, middle] + noise)
        return analyse(replace(study, pixels=pixels))

    return damage


def broken_ring(study):
    """Erase a quarter of the middle slice's myocardium."""
    reading, middle = analyse(study), study.pixels.shape[2] // 2
    labels = reading.mask[:, :, middle, 0]
    wall = np.argwhere(labels == MYOCARDIUM)
    quarter = wall[(wall > np.argwhere(labels == LV).mean(axis=0)).all(axis=1)]
    return reading.with_edit(Stroke(middle, 0, BACKGROUND, quarter))


DAMAGES = {
    "First slice dropped": (cut(np.s_[1:]), {"base"}),
    "First 2 dropped": (cut(np.s_[2:]), {"base"}),
    "First 3 dropped": (cut(np.s_[3:]), {"base"}),
    "Last 2 dropped": (cut(np.s_[:-2]), {"apex"}),
    "Last 3 dropped": (cut(np.s_[:-3]), {"apex"}),
    "A quarter of one ring erased": (broken_ring, {"ring"}),
    "Noise of 0.5 SD on one slice": (noisy(0.5), {"noise", "doubt"}),
    "Noise of 1 SD on one slice": (noisy(1), {"noise", "doubt"}),
}


def main():
    studies = [read_study(files_under(path)) for path in sorted(public_data().glob("acdc/train/patient*"))]
    intact = [findings(analyse(study)).flags for study in studies]
    failed = sum(any(flag.failed for flag in flags) for flags in intact)
    print(f"Intact: {sum(map(bool, intact))} of {len(intact)} flagged, {failed} failed")
    print(
        Counter((flag.check, "failure" if flag.failed else "caution") for flags in intact for flag in flags)
    )
    validation = studies[4::5]
    for name, (damage, checks) in DAMAGES.items():
        damaged = [findings(damage(study)).flags for study in validation]
        named = sum(any(flag.check in checks for flag in flags) for flags in damaged)
        failed = sum(any(flag.failed for flag in flags) for flags in damaged)
        print(f"{name}: {named} of {len(validation)} named, {failed} failed")


if __name__ == "__main__":
    main()
