import numpy as np
import pytest
import torch

from cvd_core.imaging.unet.labelling import heart_box, write_labels
from cvd_core.imaging.unet.network import StackUNet
from cvd_core.imaging.unet.paper_network import PaperUNet, preprocess
from cvd_core.imaging.unet.training.scoring import bland_altman, hausdorff_mm
from cvd_core.imaging.unet.training.trainer import loss
from cvd_core.imaging.unet.window import Window


def one_hot(labels):
    return torch.nn.functional.one_hot(torch.as_tensor(labels).long(), 4).movedim(-1, -3).float()


def test_the_papers_network_has_its_stated_size_and_keeps_the_images():
    network = PaperUNet().eval()
    assert sum(parameter.numel() for parameter in network.parameters()) == 995_936 + 9 * 4
    assert network(torch.zeros(1, 1, 64, 96), torch.zeros(1)).shape == (1, 4, 64, 96)


def test_the_papers_preprocessing_tames_an_outlier():
    volume = torch.randn(3, 40, 40, generator=torch.Generator().manual_seed(0))
    volume[1, 20, 20] = 30
    result = preprocess(volume)
    assert (float(result.mean()), float(result.std())) == pytest.approx((0, 1), abs=1e-5)
    assert result.max() < 3.6


def test_a_slice_hears_its_neighbour_only_if_they_are_linked():
    torch.manual_seed(0)
    network, images = StackUNet((8, 8, 8), stride=2).eval(), torch.randn(2, 1, 16, 16)
    alone = network(images[:1], torch.tensor([False]))
    torch.testing.assert_close(network(images, torch.tensor([False, False]))[:1], alone)
    assert not torch.allclose(network(images, torch.tensor([True, False]))[:1], alone)


def test_cutting_and_pasting_a_mask_without_resizing_returns_it():
    labels = np.zeros((2, 60, 50), np.uint8)
    labels[:, 20:35, 12:30], labels[:, 24:30, 16:22], labels[0, 35:40, 14:20] = 2, 3, 1
    window = Window((45.0, 33.0), 1.5, (32, 32))
    cut = window.cut(one_hot(labels), (1.5, 1.5))
    mask, uncertainty = np.ones_like(labels), np.ones_like(labels)
    write_labels(cut, window, (1.5, 1.5), mask, uncertainty)
    np.testing.assert_array_equal(mask, labels)
    assert not uncertainty.any()
    assert heart_box(cut[None], window) == ((45.0, 31.5), 30.0)


def test_a_window_keeps_areas_and_places_with_oblong_pixels():
    image = torch.zeros(200, 50)
    image[80:120, 20:30] = 1
    window = Window((50.0, 50.0), 1.25, (64, 64))
    cut = window.cut(image, (0.5, 2.0))
    assert float(cut.sum()) * 1.25**2 == pytest.approx(400, rel=0.01)
    assert window.box_mm(cut > 0.5) == ((50.0, 50.0), 20.0)


def test_the_dice_loss_by_hand():
    labels = one_hot([[[1, 1], [3, 0]]])
    assert float(loss(50 * labels, labels, dice_only=True)) == pytest.approx(0)
    nothing = 50 * one_hot([[[0, 0], [0, 0]]])
    assert float(loss(nothing, labels, dice_only=True)) == pytest.approx(1 - (1 / 3 + 1 + 1 / 2) / 3)


def test_hausdorff_distance_and_limits_of_agreement_by_hand():
    a = np.zeros((12, 12, 3), bool)
    a[2:6, 2:6, 1] = True
    b = a.copy()
    b[9, 5, 1] = True
    assert hausdorff_mm(a, b, (2, 1, 10)) == 8
    assert bland_altman([-1, 1, 3]) == {"mean_absolute_error": 5 / 3, "bias": 1, "limits": [-2.92, 4.92]}
