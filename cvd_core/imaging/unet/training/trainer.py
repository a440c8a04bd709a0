"""The training loop for every U-Net. It resumes from its last checkpoint, on the CPU or a GPU."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path

import torch
from torch import Tensor, nn

from cvd_core.errors import InputError
from cvd_core.imaging.unet import weights
from cvd_core.imaging.unet.runtime import has_fast_bfloat16
from cvd_core.imaging.unet.training import augment
from cvd_core.imaging.unet.training.acdc import Patient
from cvd_core.imaging.unet.training.bank import Bank
from cvd_core.imaging.unet.training.recipes import FOLDS, Recipe
from cvd_core.imaging.unet.training.rolls import Rolls

CHECKPOINT_SECONDS = 30
_EAGER_STEPS = 3


def train(
    patients: Sequence[Patient],
    recipe: Recipe,
    path: Path,
    device: torch.device,
    progress: Callable[[float, float], None],
) -> None:
    """Train on the patients outside the recipe's fold and write the network to `path`, unless it is there."""
    checkpoint = path.with_suffix(".checkpoint")
    if path.exists():
        _check_same_recipe(path, weights.read_tensors(path)[1], recipe)
        return
    patients = [patient for patient in patients if patient.number % FOLDS != recipe.fold]
    if not patients:
        raise InputError(f"No patient is left to train on once fold {recipe.fold} is held out.")
    run = _Run(Bank(patients, recipe, device), device)
    start = run.restore(checkpoint) if checkpoint.exists() else 0
    step_once, saved_at = run.step, time.monotonic()
    for step in range(start, recipe.steps):
        if device.type == "cuda" and step == start + _EAGER_STEPS:
            step_once = run.as_cuda_graph()
        run.rate.fill_(_rate(recipe, step))
        step_once()
        if time.monotonic() - saved_at > CHECKPOINT_SECONDS:
            run.save(checkpoint, step + 1)
            saved_at = time.monotonic()
        progress(step + 1, recipe.steps)
    weights.save_network(path, run.network, {"recipe": asdict(recipe), "patients": len(patients)})
    checkpoint.unlink(missing_ok=True)


def loss(scores: Tensor, labels: Tensor, dice_only: bool) -> Tensor:
    """One minus the structures' mean soft Dice over the batch, plus the cross-entropy."""
    log_probability = scores.float().log_softmax(1)
    predicted, true = log_probability[:, 1:].exp(), labels[:, 1:]
    dice = (2 * (predicted * true).sum((0, 2, 3)) + 1) / ((predicted + true).sum((0, 2, 3)) + 1)
    return 1 - dice.mean() - (0 if dice_only else (labels * log_probability).sum(1).mean())


def _rate(recipe: Recipe, step: int) -> float:
    if recipe.is_papers:
        return recipe.learning_rate
    done = (step + 0.5) / recipe.steps
    return recipe.learning_rate * min(1, done / 0.03) * (1 + math.cos(math.pi * done)) / 2


def _check_same_recipe(path: Path, header: dict, recipe: Recipe) -> None:
    if Recipe.from_json(header["recipe"]) != recipe:
        raise InputError(f"{path} was trained with other settings. Choose another folder, or remove it.")


class _Run:
    def __init__(self, bank: Bank, device: torch.device) -> None:
        self.bank, self.recipe, on_gpu = bank, bank.recipe, device.type == "cuda"
        self.in_bfloat16 = on_gpu or has_fast_bfloat16()
        torch.manual_seed(self.recipe.seed)  # Layers draw their first weights and dropout from this.
        self.network: nn.Module = weights.build(asdict(self.recipe))
        self.network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.rolls = Rolls(self.recipe.seed, device)
        self.rate = torch.zeros((), device=device)
        self.optimizer = torch.optim.AdamW(
            self.network.parameters(),
            self.rate,
            weight_decay=self.recipe.weight_decay,
            fused=True,
            capturable=on_gpu,
        )

    def step(self) -> None:
        images, labels, linked = augment.batch(self.bank, self.rolls)
        with torch.autocast(images.device.type, torch.bfloat16, self.in_bfloat16, cache_enabled=False):
            scores = self.network(images.contiguous(memory_format=torch.channels_last), linked)
        self.optimizer.zero_grad()
        loss(scores.contiguous(), labels, dice_only=self.recipe.is_papers).backward()
        self.optimizer.step()

    def as_cuda_graph(self) -> Callable[[], None]:
        """Record a step once: launching its small kernels one by one takes longer than running them."""
        graph = torch.cuda.CUDAGraph()
        graph.register_generator_state(self.rolls.generator)
        with torch.cuda.graph(graph):
            self.step()
        return graph.replay

    def save(self, path: Path, steps_done: int) -> None:
        tensors = {f"network/{name}": tensor for name, tensor in self.network.state_dict().items()}
        for index, state in self.optimizer.state_dict()["state"].items():
            tensors |= {f"optimizer/{index}/{name}": tensor for name, tensor in state.items()}
        weights.write_tensors(path, tensors, {"recipe": asdict(self.recipe), "steps_done": steps_done})

    def restore(self, path: Path) -> int:
        tensors, header = weights.read_tensors(path)
        _check_same_recipe(path, header, self.recipe)
        self.network.load_state_dict({name: tensors[f"network/{name}"] for name in self.network.state_dict()})
        for index, parameter in enumerate(self.network.parameters()):
            # The fused optimizer needs each moment laid out in memory as its parameter is.
            self.optimizer.state[parameter] = {
                name: torch.empty_like(parameter).copy_(tensors[f"optimizer/{index}/{name}"])
                for name in ("exp_avg", "exp_avg_sq")
            } | {"step": tensors[f"optimizer/{index}/step"].to(parameter.device)}
        self.rolls.generator.manual_seed(self.recipe.seed + FOLDS * header["steps_done"])
        return header["steps_done"]
