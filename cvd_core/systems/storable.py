"""Fitted objects as JSON plus numeric arrays.

Only classes that have declared themselves can be rebuilt, and a file never causes an import.
"""

import inspect
import math
from typing import Any

import numpy as np

_CLASSES: dict[str, type] = {}


def allow(cls: type) -> None:
    """Let instances of `cls` be stored, as its `__init__` parameters and its attributes that end in `_`."""
    _CLASSES[cls.__name__] = cls


class Storable:
    """Inherit from this to be allowed in a model file."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        allow(cls)


def pack(value: Any, arrays: dict[str, np.ndarray]) -> Any:
    """The JSON form of `value`. Its arrays are added to `arrays`."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": str(value)}
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, list):
        return [pack(item, arrays) for item in value]
    if isinstance(value, tuple):
        return {"tuple": pack(list(value), arrays)}
    if isinstance(value, dict):
        return {"dict": [[pack(key, arrays), pack(item, arrays)] for key, item in value.items()]}
    if isinstance(value, np.ndarray):
        return _pack_array(value, arrays)
    return _pack_object(value, arrays)


def _pack_array(array: np.ndarray, arrays: dict[str, np.ndarray]) -> Any:
    if array.dtype.kind in "OU":
        return {"labels": pack(array.tolist(), arrays)}
    key = str(len(arrays))
    arrays[key] = array.copy(order="C")
    return {"array": key}


def _pack_object(value: Any, arrays: dict[str, np.ndarray]) -> Any:
    cls = type(value)
    if _CLASSES.get(cls.__name__) is not cls:
        raise TypeError(f"A model file cannot hold a {cls.__name__}; keep its numbers in arrays.")
    return {
        "class": cls.__name__,
        "parameters": {key: pack(getattr(value, key), arrays) for key in inspect.signature(cls).parameters},
        "fitted": {key: pack(item, arrays) for key, item in vars(value).items() if _is_fitted(key)},
    }


def unpack(packed: Any, arrays: dict[str, np.ndarray]) -> Any:
    """The inverse of `pack`."""
    match packed:
        case None | bool() | int() | float() | str():
            return packed
        case list():
            return [unpack(item, arrays) for item in packed]
        case {"float": str(text)}:
            return float(text)
        case {"tuple": list(items)}:
            return tuple(unpack(items, arrays))
        case {"dict": list(pairs)}:
            return dict(unpack(pairs, arrays))
        case {"labels": list(items)}:
            return np.array(unpack(items, arrays), dtype=object)
        case {"array": str(key)}:
            return arrays[key]
        case {"class": str(name), "parameters": dict(parameters), "fitted": dict(fitted)} if (
            name in _CLASSES and all(map(_is_fitted, fitted))
        ):
            value = _CLASSES[name](**{key: unpack(item, arrays) for key, item in parameters.items()})
            vars(value).update({key: unpack(item, arrays) for key, item in fitted.items()})
            return value
    raise ValueError("the file holds something that is no part of a model")


def _is_fitted(attribute: str) -> bool:
    return attribute.endswith("_") and not attribute.startswith("_")
