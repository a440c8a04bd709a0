"""The file of measurements that the Papers page and docs/claims.md are drawn from."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from cvd_core.claims.runs import Run
from cvd_core.errors import InputError
from cvd_core.evaluation.intervals import Estimate
from cvd_core.files import write_whole
from cvd_core.training.shipped import shipped_validation
from cvd_core.training.validation import Validation

FORMAT = 1
RUNS_FILE = "claims.json"
_UNMEASURED = "Some of the claims have not been measured yet. Run: cvd claims"


@dataclass(frozen=True)
class Ledger:
    """`runs` is by `Run.key`. Each entry has the version that its system's shipped model had then."""

    folder: Path
    runs: dict[str, dict[str, Any]]

    @classmethod
    def read(cls, folder: Path) -> "Ledger":
        path = folder / RUNS_FILE
        if not path.is_file():
            return cls(folder, {})
        stored = json.loads(path.read_bytes())
        if stored["format"] > FORMAT:
            raise InputError(f"{path} was written by a newer version of the dashboard. Update this one.")
        return cls(folder, stored["runs"])

    def write(self) -> None:
        """One line for each run, so that a change to one system changes only its lines."""
        lines = ",\n".join(f"{json.dumps(key)}: {json.dumps(self.runs[key])}" for key in sorted(self.runs))
        write_whole(self.folder / RUNS_FILE, f'{{"format": {FORMAT}, "runs": {{\n{lines}\n}}}}\n'.encode())

    def __getitem__(self, run: Run) -> dict[str, Any]:
        if run.key not in self.runs:
            raise InputError(_UNMEASURED)
        return self.runs[run.key]

    def estimates(self, run: Run) -> dict[str, Estimate]:
        return {name: Estimate(*np.array(each, dtype=float)) for name, each in self[run]["estimates"].items()}

    def honest(self, system: str) -> Validation:
        if (validation := shipped_validation(system, self.folder)) is None:
            raise InputError(_UNMEASURED)
        return validation
