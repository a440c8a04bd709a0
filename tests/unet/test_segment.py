import numpy as np
import pytest
import skimage.data
from skimage.color import rgb2gray

from cvd_core.evaluation.metrics import dice
from cvd_core.imaging.phantom.scan import phantom_files
from cvd_core.imaging.readers import read_study
from cvd_core.imaging.unet.result import LV, NETWORKS
from cvd_core.imaging.unet.segment import segment
from cvd_core.imaging.unet.training.acdc import read_patients
from cvd_core.imaging.unet.training.ensemble import score_held_out
from cvd_core.paths import asset

NOT_HEARTS = {
    "blank": lambda: np.zeros((200, 200, 8, 2)),
    "noise": lambda: np.random.default_rng(0).rayleigh(50, (200, 200, 8, 2)),
    "speck": lambda: np.ones((1, 1)),
    "coins": skimage.data.coins,
    "camera": skimage.data.camera,
    "head": skimage.data.shepp_logan_phantom,
    "portrait": lambda: rgb2gray(skimage.data.astronaut()),
    "cup": lambda: rgb2gray(skimage.data.coffee()),
}


@pytest.fixture(scope="module")
def phantom():
    study = read_study(phantom_files())
    pixels, pixel_mm = study.pixels[..., [0, 9]], study.geometry.pixel_mm
    return pixels, pixel_mm, segment(pixels, pixel_mm).mask


@pytest.mark.parametrize("network", NETWORKS)
@pytest.mark.parametrize("name", NOT_HEARTS)
def test_no_heart_is_found_where_there_is_none(name, network):
    image = NOT_HEARTS[name]()
    result = segment(image if image.ndim == 4 else image[..., None, None], None, network)
    assert not result.heart_found and not result.mask.any()


@pytest.mark.parametrize("turn", [lambda a: a[::-1], lambda a: a[:, ::-1, ::-1], lambda a: a.swapaxes(0, 1)])
def test_flips_and_transposition_change_nothing(phantom, turn):
    pixels, pixel_mm, mask = phantom
    np.testing.assert_array_equal(turn(segment(turn(pixels), pixel_mm).mask), mask)


def test_the_scanners_scale_and_oblong_pixels_hardly_matter(phantom):
    pixels, (x_mm, y_mm), mask = phantom
    other = segment(np.repeat(pixels, 2, axis=0) * 0.01 - 1000, (x_mm / 2, y_mm)).mask
    assert dice(other == LV, np.repeat(mask, 2, axis=0) == LV) > 0.96


def test_one_slice_without_a_spacing_is_outlined(phantom):
    pixels, _, mask = phantom
    assert dice(segment(pixels[:, :, 5:6, :1], None).mask == LV, mask[:, :, 5:6, :1] == LV) > 0.9


@pytest.mark.parametrize(("network", "least"), [("default", 0.88), ("paper", 0.8)])
def test_held_out_patients_agree_with_the_experts(data, tmp_path, network, least):
    for name in ("patient010", "patient030", "patient050", "patient070", "patient090"):
        (tmp_path / name).symlink_to(data / "acdc" / "train" / name)
    report = score_held_out(read_patients(tmp_path), network)
    assert report["patients"] == 5 and np.mean(list(report["dice"].values())) > least


def test_all_shipped_weights_stay_under_25_megabytes():
    assert 0 < sum(path.stat().st_size for path in asset().rglob("*.safetensors")) < 25e6
