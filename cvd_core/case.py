"""One patient's case: the record and the MRI, kept together so that two patients never mix."""

from __future__ import annotations

import secrets
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cvd_core.imaging.reading import Reading
    from cvd_core.risk.options import RiskOptions


@dataclass
class Case:
    """`record` maps field names to canonical values (see `records.fields`); a blank field is absent."""

    patient_id: str = ""
    record: dict[str, float] = field(default_factory=dict)
    risk_options: RiskOptions | None = None
    mri: Reading | None = None
    code: str = field(default_factory=lambda: secrets.token_hex(3).upper())

    @property
    def label(self) -> str:
        return self.patient_id or f"Case {self.code}"
