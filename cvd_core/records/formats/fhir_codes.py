"""The LOINC, SNOMED CT and ICD-10 codes that the FHIR reader knows."""

LOINC = {
    "resting_bp_mmhg": ("8480-6", "8459-0"),
    "cholesterol_mg_dl": ("2093-3", "14647-2"),
    "hdl_mg_dl": ("2085-9", "14646-4"),
    "fasting_glucose_high": ("1558-6", "14771-0"),
    "egfr": ("33914-3", "48642-3", "48643-1", "62238-1", "69405-9", "77147-7", "98979-8"),
    "height_cm": ("8302-2", "3137-7"),
    "weight_kg": ("29463-7", "3141-9"),
    "smoking": ("72166-2",),
    "age": ("30525-0",),
}
"""Observation codes, by field."""

ANSWERS = {
    "266919005": "never",
    "8517006": "past",
    "77176002": "current",
    "449868002": "current",
    "428041000124106": "current",
    "428061000124105": "current",
    "428071000124103": "current",
    "266927001": "unknown",
    "373066001": "yes",
    "373067005": "no",
    "429559004": "typical angina",
    "371807002": "atypical angina",
    "274668005": "non-anginal",
}
"""SNOMED CT codes of an Observation's value."""

CONDITIONS = {
    ("known_coronary_disease", "yes"): (
        ("53741008", "414545008", "22298006", "399211009"),
        ("I21", "I22", "I25"),
    ),
    ("known_cvd", "yes"): (("230690007", "84114007", "88805009", "399957001"), ("I50", "I63", "I64", "I70")),
    ("diabetes", "yes"): (("73211009", "44054006", "46635009"), ("E10", "E11")),
    ("hypertension", "yes"): (("38341003", "59621000"), ("I10",)),
    ("dyslipidaemia", "yes"): (("370992007", "55822004", "13644009"), ("E78",)),
    ("chest_pain", "typical angina"): (("429559004",), ()),
    ("chest_pain", "atypical angina"): (("371807002",), ()),
    ("chest_pain", "non-anginal"): (("274668005",), ()),
}
"""The field and value that a Condition sets: its SNOMED CT codes, and its ICD-10 categories."""
