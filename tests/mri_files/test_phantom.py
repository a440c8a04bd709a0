import numpy as np
import pytest

from cvd_core.imaging.findings import findings
from cvd_core.imaging.phantom.examples import examples
from cvd_core.imaging.phantom.scan import known_lv_volumes_ml
from cvd_core.imaging.readers import read_study
from cvd_core.imaging.reading import analyse


def test_the_phantom_reads_as_a_clean_cine_that_says_it_is_synthetic(phantom):
    assert phantom.pixels.shape == (208, 256, 10, 24)
    assert phantom.geometry.spacing_mm == (1.5, 1.5, 10)
    assert phantom.geometry.orientation_known
    assert "Synthetic" in phantom.name and "Synthetic" in phantom.patient.id
    assert (phantom.notes, phantom.warnings) == ((), ())


def test_air_has_rayleigh_noise(phantom):
    air = phantom.pixels[:20, :30].astype(float) + 0.5
    assert air.mean() / air.std() == pytest.approx(np.sqrt(np.pi / (4 - np.pi)), rel=0.03)


def test_the_network_measures_the_known_volumes_within_a_tenth(phantom):
    known_ml, found = known_lv_volumes_ml(), findings(analyse(phantom))
    assert found.values["lv_edv_ml"] == pytest.approx(known_ml.max(), rel=0.1)
    assert found.values["lv_esv_ml"] == pytest.approx(known_ml.min(), rel=0.1)
    assert known_ml[found.ed_frame] == pytest.approx(known_ml.max(), rel=0.05)
    assert known_ml[found.es_frame] == pytest.approx(known_ml.min(), rel=0.1)


def test_without_public_data_only_the_phantom_is_offered(monkeypatch):
    monkeypatch.delenv("CVD_DATA", raising=False)
    assert [example.synthetic for example in examples()] == [True]


def test_public_studies_are_offered_but_never_the_test_set(data):
    _, *real = examples()
    assert {example.path.parent for example in real} == {data / "sunnybrook", data / "acdc" / "train"}
    assert read_study(real[2].files()).name == "patient001"
