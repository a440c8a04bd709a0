"""Makes the measurements that are missing or out of date. Each is stored as it ends, so work can resume."""

import json
from collections.abc import Sequence
from typing import Any

from cvd_core.claims import cohorts
from cvd_core.claims.ledger import Ledger
from cvd_core.claims.papers import all_runs
from cvd_core.claims.runs import Run, execute
from cvd_core.evaluation.crossval import Progress
from cvd_core.files import write_whole
from cvd_core.parallel import run_all
from cvd_core.systems.registry import SYSTEMS
from cvd_core.systems.trained import list_models
from cvd_core.training.dataset import bundled_dataset
from cvd_core.training.shipped import validation_path
from cvd_core.training.validation import Protocol, validate

Work = Run | Protocol


def everything() -> list[Work]:
    """Every system under the honest protocol, then the papers' runs with the slow ones last."""
    honest = [Protocol(system, repeats=5) for system in SYSTEMS]
    return [*honest, *sorted(all_runs(), key=lambda run: run.effort == "paper")]


def outstanding(ledger: Ledger, work: Sequence[Work]) -> list[Work]:
    """A measurement is out of date once its system's shipped model has another version."""
    versions = _versions()
    return [
        each for each in work if _stored(ledger, each).get("model_version") != versions.get(each.system, "")
    ]


def measure_all(ledger: Ledger, work: Sequence[Work], workers: int | None, progress: Progress) -> None:
    """Afterwards the ledger holds exactly the runs in `work`."""
    for key in ledger.runs.keys() - {each.key for each in work if isinstance(each, Run)}:
        del ledger.runs[key]
    ledger.write()
    versions, pending = _versions(), outstanding(ledger, work)
    for each in pending:
        if isinstance(each, Run):
            cohorts.load(each.table, each.without_duplicates)  # A missing table is told at once.
    progress(len(work) - len(pending), len(work))
    for done, (each, result, error) in enumerate(run_all(_do, pending, workers=workers), 1):
        if error is not None:
            raise error
        _store(ledger, each, {"model_version": versions.get(each.system, "")} | result)
        progress(len(work) - len(pending) + done, len(work))


def _do(work: Work) -> dict[str, Any]:
    return execute(work) if isinstance(work, Run) else validate(bundled_dataset(), work).as_json()


def _versions() -> dict[str, str]:
    return {card.name: card.version for card in list_models() if card.shipped}


def _stored(ledger: Ledger, work: Work) -> dict[str, Any]:
    if isinstance(work, Run):
        return ledger.runs.get(work.key, {})
    path = validation_path(work.system, ledger.folder)
    return json.loads(path.read_bytes()) if path.is_file() else {}


def _store(ledger: Ledger, work: Work, result: dict[str, Any]) -> None:
    if isinstance(work, Run):
        ledger.runs[work.key] = result
        ledger.write()
    else:
        compact = json.dumps(result, separators=(",", ":"))
        write_whole(validation_path(work.system, ledger.folder), f"{compact}\n".encode())
