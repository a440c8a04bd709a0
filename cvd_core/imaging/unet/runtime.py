"""Running a trained network quickly on the CPU."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from cvd_core.imaging.unet.weights import open_network

_BATCH_PIXELS = 24 * 128 * 128
"""Batches of about this size stay in the processor's cache."""


def has_fast_bfloat16() -> bool:
    capabilities = torch.cpu.get_capabilities()
    return bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))


class Predictor:
    """A network with its batch norms folded into the convolutions, in bfloat16 where that is faster."""

    def __init__(self, path: Path) -> None:
        network, header = open_network(path)
        for block in list(network.modules()):
            if isinstance(block, nn.Sequential) and isinstance(block[1], nn.BatchNorm2d):
                block[0], block[1] = fuse_conv_bn_eval(block[0], block[1]), nn.Identity()  # type: ignore[type-var]
        self.dtype = torch.bfloat16 if has_fast_bfloat16() else torch.float32
        self.network = network.to(self.dtype, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.recipe = header["recipe"]

    def __call__(self, stacks: Tensor) -> Tensor:
        """Label probabilities (frame, slice, label, x, y) for images (frame, slice, x, y)."""
        depth = stacks.shape[1]
        linked = torch.arange(depth) < depth - 1
        probabilities = []
        for part in stacks.split(max(1, _BATCH_PIXELS // stacks[0].numel())):
            images = part.flatten(0, 1)[:, None].to(self.dtype, memory_format=torch.channels_last)
            scores = self.network(images, linked.repeat(len(part)))
            probabilities.append(scores.contiguous().float().softmax(1))
        return torch.cat(probabilities).unflatten(0, stacks.shape[:2])
