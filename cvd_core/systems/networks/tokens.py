"""A table's row as a sequence."""

import torch
from torch import nn


class FeatureTokens(nn.Module):
    """(rows, features) to (rows, features, width), by a learned slope and offset per feature."""

    def __init__(self, n_features: int, width: int) -> None:
        super().__init__()
        self.slope = nn.Parameter(torch.empty(n_features, width))
        self.offset = nn.Parameter(torch.empty(n_features, width))

    def forward(self, X: torch.Tensor) -> torch.Tensor:
        return X[:, :, None] * self.slope + self.offset
