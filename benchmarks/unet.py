"""A whole cine, first byte to measurements, beside the bare forward pass of two public network shapes."""

import subprocess
import sys
import tempfile
from pathlib import Path

import torch
from monai.networks.nets import DynUNet, UNet

from benchmarks.timing import result, seconds
from cvd_core.imaging.findings import findings
from cvd_core.imaging.readers import files_under, read_study
from cvd_core.imaging.reading import analyse
from cvd_core.paths import public_data

_PEAK_MEMORY = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def _peers() -> dict[str, tuple[torch.nn.Module, int]]:
    """Each network with the width of its input. MONAI's DynUNet is its build of nnU-Net's architecture."""
    strides, filters = [1, 2, 2, 2, 2, 2], [32, 64, 128, 256, 512, 512]
    return {
        "MONAI's shape, one float32 pass": (
            UNet(2, 1, 4, (16, 32, 64, 128, 256), (2,) * 4, num_res_units=2),
            256,
        ),
        "nnU-Net's shape, one float32 pass": (DynUNet(2, 1, 4, [3] * 6, strides, strides[1:], filters), 224),
    }


@torch.inference_mode()
def _forward_seconds(network: torch.nn.Module, images: torch.Tensor) -> float:
    """In whichever memory layout and batch size a trial on a few images finds the fastest."""

    def run(count: int, layout: torch.memory_format, batch: int) -> None:
        network.to(memory_format=layout)
        for part in images[:count].split(batch):
            network(part.to(memory_format=layout))

    network.eval()
    ways = [
        (layout, batch) for layout in (torch.contiguous_format, torch.channels_last) for batch in (1, 4, 12)
    ]
    best = min(ways, key=lambda way: seconds(lambda: run(12, *way), repeats=1))
    return seconds(lambda: run(len(images), *best), repeats=1, warm=False)


def measure() -> list[dict]:
    if (data := public_data()) is None:
        return []
    cine = data / "sunnybrook" / "SCD0000101.zip"

    def whole(network: str, repeats: int, **more: object) -> dict:
        taken = seconds(lambda: findings(analyse(read_study(files_under(cine)), network)), repeats)
        return result("Cine, first byte to measurements", "python", "240 DICOM images", taken, **more)

    ours = whole("default", 5)
    images = torch.tensor(read_study(files_under(cine)).pixels.astype("float32")).flatten(2).permute(2, 0, 1)
    rows = [
        ours
        | {"peer": name, "peer_seconds": _forward_seconds(network, images[:, None, :, :width].contiguous())}
        for name, (network, width) in _peers().items()
    ]
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-c", _PEAK_MEMORY, Path(sys.executable).with_name("cvd"), "segment", cine]
        peak_kb = int(subprocess.check_output([*command, "-o", folder]))
    rows[0]["note"] = f"`cvd segment` peaks at {peak_kb / 1024:.0f} MB"
    return [*rows, whole("paper", 1, note="the paper's U-Net")]
