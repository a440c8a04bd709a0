"""Learns what a column of a UCI copy means, from the original values of the patients in its rows."""

from dataclasses import replace

import numpy as np
import pandas as pd

from cvd_core.records.decoding import decode, is_impossible
from cvd_core.records.field import NO_YES, Field
from cvd_core.records.fields import OUTCOME
from cvd_core.records.joining import agree
from cvd_core.records.plan import ColumnPlan

_AGREEMENT = 0.9
_AGREEMENT_IF_UNNAMED = 0.98
_ROWS_FOR_A_SECOND_CODE = 5
_ROWS_IF_UNNAMED = 20
_MOST_CODES = 30


def learn(plan: ColumnPlan, original: np.ndarray, joined: np.ndarray) -> ColumnPlan:
    """`plan` with the codes or the scale that the `joined` rows prove; unchanged if they prove none."""
    assert plan.field
    if plan.codes:
        return plan
    if not plan.field.levels:
        return _learn_scale(plan, plan.field, original, joined)
    if len(plan.column.texts) > _MOST_CODES:
        return plan
    return replace(plan, codes=_learn_codes(plan, plan.field, original, joined, _AGREEMENT))


def holds(plan: ColumnPlan, field: Field, original: np.ndarray, joined: np.ndarray) -> bool:
    """Whether an unnamed column holds the category `field`."""
    if len(plan.column.texts) > _MOST_CODES:
        return False
    known = joined & ~np.isnan(original)
    same_blanks = (plan.column.blank[plan.column.index] == np.isnan(original))[joined].all()
    if len(set(original[known])) < 2 or (known.sum() < _ROWS_IF_UNNAMED and not same_blanks):
        return False
    codes = _learn_codes(replace(plan, field=field), field, original, joined, _AGREEMENT_IF_UNNAMED)
    read = decode(replace(plan, field=field, codes=codes)).values[plan.column.index]
    return bool(codes) and (read == original)[known].mean() >= _AGREEMENT_IF_UNNAMED


def _learn_scale(plan: ColumnPlan, field: Field, original: np.ndarray, joined: np.ndarray) -> ColumnPlan:
    """Tries the field's units and tenths. A negative number that stands only for blanks is a blank."""
    column = plan.column
    numbers = column.numbers[column.index]
    both = joined & (np.nan_to_num(numbers) != 0) & ~np.isnan(original)
    if both.any() and agree(numbers[both] * plan.factor, original[both], field.name).mean() < _AGREEMENT:
        for unit, factor in (*field.units.items(), (field.unit, 0.1)):
            if agree(numbers[both] * factor, original[both], field.name).mean() >= _AGREEMENT:
                plan = replace(plan, unit=unit, factor=factor)
    sentinels = np.flatnonzero(is_impossible(column.numbers, field) & (column.numbers < 0))
    for_blanks = np.setdiff1d(sentinels, column.index[~np.isnan(original)])
    return replace(plan, codes={column.tokens[at]: np.nan for at in for_blanks})


def _learn_codes(
    plan: ColumnPlan, field: Field, original: np.ndarray, joined: np.ndarray, agreement: float
) -> dict[str, float]:
    column = plan.column
    token_of_text, tokens = pd.factorize(np.array(column.tokens, object))
    rows = joined & ~column.blank[column.index]
    n_levels = len(field.levels)
    levels = np.nan_to_num(original[rows], nan=n_levels).astype(int)
    table = np.zeros((len(tokens), n_levels + 1), int)
    np.add.at(table, (token_of_text[column.index[rows]], levels), 1)
    counts, blanks = table[:, :-1], table[:, -1]

    words = [_as_word(token, field) for token in tokens]
    as_words = {at: int(value) for at, value in enumerate(words) if value is not None}
    learnt = _likeliest(counts, many_to_one=field is OUTCOME)
    by_words, by_join = (sum(counts[pair] for pair in each.items()) for each in (as_words, learnt))
    if by_join < agreement * counts.sum():
        return {}
    numeric = np.isin(np.arange(len(tokens)), token_of_text[~np.isnan(column.numbers)])
    slips_allowed = 0 if numeric.any() else 1
    words_hold = by_words > 0 and by_join - by_words <= slips_allowed
    meanings = {at: level for at, level in learnt.items() if field is OUTCOME or not words_hold}
    meanings |= as_words if words_hold else {}
    # Among words that mean what they say, one strange word is a slip, not the copy's word for a blank.
    for_blanks = (counts.sum(axis=1) == 0) & (blanks > (words_hold & ~numeric))
    codes = {tokens[at]: np.nan for at in np.flatnonzero(for_blanks)}
    return codes | {tokens[at]: float(level) for at, level in meanings.items()}


def _as_word(token: str, field: Field) -> float | None:
    return float(token) if field.levels == NO_YES and token in ("0", "1") else field.code(token)


def _likeliest(counts: np.ndarray, many_to_one: bool) -> dict[int, int]:
    """Each code's level, from (code, level) counts. A rare second code for a level is a slip of the pen."""
    meanings = {}
    for code, level in enumerate(counts.argmax(axis=1).tolist()):
        rows = counts[code, level]
        established = many_to_one or rows >= _ROWS_FOR_A_SECOND_CODE or code == counts[:, level].argmax()
        if established and 2 * rows > counts[code].sum():
            meanings[code] = level
    return meanings
