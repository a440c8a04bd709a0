"""Typed, forgiving access to DICOM attributes: one that is absent or malformed reads as nothing."""

import math
import warnings
from functools import cache
from typing import Any

from pydicom import config
from pydicom.datadict import dictionary_VR, tag_for_keyword
from pydicom.dataelem import RawDataElement
from pydicom.dataset import Dataset
from pydicom.errors import BytesLengthException
from pydicom.multival import MultiValue
from pydicom.values import convert_value

# Real exports break the standard in harmless ways, and pydicom's complaints would print patient data.
config.settings.reading_validation_mode = config.IGNORE
warnings.filterwarnings("ignore", module=r"pydicom\.")

Memo = dict[tuple[int, bytes | None], tuple[Any, ...]]
"""Values already decoded. The files of a cine repeat nearly all of theirs, and decoding is slow."""

_tag = cache(tag_for_keyword)


class Attributes:
    def __init__(self, elements: dict[int, Any], encodings: Any, memo: Memo) -> None:
        self._elements, self._encodings, self._memo = elements, encodings, memo

    @classmethod
    def of(cls, dataset: Dataset, memo: Memo) -> "Attributes":
        elements = {int(tag): element for tag, element in dataset.items()}
        return cls(elements, dataset.original_character_set, memo)

    def overlaid(self, *others: "Attributes") -> "Attributes":
        elements = dict(self._elements)
        for other in others:
            elements.update(other._elements)
        return Attributes(elements, self._encodings, self._memo)

    def items(self, keyword: str) -> list["Attributes"]:
        """The items of a sequence."""
        return [Attributes.of(item, self._memo) for item in self._values(keyword)]

    def text(self, keyword: str) -> str:
        return "\\".join(map(str, self._values(keyword))).strip()

    def numbers(self, keyword: str, count: int) -> tuple[float, ...] | None:
        try:
            numbers = tuple(map(float, self._values(keyword)))
        except (TypeError, ValueError):
            return None
        return numbers if len(numbers) == count and all(map(math.isfinite, numbers)) else None

    def number(self, *keywords: str) -> float | None:
        """The value of the first of `keywords` that has one."""
        for keyword in keywords:
            if numbers := self.numbers(keyword, 1):
                return numbers[0]
        return None

    def integer(self, keyword: str) -> int:
        return int(self.number(keyword) or 0)

    def _values(self, keyword: str) -> tuple[Any, ...]:
        tag = _tag(keyword) or 0
        element = self._elements.get(tag)
        if element is None:
            return ()
        if not isinstance(element, RawDataElement):
            return _as_tuple(element.value)
        key = (tag, element.value)
        if key not in self._memo:
            self._memo[key] = self._decode(element)
        return self._memo[key]

    def _decode(self, element: RawDataElement) -> tuple[Any, ...]:
        vr = dictionary_VR(element.tag) if element.VR in (None, "UN") else str(element.VR)
        try:
            return _as_tuple(convert_value(vr, element, self._encodings))
        except (BytesLengthException, NotImplementedError, OverflowError, TypeError, ValueError):
            return ()


def _as_tuple(value: Any) -> tuple[Any, ...]:
    if isinstance(value, MultiValue | list) or hasattr(value, "is_undefined_length"):
        return tuple(value)
    return () if value is None or value == "" else (value,)
