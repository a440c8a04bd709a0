import json
from collections import Counter

import pytest

from cvd_core.records.field import Field, simplify
from cvd_core.records.fields import FIELDS
from cvd_core.records.headings import CLINICAL_COLUMNS, CLINICAL_VOCABULARY
from scripts.field_table import PAGE, with_current_table


def test_a_field_survives_json():
    assert [Field.from_json(json.loads(json.dumps(f.as_json()))) for f in FIELDS.values()] == [
        *FIELDS.values()
    ]


def test_values_are_shown_in_clinical_words():
    assert FIELDS["chest_pain"].show(3) == "typical angina"
    assert FIELDS["cholesterol_mg_dl"].show(241.686) == "242 mg/dL"
    assert FIELDS["st_depression_mm"].show(-0.04) == "0 mm"
    assert FIELDS["thallium"].show(float("nan")) == "not recorded"


@pytest.mark.parametrize("field", CLINICAL_COLUMNS, ids=lambda field: field.name)
def test_no_heading_or_word_has_two_meanings(field):
    for heading in (field.name, field.label, field.title, *field.synonyms):
        assert CLINICAL_VOCABULARY.match(heading).field is field, heading
    levels = zip(field.levels, field.level_synonyms, strict=True)
    words = Counter(word for level, more in levels for word in set(map(simplify, (level, *more))))
    assert set(words.values()) <= {1}


def test_the_manual_lists_the_fields_as_they_are_declared():
    page = PAGE.read_text(encoding="utf-8")
    assert page == with_current_table(page), "run python scripts/field_table.py"
