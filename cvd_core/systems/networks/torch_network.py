"""A torch module behind the flat-weight interface, so that it trains in the same loop as the others."""

import math
from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import nn

from cvd_core.systems.networks.network import Network, Noise

_MOMENTUM = 0.1
_NORMS = (nn.BatchNorm1d, nn.BatchNorm2d, nn.LayerNorm)


@dataclass(eq=False)
class TorchNetwork(Network):
    """The module's parameters and running moments are views of `weights` and `statistics`.

    The moments begin as plain means of the batches, so that their initial values do not linger.
    """

    _batches_seen = math.inf

    @abstractmethod
    def _build(self) -> nn.Module: ...

    def _forward(self, X: torch.Tensor, rng: Noise) -> torch.Tensor:
        return self.module(X)

    def initialise(self, rng: np.random.Generator) -> None:
        layout = self._layout()
        weights = [
            _initial(layer, name, tuple(parameter.shape), rng).ravel()
            for layer in layout.modules()
            for name, parameter in layer.named_parameters(recurse=False)
        ]
        self.weights = np.concatenate(weights, dtype=np.float32)
        moments = [np.full(moment.numel(), name == "running_var") for _, name, moment in _moments(layout)]
        self.statistics = np.concatenate([[], *moments], dtype=np.float32)
        vars(self).pop("module", None)
        self._batches_seen = 0

    @cached_property
    def module(self) -> nn.Module:
        module = self._layout()
        places = [
            (layer, name, parameter)
            for layer in module.modules()
            for name, parameter in layer.named_parameters(recurse=False)
        ]
        for layer, name, view in _views(self.weights, places):
            setattr(layer, name, nn.Parameter(view))
        for layer, name, view in _views(self.statistics, _moments(module)):
            setattr(layer, name, view)
            layer.register_buffer("num_batches_tracked", None)
        return module.eval()

    def logits(self, X: np.ndarray) -> np.ndarray:
        with torch.no_grad():
            return self._forward(torch.tensor(X), None).numpy()

    def gradient(self, X: np.ndarray, y: np.ndarray, rng: Noise = None) -> tuple[float, np.ndarray]:
        self._batches_seen += 1
        for layer, _, _ in _moments(self.module):
            layer.momentum = max(_MOMENTUM, 1 / self._batches_seen)
        self.module.train()
        logits = self._forward(torch.tensor(X), rng)
        self.module.eval()
        loss, delta = self._loss_and_delta(logits.detach().numpy(), y)
        parts = torch.autograd.grad(
            (logits * torch.from_numpy(delta)).sum(), list(self.module.parameters()), materialize_grads=True
        )
        return loss, torch.cat([part.reshape(-1) for part in parts]).numpy()

    def __getstate__(self) -> dict[str, Any]:
        """A copy builds its own module, which would otherwise no longer be a view of its weights."""
        return {key: value for key, value in vars(self).items() if key != "module"}

    def _layout(self) -> nn.Module:
        """The module with shapes only, so that sizes read from a file allocate nothing."""
        with torch.device("meta"):
            return self._build()


_Place = tuple[Any, str, torch.Tensor]


def _moments(module: nn.Module) -> list[_Place]:
    return [
        (layer, name, buffer)
        for layer in module.modules()
        for name, buffer in layer.named_buffers(recurse=False)
        if name.startswith("running")
    ]


def _views(flat: np.ndarray, places: list[Any]) -> list[_Place]:
    if not places:
        return []
    parts = torch.from_numpy(flat).split([like.numel() for _, _, like in places])
    return [
        (layer, name, part.view(like.shape)) for (layer, name, like), part in zip(places, parts, strict=True)
    ]


def _initial(layer: nn.Module, name: str, shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    if isinstance(layer, _NORMS) or len(shape) == 1:
        return np.full(shape, isinstance(layer, _NORMS) and name == "weight", np.float32)
    return rng.uniform(-1, 1, shape) / np.sqrt(np.prod(shape[1:]))
