"""The dual-attention residual bidirectional GRU."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from cvd_core.errors import InputError
from cvd_core.systems.networks.network import Noise, dropout_factors
from cvd_core.systems.networks.tokens import FeatureTokens
from cvd_core.systems.networks.torch_network import TorchNetwork

_HEADS = 4
_FIRST_GAIN = 0.1


class Attention(NamedTuple):
    """Each is (rows, step, token), and sums to 1 over the tokens. The decoder's heads are averaged."""

    encoder: np.ndarray
    decoder: np.ndarray


@dataclass(eq=False)
class ResBiGru(TorchNetwork):
    """A row holds `n_features` table values, then `n_cells` image cells of `cell_channels` values each.

    Either part may be empty. With both, each modality's tokens get a learned vector of their own.
    """

    n_features: int
    n_classes: int = 2
    width: int = 32
    dropout: float = 0.2
    n_cells: int = 0
    cell_channels: int = 0

    def __post_init__(self) -> None:
        if self.width < 1 or self.width % _HEADS:
            raise InputError(
                f"The width must be a multiple of {_HEADS}, the attention heads, not {self.width}."
            )

    @property
    def n_head_weights(self) -> int:
        """The head's matrix (class, width) and bias are the last of the flat weights."""
        return (self.width + 1) * self.n_classes

    def initialise(self, rng: np.random.Generator) -> None:
        """The residual branches start faint, so that the network begins nearly linear and overfits later."""
        super().initialise(rng)
        for layer in self.module.modules():
            if isinstance(layer, nn.BatchNorm1d):
                nn.init.constant_(layer.weight, _FIRST_GAIN)

    def attention(self, X: np.ndarray) -> Attention:
        with torch.no_grad():
            _, encoder, decoder = self.module(torch.tensor(X))
        return Attention(encoder.numpy(), decoder.numpy())

    def pooled(self, X: np.ndarray) -> np.ndarray:
        """(rows, width): what the head sees."""
        with torch.no_grad():
            return self.module(torch.tensor(X))[0].numpy()

    def _build(self) -> nn.Module:
        return _Module(self)

    def _forward(self, X: torch.Tensor, rng: Noise) -> torch.Tensor:
        pooled = self.module(X)[0]
        kept = torch.from_numpy(dropout_factors(tuple(pooled.shape), self.dropout, rng))
        return self.module.get_submodule("head")(pooled * kept)


class _Module(nn.Module):
    def __init__(self, sizes: ResBiGru) -> None:
        super().__init__()
        width, self.n_features, self.n_cells = sizes.width, sizes.n_features, sizes.n_cells
        self.table = FeatureTokens(sizes.n_features, width) if sizes.n_features else None
        self.image = nn.Linear(sizes.cell_channels, width) if sizes.n_cells else None
        self.modality = nn.Embedding(2, width) if self.table and self.image else None
        self.blocks = nn.ModuleList([_residual_branch(width), _residual_branch(width)])
        self.bigru = nn.GRU(width, width, batch_first=True, bidirectional=True)
        self.both_directions = nn.Linear(2 * width, width, bias=False)
        self.encoder = _EncoderAttention(width)
        self.decoder = nn.MultiheadAttention(width, _HEADS, batch_first=True)
        self.norm = nn.LayerNorm(width)
        self.head = nn.Linear(width, sizes.n_classes)

    def forward(self, X: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """The head's input (rows, width), and the encoder's and the decoder's attention."""
        tokens = self._tokens(X).transpose(1, 2)
        for block in self.blocks:
            tokens = torch.relu(tokens + block(tokens))
        tokens = tokens.transpose(1, 2).contiguous()
        states, encoder = self.encoder(self.both_directions(self.bigru(tokens)[0]) + tokens)
        placed = states + torch.from_numpy(positional_encoding(*states.shape[1:]))
        attended, decoder = self.decoder(placed, placed, placed)
        return self.norm(placed + attended).mean(dim=1), encoder, decoder

    def _tokens(self, X: torch.Tensor) -> torch.Tensor:
        parts = []
        if self.table:
            parts.append(self.table(X[:, : self.n_features]))
        if self.image:
            parts.append(self.image(X[:, self.n_features :].unflatten(1, (self.n_cells, -1))))
        if self.modality:
            parts = [part + vector for part, vector in zip(parts, self.modality.weight, strict=True)]
        return torch.cat(parts, dim=1)


class _EncoderAttention(nn.Module):
    """At each step, the state so far chooses among all tokens, and a GRU cell takes in their weighted sum."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.from_token = nn.Linear(width, width)
        self.from_state = nn.Linear(width, width, bias=False)
        self.score = nn.Linear(width, 1, bias=False)
        self.cell = nn.GRUCell(width, width)

    def forward(self, tokens: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        keys, score = self.from_token(tokens), self.score.weight[0]
        state, states, attention = torch.zeros_like(tokens[:, 0]), [], []
        for _ in range(tokens.shape[1]):
            shares = (torch.tanh(keys + self.from_state(state)[:, None]) @ score).softmax(dim=1)
            state = self.cell((shares[:, :, None] * tokens).sum(dim=1), state)
            states.append(state)
            attention.append(shares)
        return torch.stack(states, dim=1), torch.stack(attention, dim=1)


def _residual_branch(width: int) -> nn.Module:
    def convolution() -> list[nn.Module]:
        return [nn.Conv1d(width, width, 3, padding=1, bias=False), nn.BatchNorm1d(width)]

    return nn.Sequential(*convolution(), nn.ReLU(), *convolution())


def positional_encoding(steps: int, width: int) -> np.ndarray:
    """(steps, width), with sines in the even columns and cosines in the odd ones."""
    angles = np.arange(steps)[:, None] / 10_000 ** (np.arange(0, width, 2) / width)
    return np.stack([np.sin(angles), np.cos(angles)], axis=-1).reshape(steps, width).astype(np.float32)
