"""The cross-validation of the models that come with the product, kept so that pages open at once."""

import json
from pathlib import Path

from cvd_core.paths import asset
from cvd_core.systems.trained import ModelCard
from cvd_core.training.validation import Validation

FOLDER = asset("evaluation")


def validation_path(system: str, folder: Path = FOLDER) -> Path:
    return folder / f"{system}.json"


def shipped_validation(system: str, folder: Path = FOLDER) -> Validation | None:
    path = validation_path(system, folder)
    return Validation.from_json(json.loads(path.read_bytes())) if path.is_file() else None


def validation_of(card: ModelCard) -> Validation | None:
    """What cross-validation found when this model was made, if it was cross-validated."""
    if card.shipped:
        return shipped_validation(card.name)
    stored = card.summary.get("validation")
    return Validation.from_json(stored) if stored else None
