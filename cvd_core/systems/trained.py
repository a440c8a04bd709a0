"""Trained models: fitting one, saving it for its owner, and finding it again."""

import hashlib
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cvd_core.errors import InputError
from cvd_core.files import write_whole
from cvd_core.paths import LOCAL_OWNER, asset, owner_folder
from cvd_core.records.field import Field
from cvd_core.systems import model_file
from cvd_core.systems.background import synthetic_background
from cvd_core.systems.model_file import SUFFIX
from cvd_core.systems.registry import SYSTEMS, make_system

_NAME = re.compile(r"\w([\w -]{0,48}\w)?")


@dataclass(frozen=True, eq=False)
class ModelCard:
    """What can be said of a model without loading it.

    `version` is a digest of its predictions; `ranges` has each field's lowest and highest training value.
    """

    name: str
    system: str
    effort: str
    fields: tuple[Field, ...]
    outcome: str
    prevalence: float
    n_rows: int
    summary: dict[str, Any]
    version: str
    ranges: tuple[tuple[float, float], ...]

    @property
    def shipped(self) -> bool:
        """Whether it came with the product, trained on the bundled cohort. Others cannot take its name."""
        return self.name in SYSTEMS

    @property
    def title(self) -> str:
        return SYSTEMS[self.name].title if self.shipped else self.name

    @property
    def holds_rows(self) -> bool:
        return SYSTEMS[self.system].holds_rows


@dataclass(frozen=True, eq=False, kw_only=True)
class TrainedModel(ModelCard):
    """`background` has one column per field, and is synthetic."""

    estimator: Any
    background: pd.DataFrame

    def predict(self, frame: pd.DataFrame) -> np.ndarray:
        """The probability of the outcome for each row. Columns that are not the model's are ignored."""
        return self.estimator.predict_proba(frame[[field.name for field in self.fields]])[:, 1]


def fit_model(
    system: str,
    fields: Sequence[Field],
    X: pd.DataFrame,
    y: ArrayLike,
    *,
    outcome: str,
    name: str = "unsaved",
    effort: str = "quick",
    seed: int = 0,
    summary: dict[str, Any] | None = None,
    **options: Any,
) -> TrainedModel:
    """Train `system` on all rows. `y` is 0 or 1, and `outcome` says in words what 1 means."""
    if not np.isin(y, (0, 1)).all():
        raise InputError("A saved model predicts one outcome, so every label must be 0 or 1.")
    X = X[[field.name for field in fields]]
    estimator = make_system(system, fields, effort, seed, **options).fit(X, y)
    rows = synthetic_background(X.to_numpy(float), fields, lambda X: estimator.predict_proba(X)[:, 1], seed)
    background = pd.DataFrame(rows, columns=X.columns)
    return TrainedModel(
        name=name,
        system=system,
        effort=effort,
        fields=tuple(fields),
        outcome=outcome,
        prevalence=float(np.mean(np.asarray(y))),
        n_rows=len(X),
        summary=summary or {},
        version=version_of(estimator, background),
        ranges=tuple(zip(X.min().tolist(), X.max().tolist(), strict=True)),
        estimator=estimator,
        background=background,
    )


def version_of(estimator: Any, background: pd.DataFrame) -> str:
    return hashlib.sha256(estimator.predict_proba(background).tobytes()).hexdigest()[:10]


def write_model(model: TrainedModel, path: Path) -> None:
    """Write the model to a file of the caller's choice. A model's name is its file's."""
    card = {key: getattr(model, key) for key in ModelCard.__annotations__ if key != "name"}
    body = {"estimator": model.estimator, "background": model.background.to_numpy(float)}
    write_whole(path, model_file.to_bytes(card, body))


