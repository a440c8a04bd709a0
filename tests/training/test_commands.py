import json

import numpy as np
import pandas as pd
import pytest

from cvd_core.systems.trained import list_models, load_model
from tests.training.cohorts import true_log_odds, ward_cohort


@pytest.fixture
def table(tmp_path):
    ward_cohort().to_csv(tmp_path / "wards.csv", index=False)
    return tmp_path / "wards.csv"


def saved():
    return [card.name for card in list_models() if not card.shipped]


def test_evaluate_scores_the_bundled_cohort(cvd, tmp_path):
    assert (
        cvd("evaluate", "logistic", "--folds", 4, "--repeats", 2, "-o", tmp_path / "out.json").returncode == 0
    )
    found = json.loads((tmp_path / "out.json").read_text())
    assert (found["n_rows"], found["n_positive"], found["n_duplicates"]) == (918, 508, 0)
    assert [found["auc"], found["accuracy"], found["brier"]] == pytest.approx([0.88, 0.81, 0.137], abs=0.015)
    assert found["intervals"]["auc"][0] < found["auc"] < found["intervals"]["auc"][1]
    assert len(found["auc_by_fold"]) == 8
    assert np.mean(found["auc_by_fold"]) == pytest.approx(found["auc"], abs=0.005)
    assert [len(found["subgroups"][kind]) for kind in ("Sex", "Age", "Hospital")] == [2, 3, 4]


def test_duplicated_noise_scores_no_better_than_chance(cvd, tmp_path):
    rng = np.random.default_rng(0)
    noise = pd.DataFrame(rng.normal(size=(150, 8)).round(3)).add_prefix("x").assign(y=rng.integers(0, 2, 150))
    pd.concat([noise] * 6, ignore_index=True).to_csv(tmp_path / "noise.csv", index_label="id")
    cvd(
        "evaluate",
        "forest",
        tmp_path / "noise.csv",
        "--target",
        "y",
        "--folds",
        3,
        "-o",
        tmp_path / "out.json",
    )
    found = json.loads((tmp_path / "out.json").read_text())
    assert (found["n_rows"], found["n_duplicates"]) == (150, 750)
    assert found["auc"] < 0.62


def test_a_leak_is_told_before_training_and_can_be_dropped(cvd, data, tmp_path):
    arguments = "evaluate", "logistic", data / "tables/cohorts/heart_failure.csv", "--target", "DEATH_EVENT"
    told = cvd(*arguments, "-o", tmp_path / "with.json").stderr
    cvd(*arguments, "--drop", "time,smoking", "-o", tmp_path / "without.json")
    leaky, clean = (json.loads((tmp_path / name).read_text()) for name in ("with.json", "without.json"))
    assert told.index('--drop "time"') < told.index("Cross-validating")
    assert leaky["auc"] > 0.85 > 0.8 > clean["auc"]
    assert (len(leaky["warnings"]), clean["warnings"]) == (1, [])


def test_a_trained_model_scores_new_patients_in_its_own_columns(cvd, table, tmp_path):
    assert cvd("train", "logistic", table, "--target", "event", "--name", "wards").returncode == 0
    new = ward_cohort(300, seed=1)
    new.iloc[:, -2::-1].to_csv(tmp_path / "new.csv", index=False)
    assert cvd("risk", tmp_path / "new.csv", "--model", "wards", "-o", tmp_path / "out.csv").returncode == 0
    scored = pd.read_csv(tmp_path / "out.csv")
    assert scored["id"].tolist() == new["Patient ID"].tolist()
    assert scored["probability"].corr(true_log_odds(new), method="spearman") > 0.9
    assert scored["probability"].groupby(new["ward"]).mean().idxmax() == "north"
    assert "P0-" not in json.dumps(load_model("wards").summary)


def test_a_model_is_saved_only_when_asked_and_never_over_another(cvd, table):
    arguments = "train", "logistic", table, "--target", "event"
    assert "--name" in cvd(*arguments).stderr
    assert saved() == []
    cvd(*arguments, "--name", "wards")
    assert "already a model" in cvd(*arguments, "--name", "wards", "--drop", "age").stderr
    assert len(load_model("wards").fields) == 4
    cvd(*arguments, "--name", "wards", "--drop", "age", "--replace")
    assert len(load_model("wards").fields) == 3


def test_a_model_made_of_rows_needs_consent(cvd, table):
    arguments = "train", "svm", table, "--target", "event", "--name", "rows"
    assert "made of training rows" in cvd(*arguments).stderr
    assert saved() == []
    cvd(*arguments, "--keep-rows")
    assert saved() == ["rows"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["oracle", "--target", "event"], "pcso-xai"),
        (["tree"], "--target"),
        (["tree", "--target", "death"], 'no column "death"'),
        (["tree", "--target", "event", "--drop", "age,wrad"], 'no column "wrad"'),
        (["tree", "--target", "event", "--drop", "event"], "cannot be left out"),
        (["tree", "--target", "event", "--drop", "age,sex,ward,marker_ng_ml"], "No column is left"),
        (["tree", "--target", "event", "--folds", 150], "150 folds need"),
        (["tree", "--target", "event", "--repeats", 10**9], "over the limit"),
        (["tree", "--target", "age", "--positive", "30"], "at least 10 of each"),
    ],
)
def test_bad_arguments_are_refused_with_the_cause(cvd, table, tmp_path, arguments, message):
    result = cvd("evaluate", arguments[0], table, *arguments[1:], "-o", tmp_path / "out.json")
    assert (result.returncode, message in result.stderr) == (1, True)
    assert not (tmp_path / "out.json").exists()
