"""Network files: float16 safetensors whose header says how to build the network and how it was trained."""

import json
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import nn

from cvd_core.errors import InputError
from cvd_core.files import write_whole
from cvd_core.imaging.unet.network import StackUNet
from cvd_core.imaging.unet.paper_network import PaperUNet

FORMAT_VERSION = 1
SUFFIX = ".safetensors"


def build(recipe: dict[str, Any]) -> nn.Module:
    return StackUNet(recipe["widths"], recipe["stride"]) if recipe["widths"] else PaperUNet()


def write_tensors(path: Path, tensors: dict[str, torch.Tensor], header: dict[str, Any]) -> None:
    packed = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    write_whole(path, save(packed, {"cvd": json.dumps({"format_version": FORMAT_VERSION, **header})}))


def read_tensors(path: Path) -> tuple[dict[str, torch.Tensor], dict[str, Any]]:
    try:
        with safe_open(path, "pt") as file:
            header = json.loads(file.metadata()["cvd"])
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (OSError, SafetensorError, KeyError, TypeError) as error:
        raise InputError(f"{path} is not a network file of this program: {error}") from error
    if header["format_version"] > FORMAT_VERSION:
        raise InputError(f"{path} was written by a newer release. Upgrade to open it.")
    return tensors, header


def save_network(path: Path, network: nn.Module, header: dict[str, Any]) -> None:
    """Batch-norm statistics stay in float32, since a variance can pass the range of float16."""
    state = network.state_dict()
    write_tensors(path, {name: t.half() if t.ndim > 1 else t for name, t in state.items()}, header)


def open_network(path: Path) -> tuple[nn.Module, dict[str, Any]]:
    tensors, header = read_tensors(path)
    network = build(header["recipe"])
    network.load_state_dict(tensors)
    return network.eval(), header
