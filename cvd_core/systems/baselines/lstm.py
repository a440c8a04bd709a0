"""An LSTM that reads one patient's features in column order."""

from dataclasses import dataclass

import torch
from torch import nn

from cvd_core.systems.baselines.mlp import Mlp
from cvd_core.systems.networks.network import Network, n_outputs
from cvd_core.systems.networks.tokens import FeatureTokens
from cvd_core.systems.networks.torch_network import TorchNetwork

_WIDTH = 32


class _Module(nn.Module):
    def __init__(self, n_features: int, outputs: int) -> None:
        super().__init__()
        self.tokens = FeatureTokens(n_features, _WIDTH)
        self.lstm = nn.LSTM(_WIDTH, _WIDTH, batch_first=True)
        self.head = nn.Linear(_WIDTH, outputs)

    def forward(self, X: torch.Tensor) -> torch.Tensor:
        return self.head(self.lstm(self.tokens(X))[0].mean(dim=1))


@dataclass(eq=False)
class LstmNetwork(TorchNetwork):
    n_features: int
    outputs: int

    def _build(self) -> nn.Module:
        return _Module(self.n_features, self.outputs)


@dataclass(eq=False, repr=False)
class Lstm(Mlp):
    """Trained as the perceptron is."""

    learning_rate: float = 0.005

    def _network(self, n_inputs: int) -> Network:
        return LstmNetwork(n_inputs, n_outputs(len(self.classes_)))
