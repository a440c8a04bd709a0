"""VGG19's sixteen convolutions, which turn a 224 x 224 image into 7 x 7 cells of features."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from torch import nn

from cvd_core.errors import InputError
from cvd_core.systems.networks.network import Noise, n_outputs
from cvd_core.systems.networks.torch_network import TorchNetwork

SIDE = 224
_GROUPS = ((2, 64), (2, 128), (4, 256), (4, 512), (4, 512))
_NARROWING = 8
_WEIGHTS_FILE = "model.safetensors"
_IMAGENET_MEAN, _IMAGENET_SD = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)
_IMAGES_AT_ONCE = 8
_LARGEST_SHIFT = 16


def convolutions(narrow: bool = False) -> nn.Sequential:
    """The narrow kind takes grey, has an eighth of the channels, and batch normalisation to make it learn."""
    layers: list[nn.Module] = []
    inputs = 1 if narrow else 3
    for count, width in _GROUPS:
        outputs = width // _NARROWING if narrow else width
        for _ in range(count):
            layers.append(nn.Conv2d(inputs, outputs, 3, padding=1, bias=not narrow))
            layers += [nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)] if narrow else [nn.ReLU(inplace=True)]
            inputs = outputs
        layers.append(nn.MaxPool2d(2))
    return nn.Sequential(*layers)


class PretrainedVgg:
    """Frozen weights in torchvision's layout, from a folder or else from the model hub's `source`."""

    def __init__(self, source: str) -> None:
        self.description = f"VGG19 with pretrained weights from {source}"
        path = _find_weights(source)
        with torch.device("meta"):
            self._layers = convolutions()
        try:
            with safe_open(path, "pt") as file:
                weights = {
                    key: file.get_tensor(f"features.{key}").float() for key in self._layers.state_dict()
                }
            self._layers.load_state_dict(weights, assign=True)
        except (SafetensorError, RuntimeError) as error:
            raise InputError(
                f"{path} does not hold VGG19's weights, without batch normalisation, as features.0.weight "
                "to features.34.bias. Name a copy of timm/vgg19.tv_in1k."
            ) from error

    def cells(self, images: np.ndarray) -> np.ndarray:
        """(image, 224, 224), from 0 to 1, gives (image, 49, 512)."""
        colour = (images[:, None] - _IMAGENET_MEAN[:, None, None]) / _IMAGENET_SD[:, None, None]
        return _cells(self._layers, colour)


@dataclass(eq=False)
class NarrowVgg(TorchNetwork):
    """Learns from the labels, through a linear head on the mean cell. A row is one flattened image."""

    n_classes: int

    description = "a narrow VGG19 trained from scratch on these images, without pretrained weights"

    def cells(self, images: np.ndarray) -> np.ndarray:
        """(image, 224, 224), from 0 to 1, gives (image, 49, 64)."""
        return _cells(self.module.get_submodule("features"), images[:, None])

    def logits(self, X: np.ndarray) -> np.ndarray:
        with torch.no_grad():
            mean_cell = torch.from_numpy(self.cells(X.reshape(-1, SIDE, SIDE)).mean(axis=1))
            return self.module.get_submodule("head")(mean_cell).numpy()

    def _build(self) -> nn.Module:
        head = nn.Linear(_GROUPS[-1][1] // _NARROWING, n_outputs(self.n_classes))
        return nn.ModuleDict({"features": convolutions(narrow=True), "head": head})

    def _forward(self, X: torch.Tensor, rng: Noise) -> torch.Tensor:
        images = X.view(-1, SIDE, SIDE)
        if rng is not None:
            images = torch.stack([_moved(image, rng) for image in images])
        features = self.module.get_submodule("features")(_channels_last(images[:, None]))
        return self.module.get_submodule("head")(features.mean(dim=(2, 3)))


def _moved(image: torch.Tensor, rng: np.random.Generator) -> torch.Tensor:
    """Shifted, turned by quarters and perhaps mirrored: few patients are soon learned by heart otherwise."""
    shifted = image.roll(rng.integers(-_LARGEST_SHIFT, _LARGEST_SHIFT + 1, 2).tolist(), (0, 1))
    return (shifted.T if rng.random() < 0.5 else shifted).rot90(int(rng.integers(4)))


def _channels_last(images: torch.Tensor) -> torch.Tensor:
    return torch.empty_like(images, memory_format=torch.channels_last).copy_(images)


def _cells(layers: nn.Module, images: np.ndarray) -> np.ndarray:
    with torch.no_grad():
        maps = [layers(_channels_last(part)) for part in torch.from_numpy(images).split(_IMAGES_AT_ONCE)]
    return torch.cat(maps).flatten(2).mT.contiguous().numpy()


def _find_weights(source: str) -> Path:
    if Path(source).is_dir():
        if not (Path(source) / _WEIGHTS_FILE).is_file():
            raise InputError(f"{source} has no {_WEIGHTS_FILE}. Pickled weights (.pth, .bin) are not read.")
        return Path(source) / _WEIGHTS_FILE
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(source, _WEIGHTS_FILE))
    except Exception as error:  # the hub's client raises errors of many unrelated kinds
        raise InputError(
            f"{source} is not a folder, and the model hub did not supply it. Name a folder that holds "
            f"{_WEIGHTS_FILE}, or name nothing, to train a narrow VGG19 from scratch."
        ) from error
