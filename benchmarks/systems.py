"""Training and using the systems. Run as a program, it also shows how time and memory grow with the rows."""

import os
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

from benchmarks.timing import command_seconds, result, seconds
from cvd_core.records.frames import in_words
from cvd_core.systems.image.tissue import cluster_slice
from cvd_core.systems.registry import SYSTEMS, make_system
from cvd_core.systems.trained import load_model
from cvd_core.training.dataset import bundled_dataset

PAPERS = [name for name, entry in SYSTEMS.items() if entry.kind == "paper"]


def grown(n_rows: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Bundled patients drawn with replacement, with their numbers jittered so that no two are alike."""
    cohort, rng = bundled_dataset(), np.random.default_rng(0)
    drawn = rng.integers(len(cohort.y), size=n_rows)
    spread = [0 if field.levels else 0.3 * cohort.X[field.name].std() for field in cohort.fields]
    return cohort.X.iloc[drawn] + rng.normal(0, spread, (n_rows, len(spread))), cohort.y[drawn]


def training_cost(name: str, n_rows: int) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds and the process's peak memory in MB (as Linux reports it)."""
    X, y = grown(n_rows)
    system = make_system(name, bundled_dataset().fields)
    wall, cpu = time.perf_counter(), time.process_time()
    system.fit(X, y)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    return wall, cpu, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def growth(names: list[str]) -> list[dict]:
    """In one fresh process, so each peak is the highest of this and the earlier trainings."""
    rows = []
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        for name in names:
            for n_rows in (7_000, 70_000):
                wall, cpu, peak = pool.submit(training_cost, name, n_rows).result()
                note = f"{cpu:.1f} s of CPU; peak memory at most {peak:,.0f} MB"
                rows.append(
                    result(f"Train {name} at quick", "python", f"{n_rows:,} rows", wall) | {"note": note}
                )
    return rows


def _on_the_bundled_cohort(name: str) -> list[dict]:
    cohort, many = bundled_dataset(), grown(9_180)[0]
    model, system = load_model(name), make_system(name, cohort.fields)
    fitting = seconds(lambda: system.fit(cohort.X, cohort.y), 1, warm=False)
    return [
        result(f"Train {name} at quick", "python", "918 rows", fitting),
        result(f"Predict with {name}", "python", "9,180 rows", seconds(lambda: model.predict(many), 1)),
    ]


def _update(n_rows: int) -> dict:
    X, y = grown(n_rows)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "new.csv")
        in_words(X.round(1)).assign(disease=y).to_csv(path, index=False)
        with patch.dict(os.environ, CVD_HOME=folder):
            taken = command_seconds("update", "da-resbigru", path, "--name", "updated")
    return result("Update da-resbigru", "command", f"{n_rows:,} new rows", taken)


def _cluster(side: int) -> dict:
    image = np.random.default_rng(0).random((side, side))
    return result(
        "Cluster a slice's tissues", "python", f"{side} x {side}", seconds(lambda: cluster_slice(image))
    )


def measure() -> list[dict]:
    trained = [row for name in SYSTEMS if name != "default" for row in _on_the_bundled_cohort(name)]
    return [*trained, _update(100), _update(1_000), _cluster(256), _cluster(810), *growth(PAPERS)]


if __name__ == "__main__":
    for row in growth([name for name in SYSTEMS if name != "default"]):
        print(f"{row['feature']:<30}{row['input']:>12}{row['seconds']:8.1f} s  {row['note']}")
