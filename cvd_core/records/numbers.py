"""Numbers and blanks as people write them, parsed a column at a time."""

import re
from collections.abc import Iterable
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

BLANKS = frozenset(
    {"", "?", "-", "--", "–", "—", ".", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "\\n", "nd"}
    | {"missing", "unknown", "not known", "not measured", "not done", "not recorded"}
)
_BLANK_TEXTS = pa.array(sorted(BLANKS))
_LOOKS_NUMERIC = re.compile(r"[-+−]?[.,]?\d[\d.,]*([eE][-+]?\d+)?")
_PLAIN = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
_THOUSANDS = r"[-+]?[1-9]\d{0,2}(%s\d{3})+"


def looks_numeric(text: str) -> bool:
    return bool(_LOOKS_NUMERIC.fullmatch(text))


def is_blank(texts: pa.Array) -> np.ndarray:
    return pc.is_in(pc.utf8_lower(texts), _BLANK_TEXTS).to_numpy(zero_copy_only=False)


def decimal_mark(texts: Iterable[str]) -> str:
    """The decimal mark that some of `texts` prove ("2,3" does; "1,234" does not), or "" if none or both."""
    marks = set()
    for text in texts:
        if ("," in text or "." in text) and looks_numeric(text):
            last = max(".,", key=text.rfind)
            if not re.fullmatch(_THOUSANDS % f"[{last}]", text):
                marks.add(last)
            elif text.count(last) > 1:
                marks.add("." if last == "," else ",")
    return marks.pop() if len(marks) == 1 else ""


def is_ambiguous(text: str) -> bool:
    """Whether the comma of `text` could mark decimals or thousands."""
    return bool(re.fullmatch(_THOUSANDS % ",", text))


def parse_numbers(texts: pa.Array, mark: str) -> np.ndarray:
    """Each text's value; NaN if it is not a number, or is "1,234" where the decimal `mark` is unknown."""
    if mark != ",":
        with suppress(pa.ArrowInvalid):
            return _finite(pc.if_else(pc.equal(texts, ""), None, texts))
    if not pc.any(pc.match_substring_regex(texts, r"\d")).as_py():
        return np.full(len(texts), np.nan)
    texts = pc.replace_substring(texts, "−", "-")
    separators = "[ '’\u00a0\u202f" + {".": ",", ",": ".", "": ""}[mark] + "]"
    grouped = pc.match_substring_regex(texts, f"^{_THOUSANDS % separators}([.,]\\d+)?$")
    texts = pc.if_else(grouped, pc.replace_substring_regex(texts, separators, ""), texts)
    if mark != ",":
        texts = pc.if_else(pc.match_substring_regex(texts, f"^{_THOUSANDS % ','}$"), "", texts)
    texts = pc.replace_substring(texts, ",", ".")
    return _finite(pc.if_else(pc.match_substring_regex(texts, _PLAIN), texts, None))


def _finite(texts: pa.Array) -> np.ndarray:
    values = texts.cast(pa.float64()).to_numpy(zero_copy_only=False)
    return np.where(np.isfinite(values), values, np.nan)
