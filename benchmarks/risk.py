"""The risk model's speed; run as a script, also the figures of its model card."""

import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import command_seconds, result, seconds
from cvd_core.evaluation import metrics
from cvd_core.evaluation.crossval import out_of_fold
from cvd_core.evaluation.splits import leave_one_group_out, stratified_folds
from cvd_core.files import InputFile
from cvd_core.records.cohort import load_cohort
from cvd_core.records.fields import MODEL_FIELDS, STAGES
from cvd_core.records.frames import in_words
from cvd_core.records.reader import read_records
from cvd_core.risk.assessment import assess
from cvd_core.risk.default_model import DefaultRiskModel
from cvd_core.risk.examples import EXAMPLES
from cvd_core.risk.explain import explain
from cvd_core.risk.options import RiskOptions
from cvd_core.risk.recalibration import recalibrate
from cvd_core.risk.scoring import score_records
from cvd_core.systems.trained import load_model
from cvd_core.training.dataset import bundled_dataset


def measure() -> list[dict]:
    with tempfile.TemporaryDirectory() as folder:
        return [*_one_patient(), *_tables(Path(folder)), *_page(Path(folder))]


def _one_patient() -> list[dict]:
    import shap

    model, X = load_model("default"), bundled_dataset().X
    patient, record = X.dropna()[:1], list(EXAMPLES.values())[-1]
    peer = shap.KernelExplainer(
        lambda rows: model.estimator.predict_proba(rows)[:, 1], X.sample(100, random_state=0).to_numpy()
    )
    return [
        result(
            "SHAP values, default model",
            "python",
            "1 patient, 13 fields",
            seconds(lambda: explain(model, patient), 9),
            peer="shap.KernelExplainer, 100 background rows",
            peer_seconds=seconds(lambda: peer.shap_values(patient.to_numpy(), silent=True)),
        ),
        result("Assessment", "python", "1 patient", seconds(lambda: assess(record, RiskOptions()), 9)),
    ]


def _write_table(path: Path, size: int) -> None:
    """New patients: each column is drawn from the cohort's on its own."""
    rng = np.random.default_rng(0)
    table = load_cohort()[list(MODEL_FIELDS)].apply(lambda column: rng.choice(column, size))
    table["disease"] = np.where(rng.random(size) < load_model("default").predict(table), "yes", "no")
    in_words(table).rename(index="P{}".format).to_csv(path, index_label="id")


def _tables(folder: Path) -> list[dict]:
    return [row for size in (10_000, 100_000) for row in _table(folder, size)]


def _table(folder: Path, size: int) -> list[dict]:
    path, out, model, name = folder / "in.csv", folder / "out.csv", load_model("default"), f"{size:,} rows"
    _write_table(path, size)
    records = read_records(InputFile.read(path))
    return [
        result("Score records", "python", name, seconds(lambda: score_records(records, RiskOptions()), 5)),
        result(
            "SHAP values, default model",
            "python",
            name,
            seconds(lambda: explain(model, records.frame), 1, False),
        ),
        result("Recalibrate", "python", name, seconds(lambda: recalibrate(model, records), 1)),
        result("Read and score records", "command", name, command_seconds("risk", path, "-o", out)),
        result(
            "Score with SHAP values", "command", name, command_seconds("risk", path, "--explain", "-o", out)
        ),
        result(
            "Recalibrate", "command", name, command_seconds("recalibrate", path, "-o", folder / "site.json")
        ),
    ]


def _page(folder: Path) -> list[dict]:
    from tests.browser import driver

    with driver.serve(folder / "home") as (url, _), driver.chromium() as browser:

        def until_drawn(act: object, text: str) -> float:
            start = time.perf_counter()
            act()
            drawn = "text => document.querySelector('.st-key-waterfall')?.textContent.includes(text)"
            page.wait_for_function(drawn, arg=text)
            return time.perf_counter() - start

        firsts = []
        for _ in range(2):
            page = driver.new_visitor(browser)
            page.goto(url)
            page.get_by_role("combobox", name="Example").click()
            firsts.append(until_drawn(page.get_by_role("option").last.click, "Age: 66 years"))
            page.wait_for_timeout(6000)
        box, changes = page.get_by_role("spinbutton", name="Age"), []
        for age in range(50, 57):
            box.fill(str(age))
            changes.append(until_drawn(lambda: page.keyboard.press("Enter"), f"Age: {age} years"))
            driver.settle(page)
    return [
        result("First risk and waterfall", "page", "1 patient", firsts[0], note="At once after a cold start"),
        result(
            "First risk and waterfall", "page", "1 patient", firsts[1], note="A new browser, a warm server"
        ),
        result("Redraw after a change", "page", "1 patient", float(np.median(changes))),
    ]


def accuracy() -> dict:
    """5 x 5 cross-validation by stage of the work-up, beside the baseline; then by hospital left out."""
    from sklearn.impute import SimpleImputer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    data, hospitals = bundled_dataset(), load_cohort()["hospital"].to_numpy()
    X, y = data.X.assign(chest_pain=data.X["chest_pain"].clip(1)), data.y
    splits, stages = stratified_folds(y, 5, 5), list(STAGES)
    held_out, chosen = {stage: np.empty((5, len(y))) for stage in stages}, []
    for at, (train, test) in enumerate(splits):
        model = DefaultRiskModel(data.fields).fit(X.iloc[train], y[train])
        chosen.append(model.candidate_)
        for rank, stage in enumerate(stages):
            later = {field.name: np.nan for field in data.fields if stages.index(field.stage) > rank}
            held_out[stage][at // 5, test] = model.predict_proba(X.iloc[test].assign(**later))[:, 1]

    def baseline() -> object:
        return make_pipeline(SimpleImputer(), StandardScaler(), LogisticRegression())

    def summary(y: np.ndarray, repeats: np.ndarray) -> dict:
        table = pd.DataFrame([metrics.all_metrics(y, each) for each in repeats])
        return table[["auc", "brier", "calibration_slope", "observed_to_expected"]].mean().round(4).to_dict()

    def by_hospital(make: object) -> dict:
        p = out_of_fold(make, X, y, leave_one_group_out(hospitals))
        return {name: summary(y[hospitals == name], p[:, hospitals == name]) for name in np.unique(hospitals)}

    groups = {
        "women": X["sex"] == 0,
        "men": X["sex"] == 1,
        "under 55": X["age"] < 55,
        "55 up": X["age"] >= 55,
    }
    return {
        "by stage": {stage: summary(y, repeats) for stage, repeats in held_out.items()},
        "baseline": summary(y, out_of_fold(baseline, X, y, splits)),
        "by group": {name: summary(y[rows], held_out[stages[-1]][:, rows]) for name, rows in groups.items()},
        "coverage of the 95% interval": _coverage(),
        "candidates chosen": pd.Series(chosen).value_counts().to_dict(),
        "hospital left out": by_hospital(lambda: DefaultRiskModel(data.fields)),
        "baseline, hospital left out": by_hospital(baseline),
    }


def _coverage(draws: int = 20) -> float:
    """Draw new outcomes from the shipped model, refit, and count the intervals that hold its probability."""
    data, rng, held = bundled_dataset(), np.random.default_rng(0), []
    truth = load_model("default").predict(data.X)
    for _ in range(draws):
        found = DefaultRiskModel(data.fields).fit(data.X, rng.random(len(truth)) < truth).estimates(data.X)
        held.append((found.low <= truth) & (truth <= found.high))
    return round(float(np.mean(held)), 3)


if __name__ == "__main__":
    print(json.dumps(accuracy() if sys.argv[1:] == ["accuracy"] else measure(), indent=1))