def check_name(name: str, owner: str = LOCAL_OWNER, replace: bool = False) -> None:
    """Refuse a name under which `save_model` would not save. Worth asking before a long training."""
    if not _NAME.fullmatch(name):
        raise InputError(f"A model's name is 1 to 50 letters, digits, spaces, - or _, and {name!r} is not.")
    if name.casefold() in SYSTEMS:
        raise InputError(f"{name!r} is the name of a model that comes with the product. Choose another.")
    if not replace and name.casefold() in map(str.casefold, _saved_paths(owner)):
        raise InputError(f"There is already a model called {name!r}. Choose another name, or replace it.")


def save_model(model: TrainedModel, owner: str = LOCAL_OWNER, replace: bool = False) -> Path:
    """File the model under its name among `owner`'s."""
    check_name(model.name, owner, replace)
    path = owner_folder(owner) / "models" / f"{model.name}{SUFFIX}"
    write_model(model, path)
    return path


def delete_model(name: str, owner: str = LOCAL_OWNER) -> None:
    if name not in (saved := _saved_paths(owner)):
        raise InputError(f"You have no saved model called {name!r}.")
    saved[name].unlink()


def list_models(owner: str = LOCAL_OWNER) -> list[ModelCard]:
    """The shipped models, then `owner`'s. A file that cannot be read is left out; loading it says why."""
    cards = []
    for name, path in (_shipped_paths() | _saved_paths(owner)).items():
        with suppress(InputError):
            cards.append(_read_card(path, name))
    return cards


def load_model(name_or_path: str | Path, owner: str = LOCAL_OWNER) -> TrainedModel:
    """A shipped or saved model by name. Only the local owner may name a file instead."""
    name, shipped, saved = str(name_or_path), _shipped_paths(), _saved_paths(owner)
    if name in shipped:
        return _read_shipped(shipped[name])
    if name in saved:
        return _read_model(saved[name], name)
    if owner == LOCAL_OWNER and Path(name).is_file():
        return _read_model(Path(name), Path(name).name if Path(name).stem in SYSTEMS else Path(name).stem)
    raise InputError(f"There is no model called {name!r}; choose from {', '.join(shipped | saved)}.")


def shipped_path(system: str) -> Path:
    return asset("models", f"{system}{SUFFIX}")


def _shipped_paths() -> dict[str, Path]:
    return {name: shipped_path(name) for name in SYSTEMS if shipped_path(name).is_file()}


def _saved_paths(owner: str) -> dict[str, Path]:
    paths = sorted((owner_folder(owner) / "models").glob(f"*{SUFFIX}"))
    return {path.stem: path for path in paths if path.stem not in SYSTEMS}


def _read_card(path: Path, name: str) -> ModelCard:
    with model_file.refusing_damage(path):
        card = ModelCard(name, **model_file.read_card(path))
        if card.system not in SYSTEMS:
            raise InputError(f"{path.name} holds a {card.system!r} model, which this version does not have.")
        if not _is_well_formed(card):
            raise ValueError("impossible card")
        return card


def _is_well_formed(card: ModelCard) -> bool:
    words = [word for field in card.fields for word in (field.name, field.label, field.unit, *field.levels)]
    return (
        all(isinstance(word, str) for word in (card.effort, card.outcome, card.version, *words))
        and isinstance(card.summary, dict)
        and 0 < card.prevalence < 1 < card.n_rows
        and np.array(card.ranges, float).shape == (len(card.fields), 2)
    )


def _read_model(path: Path, name: str) -> TrainedModel:
    card = _read_card(path, name)
    with model_file.refusing_damage(path):
        body = model_file.read_body(path, card.system)
        if type(body["estimator"]) is not SYSTEMS[card.system].load():
            raise ValueError("another system than the card's")
        background = pd.DataFrame(body["background"], columns=[field.name for field in card.fields])
        model = TrainedModel(**vars(card), estimator=body["estimator"], background=background)
        trial = model.predict(background)
        if not ((trial >= 0) & (trial <= 1)).all():
            raise ValueError("not probabilities")
        return model


@lru_cache(maxsize=len(SYSTEMS))
def _read_shipped(path: Path) -> TrainedModel:
    """Only these are kept in memory, because they hold nothing of any visitor's."""
    return _read_model(path, path.stem)
