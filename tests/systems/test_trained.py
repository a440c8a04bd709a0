import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from cvd_core.errors import InputError
from cvd_core.evaluation.metrics import auc
from cvd_core.records.cohort import load_cohort
from cvd_core.systems.registry import SYSTEMS
from cvd_core.systems.trained import (
    delete_model,
    fit_model,
    list_models,
    load_model,
    save_model,
    shipped_path,
)
from tests.systems.cohorts import FIELDS, cohort

X, Y = cohort()


@pytest.fixture(scope="module")
def model():
    return fit_model("tree", FIELDS, X, Y, outcome="ill", name="Ward 3", summary={"auc": [0.9, None]})


def own_names(owner):
    return [card.name for card in list_models(owner) if not card.shipped]


def edit(path, header_from="", header_to="", change_arrays=lambda arrays: None):
    with safe_open(path, "numpy") as file:
        header = file.metadata()["cvd-model"]
    assert header_from in header
    arrays = load_file(path)
    change_arrays(arrays)
    save_file(arrays, path, {"cvd-model": header.replace(header_from, header_to)})


def test_the_card_describes_the_training(model):
    save_model(model)
    (card,) = (card for card in list_models() if not card.shipped)
    assert (card.title, card.outcome, card.n_rows, card.prevalence) == ("Ward 3", "ill", 240, Y.mean())
    assert card.summary == {"auc": [0.9, None]}
    assert card.ranges[0] == (X["signal"].min(), X["signal"].max())
    assert np.isnan(card.ranges[3]).all()


def test_the_background_is_no_ones_row_and_predicts_the_cohorts_mean(model):
    assert model.background.merge(X, on=["signal", "noise"]).empty
    assert set(model.background["site"]) == {0, 1, 2}
    assert model.predict(model.background).mean() == pytest.approx(model.predict(X).mean(), abs=0.02)


def test_owners_see_only_their_own_models(model):
    path = save_model(model, "first")
    assert (own_names("first"), own_names("second")) == (["Ward 3"], [])
    for name in ("Ward 3", str(path), path):
        with pytest.raises(InputError, match="There is no model"):
            load_model(name, "second")
    with pytest.raises(InputError, match="no saved model"):
        delete_model("Ward 3", "second")
    delete_model("Ward 3", "first")
    assert own_names("first") == []


def test_a_saved_model_is_replaced_only_on_request(model):
    save_model(model)
    with pytest.raises(InputError, match="already a model"):
        save_model(replace(model, name="ward 3"))
    save_model(replace(model, outcome="dead"), replace=True)
    assert load_model("Ward 3").outcome == "dead"


@pytest.mark.parametrize("name", ["", "../out", "a/b", ".hidden", "Default", "x" * 51, "line\n"])
def test_unsafe_names_are_refused(model, name):
    with pytest.raises(InputError, match="name"):
        save_model(replace(model, name=name))


def test_a_file_does_not_pass_for_a_shipped_model(model, tmp_path):
    assert not load_model(save_model(model).rename(tmp_path / "default.safetensors")).shipped


def test_a_newer_format_is_refused_clearly(model):
    edit(save_model(model), '"format":1', '"format":2')
    with pytest.raises(InputError, match=r"format 2.*Upgrade"):
        load_model("Ward 3")


def point_outside_the_tree(arrays):
    for array in arrays.values():
        if array.dtype == np.int32:
            array += 10**6


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_bytes(path.read_bytes()[:-9]),
        lambda path: path.write_text(json.dumps({"not": "a model"})),
        lambda path: edit(path, '"class":"TreeSum"', '"class":"Path"'),
        lambda path: edit(path, '"trees_"', '"predict_proba"'),
        lambda path: edit(path, '"n_rows",240', '"n_rows","many"'),
        lambda path: edit(path, '"label":"Signal"', '"label":7'),
        lambda path: edit(path, '"system","tree"', '"system","default"'),
        lambda path: edit(path, change_arrays=point_outside_the_tree),
    ],
)
def test_a_damaged_file_is_refused(model, damage):
    damage(save_model(model))
    with pytest.raises(InputError, match="damaged or is not a model"):
        load_model("Ward 3")


def test_an_unreadable_file_does_not_hide_the_others(model):
    save_model(model).with_name("broken.safetensors").write_bytes(b"?")
    assert own_names("local") == ["Ward 3"]


def test_every_system_ships_trained_on_the_bundled_cohort():
    bundled = load_cohort()
    assert [card.name for card in list_models()] == list(SYSTEMS)
    assert sum(shipped_path(name).stat().st_size for name in SYSTEMS) < 4e6
    for name in SYSTEMS:
        model = load_model(name)
        assert (model.system, model.n_rows) == (name, 918)
        assert auc(bundled["disease"], model.predict(bundled)) > 0.8
        painless, non_anginal, typical = (
            model.predict(bundled.assign(chest_pain=pain)) for pain in (0, 1, 3)
        )
        assert np.array_equal(painless, non_anginal)
        assert typical.mean() > non_anginal.mean() + 0.1


def test_listing_and_the_default_model_need_no_torch():
    code = "import sys; from cvd_core.systems.trained import *; list_models(); load_model('default')"
    assert subprocess.run([sys.executable, "-c", f"{code}; sys.exit('torch' in sys.modules)"]).returncode == 0
